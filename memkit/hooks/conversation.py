"""The disposable log of one conversation, which parallel hooks append to with no lock."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from memkit.base import files, local
from memkit.base.checkout import HOME, LOCAL, Checkout
from memkit.base.errors import Refused
from memkit.base.text import checksum

_FOLDER = "conversations"
_KEPT_SECONDS = 30 * 86400
#: The same event after this long is a new one.
_SAME_EVENT_SECONDS = 30

#: What a row of the log records, and the values that go with it.
Fact = Literal[
    "prompt",  # The user sent one: its checksum.
    "compacted",  # The host shortened the conversation, so earlier hints may be forgotten.
    "shown",  # The names of entries, rules and the like that are not to be repeated.
    "guessed",  # A pointer came from the words of a call.
    "listed",  # The ids whose titles a list gave, if it had to leave some out.
    "unlisted",  # A checkout's root, and the places whose titles have yet to be given.
    "waiting",  # A `Topic` that the host could not deliver yet.
    "delivered",  # All that was waiting has been told.
    "began",  # The marks of the files of memory and tasks, as they were at the start.
    "reminded",  # The one reminder to commit was given.
    "delegated",  # A subagent started.
    "returned",  # A subagent finished.
    "heard",  # The checksum of an event, the hook file that it came through, and the time.
    "failed",  # The checksums of a command and of the way in which it failed.
    "passed",  # The checksum of a command that had failed before.
    "nudged",  # The same, when that brought the one nudge to write a note.
    "taught",  # A prompt brought the one nudge to note what a person said.
]


class Topic(NamedTuple):
    """Something to tell the agent, before it is put into words."""

    kind: Literal["greeting", "titles", "rule", "skill", "entry", "pointer", "nudge"]
    name: str = ""
    #: For an entry or a pointer: what matched, and the folder of its store.
    reason: str = ""
    store: str = ""


class Row(NamedTuple):
    fact: Fact
    values: list[str]
    process: int


class Conversation:
    def __init__(self, checkout: Checkout, name: str) -> None:
        self.name = name
        self._checkout = checkout
        self._log = local.Log(checkout, f"{_FOLDER}/{checksum(name)}")
        self.rows = self._read()

    def add(self, fact: Fact, *values: str) -> None:
        row = Row(fact, list(values), os.getpid())
        self.rows.append(row)
        if self._checkout.has(HOME):  # A hook never starts a store.
            self._log.append(json.dumps(row))

    def values(self, fact: Fact) -> list[list[str]]:
        return [row.values for row in self.rows if row.fact == fact]

    def since(self, *facts: Fact) -> list[Row]:
        """List the rows after the last one with any of these facts."""
        start = len(self.rows)
        while start and self.rows[start - 1].fact not in facts:
            start -= 1
        return self.rows[start:]

    def shown(self, *, again_after: int | None = None) -> dict[str, int]:
        """Map each name that was shown since the last compaction to the process that showed it.

        With `again_after`, what was shown more than so many prompts ago is left out.
        """
        shown: dict[str, int] = {}
        prompts = 0
        for row in reversed(self.since("compacted")):
            if row.fact == "prompt":
                prompts += 1
            if again_after is not None and prompts > again_after:
                break
            if row.fact == "shown":
                shown |= dict.fromkeys(row.values, row.process)
        return shown

    def unseen(self, names: Sequence[str], *, again_after: int | None = None) -> list[str]:
        shown = self.shown(again_after=again_after) if names else {}
        return [name for name in dict.fromkeys(names) if name not in shown]

    def claim(
        self, names: Sequence[str], *, for_certain: bool = False, again_after: int | None = None
    ) -> list[str]:
        """Mark the unseen names as shown, and return those that no parallel hook took first.

        If the log cannot be written they are all returned, or with `for_certain` none of them.
        """
        names = self.unseen(names, again_after=again_after)
        if not names:
            return []
        self.add("shown", *names)
        self.rows = self._read()
        owners = self.shown(again_after=again_after)
        if_unlogged = None if for_certain else os.getpid()
        return [name for name in names if owners.get(name, if_unlogged) == os.getpid()]

    def places_unlisted(self, root: str) -> list[str]:
        """List the packages and globs of a checkout whose titles have yet to be given."""
        for row in reversed(self.since("compacted")):
            if row.fact == "unlisted" and row.values[0] == root:
                return row.values[1:]
        return []

    def keep_waiting(self, topics: Sequence[Topic]) -> None:
        """Keep topics that came up at a moment when the host cannot deliver them."""
        for topic in topics:
            self.add("waiting", *topic)

    def take_waiting(self) -> list[Topic]:
        rows = self.since("delivered")
        topics = [Topic._make(row.values) for row in rows if row.fact == "waiting"]
        if topics:
            self.add("delivered")
        return topics

    def hears_first(self, event: str, hook_file: str) -> bool:
        """Sign for an event. Return False if it has just come through another hook file.

        A plugin and `setup` each bring a hook file, and neither can tell whether the host has
        loaded the other. While only one has ever signed, nothing more is written.
        """
        if {values[1] for values in self.values("heard")} == {hook_file}:
            return True
        ours = [checksum(event), hook_file, str(time.time())]
        self.add("heard", *ours)
        signers: set[str] = set()
        opened = 0.0
        for row in self._read():
            if row.fact != "heard" or row.values[0] != ours[0]:
                continue
            _, signer, at = row.values
            # A file that signs again has heard a new event.
            if signer in signers or float(at) - opened > _SAME_EVENT_SECONDS:
                signers, opened = set(), float(at)
            signers.add(signer)
            if row.values == ours:
                return len(signers) == 1
        return True

    def forget_old_ones(self) -> None:
        """Delete the logs of conversations that have been idle for a month."""
        folder = f"{LOCAL}/{_FOLDER}"
        with suppress(OSError, Refused):
            for name in files.names_in(self._checkout, folder):
                path = self._checkout.os_path(f"{folder}/{name}")
                if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                    os.unlink(path)

    def _read(self) -> list[Row]:
        rows = []
        for line in self._log.lines():
            with suppress(ValueError, TypeError):
                rows.append(Row(*json.loads(line)))
        return rows
