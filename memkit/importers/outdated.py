"""What has become of the passages that imported entries were copied from.

An entry counts as a copy if its Source is only lines of documents, such as `AGENTS.md:12`.
Git knows what they said then. For any other entry, nothing is read and no process is started.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from memkit.base import files
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import Store
from memkit.base.text import decode_loosely, digest, normalised, one_line, quoted, quoted_path
from memkit.guard.screen import redacted
from memkit.history import arrival
from memkit.importers.tracing import Prose, Run
from memkit.ledger import edit
from memkit.ledger.entry import REVIEWED, Entry
from memkit.note.replacing import find_or_successor
from memkit.note.request import Note
from memkit.store.cited_paths import meanings
from memkit.store.project import Project

if TYPE_CHECKING:
    from memkit.importers.lesson import Lesson

#: Stands for the working tree, where a commit is expected.
_WORKING_TREE = ""

_PLACE = re.compile(
    r"(?i)([^:@`]*?(?:\.(?:md|mdc|markdown|rst|txt|jsonl)|\.[a-z]+rules)):(\d{1,9})(?:-(\d{1,9}))?"
)
#: On a `Reviewed:` line: the state of the source that a person has seen.
_SETTLED = r"\(outdated: ([0-9a-f]+)\)"
#: An entry with less of its Why from the file than this was written in other words.
_COPY = 0.5


class OutdatedJson(TypedDict):
    reason: str
    file: str
    line: int | None
    detail: str


class Outdated(NamedTuple):
    """How an entry's source has parted from it. It holds no text that the guard flags."""

    #: "changed", "removed" or "superseded".
    reason: str
    file: str
    #: Where the passage is now, unless it was removed.
    line: int | None
    fact: str
    #: A digest of what the source says now. Keeping the entry settles that, and no later change.
    state: str

    def advice(self, name: str) -> str:
        """Say how to mend the entry with this id."""
        ways = {
            "changed": f"follow it with `memkit import --update {quoted_path(self.file)}`"
            f" or `memkit edit {quoted(name)}`",
            "removed": f"remove the entry with `memkit prune --remove {quoted(name)}`",
            "superseded": f"replace the entry with `memkit note --replaces {quoted(name)}`",
        }
        keep = f"memkit prune --keep {quoted(name)}"
        return f"{ways[self.reason]}; if the entry still holds, run `{keep}`"

    def as_json(self) -> OutdatedJson:
        return {"reason": self.reason, "file": self.file, "line": self.line, "detail": self.fact}


class _Place(NamedTuple):
    path: str
    first: int
    #: 0 if only the first line is given.
    last: int


class _Passage(NamedTuple):
    """What an entry was last in agreement with."""

    prose: Prose
    runs: list[Run]

    def is_intact_in(self, now: Prose) -> bool:
        return all(self.prose.unchanged_in(now, run) for run in self.runs)


def in_working_tree(project: Project, entries: Sequence[Entry]) -> dict[Entry, Outdated]:
    """Find the entries that their source has left behind, unless a person has kept them since."""
    sources = _Sources(project, entries)
    found = {entry: sources.outdated(entry, _WORKING_TREE) for entry in sources.copies}
    return {entry: how for entry, how in found.items() if how}


def between(
    project: Project, fork: str, head: str, entries: Sequence[Entry], changed: Collection[str]
) -> dict[Entry, Outdated]:
    """Do as `in_working_tree` at `head`, for what the files `changed` since `fork` have caused."""
    # A record may be superseded by another in its folder.
    folders = {posixpath.dirname(name) for name in changed if _PLACE.fullmatch(f"{name}:1")}
    near = []
    for entry in entries:
        names = [name for place in _places(entry) for name in _names(entry, place)]
        if not folders.isdisjoint(map(posixpath.dirname, names)):
            near.append(entry)
    sources = _Sources(project, near)
    found = {}
    for entry in near:
        now = sources.outdated(entry, head)
        before = sources.outdated(entry, fork) if now else None
        if now and not (before and before.state == now.state):
            found[entry] = now
    return found


