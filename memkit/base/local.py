"""The disposable files under `.meowkit/local/`: caches and logs.

memkit gives the same answers without them, so a read-only checkout is no error here.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from memkit import __version__
from memkit.base import files
from memkit.base.checkout import HOME, LOCAL, MEMORY, Checkout, from_os, stamp
from memkit.base.errors import Refused
from memkit.base.text import checksum


def make_folder(checkout: Checkout, name: str = LOCAL) -> str:
    """Make `local/`, or a folder in it, after making sure that git ignores it."""
    if not files.folder_exists(checkout, name):
        os.makedirs(checkout.os_path(name), exist_ok=True)
    if not files.read(checkout, f"{LOCAL}/.gitignore"):
        files.replace_scratch(checkout.os_path(f"{LOCAL}/.gitignore"), b"*\n")
    return checkout.os_path(name)


def put(checkout: Checkout, name: str, data: bytes) -> None:
    """Replace a file under `local/`, atomically but with no lock and no sync."""
    make_folder(checkout, name.rpartition("/")[0])
    files.replace_scratch(checkout.os_path(name), data)


def of_the_clone(checkout: Checkout, name: str) -> str:
    """Name a place for what is not disposable, and not for git: git's folder, if there is one."""
    if not checkout.in_git:
        return f"{LOCAL}/{name}"
    git_folder = from_os(checkout.common_git_folder().replace(os.sep, "/"))
    return f"{git_folder}/memkit/{name}"


def put_for_the_clone(checkout: Checkout, file: str, data: bytes) -> None:
    """Do as `put`, for a file that may lie in git's folder."""
    if file.startswith(f"{LOCAL}/"):
        make_folder(checkout, file.rpartition("/")[0])
    os.makedirs(os.path.dirname(checkout.os_path(file)), exist_ok=True)
    files.replace_scratch(checkout.os_path(file), data)


class Cache:
    """Answers that take long to work out, one file for each key. Keys are stored as text."""

    def __init__(self, checkout: Checkout, folder: str, version: str) -> None:
        """`version` must change whenever the same key would get another answer."""
        self._checkout = checkout
        self._folder = f"{LOCAL}/{folder}"
        self._version = version

    def get(self, key: str) -> bytes | None:
        """Return None if there is no answer, or if it is damaged or from another version."""
        with suppress(Refused):
            stored = files.read(self._checkout, self._file(key)) or b""
            header, _, data = stored.partition(b"\n")
            if header == self._header(key, data):
                return data
        return None

    def put(self, key: str, data: bytes) -> None:
        with suppress(OSError, Refused):
            put(self._checkout, self._file(key), self._header(key, data) + b"\n" + data)

    def _file(self, key: str) -> str:
        return f"{self._folder}/{checksum(key)}"

    def _header(self, key: str, data: bytes) -> bytes:
        """Name the key too, since two keys may share a file."""
        return ascii((__version__, self._version, key, checksum(data))).encode()


def for_gits_index(checkout: Checkout) -> Cache:
    """Give a cache that holds until git's index changes."""
    return Cache(checkout, "git", stamp(checkout.gits_index()))


def of_gits_index(checkout: Checkout, question: str, ask: Callable[[], list[str]]) -> list[str]:
    """Give git's answer to a question about its index. Ask only if that has changed since."""
    cache = for_gits_index(checkout)
    known = cache.get(question)
    if known is not None:
        return known.decode(errors="surrogateescape").split("\0")[:-1]
    answer = ask()
    if checkout.has(HOME if answer else MEMORY):  # Asking leaves no trace where memkit is unused.
        text = "".join(f"{item}\0" for item in answer)
        cache.put(question, text.encode(errors="surrogateescape"))
    return answer


class Log:
    """Lines that parallel processes append. One small append needs no lock."""

    def __init__(self, checkout: Checkout, name: str) -> None:
        self._checkout = checkout
        self._file = f"{LOCAL}/{name}"

    def append(self, line: str) -> None:
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
        with suppress(OSError, Refused):
            make_folder(self._checkout, self._file.rpartition("/")[0])
            with open(os.open(self._checkout.os_path(self._file), flags, 0o666), "ab") as log:
                log.write(f"{line}\n".encode())

    def lines(self) -> list[str]:
        try:
            data = files.read(self._checkout, self._file) or b""
        except Refused:
            return []
        return data.decode(errors="replace").splitlines()
