"""The skills that `recall` mentions after its entries.

Every recall loads this module, and most repositories have no skills, so the modules that read
skills are imported only once there is one.
"""

from collections.abc import Callable

from memkit.base.checkout import SKILLS
from memkit.base.text import printable, quoted, shortened, tokens
from memkit.recall.hits import MentionJson, Recalled
from memkit.recall.query import Question
from memkit.store import usage
from memkit.store.project import Project
from memkit.store.reader import Reader

_MOST_SKILLS = 2


def with_skills(
    project: Project,
    question: Question,
    found: Recalled,
    render: Callable[[Recalled], str] = Recalled.as_text,
) -> Recalled:
    """Add the skills that match, as far as the entries leave room in the budget."""
    asks_only_for_entries = question.kind or question.store
    if asks_only_for_entries or not question.query.strip() or not project.has(SKILLS):
        return found
    from memkit.learning import skill_reader  # noqa: PLC0415

    # The reader's warnings are dropped: a damaged skill is no concern of a search for entries.
    offers = skill_reader.for_problem(Reader(project, ()), question.query, question.scopes)
    for offer in offers[:_MOST_SKILLS]:
        when = shortened(offer.skill.when_to_use, 240)
        mention = MentionJson(id=offer.skill.name, when_to_use=when, **offer.health.as_json())
        more = found._replace(skills=(*found.skills, mention))
        size = tokens("\n\n".join([render(more), *map(as_text, more.skills)]))
        if question.budget is None or size <= question.budget:
            found = more
    usage.record(project, [mention["id"] for mention in found.skills])
    return found


def with_entries_as_text(found: Recalled) -> str:
    """Give all that `recall` found. Return "" if that is nothing."""
    if not (found.hits or found.skills):
        return ""
    return found.as_text() + "".join(f"\n{printable(as_text(one))}\n" for one in found.skills)


def as_text(mention: MentionJson) -> str:
    from memkit.learning import outcomes  # noqa: PLC0415

    name = mention["id"]
    health = outcomes.in_words(mention["health"], mention["on_claims"])
    return (
        f"The skill {name} matches ({health}).\n"
        f"Use when: {mention['when_to_use']}\n"
        f"Steps: memkit skill show {quoted(name)}"
    )
