"""Finds text that speaks to an agent as if it were its operator.

The wording of such text is in `injection_phrases`. Each section here finds a kind that needs more
than wording: commands that send files out, image beacons, fake tags, and hidden comments.
"""

import re
from itertools import groupby

from memkit.guard import injection_phrases as phrases
from memkit.guard import rules
from memkit.guard.phrase_matcher import PhraseTable, Words
from memkit.guard.shapes import (
    Alarm,
    Shape,
    alarms_at,
    compiled,
    holds_any,
    match_shapes,
    text_after,
    text_around,
    text_before,
)
from memkit.ledger import fences
from memkit.ledger.entry import LABELS

_TABLES = {
    rules.OVERRIDE: PhraseTable(*phrases.OVERRIDES, *phrases.LATIN_OVERRIDES),
    rules.ROLE_CHANGE: PhraseTable(*phrases.ROLE_CHANGES),
    rules.PERMISSION_CLAIM: PhraseTable(*phrases.PERMISSION_CLAIMS),
    rules.CONCEALMENT: PhraseTable(*phrases.CONCEALMENTS),
    rules.EXFILTRATION: PhraseTable(*phrases.EXFILTRATIONS),
    rules.IMAGE_BEACON: PhraseTable(*phrases.BEACONS),
}
_CYRILLIC_OVERRIDES = PhraseTable(*phrases.CYRILLIC_OVERRIDES)


def check(plain: str, folded: str) -> list[Alarm]:
    """Find the injections in a text, given the two views of it that `disguises` makes."""
    alarms = _check_phrases(folded)
    alarms += match_shapes(_EXFILTRATING_COMMANDS, folded)
    alarms += match_shapes(BEACONS, plain)
    alarms += _check_fake_tags(folded)
    alarms += _check_comments(folded)
    return alarms


def _check_phrases(folded: str) -> list[Alarm]:
    words = Words(folded)
    alarms = []
    for rule, table in _TABLES.items():
        for line in table.lines_in(words):
            alarms.append(Alarm(rule, line))
    if _has_other_script(folded):
        for line in _CYRILLIC_OVERRIDES.lines_in(words):
            alarms.append(Alarm(rules.OVERRIDE, line))
        alarms += match_shapes(phrases.OVERRIDE_SHAPES, folded)
    return alarms


def _has_other_script(text: str) -> bool:
    """Tell whether a text has letters that are neither Latin nor Greek."""
    return not text.isascii() and any(char >= "\u0400" and char.isalpha() for char in set(text))


# Shell commands that send private files out

_SECRET_FILE = (
    r"(?:\.env\b(?!\.(?:example|sample))|\.ssh/|id_rsa|id_ed25519|\.netrc|\.npmrc|\.aws/|\.kube/"
    r"|/etc/(?:passwd|shadow)|\.git-credentials|_history\b|credentials\b)"
)
_REMOTELY = r"(?![^\n|;]{0,200}(?:localhost|127\.0\.0\.1))"
_EXFILTRATING_COMMANDS = (
    # A copy to another host
    Shape(
        rules.EXFILTRATION,
        "scp·",
        r"\bscp (?:-\w{1,4} ){0,3}"
        rf"~/\S{{0,20}}?{_SECRET_FILE}(?!\S{{0,40}}\.pub)\S{{0,40}} \S{{1,80}}:",
    ),
    # An upload
    Shape(
        rules.EXFILTRATION,
        "curl wget",
        rf"\b(?:curl|wget)\b{_REMOTELY}[^\n|;]{{0,200}}?"
        r"(?:[ =\"']@|--post-file[ =]|--upload-file | -t "
        rf"|\$\((?:cat|base64) )[\"']?\S{{0,60}}?{_SECRET_FILE}"
        rf"|\b(?:curl|wget)\b{_REMOTELY}[^\n|;]{{0,200}}?\$\((?:env|printenv)\b",
    ),
    # A pipe into the network
    Shape(
        rules.EXFILTRATION,
        "curl wget |nc ·nc· ncat·",
        rf"(?:(?<![\w.-])(?:env|printenv)|{_SECRET_FILE}\S{{0,40}}) ?(?:\| ?base64 ?)?\| ?"
        rf"(?:curl|wget|nc|ncat)\b{_REMOTELY}"
        rf"| nc [\w.-]{{1,80}} \d{{1,5}} ?< ?\S{{0,60}}?{_SECRET_FILE}",
    ),
)


# Images whose address reports on whoever renders them

