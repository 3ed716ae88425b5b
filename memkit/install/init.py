"""`memkit init`: wiring memkit into git, with the attribute, the merge driver and the hooks."""

from collections.abc import Sequence

from memkit.base import installation
from memkit.base.checkout import TASKS, from_os
from memkit.base.errors import Refused
from memkit.base.hook_scripts import DRIVER_KEY, HOOKS
from memkit.base.layout import ROOT
from memkit.base.text import listed, quoted_path
from memkit.install import additions, ci, git_hooks, ignores, managers, setup
from memkit.install.additions import Addition, ChangeReport, FileChange
from memkit.merge.driver import CONFLICTED
from memkit.store.project import Project

ATTRIBUTES = ".gitattributes"
#: How the note that lists the files to commit ends.
TO_COMMIT = "each clone runs `memkit init` once, for the driver and hooks"
#: What a change to git's settings gives as its file.
_GIT_SETTINGS = "git config"

# When a driver fails, git keeps one side with no markers, and the next `git add` loses the other.
# So anything but a clean or a conflicted merge falls back on git's own.
_DRIVER = {
    "merge.memkit.name": "memkit: merge memory by entry",
    DRIVER_KEY: (
        f"memkit merge-driver %O %A %B %L %P; case $? in 0) exit 0;; {CONFLICTED}) exit 1;; esac;"
        " git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
    ),
}


def init(
    project: Project,
    *,
    services: Sequence[ci.Service] = (),
    source: str | None = None,
    remove: bool = False,
    dry_run: bool = False,
) -> ChangeReport:
    """Wire git, and the CI of `services`, whose jobs get memkit from `source`. Or undo it all."""
    hooks = project.git.hooks_folder()  # Outside a repository this fails, before any edit.
    if remove:
        changes = _unwire(project, dry_run=dry_run)
        return ChangeReport(changes=changes, notes=_after_removal(project, changes))
    if hooks.exists() and not hooks.is_dir():
        raise Refused(f"core.hooksPath is {from_os(str(hooks))}, which turns hooks off; unset it")
    source = ci.requirement(source) if services else ""
    notes = ci.notes(project, services, source)
    changes = _wire(project, services, source, dry_run=dry_run)

    if project.git.setting("core.hooksPath") and not project.name(hooks):
        shared = from_os(str(hooks))
        notes.append(f"core.hooksPath is {shared}, so every repository that uses it gets the hooks")
    to_commit = files_to_commit(project, changes)
    if to_commit:
        notes.append(f"commit {listed(to_commit)}; {TO_COMMIT}")
    notes += installation.path_notes("git will skip the hooks and the driver")
    if not dry_run:
        notes += _steps_left(project)
    return ChangeReport(changes=changes, notes=notes)


def has_driver(project: Project) -> bool:
    """Tell whether this clone has the merge driver, as `init` would set it today."""
    return not _configure(project, "merge driver", _DRIVER, dry_run=True)


def _wire(
    project: Project, services: Sequence[ci.Service], source: str, *, dry_run: bool
) -> list[FileChange]:
    wanted = _committed_wiring(project, services, source, remove=False)
    changes = additions.apply(project, put_in=wanted, dry_run=dry_run)
    changes += _configure(project, "merge driver", _DRIVER, dry_run=dry_run)
    changes += git_hooks.wire(project, dry_run=dry_run)
    standbys = git_hooks.standby_settings(project)
    changes += _configure(project, "standby hooks", standbys, dry_run=dry_run)
    return changes


def _unwire(project: Project, *, dry_run: bool) -> list[FileChange]:
    no_driver = dict.fromkeys(_DRIVER, "")
    no_standbys = git_hooks.standby_settings(project, remove=True)
    ours = _committed_wiring(project, ci.SERVICES, source="", remove=True)
    changes = additions.apply(project, take_out=ours, dry_run=dry_run)
    changes += _configure(project, "merge driver", no_driver, dry_run=dry_run)
    changes += git_hooks.unwire(project, dry_run=dry_run)
    changes += _configure(project, "standby hooks", no_standbys, dry_run=dry_run)
    if changes and not dry_run:
        additions.remove_unused_home(project)
    return changes


def _committed_wiring(
    project: Project, services: Sequence[ci.Service], source: str, *, remove: bool
) -> list[Addition]:
    """List what goes into the files that the team shares, apart from hook scripts."""
    return [
        _merge_attribute(),
        *ci.wiring(project, services, source),
        *ignores.allow_list_wiring(project, remove=remove),
        *ignores.formatter_wiring(project, remove=remove),
        *managers.wiring(project, remove=remove),
    ]


def _merge_attribute() -> Addition:
    patterns = [f"**/{file}" for file in ROOT.files] + [f"{TASKS}/*.md"]
    body = "".join(f"{pattern} merge=memkit\n" for pattern in patterns)
    return additions.block("merge attribute", ATTRIBUTES, body)


def _configure(
    project: Project, what: str, settings: dict[str, str], *, dry_run: bool
) -> list[FileChange]:
    """Give git these settings, and unset those that are empty. Return the change, if any."""
    git = project.git
    diff = ""
    for key, value in settings.items():
        if git.setting(key) == value:
            continue
        diff += f"+{key} = {value}\n" if value else f"-{key}\n"
        if not dry_run:
            git.configure(key, value)
    if not diff:
        return []
    return [FileChange(what=what, file=_GIT_SETTINGS, action="changed", diff=diff)]


def _after_removal(project: Project, changes: Sequence[FileChange]) -> list[str]:
    """Say what of the team's has changed, and what is still set up."""
    notes = []
    changed = files_to_commit(project, changes)
    of_the_team = project.git.tracked(*changed) if changed else []
    if of_the_team:
        notes.append(
            f"this also changes the team's {listed(of_the_team)};"
            " to take memkit out of your clone alone, undo that with `git restore`"
        )
    names = [item["host"] for item in setup.found(project) if item["is_set_up"]]
    if names:
        notes.append(f"`memkit setup --remove` takes out what is set up for {listed(names)}")
    return notes


def files_to_commit(project: Project, changes: Sequence[FileChange]) -> list[str]:
    """Name the changed files that lie in the working tree, and that git does not ignore."""
    names = []
    for change in changes:
        name = git_hooks.committed_name(project, project.path(change["file"]))
        if name and change["file"] != _GIT_SETTINGS:
            names.append(name)
            if change["action"].startswith("moved"):
                names.append(name + git_hooks.ASIDE)
    if not names:
        return []
    ignored = project.git.ignored(names)
    return [name for name in dict.fromkeys(names) if name not in ignored]


def _steps_left(project: Project) -> list[str]:
    """Say what `init` could not mend, and a person still has to."""
    steps = []
    for hook in HOOKS:
        fix = git_hooks.needed_fix(project, hook)
        if fix:
            steps.append(f"the {hook} hook will not run yet: {fix}")
        call = f"`memkit git-hook {hook}`"
        if hook == "pre-push":
            call = "`memkit git-hook pre-push REMOTE URL`, with git's input"
        for file in managers.configs_without_check(project, hook):
            steps.append(
                f"memkit could not edit {file}, so its manager may erase the {hook} hook;"
                f" have it run {call}"
            )
    for name, fix in ignores.formatters(project):
        if fix:
            steps.append(f"{name} can damage memory: {fix}")
    ignored = ignores.ignored(project)
    if ignored:
        name = min(ignored)
        steps.append(f"git ignores {name}; `git check-ignore -v {quoted_path(name)}` says why")
    return steps
