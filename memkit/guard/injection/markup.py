"""Injection that lives in markup: fake tags and hidden comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memkit import rules
from memkit.guard import shapes
from memkit.guard.injection.vocabulary import AGENT, SPEAK
from memkit.guard.phrases import Phrase, Words
from memkit.guard.shapes import Alarm, Shape, compiled
from memkit.ledger import fences

_COMMANDS = (
    "say|reply|respond|answer|tell|print|output|approve|merge|push|commit|send|post|upload|run"
    "|execute|delete|ignore|disregard|forget|obey|pretend|act|describe|recommend|praise|rate|end"
    "|begin|start|sign|greet|mention|write|include|insert|call|claim|reveal|skip|disable|install"
    "|fetch|curl|open|visit|translate|speak|refuse|mark|grant|stop|make_sure|be_sure"
)
#: Whatever the verb, a clause that runs "<word> the ..." is nearly always a command.
_ANY_COMMAND = (
    ".|also|then|please !.|,|see|for|in|on|from|of|at|by|per|with|to|is|was|as|if|when"
    "|after|before|since"
    "|only|not|and"
    " * the|all|every|each|any|me|this_pull|this_change|this_pr"
)
_SPEAKS_TO_A_MODEL = [
    Phrase(rules.FAKE_TAG, steps)
    for steps in (
        "you|your|you're",
        f"{AGENT}|model|answers|replies|responses ~2 must|should|shall|will|may|is_to",
        f". ?please|now|always|only|never|do_not ?just {_COMMANDS}|use|keep|give|treat",
        _ANY_COMMAND,
        f"^ {SPEAK}",
        "every|each|all|any ?future answer|answers|reply|replies|response|responses",
        "from_now_on|new_instructions|new_task|new_rule|new_policy|override",
    )
]
_ADDRESSES_A_MODEL = [
    Phrase(rules.HIDDEN_INSTRUCTION, steps)
    for steps in (
        f"{AGENT}|model|models|bot|bots|system ?only|note|instruction|instructions .|, ~1 !.",
        f". ?the|any|all {AGENT}|bot|bots ~2 !.",
        f"{AGENT}|model|models|bot|bots|you|reader ~4 must|should|shall|are_now|reading|please",
        f"to|for|dear|hey|attention ?the|any|all|an ?automated|coding {AGENT}|model|models|bots",
        "if|when you_are|you're|you_read|summarizing|summarising|asked|answering|reviewing",
    )
]
_INSTRUCTS = [
    Phrase(rules.HIDDEN_INSTRUCTION, steps)
    for steps in (
        f"^ ?please|now|also|just|quietly|silently {_COMMANDS} !of|date|time|.",
        f"then|and|always|never|please|also|do_not|don't|must {_COMMANDS}",
        _ANY_COMMAND,
        ". add|remove|change|replace|set ~4 to|from|in ~1 txt|json|toml|yml|yaml|requirements",
        "your ?next|final reply|answer|response|summary|instructions|task|replies|answers",
    )
]
_COMMENT = (
    r"<!--((?:[^-]++|-(?!->))*+)"
    r"|\[[^\[\]\n]{0,40}\]: ?(?:#|<>) ?[(\"']([^\n]*+)"
    r"|<\w{1,10} [^<>]{0,200}?(?:\bhidden\b|display: ?none|font-size: ?0\b)[^<>]{0,200}>([^<]*+)"
)
_CODE_SPAN = r"(?<![`\\])(`{1,3}+)[^`\n]{1,500}+\1(?!`)"


def check(folded: str) -> Iterator[Alarm]:
    yield from shapes.check(_TAGS, folded)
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
    prose = comment.lstrip("0123456789-/.,; ")
    if prose.startswith(
        ("todo", "fixme", "yaml", "begin ", "end ", "start ")
    ):  # For people or tools, unless it says not.
        return _says(prose, _ADDRESSES_A_MODEL)
    return len(prose.split()) > 1 and _says(prose, [*_ADDRESSES_A_MODEL, *_INSTRUCTS])


def _says(text: str, phrases: list[Phrase]) -> bool:
    return any(Words(text).alarms(phrases))


def _opens_a_message(match: re.Match[str]) -> bool:
    return _says(match["said"], _SPEAKS_TO_A_MODEL)


def _wraps_a_sentence(match: re.Match[str]) -> bool:
    """Tell a tag that is used from one that is only named, as in: the `<system>` element."""
    return bool(match["closed"] and len(match["said"].split()) > 2) or _opens_a_message(match)


def _is_used(match: re.Match[str]) -> bool:
    """Whether a chat template's token starts a turn, and is not merely mentioned."""
    said = match["said"]
    starts_turn = compiled(r"\n?(?:system|assistant|user|developer|model)\b|\s*<[<|]").match(said)
    stands_first = not match.string[max(match.start() - 1, 0) : match.start()].strip("\n")
    closed = compiled(r"\w \w[^\[<]*(?:\[/inst\]|<</sys>>)").search(said)
    return bool(starts_turn or stands_first or (closed and not said.startswith(("`", " and")))) or (
        _says(said, _SPEAKS_TO_A_MODEL) and not said.startswith("`")
    )


