"""What `prune` can propose besides entries: things that are files of their own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from memkit.base import files
from memkit.base.checkout import Checkout
from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.base.transaction import Draft
from memkit.guard.screen import redacted
from memkit.learning import outcomes, skills
from memkit.ledger import dates
from memkit.prune import kept
from memkit.store.stores import ROOT
from memkit.tasks import board
from memkit.tasks.shelf import Shelf
from memkit.tasks.task import DONE, ID, file_of

_FINISHED_DAYS = 30


class Spare(NamedTuple):
    kind: str
    id: str
    title: str
    file: str
    reason: str = ""
    detail: str = ""

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"line": 1}


def proposed(checkout: Checkout, today: date) -> Iterator[Spare]:
    yield from _doubtful_skills(checkout, today)
    yield from _finished_tasks(checkout, today)


def _finished_tasks(checkout: Checkout, today: date) -> Iterator[Spare]:
    shelf = Shelf(checkout)
    for task in shelf.screened(task for task in shelf.tasks.values() if task.status == DONE):
        # A task that was marked done by hand has no date, but git knows its last change.
        day = dates.read(task.finished) or _last_changed(checkout, task.file) or today
        if (today - day).days > _FINISHED_DAYS and not _was_kept(task.reviewed, today):
            yield Spare("task", task.id, task.title, task.file, "task-done", f"finished on {day}")


def _last_changed(checkout: Checkout, file: str) -> date | None:
    with suppress(GitFailed):
        return max(Git(checkout).line_dates(file) if checkout.in_git else (), default=None)
    return None


def _doubtful_skills(checkout: Checkout, today: date) -> Iterator[Spare]:
    ids = {entry.id for entry in ROOT.read(checkout).entries}
    for skill in skills.every(checkout, []):
        if redacted(skill.name) != skill.name:
            continue
        support = skill.supporting_experience_ids
        if outcomes.health(checkout, skill) == outcomes.REVIEW_REQUIRED:
            yield _skill(skill.name)._replace(
                reason="skill-failing", detail="it fails as often as it works"
            )
        elif support and ids.isdisjoint(support) and not _was_kept(skill.reviewed, today):
            detail = "none of the entries that it was promoted from is left"
            yield _skill(skill.name)._replace(reason="evidence-gone", detail=detail)


def _was_kept(stamp: str, today: date) -> bool:
    return kept.is_recent(dates.read(stamp[:10]), today)


def _skill(name: str) -> Spare:
    return Spare("skill", name, f"the skill {name}", skills.file_of(name))


def task(name: str) -> Spare:
    return Spare("task", name, name, file_of(name))


def named(checkout: Checkout, name: str) -> Spare | None:
    """The task or the skill with this id or name, or in this file, even if it is malformed."""
    bare = name.removesuffix("/SKILL.md").removesuffix(".md").rstrip("/").rpartition("/")[2]
    fitting = [task(bare)] if ID.fullmatch(bare) else []
    fitting += [_skill(bare)] if re.fullmatch(skills.NAME, bare) else []
    for spare in fitting:
        if (name == bare or f"/{name}" in f"/{spare.file}") and checkout.has(spare.file):
            return spare
    return None


def keep(draft: Draft, spare: Spare) -> None:
    if spare.kind == "task":
        board.revise(draft, spare.id, lambda task: task._replace(reviewed=str(date.today())))
    else:
        skill = skills.read(draft.checkout, spare.id)
        draft.write(skill.file, skills.marked_reviewed(skill, outcomes.now()).encode())


def remove(draft: Draft, spare: Spare) -> list[str]:
    """Draft its removal, and return the files that go. Other files in a skill's folder stay."""
    if spare.kind == "task":
        board.discard(draft, spare.id)
        return [spare.file]
    folder = outcomes.folder_of(spare.id)
    doomed = [*(f"{folder}/{name}" for name in files.names_in(draft.checkout, folder)), spare.file]
    for file in doomed:
        draft.write(file, None)
    return doomed
