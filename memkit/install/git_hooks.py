"""The scripts for git's commit, merge and push hooks, beside whatever hooks are there already.

A shell hook gets a block of ours. Any other is set aside, and called after the block. Where a
hook manager owns the script, `managers` puts the check in that manager's configuration.
"""

import os
import re
from pathlib import Path

from memkit.base import files, hook_scripts
from memkit.base.checkout import from_os
from memkit.base.errors import Refused
from memkit.base.hook_scripts import HOOKS, LEFTHOOK, LEGACY, OLD
from memkit.base.text import is_text
from memkit.install import additions, managers
from memkit.install.additions import Addition, FileChange
from memkit.store.project import Project

#: The suffix of a hook that we set aside.
ASIDE = ".before-memkit"
_CALL = "memkit git-hook"
_SHEBANG = "#!/bin/sh\n"
_SHELL_SHEBANG = re.compile(rb"#!.*\b(?:ba|da|k|z)?sh\b(?: -[a-z]+)?")
_ENDS_SCRIPT = re.compile(r"(?m)^(?:exit\b|exec +[^\s\d<>&])")
#: git lists the pushed refs on stdin, and the rest of the hook may want them too.
_KEEP_STDIN = 'memkit_refs=$(cat)\n{}[ -z "$memkit_refs" ] || exec <<MEMKIT\n$memkit_refs\nMEMKIT\n'
#: git runs this after the commit and merge hooks. It stands in if another tool takes their place.
_STANDBY = "commit-msg"


def wire(project: Project, *, dry_run: bool) -> list[FileChange]:
    """Put the checks where git runs them now, and where husky is about to."""
    active = project.git.hooks_folder()
    is_default = not project.git.setting("core.hooksPath")
    husky = hook_scripts.husky_folder(active)
    folders = [husky or active]
    if is_default and project.path(".husky").is_dir():
        husky = project.path(".husky").resolve()  # The next `npm install` switches git to it.
        folders.append(husky)

    changes = []
    for folder in folders:
        for hook in HOOKS:
            changes += _wire_hook(project, folder / hook, is_husky=folder == husky, dry_run=dry_run)
        name = committed_name(project, folder)
        if name:
            changes += additions.apply(project, put_in=[_line_endings(name)], dry_run=dry_run)
    if is_default and not committed_name(project, active):
        changes += _wire_standby(project, active, dry_run=dry_run)
    return changes


def unwire(project: Project, *, dry_run: bool) -> list[FileChange]:
    """Take our blocks out of every place where a manager may have moved or left a hook."""
    active = project.git.hooks_folder()
    folders = [
        hook_scripts.husky_folder(active) or active,
        Path(project.common_git_folder(), "hooks"),
    ]
    # A teammate's clone has the committed hooks, but not the setting that points to them.
    for name in project.git.ending_in(HOOKS):
        if name.count("/") < 3:
            folders.append(project.path(name).parent)

    changes = []
    for folder in dict.fromkeys(folders):
        for hook in (*HOOKS, _STANDBY):
            for suffix in (LEGACY, OLD, ""):
                changes += _take_out(project, folder / f"{hook}{suffix}", dry_run=dry_run)
        line_endings = _line_endings(_shown_path(project, folder))
        if additions.is_editable(project, line_endings.file):
            changes += additions.apply(project, take_out=[line_endings], dry_run=dry_run)
    return changes


def standby_settings(project: Project, *, remove: bool = False) -> dict[str, str]:
    """Return the hooks that git 2.54 and later run from their settings, whatever a manager does.

    The value is empty in an undo, and for a hook whose check is in a manager's hands.
    """
    active = project.git.hooks_folder()
    settings = {}
    for hook in HOOKS:
        is_wanted = not remove and _needs_standby(project, active / hook)
        settings[f"hook.memkit-{hook}.command"] = _standby_line(hook) if is_wanted else ""
        settings[f"hook.memkit-{hook}.event"] = hook if is_wanted else ""
    return settings


