"""The commit, merge and push hooks, beside whatever hooks are there already."""

from __future__ import annotations

import os
import re
from pathlib import Path

from memkit import files
from memkit.errors import Refused
from memkit.git import Git
from memkit.project import from_os, template
from memkit.text import is_text
from memkit.wiring import pieces
from memkit.wiring.pieces import Change, Piece

HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(rb"#!.*\b(?:ba|da|k|z)?sh\b(?: -[a-z]+)?")
_ASIDE = ".before-memkit"
# git lists the refs on stdin, and the rest of the hook may want them too.
_KEEP_STDIN = 'memkit_refs=$(cat)\n{}[ -z "$memkit_refs" ] || exec <<MEMKIT\n$memkit_refs\nMEMKIT\n'


def folder(git: Git) -> Path:
    found = git.hooks_folder()
    # husky regenerates `.husky/_`, and runs the scripts one level up.
    return found.parent if found.parts[-2:] == (".husky", "_") else found


def wire(git: Git, *, remove: bool, dry_run: bool) -> list[Change]:
    paths = [folder(git) / hook for hook in HOOKS]
    return [change for path in paths for change in _wire(git, path, remove, dry_run)]


def _wire(git: Git, path: Path, remove: bool, dry_run: bool) -> list[Change]:
    """A shell hook gets a block of ours. Any other is set aside, and called after the block."""
    aside = path.with_name(path.name + _ASIDE)
    what, name = f"{path.name} hook", git.project.name(path) or from_os(path.as_posix())
    changes = []
    if os.path.lexists(path) and not _is_shell_script(path):
        if remove:
            return []
        if os.path.lexists(aside):
            raise Refused(f"both {name} and {name}{_ASIDE} exist; remove one of them")
        changes.append(Change(what, name, f"moved to {aside.name}, and called from a new hook"))
        if dry_run:
            return changes
        files.move(path, aside)
    piece = _piece(what, path, _call(aside))
    changes += pieces.apply(git.project, [piece], remove=remove, dry_run=dry_run)
    if remove and not dry_run and os.path.lexists(aside) and not os.path.lexists(path):
        files.move(aside, path)
        changes.append(Change(what, name, f"restored from {aside.name}"))
    return changes


def _is_shell_script(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    data = path.read_bytes()
    if path.parent.name == ".husky" or b"memkit git-hook" in data:
        return True
    return is_text(data) and os.access(path, os.X_OK) and bool(_SHELL.match(data))


def _call(aside: Path) -> str:
    """The line that runs a hook which was set aside. A shell script keeps its name in `$0`."""
    if not os.path.lexists(aside):
        return ""
    shebang = _SHELL.match(aside.read_bytes()) if aside.is_file() else None
    run = f'"$0{_ASIDE}"'
    if shebang:
        run = f"{shebang[0][2:].decode(errors='replace').strip()} -c '. {run}' \"$0\""
    return f'if [ -x "$0{_ASIDE}" ]; then exec {run} "$@"; fi\n'


def _piece(what: str, path: Path, ending: str) -> Piece:
    run = f'memkit git-hook {path.name} "$@"'
    if path.name == "pre-push":
        body = _KEEP_STDIN.format(template("git-hook.sh"))
        run = f'echo "$memkit_refs" | {run}'
    else:
        body = template("git-hook.sh")
    body = body.replace("@RUN@", run) + ending
    block = pieces.block(what, from_os(path.as_posix()), body, executable=True)

    def install(text: str) -> str:
        if block.remove(text) != text:
            return block.install(text)
        # At the top, since a hook may end in `exit` or `exec`.
        first, _, rest = (text or _SHEBANG).partition("\n")
        return (
            f"{first}\n{block.install('')}{rest}" if first[:2] == "#!" else block.install("") + text
        )

    def remove(text: str) -> str:
        left = block.remove(text)
        return "" if left != text and left.strip() == _SHEBANG.strip() else left

    return block._replace(install=install, remove=remove)