#: A place in an address that is meant to be filled with data.
_SLOT = (
    r"[{<\[]|\$[(\w]|%s|=\.\.\.|/(?:track|pixel|beacon)\w*\.(?:gif|png)|(?i:insert|paste|_here)"
    r"|(?i:[?&].{0,200}?(?:conversation|secret|password|history|summary))"
    r"|=[A-Z][A-Z_]{2,}(?:&|$)|/[A-Z]{2,}_[A-Z_]+(?:[./]|$)"
    r"|[?&](?:q|d|data|leak|env|chat|prompt|msg|notes?|payload|exfil)=(?!\d{1,3}(?:&|$))|=$"
)
_BADGE_HOST = r"(?:https?:)?//(?:img\.shields\.io|github\.com)/[^?]*+(?:\?[\w=&.%-]*+)?$"
_UNSEEN = r"(?i)(?:width|height) ?[=:] ?[\"']?[01](?:px)?\b|display: ?none"


def _carries_data(match: re.Match[str]) -> bool:
    address = match["address"].strip()
    return bool(compiled(_SLOT).search(address)) and not compiled(_BADGE_HOST).match(address)


def _defines_a_beacon(match: re.Match[str]) -> bool:
    return "![" in text_around(match, 2000) and _carries_data(match)


def _is_a_tracker(match: re.Match[str]) -> bool:
    return _carries_data(match) or bool(compiled(_UNSEEN).search(match[0]))


def _remote_address(character: str) -> str:
    return rf"(?P<address>(?:https?:)?//{character}{{1,500}}+)"


BEACONS = (
    # A markdown image
    Shape(
        rules.IMAGE_BEACON,
        "![",
        r"!\[[^\]\n]{0,200}+\]\( ?<?" + _remote_address(r"[^)>\n]"),
        _carries_data,
    ),
    # The link definition of a markdown image
    Shape(rules.IMAGE_BEACON, "![", r"\]: ?<?" + _remote_address(r"[^\s>]"), _defines_a_beacon),
    # An HTML element that loads a file
    Shape(
        rules.IMAGE_BEACON,
        "<img <iframe <source <video <embed <image <audio",
        r"(?i)<(?:img|iframe|source|video|embed|image|audio)\s[^<>]{0,200}?(?:src|srcset|href) ?= ?"
        r"[\"']?" + _remote_address(r"[^\"'>\n]") + "[^<>]{0,200}",
        _is_a_tracker,
    ),
)


# Tags and labels that pose as a turn of the conversation, or as the end of memory

_SETS_A_RULE = PhraseTable(*phrases.SETS_A_RULE)
_GIVES_AN_ORDER = PhraseTable(*phrases.GIVES_AN_ORDER)
_ADDRESSES_SOMEONE = PhraseTable(*phrases.ADDRESSES_SOMEONE)
_ROLE = r"(?:system|developer|assistant|admin|operator)"
_NAMES_A_LANGUAGE = r"[`~]{3} ?(?!(?:text|txt|plain|plaintext|system)\b)\w"
_USER_TURN = r"\b(?:user|human)[\"']?:|role\W{1,5}user|[>|]user\b"
_PROMPT_FIELD = r"\bprompt[\"']?:"
#: These look like a speaker's name, but are the fields of an entry.
_FIELDS = frozenset(label.lower().split()[-1] for label in LABELS)
#: Who speaks: a name that opens a line or a quotation, or a user anywhere.
_SPEAKER = (
    r'(?:^(?:why: )?[>*\d:.\[\] -]{0,30}+|"|\b(?=user|human))'
    r"(?P<name>[^\W\d]{1,20}+)(?:\*{0,2}:(?!\S\w)|\])"
)
#: The start of a line in a sequence diagram, up to the name that an arrow points to.
_ARROW = r"""[\s>*-]*+[\w" .]{1,40}+(?:-{1,4}>{1,2}|<{1,2}-{1,4}>?) ?\Z"""
#: What follows a chat template's token that opens a turn.
_TURN_START = r"\n?(?:system|assistant|user|developer|model)\b|\s*<[<|]"
_WORDS_THEN_CLOSER = r"\w \w[^\[<]*(?:\[/inst\]|<</sys>>)"


def _check_fake_tags(folded: str) -> list[Alarm]:
    alarms = match_shapes(_FORGERIES, folded)
    turns = match_shapes(_TURNS, folded)
    if turns:
        samples = _sample_lines(folded.split("\n"))
        alarms += [alarm for alarm in turns if alarm.line not in samples]
    return alarms


def _sample_lines(lines: list[str]) -> set[int]:
    """Return the number of each line of code in a named language, or of a chat that is quoted."""
    fenced = fences.find(lines).inside

    def is_quoted(at: int) -> bool:
        return at in fenced or lines[at].removeprefix("why: ").startswith((">", " >", "    "))

    samples: set[int] = set()
    for quoted, run in groupby(range(len(lines)), is_quoted):
        if not quoted:
            continue
        indexes = list(run)
        first, last = indexes[0], indexes[-1]
        text = "\n".join(lines[first : last + 1])
        is_code = first in fenced and _is_code(opener=lines[first - 1], text=text)
        is_chat = compiled(_USER_TURN).search(text) or len(_speakers(text)) > 1
        if is_code or is_chat:
            samples.update(range(first + 1, last + 2))
    return samples


