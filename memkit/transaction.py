"""The only writer of what must last: locked, atomic and durable."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memkit import files
from memkit.errors import Refused
from memkit.project import LOCAL, Project

LOCK_SECONDS = 30
_ATTEMPTS = 5

T = TypeVar("T")


class Draft:
    """Changes that are not on disk yet, and the contents that they were based on."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.before: dict[str, bytes | None] = {}
        self.after: dict[str, bytes | None] = {}
        #: Which of the files, if they are new, should be programs.
        self.executable: set[str] = set()

    def read(self, name: str) -> bytes | None:
        if name not in self.before:
            self.before[name] = files.read(self.project, name)
        return self.after.get(name, self.before[name])

    def write(self, name: str, data: bytes | None) -> None:
        """Plan new contents for a file; None deletes it."""
        if data is not None and len(data) > files.MAX_FILE_BYTES:
            raise Refused(f"{name} would be larger than 8 MiB; a person needs to prune it")
        self.read(name)
        self.after[name] = data

    @property
    def changed(self) -> list[str]:
        return [name for name, data in self.after.items() if data != self.before[name]]


def transact(project: Project, plan: Callable[[Draft], T], *, dry_run: bool = False) -> T:
    """Run `plan` under the lock and store what it drafted.

    Editors do not take the lock, so `plan` runs again if a file that it read has changed by
    the time its replacement is ready.
    """
    if dry_run:
        return plan(Draft(project))
    try:
        with _locked(project):
            for _ in range(_ATTEMPTS):
                draft = Draft(project)
                result = plan(draft)
                if _commit(draft):
                    return result
    except OSError as error:
        cause = error.strerror or error
        raise Refused(f"cannot write: {cause}; check free space and permissions") from error
    raise Refused("another program keeps changing the same file; try again when it is done")


@contextmanager
def _locked(project: Project) -> Iterator[None]:
    """Hold a lock that the system releases if this process dies.

    It lives in `local/` because some agent sandboxes make `.git` read-only.
    """
    import filelock

    lock = filelock.FileLock(files.local_folder(project) / "lock", fallback_to_soft=False)
    try:
        lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.02)
    except filelock.Timeout:
        raise Refused(f"another writer held the lock for {LOCK_SECONDS} s; try again") from None
    except NotImplementedError:
        raise Refused("this file system has no file locks; use a local checkout") from None
    try:
        yield
    finally:
        lock.release()


def _commit(draft: Draft) -> bool:
    """Store a draft, or return False if it is out of date."""
    project = draft.project
    # Fixed names: the next writer reuses whatever a killed one left behind.
    scratch = {
        name: project.path(f"{LOCAL}/write-{number}.tmp" if _is_nearby(name) else f"{name}.memkit")
        for number, name in enumerate(draft.changed)
    }
    try:
        for name, temporary in scratch.items():
            _stage(project, name, draft.after[name], temporary)
            if name in draft.executable and draft.before[name] is None:
                temporary.chmod(0o755)
        if any(files.read(project, name) != data for name, data in draft.before.items()):
            return False
        _swap_all(draft, scratch)
        return True
    finally:
        for temporary in scratch.values():
            with suppress(OSError):
                temporary.unlink()


def _is_nearby(name: str) -> bool:
    """A rename cannot cross file systems, and the hooks of a worktree may be on another."""
    return not os.path.isabs(name)


def _stage(project: Project, name: str, data: bytes | None, temporary: Path) -> None:
    """Put `data` on disk at `temporary`, with the permissions of the file that it replaces."""
    target = project.path(name)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise Refused(f"{name} is read-only; make it writable")
    temporary.unlink(missing_ok=True)
    if data is None:
        return
    _make_folder(temporary.parent)
    with temporary.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if mode is not None:
        temporary.chmod(mode)


def _swap_all(draft: Draft, scratch: dict[str, Path]) -> None:
    """Swap every staged file in. If one fails, put back those that went before it."""
    done: list[str] = []
    try:
        for name, temporary in scratch.items():
            _swap(temporary, draft.project.path(name))
            done.append(name)
    except OSError:
        for name in reversed(done):
            _stage(draft.project, name, draft.before[name], scratch[name])
            _swap(scratch[name], draft.project.path(name))
        raise


def _swap(temporary: Path, target: Path) -> None:
    if not temporary.exists():
        target.unlink()
        with suppress(OSError):  # Folders that this leaves empty go too.
            os.removedirs(target.parent)
    else:
        _make_folder(target.parent)
        files.replace(temporary, target)
    _sync_folder(target.parent)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows and some file systems cannot, and the rename stands."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