def contradicting(project: Project, note: Note) -> list[str]:
    """Warn of each passage that still says what the entries which `note` replaces say."""
    going = []
    with suppress(Refused):  # Writing the note says why.
        store = Store.of(note.file(project))
        going = [find_or_successor(project, store, name) for name in note.replaces]
    sources = _Sources(project, going)
    warnings = []
    for entry in sources.copies:
        for file, line in sources.still_saying(entry):
            warnings.append(
                f"{redacted(file)}:{line} still says what {project.screen.entry(entry).id} said;"
                " change it too, or agents will be told both"
            )
    return warnings


def settled(entry: Entry) -> list[str]:
    """List the states of its source against which a person has kept an entry."""
    return re.findall(_SETTLED, entry.reviewed)


def with_settled(entry: Entry, state: str) -> Entry:
    """Add the state of its source to the mark of an entry that was kept as outdated."""
    value = entry.reviewed.replace("(outdated)", f"(outdated: {state})")
    return edit.with_value(entry, REVIEWED, value)


class _Sources:
    """The files that some entries were copied from. Each version is read once, if it is needed."""

    def __init__(self, project: Project, entries: Sequence[Entry]) -> None:
        self.copies = [entry for entry in entries if _places(entry)]
        self._project = project
        self._history = cache(lambda: arrival.history(project, self.copies))
        self._text = cache(self._read)
        self._prose = cache(Prose)
        self._folder = cache(self._read_folder)
        self._endings = cache(self._find_endings)

    def outdated(self, entry: Entry, commit: str) -> Outdated | None:
        """Compare an entry with its sources at a commit. A source that is gone is not judged."""
        found = []
        for index, place in enumerate(_places(entry)):
            file, text = self._source(entry, place, commit)
            how = self._compare(entry, index, file, text, commit) if text is not None else None
            if how:
                found.append(how)
        state = digest(" ".join(how.state for how in found))[:8]
        if not found or state in settled(entry):
            return None
        fact = "; ".join(dict.fromkeys(redacted(how.fact) for how in found))
        return found[0]._replace(file=redacted(found[0].file), fact=fact, state=state)

    def still_saying(self, entry: Entry) -> Iterator[tuple[str, int]]:
        """Yield the file and the present line of each passage that holds as it was copied."""
        for index, place in enumerate(_places(entry)):
            file, text = self._source(entry, place, _WORKING_TREE)
            passage = self._passage(entry, index)
            if not text or not passage or not passage.is_intact_in(self._prose(text)):
                continue
            now = self._prose(text)
            line = now.line_saying(entry.title, passage.prose.become(now, passage.runs))
            if not self._ending(file, line, _WORKING_TREE):
                yield file, line

    def _compare(
        self, entry: Entry, index: int, file: str, text: str, commit: str
    ) -> Outdated | None:
        passage, now = self._passage(entry, index), self._prose(text)
        runs = passage.prose.become(now, passage.runs) if passage else []
        line = now.lines[runs[0].start].number if runs else None
        ending = self._ending(file, line, commit)
        if ending:
            return Outdated("superseded", file, line, f"{file} now holds {ending}", ending)
        if not passage or passage.is_intact_in(now):
            return None
        if not runs:
            return Outdated("removed", file, None, f"its passage is no longer in {file}", "")
        # Of a passage in several parts, name the first that differs.
        differing = [run for run in passage.runs if not passage.prose.unchanged_in(now, run)]
        line = now.lines[(passage.prose.become(now, differing) or runs)[0].start].number
        state = "".join(map(now.substance, runs))
        return Outdated("changed", file, line, f"its passage at {file}:{line} has changed", state)

    def _passage(self, entry: Entry, index: int) -> _Passage | None:
        """Find one of an entry's passages, as it stood when the lesson was last worded."""
        versions = [(one.commit, one.entry) for one in self._history().versions[entry]]
        versions.append((_WORKING_TREE, entry))
        cited = _since_when([_line_numbers(version) for _, version in versions])
        worded = _since_when([(one.title, one_line(one.why)) for _, one in versions])
        # In a shallow clone, the oldest version may be later than the line numbers that it gives.
        trusts_line = cited > 0 or entry not in self._history().cut_short
        commit, first = versions[cited]
        passage = self._as_cited(first, _places(first)[index], commit, trusts_line)
        if not passage:
            return None
        commit, latest = versions[max(cited, worded)]
        _, text = self._source(latest, _places(latest)[index], commit)
        then = self._prose(text or "")
        runs = passage.prose.become(then, passage.runs)
        if not runs:  # It went as the entry came, so it was moved.
            return None
        return _Passage(then, runs) if worded > cited else passage

    def _as_cited(
        self, entry: Entry, place: _Place, commit: str, trusts_line: bool
    ) -> _Passage | None:
        """Find a passage at the commit that cited it, or before, if that changed the file too."""
        best, most = None, 0.0
        for revision in (commit, f"{commit}^" if commit else "HEAD"):
            prose = self._prose(self._source(entry, place, revision)[1] or "")
            runs, share = prose.copied(entry.title, entry.why, place.first)
            if share < _COPY or place.last:
                runs = prose.cited(place.first, place.last) if trusts_line else []
            if runs and (not best or (share > most and share >= _COPY)):
                best, most = _Passage(prose, runs), share
            if most == 1:
                break
        return best

    def _ending(self, file: str, line: int | None, commit: str) -> str:
        """Say how the record at a line has ended. Return "" if it has not, or is no record."""
        endings = self._endings(file, commit)
        if len(endings) == 1:
            return endings[0][1]
        above = [ending for start, ending in endings if line and start <= line]
        return above[-1] if above else ""

    def _find_endings(self, file: str, commit: str) -> list[tuple[int, str]]:
        from memkit.importers import superseded  # noqa: PLC0415 - It loads every reader.

        text = self._text(file, commit) or ""
        return superseded.endings(file, text, lambda: self._folder(posixpath.dirname(file), commit))

    def _source(self, entry: Entry, place: _Place, commit: str) -> tuple[str, str | None]:
        """Give the name and the text of the file that a place means at a commit."""
        for name in _names(entry, place):
            text = self._text(name, commit)
            if text is not None:
                return name, text
        return place.path, None

    def _read(self, file: str, commit: str) -> str | None:
        data = None
        with suppress(Refused, GitFailed):
            if commit == _WORKING_TREE:
                data = self._project.read(file)
            elif self._project.in_git:
                data = self._project.git.blob(commit, file)
        return None if data is None else normalised(decode_loosely(data))

    def _read_folder(self, folder: str, commit: str) -> "list[Lesson]":
        """List the records of a folder that supersede others."""
        from memkit.importers import finding, superseded  # noqa: PLC0415 - as above

        if commit == _WORKING_TREE:
            names = [posixpath.join(folder, one) for one in files.names_in(self._project, folder)]
        else:
            names = [one.name for one in self._project.git.tree(commit, [folder or "."])]
        records = []
        for name in names:
            if posixpath.dirname(name) == folder and finding.is_prose(name):
                records += superseded.successors_in(name, self._text(name, commit) or "")
        return records


def _places(entry: Entry) -> list[_Place]:
    """Read the lines that an entry was copied from. Return none if its Source is anything else."""
    if Store.of(entry.file).read_only:
        return []
    places = []
    for piece in re.split(r"(?<=\d)[,;] +", entry.source.strip()):
        found = _PLACE.fullmatch(piece)
        if not found:
            return []
        places.append(_Place(found[1], int(found[2]), int(found[3] or 0)))
    return places


def _names(entry: Entry, place: _Place) -> list[str]:
    """List the files of the checkout that a place can mean, the likeliest first."""
    found = meanings(Store.of(entry.file), place.path)
    return [one.name for one in found if one.is_anchored and not one.name.startswith(("../", "/"))]


def _line_numbers(entry: Entry) -> list[tuple[int, int]]:
    """Leave out the paths, which a move or a renamed file changes."""
    return [(place.first, place.last) for place in _places(entry)]


def _since_when(values: Sequence[object]) -> int:
    """Find the position from which all of the values equal the last."""
    at = len(values) - 1
    while at > 0 and values[at - 1] == values[-1]:
        at -= 1
    return at
