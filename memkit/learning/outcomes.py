"""What came of a task or a skill. One file an outcome, so that branches never conflict."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from memkit import config, files, lint, tracking
from memkit.errors import Refused, Unreadable
from memkit.learning.requests import Request
from memkit.learning.skills import Skill
from memkit.project import OUTCOMES, SKILLS, Project
from memkit.text import decode_input, one_line
from memkit.transaction import transact

RESULTS = ("success", "partial", "failure")
UNPROVEN, MONITOR, TRUSTED, REVIEW_REQUIRED = "unproven", "monitor", "trusted", "review_required"


class Outcome(NamedTuple):
    at: str
    outcome: str
    skill: str = ""
    task: str = ""
    notes: str = ""
    plan_id: str = ""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new(outcome: str, skill: str, task: str, notes: str, plan_id: str) -> Outcome:
    return Outcome(now(), outcome, skill, task, notes, plan_id)


def skill_named_in(request: Request) -> str:
    """A guided plan's id ends in the name of its skill."""
    name = request.text("applied_skill_id") or request.text("skill_id") or request.text("skill")
    return name or request.text("plan_id").partition(".")[2]


def folder_of(skill: str) -> str:
    return f"{SKILLS}/{skill}/outcomes" if skill else OUTCOMES


def add(project: Project, outcome: Outcome) -> list[str]:
    """Store an outcome, and return the warnings on it."""
    name = f"{folder_of(outcome.skill)}/{outcome.at[:10]}-{os.urandom(4).hex()}.json"
    text = json.dumps(outcome._asdict(), indent=2, ensure_ascii=False) + "\n"
    lint.refuse_unsafe(lint.page(text, name, config.load(project).allow), text)
    transact(project, lambda draft: draft.write(name, text.encode()))
    return [*lint.garbled(text), *tracking.ignored_warnings(project, [name])]


def parse(text: str, file: str) -> Outcome:
    try:
        table = json.loads(text)
        outcome = Outcome(*(one_line(table.get(key, "")) for key in Outcome._fields))
    except (ValueError, AttributeError, RecursionError):
        raise Unreadable(file, "is not a JSON object of texts; correct it or remove it") from None
    if outcome.outcome not in RESULTS:
        raise Unreadable(file, "needs an `outcome` of success, partial or failure")
    return outcome


def _read(project: Project, skill: str) -> Iterator[tuple[Outcome, str, str]]:
    """Each outcome, its text and its file. `validate` reports the files that this passes over."""
    for name in files.names_in(project, folder_of(skill)):
        file = f"{folder_of(skill)}/{name}"
        with suppress(Refused):
            text = decode_input(files.read(project, file) or b"", file)
            yield parse(text, file), text, file


def screened(project: Project, skill: str) -> list[Outcome]:
    """Oldest first, with flagged values withheld unless the allow list covers them."""
    allow = config.load(project).allow
    return sorted(
        Outcome(*map(lint.shown, outcome)) if lint.page(text, file, allow) else outcome
        for outcome, text, file in _read(project, skill)
    )


def health(project: Project, skill: Skill) -> str:
    results = [
        item.outcome for item, _, _ in _read(project, skill.name) if item.at > skill.reviewed
    ]
    successes, failures = results.count("success"), results.count("failure")
    if not results:
        return UNPROVEN
    if failures >= max(2, successes):
        return REVIEW_REQUIRED
    return TRUSTED if 10 * successes >= 7 * len(results) else MONITOR
