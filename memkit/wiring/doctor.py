"""What is and is not wired up in this clone. A piece is fine if `init` would leave it be."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from typing import NamedTuple

from memkit.errors import Refused
from memkit.git import Git
from memkit.ledger import store
from memkit.project import Project
from memkit.upkeep import gates
from memkit.wiring import git_hooks, github, init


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
    yield Check("merge attribute", merges == {"memkit"}, "memkit init")
    yield Check("merge driver", not init.driver(git, remove=False, dry_run=True), "memkit init")
    try:
        stale = {change.what for change in git_hooks.wire(git, remove=False, dry_run=True)}
    except Refused:
        stale = {f"{hook} hook" for hook in git_hooks.HOOKS}
    for hook in git_hooks.HOOKS:
        yield Check(f"{hook} hook", f"{hook} hook" not in stale, "memkit init")
    yield Check("GitHub workflow", project.has(github.WORKFLOW), "memkit init --github", True)
