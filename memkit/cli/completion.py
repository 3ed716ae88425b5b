"""Shell completion of ids. It offers no stored text, and never fails."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

import click

from memkit import files
from memkit.errors import Refused
from memkit.ledger import store
from memkit.project import LOCAL, SKILLS, TASKS, Project

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _offering(names: Callable[[Project], Iterable[str]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
        with suppress(Refused):
            found = names(Project.find(context.find_root().params.get("start") or "."))
            return [n for n in found if n.startswith(typed) and n.replace("-", "").isalnum()]
        return []

    return complete


entries = _offering(lambda project: (entry.id for entry in store.read(project).entries))
skills = _offering(lambda project: files.names_in(project, SKILLS))
tasks = _offering(lambda project: (n.removesuffix(".md") for n in files.names_in(project, TASKS)))
proposals = _offering(lambda project: files.names_in(project, f"{LOCAL}/proposals"))
