"""Reading files as items: each thing that a file says, as the entry that it would become."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from memkit.base import files
from memkit.base.errors import Refused
from memkit.base.layout import ROOT, Store
from memkit.base.text import decode_input, one_line, with_newlines
from memkit.guard.screen import WITHHELD, Screen, Screened, redacted
from memkit.importers import finding, formats, status
from memkit.importers.lesson import Lesson
from memkit.importers.markdown import Span, without_fences
from memkit.importers.superseded import successors_in, superseding
from memkit.ledger import edit
from memkit.ledger.citations import citations
from memkit.ledger.entry import PATHS, SCOPE, SOURCE, VERIFIED, Entry, as_glob_list
from memkit.ledger.parse import parse
from memkit.ledger.triggers import is_prose
from memkit.note import submission
from memkit.note.moving import translated
from memkit.note.request import dated
from memkit.note.submission import Submission
from memkit.store import stores
from memkit.store.cited_paths import for_storing, glob_from_root
from memkit.store.project import Project

#: Wraps the names of the files while they are read, as a progress bar does.
Progress = Callable[[list[str]], Iterable[str]]

_MAX_BYTES = 1_000_000
_MOST_FILES = 3
#: A lesson that names one of these points there, and is not about it.
_READ_BY_ALL = re.compile(r"(?:^|/)(?:README|AGENTS|CLAUDE|CONTRIBUTING)\.md$")
#: Thousands of items have few files and few objections among them.
_redacted = lru_cache(1024)(redacted)


class Item(NamedTuple):
    """One thing that a file says, and what an import would do with it."""

    file: str
    #: 0 stands for the whole file.
    line: int = 0
    #: What would be stored. None if `note` would refuse it, or there is nothing to store.
    entry: Screened | None = None
    #: Why it is not offered, if it is not. Show `reason` in its place.
    objection: str = ""
    #: Whether the objection is a doubt that only a person can settle.
    is_question: bool = False
    #: What it says. It has passed the guard.
    text: str = ""
    #: The stored entry that it would update.
    stored: Entry | None = None
    #: Whether nobody can approve it, although `note` would accept it.
    is_barred: bool = False
    #: Whether an earlier import has stored it as it is.
    is_stored: bool = False
    #: Whether it is held back so as not to undo what a person did in the store.
    is_left_alone: bool = False
    #: The entry as the file alone has it. In an update, `entry` has a person's edits too.
    as_read: Entry | None = None
    #: The lines to cut, to take it and nothing else out of its file. Empty if that cannot be done.
    spans: tuple[Span, ...] = ()
    #: Whether it is a decision record, or an entry of a decision log.
    is_record: bool = False

    @property
    def source(self) -> str:
        """Return its file and line, fit to be shown."""
        return f"{self.shown_file}:{self.line}" if self.line else self.shown_file

    @property
    def shown_file(self) -> str:
        return _redacted(self.file)

    @property
    def reason(self) -> str:
        """Return the objection, fit to be shown."""
        return _redacted(self.objection)

    def objected(self, objection: str, *, is_barred: bool = False) -> "Item":
        return self._replace(objection=objection, is_barred=is_barred)

    def left_alone(self, objection: str, *, is_barred: bool = True) -> "Item":
        """Hold the item back, since it would undo what a person did."""
        return self._replace(objection=objection, is_barred=is_barred, is_left_alone=True)


class Destination(NamedTuple):
    """Where imported entries go."""

    store: Store = ROOT
    #: Whether someone named the store. If not, a package's own files go to that package's store.
    is_named: bool = False
    #: The `Scope:` that each entry gets, if any.
    scope: str = ""


def read(
    project: Project,
    paths: Sequence[str | os.PathLike[str]],
    destination: Destination,
    progress: Progress = iter,
) -> tuple[list[Item], list[Item]]:
    """Return the items of these files and folders, and one for each that could not be read."""
    names, failures = _file_names(project, paths)
    reader = _ItemReader(project, destination)
    items = []
    for name in progress(names):
        try:
            text = _read_text(project, name)
        except Refused as error:
            failures.append(Item(name, objection=str(error)))
        else:
            items += reader.items_in(name, text)
    return items, failures


def entries_in(project: Project, file: str, text: str, target: Destination) -> list[Entry]:
    """Return the entries that another version of `file` would give."""
    entries = []
    named = _NamedFiles(project)
    for lesson in formats.read(file, text):
        with suppress(Refused):
            entries.append(_entry(project, file, lesson, target, named))
    return entries


def checked(entry: Entry, screen: Screen) -> Screened:
    """Refuse an entry that `note` would refuse. That takes in all that the guard would withhold."""
    return submission.check(entry, screen).entry


def store_for(names: Sequence[str], outer: Store, packages: Iterable[Store]) -> Store:
    """Return the innermost store within `outer` that holds all of these files."""
    around = []
    for store in packages if names else []:
        if outer.spans(store.folder) and all(map(store.spans, names)):
            around.append(store)
    return max(around, key=lambda store: len(store.folder), default=outer)


def without_line(source: str) -> str:
    return re.sub(r":\d+$", "", source)


class _NamedFiles:
    """Finds the repository's files that a text names. It asks git once, and only if it must."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _names(self) -> set[str]:
        return set(self._project.git.visible(".") if self._project.in_git else [])

    def within(self, text: str, file: str) -> list[str]:
        """List the first few, read from the folder that `file` speaks for, or else the root."""
        found = []
        for cited in citations(without_fences(text), upward=True):
            for folder in (finding.home_folder(file), "") if cited.path else ():
                name = posixpath.normpath(posixpath.join(folder, cited.path))
                if name != file and not _READ_BY_ALL.search(name) and name in self._names:
                    found.append(f"`{name}`" if re.search("[ ,;]", name) else name)
                    break
        return list(dict.fromkeys(found))[:_MOST_FILES]


