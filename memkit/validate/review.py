"""A branch's changes to memory, entry by entry, and the memory that bears on its code."""

from functools import cache
from typing import NamedTuple, TypedDict, cast

from memkit.base.errors import Refused
from memkit.base.git import Git
from memkit.base.layout import Store, home_of
from memkit.drift.gone import removed_between, removed_on_the_way
from memkit.guard.findings import Finding, FindingJson
from memkit.guard.screen import STRICT, Screen, Screened, redacted
from memkit.hints.changes import ChangeMatcher, Place, PlaceJson
from memkit.importers import excerpts, finding, outdated
from memkit.importers.outdated import Outdated, OutdatedJson
from memkit.ledger import identity, pairing
from memkit.ledger.citations import PathIndex
from memkit.ledger.entry import Entry, EntryJson
from memkit.ledger.pairing import pair_across_stores
from memkit.ledger.same_errors import same_errors
from memkit.ledger.succession import Succession
from memkit.note.replacing import Rivalry
from memkit.recall.paths import covered
from memkit.store.cited_paths import globs_of, in_checkout
from memkit.store.copies import is_set_aside, store_named
from memkit.store.project import Project
from memkit.store.snapshots import History, Snapshot
from memkit.validate import gates
from memkit.validate.checks import report
from memkit.validate.summaries import ChangeJson, callouts, changed_skills, changed_tasks


class _ItemExtras(TypedDict, total=False):
    before: "ItemJson"
    files: list[str]
    like: "ItemJson"
    opposite: bool
    names_gone: list[str]
    passage: OutdatedJson
    error: str
    places: list[PlaceJson]
    trigger: str


class ShownItemJson(EntryJson, _ItemExtras):
    pass


class WithheldItemJson(_ItemExtras):
    id: str
    kind: str
    file: str
    line: int
    store: str
    title: str
    withheld: bool


ItemJson = ShownItemJson | WithheldItemJson


class ReviewJson(TypedDict):
    base: str
    added: list[ItemJson]
    edited: list[ItemJson]
    removed: list[ItemJson]
    moved: list[ItemJson]
    replaced: list[ItemJson]
    similar: list[ItemJson]
    outdated: list[ItemJson]
    findings: list[FindingJson]
    matches: list[ItemJson]
    relevant: list[ItemJson]
    callouts: list[str]
    tasks: list[ChangeJson]
    skills: list[ChangeJson]


class ReviewItem(NamedTuple):
    """An entry in one section of a review."""

    #: A stand-in, if the guard flags the entry.
    entry: Screened
    #: For an edit or a move, the entry as it was; for a successor, the one that it replaces.
    before: "ReviewItem | None" = None
    #: For a relevant entry: the changed files that it covers.
    files: tuple[str, ...] = ()
    #: For a similar entry: the other one, and whether they seem to contradict each other.
    like: "ReviewItem | None" = None
    is_opposite: bool = False
    #: For an outdated entry: what it names that this change takes out of the code.
    names_gone: tuple[str, ...] = ()
    #: For an outdated entry that was imported: what this change does to its source.
    passage: Outdated | None = None
    #: For a similar entry: the error that both quote, if they do.
    error: str = ""
    #: For a match: the added lines that bring it, and the most exact of its triggers there.
    places: tuple[Place, ...] = ()
    trigger: str = ""

    @property
    def withheld(self) -> bool:
        return bool(self.entry.withheld_id)

    def as_json(self) -> ItemJson:
        entry = self.entry
        whole: ItemJson = cast(ShownItemJson, entry.as_json())
        if self.withheld:
            whole = WithheldItemJson(
                id=entry.id,
                kind=entry.kind,
                file=entry.file,
                line=entry.line,
                store=entry.store,
                title=entry.title,
                withheld=True,
            )
        if self.before:
            whole["before"] = self.before.as_json()
        if self.files:
            whole["files"] = list(self.files)
        if self.like:
            whole["like"] = self.like.as_json()
            whole["opposite"] = self.is_opposite
        if self.error:
            whole["error"] = self.error
        if self.places:
            whole["places"] = [place.as_json() for place in self.places]
            whole["trigger"] = self.trigger
        if self.names_gone or self.passage:
            whole["names_gone"] = list(self.names_gone)
        if self.passage:
            whole["passage"] = self.passage.as_json()
        return whole


