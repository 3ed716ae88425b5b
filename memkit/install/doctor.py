"""The state of memkit in this clone: what is wired up, what is not, and what is uncommitted."""

from contextlib import suppress
from typing import TypedDict

from memkit import hosts
from memkit.base import hook_scripts, installation, tracking
from memkit.base.checkout import SETTINGS, from_os
from memkit.base.errors import Refused
from memkit.base.layout import ROOT, Store
from memkit.base.text import quoted_path
from memkit.guard.screen import shown_name
from memkit.hosts.host import Host
from memkit.install import (
    additions,
    ci,
    cloud,
    git_hooks,
    ignores,
    init,
    instructions,
    setup,
    skill,
)
from memkit.store.project import Project
from memkit.store.stores import is_memory_file, packages
from memkit.validate import gates

_INIT = "memkit init"


class Diagnosis(TypedDict):
    name: str
    ok: bool
    #: The command that mends it.
    fix: str
    #: Not having it is a choice, not a fault.
    optional: bool


def diagnose(project: Project) -> list[Diagnosis]:
    """Check the installation, the store, git, CI and every host."""
    checks = _path_checks()
    is_valid = gates.check(project).ok
    checks.append(_required("valid store and settings", ok=is_valid, fix="memkit validate"))
    checks.append(_required("git repository", ok=project.in_git, fix="git init"))

    to_run_again = []
    if project.in_git:
        checks += _git_checks(project)
        asks_for_init = any(not check["ok"] and check["fix"] == _INIT for check in checks)
        if not asks_for_init and _init_would_change(project):
            to_run_again.append(_INIT)
        checks += _ci_checks(project)
    for host in hosts.every():
        check, would_change = _host_check(project, host)
        checks.append(check)
        if check["ok"] and would_change:
            to_run_again.append(check["fix"])
        if cloud.wiring(project, host) and setup.is_set_up(project, host):
            checks.append(_cloud_check(project, host))
    if to_run_again:
        checks.append(_optional("up-to-date setup", ok=False, fix="; ".join(to_run_again)))
    return checks


def worth_showing(project: Project, checks: list[Diagnosis]) -> list[Diagnosis]:
    """Leave out the hosts that are not in use. If none is, add a line that says how to add one."""
    in_use = {item["host"] for item in setup.found(project)}
    hidden = {_host_check_name(name) for name in hosts.NAMES if name not in in_use}
    shown = [check for check in checks if check["name"] not in hidden]
    if not in_use:
        shown.append(_optional("an agent's hooks", ok=False, fix="memkit setup HOST"))
    return shown


def uncommitted_files(project: Project) -> set[str]:
    """Find the changed files that hold memory, the settings, or what an undo would take out."""
    changed = set(project.git.changed())
    if not changed:
        return set()
    undo = []
    with suppress(Refused):
        undo += init.init(project, remove=True, dry_run=True)["changes"]
    wired_hosts = [host for host in hosts.every() if setup.is_set_up(project, host)]
    with suppress(Refused):
        undo += setup.remove(project, wired_hosts, dry_run=True)["changes"]
    ours = {change["file"] for change in undo} | {SETTINGS}
    return {name for name in changed if name in ours or is_memory_file(name)}


def _path_checks() -> list[Diagnosis]:
    checks = [
        _required(
            "memkit on PATH", ok=bool(installation.on_path("memkit")), fix=installation.INSTALL
        )
    ]
    hidden = installation.hidden_mewkit()
    if hidden:
        fix = f"memkit's own `mewkit` hides {from_os(str(hidden))}; put that first on PATH"
        checks.append(_optional("the other mewkit on PATH", ok=False, fix=fix))
    return checks


