"""What a person has picked and edited in the picker, and how each item is described to them."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from memkit.base.layout import Store
from memkit.base.text import one_line
from memkit.guard.screen import Screen, Screened, redacted
from memkit.importers import items
from memkit.importers.plan import Imported
from memkit.ledger.entry import RESERVED
from memkit.note.request import dated
from memkit.note.submission import Submission

LEAVE_IN_PLACE = "Rules that every task needs are better left in AGENTS.md."


class Selection:
    """The state of the picker. Items go by their numbers in the preview."""

    def __init__(self, found: Imported) -> None:
        self._found = found
        #: All that can be picked, updates first, each as the person has left it.
        self.entries = found.changed | found.approvable
        #: Someone has judged a batch. Nothing tells which of the other candidates are worth having.
        self.picked = {one for one in found.candidates if found.items[one].file in found.batches}
        #: Those whose text or kind a person has changed.
        self.edited: dict[int, Screened] = {}
        #: Those whose text a person has changed.
        self.typed: set[int] = set()

    def matching(self, words: str) -> list[int]:
        """List the items that have every word: first in their row, and then in their details."""
        wanted = words.casefold().split()
        in_the_row, in_the_details = [], []
        for number in self.entries:
            row = self.row(number).casefold()
            if all(word in row for word in wanted):
                in_the_row.append(number)
                continue
            text = f"{row} {self.details(number).casefold()}"
            if all(word in text for word in wanted):
                in_the_details.append(number)
        return in_the_row + in_the_details

    def toggle(self, numbers: Sequence[int]) -> None:
        """Drop them if any is picked, and otherwise pick them all."""
        if self.picked.isdisjoint(numbers):
            self.picked.update(numbers)
        else:
            self.picked.difference_update(numbers)

    def switch_kind(self, number: int) -> None:
        """Make a new gotcha a decision, or the reverse. An update stays in its file."""
        if self._found.items[number].stored:
            return
        entry = self.entries[number]
        other_kind = "decisions" if entry.kind == "gotchas" else "gotchas"
        self._change(number, entry._replace(file=Store.of(entry.file).file_of(other_kind)))

    def edit(self, number: int, text: str, screen: Screen) -> None:
        """Give an item the text that a person typed, and pick it. Refuse what `note` would."""
        old = self.entries[number]
        for field in old.fields:
            if field.label in RESERVED:
                text = text.replace(field.text, "")
        self._change(number, items.checked(dated(Submission(text).entry(old.file)), screen))
        self.typed.add(number)
        self.picked.add(number)

    def status(self) -> str:
        """Say how many are picked, and how full that leaves the two fullest files."""
        space = self._found.space
        status = f"{len(self.picked)} of {len(self.entries)} picked"
        new = [self.entries[one] for one in self.picked if not self._found.items[one].stored]
        if not new:
            return status
        lengths = Counter(space.lengths_with(new))
        if max(lengths.values()) > space.cap:
            status += "; too many"
        sizes = []
        for file, length in lengths.most_common(2):
            sizes.append(f"{posixpath.basename(file)} {length}/{space.cap}")
        return f"{status}; lines: {', '.join(sizes)}"

    def place(self, number: int, room: int) -> str:
        """Say where an item comes from. If that is too long, its own folder is the last to go."""
        passages = self._found.passages[number]
        file = redacted(passages[0].file) if passages else self._found.items[number].shown_file
        if len(file) <= room:
            return file
        folder, name = posixpath.split(file)
        longest = max(room // 3, room - len(folder) - 1)
        if len(name) > longest:
            name = f"{name[: longest - 1]}…"
        left = room - len(name) - 1
        if len(folder) > left:
            folder = f"…{folder[1 - left :]}"
        return posixpath.join(folder, name)

    def row(self, number: int) -> str:
        """Describe an item in one line."""
        item, entry = self._found.items[number], self.entries[number]
        if item.objection:
            label = "question" if item.is_question else "rejected"
        elif item.stored:
            label = "changed"
        else:
            label = entry.kind.removesuffix("s")
        box = "[x]" if number in self.picked else "[ ]"
        return f"{box} {label:8}  {one_line(entry.title)}"

    def details(self, number: int) -> str:
        """Show an item's whole text, after what a person should know before picking it."""
        item, entry = self._found.items[number], self.entries[number]
        rows = []
        if item.objection:
            rows.append(f"Not recommended: {item.reason}")
        if entry.apply_when == entry.title:
            rows.append("It has no trigger but its title. ^E lets you add a command or a path.")
        if item.stored:
            rows.append(f"It would update {item.stored.id}.")
        rows.append(f"To {redacted(entry.file)}")
        rows.append(entry.text.rstrip())
        if item.file in self._found.batches:
            rows += self._found.quotations(number)
        return "\n".join(rows)

    def _change(self, number: int, entry: Screened) -> None:
        self.entries[number] = entry
        self.edited[number] = entry
