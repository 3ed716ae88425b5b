"""The locks that a writer holds: memkit's own, and the `mewkit` tool's where that is in use."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memkit.base import files, local
from memkit.base.checkout import HOME, Checkout
from memkit.base.errors import Refused

WAIT_SECONDS = 30
_POLL_SECONDS = 0.05
_MEWKIT_LOCKS = f"{HOME}/state/locks"
#: mewkit takes over a lock that is older than this.
_MEWKIT_STALE_SECONDS = 60


@contextmanager
def held(checkout: Checkout) -> Iterator[None]:
    """Hold every lock that a writer needs in this checkout."""
    with ExitStack() as stack:
        stack.enter_context(_our_lock(checkout))
        uses_mewkit = checkout.has(f"{HOME}/state") or checkout.has(f"{HOME}/.gitignore")
        if uses_mewkit:
            if not files.folder_exists(checkout, _MEWKIT_LOCKS):
                checkout.path(_MEWKIT_LOCKS).mkdir(parents=True, exist_ok=True)
            for kind in ("decisions", "gotchas"):
                path = checkout.path(f"{_MEWKIT_LOCKS}/memory-{kind}.lock")
                stack.enter_context(_mewkit_lock(path))
        yield


@contextmanager
def _our_lock(checkout: Checkout) -> Iterator[None]:
    """Hold memkit's own lock, which the system releases if this process dies.

    It lives in `local/` because some agent sandboxes make `.git` read-only.
    """
    import filelock  # noqa: PLC0415 - It is slow to load, and readers and dry runs take no lock.

    folder = Path(local.make_folder(checkout))
    lock = filelock.FileLock(folder / "lock", fallback_to_soft=False)
    while not lock.is_locked:
        last_turn = folder.stat().st_mtime_ns  # Each writer makes its workspace there.
        try:
            lock.acquire(timeout=WAIT_SECONDS, poll_interval=_POLL_SECONDS)
        except filelock.Timeout:
            if folder.stat().st_mtime_ns == last_turn:  # A queue that moves is worth waiting in.
                message = f"another writer held the lock for {WAIT_SECONDS} s; try again"
                raise Refused(message) from None
        except NotImplementedError:
            raise Refused("this file system has no file locks; use a local checkout") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _mewkit_lock(path: Path) -> Iterator[None]:
    """Hold mewkit's lock: a file that one writer creates, with its pid and the time in ms."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        with suppress(FileExistsError), path.open("xb") as stream:
            stream.write(f"{os.getpid()}\n{time.time_ns() // 1_000_000}\n".encode())
            break
        if _is_abandoned(path):
            path.unlink(missing_ok=True)
        elif time.monotonic() > deadline:
            raise Refused(f"mewkit held its lock for {WAIT_SECONDS} s; try again")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def _is_abandoned(path: Path) -> bool:
    """Tell whether the writer that made a mewkit lock has died, or has held it too long."""
    try:
        age = time.time() - path.lstat().st_mtime
    except (FileNotFoundError, PermissionError):  # It is gone, or Windows is deleting it.
        return False
    try:
        words = path.read_bytes().split()
        if not words:  # Its writer has only just made it, or was killed at that point.
            return age > 1
        if os.name == "posix":  # On Windows this would end the process.
            os.kill(int(words[0]), 0)
    except (ProcessLookupError, ValueError, OverflowError):
        return True
    except FileNotFoundError:
        return False
    except PermissionError:  # Another user's file or process.
        pass
    return age > _MEWKIT_STALE_SECONDS
