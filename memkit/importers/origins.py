"""Finding what a file said when an entry was last taken from it: the base of a three-way merge.

Git knows that of a committed file. For any other, each import leaves a receipt under `local/`.
A lesson is recognised by its words, and never by where it stands in its file.
"""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from memkit.base.checkout import LOCAL
from memkit.base.layout import Store
from memkit.base.text import decode_loosely, digest, normalised, one_line
from memkit.history.arrival import EntryHistory
from memkit.importers import items
from memkit.importers.items import Destination, Item
from memkit.ledger import identity
from memkit.ledger.entry import RESERVED, SOURCE, WHY, Entry, fold
from memkit.ledger.parse import parse
from memkit.search.similar import Shortlist, same_lesson
from memkit.store.project import Project
from memkit.store.transaction import Draft

#: An entry's id and identities.
EntryNames = tuple[str, ...]

#: The key of the title among `content_of` an entry.
TITLE = "title"
#: Stands for the working tree, where a commit is expected.
_WORKING_TREE = ""


class Original(NamedTuple):
    """A lesson as its file had it at some time."""

    entry: Entry
    #: How often the file then had each title, folded.
    titles: Counter[str]

    def had_another(self, title: str) -> bool:
        """Return True if some other lesson in the file had this title."""
        own = 1 if fold(title) == fold(self.entry.title) else 0
        return self.titles[fold(title)] > own


class WordingMatch(NamedTuple):
    #: 0 for the very same words. The higher it is, the more the edit has changed.
    distance: int
    entry: Entry


class _Receipt(NamedTuple):
    """What one import took from one file."""

    titles: Counter[str]
    #: Each lesson as the file had it, by the names of the entry that was written from it.
    lessons: dict[EntryNames, Entry]


class WordingIndex:
    """Entries, filed so that one can be found from another version of its lesson."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self._by_trait: defaultdict[tuple[int, Hashable], list[Entry]] = defaultdict(list)
        self._by_why: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            self._by_why[fold(entry.why)].append(entry)
            for distance, trait in enumerate(_traits(entry)):
                self._by_trait[distance, trait].append(entry)

    @cached_property
    def titles(self) -> Counter[str]:
        return _count_titles(self._entries)

    def closest(self, entry: Entry, original: Original | None = None) -> list[WordingMatch]:
        """Return the entries that may be `entry` after an edit. Several means that it is unclear.

        If `entry` is that of an `original`, the lessons that stood beside it are no edits of it.
        """
        for distance, group in enumerate(self._groups_by_distance(entry)):
            if original and distance > 0:
                group = [other for other in group if not original.had_another(other.title)]
            if group:
                return [WordingMatch(distance, other) for other in group]
        return []

    def related(self, entry: Entry) -> list[Entry]:
        """Return the closest entries, or else those with the same Why under any title."""
        return [match.entry for match in self.closest(entry)] or self._by_why[fold(entry.why)]

    def origin_of(self, entry: Entry) -> Entry | None:
        """Return the lesson here that `entry` was made from, unless that is unclear."""
        found = self.related(entry)
        return found[0] if len(found) == 1 else None

    def _groups_by_distance(self, entry: Entry) -> Iterator[list[Entry]]:
        """Yield the entries that share each trait. The costly search for likeness comes last."""
        for distance, trait in enumerate(_traits(entry)):
            yield self._by_trait.get((distance, trait), [])
        likely = self._shortlist.like(entry.title, entry.why)
        yield [one for one in likely if same_lesson(entry.title, entry.why, one.title, one.why)]

    @cached_property
    def _shortlist(self) -> Shortlist[Entry]:
        shortlist: Shortlist[Entry] = Shortlist()
        for entry in self._entries:
            shortlist.add(entry.title, entry.why, entry)
        return shortlist


class Origins:
    """The earlier versions of one file, read as entries for one destination."""

    def __init__(
        self,
        project: Project,
        history: EntryHistory,
        file: str,
        target: Destination,
        present: Sequence[Entry],
    ) -> None:
        """Take in `present` what the file says now."""
        self._project = project
        self._history = history
        self._file = file
        self._target = target
        self._present = WordingIndex(present)
        self._text_at = cache(self._read_text)
        self._lessons_in = cache(self._read_lessons)

    def original(self, entry: Entry, receipt: Original | None) -> Original | None:
        """Return the lesson that `entry` last took its text from, or None if that is unknown.

        A change to the entry came from the file if the file said the same at that commit.
        Any other change is a person's.
        """
        commits = [version.commit for version in self._history.versions[entry]]
        versions = [version.entry for version in self._history.versions[entry]]
        if not versions or content_of(versions[-1]) != content_of(entry):
            commits.append(_WORKING_TREE)
            versions.append(entry)
        contents = [content_of(version) for version in versions]
        for at in reversed(range(1, len(versions))):
            before, after = contents[at - 1], contents[at]
            if before == after:
                continue
            for original in self._originals(versions[at], [commits[at], _parent(commits[at])]):
                if _brought_in(original.entry, before, after):
                    return original
            # A text that the entry has had before is back because someone put it back.
            if receipt and after not in contents[:at] and _brought_in(receipt.entry, before, after):
                return receipt
        is_cut_short = entry in self._history.cut_short
        return self._first_original(versions[0], commits[0], receipt, is_cut_short)

    def _first_original(
        self, first: Entry, commit: str, receipt: Original | None, is_cut_short: bool
    ) -> Original | None:
        """Find the lesson behind the oldest known version, which a person may have edited.

        If the history `is_cut_short`, as in a shallow clone, a mere likeness proves nothing.
        """
        if receipt and (commit == _WORKING_TREE or _same_why(receipt.entry, first)):
            return receipt
        commits = [_parent(commit)]
        if commit != _WORKING_TREE:
            commits.insert(0, commit)
        if is_cut_short:
            commits += self._history.edge
        nearest = None
        for original in self._originals(first, commits):
            if _same_why(original.entry, first):
                return original
            nearest = nearest or original
        if receipt or is_cut_short:
            return receipt
        return nearest

    def _originals(self, version: Entry, commits: Sequence[str]) -> Iterator[Original]:
        """Yield the lesson behind `version` in each commit that has it, reading one at a time."""
        for commit in commits:
            if commit == _WORKING_TREE:
                lessons = self._present
            else:
                lessons = self._lessons_in(self._text_at(commit, Store.of(version.file)))
            found = lessons.origin_of(version)
            if found:
                yield Original(found, lessons.titles)

    def _read_text(self, commit: str, store_then: Store) -> str:
        """Read the file at a commit. If its package has been renamed since, it went along."""
        if not self._history.head:
            return ""
        git = self._project.git
        data = git.blob(commit, self._file)
        if data is None and store_then != self._target.store:
            inside = self._file.removeprefix(f"{self._target.store.package}/")
            data = git.blob(commit, posixpath.join(store_then.package or "", inside))
        return normalised(decode_loosely(data or b""))

    def _read_lessons(self, text: str) -> WordingIndex:
        if not text:
            return WordingIndex([])
        return WordingIndex(items.entries_in(self._project, self._file, text, self._target))


def content_of(entry: Entry) -> dict[str, str]:
    """Return the title and the fields by label, without their layout or memkit's own marks."""
    content = {TITLE: one_line(entry.title)}
    for field in entry.fields:
        if field.label not in RESERVED and field.text.strip():
            content[field.label] = one_line(entry.value(field.label))
    content[SOURCE] = items.without_line(content.get(SOURCE, ""))
    return content


