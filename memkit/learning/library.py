"""Making skills, and looking them over. A promoted skill has to earn its place."""

from __future__ import annotations

import re
from collections.abc import Callable

from memkit import config, lint, tracking
from memkit.errors import BadRequest, Refused
from memkit.learning import outcomes, skills
from memkit.learning.requests import Json, Request
from memkit.learning.skills import Skill
from memkit.ledger.entry import Entry, fold
from memkit.project import Project, host_skills
from memkit.reading import Reader
from memkit.refusals import screened
from memkit.search.corpus import is_everyday
from memkit.search.words import keywords
from memkit.transaction import Draft, transact
from memkit.wiring import pieces

_LEAST_SUPPORT = 2


@screened
class Library:
    """A project's skills. Results have the keys of the command line's JSON."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def promote(self, request: object, confirm: Callable[[Entry], bool] | None = None) -> Json:
        """`confirm` asks a person whether an entry's claimed evidence is true."""
        skill = _drafted(Request(request), complete=True)
        reader = Reader(self._project)
        support = dict.fromkeys(map(reader.show, skill.supporting_experience_ids))
        for entry in support:
            if fault := _why_not(entry, skill, confirm):
                raise Refused(f"{entry.id} cannot support this skill: {fault}")
        if len({fold(entry.why + entry.title) for entry in support}) < _LEAST_SUPPORT:
            raise Refused("a skill needs two distinct verified entries; `skill new` needs none")
        return self._create(skill._replace(supporting_experience_ids=[e.id for e in support]))

    def new(self, request: object) -> Json:
        """A team's own protocol, which starts out unproven."""
        skill = _drafted(Request(request), complete=False)
        return self._create(skill._replace(supporting_experience_ids=[]))

    def _create(self, skill: Skill) -> Json:
        text = skills.render(skill)
        lint.refuse_unsafe(lint.page(text, skill.file, config.load(self._project).allow), text)

        def plan(draft: Draft) -> None:
            if draft.read(skill.file) is not None:
                raise Refused(f"{skill.file} exists; edit it, or choose another name")
            draft.write(skill.file, text.encode())

        transact(self._project, plan)
        warnings = [*lint.garbled(text), *tracking.ignored_warnings(self._project, [skill.file])]
        return self._described(skills.parse(text, skill.file)) | {"warnings": warnings}

    def suggest(self) -> Json:
        """Groups of run-verified entries on one subject that no skill rests on yet."""
        reader = Reader(self._project)
        used = {
            i for skill in skills.every(self._project, []) for i in skill.supporting_experience_ids
        }
        ready = [e for e in reader.entries() if e.evidence == "run" and e.id not in used]
        groups: list[list[Entry]] = []
        for entry in filter(reader.admits, ready):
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

    def list(self) -> Json:
        warnings = tracking.hidden_warnings(self._project)
        allow = Reader(self._project).settings.allow
        shown = []
        for skill in skills.every(self._project, warnings):
            if objection := skills.objection(skill, allow):
                warnings.append(objection)
            else:
                shown.append(self._described(skill))
                if not skill.steps:
                    warnings.append(f"{skill.file} lists no Steps, so it is never offered")
        return {"skills": shown, "warnings": warnings}

    def show(self, name: str) -> Json:
        return self._described(self._admitted(name))

    def history(self, name: str) -> Json:
        skill = skills.read(self._project, name)
        found = [item._asdict() for item in outcomes.screened(self._project, name)]
        return {"id": name, "health": outcomes.health(self._project, skill), "outcomes": found}

    def export(self, name: str, host: str) -> Json:
        """Copy a skill to where a host finds it by itself."""
        skill = self._admitted(name)
        if outcomes.health(self._project, skill) == outcomes.REVIEW_REQUIRED:
            raise Refused(f"{name} is withheld until a person reviews it, with `memkit prune`")
        file = f"{host_skills(host)}/{name}/SKILL.md"
        mark = "written-by: memkit\n" if "written-by: memkit\n" in skill.text else skill.text
        piece = pieces.whole_file("skill", file, skill.text.replace("\r\n", "\n"), mark)
        pieces.apply(self._project, [piece], remove=False, dry_run=False)
        return {
            "id": name,
            "file": file,
            "warnings": tracking.ignored_warnings(self._project, [file]),
        }

    def _admitted(self, name: str) -> Skill:
        skill = skills.read(self._project, name)
        if objection := skills.objection(skill, Reader(self._project).settings.allow):
            raise Refused(objection)
        return skill

    def _described(self, skill: Skill) -> Json:
        return skill.as_json() | {"health": outcomes.health(self._project, skill)}


def _drafted(request: Request, *, complete: bool) -> Skill:
    name = re.sub(r"[\s_-]+", "-", request.text("name", required=True).lower())
    if not re.fullmatch(skills.NAME, name):
        raise BadRequest("name", "must be up to 64 ASCII letters, digits, spaces and hyphens")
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
    if entry.key[0] not in ("", fold(skill.scope)):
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
    return entry.key[0] == first.key[0] and shared >= max(2, min(len(mine), len(theirs)) / 4)


def _topics(text: str) -> set[str]:
    return {stem for stem in keywords(text) if not is_everyday(stem)}
