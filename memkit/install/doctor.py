"""What is and is not wired up in this clone."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memkit.base import tracking
from memkit.base.checkout import Checkout, from_os
from memkit.base.errors import Refused
from memkit.base.git import Git
from memkit.install import git_hooks, github, ignores, init, managers, pieces, programs
from memkit.store.stores import ROOT
from memkit.validate import gates


class Check(NamedTuple):
    name: str
    ok: bool
    #: The command that mends it.
    fix: str
    #: Not having it is a choice, not a fault.
    optional: bool = False


def checks(checkout: Checkout) -> Iterator[Check]:
    yield Check("memkit on PATH", bool(programs.found("memkit")), programs.INSTALL)
    if hidden := programs.hidden_mewkit():
        fix = f"memkit's own `mewkit` hides {from_os(str(hidden))}; put that first on PATH"
        yield Check("the other mewkit on PATH", False, fix, optional=True)
    yield Check("valid store and settings", gates.check(checkout).ok, "memkit validate")
    yield Check("git repository", checkout.in_git, "git init")
    if not checkout.in_git:
        return
    git = Git(checkout)
    hidden_files = tracking.hidden_warnings(checkout)
    yield Check("store checked out", not hidden_files, "".join(hidden_files))
    ignored = ignores.ignored(git)
    if ignored and ignores.allow_list(git, remove=False):
        fix = "memkit init"
    else:
        fix = f"git check-ignore -v {min(ignored, default='')}"
    yield Check("store not ignored", not ignored, fix)
    merges = {git.attribute("merge", file) for file in ROOT.files}
    is_written = "merge=memkit" in pieces.text_of(checkout, init.ATTRIBUTE.file)
    fix = "remove the later `merge` attribute that overrides it" if is_written else "memkit init"
    yield Check("merge attribute", merges == {"memkit"}, fix)
    yield Check("merge driver", not init.driver(git, remove=False, dry_run=True), "memkit init")
    for hook in managers.HOOKS:
        fix = git_hooks.obstacle(git, hook)
        yield Check(f"{hook} hook", not fix, fix or "memkit init")
    for name, fix in ignores.formatters(checkout):
        yield Check(f"{name} kept off memory", not fix, fix or "memkit init", optional=True)
    with suppress(Refused):
        if init.init(checkout, dry_run=True).changes:
            yield Check("all that init sets up", False, "memkit init", optional=True)
    yield Check("GitHub workflow", checkout.has(github.WORKFLOW), "memkit init --github", True)
