"""Saving text that is about to be removed and that git does not hold."""

from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from memkit.base.checkout import LOCAL
from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.base.text import decode_loosely, with_newlines
from memkit.base.transaction import Draft
from memkit.guard.screen import STRICT


class Rescued(NamedTuple):
    #: None if the last commit has the text.
    saved_to: str | None = None
    warnings: tuple[str, ...] = ()


class Rescuer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._committed = cache(self._read_committed)

    def text(self, file: str, text: str) -> Rescued:
        """Save a part of `file`."""
        text = with_newlines(text).rstrip() + "\n"
        if text in self._committed(file):
            return Rescued()
        copy = f"{LOCAL}/pruned/{date.today()}-{file.rpartition('/')[2]}"
        earlier = self._draft.read(copy)
        self._draft.write(copy, (earlier + b"\n" if earlier else b"") + text.encode())
        return Rescued(copy, tuple(on_saved_copy(text, copy)))

    def file(self, file: str) -> Rescued:
        """Save the whole of a file that the draft deletes."""
        return self.text(file, decode_loosely(self._draft.before[file] or b""))

    def _read_committed(self, file: str) -> str:
        with suppress(GitFailed):
            if self._draft.checkout.in_git:
                data = Git(self._draft.checkout).blob("HEAD", file) or b""
                return with_newlines(decode_loosely(data)) + "\n"
        return ""


def on_saved_copy(text: str, copy: str) -> list[str]:
    """A warning, if text that is being saved under `local/` holds a secret."""
    if not any(item.is_secret for item in STRICT.findings(text)):
        return []
    return [f"the copy in {copy} holds a secret; git ignores it, but delete it when you can"]
