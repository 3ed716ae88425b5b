"""Importing a file again: which items are stored already, which have changed, which were retired.

An entry may have been edited in the store, and its lesson in the file. Both are compared with the
original that `origins` finds, so that an import never undoes what a person did.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import ROOT, Store
from memkit.base.text import listed, quoted_path
from memkit.history import arrival
from memkit.importers import excerpts
from memkit.importers.items import Destination, Item, without_line
from memkit.importers.origins import (
    TITLE,
    Original,
    Origins,
    WordingIndex,
    WordingMatch,
    content_of,
    read_receipts,
)
from memkit.ledger import edit, identity
from memkit.ledger.entry import APPLY_WHEN, SCOPE, SOURCE, Entry, Field, Key, fold
from memkit.store import rescue, stores
from memkit.store.project import Project
from memkit.store.successors import Successors, in_words
from memkit.store.transaction import Draft

#: memkit derives these from a lesson, so a person's own choice simply stays.
_DERIVED = {APPLY_WHEN, SOURCE}

#: A shorter text may lie within another by chance.
_FEWEST_WORDS = 8


class _Counterpart(NamedTuple):
    """A stored entry that an item may be the present version of."""

    distance: int
    stored: Entry
    #: None if it is unknown what the file said when `stored` was taken from it.
    original: Original | None


def compare(draft: Draft, items: Sequence[Item], successors: Successors, scope: str) -> list[Item]:
    """Compare the items with what the stores hold and once held, and return them in order.

    An item that can update an entry gains `stored`, and the merged text. One that the stores know
    in any other way gains an objection. `scope` is the `Scope:` that this import gives.
    """
    return _Reimport(draft, items, successors, scope).judge_all()


class _StoredEntries:
    """The entries of the project's own stores, by what each is and has been."""

    def __init__(self, project: Project, targets: set[Store]) -> None:
        self._project = project
        self._targets = targets
        every_store = dict.fromkeys([ROOT, *stores.packages(project), *targets])
        self.entries = project.load(every_store).entries
        self.by_key: defaultdict[Key, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self.by_key[entry.key].append(entry)

    def identical_to(self, entry: Entry) -> Entry | None:
        for stored in self.by_key[entry.key]:
            if stored.store == entry.store and content_of(stored) == content_of(entry):
                return stored
        return None

    @cached_property
    def history(self) -> arrival.EntryHistory:
        """Ask git for the earlier versions. An import that finds nothing new never needs them."""
        return arrival.history(self._project, self.entries, self._targets)

    @cached_property
    def by_source(self) -> defaultdict[tuple[str, str], list[Entry]]:
        """File each entry by its store, and every file that it has had as its Source."""
        found = defaultdict(list)
        for entry in self.entries:
            for source in {without_line(version.source) for version in self.versions(entry)}:
                found[entry.store, source].append(entry)
        return found

    @cached_property
    def by_name(self) -> dict[str, Entry]:
        """File each entry by every id and identity that it has had. A present id wins."""
        found = {}
        for entry in self.entries:
            for version in self.versions(entry):
                for name in identity.names(version):
                    found[name] = entry
        for entry in self.entries:
            found[entry.id] = entry
        return found

    def versions(self, entry: Entry) -> list[Entry]:
        committed = [version.entry for version in self.history.versions[entry]]
        return [*committed, entry]


class _Reimport:
    """The comparison of one import's items with the stores."""

    def __init__(
        self, draft: Draft, items: Sequence[Item], successors: Successors, scope: str
    ) -> None:
        self._draft = draft
        self._screen = draft.project.screen
        self._items = items
        self._successors = successors
        self._scope = scope
        self._entries = [item.entry for item in items if item.entry]
        targets = {Store.of(entry.file) for entry in self._entries}
        self._stored = _StoredEntries(draft.project, targets)
        #: The stored entries that have been paired with an item.
        self._paired: set[Entry] = set()
        self._rows_at = cache(self._read_rows)
        self._written_at = cache(self._find_commit)

    def judge_all(self) -> list[Item]:
        # Items that are stored word for word go first, so that no changed one takes their entry.
        judged = {}
        by_file: defaultdict[str, dict[Entry, Item]] = defaultdict(dict)
        for item in self._items:
            if not item.entry:
                continue
            by_file[item.file][item.entry] = item
            stored = self._stored.identical_to(item.entry)
            if stored and stored not in self._paired:
                judged[item] = _already_stored(item, stored)
                self._paired.add(stored)
        for file, in_file in by_file.items():
            unmatched = [entry for entry, item in in_file.items() if item not in judged]
            if not unmatched:
                continue
            counterparts = self._counterparts(file, list(in_file), unmatched)
            for entry in unmatched:
                item = in_file[entry]
                if entry in counterparts:
                    judged[item] = self._merge(item, entry, counterparts[entry])
                    self._paired.add(counterparts[entry].stored)
                else:
                    judged[item] = self._object_if_known(item, entry)
        return [self._object_if_covered(judged.get(item, item)) for item in self._items]

    def _object_if_covered(self, item: Item) -> Item:
        """Object to a passage that an entry stands for, or once stood for, in other words."""
        is_judged = item.stored or item.is_barred or item.is_left_alone
        if is_judged or not item.entry or not item.spans or not self._covered:
            return item
        rows = self._rows_at("", item.file)
        owners = []
        for span in item.spans:
            for line in _telling_lines(excerpts.Excerpt(item.file, *span).among(rows)):
                if (item.file, line) not in self._covered:
                    return item
                owners.append(self._covered[item.file, line])
        if not owners:
            return item
        old = owners[0]
        later = self._successors.of(old)
        now = _first_named(self._stored.by_name, identity.names(old))
        if later:
            reason = f"{old.id} stood for it, and {in_words(later)}"
        elif now:
            reason = f"already stored as {now.id}, in other words"
        else:
            way_out = f"`memkit restore {old.id}` brings that entry back"
            reason = f"{old.id} stood for it, and was removed; {way_out}"
        return item.left_alone(reason, is_barred=False)

    @cached_property
    def _covered(self) -> dict[tuple[str, str], Entry]:
        """File the entries by each file and line of text that they cited when written."""
        project = self._draft.project
        files = {item.file for item in self._items if item.spans}
        lessons = WordingIndex(self._entries)
        covered = {}
        for entry in [*dict.fromkeys(self._former.values()), *self._stored.entries]:
            if entry in self._paired:
                continue
            cited = excerpts.without_links(project, excerpts.cited_by(project, entry))
            for excerpt in cited:
                # A copy is known by its words, which costs less than asking git.
                if excerpt.file not in files or not (
                    excerpt.commit or _is_reworded(entry, lessons)
                ):
                    continue
                with suppress(GitFailed, Refused):
                    commit = excerpt.commit or self._written_at(entry.source, entry.file)
                    for line in _telling_lines(excerpt.among(self._rows_at(commit, excerpt.file))):
                        covered[excerpt.file, line] = entry
        return covered

    def _find_commit(self, source: str, memory_file: str) -> str:
        """Find the commit that wrote a Source. If none has yet, its lines are those of HEAD."""
        return self._draft.project.git.first_with(source, memory_file) or "HEAD"

    def _read_rows(self, commit: str, file: str) -> list[str]:
        project = self._draft.project
        return excerpts.rows_of(project.git.blob(commit, file) if commit else project.read(file))

    def _counterparts(
        self, file: str, present: list[Entry], unmatched: list[Entry]
    ) -> dict[Entry, _Counterpart]:
        """Pair a file's `unmatched` lessons with the entries that came from it, where clear."""
        imported = self._imported_from(file, present)
        if not imported:
            return {}
        origins = Origins(
            project=self._draft.project,
            history=self._stored.history,
            file=file,
            target=Destination(store=Store.of(present[0].file), scope=self._scope),
            present=present,
        )
        lessons = WordingIndex(unmatched)
        rivals_by_lesson = defaultdict(list)
        for stored, receipt in imported.items():
            matches, original = _find_in_file(lessons, stored, origins.original(stored, receipt))
            if len(matches) == 1:
                distance, lesson = matches[0]
                rivals_by_lesson[lesson].append(_Counterpart(distance, stored, original))
        counterparts = {}
        for lesson, rivals in rivals_by_lesson.items():
            rivals.sort(key=lambda rival: rival.distance)
            if len(rivals) == 1 or rivals[0].distance < rivals[1].distance:
                counterparts[lesson] = rivals[0]
        return counterparts

    def _imported_from(self, file: str, present: list[Entry]) -> dict[Entry, Original | None]:
        """Return the unpaired entries that cite `file` or once did, each with any receipt."""
        store = present[0].store
        found: dict[Entry, Original | None] = {}
        for source in dict.fromkeys(without_line(entry.source) for entry in present):
            for entry in self._stored.by_source[store, source]:
                found[entry] = None
        orphans = []
        for names, receipt in read_receipts(self._draft, file).items():
            stored = _first_named(self._stored.by_name, names)
            if not stored:
                orphans.append(receipt)
            elif stored.store == store:
                found[stored] = receipt
        for entry in list(found):
            has_other_scope = self._scope and fold(entry.scope) != fold(self._scope)
            if entry in self._paired or has_other_scope:
                del found[entry]
        without_receipt = [entry for entry, receipt in found.items() if not receipt]
        found.update(_match_orphan_receipts(orphans, without_receipt))
        return found

    def _merge(self, item: Item, entry: Entry, counterpart: _Counterpart) -> Item:
        """Merge the file's changes into the stored entry, or object if that would undo an edit."""
        stored = counterpart.stored
        way_out = f"`memkit edit {stored.id}` changes the entry"
        later = self._successors.of(stored)
        if later:
            return item.left_alone(f"it {in_words(later)}")
        if not counterpart.original:
            doubt = f"it differs from {stored.id}, and nothing shows which was edited; {way_out}"
            return item.left_alone(doubt, is_barred=entry.key == stored.key)

        original = counterpart.original.entry
        only_in_file, in_both = _changes(original, entry, stored)
        if not only_in_file and not in_both:
            return _already_stored(item, stored)
        if not only_in_file or not _DERIVED.issuperset(in_both):
            names = listed([name or "text" for name in in_both])
            return item.left_alone(f"its {names} changed both here and in {stored.id}; {way_out}")
        if stored.source == original.source:
            only_in_file.append(SOURCE)  # It follows the lesson to its new line.

        merged = self._screen.entry(_with_parts(stored, entry, only_in_file))
        if merged.withheld_id:
            return item.left_alone(
                f"it would update {stored.id}, which the guard withholds; {way_out}"
            )
        objection = f"{item.objection}; {stored.id} came from it" if item.objection else ""
        return item._replace(entry=merged, stored=stored, objection=objection)

    def _object_if_known(self, item: Item, entry: Entry) -> Item:
        """Object to a lesson that a store has in another place or under another title, or had."""
        store = Store.of(entry.file)
        for stored in self._stored.by_key[entry.key]:
            if Store.of(stored.file) == store:
                return item  # The check for repeats deals with it.
            if _are_shown_together(entry, stored) and not item.objection:
                way_out = f"`memkit move {stored.id} {quoted_path(store.package or '.')}` moves it"
                return item.objected(f"already stored as {stored.id} in {stored.file}; {way_out}")
        retitled = _first_named(self._stored.by_name, identity.of(entry))
        if retitled and _are_shown_together(entry, retitled) and not item.objection:
            return item.objected(f"already stored as {retitled.id}, under a new title")
        overlapping = None if item.objection else self._with_other_extent(entry)
        if overlapping:
            return item.objected(f"already stored in part, as {overlapping.id}")
        return self._object_if_retired(item, entry)

    def _with_other_extent(self, entry: Entry) -> Entry | None:
        """Find an entry for which an earlier release took more or less of the same passage."""
        own = _words(entry)
        for stored in self._stored.by_source[entry.store, without_line(entry.source)]:
            if stored in self._paired:
                continue
            for other in map(_words, self._stored.versions(stored)):
                fewest = min(len(own), len(other))
                is_contained = fewest >= _FEWEST_WORDS and len(own & other) >= 0.9 * fewest
                if is_contained and len(own | other) > fewest + 2:  # Or it is only a near twin.
                    return stored
        return None

    def _object_if_retired(self, item: Item, entry: Entry) -> Item:
        """Object to a lesson that a store once had, and that was replaced, removed or retitled."""
        for wording in self._former_wordings.related(entry):
            old = self._former[wording]
            if not _are_shown_together(entry, old) or wording.key.scope != entry.key.scope:
                continue
            has_same_title = wording.key == entry.key
            # If another item has the old title, this one is another lesson.
            if not has_same_title and _source_and_key(wording) in self._present_lessons:
                continue
            subject = "it" if has_same_title else f"it is like {old.id}, which"
            later = self._successors.of(old)
            if later:
                return item.left_alone(f"{subject} {in_words(later)}", is_barred=has_same_title)
            now = _first_named(self._stored.by_name, identity.names(old))
            if not now:
                way_out = f"`memkit restore {old.id}` brings that entry back"
                return item.left_alone(f"{subject} was removed; {way_out}", is_barred=False)
            if has_same_title and not item.objection:
                return item.objected(f"already stored as {now.id}, under a new title")
        return item

    @cached_property
    def _present_lessons(self) -> set[tuple[str, Key]]:
        return {_source_and_key(entry) for entry in self._entries}

    @cached_property
    def _former(self) -> dict[Entry, Entry]:
        """File the versions that were changed or removed, by their own wording and their file's."""
        versions = [copy.entry for copy in reversed(rescue.saved_entries(self._draft.project))]
        versions += self._stored.history.earlier
        if not versions:
            return {}
        by_name = {}
        for version in reversed(versions):
            for name in identity.names(version):
                by_name[name] = version
        by_wording = {version: version for version in versions}
        for file in dict.fromkeys(item.file for item in self._items):
            for names, receipt in read_receipts(self._draft, file).items():
                old = _first_named(by_name, names)
                if old:
                    by_wording.setdefault(receipt.entry, old)
        return by_wording

    @cached_property
    def _former_wordings(self) -> WordingIndex:
        return WordingIndex(self._former)


def _find_in_file(
    lessons: WordingIndex, stored: Entry, original: Original | None
) -> tuple[list[WordingMatch], Original | None]:
    """Find what a stored entry's lesson has become, and the original if it led there."""
    if original:
        matches = lessons.closest(original.entry, original)
        if matches:
            return matches, original
    # The entry may have been edited in the same way as its file.
    matches = lessons.closest(stored)
    if original and matches and matches[0].entry.key != stored.key:
        return [], None
    return matches, None


def _match_orphan_receipts(orphans: list[Original], entries: list[Entry]) -> dict[Entry, Original]:
    """Find the receipts of entries that were retitled by hand before git saw them."""
    by_lesson = {receipt.entry: receipt for receipt in orphans}
    lessons = WordingIndex(by_lesson)
    matched = {}
    for entry in entries:
        lesson = lessons.origin_of(entry)
        if lesson:
            matched[entry] = by_lesson[lesson]
    return matched


def _changes(original: Entry, in_file: Entry, stored: Entry) -> tuple[list[str], list[str]]:
    """Name the parts that only the file has changed, and those that both changed differently."""
    then, now, ours = content_of(original), content_of(in_file), content_of(stored)
    if SCOPE not in now:  # It was a request that gave the scope, and not the file.
        then.pop(SCOPE, None)
    only_in_file = []
    in_both = []
    for name in now | then:
        if now.get(name) in (then.get(name), ours.get(name)):
            continue
        if ours.get(name) == then.get(name):
            only_in_file.append(name)
        else:
            in_both.append(name)
    return only_in_file, in_both


def _with_parts(stored: Entry, new: Entry, names: Sequence[str]) -> Entry:
    """Return `stored` with these parts of `new`. Every other line stays as it is."""
    for name in names:
        if name == TITLE:
            stored = edit.with_title(stored, new.title, stored.stamp)
        else:
            text = "".join(field.text for field in new.fields if field.label == name)
            stored = edit.with_field(stored, Field(name, new.value(name), text))
    return stored


def _words(entry: Entry) -> set[str]:
    return set(re.findall(r"\w+", fold(f"{entry.title} {entry.why}")))


def _already_stored(item: Item, stored: Entry) -> Item:
    objection = f"already stored as {stored.id}"
    return item._replace(objection=objection, stored=stored, is_barred=True, is_stored=True)


def _is_reworded(entry: Entry, lessons: WordingIndex) -> bool:
    return not any(match.distance == 0 for match in lessons.closest(entry))


def _telling_lines(rows: Iterable[str]) -> list[str]:
    """List the lines that tell one passage from another: no heading, fence or blank line."""
    stripped = (row.strip() for row in rows)
    return [row for row in stripped if row and not row.startswith(("#", "```", "~~~"))]


def _first_named(by_name: Mapping[str, Entry], names: Iterable[str]) -> Entry | None:
    for name in names:
        if name in by_name:
            return by_name[name]
    return None


def _source_and_key(entry: Entry) -> tuple[str, Key]:
    return without_line(entry.source), entry.key


def _are_shown_together(one: Entry, other: Entry) -> bool:
    """Return True if some folder is shown both entries, since one's store is within the other's."""
    first, second = Store.of(one.file), Store.of(other.file)
    return first.spans(second.folder) or second.spans(first.folder)