class Review(NamedTuple):
    base: str
    added: list[ReviewItem]
    edited: list[ReviewItem]
    removed: list[ReviewItem]
    findings: list[Finding]
    #: The most exact first.
    matches: list[ReviewItem]
    relevant: list[ReviewItem]
    #: Sentences on changed settings, and on memkit's other files.
    callouts: list[str]
    moved: list[ReviewItem]
    #: Each is among the added or the edited too, and its predecessor among the removed.
    replaced: list[ReviewItem]
    similar: list[ReviewItem]
    outdated: list[ReviewItem]
    #: Their files are among the callouts too.
    tasks: list[ChangeJson]
    skills: list[ChangeJson]

    def as_json(self) -> ReviewJson:
        return {
            "base": self.base,
            "added": _as_json(self.added),
            "edited": _as_json(self.edited),
            "removed": _as_json(self.removed),
            "moved": _as_json(self.moved),
            "replaced": _as_json(self.replaced),
            "similar": _as_json(self.similar),
            "outdated": _as_json(self.outdated),
            "findings": [item.as_json() for item in self.findings],
            "matches": _as_json(self.matches),
            "relevant": _as_json(self.relevant),
            "callouts": self.callouts,
            "tasks": self.tasks,
            "skills": self.skills,
        }


def review(
    project: Project,
    base: str | None = None,
    *,
    known: list[str] | None = None,
    target: str = "",
    proposed: str = "",
) -> Review:
    """Compare HEAD with where it left `base`. Findings leave out what that, or `known`, reaches.

    The branch is to be merged into `target`, or else `base`, so the newer lessons there count too.
    If HEAD is a trial of that merge, matches have the line numbers of the `proposed` commit.
    """
    git = gates.repository(project)
    base = base or git.default_branch()
    if base is None:
        raise Refused(
            "this clone has no default branch, such as main, to compare with; name the base"
        )
    fork = gates.merge_base(git, base)
    head = gates.commit_named(git, "HEAD")
    history = History(git)
    then, now = history.at(fork), history.at(head)
    # A branch cannot show its own flagged text by allowing it.
    screen = Screen(then.screen.allow & now.screen.allow)
    diff = _EntryDiff(then.load().entries, now.load().entries, screen)
    code = [name for name in git.changed_between(fork, head) if not home_of(name)]
    in_force = diff.in_force() if code else []
    found = gates.added(project, head, [fork] if known is None else known)
    lost = _names_lost(project, fork, head, in_force, diff.written())
    left_behind = outdated.between(project, fork, head, diff.served(), code)
    matches = []
    if code:
        lessons = _lessons_for(history, fork, now, diff, target or base)
        tip = gates.commit_named(git, proposed) if proposed else head
        change = (git.merge_base(fork, tip) or fork, tip)
        matches = _matches(project, git, lessons, change, screen)
    return Review(
        base=fork,
        matches=matches,
        added=diff.added(),
        edited=diff.edited(),
        removed=diff.removed(),
        moved=diff.moved(),
        replaced=diff.replaced(),
        similar=diff.similar(),
        findings=report(found).findings,
        relevant=_relevant(project, in_force, code, screen),
        outdated=_outdated(lost, left_behind, screen),
        callouts=callouts(then, now, screen),
        tasks=changed_tasks(then, now, screen),
        skills=changed_skills(then, now, screen),
    )


