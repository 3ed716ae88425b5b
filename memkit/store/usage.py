"""Which entries this clone has shown, when, and why.

The record is disposable. It informs `prune` and `stats`.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from memkit.base import files, local
from memkit.base.text import one_line
from memkit.store.project import Project


class Showing(NamedTuple):
    #: By the local clock.
    time: datetime
    #: For a hint: "pointer", "whole" or "hold", and what matched. Both are empty for a search.
    strength: str = ""
    reason: str = ""


def record(project: Project, ids: Iterable[str]) -> None:
    """Note that these entries were shown today, to someone who asked."""
    for name in ids:
        _log(project, name).append(date.today().isoformat())


def record_hint(project: Project, name: str, strength: str, reason: str) -> None:
    _log(project, name).append(f"{datetime.now().isoformat()}\t{strength}\t{one_line(reason)}")


def showings(roots: Iterable[files.AnyPath], name: str) -> list[Showing]:
    """List each time that any of these checkouts showed the entry."""
    found = []
    for root in roots:
        for line in _log(Project(root), name).lines():
            time, *of_a_hint = line.split("\t", 2)
            with suppress(ValueError):
                found.append(Showing(datetime.fromisoformat(time).replace(tzinfo=None), *of_a_hint))
    return found


def _log(project: Project, name: str) -> local.Log:
    return local.Log(project, f"usage/{name}")