def read_receipts(draft: Draft, file: str) -> dict[EntryNames, Original]:
    """Return what `file` said when this clone last wrote each entry from it."""
    originals = {}
    for receipt in _load_receipts(draft, file):
        for names, lesson in receipt.lessons.items():
            originals[names] = Original(lesson, receipt.titles)
    return originals


def write_receipts(draft: Draft, every_item: Iterable[Item], written: Mapping[Entry, Item]) -> None:
    """Record the item behind each entry in `written`, in the place of any older record of it."""
    lessons_by_file = defaultdict(list)
    for item in every_item:
        if item.as_read:
            lessons_by_file[item.file].append(item.as_read)
    taken_by_file: defaultdict[str, dict[EntryNames, Entry]] = defaultdict(dict)
    outdated: set[str] = set()
    for entry, item in written.items():
        if item.as_read:
            taken_by_file[item.file][identity.names(entry)] = item.as_read
        outdated.update(identity.names(entry), identity.names(item.stored or entry))
    for file, taken in taken_by_file.items():
        receipts = _load_receipts(draft, file)
        for receipt in receipts:
            for names in list(receipt.lessons):
                if not outdated.isdisjoint(names):
                    del receipt.lessons[names]
        receipts.append(_Receipt(_count_titles(lessons_by_file[file]), taken))
        _save_receipts(draft, file, receipts)


def _load_receipts(draft: Draft, file: str) -> list[_Receipt]:
    """Read the receipts of a file. Damaged ones count as none."""
    receipts = []
    try:
        for titles, rows in json.loads(draft.read(_receipts_name(file)) or "[]"):
            lessons = {}
            for names, memory_file, text in rows:
                lessons[tuple(names)] = parse(text, memory_file).entries[0]
            receipts.append(_Receipt(Counter(titles), lessons))
    except (ValueError, IndexError, TypeError, AttributeError):
        return []
    return receipts


def _save_receipts(draft: Draft, file: str, receipts: list[_Receipt]) -> None:
    data = []
    for receipt in receipts:
        rows = [(names, lesson.file, lesson.text) for names, lesson in receipt.lessons.items()]
        if rows:
            data.append((list(receipt.titles.elements()), rows))
    draft.write(_receipts_name(file), json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def _receipts_name(file: str) -> str:
    return f"{LOCAL}/imported/{digest(file)[:16]}.json"


def _count_titles(entries: Iterable[Entry]) -> Counter[str]:
    return Counter(fold(entry.title) for entry in entries)


def _traits(entry: Entry) -> list[Hashable]:
    """List what an edit may leave as it was, from the smallest edit to the largest."""
    title, why = fold(entry.title), fold(entry.why)
    without_numbers = re.sub(r"\d+", "0", f"{title}\n{why}")
    # An edit may turn "always" into "never", and keep the rest of the rule.
    rule = re.match(r"(?:always|never|do not|don['’]t) ([^,;:]+)", title)
    subject = rule[1] if rule else title
    return [(title, why), title, without_numbers, subject]


def _parent(commit: str) -> str:
    return "HEAD" if commit == _WORKING_TREE else f"{commit}^"


def _same_why(one: Entry, other: Entry) -> bool:
    return one_line(one.why) == one_line(other.why)


def _brought_in(lesson: Entry, before: dict[str, str], after: dict[str, str]) -> bool:
    """Return True if an entry's change from `before` to `after` brought in the lesson's text."""
    in_file = content_of(lesson)
    if after == in_file:
        return True
    for name in (TITLE, WHY):
        if after.get(name) != before.get(name) and after.get(name) == in_file.get(name):
            return True
    return False
