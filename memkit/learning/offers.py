"""Which skills bear on a problem, in the order in which they get a budget."""

from typing import NamedTuple

from memkit.learning import outcomes, skills
from memkit.learning.skills import Skill
from memkit.ledger.entry import fold
from memkit.search import rank
from memkit.search.corpus import Text
from memkit.search.words import keywords
from memkit.store.reader import Reader


class Offer(NamedTuple):
    skill: Skill
    health: str
    score: float


def for_problem(reader: Reader, problem: str, scopes: tuple[str, ...] | None = None) -> list[Offer]:
    """Lower tiers first. One that is flagged, or that needs review, is left out with a warning."""
    problems: list[str] = []
    known = [
        skill
        for skill in skills.every(reader.checkout, problems)
        if skill.steps and (scopes is None or fold(skill.scope) in scopes)
    ]
    texts = [Text(_headline(s), "\n".join([_headline(s), *s.steps])) for s in known]
    sure = {
        m.at: m.score for m in (rank.search(texts, problem) if known else ()) if m.confidence >= 1
    }
    said = f" {' '.join(keywords(problem))} "
    for at, skill in enumerate(known):
        if any(f" {' '.join(keywords(trigger))} " in said for trigger in skill.triggers):
            sure[at] = sure.get(at, 0) + 2
    offers = []
    for at in sorted(sure, key=lambda at: (known[at].tier, -sure[at])):
        offer = Offer(known[at], outcomes.health(reader.checkout, known[at]), sure[at])
        if objection := skills.objection(offer.skill, reader.screen):
            problems.append(objection)
        elif offer.health == outcomes.REVIEW_REQUIRED:
            problems.append(f"the skill {offer.skill.name} is withheld until a person reviews it")
        else:
            offers.append(offer)
    for text in problems:
        reader.warn(text)
    return offers


def _headline(skill: Skill) -> str:
    return " ".join([skill.name.replace("-", " "), skill.when_to_use, *skill.triggers])
