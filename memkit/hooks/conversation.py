"""What one conversation has been shown: a disposable log, which hooks append to with no lock."""

import os
import time
import zlib
from contextlib import suppress
from itertools import takewhile

from memkit.base import files
from memkit.base.checkout import HOME, LOCAL, Checkout
from memkit.base.errors import Refused

_FOLDER = f"{LOCAL}/conversations"
_QUIET_PROMPTS = 10
_KEPT_SECONDS = 30 * 86400


def digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


class Conversation:
    def __init__(self, checkout: Checkout, name: str) -> None:
        self._checkout = checkout
        self._file = f"{_FOLDER}/{digest(name)}"
        self._rows = self._read()

    def _read(self) -> list[list[str]]:
        with suppress(Refused):
            text = (files.read(self._checkout, self._file) or b"").decode(errors="replace")
            return [row for line in text.splitlines() if len(row := line.split()) == 3]
        return []

    def add(self, kind: str, *values: str) -> None:
        rows = [[kind, value, str(os.getpid())] for value in values]
        self._rows += rows
        if rows and self._checkout.has(HOME):  # A hook never starts a store.
            with suppress(OSError, Refused):
                data = "".join(" ".join(row) + "\n" for row in rows).encode()
                files.append_local(self._checkout, self._file, data)

    def values(self, kind: str) -> list[str]:
        return [value for row_kind, value, _ in self._rows if row_kind == kind]

    def _recent(self) -> dict[str, str]:
        """What was shown since the last compaction and within ten prompts, and by which process."""
        shown: dict[str, str] = {}
        prompts = 0
        for kind, value, process in reversed(self._rows):
            prompts += kind == "prompt"
            if kind == "compacted" or prompts > _QUIET_PROMPTS:
                break
            if kind == "shown":
                shown[value] = process
        return shown

    def unseen(self, names: list[str]) -> list[str]:
        recent = self._recent()
        return [name for name in dict.fromkeys(names) if name not in recent]

    def claim(self, names: list[str]) -> list[str]:
        """Mark these as shown, and return those that a parallel hook did not take first."""
        if not names:
            return []
        self.add("shown", *names)
        self._rows = self._read() or self._rows
        owners = self._recent()
        return [name for name in names if owners.get(name, str(os.getpid())) == str(os.getpid())]

    def take_waiting(self) -> list[str]:
        """What came up at a moment when the host could not deliver it."""
        latest = takewhile(lambda row: row[0] != "delivered", reversed(self._rows))
        topics = [value for kind, value, _ in latest if kind == "waiting"][::-1]
        if topics:
            self.add("delivered", "-")
        return topics

    def forget_old_ones(self) -> None:
        with suppress(OSError, Refused):
            exists = files.folder_exists(self._checkout, _FOLDER)
            for log in self._checkout.path(_FOLDER).iterdir() if exists else ():
                if time.time() - log.stat().st_mtime > _KEPT_SECONDS:
                    log.unlink()