class _ItemReader:
    """Makes the items of one import, and remembers what its files need to know of each other."""

    def __init__(self, project: Project, destination: Destination) -> None:
        self._project = project
        self._screen = project.screen
        self._destination = destination
        self._files = _NamedFiles(project)
        self._packages = [] if destination.is_named else stores.packages(project)
        self._first_file_with: dict[tuple[Store, str], str] = {}
        self._superseding_by_folder: dict[str, list[Lesson]] = {}

    def items_in(self, file: str, text: str) -> list[Item]:
        """Make an item of each lesson. A file that has none gives one item which says so."""
        store = store_for([file], self._destination.store, self._packages)
        target = self._destination._replace(store=store)
        first = self._first_file_with.setdefault((target.store, text), file)
        if first != file:
            return [Item(file, objection=f"the same text as {first}")]
        lessons = formats.read(file, text)
        if not lessons:
            return [Item(file, objection="nothing in it reads as a lesson")]
        later = superseding(lessons, lambda: self._superseding_beside(file))
        items = []
        for lesson in lessons:
            items.append(self._item(file, status.mark_superseded(lesson, later), target))
        return items

    def _superseding_beside(self, file: str) -> list[Lesson]:
        folder = posixpath.dirname(file)
        if folder not in self._superseding_by_folder:
            self._superseding_by_folder[folder] = _superseding_in(self._project, folder)
        return self._superseding_by_folder[folder]

    def _item(self, file: str, lesson: Lesson, target: Destination) -> Item:
        try:
            entry = checked(_entry(self._project, file, lesson, target, self._files), self._screen)
        except Refused as error:
            return self._refused_item(file, lesson, error)
        repeats_title = one_line(entry.title).removesuffix("…") in one_line(entry.why)
        return Item(
            file=file,
            line=lesson.line,
            entry=entry,
            objection=lesson.objection,
            is_question=lesson.is_question,
            text=entry.why if repeats_title else f"{entry.title}: {entry.why}",
            as_read=entry,
            spans=lesson.spans,
            is_record=lesson.is_record,
        )

    def _refused_item(self, file: str, lesson: Lesson, error: Refused) -> Item:
        text = self._screen.text(lesson.markdown or f"{lesson.title}\n{lesson.why}".strip())
        objection = lesson.objection
        if text == WITHHELD or not objection:
            objection = str(error).partition(";")[0]  # The rest is advice to the writer of a note.
        return Item(
            file=file,
            line=lesson.line,
            objection=objection,
            is_question=lesson.is_question,
            text=text,
            spans=lesson.spans,
            is_record=lesson.is_record,
        )


