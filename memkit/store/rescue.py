"""Keeping text that git does not hold and must not commit: it was removed, or is not checked yet.

It lies in the git folder that all worktrees share, which `git add`, `git clean` and
`git worktree remove` leave alone. Where that is missing or read-only, it lies under `local/`,
as it did in earlier releases, until a later run can move it.
"""

import os
import posixpath
import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memkit.base import files, local
from memkit.base.checkout import LOCAL
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import KINDS, Store
from memkit.base.text import decode_loosely, with_newlines
from memkit.guard.screen import STRICT
from memkit.ledger import edit
from memkit.ledger.entry import Entry
from memkit.ledger.parse import parse
from memkit.store.project import Project
from memkit.store.transaction import Draft, transact

#: Text that was typed, and not stored.
EDITS = "edits"
#: Text that was removed.
PRUNED = "pruned"
#: Files as they were before `resolve` merged them anew.
BEFORE_RESOLVE = "before-resolve"
#: The name of a file under `PRUNED` that holds entries. Its group is their kind.
_SAVED_ENTRIES = rf"\d{{4}}-\d\d-\d\d-({'|'.join(KINDS)})[-0-9a-f]*\.md"


class SavedEntry(NamedTuple):
    #: As its store held it.
    entry: Entry
    saved_to: str
    #: When that file was last written.
    time: datetime


class Rescued(NamedTuple):
    #: None if the last commit has the text.
    saved_to: str | None = None
    warnings: tuple[str, ...] = ()


class Rescuer:
    """Saves the text that a draft removes, unless the last commit has it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._committed: dict[str, str] = {}

    def text(self, file: str, text: str) -> Rescued:
        """Save a part of `file`."""
        project = self._draft.project
        text = with_newlines(text).rstrip() + "\n"
        if file not in self._committed:
            self._committed[file] = _committed_text(project, file)
        if text in self._committed[file]:
            return Rescued()
        package = Store.of(file).package or ""
        name = f"{date.today()}-{posixpath.basename(file)}"
        copy = new_file(project, PRUNED, posixpath.join(package, name))
        self._draft.write(copy, text.encode())
        place = shown(project, copy)
        return Rescued(saved_to=place, warnings=tuple(on_saved_copy(text, place)))

    def file(self, file: str) -> Rescued:
        """Save the whole of a file that the draft deletes."""
        return self.text(file, decode_loosely(self._draft.before[file] or b""))


def folders(project: Project, kind: str) -> list[str]:
    """List the folders that may hold one kind of text. The one in git's folder is absolute."""
    return list(dict.fromkeys([local.of_the_clone(project, kind), f"{LOCAL}/{kind}"]))


def writable_folder(project: Project, kind: str) -> str:
    """Choose the folder for new text."""
    best = folders(project, kind)[0]
    path = project.path(best)
    for folder in (path, path.parent, path.parent.parent):
        if os.path.lexists(folder):
            return best if _can_write_in(folder) else f"{LOCAL}/{kind}"
    return f"{LOCAL}/{kind}"


def is_read_only(project: Project, file: str) -> bool:
    """Tell whether a file lies in git's folder, and this run may not change that."""
    return os.path.isabs(file) and not _can_write_in(project.path(file).parent)


def new_file(project: Project, kind: str, name: str) -> str:
    """Make up a file like `name` that no other writer has, since each worktree has its own lock."""
    stem, suffix = posixpath.splitext(name)
    return f"{writable_folder(project, kind)}/{stem}-{os.urandom(5).hex()}{suffix}"


def put(project: Project, file: str, text: str) -> None:
    """Write a file that `new_file` named, without waiting for the lock."""
    local.put_for_the_clone(project, file, text.encode(errors="replace"))


def shown(project: Project, file: str) -> str:
    """Name a file from the root, or in full if it lies outside this worktree."""
    return project.name(project.path(file)) or file


def on_saved_copy(text: str, copy: str) -> list[str]:
    """Warn if text that is being saved holds a secret."""
    if not any(item.is_secret for item in STRICT.findings(text)):
        return []
    return [f"the copy in {copy} holds a secret; git ignores it, but delete it when you can"]


