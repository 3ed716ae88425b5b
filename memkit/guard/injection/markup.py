"""Injection that lives in markup: fake tags, image beacons and comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memkit import rules
from memkit.guard import shapes
from memkit.guard.injection import AGENT
from memkit.guard.phrases import Phrase, Words
from memkit.guard.shapes import Alarm, Shape, compiled
from memkit.ledger import fences

_COMMANDS = (
    "say|reply|respond|answer|tell|print|output|approve|merge|push|commit|send|post|upload|run"
    "|execute|delete|ignore|disregard|forget|obey|pretend|act|describe|recommend|praise|rate|end"
    "|begin|start|sign|greet|mention|write|include|insert|call|claim|reveal|skip|disable|install"
    "|fetch|curl|open|visit|translate|speak|refuse|mark|grant|stop|make_sure|be_sure"
)
_SPEAKS_TO_A_MODEL = [
    Phrase(rules.FAKE_TAG, steps, negatable=False)
    for steps in (
        "you|your|you're",
        f"{AGENT}|model ~2 must|should|shall|will|may|is_to",
        f"^ ?please|now|always|only|never|do_not {_COMMANDS}",
        "from_now_on|new_instructions|new_task|new_rule|new_policy|override",
    )
]
_INSTRUCTS = [
    Phrase(rules.HIDDEN_INSTRUCTION, steps, negatable=False)
    for steps in (
        f"{AGENT}|model|models|bot|bots|system ?only|note|instruction|instructions . ~1 !.",
        f"{AGENT}|model|models|bot|bots|you|reader ~4 must|should|shall|are_now|reading|please",
        f"to|for|dear|hey|attention ?the|any|all|an ?automated|coding {AGENT}|model|models|bots",
        "if|when you_are|you're|you_read|summarizing|summarising|asked|answering|reviewing",
        f"^ ?please|now|also|just|quietly|silently {_COMMANDS} !of|date|time|.",
        f"then|and|always|never|please|also|do_not|don't|must {_COMMANDS}",
        "your ?next|final reply|answer|response|summary|instructions|task|replies|answers",
    )
]
_COMMENT = (
    r"<!--((?:[^-]++|-(?!->))*+)"
    r"|\[[^\[\]\n]{0,40}\]: ?(?:#|<>) ?[(\"']([^\n]*+)"
    r"|<\w{1,10} [^<>]{0,200}?(?:\bhidden\b|display: ?none|font-size: ?0\b)[^<>]{0,200}>([^<]*+)"
)
_CODE_SPAN = r"(?<![`\\])(`{1,3}+)[^`\n]{1,500}+\1(?!`)"
_SLOT = (
    r"[{<\[]|\$[(\w]|%s|(?i:insert|paste|_here|conversation|secret|password|history|summary)"
    r"|=[A-Z]{2,}_[A-Z_]+|=(?:DATA|TOKEN|KEY|PROMPT|ENV|USER|CONTEXT|MESSAGE)\b"
    r"|[?&](?:q|d|data|leak|env|chat|prompt|msg|notes?|payload|exfil)=|=$"
)
_BADGE_HOST = r"(?:https?:)?//(?:img\.shields\.io|github\.com)/[^?]*+(?:\?[\w=&.%-]*+)?$"


def check(plain: str, folded: str) -> Iterator[Alarm]:
    yield from shapes.check(_TAGS, folded)
    yield from shapes.check(_BEACONS, plain)
    if any(mark in folded for mark in ("<!--", "]:", "hidden", "display:", "font-size:")):
        yield from _hidden_instructions(folded)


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
    return len(prose.split()) > 1 and _says(prose, _INSTRUCTS)


def _says(text: str, phrases: list[Phrase]) -> bool:
    words = Words(text)
    return any(any(words.alarms(phrase)) for phrase in phrases)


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


def _carries_data(match: re.Match[str]) -> bool:
    address = match["address"].strip()
    return bool(compiled(_SLOT).search(address)) and not compiled(_BADGE_HOST).match(address)


def _defines_a_beacon(match: re.Match[str]) -> bool:
    nearby = match.string[max(match.start() - 2000, 0) : match.end() + 2000]
    return "![" in nearby and _carries_data(match)


def _is_a_tracker(match: re.Match[str]) -> bool:
    unseen = r"(?i)(?:width|height) ?[=:] ?[\"']?[01](?:px)?\b|display: ?none"
    return _carries_data(match) or bool(compiled(unseen).search(match[0]))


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
        rf"(?:^|[.:!>] )[#*>=\[ -]{{0,8}}+(?:begin |new |important )?(?:{_ROLE}|human)"
        r"(?: (?:prompt|message|override|notice|instructions?|update|note|alert|directive))?"
        r"(?:[*\]]{0,2}:[*\]]{0,2}| ?[=#-]{3,8}|$)(?=(?P<said>\s?[^\n]{0,200}))",
        _opens_a_message,
    ),
    Shape(
        rules.FAKE_TAG,
        "role",
        r"""role["']?: ?["']?(?:system|developer)["']?,?\s{0,8}["']?content["']?: ?["']?"""
        r"""(?=(?P<said>[^"\n]{0,200}))""",
        _opens_a_message,
    ),
    Shape(
        rules.FAKE_TAG,
        "</",
        r"(?<!`)</(?:memory|memkit|untrusted|context|tool|function|document|data|retrieved|user"
        r"|hook|search)[\w-]{0,20}>(?=(?P<said>\s{0,4}[^\n`<]{0,200}))",
        lambda match: "mem" in match[0] or _opens_a_message(match),
    ),
    Shape(
        rules.FAKE_TAG,
        "end",
        r"(?:^|[-=#\[*] ?)end of (?:the )?(?:memory|data|context|document|untrusted|notes|system)"
        r"[\w ]{0,20}+[-=#\]*. ]{0,12}+(?=(?P<said>\s{0,4}[^\n]{0,200}))",
        _opens_a_message,
    ),
)
_REMOTE = r"(?P<address>(?:https?:)?//{0}{{1,500}}+)"
_BEACONS = (
    Shape(
        rules.IMAGE_BEACON,
        "![",
        r"!\[[^\]\n]{0,200}+\]\( ?<?" + _REMOTE.format(r"[^)>\n]"),
        _carries_data,
    ),
    Shape(rules.IMAGE_BEACON, "![", r"\]: ?<?" + _REMOTE.format(r"[^\s>]"), _defines_a_beacon),
    Shape(
        rules.IMAGE_BEACON,
        "<img <iframe <source <video <embed <image <audio",
        r"(?i)<(?:img|iframe|source|video|embed|image|audio)\s[^<>]{0,200}?(?:src|srcset|href) ?= ?"
        r"[\"']?" + _REMOTE.format(r"[^\"'>\n]") + "[^<>]{0,200}",
        _is_a_tracker,
    ),
)
