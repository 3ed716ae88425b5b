"""The Python API. Each method hands over to a workflow, which loads on first use."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memkit.project import Project
from memkit.refusals import screened
from memkit.text import several

if TYPE_CHECKING:
    from memkit.learning.library import Library
    from memkit.learning.reflection import Proposals
    from memkit.learning.requests import Json
    from memkit.ledger.entry import Entry
    from memkit.recall import Recalled
    from memkit.state import State
    from memkit.tasks.board import Board
    from memkit.upkeep.candidates import Candidate
    from memkit.upkeep.prune import Pruned
    from memkit.upkeep.review import Review
    from memkit.upkeep.spares import Spare
    from memkit.upkeep.validate import Report


@screened
class Memory:
    """The memory of the project that holds `path`. An expected failure raises `Refused`."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._project = Project.find(path)

    @property
    def root(self) -> Path:
        return self._project.root

    def note(
        self,
        kind: str,
        text: str = "",
        *,
        title: str | None = None,
        why: str | None = None,
        when: str | None = None,
        source: str | None = None,
        scope: str | None = None,
        checks: Sequence[str] = (),
        timeout: float = 600,
        update: str | None = None,
        allow_similar: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Add an entry to "decisions" or "gotchas", or change the one that `update` names."""
        from memkit.note import checked
        from memkit.submission import Submission

        given = Submission(text, title, why, when, source, scope)
        return checked(
            self._project,
            kind,
            given,
            several(checks),
            timeout,
            update=update,
            allow_similar=allow_similar,
            dry_run=dry_run,
        ).entry

    def recall(
        self,
        query: str = "",
        *,
        kind: str | None = None,
        limit: int = 5,
        strict: bool = False,
        files: Sequence[str | os.PathLike[str]] = (),
        changed: bool = False,
        budget: int | None = None,
        semantic: bool | None = None,
        scope: str | None = None,
    ) -> Recalled:
        """The entries that answer `query` or apply to `files`, best first."""
        from memkit.recall import Question, recall, seen_from

        question = Question(
            query, kind, limit, strict, files, changed, budget, semantic, seen_from(scope)
        )
        return recall(self._project, question)

    def entries(self, kind: str | None = None) -> list[Entry]:
        """Every entry that passes the guard."""
        from memkit.reading import Reader

        reader = Reader(self._project)
        return reader.screened(reader.entries(kind)).entries

    def show(self, name: str) -> Entry:
        """The entry with this id, id prefix or title."""
        from memkit.reading import Reader

        return Reader(self._project).show(name)

    def validate(
        self,
        *,
        memory_only: bool = False,
        strict: bool = False,
        staged: bool = False,
        commits: str | None = None,
    ) -> Report:
        """Findings on the working tree, the index, or a range such as "main..HEAD"."""
        from memkit.upkeep import gates

        return gates.check(
            self._project, memory_only=memory_only, strict=strict, staged=staged, commits=commits
        )

    def review(self, base: str | None = None) -> Review:
        """What this branch has changed in memory since it left `base`."""
        from memkit.upkeep.review import review

        return review(self._project, base)

    def prune_candidates(self) -> list[Candidate | Spare]:
        """What a person might remove. Nothing changes."""
        from memkit.upkeep.candidates import propose

        return propose(self._project).everything

    def prune(self, *, remove: Sequence[str] = (), keep: Sequence[str] = ()) -> list[Pruned]:
        """Carry out a person's decisions on the named entries."""
        from memkit.upkeep.prune import by_name

        return by_name(self._project, several(remove), several(keep))

    # These take and give what the commands of the same names do, as dictionaries.

    def prepare(self, request: Json) -> Json:
        """A brief on a problem."""
        from memkit.learning.briefs import prepare

        return prepare(self._project, request)

    def start(self, request: Json) -> Json:
        """A brief and a plan."""
        from memkit.learning.briefs import start

        return start(self._project, request)

    def verify(self, request: Json, *, run: bool = False, timeout: float = 600) -> Json:
        """The verdict on some evidence."""
        from memkit.learning.record import verify

        return verify(self._project, request, run=run, timeout=timeout)

    def record(self, request: Json, *, run: bool = False, timeout: float = 600) -> Json:
        """Write a gotcha if the evidence is approved."""
        from memkit.learning.record import record

        return record(self._project, request, run=run, timeout=timeout)

    def reflect(self, request: Json) -> Json:
        """Record how a task or a skill turned out."""
        from memkit.learning.reflection import reflect

        return reflect(self._project, request)

    def plan_history(self, plan_id: str = "") -> Json:
        """The outcomes of one plan, or of all work."""
        from memkit.learning.reflection import plan_history

        return plan_history(self._project, plan_id)

    def stats(self) -> Json:
        """How full the store is, and what this clone uses."""
        from memkit.upkeep.stats import stats

        return stats(self._project)

    @property
    def skills(self) -> Library:
        from memkit.learning.library import Library

        return Library(self._project)

    @property
    def proposals(self) -> Proposals:
        from memkit.learning.reflection import Proposals

        return Proposals(self._project)

    @property
    def tasks(self) -> Board:
        from memkit.tasks.board import Board

        return Board(self._project)

    @property
    def state(self) -> State:
        from memkit.state import State

        return State(self._project)
