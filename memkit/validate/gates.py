"""The gates: checking the working tree, the index, a range of commits, or a push."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from memkit.base import files, layout
from memkit.base.checkout import HOME, SETTINGS
from memkit.base.errors import GitFailed, Refused
from memkit.base.git import Git
from memkit.base.text import is_text
from memkit.guard import rules
from memkit.guard.findings import Finding
from memkit.history.removals import undone_by_moves
from memkit.ledger.entry import IDENTITY, Entry
from memkit.ledger.parse import parse
from memkit.store import snapshots
from memkit.store.project import Project
from memkit.store.snapshots import NOTHING, CommitFiles, History, Snapshot
from memkit.store.stores import is_memory_file
from memkit.store.successors import Successors
from memkit.validate import checks
from memkit.validate.checks import SPANNING, Report, report

#: More than this might not fit on a command line.
_MOST_PATHS = 200
#: Checking this many commits of a push costs less than asking its destination about them.
_FEW_COMMITS = 20
_UNSHALLOW = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
_NOT_GROWN = "not grown by this change"


def check(
    project: Project,
    *,
    memory_only: bool = False,
    strict: bool = False,
    staged: bool = False,
    commits: str | None = None,
) -> Report:
    """Check a range of `commits`, the `staged` files, or both. With neither, the working tree."""
    found = []
    if commits is not None:
        found += _in_range(project, commits, memory_only=memory_only)
    if staged:
        found += _in_index(History(repository(project)), memory_only=memory_only)
    if commits is None and not staged:
        found += checks.working_tree(project, memory_only=memory_only)
        found += _undone_removals(project)
    return report(found, strict=strict)


def in_index(project: Project) -> list[Finding]:
    """Check everything that is staged."""
    return _in_index(History(repository(project)))


def before_commit(project: Project) -> Report:
    """Check the root and the packages that a commit changes, so no team holds up another."""
    history = History(repository(project))
    changed = history.git.staged_changes()
    homes = _homes_affected(changed)
    committed = _already_scanned(history, changed, homes)
    return report(_in_index(history, homes=homes, committed=committed))


def before_shipping(project: Project, *, is_push: bool = False) -> Report:
    """Check the index, and the working files that a compound command could add to it."""
    git = repository(project, may_fetch=False)  # An agent's hook calls this.
    changed = git.changed(*layout.EVERYWHERE)
    if is_push and git.commit():
        changed += _files_written(git, _commits(git, "HEAD", ["--remotes"]))
    homes = _homes_affected(changed)
    history = History(git)
    committed = NOTHING if is_push else _already_scanned(history, changed, homes)
    working = snapshots.working(project, homes)
    found = checks.examine(working, committed=committed)
    if found:
        ignored = git.ignored({item.file for item in found})
        found = [item for item in found if item.file not in ignored]
    staged = _in_index(history, homes=homes, committed=committed)
    return report(staged + _excuse_inherited_length(git, working, found))


def pushed(
    project: Project, *, new: Sequence[str], old: Sequence[str], url: str
) -> tuple[Report, list[str]]:
    """Check the commits of a push that its destination lacks. Return the report, and warnings.

    `new` and `old` are where the pushed refs will stand, and where they stand now. Only the
    destination can say what else it has: remote-tracking branches may be stale, or another's.
    """
    git = repository(project)
    offline = project.git
    tips = offline.commits_among(new)
    known = offline.commits_among(old)
    is_small = not git.has_more_commits(_FEW_COMMITS, tips, known)
    if is_small and not _added_by_push(git, tips, known).findings:
        return Report([]), []
    problem = "the hook was not given the destination's URL"
    if url:
        problem = "the destination would not say what it has"
        with suppress(GitFailed):
            theirs = git.tips_at(url)
            known += offline.commits_among(theirs)
            found = _added_by_push(git, tips, known)
            unfetched = set(theirs) - set(known)
            if unfetched and not found.ok:
                git.download(url, unfetched)  # The refused commit may lie under one of these.
                found = _added_by_push(git, tips, known + offline.commits_among(unfetched))
            return found, []
    found = _added_by_push(git, tips, known)
    if found.ok:
        return found, []
    return found, [f"{problem}, so commits on its other branches count as new"]


def added(
    project: Project, tip: str, known: Sequence[str], *, memory_only: bool = False
) -> list[Finding]:
    """Check what the commits up to `tip` added, leaving out those that `known` reaches."""
    git = repository(project)
    if git.reaches_shallow_edge(tip, known):
        raise Refused(f"this shallow clone lacks some of those commits; {_UNSHALLOW}")
    commits = _commits(git, tip, known)
    if not commits:
        return []
    found = _CommitRange(git, tip, known, commits, memory_only=memory_only).findings()
    if tip == git.commit():
        found += _undone_removals(project, set(commits))
    return found


def repository(project: Project, *, may_fetch: bool = True) -> Git:
    """Give the git that a gate asks. Unlike `project.git`, it fills in a partial clone."""
    if not project.in_git:
        raise Refused(f"{project.root} is not a git repository")
    return Git(project, may_fetch=may_fetch)


def commit_named(git: Git, revision: str) -> str:
    """Resolve a revision. If this clone lacks it, refuse and say how to get it."""
    commit = git.commit(revision)
    if commit:
        return commit
    if git.is_shallow():
        raise Refused(f"this shallow clone does not have {revision}; {_UNSHALLOW}")
    raise Refused(f"this clone has no commit called {revision}; check the name, or fetch it")


def merge_base(git: Git, base: str) -> str:
    """Find where HEAD left `base`. If this clone cannot tell, refuse and say why."""
    commit = git.merge_base(commit_named(git, base), commit_named(git, "HEAD"))
    if commit:
        return commit
    if git.is_shallow():
        raise Refused(f"this shallow clone stops short of where HEAD left {base}; {_UNSHALLOW}")
    raise Refused(f"HEAD and {base} have no common ancestor; name another base")


class _CommitRange:
    """The commits that `tip` reaches and `known` does not, and what each of them added.

    The tip's settings apply throughout, so that allowing a false alarm needs no rewriting.
    The oldest commit of a shallow clone answers for all that it holds.
    """

    def __init__(
        self,
        git: Git,
        tip: str,
        known: Sequence[str],
        commits: Sequence[str],
        *,
        memory_only: bool = False,
    ) -> None:
        """`commits` are those of the range that change memkit's files, oldest first."""
        self._tip = tip
        self._known = known
        self._commits = commits
        self._memory_only = memory_only
        self._history = History(git)
        self._changes = self._history.changes(commits)
        self._touched: set[str] = set()
        for change in self._changes:
            for snapshot in (change.after, *change.parents):
                self._touched.update(snapshot.files)
        self._final = self._history.at(tip, _homes_of(self._touched))

    def findings(self) -> list[Finding]:
        """List the findings in the order of the commits that added them, and then on the cap."""
        at_tip = self._examine(self._final)
        if checks.has_dangling(at_tip):
            at_tip = checks.recheck_dangling(at_tip, self._history.at(self._tip))
        found = self._within_files(at_tip) + self._across_files(at_tip)
        order: dict[str | None, int] = {commit: at for at, commit in enumerate(self._commits)}
        found.sort(key=lambda item: order[item.commit])
        return [_with_advice(item) for item in found] + self._on_length(at_tip)

    def _within_files(self, at_tip: list[Finding]) -> list[Finding]:
        """Find what the files of one commit show by themselves."""
        remaining = {_key(item) for item in at_tip}
        found = []
        for item in self._first_seen(self._changes):
            if item.rule in SPANNING or _is_over_cap(item):
                continue
            # A later commit can mend the form of a file, but not take back what was in it.
            is_permanent = item.is_unsafe or item.message == files.TOO_LARGE
            if is_permanent or _key(item) in remaining:
                found.append(item)
        return found

    def _across_files(self, at_tip: list[Finding]) -> list[Finding]:
        """Trace each finding that depends on several files, by following all of those."""
        spanning = [item for item in at_tip if item.rule in SPANNING]
        if not spanning:
            return []
        removed = self._touched - self._final.files.keys()
        paths = {name for name in removed if is_memory_file(name)}
        for item in spanning:
            paths.update(checks.grounds(item, self._final))
        followed = sorted(paths) if len(paths) < _MOST_PATHS else None
        steps = self._history.steps(followed, self._tip, self._known)
        remaining = {_key(item) for item in spanning}
        return [item for item in self._first_seen(steps) if _key(item) in remaining]

    def _on_length(self, at_tip: list[Finding]) -> list[Finding]:
        """Give the findings on the cap. Each is only a warning, unless this range is to blame."""
        found = []
        for item in at_tip:
            if _is_over_cap(item):
                is_to_blame = self._grew_past_cap(item.file)
                found.append(item if is_to_blame else checks.excused(item, _NOT_GROWN))
        return found

    def _grew_past_cap(self, file: str) -> bool:
        """Tell whether the range grew a file on balance, and a commit did so past the cap."""
        cap = self._final.settings.max_lines
        balance = 0
        grew_while_too_long = False
        for step in self._history.steps([file], self._tip, self._known):
            growth = _growth(file, step.after, step.parents)
            balance += growth
            if growth > 0 and step.after.document(file).line_count > cap:
                grew_while_too_long = True
        return grew_while_too_long and balance > 0

    def _first_seen(self, steps: Iterable[CommitFiles]) -> list[Finding]:
        """Find what a commit has and its parents lack, and mark it with the first such commit."""
        found: list[Finding] = []
        seen: set[tuple[str, str]] = set()
        for step in steps:
            unseen = [item for item in self._examine(step.after) if _key(item) not in seen]
            if not unseen:
                continue
            inherited: set[tuple[str, str]] = set()
            for parent in step.parents:
                inherited.update(map(_key, self._examine(parent)))
            for item in unseen:
                if _key(item) not in inherited:
                    seen.add(_key(item))
                    found.append(item._replace(commit=step.commit))
        return found

    def _examine(self, snapshot: Snapshot) -> list[Finding]:
        found = checks.examine(snapshot, under=self._final, memory_only=self._memory_only)
        # A file in the wrong encoding may be mended later, but a secret in it stays in history.
        for name, data in snapshot.files.items():
            if isinstance(data, bytes) and not is_text(data):
                legible = self._final.screen.in_document(snapshot.document(name))
                found += [item for item in legible if item.is_unsafe]
        return found


