"""Numbering what could be imported (`preview`), and writing what a person picks (`approve`)."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, NotRequired, TypedDict, cast

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import lines, listed, quoted, shortened
from memkit.guard.screen import STRICT, Screened, redacted
from memkit.importers import batch, bulk, excerpts, finding, items, moving, origins, reimport
from memkit.importers.batch import Batch
from memkit.importers.excerpts import Excerpt
from memkit.importers.items import Destination, Item, Progress
from memkit.importers.moving import Move, MovedJson
from memkit.ledger import edit
from memkit.ledger.entry import IDENTITY, IDENTITY_PATTERN, REPLACES, Document, Entry, UnplacedJson
from memkit.ledger.succession import Succession
from memkit.store import breadth
from memkit.store.project import Project
from memkit.store.successors import Successors, in_words
from memkit.store.transaction import Draft, transact

#: A Why with this many words more than its title gives a reason.
_WORDS_IN_A_REASON = 8
_ONLY_WORDS = "Apply when spells out no command, error, name or file, so it will seldom be a hint"
#: A batch quotes the same few files again and again.
_rows_of = lru_cache(64)(excerpts.rows_of)


class NumberedJson(UnplacedJson):
    number: int
    store: str
    #: The lines that it stands for, as a Source names them.
    passages: list[str]
    #: Whether it comes from a decision record, which is never cut.
    record: bool
    fits: NotRequired[bool]
    #: The id of the entry that it would update.
    updates: NotRequired[str]


class RejectionJson(TypedDict):
    source: str
    passages: list[str]
    reason: str
    text: str
    question: bool
    #: Null if it cannot be approved.
    number: int | None


class ImportedJson(TypedDict):
    candidates: list[NumberedJson]
    changed: list[NumberedJson]
    rejected: list[RejectionJson]
    fit: int
    written: list[str]
    moved: list[MovedJson]


class Space:
    """The room that the cap on lines leaves in each memory file."""

    def __init__(self, documents: Mapping[str, Document], cap: int) -> None:
        self.cap = cap
        self._lengths = {}
        for file, document in documents.items():
            self._lengths[file] = document.line_count
            rows = lines(document.text)
            if not rows or not rows[-1].strip():
                self._lengths[file] -= 1  # The first new entry needs no blank line ahead of it.

    def fitting(self, entries: Mapping[int, Entry]) -> list[int]:
        """List the first entries of each file, until the next would pass the cap."""
        lengths = dict(self._lengths)
        numbers = []
        for number, entry in entries.items():
            lengths[entry.file] += entry.lines_taken
            if lengths[entry.file] <= self.cap:
                numbers.append(number)
        return numbers

    def lengths_with(self, entries: Iterable[Entry]) -> dict[str, int]:
        """Count the lines that the files of these entries would have with them."""
        lengths: dict[str, int] = {}
        for entry in entries:
            lengths.setdefault(entry.file, self._lengths[entry.file])
            lengths[entry.file] += entry.lines_taken
        return lengths


class Imported(NamedTuple):
    """What an import has found and, after `approve`, what it has written."""

    #: By number, the most worthwhile first. Numbers stay the same after some have been approved.
    items: dict[int, Item]
    #: The files that could not be read.
    failures: list[Item]
    space: Space
    #: By number, the lines that each item stands for.
    passages: Mapping[int, list[Excerpt]]
    #: The files of those passages, as they were read.
    seen: Mapping[str, bytes | None]
    #: The decision records that a batch cites.
    records: Collection[str]
    batches: Mapping[str, Batch]
    written: Sequence[Entry] = ()
    #: The numbers of those that were written over a stored entry.
    updated: Collection[int] = ()
    #: By file, what was taken out of it.
    moved: Mapping[str, MovedJson] = {}

    @property
    def approvable(self) -> dict[int, Screened]:
        """Return every entry that a person may approve, even against an objection."""
        entries = {}
        for number, item in self.items.items():
            if item.entry and not item.is_barred:
                entries[number] = item.entry
        return entries

    @property
    def candidates(self) -> dict[int, Screened]:
        """Return the new entries that are offered."""
        return self._offered(updates=False)

    @property
    def changed(self) -> dict[int, Screened]:
        """Return the new versions of stored entries that are offered."""
        return self._offered(updates=True)

    @property
    def rejected(self) -> dict[int, Item]:
        return {number: item for number, item in self.items.items() if item.objection}

    @property
    def stored(self) -> list[int]:
        """List the items that an earlier import has copied, and whose passages could follow."""
        return [n for n, item in self.items.items() if item.is_stored and self.movable(n)]

    def movable(self, number: int, only: Collection[str] | None = None) -> list[Excerpt]:
        """List the passages of an item that a move would take out."""
        if self.items[number].is_record:
            return []
        found = []
        for passage in self.passages[number]:
            is_cited_record = passage.file in self.records
            if not is_cited_record and (only is None or passage.file in only):
                found.append(passage)
        return found

    def quotations(self, number: int) -> list[str]:
        """Show how each passage of an item starts, so that a wrong line number can be seen."""
        rows = []
        for passage in self.passages[number]:
            text = STRICT.text("".join(passage.among(_rows_of(self.seen[passage.file]))))
            rows.append(f"{redacted(str(passage))}: {shortened(text, 100)}")
        return rows

    def as_json(self) -> ImportedJson:
        fitting = set(self.space.fitting(self.candidates))
        result: ImportedJson = {
            "candidates": [],
            "changed": [],
            "rejected": [_rejection_json(item, None, []) for item in self.failures],
            "fit": len(fitting),
            "written": [entry.id for entry in self.written],
            "moved": list(self.moved.values()),
        }
        approvable = self.approvable
        for number, item in self.items.items():
            passages = [redacted(str(passage)) for passage in self.passages[number]]
            if item.objection:
                shown_number = number if number in approvable else None
                result["rejected"].append(_rejection_json(item, shown_number, passages))
                continue
            row = _numbered_json(number, approvable[number], passages, item.is_record)
            if item.stored:
                row["updates"] = item.stored.id
                result["changed"].append(row)
            else:
                row["fits"] = number in fitting
                result["candidates"].append(row)
        return result

    def ways_to_fit(self, chosen: Collection[Entry]) -> str:
        """Say what to do if these entries would take a file past the cap. Return "" if they fit."""
        lengths = self.space.lengths_with(chosen)
        if not lengths or max(lengths.values()) <= self.space.cap:
            return ""
        file = max(lengths, key=lambda name: lengths[name])
        folder = redacted(self._busiest_package(file))
        return (
            f"{file} would have {lengths[file]} lines, past the cap of {self.space.cap}."
            " Pick fewer: `--approve fit` takes the first that fit."
            f" Or give a package its own store: `memkit import --store {quoted(folder)}`."
            " Or a person can raise max_lines in .meowkit/memkit.toml"
        )

    def _offered(self, *, updates: bool) -> dict[int, Screened]:
        entries = {}
        for number, entry in self.approvable.items():
            item = self.items[number]
            if not item.objection and bool(item.stored) == updates:
                entries[number] = entry
        return entries

    def _busiest_package(self, file: str) -> str:
        """Name the folder that sends the most entries to `file`, of those that could take them."""
        own_folder = Store.of(file).package
        counts: Counter[str] = Counter()
        for item in self.items.values():
            if item.entry and item.entry.file == file and not item.objection:
                folder = finding.home_folder(item.file)
                if folder and folder != own_folder:
                    counts[folder] += 1
        return max(counts, key=lambda folder: counts[folder], default="DIR")


def preview(
    project: Project,
    paths: Sequence[str | os.PathLike[str]],
    destination: Destination = Destination(),  # noqa: B008 - It is immutable.
    progress: Progress = iter,
) -> Imported:
    """Read these files and folders, and number what could be imported. Write nothing."""
    known = set(finding.sources(project))
    batches = {}
    others = []
    for path in paths:
        one = batch.at(project, path, known)
        if one:
            batches[one.file] = one
        else:
            others.append(path)
    found, failures = items.read(project, others, destination, progress)
    found.sort(key=_rank)
    for one in batches.values():
        found += batch.read(project, one, destination, known)
    if failures and not found:
        raise Refused("; ".join(item.objection for item in failures[:5]))
    draft = Draft(project)
    targets = {Store.of(item.entry.file) for item in found if item.entry}
    contents = draft.open(*targets | {destination.store})
    successors = Successors.in_draft(draft)
    found = reimport.compare(draft, found, successors, destination.scope)
    repeats = _RepeatCheck(found, contents.entries, successors)
    numbered = {number: repeats.judge(item) for number, item in enumerate(found, 1)}
    space = Space(contents.documents, project.settings.max_lines)
    passages = {}
    cited: set[str] = set()
    for number, item in numbered.items():
        if item.file in batches:
            passages[number] = _cited_passages(project, item, known)
            cited.update(passage.file for passage in passages[number])
        else:
            passages[number] = [Excerpt(item.file, *span) for span in item.spans]
    seen = _read_files(project, cited.union(item.file for item in found if item.spans))
    lengths = {file: len(excerpts.rows_of(seen[file])) for file in cited}
    for number, item in numbered.items():
        if item.file in batches:
            numbered[number] = _object_if_not_there(item, passages[number], lengths)
    in_cited = items.read(project, sorted(cited), destination)[0] if cited else []
    records = {item.file for item in in_cited if item.is_record}
    return Imported(numbered, failures, space, passages, seen, records, batches)


def approve(
    project: Project,
    found: Imported,
    numbers: Collection[int],
    edited: Mapping[int, Entry] = {},
    *,
    move: Move | None = None,
    dry_run: bool = False,
) -> Imported:
    """Write these items, or what a person has made of them. If one is refused, none is written."""
    entries = _chosen_entries(found, numbers, edited, is_move=bool(move))
    new = [number for number in entries if not found.items[number].stored]
    advice = found.ways_to_fit([entries[number] for number in new])
    if advice:
        raise Refused(f"nothing was written, since {advice}")
    taken = {number: found.movable(number, move.only) for number in entries} if move else {}
    _require_fresh_batches(project, found, taken)
    updated = [number for number in entries if found.items[number].stored]
    chosen = [found.items[number] for number in (*updated, *new)]

    def write(draft: Draft) -> Imported:
        moved = _cut(draft, found, taken, move) if move else {}
        versions = dict(entries)
        for number, passages in taken.items():
            pinned = [one._replace(commit=moved[one.file]["commit"]) for one in passages]
            if pinned:
                entry = excerpts.with_moved(project, entries[number], pinned)
                versions[number] = items.checked(entry, screen)
        updates = {found.items[one].stored or entries[one]: versions[one] for one in updated}
        written = bulk.update(draft, updates) + bulk.add(draft, [versions[one] for one in new])
        origins.write_receipts(draft, found.items.values(), dict(zip(written, chosen, strict=True)))
        return found._replace(written=written, updated=set(updated), moved=moved)

    screen = project.screen
    return transact(project, write, dry_run=dry_run) if chosen else found


def trigger_warnings(project: Project, found: Imported, numbers: Collection[int]) -> list[str]:
    """Coach the writer of a batch as `note` would, and name each entry that nothing would bring."""
    written = {}
    for number, entry in found.candidates.items():
        if number in numbers and found.items[number].file in found.batches:
            written[number] = entry
    read = breadth.read(project, list(written.values()))
    said = breadth.warnings(project, read)
    warnings = []
    for number, entry in written.items():
        is_only_words = not entry.paths and all(item.kind == "words" for item in read[entry])
        for warning in said[entry] or ([_ONLY_WORDS] if is_only_words else []):
            warnings.append(f"{number} ({found.items[number].source}): {warning}")
    return warnings


def copy_warnings(
    project: Project, found: Imported, numbers: Collection[int], move: Move
) -> list[str]:
    """Name the other files of instructions in which a move would leave the same passages."""
    taken = []
    for number in found.items.keys() & numbers:
        taken += found.movable(number, move.only)
    texts = _read_files(project, finding.sources(project)) | dict(found.seen) if taken else {}
    warnings = []
    for file, passages in moving.copies_left(sorted(taken), texts).items():
        said = listed([str(passage) for passage in passages])
        warnings.append(
            redacted(f"{file} keeps a copy of {said}")
            + "; cite that too in a batch, or take it out by hand"
        )
    return warnings


def as_if_approved(project: Project, found: Imported) -> Project:
    """Give a view of the project in which every candidate is stored. Write nothing."""
    entries = list(found.candidates.values())
    advice = found.ways_to_fit(entries)
    if advice:
        raise Refused(advice)
    draft = Draft(project)
    bulk.add(draft, entries)
    return Project(project.root, drafted=draft.after)


def _chosen_entries(
    found: Imported, numbers: Collection[int], edited: Mapping[int, Entry], *, is_move: bool
) -> dict[int, Entry]:
    """Give the entry for each number. A move may also take what is stored already."""
    offered: dict[int, Entry] = {**found.approvable, **edited}
    entries = {}
    for number in sorted(set(numbers)):
        item = found.items.get(number)
        if not item:
            raise Refused(f"there is no candidate {number}; run it without --approve to see them")
        if number in offered:
            entries[number] = offered[number]
        elif is_move and item.is_stored and item.stored and found.movable(number):
            entries[number] = item.stored
        else:
            raise Refused(f"{number} cannot be approved: {item.objection}")
    return entries


def _cut(
    draft: Draft, found: Imported, taken: Mapping[int, list[Excerpt]], move: Move
) -> dict[str, MovedJson]:
    """Cut what is taken. A line stays if an item that is not in memory stands for it too."""
    going = []
    staying = []
    for number, item in found.items.items():
        if number in taken:
            going += taken[number]
        elif not item.is_stored:
            staying += found.passages[number]
    return moving.cut(draft, going, staying, found.seen, move.excused)


def _require_fresh_batches(
    project: Project, found: Imported, taken: Mapping[int, list[Excerpt]]
) -> None:
    """Refuse to cut by line numbers that were written down before their file last changed."""
    for number, passages in taken.items():
        one = found.batches.get(found.items[number].file)
        for passage in passages:
            if one and project.path(passage.file).stat().st_mtime_ns > one.saved:
                raise Refused(
                    f"nothing was written, since {passage.file} has changed after {one.file} was"
                    " saved. Check the lines that the batch cites, and save it again"
                )


def _cited_passages(project: Project, item: Item, known: Collection[str]) -> list[Excerpt]:
    """List the passages of a batch's item. After a move, other text has their lines."""
    if item.stored and any(one.commit for one in excerpts.cited_by(project, item.stored)):
        return []
    return batch.passages_of(project, item.as_read, known) if item.as_read else []