def needed_fix(project: Project, hook: str) -> str:
    """Say what to do so that git runs this hook's check. Return "" if it does."""
    active = project.git.hooks_folder()
    husky = hook_scripts.husky_folder(active)
    path = active / hook
    users_script = (husky or active) / hook
    if _has_our_call(users_script):
        fix = _fix_for_script(project, users_script)
    elif hook_scripts.runs_legacy_check(path):
        fix = _fix_for_script(project, _legacy(path))
    elif managers.script_runs_check(project, path):
        fix = managers.needed_fix(project, path)
    else:
        fix = "memkit init"
    if fix:
        return fix
    if husky and os.environ.get("HUSKY") == "0":
        return "unset HUSKY"
    if not path.exists():
        return "npx husky"  # Under husky, git runs a stub that a new worktree does not have yet.
    if not os.access(path, os.X_OK):
        return f"chmod +x {from_os(str(path))}"
    return ""


def committed_name(project: Project, path: Path) -> str | None:
    """Return the name that a commit would give `path`, or None outside the working tree."""
    name = project.name(path)
    if name is None or name.startswith(".git/"):
        return None
    return name


# Putting the block in and taking it out


def _wire_hook(project: Project, path: Path, *, is_husky: bool, dry_run: bool) -> list[FileChange]:
    """Put the block in the one script that should have it, and take it out of the other."""
    wanted = _script_for_block(project, path)
    changes = []
    for script in (path, _legacy(path)):
        if script != wanted:
            changes += _take_out(project, script, dry_run=dry_run)
    if wanted:
        changes += _put_in(project, wanted, is_husky=is_husky, dry_run=dry_run)
    return changes


def _script_for_block(project: Project, path: Path) -> Path | None:
    """Choose the script for our block. Return None if a manager's configuration does it all."""
    manager = hook_scripts.manager_of(path)
    if not manager:
        return path
    is_configured = managers.script_runs_check(project, path, once_wired=True)
    if manager == LEFTHOOK:
        return None if is_configured else path
    # pre-commit and prek tell their hooks of one pushed ref, but a legacy hook of them all.
    if is_configured and path.name != "pre-push":
        return None
    return _legacy(path)


def _wire_standby(project: Project, active: Path, *, dry_run: bool) -> list[FileChange]:
    """Add the standby for a commit hook that a manager could overwrite, or else take it out."""
    path = active / _STANDBY
    if not _needs_standby(project, active / "pre-commit"):
        return _take_out(project, path, dry_run=dry_run)
    if os.path.lexists(path) and (hook_scripts.manager_of(path) or not _can_take_block(path)):
        return []
    return additions.apply(project, put_in=[_hook_block(path)], dry_run=dry_run)


def _needs_standby(project: Project, path: Path) -> bool:
    """Tell whether only a script, which the next manager may displace, would hold this check."""
    if hook_scripts.husky_folder(path.parent) or project.path(".husky").is_dir():
        return False
    return not managers.will_run_check(project, path.name)


def _put_in(project: Project, path: Path, *, is_husky: bool, dry_run: bool) -> list[FileChange]:
    """Add our block to a hook. One that cannot take it is set aside first."""
    changes = []
    if os.path.lexists(path) and not _can_take_block(path, is_husky=is_husky):
        aside = path.with_suffix(ASIDE)
        name = _shown_path(project, path)
        if os.path.lexists(aside):
            raise Refused(
                f"both {name} and {_shown_path(project, aside)} exist; remove one of them"
            )
        action = f"moved to {aside.name}, and called from a new hook"
        changes.append(FileChange(what=f"{path.stem} hook", file=name, action=action, diff=""))
        if dry_run:
            return changes
        files.move(path, aside)
    return changes + additions.apply(project, put_in=[_hook_block(path)], dry_run=dry_run)


def _take_out(project: Project, path: Path, *, dry_run: bool) -> list[FileChange]:
    """Take our block out of a hook. If that leaves its place free, restore the one set aside."""
    changes = []
    is_ours = _CALL in hook_scripts.read(path) and not path.is_symlink()
    if is_ours:
        changes += additions.apply(project, take_out=[_hook_block(path)], dry_run=dry_run)
    aside = path.with_suffix(ASIDE)
    is_free = (is_ours or not path.suffix) and not os.path.lexists(path)
    if is_free and os.path.lexists(aside) and not dry_run:
        files.move(aside, path)
        name = _shown_path(project, path)
        action = f"restored from {aside.name}"
        changes.append(FileChange(what=f"{path.stem} hook", file=name, action=action, diff=""))
    return changes


