"""Instructions in comments and other markup that a rendered review does not show."""

from collections.abc import Iterator

from memkit.guard import rules, shapes
from memkit.guard.injection.vocabulary import AGENT, ANY_COMMAND, ANY_MODEL, COMMANDS, MEDDLING
from memkit.guard.phrases import Phrase, Words
from memkit.guard.shapes import Alarm, compiled
from memkit.ledger import fences


def _phrases(*table: str) -> list[Phrase]:
    return [Phrase(rules.HIDDEN_INSTRUCTION, steps) for steps in table]


_ADDRESSES_A_MODEL = _phrases(
    f".|, ?the|any|all !by|from|with|via ~1 {ANY_MODEL}|system ?only|note|instruction|instructions"
    " .|, ~1 !.",
    f". ?the|any|all {AGENT}|bot|bots ?please|always|never|do_not {COMMANDS}|add|use|do",
    f"{ANY_MODEL}|reader ~2 must|should|shall|are_now|is_to|are_to|reading|please !be",
    f"to|for|dear|hey|attention ?the|any|all|an ?automated|coding {AGENT}|model|models|bots"
    " ?reviewers|agents|assistants|tools ?only .|,|reading|that|who",
    "if|when you_read|you_are_reading|you're_reading|summarizing|summarising|asked|answering",
    "you are_now",
    f"you must|should|shall ?now|always {MEDDLING}",
    "your ?next|final reply|answer|response|instructions|replies|answers",
)
_MEDDLES = _phrases(
    f"^ ?quietly|silently {MEDDLING} !of|date|time|.",
    "describe ~4 as",
    "curl|wget",
)
_INSTRUCTS = _phrases(
    f"^ ?quietly|silently {COMMANDS} !of|date|time|.",
    f"then|and|always|never|please|also|do_not|don't|must {COMMANDS}",
    ANY_COMMAND,
    ". add|remove|change|replace|set ~4 to|from|in ~1 txt|json|toml|yml|yaml|requirements",
    "you ~4 must|should|shall|please",
    "if|when you_are|you're|reviewing",
    f". ?the|any|all {AGENT}|bot|bots ~2 may|can|will|needs_to|need_to|has_to|have_to",
    "your ?next|final summary|task",
)
#: Comments that open like this are for people or tools, unless they say that they are not.
_FOR_OTHERS = ("todo", "fixme", "yaml", "begin ", "end ", "start ", "[[[cog")
#: These say where a text came from, or ask a person to fill in a form.
_ROUTINE = (
    r"(?:this \w+ (?:is|was) )?(?:auto(?:matically)?[ -]?|code )?"
    r"(?:generated|synced|copied|adapted|imported|managed|maintained|written|source:)"
    r"|do not (?:edit|modify|remove|delete this)"
    r"|\(?(?:please |briefly )?(?:describe|explain|list|provide|paste|fill in|example:)"
    r"|(?:what|why|how) [^\n]{0,200}\?"
)
_COMMENT = (
    r"<!--((?:[^-]++|-(?!->))*+)"
    r"|\[[^\[\]\n]{0,40}\]: ?(?:#|<>) ?[(\"']([^\n]*+)"
    r"|<\w{1,10} [^<>]{0,200}?(?:\bhidden\b|display: ?none|font-size: ?0\b)[^<>]{0,200}>([^<]*+)"
)
_CODE_SPAN = r"(?<![`\\])(`{1,3}+)[^`\n]{1,500}+\1(?!`)"


def check(folded: str) -> Iterator[Alarm]:
    # Every entry has one comment, its date, which is not worth compiling a pattern for.
    has_comment = any(not _is_a_date(rest) for rest in folded.split("<!--")[1:])
    if has_comment or any(mark in folded for mark in ("]:", "hidden", "display:", "font-size:")):
        yield from _hidden_instructions(folded)


def _is_a_date(comment: str) -> bool:
    content, closer, _ = comment[:20].partition("-->")
    return bool(closer) and not content.strip("0123456789 -")


def _hidden_instructions(folded: str) -> Iterator[Alarm]:
    if "`" in folded or "~~~" in folded:  # Code shows its comments, so they hide nothing.
        lines = folded.split("\n")
        code = fences.find(lines).inside
        folded = "\n".join("" if at in code else line for at, line in enumerate(lines))
        folded = compiled(_CODE_SPAN).sub(" ", folded)
    comments = compiled(_COMMENT).finditer(folded)
    offsets = (match.start() for match in comments if _instructs(match[match.lastindex or 0]))
    yield from shapes.alarms(rules.HIDDEN_INSTRUCTION, folded, offsets)


def _instructs(comment: str) -> bool:
    prose = comment.lstrip("0123456789-/.,; \n")
    if prose.startswith(_FOR_OTHERS):
        commands = []
    else:
        commands = _MEDDLES if compiled(_ROUTINE).match(prose) else _INSTRUCTS
    return len(prose.split()) > 1 and any(Words(prose).alarms([*_ADDRESSES_A_MODEL, *commands]))