def _read_files(project: Project, names: Iterable[str]) -> dict[str, bytes | None]:
    contents: dict[str, bytes | None] = dict.fromkeys(names)
    for name in contents:
        with suppress(Refused):
            if project.name(project.path(name)) == name:
                contents[name] = project.read(name)
    return contents


def _object_if_not_there(item: Item, passages: list[Excerpt], lengths: Mapping[str, int]) -> Item:
    for passage in passages:
        if not 1 <= passage.first <= passage.last <= lengths[passage.file]:
            reason = item.objection or f"its Source cites {passage}, and there are no such lines"
            return item.objected(reason, is_barred=True)._replace(is_stored=False)
    return item


class _RepeatCheck:
    """Objects to items that repeat or replace an entry, or that another entry has replaced."""

    def __init__(self, found: list[Item], stored: list[Entry], successors: Successors) -> None:
        self._successors = successors
        self._among_items = Succession(one.entry for one in found if one.entry and not one.stored)
        self._stored_ids = {entry.id for entry in stored}
        self._distinct = bulk.DistinctEntries(stored)

    def judge(self, item: Item) -> Item:
        """Judge the next item. Of two that are alike, the first is offered."""
        entry = item.entry
        if not entry or item.is_barred:
            return item
        own = entry if item.stored else _without_identities(entry)
        later = self._successors.of(entry) or self._successors.of(own)
        later = later or self._among_items.successors(entry)
        if later:
            return item.left_alone(f"it {in_words(later)}")
        if item.stored:
            return item
        for name in entry.replaced_names:
            if name in self._successors.stored_names and name != entry.id:
                reason = f"it would replace {name}, which takes `memkit note --replaces`"
                return item.objected(reason, is_barred=True)
        objection = item.objection or self._as_duplicate(entry)
        return item._replace(entry=own, objection=objection)

    def _as_duplicate(self, entry: Entry) -> str:
        """Name the entry that this one repeats. If there is none, remember it and return ""."""
        twin = self._distinct.find_twin(entry)
        if not twin:
            self._distinct.add(entry)
            return ""
        other = f"{twin.id} at {twin.place}" if twin.id in self._stored_ids else twin.source
        if twin.key == entry.key:
            return f"duplicate: {other} has the same title"
        return f"near-duplicate of {other}"


