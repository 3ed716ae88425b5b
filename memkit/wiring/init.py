"""Wiring memkit into git: the attribute, the merge driver and the hooks."""

from __future__ import annotations

import shutil

from memkit.errors import Refused
from memkit.git import Git
from memkit.ledger.store import FILES
from memkit.project import Project
from memkit.upkeep.gates import repository
from memkit.upkeep.merging import CONFLICTED
from memkit.wiring import git_hooks, github, pieces
from memkit.wiring.pieces import Change, Outcome

ATTRIBUTE = pieces.block(
    "merge attribute", ".gitattributes", "".join(f"{file} merge=memkit\n" for file in FILES)
)

# When a driver fails, git keeps one side with no markers, and the next `git add` loses the other.
# So anything but a clean or a conflicted merge falls back on git's own.
_DRIVER = {
    "merge.memkit.name": "memkit: merge memory by entry",
    "merge.memkit.driver": (
        f"memkit merge-driver %O %A %B %L %P; case $? in 0) exit 0;; {CONFLICTED}) exit 1;; esac;"
        " git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
    ),
}


def init(
    project: Project,
    *,
    for_github: bool = False,
    source: str | None = None,
    remove: bool = False,
    dry_run: bool = False,
) -> Outcome:
    git = repository(project)
    hooks = git.hooks_folder()
    hooks_are_off = hooks.exists() and not hooks.is_dir()
    if hooks_are_off and not remove:
        raise Refused(f"core.hooksPath is {hooks}, which turns hooks off; unset it")
    source = github.requirement(source) if for_github and not remove else ""
    committed = [ATTRIBUTE, *(github.wiring(project, source) if for_github or remove else ())]
    changes = pieces.apply(project, committed, remove=remove, dry_run=dry_run)
    changes += driver(git, remove=remove, dry_run=dry_run)
    changes += [] if hooks_are_off else git_hooks.wire(git, remove=remove, dry_run=dry_run)
    if remove:
        return Outcome(changes, [])
    notes = {
        'placement = "spread" is on: GitHub runs no merge driver, so `note` will put each entry'
        " at a place chosen by its title, where pull requests seldom collide": for_github,
        "GitHub cannot reach a file:// URL; give --from a public one": "file://" in source,
        "memkit is not on PATH, so git will skip the hooks and the driver": not shutil.which(
            "memkit"
        ),
        f"core.hooksPath is {hooks}, so every repository that uses it gets the hooks": (
            git.setting("core.hooksPath") and not project.name(hooks)
        ),
        "commit .gitattributes; each clone runs `memkit init` once, for the driver and hooks": any(
            change.what == ATTRIBUTE.what for change in changes
        ),
    }
    return Outcome(changes, [note for note, applies in notes.items() if applies])


def driver(git: Git, *, remove: bool, dry_run: bool) -> list[Change]:
    wanted = {key: "" if remove else value for key, value in _DRIVER.items()}
    stale = {key: value for key, value in wanted.items() if git.setting(key) != value}
    for key, value in stale.items() if not dry_run else ():
        git.configure(key, value)
    diff = "".join(f"+{key} = {value}\n" if value else f"-{key}\n" for key, value in stale.items())
    return [Change("merge driver", "git config", "changed", diff)] if stale else []