def _can_take_block(path: Path, *, is_husky: bool = False) -> bool:
    """Tell whether a hook is a file that a shell runs. husky gives sh each of its scripts."""
    if path.is_symlink() or not path.is_file():
        return False
    data = path.read_bytes()
    if is_husky or path.parent.name == ".husky" or _CALL.encode() in data:
        return True
    return is_text(data) and os.access(path, os.X_OK) and bool(_SHELL_SHEBANG.match(data))


# What is written


def _hook_block(path: Path) -> Addition:
    hook = path.stem
    body = _check_code(hook)
    if not hook_scripts.manager_of(path):
        body += _call_of_hook_set_aside(path.with_suffix(ASIDE))
    block = additions.block(f"{hook} hook", from_os(path.as_posix()), body)

    def install(text: str) -> str:
        if not text:
            return _SHEBANG + block.install("")
        first, _, rest = text.partition("\n")
        has_shebang = first.startswith("#!")
        if additions.has_block(text) or (has_shebang and not rest):
            return block.install(text)
        # It goes at the top, since a hook may end in `exit` or `exec`.
        ours = block.install("")
        return f"{first}\n{ours}{rest}" if has_shebang else ours + text

    def remove(text: str) -> str:
        if text.startswith(f"{_SHEBANG}#") and not block.remove(text.removeprefix(_SHEBANG)):
            return ""  # We made the whole script.
        return block.remove(text)

    return Addition(block.what, block.file, install, remove, executable=True)


def _check_code(hook: str) -> str:
    if hook == _STANDBY:
        return f"{_standby_line('pre-commit')} || exit 1\n"
    run = f'{_CALL} {hook} "$@" || exit 1'
    if hook != "pre-push":
        return managers.shell_code(hook, run=run)
    feed = 'echo "$memkit_refs" | '
    return _KEEP_STDIN.format(managers.shell_code(hook, run=feed + run, feed=feed))


def _standby_line(hook: str) -> str:
    """Write the command that runs a hook's check, unless that hook's own script still does."""
    is_in_place = f'grep -qs "{_CALL}" "$(git rev-parse --git-path hooks)/{hook}"'
    return f"! command -v memkit >/dev/null || {is_in_place} || {_CALL} {hook}"


def _call_of_hook_set_aside(aside: Path) -> str:
    """Write the line that runs a hook which was set aside, if there is one."""
    if not os.path.lexists(aside):
        return ""
    name = f'"${{0%{LEGACY}}}{ASIDE}"'
    command = name
    shebang = _SHELL_SHEBANG.match(aside.read_bytes()) if aside.is_file() else None
    if shebang:  # A shell script is sourced, so that it keeps its name in `$0`.
        shell = shebang[0].removeprefix(b"#!").decode(errors="replace").strip()
        command = f"{shell} -c '. {name}' \"$0\""
    return f'if [ -x {name} ]; then exec {command} "$@"; fi\n'


def _line_endings(folder: str) -> Addition:
    """Keep committed hooks in LF. Under core.autocrlf they would get endings that sh rejects."""
    return additions.block(
        "hook line endings", f"{folder}/.gitattributes", "pre-* text=auto eol=lf\n"
    )


# Looking at a script


def _has_our_call(path: Path) -> bool:
    call = rf'(?m)^[^#\n]*{_CALL} {path.stem} "\$@" \|\| exit 1'
    return bool(re.search(call, hook_scripts.read(path)))


def _fix_for_script(project: Project, path: Path) -> str:
    """Say what to do if a script that has our block would never get to run it."""
    text = hook_scripts.read(path)
    if "\r\n" in text and os.name != "nt":  # Only the shell of Git for Windows accepts these.
        return "memkit init"
    above_block = text.partition(f"# {additions.BEGIN}")[0]
    if _ENDS_SCRIPT.search(above_block):
        return f"move memkit's block above the `exit` or `exec` in {_shown_path(project, path)}"
    return ""


def _legacy(path: Path) -> Path:
    return path.with_name(path.name + LEGACY)


def _shown_path(project: Project, path: Path) -> str:
    return project.name(path) or from_os(path.as_posix())
