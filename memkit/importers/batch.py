"""Reading a batch: entries that someone has written to stand for passages of the team's files.

A batch is scrap, so it may lie anywhere, and its paths start at the repository's root.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memkit.base import files
from memkit.base.checkout import LOCAL
from memkit.base.errors import Refused
from memkit.base.layout import ROOT, home_of
from memkit.base.text import decode_input, with_newlines
from memkit.importers import excerpts, finding, formats, items
from memkit.importers.excerpts import Excerpt
from memkit.importers.items import Destination, Item
from memkit.ledger import edit
from memkit.ledger.entry import PATHS, SCOPE, Entry
from memkit.ledger.parse import parse
from memkit.note.moving import translated
from memkit.note.request import dated
from memkit.note.submission import Submission
from memkit.store import stores
from memkit.store.project import Project


class Batch(NamedTuple):
    #: The project's name for it, or a whole path.
    file: str
    text: str
    #: When it was saved. Its line numbers are those of that time.
    saved: int


def at(project: Project, path: str | os.PathLike[str], known: Collection[str]) -> Batch | None:
    """Read a file if it is a batch. `known` are the files in which the team keeps its lessons."""
    real = Path(os.path.realpath(project.root / path))
    name = project.name(real)
    is_scrap = name is None or name.startswith(f"{LOCAL}/")
    if name and not is_scrap and (name in known or home_of(name)):
        return None
    with suppress(OSError, Refused):
        if not real.is_file() or real.stat().st_size > files.MAX_FILE_BYTES:
            return None
        text = with_newlines(decode_input(real.read_bytes(), real.name))
        entries = parse(text).entries
        whole = [entry for entry in entries if entry.why and entry.source]
        cites_lines = len(whole) == len(entries) and any(
            passages_of(project, entry, known) for entry in whole
        )
        if whole and (is_scrap or cites_lines):
            return Batch(name or str(real), text, real.stat().st_mtime_ns)
    return None


def passages_of(project: Project, entry: Entry, known: Collection[str]) -> list[Excerpt]:
    """List the lines of documents that an entry cites. Cited code is evidence, and no passage."""
    found = []
    for excerpt in excerpts.without_links(project, excerpts.cited_by(project, entry)):
        is_document = finding.is_prose(excerpt.file) or excerpt.file in known
        if is_document and not excerpt.commit and not home_of(excerpt.file):
            found.append(excerpt)
    return found


def read(
    project: Project, batch: Batch, destination: Destination, known: Collection[str]
) -> list[Item]:
    """Make an item of each entry. One that `note` would refuse is rejected, with the reason."""
    kinds = {lesson.line: lesson.kind for lesson in formats.read(batch.file, batch.text)}
    packages = [] if destination.is_named else stores.packages(project)
    screen = project.screen
    found = []
    for written in parse(batch.text).entries:
        try:
            kind = kinds.get(written.line, "gotchas")
            entry = dated(Submission(written.text).entry(ROOT.file_of(kind)))
            if entry.value(PATHS) and not entry.paths:
                raise Refused("`Paths:` takes folders and globs, with commas between them")
            if destination.scope:
                entry = edit.with_value(entry, SCOPE, destination.scope)
            cited = [passage.file for passage in passages_of(project, entry, known)]
            store = items.store_for(cited, destination.store, packages)
            checked = items.checked(translated(project, entry, store.file_of(kind)), screen)
        except Refused as error:
            text = screen.text(written.text)
            found.append(Item(batch.file, written.line, objection=str(error), text=text))
        else:
            item = Item(batch.file, written.line, checked, text=checked.title, as_read=checked)
            found.append(item)
    return found