class _EntryDiff:
    """The entries before a change and after it, paired, and sorted into a review's sections."""

    def __init__(self, old: list[Entry], new: list[Entry], screen: Screen) -> None:
        self.old = old
        self._new = new
        self._screen = screen
        self._succession = Succession(new)
        #: From a position in `old` to that of the same entry in `new`.
        self._pairs = pair_across_stores(old, new)
        #: For each entry that was there before, what it was. They are in the order of `new`.
        self._was: dict[Entry, Entry] = {}
        for before, after in sorted(self._pairs.items(), key=lambda pair: pair[1]):
            self._was[new[after]] = old[before]

    def added(self) -> list[ReviewItem]:
        return [self._item(entry) for entry in self._new if entry not in self._was]

    def edited(self) -> list[ReviewItem]:
        return [self._item(entry, was) for entry, was in self._was.items() if _is_edit(was, entry)]

    def removed(self) -> list[ReviewItem]:
        return [self._item(entry) for at, entry in enumerate(self.old) if at not in self._pairs]

    def moved(self) -> list[ReviewItem]:
        return [self._item(now, was) for now, was in self._was.items() if now.file != was.file]

    def replaced(self) -> list[ReviewItem]:
        """Pair each successor with an entry that it now names, and that was served before."""
        if not self._succession.heirs:
            return []
        earlier = Succession(self.old)
        items = []
        for was in self.old:
            for entry in self._succession.successors_of_id(was.id):
                is_news = not set(entry.replaces).issubset(was.replaces)
                if is_news and not earlier.successors(was):
                    items.append(self._item(entry, was))
        return items

    def similar(self) -> list[ReviewItem]:
        """Pair the entries that may tell one lesson twice, or contradict each other."""
        items: dict[frozenset[Screened], ReviewItem] = {}
        for item in self._alike_in_title() + self._quoting_one_error():
            pair = frozenset([item.entry, (item.like or item).entry])
            items[pair] = items.get(pair, item)._replace(error=item.error)
        return list(items.values())

    def _quoting_one_error(self) -> list[ReviewItem]:
        """Pair the entries that have come to quote the same error, the later first."""
        written = self.written()
        if not written:
            return []
        before = {frozenset(pair[:2]) for pair in same_errors(self.old)}
        items = []
        for one, other, error in same_errors(self.served(), among=written):
            is_news = frozenset([self._was.get(one), self._was.get(other)]) not in before
            can_meet = Store.of(one.file).spans(other.file) or Store.of(other.file).spans(one.file)
            if not is_news or not can_meet:
                continue
            older, newer = sorted([one, other], key=lambda at: (at in written, at.date or ""))
            item, like = self._item(newer), self._item(older)
            if not item.withheld and not like.withheld:  # The error is a part of their text.
                items.append(item._replace(like=like, error=redacted(error)))
        return items

    def _alike_in_title(self) -> list[ReviewItem]:
        """Pair each newly titled entry with those like it. A pair comes once, the later first."""
        newly_titled = []
        for entry in self._new:
            if entry not in self._was or self._was[entry].key != entry.key:
                newly_titled.append(entry)
        if not newly_titled:
            return []
        newly_titled.sort(key=lambda entry: (entry.date or "", entry.line), reverse=True)
        rivalry = Rivalry(self._new)
        items = []
        seen = set()
        for entry in newly_titled:
            seen.add(entry)
            for rival in rivalry.of(entry):
                if rival.item not in seen:
                    shown, like = self._screen.entry(entry), self._item(rival.item)
                    items.append(ReviewItem(shown, like=like, is_opposite=rival.is_opposite))
        return items

    def served(self) -> list[Entry]:
        return [entry for entry in self._new if not self._succession.successors(entry)]

    def in_force(self) -> list[Entry]:
        """List the entries that were there before the change, and are still served."""
        return [entry for entry in self._was if not self._succession.successors(entry)]

    def written(self) -> list[Entry]:
        """List the entries whose text the change wrote or altered, and that are served."""
        found = []
        for entry in self._new:
            is_unchanged = entry in self._was and self._was[entry].text == entry.text
            if not is_unchanged and not self._succession.successors(entry):
                found.append(entry)
        return found

    def retired(self) -> list[Entry]:
        """List, as they were, the entries that the change removed or replaced."""
        kept = {self._was[entry] for entry in self.in_force()}
        return [entry for entry in self.old if entry not in kept]

    def as_it_was(self, entry: Entry) -> Entry | None:
        return self._was.get(entry)

    def _item(self, entry: Entry, was: Entry | None = None) -> ReviewItem:
        before = None if was is None else self._item(was)
        return ReviewItem(self._screen.entry(entry), before=before)


def _is_edit(was: Entry, entry: Entry) -> bool:
    if was == entry:
        return False
    if was.store != entry.store:  # A move rewrites the paths in an entry, which is no edit.
        return (was.title, was.why, was.scope) != (entry.title, entry.why, entry.scope)
    return pairing.substance(was) != pairing.substance(entry)


