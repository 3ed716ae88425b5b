"""Putting memory files into the index. Most entries outlive a change, and those are kept."""

import json
import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from itertools import accumulate

from memkit.base.text import digest
from memkit.ledger import commands, triggers
from memkit.ledger.citations import citations
from memkit.ledger.entry import (
    APPLY_WHEN,
    IDENTITY,
    IDENTITY_PATTERN,
    RESERVED,
    SOURCE,
    Entry,
)
from memkit.ledger.triggers import is_prose
from memkit.search import corpus
from memkit.search.corpus import Text
from memkit.search.words import two_cues
from memkit.store import cited_paths, faults
from memkit.store.index import (
    CITES,
    COMMAND,
    ERROR,
    FAILURE,
    LIMITS,
    NAME,
    REPLACES,
    Index,
    IndexedFile,
    key_of_a_path,
    packed,
    storable,
    unpacked,
)
from memkit.store.project import load_files
from memkit.store.successors import Successors

_NEW_FILE = "INSERT INTO files DEFAULT VALUES"


def update(
    index: Index,
    database: sqlite3.Connection,
    stored: Mapping[str, IndexedFile],
    stale: Mapping[str, str],
    deadline: float | None,
) -> None:
    """Index the `stale` files in order, each under its stamp, and drop the files that are gone."""
    writer = _Writer(database, deadline)
    for name, file in stored.items():
        if name not in stale and not index.checkout.has(name):
            writer.drop_file(file)
    for name, stamp in stale.items():
        writer.add_file(index, name, stamp, stored.get(name))
        if writer.is_out_of_time:
            break
    writer.finish()


def searchable(entry: Entry) -> Text:
    """Give an entry's text, without labels or dates."""
    apart = (*RESERVED, APPLY_WHEN, SOURCE)
    body = "\n".join(field.value for field in entry.fields if field.label not in apart)
    when = entry.apply_when
    if is_prose(when):
        return Text(entry.title, "", f"{when}\n{body}", entry.source)
    return Text(entry.title, when, body, entry.source)