def _in_index(
    history: History,
    *,
    memory_only: bool = False,
    homes: list[str] | None = None,
    committed: Snapshot = NOTHING,
) -> list[Finding]:
    """Check what is staged: everywhere, or only in these `.meowkit` folders."""
    index = history.staged(homes)
    found = checks.examine(index, memory_only=memory_only, committed=committed)
    if homes and checks.has_dangling(found):
        # A hook may not fetch, and a partial clone lacks the packages that it hides.
        with suppress(GitFailed):
            found = checks.recheck_dangling(found, history.staged())
    return _excuse_inherited_length(history.git, index, found)


def _already_scanned(
    history: History, changed: Sequence[str] | None, homes: list[str] | None
) -> Snapshot:
    """Give what HEAD has, which a commit does not add. New settings may judge it anew, though."""
    if changed is None or SETTINGS in changed:
        return NOTHING
    try:
        return history.at("HEAD", homes)
    except GitFailed:  # There is no commit yet, or a partial clone lacks some of it.
        return NOTHING


def _in_range(project: Project, span: str, *, memory_only: bool) -> list[Finding]:
    """Check A..B, as git reads it. A lone revision means all of its history."""
    git = repository(project)
    if not span.strip():
        raise Refused("the range is empty; give one such as origin/main..HEAD")
    first, dots, last = span.replace("...", "..").partition("..")
    if not dots:
        return added(project, commit_named(git, first), [], memory_only=memory_only)
    base = commit_named(git, first or "HEAD")
    tip = commit_named(git, last or "HEAD")
    return added(project, tip, [base], memory_only=memory_only)