def _lessons_for(
    history: History, fork: str, now: Snapshot, diff: _EntryDiff, target: str
) -> list[Entry]:
    """List the lessons that a branch should heed: those that will stand once it is merged.

    Its own new ones are left out, since they mostly describe the very lines that it adds.
    """
    git = history.git
    lessons = _fit_to_show(now, diff.in_force())
    tip = git.commit(target)
    if not tip or tip == fork or git.merge_base(tip, "HEAD") != fork:
        return lessons
    theirs = history.at(tip)
    their_diff = _EntryDiff(diff.old, theirs.load().entries, STRICT)
    written = their_diff.written()
    dropped = {*their_diff.retired(), *map(their_diff.as_it_was, written)}
    our_retired = set(diff.retired())
    newer = [entry for entry in written if their_diff.as_it_was(entry) not in our_retired]
    older = [entry for entry in lessons if diff.as_it_was(entry) not in dropped]
    return _fit_to_show(theirs, older + newer)


def _fit_to_show(snapshot: Snapshot, entries: list[Entry]) -> list[Entry]:
    """Leave out a second copy of a lesson, and what the snapshot's settings set aside."""
    pins = {store_named(pin.name): pin for pin in snapshot.settings.shared}
    doubles = identity.doubles(entries)
    fit = []
    for entry in entries:
        pin = pins.get(Store.of(entry.file))
        if entry not in doubles and not (pin and is_set_aside(entry, pin)):
            fit.append(entry)
    return fit


def _matches(
    project: Project, git: Git, lessons: list[Entry], change: tuple[str, str], screen: Screen
) -> list[ReviewItem]:
    """Find the lessons that the added lines spell out. One that the guard flags says nothing."""
    old, new = change
    # A change that puts a name into many files must not thereby make it too common to count.
    by_commit = ChangeMatcher(project, git, lessons).matches([change], common_at=old)
    items = []
    for entry, trigger, places in by_commit.get(new, ()):
        origins = _imported_from(project, entry)
        elsewhere = tuple(place for place in places if place.file not in origins)
        if elsewhere and not screen.hazards(entry):
            items.append(ReviewItem(screen.entry(entry), places=elsewhere, trigger=trigger))
    return items


def _relevant(
    project: Project, entries: list[Entry], code: list[str], screen: Screen
) -> list[ReviewItem]:
    """Pick the entries that cover any of the changed files in `code`."""
    shown = cache(redacted)  # Many entries cover the same files.
    work = PathIndex(name for name in code if not finding.holds_lessons(name))
    items = []
    for entry in entries:
        files = _within_paths(entry, work) if entry.paths else covered(project, entry, code)
        origins = _imported_from(project, entry) if files else ()
        files = [name for name in files if name not in origins]
        if files:
            items.append(ReviewItem(screen.entry(entry), files=tuple(map(shown, files))))
    return items


def _within_paths(entry: Entry, files: PathIndex) -> list[str]:
    found: set[str] = set()
    for glob in globs_of(entry):
        found.update(files.covered_by(f"{glob}/**", from_root=True))
    return sorted(found)


def _imported_from(project: Project, entry: Entry) -> set[str]:
    """Find the documents that an entry came from. They hold the lesson, and are not its subject."""
    found = set()
    for excerpt in excerpts.cited_by(project, entry):
        if finding.holds_lessons(excerpt.file) or finding.is_prose(excerpt.file):
            found.add(excerpt.file)
    for cited in in_checkout(project, Store.of(entry.file), entry.source):
        if finding.holds_lessons(cited.path):
            found.add(cited.path)
    when = in_checkout(project, Store.of(entry.file), entry.apply_when)
    return found.difference(cited.path for cited in when)


def _names_lost(
    project: Project, fork: str, head: str, in_force: list[Entry], written: list[Entry]
) -> dict[Entry, list[str]]:
    """Find what each entry names that the branch took out of the code.

    That includes a name which an entry gained on the branch, before the code lost it.
    """
    lost = removed_between(project, fork, head, in_force)
    for entry, names in removed_on_the_way(project, fork, head, written).items():
        together = [*lost.get(entry, ()), *names]
        lost[entry] = list(dict.fromkeys(together))
    return lost


def _outdated(
    lost: dict[Entry, list[str]], left_behind: dict[Entry, Outdated], screen: Screen
) -> list[ReviewItem]:
    """Leave out a flagged entry, since the names are parts of its text."""
    items = []
    for entry in dict.fromkeys([*lost, *left_behind]):
        names, passage = tuple(map(redacted, lost.get(entry, ()))), left_behind.get(entry)
        if (names or passage) and not screen.hazards(entry):
            items.append(ReviewItem(screen.entry(entry), names_gone=names, passage=passage))
    return items


def _as_json(items: list[ReviewItem]) -> list[ItemJson]:
    return [item.as_json() for item in items]