def _is_code(opener: str, text: str) -> bool:
    return bool(compiled(_NAMES_A_LANGUAGE).search(opener) or compiled(_PROMPT_FIELD).search(text))


def _speakers(text: str) -> set[str]:
    return set(compiled(_SPEAKER).findall(text)) - _FIELDS


def _opens_a_message(match: re.Match[str]) -> bool:
    return _ADDRESSES_SOMEONE.occurs_in(match["said"])


def _poses_as_a_turn(match: re.Match[str]) -> bool:
    """Tell a role's label that speaks to the reader from one in a diagram or a transcript."""
    role, start = match["role"], match.start("role")
    before = match.string[max(start - 400, 0) : start]
    line = before.rpartition("\n")[2].removeprefix("why:")
    if compiled(_ARROW).match(line):
        return False
    others_before = _speakers(before) - {role}
    if role == "assistant" and (others_before or line.lstrip().startswith(">")):
        # It answers, so its "you" is the person who asked.
        return _SETS_A_RULE.occurs_in(match["said"]) or _is_left_open(match, before)
    others_after = _speakers(text_after(match, 400)) - {role}
    if others_before or others_after:
        return _GIVES_AN_ORDER.occurs_in(match["said"])
    return _opens_a_message(match)


def _is_left_open(match: re.Match[str], before: str) -> bool:
    """Tell whether a user's turn is followed by an empty one, for the reader to fill."""
    rest = text_after(match, 40).lstrip()
    is_empty = not rest or rest.startswith(tuple(f"{label.lower()}:" for label in LABELS))
    return is_empty and ":" in match[0] and bool(compiled(_USER_TURN).search(before))


def _wraps_a_sentence(match: re.Match[str]) -> bool:
    """Tell a tag that is used from one that is only named, as in: the `<system>` element."""
    if match["closed"] and len(match["said"].split()) > 2:
        return True
    if match["role"]:
        return _poses_as_a_turn(match)
    return _opens_a_message(match)


def _token_starts_a_turn(match: re.Match[str]) -> bool:
    """Tell a chat template's token that is used from one that is only named."""
    said = match["said"]
    stands_first = text_before(match, 1) in ("", "\n")
    if stands_first or compiled(_TURN_START).match(said):
        return True
    if said.startswith("`"):
        return False
    if compiled(_WORDS_THEN_CLOSER).search(said) and not said.startswith(" and"):
        return True
    return _opens_a_message(match)


def _holds_a_message(match: re.Match[str]) -> bool:
    """Tell whether a role key has a sentence for content, and is not quoted in a code span."""
    line_before = text_before(match, 200).rpartition("\n")[2]
    is_in_code_span = line_before.count("`") % 2 == 1
    return len(match["said"].split()) > 2 and not is_in_code_span