def _added_by_push(git: Git, tips: list[str], known: list[str]) -> Report:
    """Check each commit once. A ref that another pushed ref contains is judged as part of it."""
    parents_of = git.commits_beyond(tips, known)
    inner: set[str] = set()
    for parents in parents_of.values():
        inner.update(parents)
    checked = list(known)
    found = []
    for tip in parents_of:
        if tip in inner:
            continue
        forks = git.forks(tip, checked)
        commits = _commits(git, tip, forks)
        if commits:
            found += _CommitRange(git, tip, forks, commits).findings()
        checked.append(tip)
    return report(found)


def _undone_removals(project: Project, commits: Collection[str] | None = None) -> list[Finding]:
    """Find each entry of the working tree that one branch removed while another moved it.

    With `commits`, one of those must have removed it, or changed the file that it is in.
    """
    texts = project.load().texts
    successors = Successors(texts)
    moved: list[Entry] = []
    for file, text in texts.items():
        if IDENTITY in text:
            moved += [entry for entry in parse(text, file).entries if not successors.of(entry)]
    found = []
    for entry, removal in undone_by_moves(project, moved).items():
        if (
            commits is None
            or removal.commit in commits
            or entry.file in _files_written(project.git, commits)
        ):
            fact = f"{entry.id} is stored, but {removal.fact}"
            found.append(checks.on_entry(entry, rules.REMOVED, fact))
    return found


