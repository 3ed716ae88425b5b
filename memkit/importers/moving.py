"""Taking imported passages out of their files. Git must have each line before it is cut."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from memkit.base.errors import Refused
from memkit.base.text import BOM, decode_input, lines, listed, one_line, tokens
from memkit.guard.screen import redacted
from memkit.importers.excerpts import Excerpt, rows_of
from memkit.store.project import Project
from memkit.store.transaction import Draft

#: What agents load without being asked, unlike a guide that people read.
_INSTRUCTIONS = re.compile(
    r"""(?x)(?:^|/)(?:
        (?:AGENTS?|CLAUDE|GEMINI|CONVENTIONS|copilot-instructions|[^/]+\.instructions)\.md
      | \.(?:cursor|windsurf|cline)rules(?:/.+)? | \.[\w-]+/(?:rules|steering)/.+
    )$"""
)
#: Each of these keeps a byte-order mark as a character.
_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class Move(NamedTuple):
    """A person's wish to move, and not to copy."""

    #: The files that may be cut. None stands for any but a decision record.
    only: Collection[str] | None = None
    #: Files whose only uncommitted change is one that memkit has just made.
    excused: Collection[str] = ()


class MovedJson(TypedDict):
    file: str
    commit: str
    #: What was taken out.
    lines: int
    bytes: int
    tokens: int
    bytes_left: int


def holds_instructions(file: str) -> bool:
    return bool(_INSTRUCTIONS.search(file))


def uncommitted(project: Project, files: Collection[str], excused: Collection[str]) -> list[str]:
    """List the files that git does not have as they are."""
    if not project.in_git or not project.git.commit():
        return sorted(files)
    committed = {stored.name for stored in project.git.tree("HEAD", list(files))}
    changed = set(project.git.changed()).difference(excused)
    return sorted(file for file in files if file in changed or file not in committed)


def cut(
    draft: Draft,
    taken: Iterable[Excerpt],
    kept: Iterable[Excerpt],
    seen: Mapping[str, bytes | None],
    excused: Collection[str] = (),
) -> dict[str, MovedJson]:
    """Draft the files without the `taken` lines, apart from any that are `kept` too.

    `seen` has the files as they were when those lines were counted.
    """
    doomed: defaultdict[str, set[int]] = defaultdict(set)
    for excerpt in taken:
        doomed[excerpt.file].update(excerpt.numbers)
    for excerpt in kept:
        if excerpt.file in doomed:
            doomed[excerpt.file].difference_update(excerpt.numbers)
    if not doomed:
        return {}
    unsafe = uncommitted(draft.project, doomed, excused)
    if unsafe:
        raise _not_committed(unsafe)
    moved = {}
    for file in sorted(doomed):
        if draft.read(file) != seen[file]:
            raise Refused(f"{file} has changed since the list was made; run `memkit import` again")
        moved[file] = _cut_file(draft, file, doomed[file])
    return moved


def copies_left(
    taken: Sequence[Excerpt], texts: Mapping[str, bytes | None]
) -> dict[str, list[Excerpt]]:
    """List, by file, the `taken` passages whose every line also stands there, and will stay."""
    rows = {file: rows_of(data) for file, data in texts.items()}
    going: set[tuple[str, int]] = set()
    for excerpt in taken:
        going.update((excerpt.file, number) for number in excerpt.numbers)
    holders = defaultdict(set)
    for file in rows:
        for number, row in enumerate(rows[file], 1):
            if (file, number) not in going:
                holders[one_line(row)].add(file)
    found = defaultdict(list)
    for excerpt in taken:
        said = [one_line(row) for row in excerpt.among(rows[excerpt.file])]
        files = [holders[row] for row in said if row and not row.startswith("#")]
        for file in sorted(set.intersection(*files) - {excerpt.file}) if files else ():
            found[file].append(excerpt)
    return found


def _cut_file(draft: Draft, file: str, numbers: set[int]) -> MovedJson:
    git = draft.project.git
    data = draft.read(file) or b""
    # The file's own last commit outlives a squash or a rebase of the branch that moves it.
    commit = git.last_change(file)
    then, now = rows_of(git.blob(commit, file)), rows_of(data)
    for number in numbers:
        line = Excerpt(file, number, number)
        if "".join(line.among(then)).rstrip("\n") != "".join(line.among(now)).rstrip("\n"):
            raise _not_committed([file])

    text = decode_input(data, file)
    encoding = next(one for one in _ENCODINGS if data.decode(one, "replace").lstrip(BOM) == text)
    left = [data.decode(encoding).removesuffix(text)]  # The byte-order mark.
    gone = []
    for number, row in enumerate(lines(text), 1):
        if number in numbers:
            gone.append(row)
        else:
            left.append(row)
    rest = "".join(left).encode(encoding)
    draft.write(file, rest)
    return {
        "file": redacted(file),
        "commit": commit,
        "lines": len(gone),
        "bytes": len(data) - len(rest),
        "tokens": tokens("".join(gone)),
        "bytes_left": len(rest),
    }


def _not_committed(files: Sequence[str]) -> Refused:
    return Refused(
        f"nothing was written, since there are uncommitted changes in {listed(files)}."
        " Commit them first, so that git keeps what is taken out, or import without --move"
    )
