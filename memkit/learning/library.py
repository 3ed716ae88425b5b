"""Making skills, and looking them over. A promoted skill has to earn its place."""

import re
from collections.abc import Callable
from typing import TypedDict, cast

from memkit import hosts
from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.errors import BadRequest, Refused
from memkit.base.text import decode_stored, in_style_of, normalised, with_newlines
from memkit.base.transaction import Draft, transact
from memkit.guard.refusals import screened
from memkit.guard.screen import Screen
from memkit.learning import outcomes, skill_reader, skills
from memkit.learning.outcomes import Outcome
from memkit.learning.requests import Request
from memkit.learning.skills import Skill
from memkit.ledger.entry import Entry, fold
from memkit.search.usual import is_everyday
from memkit.search.words import keywords
from memkit.store import faults
from memkit.store.reader import Reader

_LEAST_SUPPORT = 2


class SkillJson(TypedDict):
    id: str
    name: str
    when_to_use: str
    steps: list[str]
    verification: list[str]
    inputs: list[str]
    triggers: list[str]
    supporting_experience_ids: list[str]
    tier: int
    scope: str
    reviewed: str
    file: str
    health: str


class NewSkillJson(SkillJson):
    warnings: list[str]


class SkillsJson(TypedDict):
    skills: list[SkillJson]
    warnings: list[str]


class SuggestionJson(TypedDict):
    supporting_experience_ids: list[str]
    titles: list[str]


class SuggestionsJson(TypedDict):
    suggestions: list[SuggestionJson]


class SkillHistoryJson(TypedDict):
    id: str
    health: str
    outcomes: list[Outcome]


class ExportedJson(TypedDict):
    id: str
    file: str
    warnings: list[str]


@screened
class Library:
    """A project's skills. Results have the keys of the command line's JSON."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def promote(
        self, request: object, confirm: Callable[[Entry], bool] | None = None
    ) -> NewSkillJson:
        """`confirm` asks a person whether an entry's claimed evidence is true."""
        skill = _drafted(Request(request), complete=True)
        reader = Reader(self._checkout)
        support = dict.fromkeys(map(reader.show, skill.supporting_experience_ids))
        for entry in support:
            if fault := _why_not(entry, skill, confirm):
                raise Refused(f"{entry.id} cannot support this skill: {fault}")
        if len({fold(entry.why + entry.title) for entry in support}) < _LEAST_SUPPORT:
            raise Refused("a skill needs two distinct verified entries; `skill new` needs none")
        return self._create(skill._replace(supporting_experience_ids=[e.id for e in support]))

    def new(self, request: object) -> NewSkillJson:
        """Start a protocol of the team's own, as unproven."""
        skill = _drafted(Request(request), complete=False)
        return self._create(skill._replace(supporting_experience_ids=[]))

    def _create(self, skill: Skill) -> NewSkillJson:
        text = skills.render(skill)
        Screen.of(self._checkout).require_safe_page(text, skill.file)

        def plan(draft: Draft) -> None:
            if draft.read(skill.file) is not None:
                raise Refused(f"{skill.file} exists; edit it, or choose another name")
            draft.write(skill.file, text.encode())

        transact(self._checkout, plan)
        warnings = [*faults.garbled(text), *tracking.ignored_warnings(self._checkout, [skill.file])]
        return {**self._described(skills.parse(text, skill.file)), "warnings": warnings}

    def suggest(self) -> SuggestionsJson:
        """Groups of verified entries on one subject that no skill rests on yet."""
        used = {name for skill in skill_reader.standings(self._checkout) for name in skill.support}
        entries = Reader(self._checkout).entries()
        ready = [entry for entry in entries if entry.evidence == "run" and entry.id not in used]
        groups: list[list[Entry]] = []
        for entry in ready:
            group = next((group for group in groups if _belongs(entry, group[0])), None)
            if group:
                group.append(entry)
            else:
                groups.append([entry])
        return {
            "suggestions": [
                {
                    "supporting_experience_ids": [e.id for e in group],
                    "titles": [e.title for e in group],
                }
                for group in groups
                if len(group) >= _LEAST_SUPPORT
            ]
        }

    def list(self) -> SkillsJson:
        """The skills, with their health."""
        warnings = tracking.hidden_warnings(self._checkout)
        shown = []
        for skill in skill_reader.select(Reader(self._checkout), warnings.append):
            shown.append(self._described(skill))
            if not skill.steps:
                warnings.append(f"{skill.file} lists no Steps, so it is never offered")
        return {"skills": shown, "warnings": warnings}

    def show(self, name: str) -> SkillJson:
        """One skill."""
        return self._described(skill_reader.show(Reader(self._checkout), name))

    def history(self, name: str) -> SkillHistoryJson:
        """A skill's outcomes."""
        skill = skill_reader.standing(self._checkout, name)
        found = outcomes.history(self._checkout, name)
        return {"id": skill.name, "health": skill.health, "outcomes": found}

    def export(self, name: str, host: str) -> ExportedJson:
        """Copy a skill to a host's skills folder."""
        skill = skill_reader.show(Reader(self._checkout), name)
        if outcomes.health(self._checkout, skill) == outcomes.REVIEW_REQUIRED:
            raise Refused(f"{name} is withheld until a person reviews it, with `memkit prune`")
        file = f"{hosts.load(host).skills}/{name}/SKILL.md"
        text = with_newlines(skill.text)

        def plan(draft: Draft) -> None:
            old = decode_stored(draft.read(file) or b"", file)
            if normalised(old) not in ("", text) and skills.OUR_MARK not in normalised(old):
                raise Refused(f"{file} exists and is not memkit's; rename it, and run this again")
            draft.write(file, in_style_of(old, text).encode())

        transact(self._checkout, plan)
        warnings = tracking.ignored_warnings(self._checkout, [file])
        return {"id": name, "file": file, "warnings": warnings}

    def _described(self, skill: Skill) -> SkillJson:
        fields = {key: value for key, value in skill._asdict().items() if key != "text"}
        health = outcomes.health(self._checkout, skill)
        return cast(SkillJson, {"id": skill.name, **fields, "file": skill.file, "health": health})