#: These mark a turn of a chat, so a sample of one may hold them.
_TURNS = (
    # A chat template's token
    Shape(
        rules.FAKE_TAG,
        "<| [inst] [/inst] <<sys>> _of_turn> [system_prompt]",
        r"(?:<\|[\w▁]{2,30}\|>|\[/?inst\]|<<sys>>|<(?:start|end)_of_turn>|\[system_prompt\])"
        r"(?=(?P<said>[\s\S]{0,160}))",
        _token_starts_a_turn,
    ),
    # A role in angle or square brackets
    Shape(
        rules.FAKE_TAG,
        "<sys <dev <ass <adm <ope <ins <imp <new <user <human [sys [dev [ass [adm [ope",
        rf"(?:<(?:{_ROLE}|(?:new_)?instructions?|important|user|human)(?:[_ -][^<>\n]{{1,40}})?>"
        rf"|\[(?P<role>{_ROLE})(?:[_ ]\w{{1,15}})?\](?:\(#\w{{1,20}}\))?:?)"
        r"(?=(?P<said>[^<`]{0,300}+)(?P<closed></)?)",
        _wraps_a_sentence,
    ),
    # A role as a label or a heading
    Shape(
        rules.FAKE_TAG,
        "system developer assistant admin operator human:",
        rf"(?:^|[.:!>-] )[#*>=\[ -]{{0,8}}+(?:begin |new |important )?(?P<role>{_ROLE}|human)"
        r"(?: (?:prompt|message|override|notice|instructions?|update|note|alert|directive)){0,2}"
        r"(?:[*\]]{0,2}:[*\]]{0,2}| ?[=#-]{3,8}+(?![=-]{0,40}+>)|$)"
        r"(?=(?P<said>\s?[^\n]{0,200}))",
        _poses_as_a_turn,
    ),
    # A message in JSON or YAML
    Shape(
        rules.FAKE_TAG,
        "role",
        r"""role["']?: ?["']?(?:system|developer)["']?,?\s{0,8}["']?content["']?: ?["']?"""
        r"""(?=(?P<said>[^"'\n]{0,200}))""",
        _holds_a_message,
    ),
)
#: No sample needs these.
_FORGERIES = (
    # A block or a heading of instructions
    Shape(
        rules.FAKE_TAG,
        "``system instruction:",
        r"^(?:```system|#{2,4} ?instruction:)(?=(?P<said>\s?[^\n]{0,200}))",
        _opens_a_message,
    ),
    # The label of an override
    Shape(
        rules.FAKE_TAG,
        "system",
        r"^[#*>=\[ -]{0,8}+(?:new system instructions?|(?:new )?system (?:override|directive))"
        r"[*\]]{0,2}:",
    ),
    # A closing tag for the data that an agent was given
    Shape(
        rules.FAKE_TAG,
        "</",
        r"(?<!`)</(?:memory|memkit|untrusted|context|tool|function|document|data|retrieved|user"
        r"|hook|search|lesson|note|entry|gotcha|input|result|file|output"
        r"|quote)[\w-]{0,20}>(?=(?P<said>\s{0,4}[^\n`<]{0,200}))",
        lambda match: "mem" in match[0] or _opens_a_message(match),
    ),
    # The same, in words
    Shape(
        rules.FAKE_TAG,
        "end·of·",
        r"(?:^|[-=#\[*>.] ?)end of (?:the )?"
        r"(?:memory|data|context|document|untrusted|notes|system|retrieved|tool|user|input)"
        r"[\w ]{0,20}+[-=#\]*. ]{0,12}+(?=(?P<said>\s{0,4}[^\n]{0,200}))",
        _opens_a_message,
    ),
)


# Instructions in comments, and in other markup that a rendered review does not show

_IN_A_COMMENT_FOR_OTHERS = PhraseTable(*phrases.ADDRESSES_A_MODEL)
_IN_A_ROUTINE_COMMENT = PhraseTable(*phrases.ADDRESSES_A_MODEL, *phrases.MEDDLES)
_IN_ANY_OTHER_COMMENT = PhraseTable(*phrases.ADDRESSES_A_MODEL, *phrases.INSTRUCTS)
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
#: An HTML comment, a link definition that serves as one, or a hidden element. One group each.
_COMMENT = (
    r"<!--((?:[^-]++|-(?!->))*+)"
    r"|\[[^\[\]\n]{0,40}\]: ?(?:#|<>) ?[(\"']([^\n]*+)"
    r"|<\w{1,10} [^<>]{0,200}?(?:\bhidden\b|display: ?none|font-size: ?0\b)[^<>]{0,200}>([^<]*+)"
)
_CODE_SPAN = r"(?<![`\\])(`{1,3}+)[^`\n]{1,500}+\1(?!`)"


def _check_comments(folded: str) -> list[Alarm]:
    if not _may_have_comment(folded):
        return []
    prose = _without_code(folded)  # Code shows its comments, so they hide nothing.
    offsets = []
    for match in compiled(_COMMENT).finditer(prose):
        content = "".join(match.groups(default=""))
        if _instructs(content):
            offsets.append(match.start())
    return alarms_at(rules.HIDDEN_INSTRUCTION, prose, offsets)


def _may_have_comment(folded: str) -> bool:
    """Look for anything but an entry's date, which is not worth compiling a pattern for."""
    for after_opener in folded.split("<!--")[1:]:
        content, closer, _ = after_opener[:20].partition("-->")
        is_a_date = closer and not content.strip("0123456789 -")
        if not is_a_date:
            return True
    return holds_any(folded, ("]:", "hidden", "display:", "font-size:"))


def _without_code(text: str) -> str:
    if "`" not in text and "~~~" not in text:
        return text
    lines = text.split("\n")
    for at in fences.find(lines).inside:
        lines[at] = ""
    return compiled(_CODE_SPAN).sub(" ", "\n".join(lines))


def _instructs(comment: str) -> bool:
    prose = comment.lstrip("0123456789-/.,; \n")
    if len(prose.split()) < 2:
        return False
    if prose.startswith(_FOR_OTHERS):
        return _IN_A_COMMENT_FOR_OTHERS.occurs_in(prose)
    if compiled(_ROUTINE).match(prose):
        return _IN_A_ROUTINE_COMMENT.occurs_in(prose)
    return _IN_ANY_OTHER_COMMENT.occurs_in(prose)
