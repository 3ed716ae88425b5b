"""When an entry came to this branch, and what it has said since.

An entry is followed through a new title, a move, a renamed package, and a removal that was undone.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.base.layout import Store
from memkit.history.timeline import Timeline, Transition
from memkit.ledger import pairing
from memkit.ledger.entry import Entry, Key
from memkit.store.project import Project

#: An entry's file and key.
_Address = tuple[str, Key]


class Arrival(NamedTuple):
    #: Empty if the entry is not committed yet. The time is then the present.
    commit: str
    time: datetime


class Version(NamedTuple):
    commit: str
    time: datetime
    entry: Entry


class EntryHistory(NamedTuple):
    #: Empty outside git, and before the first commit.
    head: str
    #: For each entry, the committed versions that this clone has, oldest first.
    versions: dict[Entry, list[Version]]
    #: Each entry's latest arrival, if the clone's history reaches back to that.
    arrivals: dict[Entry, Arrival]
    #: The others, which are older than the first of their versions here.
    cut_short: set[Entry]
    #: The oldest commits of a shallow clone.
    edge: list[str]
    #: Each version of any entry that has since been changed or removed, the latest first.
    earlier: list[Entry]

    def since_arrival(self, entry: Entry) -> list[Version]:
        """List an entry's versions, or none if the oldest that this clone has is not its first."""
        return self.versions[entry] if entry in self.arrivals else []


def history(project: Project, entries: Sequence[Entry], more: Iterable[Store] = ()) -> EntryHistory:
    """Follow the working tree's entries back, through their own stores and `more`."""
    versions: dict[Entry, list[Version]] = {entry: [] for entry in entries}
    unknown = EntryHistory(
        head="", versions=versions, arrivals={}, cut_short=set(), edge=[], earlier=[]
    )
    if not project.in_git:
        return unknown
    git = project.git
    try:
        head = git.commit()
        if not head:
            return unknown._replace(arrivals=dict.fromkeys(entries, Arrival("", datetime.now(UTC))))
        listing = {item.name: item.id for item in git.tree(head)}
        return follow(git, head, listing, entries, more)
    except GitFailed:
        return unknown


def former_ids(project: Project, entries: Sequence[Entry]) -> dict[Entry, list[str]]:
    """List the ids that each had under an earlier title or in another store, if git knows any."""
    if not entries:
        return {}
    past = history(project, entries)
    found = {}
    for entry in entries:
        ids = dict.fromkeys(version.entry.id for version in past.since_arrival(entry))
        found[entry] = [name for name in ids if name != entry.id]
    return found


def follow(
    git: Git,
    head: str,
    listing: Mapping[str, str],
    entries: Sequence[Entry],
    more: Iterable[Store] = (),
) -> EntryHistory:
    """Do as `history`, for a caller that has listed `head`. Raise GitFailed if git cannot say."""
    stores = [*more, *(Store.of(entry.file) for entry in entries)]
    timeline = Timeline.of_stores(git, head, listing, stores)
    trails = _Trails(timeline, entries)
    for step in reversed(timeline.steps):
        trails.step_back(step)
    return EntryHistory(
        head=head,
        versions={entry: trails.versions[entry][::-1] for entry in entries},
        arrivals=trails.arrivals,
        cut_short=set(entries) - trails.arrivals.keys(),
        edge=git.shallow_edge(),
        earlier=trails.removed,
    )


class _Trails:
    """Follows entries back through the timeline, the latest step first."""

    def __init__(self, timeline: Timeline, entries: Iterable[Entry]) -> None:
        self.arrivals: dict[Entry, Arrival] = {}
        self.versions: dict[Entry, list[Version]] = defaultdict(list)
        #: What the steps so far took out or changed.
        self.removed: list[Entry] = []
        self._timeline = timeline
        #: The entries being followed, by where each stood at the step that has been reached.
        self._followed: dict[_Address, list[Entry]] = defaultdict(list)
        #: Those whose arrival has been seen, by their key and Why then. It may have been a return.
        self._arrived_as: dict[tuple[Key, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._followed[_address(entry)].append(entry)

    def step_back(self, step: Transition) -> None:
        removed, added = self._difference(step)
        self.removed += removed
        followed = [self._followed.pop(_address(new), []) for new in added]
        origins = _origins(removed, added) if any(followed) else {}
        if len(step.parents) == 1:
            self._resume_before_removal(removed)
        commit = step.commit.id if step.commit else ""
        time = step.commit.committed if step.commit else datetime.now(UTC)
        for at, new in enumerate(added):
            for entry in followed[at]:
                if commit:
                    self.versions[entry].append(Version(commit, time, new))
                if at in origins:
                    self._followed[_address(origins[at])].append(entry)
                else:
                    self.arrivals.setdefault(entry, Arrival(commit, time))
                    self._arrived_as[new.key, new.why].append(entry)

    def _difference(self, step: Transition) -> tuple[list[Entry], list[Entry]]:
        """List what a step took out and put in. What a merge took from one side is neither."""
        files = []
        for file in step.files:
            if all(parent.get(file) != step.after.get(file) for parent in step.parents):
                files.append(file)
        removed, added = [], []
        for file in files:
            removed += self._timeline.only_in(file, step.parents, [step.after])
        # Where nothing went, nothing can have moved, so the other files need no parsing.
        followed_files = {file for file, _ in self._followed}
        for file in files:
            if removed or file in followed_files:
                added += self._timeline.only_in(file, [step.after], step.parents)
        return removed, added

    def _resume_before_removal(self, removed: list[Entry]) -> None:
        """If one of these arrived again later, go on with its trail from before this removal."""
        for old in removed:
            returned = self._arrived_as.pop((old.key, old.why), None)
            if returned:
                self._followed[_address(old)] += returned


def _address(entry: Entry) -> _Address:
    return entry.file, entry.key


def _origins(removed: list[Entry], added: list[Entry]) -> dict[int, Entry]:
    """Map places in `added` to what each was before. An entry that replaces another is new."""
    by_address = {_address(old): old for old in removed}
    origins = {}
    newcomers = []
    for at, new in enumerate(added):
        if _address(new) in by_address:
            origins[at] = by_address[_address(new)]
        else:
            newcomers.append(at)
    stayed = set(origins.values())
    left = [old for old in removed if old not in stayed]
    if left and newcomers:
        for was, now in pairing.pair(left, [added[at] for at in newcomers]).items():
            origins[newcomers[now]] = left[was]
    return origins
