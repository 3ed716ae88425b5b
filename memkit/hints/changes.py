"""Which entries the added lines of a commit or a branch bring, by the rules for an agent's edit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple, TypedDict

from memkit.base.errors import GitFailed
from memkit.base.git import FileDiff, Git
from memkit.base.layout import Store
from memkit.guard.screen import redacted
from memkit.hints import matching
from memkit.ledger import commands, triggers
from memkit.ledger.entry import Entry
from memkit.search import words
from memkit.store import breadth, cited_paths
from memkit.store.project import Project

#: What an entry can spell out, the most exact first. A folder is a glob or a `Paths:` line too.
COMMAND, NAME, FILE, FOLDER = range(4)
#: Nobody types the lines of these files, so no hook would see them.
_WRITTEN_BY_A_TOOL = (
    r"(?:\.(?:lockb?|map|snap|jsonl|ndjson|csv|tsv|log|min\.\w+)|-lock\.(?:json|yaml)|go\.sum)$"
    r"|/skills/memkit/"
)
_DOCUMENT = r"(?i)\.(?:md|mdc|mdx|markdown|rst|adoc)$"
_COMMENT = r"\s*(?://|/\*|<!--|(?:#+|\*|--|;+)(?:\s|$))"


class PlaceJson(TypedDict):
    file: str
    line: int


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def as_json(self) -> PlaceJson:
        return {"file": self.file, "line": self.line}


class Match(NamedTuple):
    #: It has not been screened.
    entry: Entry
    #: The most exact trigger that matched.
    trigger: str
    #: Those of that trigger come first.
    places: list[Place]


class _Sighting(NamedTuple):
    exactness: int
    trigger: str
    place: Place
    #: The line without its margin. Empty if the file matched, and not its text.
    text: str = ""


class ChangeMatcher:
    """Compares changes with some entries, at a cost in step with the size of each change."""

    def __init__(
        self, project: Project, git: Git, entries: Iterable[Entry], *, with_folders: bool = False
    ) -> None:
        """Without `with_folders`, an entry does not match merely for lying around a file."""
        self._meaning = cache(partial(cited_paths.meaning, project))
        self._git = git
        self._with_folders = with_folders
        self._by_cue: defaultdict[str, list[tuple[Entry, int, str]]] = defaultdict(list)
        self._by_file_name: defaultdict[str, list[tuple[Entry, str]]] = defaultdict(list)
        self._with_paths: list[tuple[Entry, list[str]]] = []
        for entry in entries:
            self._add(entry)

    @property
    def is_idle(self) -> bool:
        return not (self._by_cue or self._by_file_name or self._with_paths)

    def matches(self, changes: Sequence[tuple[str, str]], common_at: str) -> dict[str, list[Match]]:
        """List what each change brings, the most exact first, by the change's last commit.

        A change is an old commit, or "" for none, and a new one. A name is no trigger if it stands
        all over the commit `common_at`.
        """
        if self.is_idle:
            return {}
        seen: defaultdict[str, list[tuple[Entry, _Sighting]]] = defaultdict(list)
        removed: defaultdict[str, set[str]] = defaultdict(set)
        for diff in self._git.file_diffs(changes):
            seen[diff.commit] += self._in_lines(diff)
            seen[diff.commit] += self._of_the_file(diff)
            removed[diff.commit].update(
                map(str.strip, _whole_rows(dict(enumerate(diff.removed))).values())
            )
        names: set[str] = set()
        files: set[str] = set()
        for sightings in seen.values():
            names.update(one.trigger for _, one in sightings if one.exactness == NAME)
            files.update(one.place.file for _, one in sightings if one.text)
        common = breadth.common_names(self._git, names, common_at)
        generated = self._generated(sorted(files))
        found = {}
        for commit, sightings in seen.items():
            kept = defaultdict(list)
            for entry, one in sightings:
                # A line that was only moved or indented says nothing new.
                is_old = one.text in removed[commit] or one.place.file in generated
                if not one.text or not (is_old or one.trigger in common):
                    kept[entry].append(one)
            found[commit] = _ranked(kept)
        return found

    def _add(self, entry: Entry) -> None:
        for trigger, is_a_name in matching.sought_in_an_edit(entry).items():
            cue, _ = words.two_cues(trigger) if is_a_name else commands.cues_of(trigger)
            self._by_cue[cue].append((entry, NAME if is_a_name else COMMAND, trigger))
        # A shared entry cites another repository.
        paths = [] if Store.of(entry.file).read_only else triggers.paths(entry.apply_when)
        for path in paths:
            self._by_file_name[path.rpartition("/")[2]].append((entry, path))
        if self._with_folders and (paths or entry.paths):
            self._with_paths.append((entry, paths))

    def _in_lines(self, diff: FileDiff) -> Iterator[tuple[Entry, _Sighting]]:
        if re.search(_WRITTEN_BY_A_TOOL, diff.name):
            return
        is_a_document = re.search(_DOCUMENT, diff.name)
        for number, row in _whole_rows(diff.added).items():
            if not is_a_document and re.match(_COMMENT, row):
                continue
            cued: list[tuple[Entry, int, str]] = []
            for cue in {words.cue(word) for word in words.bare(row)}:
                cued += self._by_cue.get(cue, ())
            for entry, exactness, trigger in cued:
                is_a_name = exactness == NAME
                # A document may teach a wrong command, but it only mentions a name.
                if is_a_document and is_a_name and not entry.paths:
                    continue
                is_there = matching.is_written(entry, trigger, row, is_a_name=is_a_name)
                if is_there and _applies_to(entry, diff.name):
                    place = Place(diff.name, number)
                    yield entry, _Sighting(exactness, trigger, place, row.strip())

    def _of_the_file(self, diff: FileDiff) -> Iterator[tuple[Entry, _Sighting]]:
        old = set(map(str.strip, diff.removed))
        new = [number for number, row in diff.added.items() if row.strip() not in old]
        if not new:
            return
        place = Place(diff.name, new[0])
        for entry, path in self._by_file_name.get(diff.name.rpartition("/")[2], ()):
            is_plain = "/" in path or path == diff.name or self._namesakes[path] <= 1
            if is_plain and self._covers(entry, path, diff.name):
                yield entry, _Sighting(FILE, path, place)
        for entry, paths in self._with_paths:
            around = [path for path in paths if self._covers(entry, path, diff.name)]
            glob = cited_paths.glob_around(entry, [diff.name])
            if around or (glob and _applies_to(entry, diff.name)):
                yield entry, _Sighting(FOLDER, around[0] if around else glob, place)

    @cached_property
    def _namesakes(self) -> Counter[str]:
        """Count the files of each name. A name that several have singles none of them out."""
        return Counter(name.rpartition("/")[2] for name in self._git.tracked())

    def _covers(self, entry: Entry, path: str, name: str) -> bool:
        return self._meaning(Store.of(entry.file), path).covers(name) and _applies_to(entry, name)

    def _generated(self, names: Sequence[str]) -> set[str]:
        """Find the files that the repository marks as a tool's work, or as someone else's."""
        found: set[str] = set()
        for attribute in ("linguist-generated", "linguist-vendored") if names else ():
            with suppress(GitFailed):
                values = zip(names, self._git.attributes(attribute, names), strict=True)
                found.update(name for name, value in values if value in ("set", "true"))
        return found


def _whole_rows(rows: dict[int, str]) -> dict[int, str]:
    """Join each row that ends in a backslash with the next, under the number of the first."""
    whole: dict[int, str] = {}
    start = 0
    for number, row in rows.items():
        if not rows.get(number - 1, "").endswith("\\"):
            start = number
        whole[start] = whole.get(start, "").removesuffix("\\") + row
    return whole


def _applies_to(entry: Entry, name: str) -> bool:
    store = Store.of(entry.file)
    if not (store.read_only or store.spans(name)):
        return False
    return not entry.paths or bool(cited_paths.glob_around(entry, [name]))


def _ranked(sightings: dict[Entry, list[_Sighting]]) -> list[Match]:
    """Give each entry once. Among equals, the rarer trigger comes first, and then the longer."""
    sharers: Counter[str] = Counter()
    for its_own in sightings.values():
        sharers.update({one.trigger for one in its_own})

    def rank(one: _Sighting) -> tuple[int, int, int, Place]:
        return one.exactness, sharers[one.trigger], -len(one.trigger), one.place

    safe_name = cache(redacted)
    ranked = []
    for entry, its_own in sightings.items():
        its_own.sort(key=rank)
        # The start of a file is a poor place beside a line that has the trigger.
        places = [one.place for one in its_own if one.text or not its_own[0].text]
        shown = [place for place in dict.fromkeys(places) if safe_name(place.file) == place.file]
        if shown:
            ranked.append((rank(its_own[0]), entry.place, Match(entry, its_own[0].trigger, shown)))
    return [match for _, _, match in sorted(ranked, key=lambda row: row[:2])]