def _commits(git: Git, tip: str, known: Sequence[str]) -> list[str]:
    """List the commits of a range that change memkit's files."""
    return [commit for commit, *_parents in git.commits_touching(None, tip, known)]


def _files_written(git: Git, commits: Iterable[str]) -> list[str]:
    """List those of memkit's files that the commits add or change."""
    names = []
    for changes in git.changes(commits).values():
        names += [change.after.name for change in changes if change.after]
    return names


def _homes_affected(changed: Sequence[str] | None) -> list[str] | None:
    """List the `.meowkit` folders to check after these changes. Return None for all."""
    # New settings may take back an allowed finding, or lower the cap, anywhere.
    if changed is None or SETTINGS in changed:
        return None
    return _homes_of(changed)


def _homes_of(names: Iterable[str]) -> list[str] | None:
    """List the root's `.meowkit`, and those of these files. Return None if they are too many."""
    homes = {HOME}
    for name in names:
        homes.add(layout.home_of(name) or HOME)
    return sorted(homes) if len(homes) < _MOST_PATHS else None


def _excuse_inherited_length(git: Git, snapshot: Snapshot, found: list[Finding]) -> list[Finding]:
    """Only warn of a file over its cap, if committing the snapshot would not grow it."""
    if not any(map(_is_over_cap, found)):
        return found
    homes = _homes_of(item.file for item in found)
    parents = [History(git).at(commit, homes) for commit in git.next_parents()]
    result = []
    for item in found:
        is_inherited = _is_over_cap(item) and _growth(item.file, snapshot, parents) <= 0
        result.append(checks.excused(item, _NOT_GROWN) if is_inherited else item)
    return result


def _growth(file: str, after: Snapshot, parents: list[Snapshot]) -> int:
    """Count the lines that a commit itself added. What a merge brings together is not its own."""
    document = after.document(file)
    earlier = [parent.document(file) for parent in parents]
    excess = document.line_count - sum(version.line_count for version in earlier)
    if len(parents) < 2:
        return excess
    inherited = set()
    for version in earlier:
        inherited |= {entry.key for entry in version.entries}
    own = 0
    for entry in document.entries:
        if entry.key not in inherited:
            own += entry.text.count("\n") + 1
    return max(own, excess - len(parents))


def _is_over_cap(item: Finding) -> bool:
    return item.rule == rules.OVER_CAP.name


def _key(item: Finding) -> tuple[str, str]:
    """Identify a finding from one commit to the next, in which its line may differ."""
    return item.file, item.fingerprint


def _with_advice(item: Finding) -> Finding:
    """Name the commit in a finding's message, and say if that commit has to be rewritten."""
    message = f"added in {item.commit:.10}: {item.message}"
    if item.is_unsafe:
        remedy = "rotate it, and rewrite that commit" if item.is_secret else "rewrite that commit"
        message += (
            ". Removing it in a later commit leaves it in history:"
            f" {remedy} with `git rebase -i` before you push"
        )
    return item._replace(message=message)
