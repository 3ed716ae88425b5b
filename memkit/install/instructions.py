"""Which files hold memkit's block of instructions, so that each host reads it once.

Hosts share these files, and the files link to and import each other.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations

from memkit import hosts
from memkit.base.checkout import from_os, template
from memkit.base.errors import Refused
from memkit.base.text import BOM, listed
from memkit.hosts.host import Host
from memkit.install import additions
from memkit.install.additions import HTML_COMMENT, Addition
from memkit.ledger import fences
from memkit.store.project import Project

_AGENTS = "AGENTS.md"
_END_MARKER = f"{additions.END} -->".encode()
_FRONT_MATTER = r"(?s)---\r?\n.*?\n---\r?\n"
_CODE_SPAN_OR_COMMENT = r"(?s)`[^`\n]*`|<!--.*?-->"
_IMPORT = r"(?<!\S)@([\w./-]*\w)"
#: How long a chain of imports a host follows.
_IMPORT_DEPTH = 4


def block(file: str) -> Addition:
    return additions.block("instructions", file, template("instructions.md"), HTML_COMMENT)


def block_for(project: Project, file: str, readers: Sequence[Host]) -> Addition:
    """Describe the block, which goes to the file's start if a reader would stop short of it."""
    at_end = block(file)
    limits = []
    for host in readers:
        if host.instruction_bytes and any(file in view for view in _views(project, host)):
            limits.append(host.instruction_bytes(project))

    def install(text: str) -> str:
        installed = at_end.install(text)
        # A teammate's git or editor may lengthen the file in these ways.
        longest = BOM + installed.replace("\n", "\r\n")
        if all(_block_ends_within(longest.encode(), limit) for limit in limits):
            return installed
        theirs = at_end.remove(installed)
        front_matter = re.match(_FRONT_MATTER, theirs)
        start = front_matter.end() if front_matter else 0
        return theirs[:start] + at_end.install("") + theirs[start:]

    return Addition(at_end.what, file, install, at_end.remove)


def files_with_block(project: Project) -> list[str]:
    names: list[str] = []
    for host in hosts.every():
        names += host.instructions(project)
        names += _names_opened_here(project, host)
    found = []
    for file in _real_files(project, names):
        if additions.has_block(additions.text_of(project, file), HTML_COMMENT):
            found.append(file)
    return found


def best_files(project: Project, readers: Sequence[Host]) -> list[str]:
    """Choose the files that give every reader the block, with the fewest doubles and changes."""
    with_block = files_with_block(project)
    candidates = list(with_block)
    if project.has(_AGENTS):
        candidates += _real_files(project, [_AGENTS])
    views = []
    for host in readers:
        candidates.append(additions.real_file(project, _own_file(project, host)))
        views += _views(project, host)
    candidates += overrides(project, readers)

    choices: list[tuple[str, ...]] = []
    for size in range(len(views) + 1):
        choices += combinations(dict.fromkeys(candidates), size)

    def cost(choice: tuple[str, ...]) -> tuple[int, int, int]:
        times_read = [len(view.intersection(choice)) for view in views]
        newly_edited = set(choice).difference(with_block)
        return times_read.count(0), sum(times_read), len(newly_edited)

    return list(min(choices, key=cost))


def files_still_needed(project: Project, readers: Sequence[Host]) -> list[str]:
    """Of the files that have the block, list those that these readers need."""
    loaded: set[str] = set()
    for host in readers:
        loaded.update(*_views(project, host))
    still_read = [file for file in files_with_block(project) if file in loaded]
    try:
        best = best_files(project, readers)
    except Refused:
        return still_read
    return best if set(best).issubset(still_read) else still_read


def overrides(project: Project, readers: Sequence[Host]) -> list[str]:
    """List the personal files in this clone that these hosts read in place of AGENTS.md."""
    names = []
    for host in readers:
        override = host.override(project)
        if override and os.path.dirname(override) == project.location:
            names.append(os.path.basename(override))
    return _real_files(project, names)


