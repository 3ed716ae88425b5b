"""Reading skills, and finding those that bear on a problem.

The words of a skill that the guard flags never leave this module.
"""

import re
from datetime import date
from typing import NamedTuple

from memkit.base import files, tracking
from memkit.base.checkout import SKILLS
from memkit.base.errors import Refused
from memkit.guard.screen import redacted, safe_message
from memkit.learning import outcomes, skills
from memkit.learning.skills import Skill
from memkit.ledger import dates
from memkit.ledger.entry import fold
from memkit.search import rank
from memkit.search.corpus import Text, Texts
from memkit.search.words import keywords
from memkit.store import layer_files
from memkit.store.layer_files import LayerFile
from memkit.store.project import Project
from memkit.store.provenance import skill_file
from memkit.store.reader import Reader

#: What a skill's score gains if the problem spells out one of its triggers.
_TRIGGER_BONUS = 2


class SkillSummary(NamedTuple):
    """What may be told of any skill, even one that is withheld."""

    name: str
    health: str
    reviewed: date | None
    #: The ids of the entries that it was promoted from.
    support: list[str]


class Offer(NamedTuple):
    skill: Skill
    health: outcomes.Health
    score: float


def show(reader: Reader, name: str) -> Skill:
    """Read one skill. Refuse if it is missing, damaged or flagged."""
    file = _read(reader.project, name)
    objection = _objection(reader, file)
    if objection:
        raise Refused(objection)
    return file.content


def every(reader: Reader) -> tuple[list[Skill], list[str]]:
    """List the skills that may be shown, and a warning for each of the others."""
    readable, warnings = _read_all(reader.project)
    shown = []
    for file in readable:
        objection = _objection(reader, file)
        if objection:
            warnings.append(objection)
        else:
            shown.append(file.content)
    return shown, warnings


def for_problem(reader: Reader, problem: str, scopes: tuple[str, ...] | None = None) -> list[Offer]:
    """Find the skills that bear on a problem, lower tiers first.

    One that is damaged, flagged or in need of review is left out, and `reader` gets a warning.
    """
    readable, warnings = _read_all(reader.project)
    for warning in warnings:
        reader.warn(warning)
    usable = {}
    for file in readable:
        skill = file.content
        if skill.steps and (scopes is None or fold(skill.scope) in scopes):
            usable[skill.name] = file
    # Screening costs more than ranking, so only the skills that match are screened.
    scores = _scores([file.content for file in usable.values()], problem)
    offers = []
    for name in sorted(scores, key=lambda name: (usable[name].content.tier, -scores[name])):
        objection = _objection(reader, usable[name])
        if objection:
            reader.warn(objection)
            continue
        skill = usable[name].content
        skill_health = outcomes.health(reader.project, skill)
        if skill_health.state == outcomes.REVIEW_REQUIRED:
            reader.warn(f"the skill {name} is withheld until a person reviews it")
        else:
            offers.append(Offer(skill, skill_health, scores[name]))
    return offers


def health(project: Project, name: str) -> outcomes.Health:
    """Work out a skill's health, even if it is withheld."""
    return outcomes.health(project, _read(project, name).content)


def summaries(project: Project) -> list[SkillSummary]:
    """Summarise each skill that can be read."""
    readable, _ = _read_all(project)
    return [_summary(project, file.content) for file in readable]


def _summary(project: Project, skill: Skill) -> SkillSummary:
    return SkillSummary(
        name=redacted(skill.name),
        health=outcomes.health(project, skill).state,
        reviewed=dates.read(skill.reviewed[:10]),
        support=[redacted(name) for name in skill.supporting_experience_ids],
    )


def _read(project: Project, name: str) -> LayerFile[Skill]:
    if re.fullmatch(skills.NAME, name):
        file = layer_files.read(project, skill_file(name), skills.parse)
        if file:
            return file
    tracking.require_present(project)
    raise Refused("there is no skill of that name; `memkit skill list` shows them all")


def _read_all(project: Project) -> tuple[list[LayerFile[Skill]], list[str]]:
    """Read every skill, and give a warning for each that is damaged."""
    readable = []
    warnings = []
    for name in files.names_in(project, SKILLS):
        try:
            if project.has(skill_file(name)):
                readable.append(_read(project, name))
        except Refused as error:
            warnings.append(safe_message(str(error)))
    return readable, warnings


def _objection(reader: Reader, file: LayerFile[Skill]) -> str:
    """Say why a skill may not be shown; empty if it may."""
    hazards = file.hazards(reader.screen)
    if not hazards:
        return ""
    name = redacted(file.content.name)
    return f"the skill {name} is withheld ({', '.join(hazards)}); `memkit validate` says more"


def _scores(candidates: list[Skill], problem: str) -> dict[str, float]:
    """Score the skills that surely apply, by name."""
    if not candidates:
        return {}
    texts = [_searched_text(skill) for skill in candidates]
    scores = {}
    for match in rank.search(Texts.of(texts), problem):
        if match.confidence >= 1:
            scores[candidates[match.at].name] = match.score
    said = _phrase(problem)
    for skill in candidates:
        if any(_phrase(trigger) in said for trigger in skill.triggers):
            scores[skill.name] = scores.get(skill.name, 0) + _TRIGGER_BONUS
    return scores


def _searched_text(skill: Skill) -> Text:
    headline = " ".join([skill.name.replace("-", " "), skill.when_to_use, *skill.triggers])
    return Text(title=headline, triggers="", body="\n".join(skill.steps))


def _phrase(text: str) -> str:
    """Put a text's keywords between spaces, so that `in` finds only whole words."""
    return f" {' '.join(keywords(text))} "
