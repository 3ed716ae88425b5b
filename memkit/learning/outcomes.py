"""What came of a task or a skill. One file an outcome, so that branches never conflict."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypedDict, cast

from memkit.base import files, tracking
from memkit.base.checkout import OUTCOMES, SKILLS, Checkout
from memkit.base.errors import Refused, Unreadable
from memkit.base.text import decode_input, one_line
from memkit.base.transaction import transact
from memkit.guard.screen import Screen, redacted
from memkit.learning.requests import Request
from memkit.learning.skills import Skill
from memkit.store import faults

RESULTS = ("success", "partial", "failure")
UNPROVEN, MONITOR, TRUSTED, REVIEW_REQUIRED = "unproven", "monitor", "trusted", "review_required"


class Outcome(TypedDict):
    at: str
    outcome: str
    skill: str
    task: str
    notes: str
    plan_id: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new(outcome: str, skill: str, task: str, notes: str, plan_id: str) -> Outcome:
    return Outcome(at=now(), outcome=outcome, skill=skill, task=task, notes=notes, plan_id=plan_id)


def skill_named_in(request: Request) -> str:
    """A guided plan's id ends in the name of its skill."""
    name = request.text("applied_skill_id") or request.text("skill_id") or request.text("skill")
    return name or request.text("plan_id").partition(".")[2]


def folder_of(skill: str) -> str:
    return f"{SKILLS}/{skill}/outcomes" if skill else OUTCOMES


def add(checkout: Checkout, outcome: Outcome) -> list[str]:
    """Store an outcome, and return the warnings on it."""
    name = f"{folder_of(outcome['skill'])}/{outcome['at'][:10]}-{os.urandom(4).hex()}.json"
    text = json.dumps(outcome, indent=2, ensure_ascii=False) + "\n"
    Screen.of(checkout).require_safe_page(text, name)
    transact(checkout, lambda draft: draft.write(name, text.encode()))
    return [*faults.garbled(text), *tracking.ignored_warnings(checkout, [name])]


def parse(text: str, file: str) -> Outcome:
    try:
        table = json.loads(text)
        outcome = {key: one_line(table.get(key, "")) for key in Outcome.__annotations__}
    except (ValueError, AttributeError, RecursionError):
        raise Unreadable(file, "is not a JSON object of texts; correct it or remove it") from None
    if outcome["outcome"] not in RESULTS:
        raise Unreadable(file, "needs an `outcome` of success, partial or failure")
    return cast(Outcome, outcome)


def _read(checkout: Checkout, skill: str) -> Iterator[tuple[Outcome, str, str]]:
    """Each outcome, its text and its file. `validate` reports the files that this passes over."""
    for name in files.names_in(checkout, folder_of(skill)):
        file = f"{folder_of(skill)}/{name}"
        with suppress(Refused):
            text = decode_input(files.read(checkout, file) or b"", file)
            yield parse(text, file), text, file


def history(checkout: Checkout, *skills: str) -> list[Outcome]:
    """Oldest first, with flagged values withheld unless the allow list covers them."""
    screen = Screen.of(checkout)
    found = (
        _redacted(outcome) if screen.in_page(text, file) else outcome
        for skill in skills
        for outcome, text, file in _read(checkout, skill)
    )
    return sorted(found, key=lambda outcome: tuple(outcome.values()))


def _redacted(outcome: Outcome) -> Outcome:
    return cast(Outcome, {key: redacted(str(value)) for key, value in outcome.items()})


def health(checkout: Checkout, skill: Skill) -> str:
    found = _read(checkout, skill.name)
    results = [item["outcome"] for item, _, _ in found if item["at"] > skill.reviewed]
    successes, failures = results.count("success"), results.count("failure")
    if not results:
        return UNPROVEN
    if failures >= max(2, successes):
        return REVIEW_REQUIRED
    return TRUSTED if 10 * successes >= 7 * len(results) else MONITOR