def _rank(item: Item) -> tuple[int, int, bool]:
    """Sort first what the code cannot tell: failures, and reasons. A bare rule can stay put."""
    entry = item.entry
    if not entry:
        return 3, 0, False
    doubt = 0
    if item.objection:
        doubt = 1 if item.is_question else 2
    worth = 3 if entry.kind == "gotchas" else 0
    if len(entry.why.split()) >= len(entry.title.split()) + _WORDS_IN_A_REASON:
        worth += 2
    lacks_triggers = entry.apply_when == entry.title
    return doubt, -worth, lacks_triggers


def _without_identities(screened: Screened) -> Screened:
    """Drop the identities that came from another store. Here they could hide or double an entry."""
    entry: Entry = screened
    if entry.replaces != entry.replaced_names:
        ids = re.sub(rf"[,\s]*{IDENTITY_PATTERN}", "", entry.value(REPLACES))
        entry = edit.with_value(entry, REPLACES, ids)
    if entry.value(IDENTITY):
        entry = edit.with_value(entry, IDENTITY, "")
    return Screened(entry)  # It has gained no text.


def _numbered_json(
    number: int, entry: Screened, passages: list[str], is_record: bool
) -> NumberedJson:
    fields = {"number": number, **entry.as_json(), "passages": passages, "record": is_record}
    del fields["file"], fields["line"]  # It has no place yet.
    return cast(NumberedJson, fields)


def _rejection_json(item: Item, number: int | None, passages: list[str]) -> RejectionJson:
    return {
        "source": item.source,
        "passages": passages,
        "reason": item.reason,
        "text": item.text,
        "question": item.is_question,
        "number": number,
    }
