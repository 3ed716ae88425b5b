"""Merging after git has stopped at a conflict, and settling the conflicts that a person names."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypedDict

from memkit.base.errors import Refused, Unreadable
from memkit.base.layout import Store
from memkit.base.text import (
    decode_stored,
    in_style_of,
    lines,
    newline_of,
    normalised,
    with_newlines,
)
from memkit.guard.screen import redacted, safe_message, shown_name
from memkit.ledger.parse import parse
from memkit.merge import driver, moves
from memkit.merge.driver import Disagreement, is_task, marked_in
from memkit.note.replacing import follow_new_ids
from memkit.store import faults, rescue
from memkit.store.project import Project
from memkit.store.stores import holding, is_memory_file
from memkit.store.transaction import Draft, transact
from memkit.tasks import task
from memkit.threeway import conflicts
from memkit.threeway.conflicts import Conflict


class DisagreementJson(TypedDict):
    id: str
    file: str
    title: str
    detail: str


class ResolutionJson(TypedDict):
    staged: list[str]
    conflicts: list[DisagreementJson]


class Resolution(NamedTuple):
    staged: list[str]
    conflicts: list[Disagreement]
    warnings: list[str]

    def as_json(self) -> ResolutionJson:
        left = [
            DisagreementJson(id=item.id, file=item.file, title=item.title, detail=item.detail)
            for item in self.conflicts
        ]
        return {"staged": self.staged, "conflicts": left}


def resolve(project: Project, ours: Sequence[str] = (), theirs: Sequence[str] = ()) -> Resolution:
    """Merge each conflicted file, settle the named conflicts, and stage what is whole."""
    if not project.in_git:
        raise Refused("resolve finishes a merge, so run it in a git repository")
    unmerged = set(project.git.unmerged())
    memory_files: list[str] = []
    for store in dict.fromkeys(project.stores() + holding(unmerged)):
        if not store.read_only:
            memory_files += store.files

    result = transact(
        project, lambda draft: _Resolver(draft, unmerged, memory_files).resolve(ours, theirs)
    )
    if not result.conflicts:
        for file in _keep_replaced(project):
            if file not in result.staged:
                result.staged.append(file)
    project.git.stage(result.staged)
    result.warnings.extend(moves.crossings(project))
    return result


class _Resolver:
    """One attempt at `resolve`, in a draft."""

    def __init__(self, draft: Draft, unmerged: set[str], memory_files: list[str]) -> None:
        self._draft = draft
        self._project = draft.project
        self._unmerged = unmerged
        #: The memory files whose conflicts are reported. A package's is among them only if it has
        #: one, so that a damaged package holds nobody up.
        self._watched = [file for file in memory_files if self._may_have_conflict(file)]
        #: The rest. They matter only because an entry may have moved to any store.
        self._bystanders = [file for file in memory_files if file not in self._watched]
        #: Each open file as the working tree has it, and as the merge stands.
        self._before: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        self._moved = moves.MovedEntries(self._project, self._texts)
        self._result = Resolution(staged=[], conflicts=[], warnings=[])

    def resolve(self, ours: Sequence[str], theirs: Sequence[str]) -> Resolution:
        self._warn_of_shared_copies()
        self._merge_files()
        self._open_bystanders()
        for file in sorted(self._unmerged.intersection(self._watched)):
            while self._follow_one_move(file):
                pass
        for name in ours:
            self._settle(name, take_ours=True)
        for name in theirs:
            self._settle(name, take_ours=False)
        for file in self._texts:
            self._store(file)
        return self._result

    def _may_have_conflict(self, file: str) -> bool:
        store = Store.of(file)
        if file in self._unmerged or not store.package:
            return True
        text = self._project.load([store]).texts[file]
        return any(faults.conflicts_in(text, file))

    def _warn_of_shared_copies(self) -> None:
        for store in holding(self._unmerged):
            if store.read_only:
                self._result.warnings.append(
                    f"{shown_name(store.folder)} is a copy, so it is not merged; keep either side"
                    " of its pin in the settings, then have a person run `memkit shared update`"
                )

    def _merge_files(self) -> None:
        for file in self._watched:
            self._open(file)
        for file in sorted(self._unmerged):
            if file in self._watched:
                self._texts[file] = self._merge_again(file, self._texts[file])
            else:
                self._merge_task(file)

    def _open_bystanders(self) -> None:
        for file in self._bystanders:
            if self._project.has(file):
                with suppress(Unreadable):
                    self._open(file)

    def _open(self, file: str) -> None:
        text = self._read(file)
        self._before[file] = text
        self._texts[file] = text

    def _read(self, file: str) -> str:
        return decode_stored(self._draft.read(file) or b"", file)

    def _merge_task(self, file: str) -> None:
        """Merge a task. Report a damaged one or any other file, which holds nothing else up."""
        detail = "settle it by hand"
        try:
            if is_task(file):
                text = self._merge_again(file, self._read(file))
                if not marked_in(text):
                    _require_usable(text, file)
                self._texts[file] = text
                return
        except Refused as error:
            detail = safe_message(str(error).removeprefix(f"{file} "))
        self._result.conflicts.append(
            Disagreement(id="-", file=redacted(file), title="the file", detail=detail)
        )

    def _merge_again(self, file: str, text: str) -> str:
        """Merge a file anew from the index, unless memkit or a person made its working `text`."""
        stages = (moves.BASE_STAGE, moves.OUR_STAGE, moves.THEIR_STAGE)
        versions = [self._project.git.blob(stage, file) or b"" for stage in stages]
        marker_lines = [marker.line for marker in faults.conflicts_in(text, file)]
        has_only_our_markers = len(marker_lines) == 2 * len(marked_in(text))
        if has_only_our_markers and not _is_one_side(text, versions):
            return text
        merged = driver.merge_file(self._project, file, versions).text
        if _has_own_lines(text, versions, marker_lines):
            self._rescue(file, text)
        return with_newlines(merged, newline_of(text))

    def _rescue(self, file: str, text: str) -> None:
        name = posixpath.join(Store.of(file).package or "", posixpath.basename(file))
        saved = rescue.new_file(self._project, rescue.BEFORE_RESOLVE, name)
        self._draft.write(saved, text.encode())
        place = rescue.shown(self._project, saved)
        self._result.warnings.append(
            f"{file} had edits made since the conflict; that version is in {place}"
        )

    def _follow_one_move(self, file: str) -> bool:
        """Take one stranded edit to where its entry went. Return False if none can follow."""
        for conflict in marked_in(self._texts[file]):
            stranded = self._moved.stranded(file, conflict)
            entry = stranded.merged() if stranded else None
            if stranded and entry:
                stranded.put(entry, self._texts)
                self._choose_side(file, [conflict], take_ours=stranded.ours_moved)
                return True
        return False

    def _settle(self, name: str, *, take_ours: bool) -> None:
        """Settle the conflict with this name. A moved entry stays moved, whichever side wins."""
        file, group = driver.find_conflict(self._texts, name)
        stranded = self._stranded_among(file, group)
        if stranded:
            stranded.put(stranded.chosen(take_ours=take_ours), self._texts)
            take_ours = stranded.ours_moved
        self._choose_side(file, group, take_ours=take_ours)

    def _choose_side(self, file: str, group: list[Conflict], *, take_ours: bool) -> None:
        text = normalised(self._texts[file])
        for conflict in reversed(group):  # From the end, so that the other spans stay true.
            winner = conflict.ours if take_ours else conflict.theirs
            text = conflicts.settled(text, conflict, winner)
        self._texts[file] = in_style_of(self._texts[file], text) if text else ""

    def _stranded_among(self, file: str, group: list[Conflict]) -> moves.StrandedEdit | None:
        for conflict in group:
            stranded = self._moved.stranded(file, conflict)
            if stranded:
                return stranded
        return None

    def _store(self, file: str) -> None:
        """Draft a file if it has changed. Report its conflicts, or else list it for staging."""
        text = self._texts[file]
        is_changed = file in self._unmerged or text != self._before[file]
        if is_changed:
            is_deleted_task = not text and not is_memory_file(file)
            self._draft.write(file, None if is_deleted_task else text.encode())
        elif file in self._bystanders:
            return
        left = driver.disagreements(text, file)
        for item in left:
            self._result.conflicts.append(self._with_move_explained(item))
        if not left:
            _require_usable(text, file)
            if is_changed:
                self._result.staged.append(file)

    def _with_move_explained(self, item: Disagreement) -> Disagreement:
        group = [block for block in marked_in(self._texts[item.file]) if block.id == item.id]
        stranded = self._stranded_among(item.file, group)
        if not stranded:
            return item
        mover = "ours" if stranded.ours_moved else "theirs"
        place = shown_name(stranded.moved.file)
        detail = f"{mover} moved it to {place}, and the sides say different things"
        return item._replace(detail=detail)


def _keep_replaced(project: Project) -> list[str]:
    """Keep an entry replaced that the other side retitled or moved. List the changed files."""
    ids = moves.new_ids(project)
    if not ids:
        return []
    return transact(project, lambda draft: follow_new_ids(draft, ids))


def _require_usable(text: str, file: str) -> None:
    """Refuse to stage what no command could use."""
    faults.unconflicted(parse(text, file))
    if text and is_task(file):
        task.parse(text, file)


def _is_one_side(text: str, versions: list[bytes]) -> bool:
    """Say whether git left one version, as it does for a deleted file or one that looks binary."""
    working = with_newlines(text).encode()
    return any(working == data.replace(b"\r\n", b"\n") for data in versions)


def _has_own_lines(text: str, versions: list[bytes], marker_lines: list[int]) -> bool:
    """Say whether someone has typed a line that is in no version, and is no conflict marker."""
    known = {"", "======="}
    for data in versions:
        known.update(line.strip() for line in lines(data.decode(errors="replace")))
    for number, line in enumerate(lines(text), 1):
        if line.strip() not in known and number not in marker_lines:
            return True
    return False