class _Writer:
    def __init__(self, database: sqlite3.Connection, deadline: float | None) -> None:
        self._database = database
        self._deadline = deadline
        self._dropped: list[int] = []
        # A number is not used again in one run, since its keys are dropped only at the end.
        (self._last,) = self._run("SELECT ifnull(max(number), 0) FROM entries").fetchone()

    @property
    def is_out_of_time(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline

    def add_file(self, index: Index, name: str, stamp: str, earlier: IndexedFile | None) -> None:
        had_triggers = earlier is not None and earlier.has_triggers
        with_triggers = index.needs_triggers or had_triggers
        if earlier and with_triggers and not had_triggers:
            self.drop_file(earlier)
            earlier = None
        contents = load_files(index, [name])
        document = contents.documents[name]
        file = earlier.number if earlier else self._run(_NEW_FILE).lastrowid or 0
        unused = self._by_digest(earlier) if earlier else {}
        numbers, lengths = [], []
        added: list[Entry] = []
        for entry in document.entries:
            mark = digest(entry.text)[:32]
            if unused.get(mark):
                number, length = unused[mark].pop()
            elif added and self.is_out_of_time:
                break
            else:
                number, length = self._add_entry(file, entry, mark, with_triggers)
                added.append(entry)
            numbers.append(number)
            lengths.append(length)
        gone = [number for same in unused.values() for number, _ in same]
        self._drop_entries(gone)
        entries = document.entries[: len(numbers)]
        self._spell(file, entries if gone else added, keeps_the_old=not gone)

        is_whole = len(entries) == len(document.entries)
        has_faults = (
            contents.damage or any(faults.conflicts(document)) or any(faults.form(document))
        )
        sizes = [len(entry.text) + len(entry.gap) for entry in entries]
        bounds = list(accumulate(sizes, initial=len(document.preamble)))
        identity_lines = " ".join(re.findall(f"{IDENTITY}.*", document.text))
        row = IndexedFile(
            number=file,
            name=name,
            stamp=stamp if is_whole and not contents.damage else "",
            checksum=index.checksum_of(name),
            is_whole=is_whole,
            is_plain=not (has_faults or document.commented),
            has_triggers=with_triggers,
            replaces=" ".join(Successors(contents.texts).mentioned),
            identities=" ".join(re.findall(IDENTITY_PATTERN, identity_lines)),
            entries=packed(numbers),
            lengths=packed(lengths),
        )
        places = json.dumps([bounds, [entry.line for entry in entries]])
        values = (file, name.encode(errors="surrogateescape"), *row[2:], places)
        self._run(f"REPLACE INTO files VALUES ({', '.join('?' * len(values))})", values)

    def drop_file(self, file: IndexedFile) -> None:
        self._drop_entries(unpacked(file.entries))
        self._run("DELETE FROM spellings WHERE rowid = ?", (file.number,))
        self._run("DELETE FROM files WHERE number = ?", (file.number,))

    def finish(self) -> None:
        if self._dropped:
            self._run("DELETE FROM keys WHERE entry NOT IN (SELECT number FROM entries)")
        self._run("DELETE FROM replaced")
        self._run(
            "INSERT INTO replaced SELECT old.number, heir.file FROM keys"
            " JOIN entries AS old ON old.id = detail JOIN entries AS heir ON heir.number = entry"
            " WHERE key = ?",
            (REPLACES,),
        )

    def _run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        return self._database.execute(statement, storable(values))

    def _by_digest(self, file: IndexedFile) -> dict[str, list[tuple[int, int]]]:
        """List the number and the length of each entry that a file had, by its text's digest."""
        lengths = dict(zip(unpacked(file.entries), unpacked(file.lengths), strict=True))
        found: dict[str, list[tuple[int, int]]] = {}
        for number, mark in self._run(
            "SELECT number, digest FROM entries WHERE file = ?", (file.number,)
        ):
            found.setdefault(mark, []).append((number, lengths[number]))
        return found

    def _add_entry(
        self, file: int, entry: Entry, mark: str, with_triggers: bool
    ) -> tuple[int, int]:
        self._last += 1
        number = self._last
        row = corpus.row(searchable(entry))
        globs = cited_paths.globs_of(entry)
        about = (number, file, mark, entry.id, entry.key.scope, entry.date or "", "\n".join(globs))
        self._run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", about)
        self._run("INSERT INTO texts VALUES (?, ?)", (number, row))
        self._run("INSERT INTO terms (rowid, head, rest) VALUES (?, ?, ?)", (number, *_halves(row)))
        keys = _trigger_keys(entry, globs) if with_triggers else set()
        keys.update((REPLACES, name) for name in entry.replaces)
        for key, detail in keys:
            self._run("INSERT INTO keys VALUES (?, ?, ?)", (key, number, detail))
        return number, len(row)

    def _drop_entries(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            (row,) = self._run("SELECT row FROM texts WHERE entry = ?", (number,)).fetchone()
            forget = "INSERT INTO terms (terms, rowid, head, rest) VALUES ('delete', ?, ?, ?)"
            self._run(forget, (number, *_halves(row)))
            self._run("DELETE FROM texts WHERE entry = ?", (number,))
            self._run("DELETE FROM entries WHERE number = ?", (number,))
        self._dropped += numbers

    def _spell(self, file: int, entries: Sequence[Entry], *, keeps_the_old: bool) -> None:
        spellings = corpus.spellings(map(searchable, entries))
        if keeps_the_old:
            for (words,) in self._run("SELECT words FROM spellings WHERE rowid = ?", (file,)):
                spellings.update(words.split())
        self._run(
            "REPLACE INTO spellings (rowid, words) VALUES (?, ?)", (file, " ".join(spellings))
        )


def _halves(row: str) -> tuple[str, str]:
    """Cut a row after its triggers. A bar stands for each tab, so that no phrase crosses one."""
    title, when, body, source = row.split("\t")
    return f"{title}|{when}", f"{body}|{source}"


def _trigger_keys(entry: Entry, globs: Sequence[str]) -> set[tuple[str, str]]:
    """List what a hint can look an entry up by. Each key has a detail, which `Catalog` reads."""
    cued = [(COMMAND, commands.cues_of(one)) for one in commands.usable(entry)]
    cued += [(NAME, two_cues(one)) for one in triggers.names(entry.apply_when)]
    cued += [(ERROR, two_cues(one)) for one in triggers.errors(entry, unquoted=False)]
    cued += [(FAILURE, two_cues(one)) for one in triggers.errors(entry)]
    keys = {(first, f"{kind} {second}") for kind, (first, second) in cued}
    paths = _paths(entry)
    keys.update((CITES + key_of_a_path(path), "\n".join(paths)) for path in paths)
    keys.update((LIMITS + key_of_a_path(glob), "") for glob in globs)
    return keys


def _paths(entry: Entry) -> list[str]:
    """List the cited paths. In a long Apply when, only a file with its folder counts."""
    when = list(citations(entry.apply_when))
    if is_prose(entry.apply_when):
        when = [cited for cited in when if cited.is_plainly_a_path and cited.is_plainly_a_file]
    paths = [cited.path for cited in (*citations(entry.source), *when) if cited.path]
    return list(dict.fromkeys(paths))
