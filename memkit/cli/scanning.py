"""Sharing out the guard's work among the cores, before a command that scans every entry."""

import os
import sys
from collections.abc import Iterable
from functools import partial
from itertools import zip_longest

from memkit.base import processes
from memkit.base.layout import Store
from memkit.base.text import count, digest
from memkit.cli import output
from memkit.guard import scanner
from memkit.store.project import Project, load_files

#: Less than this is scanned in under a second.
_MANY_BYTES = 1_000_000


def scan_ahead(project: Project, stores: Iterable[Store]) -> None:
    """Clear the entries that raise no alarm. The command scans the rest, as it would have."""
    sizes = {}
    for store in stores:
        for file in store.files:
            if os.path.isfile(project.os_path(file)):
                sizes[file] = os.path.getsize(project.os_path(file))
    if sum(sizes.values()) < _MANY_BYTES:
        return
    files = sorted(sizes, key=lambda file: -sizes[file])
    answers = processes.on_every_core(partial(_clear_in, project.location), files)
    bar = output.progress(
        files, f"Scanning {count(len(files), 'file')}", hidden=not sys.stderr.isatty()
    )
    for digests, _ in zip_longest(answers, bar, fillvalue=()):
        scanner.cleared.update(digests)


def _clear_in(root: str, file: str) -> list[str]:
    """List the digests of a file's entries that raise no alarm."""
    digests = []
    for entry in load_files(Project(root), [file]).entries:
        if not entry.is_too_large and not scanner.check(entry.text):
            digests.append(digest(entry.text))
    return digests
