"""What is and is not wired up in this clone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memkit import tracking
from memkit.errors import Refused
from memkit.git import Git
from memkit.ledger import store
from memkit.project import Project, from_os
from memkit.upkeep import gates
from memkit.wiring import git_hooks, github, ignores, init, managers, pieces, programs


class Check(NamedTuple):
    name: str
    ok: bool
    #: The command that mends it.
    fix: str
    #: Not having it is a choice, not a fault.
    optional: bool = False


def checks(project: Project) -> Iterator[Check]:
    yield Check("memkit on PATH", bool(programs.found("memkit")), programs.INSTALL)
    if hidden := programs.hidden_mewkit():
        fix = f"memkit's own `mewkit` hides {from_os(str(hidden))}; put that first on PATH"
        yield Check("the other mewkit on PATH", False, fix, optional=True)
    yield Check("valid store and settings", gates.check(project).ok, "memkit validate")
    yield Check("git repository", project.in_git, "git init")
    if not project.in_git:
        return
    git = Git(project)
    hidden_files = tracking.hidden_warnings(project)
    yield Check("store checked out", not hidden_files, "".join(hidden_files))
    ignored = ignores.ignored(git)
    if ignored and ignores.allow_list(git, remove=False):
        fix = "memkit init"
    else:
        fix = f"git check-ignore -v {min(ignored, default='')}"
    yield Check("store not ignored", not ignored, fix)
    merges = {git.attribute("merge", file) for file in store.FILES}
    is_written = "merge=memkit" in pieces.text_of(project, init.ATTRIBUTE.file)
    fix = "remove the later `merge` attribute that overrides it" if is_written else "memkit init"
    yield Check("merge attribute", merges == {"memkit"}, fix)
    yield Check("merge driver", not init.driver(git, remove=False, dry_run=True), "memkit init")
    for hook in managers.HOOKS:
        fix = git_hooks.obstacle(git, hook)
        yield Check(f"{hook} hook", not fix, fix or "memkit init")
    for name, fix in ignores.formatters(project):
        yield Check(f"{name} kept off memory", not fix, fix or "memkit init", optional=True)
    with suppress(Refused):
        if init.init(project, dry_run=True).changes:
            yield Check("all that init sets up", False, "memkit init", optional=True)
    yield Check("GitHub workflow", project.has(github.WORKFLOW), "memkit init --github", True)
