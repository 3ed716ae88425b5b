"""Merging memory for git: as its merge driver, or afterwards in a clone that has none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from memkit import files, lint
from memkit.errors import Refused
from memkit.git import Git
from memkit.ledger import conflicts, store
from memkit.ledger.conflicts import Block
from memkit.ledger.entry import fold
from memkit.ledger.merge import Merged, merge
from memkit.ledger.parse import parse
from memkit.project import LOCAL, Project
from memkit.text import (
    decode_stored,
    in_style_of,
    lines,
    newline_of,
    normalised,
    with_newlines,
)
from memkit.transaction import Draft, transact

#: The merge driver's exit code for a conflict. 1 would look like a crash.
CONFLICTED = 10


class Disagreement(NamedTuple):
    id: str
    file: str
    title: str
    detail: str


class Resolution(NamedTuple):
    staged: list[str]
    conflicts: list[Disagreement]
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"staged": self.staged, "conflicts": [item._asdict() for item in self.conflicts]}


def merged(project: Project, file: str, versions: Sequence[bytes], marker_size: int = 7) -> Merged:
    """Merge base, ours and theirs."""
    base, ours, theirs = (decode_stored(data, file) for data in versions)
    # After a criss-cross merge, even the base can hold a conflict.
    if any(any(lint.conflicts_in(text, file)) for text in (base, ours, theirs)):
        raise Refused(f"an earlier conflict is still marked in {file}; settle this one by hand")
    return merge(base, ours, theirs, Git(project).merge_lines, marker_size)


def drive(
    project: Project, file: str, names: Sequence[str], marker_size: int
) -> list[Disagreement]:
    """Merge the three temporary files that git names into the second, or leave it untouched."""
    result = merged(
        project, file, [files.read(project, name) or b"" for name in names], marker_size
    )
    files.replace_scratch(project.path(names[1]), result.text.encode())
    return [_described(block, file) for block in result.conflicts]


def resolve(project: Project, ours: Sequence[str] = (), theirs: Sequence[str] = ()) -> Resolution:
    """Merge each conflicted file by entry, settle the named entries, and stage what is whole."""
    if not project.in_git:
        raise Refused("resolve needs a git repository")
    git = Git(project)
    unmerged = set(git.unmerged())
    choices = [*(("ours", name) for name in ours), *(("theirs", name) for name in theirs)]

    def plan(draft: Draft) -> Resolution:
        result = Resolution([], [], [])
        before = {file: decode_stored(draft.read(file) or b"", file) for file in store.FILES}
        texts = dict(before)
        for file in sorted(unmerged & texts.keys()):
            texts[file] = _by_entry(draft, file, texts[file], result.warnings)
        for side, name in choices:
            file, block = _find(texts, name)
            texts[file] = _settled(texts[file], block, getattr(block, side))
        for file, text in texts.items():
            if text != before[file] or file in unmerged:
                draft.write(file, text.encode())
            result.conflicts.extend(_described(block, file) for block in _blocks(text))
            if not _blocks(text):
                lint.unconflicted(parse(text, file))
                if file in draft.after:
                    result.staged.append(file)
        return result

    result = transact(project, plan)
    git.stage(result.staged)
    for file in sorted(unmerged - {*store.FILES}):
        result.conflicts.append(
            Disagreement("-", lint.shown(file), "the file", "settle it by hand")
        )
    return result


def _by_entry(draft: Draft, file: str, text: str, warnings: list[str]) -> str:
    """What to go on with: the working file if it is already merged by entry, or a new merge."""
    versions = [Git(draft.project).blob(f":{stage}", file) or b"" for stage in (1, 2, 3)]
    markers = [marker.line for marker in lint.conflicts_in(text, file)]
    # When one side deleted the file, or git took it for binary, there is one side and no markers.
    is_one_side = with_newlines(text).encode() in (
        data.replace(b"\r\n", b"\n") for data in versions
    )
    if len(markers) == 2 * len(_blocks(text)) and not is_one_side:
        return text
    known = {line.strip() for data in versions for line in lines(data.decode(errors="replace"))}
    known |= {"", "======="}
    own = [n for n, line in enumerate(lines(text), 1) if line.strip() not in known]
    if set(own) - set(markers):
        saved = f"{LOCAL}/before-resolve/{file.rpartition('/')[2]}"
        draft.write(saved, text.encode())
        warnings.append(f"{file} had edits made since the conflict; that version is in {saved}")
    return with_newlines(merged(draft.project, file, versions).text, newline_of(text))


def _blocks(text: str) -> list[Block]:
    return conflicts.blocks(normalised(text))


def _settled(text: str, block: Block, winner: str) -> str:
    result = conflicts.settled(normalised(text), block, winner)
    return in_style_of(text, result)


def _find(texts: dict[str, str], name: str) -> tuple[str, Block]:
    """The conflict with this id or prefix, or with this id or title on either side."""
    wanted = fold(name)
    found = []
    for file, text in texts.items():
        for block in _blocks(text):
            sides = [*parse(block.ours).entries, *parse(block.theirs).entries]
            ids = (block.id, *(side.id for side in sides))
            if any(i.startswith(wanted) for i in ids) or wanted in (side.key[1] for side in sides):
                found.append((file, block))
    if len(found) != 1 or not wanted:
        problem = "more than one conflict has" if found else "no conflict has"
        raise Refused(f"{problem} that id or title; `memkit resolve` lists them")
    return found[0]


def _described(block: Block, file: str) -> Disagreement:
    titles = [entry.title for entry in parse(block.ours or block.theirs).entries]
    is_safe = lint.shown(block.text()) != lint.WITHHELD
    title = next(iter(titles), "text outside the entries") if is_safe else lint.WITHHELD
    if block.ours and block.theirs:
        return Disagreement(block.id, file, title, "the two sides say different things")
    detail = (
        "ours edited it, theirs removed it" if block.ours else "ours removed it, theirs edited it"
    )
    return Disagreement(block.id, file, title, detail)