def _file_names(
    project: Project, paths: Sequence[str | os.PathLike[str]]
) -> tuple[list[str], list[Item]]:
    """List the files that were given, then those in the given folders, and the paths that fail."""
    names = []
    failures = []
    pending = deque((path, True) for path in paths)
    while pending:
        path, is_given = pending.popleft()
        name = project.name(os.path.realpath(project.root / path))
        if name is None:
            reason = f"{path} is outside the project, so no teammate could check it; copy it in"
            failures.append(Item(os.fspath(path), objection=reason))
        elif not project.path(name).is_dir():
            names.append(name)
        elif is_given:
            inside = finding.sources(project) if name == "." else finding.documents(project, name)
            if not inside:
                failures.append(Item(name, objection=f"{name} has no file to import"))
            # Any of these may be a link that leads out of the project.
            pending.extend((project.path(file), False) for file in inside)
    return list(dict.fromkeys(names)), failures


def _read_text(project: Project, name: str) -> str:
    data = project.read(name)
    if data is None:
        raise Refused(f"{name} does not exist")
    if len(data) > _MAX_BYTES and not name.endswith(".jsonl"):
        raise Refused(f"{name} is larger than 1 MB; split it")
    return with_newlines(decode_input(data, name))


def _superseding_in(project: Project, folder: str) -> list[Lesson]:
    """List the records in a folder that supersede others, whether or not they are imported."""
    found = []
    for name in files.names_in(project, folder):
        file = posixpath.join(folder, name)
        if not finding.is_prose(file):
            continue
        with suppress(Refused):
            found += successors_in(file, _read_text(project, file))
    return found


def _entry(
    project: Project, file: str, lesson: Lesson, target: Destination, named: _NamedFiles
) -> Entry:
    """Make the entry that a lesson of `file` would be in the target's store."""
    memory_file = target.store.file_of(lesson.kind)
    source = f"{file}:{lesson.line}"
    if lesson.markdown:
        entry = _copied_entry(lesson.markdown, memory_file, source)
    else:
        title = lesson.heading()
        given = Submission(
            text=f"## <!-- {lesson.date} -->" if lesson.date else "",
            title=title,
            why=lesson.reason(),
            when=_apply_when(project, file, lesson, named),
            source=source,
        )
        entry = translated(project, given.entry(ROOT.file_of(lesson.kind)), memory_file)
        globs = _globs(project, lesson, target.store)
        if globs:
            entry = edit.with_value(entry, PATHS, as_glob_list(globs))
    entry = dated(entry)
    if target.scope:
        entry = edit.with_value(entry, SCOPE, target.scope)
    return entry


def _apply_when(project: Project, file: str, lesson: Lesson, named: _NamedFiles) -> str:
    """List what the lesson states, with paths from the root. Failing that, give its title."""
    home = finding.home_folder(file)
    stated = [for_storing(project, ROOT, home, one) if home else one for one in lesson.triggers()]
    items: list[str] = []
    for item in dict.fromkeys(stated + named.within(f"{lesson.title}\n{lesson.why}", file)):
        if not items or not is_prose(", ".join([*items, item])):  # Prose matches nothing exactly.
            items.append(item)
    title = lesson.heading()
    if items or "`" not in title:
        return ", ".join(items) or title
    # As one long item with no backticks, its code is only words, and interrupts nobody.
    return "any work that this bears on: " + re.sub("[`,;]", "", title)


def _globs(project: Project, lesson: Lesson, store: Store) -> list[str]:
    """Spell the lesson's paths for `store`. Give none if they take in the whole store."""
    globs = []
    for glob in lesson.paths:
        with suppress(Refused):  # It lies outside the store that someone has named.
            globs.append(glob_from_root(project, store, glob) if "/" in glob else glob)
    return [] if "**" in globs or "./**" in globs else globs


def _copied_entry(markdown: str, memory_file: str, source: str) -> Entry:
    """Copy an entry in memkit's own format. Its checks were not run here, so they are claims."""
    entry = edit.canonical(parse(markdown, memory_file).entries[0])
    entry = edit.with_value(entry, SOURCE, entry.source or source)
    claimed = re.sub(r"^run\b", "claimed", entry.verified)
    return edit.with_value(entry, VERIFIED, claimed)