def why_unread(project: Project, host: Host) -> str:
    """Say why the host misses the block in this clone, and what to do. Return "" if it reads it."""
    command = f"memkit setup {host.name}"
    with_block = files_with_block(project)
    if not with_block:
        return command
    names = _names_opened_here(project, host)
    dead_links = [name for name in names if additions.is_link_as_text(project, project.path(name))]
    loaded = _loaded(project, host, [name for name in names if name not in dead_links])
    reached = [file for file in with_block if file in loaded]
    if reached:
        return _why_cut_off(project, host, reached)
    if _loaded(project, host, dead_links).intersection(with_block):
        return (
            f"{dead_links[0]} is a link that git checked out as text, so {host.name} misses the"
            " instructions; set core.symlinks to true, and check it out again"
        )
    override = host.override(project)
    if override and not names:
        return (
            f"{host.name} reads {from_os(override)} in place of {_AGENTS};"
            f" put the line @{_AGENTS} in a new {os.path.basename(override)} in this project"
        )
    read = [name for name in names if project.has(name)] or names[:1]
    return f"{command} ({host.name} reads {listed(read)}, and not {listed(with_block)})"


def length_notes(project: Project, host: Host) -> list[str]:
    """Name each file of instructions that is too long for the host."""
    if not host.instruction_bytes:
        return []
    limit = host.instruction_bytes(project)
    notes = []
    for file in _real_files(project, _names_opened_here(project, host)):
        if len(additions.text_of(project, file).encode()) > limit:
            notes.append(f"{_describe_limit(host, limit, file)}, and misses the rest")
    return notes


# Hosts that read only the start of a file


def _why_cut_off(project: Project, host: Host, files: list[str]) -> str:
    """Say so if the host stops before the block in each of these files. Return "" if not."""
    if not host.instruction_bytes:
        return ""
    limit = host.instruction_bytes(project)
    if any(_block_ends_within(project.path(file).read_bytes(), limit) for file in files):
        return ""
    cause = _describe_limit(host, limit, files[0])
    if limit < len(block(files[0]).install("")):
        return f"{cause}, which is less than the instructions; raise that limit"
    return f"memkit setup {host.name} ({cause}, and the instructions come later)"


def _block_ends_within(data: bytes, limit: int) -> bool:
    return _END_MARKER in data[:limit]


def _describe_limit(host: Host, limit: int, file: str) -> str:
    size = f"{limit // 1024} KiB" if limit % 1024 == 0 else f"{limit:,} bytes"
    return f"{host.name} reads only the first {size} of {file}"


# What a host loads


def _own_file(project: Project, host: Host) -> str:
    """Name the host's own file of instructions: one that is there, or else the one to make."""
    names = host.instructions(project)
    # A file of another host's may be all that it reads today, and still is not its own.
    of_other_hosts = {other.instructions(project)[0] for other in hosts.every()} - {names[0]}
    for name in names:
        if project.has(name) and name not in of_other_hosts:
            return name
    return names[0]


def _names_opened_here(project: Project, host: Host) -> list[str]:
    """List the files that the host opens in this clone, where a personal one may hide others."""
    names = list(host.instructions(project))
    if not host.override(project):
        return names
    return overrides(project, [host]) + [name for name in names if name != _AGENTS]


def _views(project: Project, host: Host) -> list[set[str]]:
    """Return what the host loads in a teammate's clone, and in this one if that is different."""
    elsewhere = _loaded(project, host, host.instructions(project))
    here = _loaded(project, host, _names_opened_here(project, host))
    return [elsewhere] if here == elsewhere else [elsewhere, here]


def _loaded(project: Project, host: Host, names: Sequence[str]) -> set[str]:
    """Find the files behind `names`, and those that the host imports from them."""
    found = set(_real_files(project, names))
    if not host.follows_imports:
        return found
    newest = set(found)
    for _ in range(_IMPORT_DEPTH):
        imported = []
        for file in newest:
            imported += _imports(project, file)
        newest = set(_real_files(project, imported)) - found
        found |= newest
    return found


def _imports(project: Project, file: str) -> list[str]:
    """List the files that `file` names as `@FILE`, outside its code and its comments."""
    rows = additions.text_of(project, file).split("\n")
    fenced = fences.find(rows).inside
    unfenced = "\n".join(row for number, row in enumerate(rows) if number not in fenced)
    prose = re.sub(_CODE_SPAN_OR_COMMENT, "", unfenced)
    folder = posixpath.dirname(file)
    return [posixpath.normpath(f"./{folder}/{name}") for name in re.findall(_IMPORT, prose)]


def _real_files(project: Project, names: Iterable[str]) -> list[str]:
    """List the files behind these names, each once, and none that is outside the project."""
    found = []
    for name in names:
        with suppress(Refused):
            file = additions.real_file(project, name)
            if file not in found and project.name(file):
                found.append(file)
    return found
