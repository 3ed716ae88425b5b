"""The only writer of what must last: locked, atomic and durable."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memkit.base import files, local, tracking
from memkit.base.checkout import DRAFTS, HOME, LOCAL, SHARED, SKILLS
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import Store, home_of, store_folder
from memkit.ledger.entry import Document
from memkit.store import locks, stores
from memkit.store.project import Contents, Project, load

#: Windows says "access denied" or "sharing violation" of a file that a reader has open.
_IN_USE = (5, 32)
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
        """Read a file as it will be. If it changes on disk meanwhile, the plan runs again."""
        if name not in self.before:
            self.before[name] = self.project.read(name)
        return self.after.get(name, self.before[name])

    def write(self, name: str, data: bytes | None) -> None:
        """Plan new contents for a file; None deletes it."""
        if data is not None and len(data) > files.MAX_FILE_BYTES:
            raise Refused(f"{name} would be larger than 8 MiB; a person needs to prune it")
        self.read(name)
        self.after[name] = data

    def open(self, *stores: Store) -> Contents:
        """Read stores in order to change them. Any damage is refused."""
        contents = load(self, stores)
        if contents.damage:
            raise contents.damage[0]
        return contents

    def save(self, document: Document) -> None:
        """Plan new contents for a memory file. That of a shared store is refused."""
        Store.of(document.file).require_writable()
        self.write(document.file, document.text.encode())

    def shrinks(self, name: str) -> bool:
        return len(self.after[name] or b"") < len(self.before[name] or b"")

    @property
    def changed(self) -> list[str]:
        """List the files to store, in an order that loses nothing if the writer is killed.

        Rescued text is stored first. Files that shrink come after those that grow, a shared copy
        after the files that hide its entries, and files are deleted last.
        """
        names = [name for name, data in self.after.items() if data != self.before[name]]
        return sorted(names, key=self._turn)

    def _turn(self, name: str) -> tuple[bool, ...]:
        is_deleted = self.after[name] is None
        is_lasting = _is_in_checkout(name) and not _is_local(name)
        is_copy = name.startswith(f"{SHARED}/")
        return is_deleted, is_lasting, is_copy, self.shrinks(name)


def transact(project: Project, plan: Callable[[Draft], T], *, dry_run: bool = False) -> T:
    """Run `plan` under the lock and store what it drafted.

    Editors do not take the lock, and `git clean` deletes it. So `plan` runs again if a file that
    it read has changed, or its workspace has gone, by the time its replacement is ready.
    """
    if dry_run:
        return _run_plan(Draft(project), plan)
    try:
        for _ in range(_ATTEMPTS):
            with (
                suppress(FileNotFoundError),
                locks.held(project),
                _workspace(project) as workspace,
            ):
                draft = Draft(project)
                result = _run_plan(draft, plan)
                if _commit(draft, workspace):
                    _keep_together(draft)
                    _record_new_stores(draft)
                    return result
    except OSError as error:
        raise Refused(f"cannot write: {error.strerror or error}; {_advice(error)}") from error
    raise Refused("another program keeps changing the same files; try again when it is done")


def _advice(error: OSError) -> str:
    if getattr(error, "winerror", None) in _IN_USE:
        return "close any program that has the file open, or check its permissions, and try again"
    return "check free space and permissions"


def _run_plan(draft: Draft, plan: Callable[[Draft], T]) -> T:
    """Run `plan`. It is refused if it took a file that the checkout hides for a missing one."""
    try:
        return plan(draft)
    finally:
        tracking.require_present(draft.project, _possibly_hidden(draft))


def _possibly_hidden(draft: Draft) -> list[str]:
    """List the root's folder if the plan read in it, and each other file that it found missing."""
    reads_home = False
    missing = []
    for name, data in draft.before.items():
        if _is_local(name):
            continue
        if name.startswith(f"{HOME}/"):
            reads_home = True
        elif data is None and _is_in_checkout(name):
            missing.append(name)
    return [HOME, *missing] if reads_home else missing


@contextmanager
def _workspace(project: Project) -> Iterator[Path]:
    """Make a folder for staged files that no other writer has.

    Removing the others clears up after a killed writer. It also stops one whose lock file was
    deleted, and who could otherwise replace a file that this writer has read.
    """
    workspace = Path(local.make_folder(project), f"write-{os.urandom(8).hex()}")
    workspace.mkdir()
    try:
        for other in set(workspace.parent.glob("write-*")) - {workspace}:
            _remove(other)
        yield workspace
    finally:
        _remove(workspace)