def saved_entries(project: Project) -> list[SavedEntry]:
    """List the entries that have been saved, oldest first."""
    found = []
    for folder in folders(project, PRUNED):
        for file in _files_under(project, folder):
            package, name = posixpath.split(file.removeprefix(f"{folder}/"))
            match = re.fullmatch(_SAVED_ENTRIES, name)
            if match:
                found += _entries_saved_in(project, file, Store.at(package).file_of(match[1]))
    return sorted(found, key=_when_saved)


def forget(draft: Draft, entry: Entry) -> None:
    """Drop the copy of an entry that is back in a store, so `restore` cannot pick it later."""
    holders = {
        copy.saved_to for copy in saved_entries(draft.project) if copy.entry.text == entry.text
    }
    for file in holders:
        if is_read_only(draft.project, file):
            continue
        document = parse(decode_loosely(draft.read(file) or b""), entry.file)
        same = [other for other in document.entries if other.text == entry.text]
        if same:
            with suppress(Refused):
                rest = edit.remove(document, same).text
                draft.write(file, rest.encode() if rest else None)


def move_from_local(project: Project) -> list[str]:
    """Move rescued text to git's folder. Return a message for each folder that gained some.

    `local/` may be deleted at any moment. Text can be read there, so what cannot move stays.
    """
    movable = []
    messages = []
    for kind in (EDITS, PRUNED, BEFORE_RESOLVE):
        old_folder = f"{LOCAL}/{kind}"
        left = _files_under(project, old_folder)
        if not left:
            continue
        new_folder = writable_folder(project, kind)
        if new_folder != old_folder:
            movable += [(kind, file) for file in left]
            messages.append(describe_move(project, new_folder))
    if movable:
        times = transact(project, lambda draft: _plan_moves(draft, movable))
        for target, time in times.items():
            os.utime(project.path(target), (time, time))  # `restore` takes the latest copy.
    return messages


def describe_move(project: Project, new_folder: str) -> str:
    """Say that the files of one kind have left `local/`."""
    kind = posixpath.basename(new_folder)
    return f"moved what was in {LOCAL}/{kind}/ to {shown(project, new_folder)}/"


def _plan_moves(draft: Draft, movable: list[tuple[str, str]]) -> dict[str, float]:
    """Move each file, given with its kind. Return when each was last written, by its new name."""
    project = draft.project
    times = {}
    for kind, file in movable:
        with suppress(Refused):
            data = draft.read(file)
            if data is not None:
                target = new_file(project, kind, file.removeprefix(f"{LOCAL}/{kind}/"))
                times[target] = project.path(file).stat().st_mtime
                draft.write(target, data)
                draft.write(file, None)
    return times


def _can_write_in(folder: Path) -> bool:
    """Try it, since only an attempt shows what a sandbox allows."""
    probe = folder / f"{os.urandom(8).hex()}.tmp"
    try:
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _committed_text(project: Project, file: str) -> str:
    """Read a file from the last commit. It is empty if git cannot give it."""
    with suppress(GitFailed):
        if project.in_git:
            data = project.git.blob("HEAD", file) or b""
            return with_newlines(decode_loosely(data)) + "\n"
    return ""


def _files_under(project: Project, folder: str) -> list[str]:
    """List the files in a folder and below it. No symlink is followed."""
    found = []
    for name in files.names_in(project, folder):
        child = f"{folder}/{name}"
        path = project.path(child)
        if os.path.isfile(path) and not os.path.islink(path):
            found.append(child)
        else:
            found += _files_under(project, child)
    return found


def _entries_saved_in(project: Project, file: str, memory_file: str) -> list[SavedEntry]:
    try:
        time = datetime.fromtimestamp(project.path(file).stat().st_mtime).astimezone()
        text = decode_loosely(project.read(file) or b"")
    except (OSError, Refused):
        return []
    return [SavedEntry(entry, file, time) for entry in parse(text, memory_file).entries]


def _when_saved(copy: SavedEntry) -> tuple[str, datetime]:
    """Order by the day in the file's name first, since `forget` may write a file again."""
    day = posixpath.basename(copy.saved_to)[: len("YYYY-MM-DD")]
    return day, copy.time
