"""The one cache of what searches and hints need to know of every store: a SQLite file in `local/`.

It only says which entries to look at. What is shown is parsed from the markdown and screened, and
no gate uses it. The file is never changed in place: a run that finds it out of date mends a copy
in memory, uses that, and swaps it in if it can. So it needs no lock, and a read-only checkout
gets the same answers.
"""

import os
import sqlite3
import time
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from memkit import __version__
from memkit.base import files, local
from memkit.base.checkout import LOCAL, Checkout, stamp
from memkit.base.errors import Refused, Unreadable
from memkit.base.layout import Store
from memkit.base.text import checksum
from memkit.search.words import STEMMER_VERSION

FILE = f"{LOCAL}/index.db"
#: Raise the number with any change to what the index holds.
_VERSION = f"{__version__}, index 11, stemmer {STEMMER_VERSION}"
#: On some file systems, a file that is younger than this could change again and keep its times.
_TICK_NS = 2_000_000_000
#: SQLite limits the values of one statement.
_MOST_VALUES = 500

_SCHEMA = """
CREATE TABLE about (version, saved);
CREATE TABLE files (
    number INTEGER PRIMARY KEY, name UNIQUE, stamp, checksum, is_whole, is_plain, has_triggers,
    replaces, identities, entries, lengths, places
);
CREATE TABLE entries (number INTEGER PRIMARY KEY, file, digest, id, scope, date, globs);
CREATE INDEX entries_by_id ON entries (id);
CREATE TABLE texts (entry INTEGER PRIMARY KEY, row);
CREATE TABLE keys (key, entry, detail, PRIMARY KEY (key, entry, detail)) WITHOUT ROWID;
CREATE TABLE replaced (entry, by_file);
CREATE VIRTUAL TABLE terms USING fts5 (
    head, rest, content='', columnsize=0, tokenize="ascii tokenchars '+#|'"
);
CREATE VIRTUAL TABLE term_list USING fts5vocab (terms, row);
CREATE VIRTUAL TABLE term_places USING fts5vocab (terms, instance);
CREATE VIRTUAL TABLE spellings USING fts5 (
    words, detail=none, columnsize=0, tokenize="ascii tokenchars '+#'"
);
CREATE VIRTUAL TABLE spelling_list USING fts5vocab (spellings, row);
"""
#: The starts of the keys that are no cue: a cited path, a glob of `Paths:`, and a replaced name.
CITES, LIMITS, REPLACES = "@", "/", ">"
#: What a cue stands for. Only a failure brings an entry for an error that it does not quote.
COMMAND, NAME, ERROR, FAILURE = "command", "name", "error", "failure"


class IndexedFile(NamedTuple):
    number: int
    name: str
    #: Its size, times and inode. Empty if those cannot be trusted, so that it has to be read.
    stamp: str
    checksum: str
    #: False if a hook ran out of time, and only its first entries are here.
    is_whole: bool
    #: Whether it has no fault and no entry in a comment, so each entry reads the same alone.
    is_plain: bool
    #: Whether hints can look its entries up. Only they need that, and it is most of the work.
    has_triggers: bool
    #: The names on its `Replaces:` lines and on its `Identity:` lines, with spaces between.
    replaces: str
    identities: str
    #: Packed, with one item for each entry in order: its number, and the length of its row.
    entries: bytes
    lengths: bytes


