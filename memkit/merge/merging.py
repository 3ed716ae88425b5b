"""Merging memory and tasks for git: as its merge driver, or afterwards in a clone that has none."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from memkit.base import files
from memkit.base.checkout import LOCAL, Checkout
from memkit.base.errors import Refused
from memkit.base.git import Git
from memkit.base.text import (
    decode_stored,
    in_style_of,
    lines,
    newline_of,
    normalised,
    with_newlines,
)
from memkit.base.transaction import Draft, transact
from memkit.guard.screen import WITHHELD, redacted, safe_message
from memkit.ledger import conflicts
from memkit.ledger.conflicts import Block, Merged
from memkit.ledger.entry import fold
from memkit.ledger.merge import merge
from memkit.ledger.parse import parse
from memkit.store import faults
from memkit.store.stores import ROOT
from memkit.tasks import merge as task_merge
from memkit.tasks import task as tasks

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


def merged(
    checkout: Checkout, file: str, versions: Sequence[bytes], marker_size: int = 7
) -> Merged:
    """Merge base, ours and theirs."""
    base, ours, theirs = texts = [decode_stored(data, file) for data in versions]
    # After a criss-cross merge, even the base can hold a conflict.
    if any(any(faults.conflicts_in(text, file)) for text in texts):
        raise Refused(f"an earlier conflict is still marked in {file}; settle this one by hand")
    if _is_task(file):
        return task_merge.merge(file, texts, Git(checkout).merge_lines, marker_size)
    return merge(base, ours, theirs, Git(checkout).merge_lines, marker_size)


def drive(
    checkout: Checkout, file: str, names: Sequence[str], marker_size: int
) -> list[Disagreement]:
    """Merge the three temporary files that git names into the second, or leave it untouched."""
    result = merged(
        checkout, file, [files.read(checkout, name) or b"" for name in names], marker_size
    )
    files.replace_scratch(checkout.path(names[1]), result.text.encode())
    return _disagreements(result.text, file) if result.conflicts else []


def resolve(checkout: Checkout, ours: Sequence[str] = (), theirs: Sequence[str] = ()) -> Resolution:
    """Merge each conflicted file, settle the named conflicts, and stage what is whole."""
    if not checkout.in_git:
        raise Refused("resolve needs a git repository")
    git = Git(checkout)
    unmerged = set(git.unmerged())
    choices = [*(("ours", name) for name in ours), *(("theirs", name) for name in theirs)]

    def plan(draft: Draft) -> Resolution:
        result = Resolution([], [], [])
        before = {file: _working(draft, file) for file in ROOT.files}
        texts = dict(before)
        for file in sorted(unmerged):
            if file in ROOT.files:
                texts[file] = _merged_again(draft, file, texts[file], result.warnings)
            elif (text := _merged_task(draft, file, result)) is not None:
                texts[file] = text
        for side, name in choices:
            file, found = _find(texts, name)
            texts[file] = _settled(texts[file], found, side)
        for file, text in texts.items():
            _store(draft, file, text, file in unmerged or text != before[file], result)
        return result

    result = transact(checkout, plan)
    git.stage(result.staged)
    return result


def _store(draft: Draft, file: str, text: str, is_changed: bool, result: Resolution) -> None:
    if is_changed:
        draft.write(file, text.encode() if text or file in ROOT.files else None)
    if left := _disagreements(text, file):
        result.conflicts.extend(left)
        return
    _check(text, file)
    if is_changed:
        result.staged.append(file)


def _is_task(file: str) -> bool:
    return f"/{file}".endswith(f"/{tasks.file_of(task_merge.id_of(file))}")


def _working(draft: Draft, file: str) -> str:
    return decode_stored(draft.read(file) or b"", file)


def _merged_task(draft: Draft, file: str, result: Resolution) -> str | None:
    """None for a file that a person has to settle. That holds no other file up."""
    detail = "settle it by hand"
    try:
        if _is_task(file):
            text = _merged_again(draft, file, _working(draft, file), result.warnings)
            if not _blocks(text):
                _check(text, file)
            return text
    except Refused as error:
        detail = safe_message(str(error).removeprefix(f"{file} "))
    result.conflicts.append(Disagreement("-", redacted(file), "the file", detail))
    return None


def _check(text: str, file: str) -> None:
    """Refuse to stage what no command could use."""
    faults.unconflicted(parse(text, file))
    if text and _is_task(file):
        tasks.parse(text, file)


def _merged_again(draft: Draft, file: str, text: str, warnings: list[str]) -> str:
    """What to go on with: the working file if memkit or a person merged it, or a new merge."""
    versions = [Git(draft.checkout).blob(f":{stage}", file) or b"" for stage in (1, 2, 3)]
    markers = [marker.line for marker in faults.conflicts_in(text, file)]
    # When one side deleted the file, or git took it for binary, there is one side and no markers.
    is_one_side = with_newlines(text).encode() in (
        data.replace(b"\r\n", b"\n") for data in versions
    )
    if len(markers) == 2 * len(_blocks(text)) and not is_one_side:
        return text
    known = {line.strip() for data in versions for line in lines(data.decode(errors="replace"))}
    known |= {"", "======="}
    own = [n for n, line in enumerate(lines(text), 1) if line.strip() not in known]
    result = merged(draft.checkout, file, versions).text
    if set(own) - set(markers):
        saved = f"{LOCAL}/before-resolve/{file.rpartition('/')[2]}"
        draft.write(saved, text.encode())
        warnings.append(f"{file} had edits made since the conflict; that version is in {saved}")
    return with_newlines(result, newline_of(text))


def _blocks(text: str) -> list[Block]:
    return conflicts.blocks(normalised(text))


def _by_id(text: str) -> dict[str, list[Block]]:
    groups: dict[str, list[Block]] = {}
    for block in _blocks(text):
        groups.setdefault(block.id, []).append(block)
    return groups


def _settled(text: str, found: list[Block], side: str) -> str:
    result = normalised(text)
    for block in reversed(found):
        result = conflicts.settled(result, block, getattr(block, side))
    return in_style_of(text, result) if result else ""


def _find(texts: dict[str, str], name: str) -> tuple[str, list[Block]]:
    """The conflict with this id or prefix, or with this id or title on either side."""
    wanted = fold(name)
    found = []
    for file, text in texts.items():
        for label, group in _by_id(text).items():
            sides = [e for block in group for e in parse(block.ours + block.theirs).entries]
            ids = (label, label.removeprefix("m-"), *(side.id for side in sides))
            titles = (_title(text, file, group), *(side.title for side in sides))
            if any(i.startswith(wanted) for i in ids) or wanted in map(fold, titles):
                found.append((file, group))
    if len(found) != 1 or not wanted:
        problem = "more than one conflict has" if found else "no conflict has"
        raise Refused(f"{problem} that id or title; `memkit resolve` lists them")
    return found[0]


def _disagreements(text: str, file: str) -> list[Disagreement]:
    found = []
    for label, group in _by_id(text).items():
        title, detail = _title(text, file, group), _detail(file, group)
        if redacted("\n".join([title, *(block.text() for block in group)])) == WITHHELD:
            title = WITHHELD
        found.append(Disagreement(label, file, title, redacted(detail)))
    return found


def _title(text: str, file: str, group: list[Block]) -> str:
    if _is_task(file):
        return task_merge.title_in(text, file)
    side = group[0].ours or group[0].theirs
    titles = [entry.title for entry in parse(side).entries]
    if side.startswith("# "):
        titles.append(side.partition("\n")[0])
    return next(iter(titles), "text outside the entries")


def _detail(file: str, group: list[Block]) -> str:
    ours, theirs = any(block.ours for block in group), any(block.theirs for block in group)
    if _is_task(file) and (detail := task_merge.detail(group)):
        return detail
    if not (ours and theirs):
        return "ours edited it, theirs removed it" if ours else "ours removed it, theirs edited it"
    if group[0].ours and group[0].theirs:
        return "the two sides say different things"
    return "the two sides put it in different sections"