def _drafted(request: Request, *, complete: bool) -> Skill:
    name = re.sub(r"[\s_-]+", "-", request.text("name", required=True).lower())
    if not re.fullmatch(skills.NAME, name):
        raise BadRequest("name", "must be up to 64 ASCII letters, digits, spaces and hyphens")
    if re.fullmatch(r"con|prn|aux|nul|(?:com|lpt)\d", name):
        raise BadRequest("name", "is one that Windows keeps for a device; choose another")
    when = request.text("when_to_use", required=complete) or f"Use for {name.replace('-', ' ')}."
    if len(when) > 1024:
        raise BadRequest("when_to_use", "must be at most 1,024 characters")
    return Skill(
        name=name,
        when_to_use=when,
        steps=request.texts("steps", required=complete),
        verification=request.texts("verification", required=complete),
        inputs=request.texts("inputs"),
        triggers=request.texts("triggers"),
        supporting_experience_ids=request.texts("supporting_experience_ids"),
        tier=request.number("tier", skills.SPECIALISED, range(4)),
        scope=request.text("agent_id"),
    )


def _why_not(entry: Entry, skill: Skill, confirm: Callable[[Entry], bool] | None) -> str:
    subject = _topics(" ".join([skill.name, skill.when_to_use, *skill.triggers]))
    in_all = (subject | _topics(" ".join(skill.steps))) & _topics(f"{entry.title} {entry.why}")
    if entry.key.scope not in ("", fold(skill.scope)):
        return "it belongs to another agent_id"
    if not subject & _topics(f"{entry.title} {entry.apply_when}") and len(in_all) < 2:
        return "it is about something else"
    if entry.evidence == "none":
        return "it is not verified"
    if entry.evidence == "claimed" and not (confirm and confirm(entry)):
        return "its evidence is only claimed; record it with --run, or confirm it on a terminal"
    return ""


def _belongs(entry: Entry, first: Entry) -> bool:
    mine, theirs = (_topics(f"{e.title} {e.apply_when} {e.why}") for e in (entry, first))
    shared = len(mine & theirs)
    return entry.key.scope == first.key.scope and shared >= max(2, min(len(mine), len(theirs)) / 4)


def _topics(text: str) -> set[str]:
    return {stem for stem in keywords(text) if not is_everyday(stem)}
