"""Validating what is about to ship: the index, a range of commits, or a push."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from memkit import files, lint, rules
from memkit.errors import Refused
from memkit.git import Git
from memkit.lint import Finding
from memkit.project import HOME, Project
from memkit.rules import RULES
from memkit.text import is_text
from memkit.upkeep.snapshots import History, Snapshot, with_hidden, working
from memkit.upkeep.validate import Report, examine, report, working_tree

_UNSHALLOW = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
_STAYS_IN_HISTORY = (
    "Removing it in a later commit leaves it in history: {} with `git rebase -i` before you push"
)


def check(
    project: Project,
    *,
    memory_only: bool = False,
    strict: bool = False,
    staged: bool = False,
    commits: str | None = None,
) -> Report:
    found = _in_range(project, commits, memory_only=memory_only) if commits is not None else []
    if staged:
        found += in_index(project, memory_only=memory_only)
    if not staged and commits is None:
        found = working_tree(project, memory_only=memory_only)
    return report(found, strict=strict)


def in_index(project: Project, *, memory_only: bool = False) -> list[Finding]:
    git = repository(project)
    index = History(git).staged()
    found = list(examine(index, index.settings(), memory_only=memory_only))
    return _with_cap_excused(git, index, found)


def before_shipping(project: Project) -> Report:
    """The index, and the working files that a compound command could add to it."""
    git = repository(project)
    snapshot = with_hidden(working(project), git)
    found = list(examine(snapshot, snapshot.settings()))
    ignored = git.ignored({item.file for item in found}) if found else set()
    found = [item for item in found if item.file not in ignored]
    return report([*in_index(project), *_with_cap_excused(git, snapshot, found)])


def _with_cap_excused(git: Git, snapshot: Snapshot, found: list[Finding]) -> list[Finding]:
    if not any(item.rule == rules.OVER_CAP.name for item in found):
        return found
    parents = [History(git).at(commit) for commit in git.next_parents()]
    return [_excused(item) if _is_inherited(item, snapshot, parents) else item for item in found]


def _is_inherited(item: Finding, index: Snapshot, parents: list[Snapshot]) -> bool:
    return item.rule == rules.OVER_CAP.name and _growth(item.file, index, parents) <= 0


def _in_range(project: Project, span: str, *, memory_only: bool = False) -> list[Finding]:
    """`span` is A..B, as git reads it; a lone revision means all of its history."""
    git = repository(project)
    first, dots, last = span.replace("...", "..").partition("..")
    if not dots:
        return added(git, commit_named(git, first), [], memory_only=memory_only)
    base, tip = commit_named(git, first or "HEAD"), commit_named(git, last or "HEAD")
    return added(git, tip, [base], memory_only=memory_only)


def pushed(project: Project, remote: str, updates: str) -> list[Finding]:
    """`updates` is what git gives a pre-push hook. Only what the remote lacks is scanned."""
    git = repository(project)
    rows = [row.split()[-3::2] for row in updates.splitlines() if row.strip()]
    known = [commit for _, old in rows if (commit := git.commit(old))]
    tips = {commit for new, _ in rows if (commit := git.commit(new))}
    return [item for tip in tips for item in added(git, tip, [*known, f"--remotes={remote}"])]


def added(git: Git, tip: str, known: Sequence[str], *, memory_only: bool = False) -> list[Finding]:
    """What the commits up to `tip` added, leaving out those that `known` reaches."""
    if git.reaches_shallow_edge(tip, known):
        raise Refused(f"this shallow clone lacks some of those commits; {_UNSHALLOW}")
    commits = git.commits_touching(HOME, tip, known)
    if not commits:
        return []
    snapshot = cache(History(git).at)
    # The last settings apply throughout, so that allowing a false alarm needs no rewriting.
    settings = snapshot(tip).settings()

    @cache
    def findings(commit: str) -> list[Finding]:
        found = examine(snapshot(commit), settings, memory_only=memory_only)
        return [*found, *_despite_damage(snapshot(commit), settings.allow)]

    at_tip = set(map(_identity, findings(tip)))
    result: list[Finding] = []
    for commit, *parents in commits:
        old = {_identity(item) for item in chain(result, *map(findings, parents))}
        result += [
            _advised(item, commit)
            for item in findings(commit)
            if _identity(item) not in old and item.rule != rules.OVER_CAP.name
            # A later commit can mend the form of a file, but not take back what was in it.
            if _identity(item) in at_tip or item.is_unsafe or item.message == files.TOO_LARGE
        ]
    for item in findings(tip):
        if item.rule == rules.OVER_CAP.name:
            steps = [(snapshot(commit), [*map(snapshot, parents)]) for commit, *parents in commits]
            grew = _grew_past(item.file, steps, settings.max_lines)
            result.append(item if grew else _excused(item))
    return result


def _identity(item: Finding) -> tuple[str, str]:
    return item.file, item.fingerprint


def _despite_damage(snapshot: Snapshot, allow: frozenset[str]) -> Iterator[Finding]:
    """A file in the wrong encoding may be mended later, but a secret in it stays in history."""
    for name, data in snapshot.files.items():
        if isinstance(data, bytes) and not is_text(data):
            yield from (
                item for item in lint.content(snapshot.document(name), allow) if item.is_unsafe
            )


def _advised(item: Finding, commit: str) -> Finding:
    message = f"added in {commit[:10]}: {item.message}"
    if item.is_unsafe:
        is_secret = RULES[item.rule].family == "secret"
        remedy = "rotate it, and rewrite that commit" if is_secret else "rewrite that commit"
        message += ". " + _STAYS_IN_HISTORY.format(remedy)
    return item._replace(message=message, commit=commit)


def _grew_past(file: str, steps: list[tuple[Snapshot, list[Snapshot]]], cap: int) -> bool:
    """Whether these commits grew the file on balance, and one did so while it was too long."""
    growth = [(_growth(file, after, parents), after) for after, parents in steps]
    past = any(lines > 0 and after.document(file).line_count > cap for lines, after in growth)
    return past and sum(lines for lines, _ in growth) > 0


def _growth(file: str, after: Snapshot, parents: list[Snapshot]) -> int:
    """The lines that a commit itself added. What a merge brings together is not its own."""
    document = after.document(file)
    earlier = [parent.document(file) for parent in parents]
    excess = document.line_count - sum(parent.line_count for parent in earlier)
    if len(parents) < 2:
        return excess
    inherited = {entry.key for parent in earlier for entry in parent.entries}
    own = sum(
        entry.text.count("\n") + 1 for entry in document.entries if entry.key not in inherited
    )
    return max(own, excess - len(parents))


def _excused(item: Finding) -> Finding:
    return item._replace(level="warning", message=f"not grown by this change: {item.message}")


def repository(project: Project) -> Git:
    if not project.in_git:
        raise Refused(f"{project.root} is not a git repository")
    return Git(project)


def commit_named(git: Git, revision: str) -> str:
    if commit := git.commit(revision):
        return commit
    if git.is_shallow():
        raise Refused(f"this shallow clone does not have {revision}; {_UNSHALLOW}")
    raise Refused(f"this clone has no commit called {revision}; check the name, or fetch it")


def merge_base(git: Git, base: str) -> str:
    if commit := git.merge_base(commit_named(git, base), commit_named(git, "HEAD")):
        return commit
    if git.is_shallow():
        raise Refused(f"this shallow clone stops short of where HEAD left {base}; {_UNSHALLOW}")
    raise Refused(f"HEAD and {base} have no common ancestor; name another base")
