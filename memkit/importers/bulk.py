"""Adding and updating many entries as `note` would, at a cost in step with their number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import newline_of
from memkit.ledger import edit, identity
from memkit.ledger.entry import Document, Entry, Key
from memkit.note import editing, submission
from memkit.note.writer import Writer, alike, position, refuse_same_title
from memkit.search.similar import Shortlist
from memkit.store import faults, provenance
from memkit.store.project import Contents
from memkit.store.successors import Successors
from memkit.store.transaction import Draft


class DistinctEntries:
    """A growing set of entries, which knows a duplicate within a store as `note` does."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_key: dict[tuple[str, Key], Entry] = {}
        self._by_scope: defaultdict[tuple[str, str], Shortlist[Entry]] = defaultdict(Shortlist)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self._by_key.setdefault((entry.store, entry.key), entry)
        self._by_scope[entry.store, entry.key.scope].add(entry.title, entry.why, entry)

    def find_twin(self, entry: Entry) -> Entry | None:
        """Return an entry of the same store that has the same title, or tells the same lesson."""
        namesake = self._by_key.get((entry.store, entry.key))
        if namesake:
            return namesake
        for other in self._by_scope[entry.store, entry.key.scope].like(entry.title, entry.why):
            if alike(entry, other):
                return other
        return None


def add(draft: Draft, entries: Sequence[Entry]) -> list[Entry]:
    """Add entries to their stores, and return them as they stand there, in the same order."""
    successors = Successors.in_draft(draft)
    by_store = defaultdict(list)
    for entry in entries:
        could_be_mistaken = any(map(successors.is_known, identity.of(entry)))
        by_store[entry.store].append(identity.made_distinct(entry) if could_be_mistaken else entry)
    added = {}
    for group in by_store.values():
        for entry in _add_to_store(draft, group):
            added[entry.id] = entry
    return [added[entry.id] for entry in entries]


def update(draft: Draft, new_versions: Mapping[Entry, Entry]) -> list[Entry]:
    """Put each new version in the place of its stored entry, and return them in that order."""
    if not new_versions:
        return []
    by_store: defaultdict[Store, dict[Entry, Entry]] = defaultdict(dict)
    for old, new in _as_edits(draft, new_versions).items():
        by_store[Store.of(old.file)][old] = new
    written: dict[Entry, Entry] = {}
    for store, changes in by_store.items():
        written.update(_update_store(draft, store, changes))
    for old, entry in written.items():
        if entry.id != old.id:
            provenance.update_skills(draft, old.id, entry.id)
    return [written[old] for old in new_versions]


def _add_to_store(draft: Draft, entries: Sequence[Entry]) -> list[Entry]:
    """Add one store's entries at once.

    If that fails, halve them until one is left, so that `note` itself refuses it in its own words.
    """
    if len(entries) == 1:
        checked = submission.check(entries[0], draft.project.screen)
        return [Writer(draft, allow_similar=True).add(checked.entry).entry]
    documents = _with_all_added(draft, entries)
    if documents is None:
        half = len(entries) // 2
        return _add_to_store(draft, entries[:half]) + _add_to_store(draft, entries[half:])
    stored = {}
    for document in documents:
        draft.save(document)
        for entry in document.entries:
            stored[entry.key] = entry
    return [stored[entry.key] for entry in entries]


def _with_all_added(draft: Draft, entries: Sequence[Entry]) -> list[Document] | None:
    """Return one store's files with `entries` in place, or None if any would be refused."""
    current = draft.open(Store.of(entries[0].file))
    keys = {entry.key for entry in entries}
    if len(keys) < len(entries) or any(entry.key in keys for entry in current.entries):
        return None
    settings = draft.project.settings
    documents = []
    for file in sorted({entry.file for entry in entries}):
        old = current.documents[file]
        placed: list[tuple[Entry, int]] = []
        for entry in entries:
            if entry.file == file:
                placed.append((entry, position(entry, len(old.entries) + len(placed), settings)))
        try:
            new = edit.insert_each(faults.unconflicted(old), placed)
        except Refused:
            return None
        if new.line_count > settings.max_lines:
            return None
        documents.append(new)
    return documents


def _as_edits(draft: Draft, new_versions: Mapping[Entry, Entry]) -> dict[Entry, Entry]:
    """Check each new version as `edit` would, and let it keep the identity of the old one."""
    screen = draft.project.screen
    successors = Successors.in_draft(draft)
    by_identity = defaultdict(list)
    for stored in draft.project.load().entries:
        for name in identity.of(stored):
            by_identity[name].append(stored)
    edits = {}
    for old, version in new_versions.items():
        new = editing.as_edited(old, version.text)
        submission.check(new, screen)
        if identity.is_lost(old, new):
            namesakes = []
            for name in identity.of(old):
                namesakes += by_identity[name]
            new = identity.given(new, identity.lasting(old, namesakes))
        if new.key != old.key:
            successors.require_current(old)
            successors.require_current(new)
        edits[old] = new
    return edits


def _update_store(draft: Draft, store: Store, changes: Mapping[Entry, Entry]) -> dict[Entry, Entry]:
    """Draft one store's updates. Return each entry as it now stands, by its old version."""
    current = draft.open(store)
    located = _locate(current, changes)
    revisions = {}
    for old, entry in located.items():
        new = changes[old]._replace(file=entry.file)
        revisions[entry] = edit.restyled(new, newline_of(entry.text))
    cap = draft.project.settings.max_lines
    revised: dict[Entry, Entry] = {}
    for file in sorted({entry.file for entry in revisions}):
        before = faults.unconflicted(current.documents[file])
        after = edit.revise(before, revisions)
        if after.line_count > max(cap, before.line_count):
            raise Refused(
                f"{file} would have {after.line_count} lines, past the cap of {cap};"
                " a person needs to run `memkit prune`"
            )
        draft.save(after)
        revised.update(zip(before.entries, after.entries, strict=True))
    return {old: revised[entry] for old, entry in located.items()}


def _locate(current: Contents, changes: Mapping[Entry, Entry]) -> dict[Entry, Entry]:
    """Find each old version in the store. Refuse if it has changed, or its new title is taken."""
    by_text = {(entry.file, entry.text.rstrip()): entry for entry in current.entries}
    by_key = {entry.key: entry for entry in current.entries}
    located = {}
    for old, new in changes.items():
        entry = by_text.get((old.file, old.text.rstrip()))
        if not entry:
            raise Refused(
                f"{old.id} has changed since the list was made; run `memkit import` again"
            )
        if new.key != old.key and new.key in by_key:
            refuse_same_title(new, [by_key[new.key]])
        by_key[new.key] = entry
        located[old] = entry
    return located