class Index:
    """The index, brought up to date for some stores."""

    def __init__(
        self,
        checkout: Checkout,
        stores: Iterable[Store],
        *,
        drafted: Mapping[str, bytes | None] = {},
        deadline: float | None = None,
        needs_triggers: bool = True,
    ) -> None:
        """Past `deadline`, the later of `stores` are left for another run.

        `drafted` has the contents that some files are to be taken as having.
        """
        self.checkout = checkout
        self.needs_triggers = needs_triggers
        self._names = dict.fromkeys(name for store in stores for name in store.files)
        self._drafted = drafted
        self._deadline = deadline
        self._data: dict[str, bytes | None] = dict(drafted)
        self._database = _opened(checkout)
        #: Every file that it has, whether or not that is up to date.
        self._stored: dict[str, IndexedFile] = {}
        #: By name, the files of `stores` that exist and that it knows, as they are now.
        self.files: dict[str, IndexedFile] = {}
        #: The files of `stores` that it has had no time for, wholly or in part.
        self.unfinished: list[str] = []
        try:
            self._refresh()
        except sqlite3.DatabaseError:
            self._start_again()

    def __del__(self) -> None:
        with suppress(AttributeError):  # It may have failed to open.
            self._database.close()

    def read(self, name: str) -> bytes | None:
        """Read a file of the checkout, once."""
        if name not in self._data:
            self._data[name] = files.read(self.checkout, name)
        return self._data[name]

    def checksum_of(self, name: str) -> str:
        try:
            data = self.read(name) or b""
        except Unreadable as error:
            return error.cause
        return f"{len(data)} {checksum(data)}"

    def select(self, query: str, *values: object) -> list[Any]:
        """Run a query. If the file proves damaged, the next run makes it anew."""
        try:
            return self._database.execute(query, storable(values)).fetchall()
        except sqlite3.DatabaseError:
            with suppress(OSError):
                os.unlink(self.checkout.os_path(FILE))
            raise Refused(f"{FILE} was damaged, and is removed; run this again") from None

    def select_among(self, query: str, values: Collection[object]) -> list[Any]:
        """Run a query in which `IN ?` stands for any of `values`."""
        remaining = list(values)
        rows = []
        while remaining:
            some, remaining = remaining[:_MOST_VALUES], remaining[_MOST_VALUES:]
            rows += self.select(query.replace("?", f"({','.join('?' * len(some))})"), *some)
        return rows

    def replaced_names(self, stores: Iterable[Store]) -> tuple[set[str], list[str]]:
        """Collect the names that these stores' entries replace, and the files that it lacks."""
        names: set[str] = set()
        unknown = []
        for store in stores:
            for name in store.files:
                known = self.files.get(name) or self._if_unchanged(name)
                if known:
                    names.update(known.replaces.split())
                elif name not in self._names or name in self.unfinished:
                    unknown.append(name)
        return names, unknown

    def _if_unchanged(self, name: str) -> IndexedFile | None:
        known = self._stored.get(name)
        is_unchanged = known and known.stamp and known.stamp == stamp(self.checkout.os_path(name))
        return known if is_unchanged and name not in self._drafted else None

    def _has_enough(self, file: IndexedFile) -> bool:
        return file.is_whole and (file.has_triggers or not self.needs_triggers)

    def _refresh(self) -> None:
        self._load()
        stale = {}
        for name in self._names:
            known = self._if_unchanged(name)
            if known and self._has_enough(known):
                self.files[name] = known
            elif name in self._drafted or self._may_exist(name):
                stale[name] = self._trusted_stamp(name)  # Before it is read, in case it changes.
        new_stamps = {}
        for name in list(stale):
            known = self._stored.get(name)
            if known and self._has_enough(known) and known.checksum == self.checksum_of(name):
                self.files[name] = known
                trusted = stale.pop(name)
                if trusted and known.is_plain and self._can_save():
                    new_stamps[name] = trusted
        if stale or new_stamps:
            self._update(stale, new_stamps)

    def _load(self) -> None:
        rows = self._database.execute(f"SELECT {', '.join(IndexedFile._fields)} FROM files")
        self._stored = {}
        for number, raw_name, *rest in rows:
            name = raw_name.decode(errors="surrogateescape")
            self._stored[name] = IndexedFile(number, name, *rest)

    def _may_exist(self, name: str) -> bool:
        """Count a file in if something stands in the place of its folder, for that is a fault."""
        try:
            return self.read(name) is not None
        except Unreadable:
            return True

    def _trusted_stamp(self, name: str) -> str:
        found = stamp(self.checkout.os_path(name))
        times = map(int, found.split()[1:3])
        is_young = max(times, default=0) > time.time_ns() - _TICK_NS
        return "" if is_young or name in self._drafted else found

    def _update(self, stale: Mapping[str, str], new_stamps: Mapping[str, str]) -> None:
        copy = _empty()
        self._database.backup(copy)
        self._database.close()
        self._database = copy
        for name, trusted in new_stamps.items():
            copy.execute(
                "UPDATE files SET stamp = ? WHERE number = ?", (trusted, self._stored[name].number)
            )
        if stale:
            from memkit.store import indexing  # noqa: PLC0415 - It loads the parser.

            indexing.update(self, copy, self._stored, stale, self._deadline)
        self._load()
        for name in stale:
            known = self._stored.get(name)
            is_current = known is not None and known.checksum == self.checksum_of(name)
            if known and is_current:
                self.files[name] = known
            if not (known and is_current and known.is_whole):
                self.unfinished.append(name)
        with suppress(OSError, Refused, sqlite3.OperationalError):
            self._save()

    def _start_again(self) -> None:
        self._database.close()
        self._database = _new()
        self.files, self.unfinished = {}, []
        self._refresh()

    def _can_save(self) -> bool:
        return os.access(self.checkout.os_path(LOCAL), os.W_OK)

    def _save(self) -> None:
        """Give the file the time that it records, so that any other writer's work will show."""
        saved = int(time.time()) // 2 * 2 - 2  # Some file systems keep only even seconds.
        self._database.execute("UPDATE about SET saved = ?", (saved,))
        self._database.commit()
        local.make_folder(self.checkout)
        path = self.checkout.os_path(FILE)
        with files.scratch_beside(path) as temporary:
            with closing(sqlite3.connect(temporary)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                self._database.backup(copy)
            os.utime(temporary, (saved, saved))
            os.replace(temporary, path)


def key_of_a_path(path: str) -> str:
    """Choose a piece that every file has which a path or a glob takes in. It may be empty."""
    if "{" in path:  # Braces may hold a slash, and so hide any piece.
        return ""
    is_a_glob = "*" in path or "?" in path
    plain = [piece for piece in path.split("/") if not is_a_glob or set(piece).isdisjoint("*?[]")]
    return plain[-1] if plain else ""


def storable(values: Iterable[object]) -> list[object]:
    """Make texts fit for SQLite. A file's name need not be valid UTF-8."""
    return [
        one.encode(errors="replace").decode() if isinstance(one, str) else one for one in values
    ]


def packed(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def unpacked(data: bytes) -> Sequence[int]:
    return array("I", data)


def _opened(checkout: Checkout) -> sqlite3.Connection:
    """Open the file, if this version wrote it and nothing has touched it since, not even git."""
    path = checkout.os_path(FILE)
    with suppress(OSError, Refused, sqlite3.DatabaseError):
        if files.folder_exists(checkout, LOCAL) and os.path.isfile(path):
            expected = (_VERSION, os.lstat(path).st_mtime)
            database = sqlite3.connect(path, check_same_thread=False)
            with suppress(sqlite3.DatabaseError):
                database.execute("BEGIN")  # One lock serves all the queries.
                if database.execute("SELECT * FROM about").fetchone() == expected:
                    return database
            database.close()
    return _new()


def _new() -> sqlite3.Connection:
    database = _empty()
    try:
        database.executescript(_SCHEMA)
    except sqlite3.OperationalError as error:
        database.close()
        raise Refused(f"searching needs a Python whose SQLite has FTS5: {error}") from None
    database.execute("INSERT INTO about VALUES (?, 0)", (_VERSION,))
    database.commit()
    return database


def _empty() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)
