"""What is and is not wired up in this clone. A piece is fine if `init` would leave it be."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from memkit.errors import Refused
from memkit.git import Git
from memkit.ledger import store
from memkit.project import Project
from memkit.upkeep import gates
from memkit.wiring import git_hooks, github, init, pieces


class Check(NamedTuple):
    name: str
    ok: bool
    #: The command that mends it.
    fix: str
    #: Not having it is a choice, not a fault.
    optional: bool = False


def checks(project: Project) -> Iterator[Check]:
    yield Check("memkit on PATH", bool(shutil.which("memkit")), "pipx install PATH-OF-A-CLONE")
    yield Check("valid store and settings", gates.check(project).ok, "memkit validate")
    yield Check("git repository", project.in_git, "git init")
    if not project.in_git:
        return
    git = Git(project)
    ignored = git.ignored(store.FILES)
    yield Check("store not ignored", not ignored, f"git check-ignore -v {min(ignored, default='')}")
    merges = {git.attribute("merge", file) for file in store.FILES}
    is_written = project.has(".gitattributes") and not pieces.apply(
        project, [init.ATTRIBUTE], remove=False, dry_run=True
    )
    fix = "remove the later `merge` attribute that overrides it" if is_written else "memkit init"
    yield Check("merge attribute", merges == {"memkit"}, fix)
    yield Check("merge driver", not init.driver(git, remove=False, dry_run=True), "memkit init")
    try:
        stale = {change.what for change in git_hooks.wire(git, remove=False, dry_run=True)}
    except Refused:
        stale = {f"{hook} hook" for hook in git_hooks.HOOKS}
    for hook in git_hooks.HOOKS:
        # Under husky, git runs a stub that a new worktree does not have yet.
        path = git.hooks_folder() / hook
        fix = f"chmod +x {path}" if path.exists() else "npx husky"
        is_stale = f"{hook} hook" in stale
        runs = not is_stale and os.access(path, os.X_OK)
        yield Check(f"{hook} hook", runs, "memkit init" if is_stale else fix)
    yield Check("GitHub workflow", project.has(github.WORKFLOW), "memkit init --github", True)
