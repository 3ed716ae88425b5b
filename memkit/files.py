"""Careful reads, and the only writer: locked, atomic and durable."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memkit.errors import Refused, Unreadable
from memkit.project import LOCAL, Project, from_os, to_os

MAX_FILE_BYTES = 8 * 1024 * 1024
TOO_LARGE = "is larger than 8 MiB; split it or move it away"
A_SYMLINK = "is a symlink, which memkit does not follow; put the real thing in its place"
LOCK_SECONDS = 30
_ATTEMPTS = 5

T = TypeVar("T")


def read(project: Project, name: str) -> bytes | None:
    """The bytes of a regular file, or None if there is none."""
    if not folder_exists(project, name.rpartition("/")[0]):
        return None
    return _read(str(project.path(name)), name)


def read_folder(project: Project, folder: str, suffix: str) -> dict[str, bytes | Unreadable]:
    """By name, the bytes of each file with this suffix, or why there are none."""
    found: dict[str, bytes | Unreadable] = {}
    path = str(project.path(folder))
    for name in (name for name in names_in(project, folder) if name.endswith(suffix)):
        file = f"{folder}/{name}"
        try:
            if (data := _read(f"{path}/{to_os(name)}", file)) is not None:
                found[file] = data
        except Unreadable as error:
            found[file] = error
    return found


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


def folder_exists(project: Project, name: str) -> bool:
    """Whether the folder is there. A cloned symlink must not lead memkit out of the project."""
    if not name:
        return True
    if not folder_exists(project, name.rpartition("/")[0]):
        return False
    try:
        mode = project.path(name).lstat().st_mode
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Unreadable(name, f"cannot be read: {error.strerror}") from error
    if stat.S_ISLNK(mode):
        raise Unreadable(name, A_SYMLINK)
    if not stat.S_ISDIR(mode):
        raise Unreadable(name, "is not a folder; move it away")
    return True


def names_in(project: Project, folder: str) -> list[str]:
    """What a folder holds. Nothing, if it cannot be listed; `validate` says why."""
    with suppress(OSError, Unreadable):
        if folder_exists(project, folder):
            return sorted(map(from_os, os.listdir(project.path(folder))))
    return []


def local_folder(project: Project, name: str = LOCAL) -> Path:
    """Make `local/`, or a folder in it, after making sure that git ignores it."""
    if not folder_exists(project, name):
        project.path(name).mkdir(parents=True, exist_ok=True)
    if not read(project, f"{LOCAL}/.gitignore"):
        project.path(f"{LOCAL}/.gitignore").write_bytes(b"*\n")
    return project.path(name)


def append_local(project: Project, name: str, data: bytes) -> None:
    """Add to a disposable log under `local/`. One small append needs no lock."""
    local_folder(project, name.rpartition("/")[0])
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
    with open(os.open(project.path(name), flags, 0o666), "ab") as log:
        log.write(data)


def put_local(project: Project, name: str, data: bytes) -> None:
    """Replace a disposable file under `local/`, atomically but with no lock and no sync."""
    local_folder(project, name.rpartition("/")[0])
    replace_scratch(project.path(name), data)


def replace_scratch(path: Path, data: bytes) -> None:
    """Replace a file that no other writer shares and that need not outlive a crash."""
    temporary = path.with_name(f"{os.urandom(8).hex()}.tmp")
    try:
        temporary.write_bytes(data)
        _replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    """Rename something that memkit does not read, such as a compiled hook or a symlink."""
    try:
        source.rename(target)
    except OSError as error:
        raise Refused(f"cannot rename {source}: {error.strerror}") from error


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
            self.before[name] = read(self.project, name)
        return self.after.get(name, self.before[name])

    def write(self, name: str, data: bytes | None) -> None:
        """Plan new contents for a file; None deletes it."""
        if data is not None and len(data) > MAX_FILE_BYTES:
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

    lock = filelock.FileLock(local_folder(project) / "lock", fallback_to_soft=False)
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
        if any(read(project, name) != data for name, data in draft.before.items()):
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
        _replace(temporary, target)
    _sync_folder(target.parent)


def _replace(temporary: Path, target: Path) -> None:
    """Windows refuses to replace a file while a reader or a virus scanner has it open."""
    for _ in range(40 if os.name == "nt" else 0):
        with suppress(PermissionError):
            os.replace(temporary, target)
            return
        time.sleep(0.05)
    os.replace(temporary, target)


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
