"""Reading files without following symlinks, and writing disposable ones.

What must last is written by `store/transaction.py`.
"""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memkit.base.checkout import Checkout, from_os, to_os
from memkit.base.errors import Refused, Unreadable

MAX_FILE_BYTES = 8 * 1024 * 1024
TOO_LARGE = "is larger than 8 MiB; split it or move it away"
A_SYMLINK = "is a symlink, which memkit does not follow; put the real thing in its place"
_RETRIES_ON_WINDOWS = 40

AnyPath = str | os.PathLike[str]


def read(checkout: Checkout, name: str) -> bytes | None:
    """Read a regular file. Return None if there is none."""
    if not folder_exists(checkout, name.rpartition("/")[0]):
        return None
    return _read(checkout.os_path(name), name)


def read_folder(checkout: Checkout, folder: str, suffix: str) -> dict[str, bytes | Unreadable]:
    """Read each file with this suffix. Give its bytes, or why there are none, by its name."""
    found: dict[str, bytes | Unreadable] = {}
    path = checkout.os_path(folder)
    for name in names_in(checkout, folder):
        if not name.endswith(suffix):
            continue
        file = f"{folder}/{name}"
        try:
            data = _read(f"{path}/{to_os(name)}", file)
            if data is not None:
                found[file] = data
        except Unreadable as error:
            found[file] = error
    return found


def folder_exists(checkout: Checkout, name: str) -> bool:
    """Tell whether a folder is there. Refuse a symlink, which could lead out of the project."""
    if not name:
        return True
    if not folder_exists(checkout, name.rpartition("/")[0]):
        return False
    try:
        mode = os.lstat(checkout.os_path(name)).st_mode
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Unreadable(name, f"cannot be read: {error.strerror}") from error
    if stat.S_ISLNK(mode):
        raise Unreadable(name, A_SYMLINK)
    if not stat.S_ISDIR(mode):
        raise Unreadable(name, "is not a folder; move it away")
    return True


def names_in(checkout: Checkout, folder: str) -> list[str]:
    """List what a folder holds. If that fails the list is empty, and `validate` says why."""
    with suppress(OSError, Unreadable):
        if folder_exists(checkout, folder):
            return sorted(map(from_os, os.listdir(checkout.os_path(folder))))
    return []


def replace_scratch(path: AnyPath, data: bytes) -> None:
    """Replace a file that no other writer shares and that need not outlive a crash."""
    with scratch_beside(path) as temporary:
        with open(temporary, "wb") as stream:
            stream.write(data)
        replace(temporary, path)


@contextmanager
def scratch_beside(path: AnyPath) -> Iterator[str]:
    """Make up a name in the same folder. Whatever still has that name afterwards is deleted."""
    temporary = os.path.join(os.path.dirname(path), f"{os.urandom(8).hex()}.tmp")
    try:
        yield temporary
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def move(source: AnyPath, target: AnyPath) -> None:
    """Rename something that memkit does not read, such as a compiled hook or a symlink."""
    try:
        os.rename(source, target)
    except OSError as error:
        raise Refused(f"cannot rename {source}: {error.strerror}") from error


def replace(temporary: AnyPath, target: AnyPath) -> None:
    """Call `os.replace`. Retry on Windows, which refuses while a reader has the file open."""
    if os.name == "nt":
        for _ in range(_RETRIES_ON_WINDOWS):
            with suppress(PermissionError):
                os.replace(temporary, target)
                return
            time.sleep(0.05)
    os.replace(temporary, target)


def _read(path: str, name: str) -> bytes | None:
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            raise Unreadable(name, A_SYMLINK)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(name, "is not a regular file; move it away")
        if status.st_size > MAX_FILE_BYTES:
            raise Unreadable(name, TOO_LARGE)
        with open(path, "rb", buffering=0) as stream:
            return stream.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(name, f"cannot be read: {error.strerror}") from error