def _git_checks(project: Project) -> list[Diagnosis]:
    warnings = tracking.hidden_warnings(project)
    checks = [
        _required("store checked out", ok=not warnings, fix="".join(warnings)),
        _ignore_check(project),
    ]
    package_stores = packages(project)
    for store in package_stores:
        stray = f"{store.package}/{SETTINGS}"
        if project.has(stray):
            fix = f"move what {shown_name(stray)} says to {SETTINGS}; it is not read"
            checks.append(_optional("settings only at the root", ok=False, fix=fix))
    checks.append(_attribute_check(project, package_stores))
    checks.append(_required("merge driver", ok=init.has_driver(project), fix=_INIT))
    for hook in hook_scripts.HOOKS:
        fix = git_hooks.needed_fix(project, hook)
        checks.append(_required(f"{hook} hook", ok=not fix, fix=fix or _INIT))
    for name, fix in ignores.formatters(project):
        checks.append(_optional(f"{name} kept off memory", ok=not fix, fix=fix or _INIT))
    return checks


def _ignore_check(project: Project) -> Diagnosis:
    ignored = ignores.ignored(project)
    if ignored and ignores.allow_list_wiring(project, remove=False):
        fix = _INIT
    else:
        fix = f"git check-ignore -v {quoted_path(min(ignored, default=''))}"
    return _required("store not ignored", ok=not ignored, fix=fix)


def _attribute_check(project: Project, package_stores: list[Store]) -> Diagnosis:
    names = list(ROOT.files)
    for store in package_stores:
        names += store.files
    drivers = set(project.git.attributes("merge", names))
    pattern = f"**/{ROOT.files[0]}" if package_stores else ROOT.files[0]
    is_written = f"{pattern} merge=memkit" in additions.text_of(project, init.ATTRIBUTES)
    fix = "remove the later `merge` attribute that overrides it" if is_written else _INIT
    return _required("merge attribute", ok=drivers == {"memkit"}, fix=fix)


def _init_would_change(project: Project) -> bool:
    try:
        return bool(init.init(project, dry_run=True)["changes"])
    except Refused:
        return False


def _ci_checks(project: Project) -> list[Diagnosis]:
    checks = []
    for name, service in (("GitHub workflow", ci.GITHUB), ("GitLab job", ci.GITLAB)):
        fix = f"{_INIT} {service.flag}{_from_option()}"
        checks.append(_optional(name, ok=service.is_set_up(project), fix=fix))
    return checks


def _host_check(project: Project, host: Host) -> tuple[Diagnosis, bool]:
    """Check a host's setup. Also return whether running `setup` again would change a file."""
    name = _host_check_name(host.name)
    fix = f"memkit setup {host.name}"
    if not setup.is_set_up(project, host):
        return _optional(name, ok=False, fix=fix), False
    layers = skill.layers_taught(project, host)  # A first task does not put a setup out of date.
    try:
        changes = setup.setup(project, [host], layers=layers, dry_run=True)["changes"]
    except Refused as error:
        return _required(name, ok=False, fix=str(error)), False
    unread = instructions.why_unread(project, host)
    has_skill = bool(additions.text_of(project, skill.main_file(host)))
    return _required(name, ok=has_skill and not unread, fix=unread or fix), bool(changes)


def _cloud_check(project: Project, host: Host) -> Diagnosis:
    """Check that a cloud agent which is set up has all its files, as this version writes them."""
    name, fix = f"{host.name} cloud agent", f"memkit setup {host.name} --cloud"
    source = cloud.source_in_use(project, host)
    if not source:
        return _optional(name, ok=False, fix=fix + _from_option())
    try:
        changes = additions.apply(project, put_in=cloud.wiring(project, host, source), dry_run=True)
    except Refused as error:
        return _required(name, ok=False, fix=str(error))
    is_missing = any(change["action"] == "created" for change in changes)
    is_current = not any(change["diff"] for change in changes)  # git may change line endings.
    return Diagnosis(name=name, ok=is_current, fix=fix, optional=not is_missing)


def _from_option() -> str:
    return "" if ci.installed_from() else " --from URL@REF"


def _host_check_name(host: str) -> str:
    return f"{host} hooks, skill and instructions"


def _required(name: str, *, ok: bool, fix: str) -> Diagnosis:
    return Diagnosis(name=name, ok=ok, fix=fix, optional=False)


def _optional(name: str, *, ok: bool, fix: str) -> Diagnosis:
    return Diagnosis(name=name, ok=ok, fix=fix, optional=True)
