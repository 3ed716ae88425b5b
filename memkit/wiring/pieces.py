"""A piece of wiring is a pair of edits to one file: one puts it in, and one takes it out."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memkit import lint
from memkit.errors import Refused
from memkit.project import Project
from memkit.text import (
    decode_stored,
    in_style_of,
    lines,
    normalised,
)
from memkit.transaction import Draft, transact


class Piece(NamedTuple):
    what: str
    file: str
    #: Both take and give text with LF line endings. Empty text means no file.
    install: Callable[[str], str]
    remove: Callable[[str], str]
    executable: bool = False


class Change(NamedTuple):
    what: str
    file: str
    action: str
    diff: str = ""


class Outcome(NamedTuple):
    changes: list[Change]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"changes": [change._asdict() for change in self.changes], "notes": self.notes}


def apply(
    project: Project, pieces: Sequence[Piece], *, remove: bool, dry_run: bool
) -> list[Change]:
    """Make every edit, or none."""

    def plan(draft: Draft) -> list[Change]:
        edits = (_edit(draft, piece, piece.remove if remove else piece.install) for piece in pieces)
        return [change for change in edits if change]

    changes = transact(project, plan, dry_run=True)
    return transact(project, plan) if changes and not dry_run else changes


def _edit(draft: Draft, piece: Piece, edit: Callable[[str], str]) -> Change | None:
    name = _followed(draft.project, piece.file)
    stored = decode_stored(draft.read(name) or b"", name)
    old = normalised(stored)
    new = edit(old)
    if new == old:
        return None
    text = in_style_of(stored, new)
    draft.write(name, text.encode() if new else None)
    if piece.executable:
        draft.executable.add(name)
    action = "changed" if old and new else "created" if new else "deleted"
    # With no context, and screened: the user's own lines may hold credentials.
    rows = list(difflib.unified_diff(lines(old), lines(new), n=0))[2:]
    diff = "".join(f"{lint.shown(row.rstrip())}\n" for row in rows if not row.startswith("@@"))
    return Change(piece.what, draft.project.name(name) or name, action, diff)


def _followed(project: Project, name: str) -> str:
    """CLAUDE.md is often a link to AGENTS.md. A link that leaves the project is not followed."""
    path = project.path(name)
    if path.resolve() == path:
        return name
    if target := project.name(path.resolve()):
        return target
    raise Refused(f"{name} is a symlink that leads out of the project; edit it by hand")


def block(what: str, file: str, body: str, comment: str = "# {}", **options: Any) -> Piece:
    """Lines of ours, between markers, at the end of a file of the user's."""
    begin, end = comment.format("memkit: begin"), comment.format("memkit: end")
    wanted = f"{begin}\n{body}{end}\n"
    present = re.compile(rf"(?ms)^{re.escape(begin)}\n.*?^{re.escape(end)}(?:\n|\Z)")

    def install(text: str) -> str:
        if present.search(text):
            return present.sub(lambda _: wanted, text, count=1)
        if begin in text:
            raise Refused(f"{file} has memkit's begin marker and no end marker; remove that line")
        # One line break is always added, so that removing the block restores the same bytes.
        return f"{text}\n{wanted}" if text else wanted

    def remove(text: str) -> str:
        match = present.search(text)
        if not match:
            return text
        before, after = text[: match.start()], text[match.end() :]
        return (
            before.removesuffix("\n") if before.endswith("\n\n") or not after else before
        ) + after

    return Piece(what, file, install, remove, **options)


def whole_file(what: str, file: str, text: str, mark: str) -> Piece:
    """A file that is all ours, as long as it holds `mark`."""

    def install(old: str) -> str:
        if old and mark not in old:
            raise Refused(f"{file} exists and is not memkit's; rename it, and run this again")
        return text

    return Piece(what, file, install, lambda old: "" if mark in old else old)