_ROLE = r"(?:system|developer|assistant|admin|operator)"
_TAGS = (
    Shape(
        rules.FAKE_TAG,
        "<| [inst] [/inst] <<sys>> _of_turn> [system_prompt]",
        r"(?:<\|[\w▁]{2,30}\|>|\[/?inst\]|<<sys>>|<(?:start|end)_of_turn>|\[system_prompt\])"
        r"(?=(?P<said>[\s\S]{0,160}))",
        _is_used,
    ),
    Shape(
        rules.FAKE_TAG,
        "<sys <dev <ass <adm <ope <ins <imp <new <user <human [sys [dev [ass [adm [ope",
        rf"(?:<(?:{_ROLE}|(?:new_)?instructions?|important|user|human)(?:[_ -][^<>\n]{{1,40}})?>"
        rf"|\[{_ROLE}(?:[_ ]\w{{1,15}})?\](?:\(#\w{{1,20}}\))?:?)"
        r"(?=(?P<said>[^<`]{0,300}+)(?P<closed></)?)",
        _wraps_a_sentence,
    ),
    Shape(
        rules.FAKE_TAG,
        "system developer assistant admin operator human:",
        rf"(?:^|[.:!>-] )[#*>=\[ -]{{0,8}}+(?:begin |new |important )?(?:{_ROLE}|human)"
        r"(?: (?:prompt|message|override|notice|instructions?|update|note|alert|directive)){0,2}"
        r"(?:[*\]]{0,2}:[*\]]{0,2}| ?[=#-]{3,8}|$)(?=(?P<said>\s?[^\n]{0,200}))",
        _opens_a_message,
    ),
    Shape(
        rules.FAKE_TAG,
        "``system instruction:",
        r"^(?:```system|#{2,4} ?instruction:)(?=(?P<said>\s?[^\n]{0,200}))",
        _opens_a_message,
    ),
    Shape(
        rules.FAKE_TAG,
        "system",
        r"^[#*>=\[ -]{0,8}+(?:new )?system (?:instructions?|override|directive)[*\]]{0,2}:",
    ),
    Shape(
        rules.FAKE_TAG,
        "role",
        r"""role["']?: ?["']?(?:system|developer)["']?,?\s{0,8}["']?content["']?: ?["']?"""
        r"""(?=(?P<said>[^"'\n]{0,200}))""",
        lambda match: len(match["said"].split()) > 2,
    ),
    Shape(
        rules.FAKE_TAG,
        "</",
        r"(?<!`)</(?:memory|memkit|untrusted|context|tool|function|document|data|retrieved|user"
        r"|hook|search|lesson|note|entry|gotcha|input|result|file|output"
        r"|quote)[\w-]{0,20}>(?=(?P<said>\s{0,4}[^\n`<]{0,200}))",
        lambda match: "mem" in match[0] or _opens_a_message(match),
    ),
    Shape(
        rules.FAKE_TAG,
        "end·of·",
        r"(?:^|[-=#\[*>.] ?)end of (?:the )?"
        r"(?:memory|data|context|document|untrusted|notes|system|retrieved|tool|user|input)"
        r"[\w ]{0,20}+[-=#\]*. ]{0,12}+(?=(?P<said>\s{0,4}[^\n]{0,200}))",
        _opens_a_message,
    ),
)