def _commit(draft: Draft, workspace: Path) -> bool:
    """Store a draft, or return False if it is out of date."""
    project = draft.project
    scratch = {}
    for number, name in enumerate(draft.changed):
        if _is_in_checkout(name):
            scratch[name] = workspace / str(number)
        else:  # A rename cannot cross file systems, and the hooks of a worktree may be on another.
            scratch[name] = project.path(f"{name}.memkit")
    try:
        for name, temporary in scratch.items():
            _stage(project, name, draft.after[name], temporary)
            if name in draft.executable and draft.before[name] is None:
                temporary.chmod(0o755)
        if any(project.read(name) != data for name, data in draft.before.items()):
            return False
        _swap_all(draft, scratch)
        return True
    finally:
        for temporary in scratch.values():
            with suppress(OSError):
                temporary.unlink()


def _keep_together(draft: Draft) -> None:
    """Stage a new file if text left a tracked one for it, or `git commit -a` would lose it."""
    ours = []
    for name in draft.changed:
        if _is_in_checkout(name) and home_of(name) and not _is_local(name):
            ours.append(name)
    with_lessons = [name for name in ours if _holds_lessons(draft, name)]
    if len(ours) < 2 or not with_lessons or not any(map(draft.shrinks, ours)):
        return
    git = draft.project.git
    with suppress(GitFailed):  # Outside git, or in a sandbox. A command's warnings then say so.
        committed = {item.name for item in git.tree("HEAD", ours)}
        new = [name for name in with_lessons if name not in committed]
        if not new:
            return
        indexed = {item.name for item in git.index(ours)}
        if committed or any(map(draft.shrinks, indexed)):
            present = {name for name in new if draft.after[name] is not None} - git.ignored(new)
            git.stage([name for name in new if name in indexed or name in present])


def _record_new_stores(draft: Draft) -> None:
    """Let hooks know of a package's store before git does."""
    for name in draft.changed:
        if draft.before[name] is None and Store.of(name).package:
            stores.record_new(draft.project, Store.of(name))


def _holds_lessons(draft: Draft, name: str) -> bool:
    """Tell whether a file is a store's, or is a draft or a skill that this change makes."""
    if store_folder(name):
        return True
    return draft.before[name] is None and name.startswith((f"{DRAFTS}/", f"{SKILLS}/"))


def _is_in_checkout(name: str) -> bool:
    return not os.path.isabs(name)


def _is_local(name: str) -> bool:
    return name.startswith(f"{LOCAL}/")


def _stage(project: Project, name: str, data: bytes | None, temporary: Path) -> None:
    """Put `data` on disk at `temporary`, with the permissions of the file that it replaces."""
    target = project.path(name)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise Refused(f"{name} is read-only; make it writable")
    temporary.unlink(missing_ok=True)
    if data is None:
        return
    if not _is_in_checkout(name):
        _make_folder(temporary.parent)
    with temporary.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if mode is not None:
        temporary.chmod(mode)


def _swap_all(draft: Draft, scratch: dict[str, Path]) -> None:
    """Swap every staged file in. If one fails, put back those that went before it."""
    project = draft.project
    done: list[str] = []
    try:
        for name, temporary in scratch.items():
            _swap(project, name, None if draft.after[name] is None else temporary)
            done.append(name)
    except OSError:
        for name in reversed(done):
            local.make_folder(project)
            _make_folder(scratch[name].parent)
            _stage(project, name, draft.before[name], scratch[name])
            _swap(project, name, None if draft.before[name] is None else scratch[name])
        raise


def _swap(project: Project, name: str, replacement: Path | None) -> None:
    """Put a staged file in its place. With no replacement, delete the file."""
    target = project.path(name)
    if replacement:
        _make_folder(target.parent)
        files.replace(replacement, target)
    else:
        target.unlink(missing_ok=True)
        if name.startswith(f"{HOME}/"):
            with suppress(OSError):  # Folders of ours that this leaves empty go too.
                os.removedirs(target.parent)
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


def _remove(folder: Path) -> None:
    import shutil  # noqa: PLC0415 - It loads three compression libraries, and readers need none.

    shutil.rmtree(folder, ignore_errors=True)
