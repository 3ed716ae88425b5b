"""What an entry spells out: the commands, names, errors and paths that bring it as a hint."""

import re
from itertools import takewhile

from memkit.ledger.citations import citations
from memkit.ledger.entry import Entry
from memkit.search import words

_ITEM = r"(?:[\w ]+|`[^`\n]*`|\"[^\"\n]*\"|\{[^\s]*\}|[^,;\n])+"
_BACKTICKED = r"`([^`\n]+)`"
_QUOTES = "\"“”'"
_IS_CODE = r"[/=({]| -"
#: In words. A longer Apply when, or a longer item, describes a situation and does not name it.
_LONGEST_LIST, _LONGEST_ITEM, _LONGEST_WITH_A_PATH = 14, 6, 3

#: Words that may stand before a command, as in "before running git clean".
_LEAD_INS = frozenset(
    "sudo run running use using call calling when before after you any about to".split()
)
#: One of these ends a command, as in "git clean -fdx on a laptop".
_JOINING = frozenset("a an the in on of for to with from by and or is are".split())

#: An identifier, perhaps dotted or called, or a long flag.
_NAME = r"(?:--|[.@])?[A-Za-z_$][\w$]*(?:(?:\.|::|-)[A-Za-z_]\w*)*\(?"
#: What no ordinary word has: snake_case, camelCase, a call, or a dot or `::` between two words.
_MARKS_OF_CODE = r"[^\W_]_[^\W_]|^[a-z]+[A-Z][a-z]|\w\($|::|\w\.[A-Za-z_]\w"
#: In a sentence these could be a product or a shout. As a whole item they are a name.
_MARKS_WHEN_ALONE = r"^--|^@|^[A-Z][A-Za-z\d]*?(?:[a-z\d][A-Z]|[A-Z][a-z]{2})|^[A-Z]{5,}$"
#: What a message says when something has gone wrong, and a topic or a command seldom does.
_MARKS_OF_AN_ERROR = (
    r"(?i)\w(?:error|exception|warning)\b|\b(?:error|fatal|panic|warning)\W*:|n['’]t\b"
    r"|(?<![\w-])(?:cannot|not|no|unable|failed|missing|denied|refused|rejected|invalid|illegal"
    r"|unknown|undefined|unexpected|unsupported|unrecognized|unresolved|exceeded|expired|locked"
    r"|already|timed out|too (?:many|long|large)|out of|reset by|must be|violates|mismatch"
    r"|detected)(?![\w-])"
)


def triggers(when: str) -> list[str]:
    """Split an Apply when at commas and semicolons outside backticks, quotes and braces."""
    return [item.strip() for item in re.findall(_ITEM, when) if item.strip()]


def is_prose(when: str) -> bool:
    """Tell whether an Apply when describes situations at length, where a list would name them."""
    is_long = len(when.split()) > _LONGEST_LIST
    return is_long and any(len(item.split()) > 4 for item in triggers(when))


def commands(when: str) -> list[str]:
    """List what could be a command: text in backticks, or an item without the words around it."""
    found = []
    for item in triggers(when):
        found += re.findall(_BACKTICKED, item)
        for choice in re.sub(_BACKTICKED, "", item).split(" or "):
            said = re.sub(r"(?<=\w)\.$| \(.*\)$", "", choice.strip()).split()
            while said and said[0].lower() in _LEAD_INS:
                del said[0]
            text = " ".join(takewhile(lambda word: word not in _JOINING, said))
            if re.fullmatch("\".*\"|'.*'", text):
                text = text[1:-1]
            if text:
                found.append(text)
    return found


def names(when: str) -> list[str]:
    """List the names of code. One that must be called to count ends in a bracket."""
    found = []
    is_a_list = not is_prose(when)
    for item in triggers(when):
        is_short = is_a_list and len(item.split()) <= _LONGEST_ITEM
        for span in re.findall(_BACKTICKED, item):
            found.append(_name_alone(span, may_be_a_word=is_short))
        rest = re.sub(_BACKTICKED, " ", item).split()
        if is_short and len(rest) == 1:
            found.append(_name_alone(rest[0].strip(_QUOTES), may_be_a_word=False))
        elif is_short and not any(word.startswith("-") for word in rest):
            found += [_name_in_a_sentence(word) for word in rest]
    return list(dict.fromkeys(name for name in found if name))


def errors(entry: Entry, *, unquoted: bool = True) -> list[str]:
    """List what an error could say: a quote anywhere in the entry, or an item of Apply when.

    Where Apply when quotes it, two words are enough. Elsewhere it takes three, not all everyday.
    """
    found = []
    doubtful = []
    takes_items = unquoted and not is_prose(entry.apply_when)
    for item in triggers(entry.apply_when):
        if re.fullmatch(r"""["“'].*["”']""", item):
            found += [item[1:-1]] if _has_words(item[1:-1], 2) else []
        elif takes_items and not re.search(_IS_CODE, item):
            doubtful.append(item)
    for quoted, backticked in re.findall(rf'["“]([^"”\n]+)["”]|{_BACKTICKED}', entry.text):
        if not re.search(_IS_CODE, backticked):
            doubtful.append(quoted or backticked)
    for text in doubtful:
        if _has_words(text, 3) and not all(map(words.is_everyday, words.keywords(text))):
            found.append(text)
    return [" ".join(text.split()) for text in found]


def sounds_like_an_error(text: str) -> bool:
    """Tell a message from the phrases and commands that `errors` also lists."""
    return bool(re.search(_MARKS_OF_AN_ERROR, text))


def has_quoted(when: str, text: str) -> bool:
    return any(f"{mark}{text}" in " ".join(when.split()) for mark in "\"“'")


def has_name(text: str, name: str) -> bool:
    """Look for a name as a whole word, in the same case."""
    start = "" if name.startswith((".", "@")) else r"(?<![\w-])"
    end = "" if name.endswith("(") else r"(?![\w-])"
    return name in text and bool(re.search(start + re.escape(name) + end, text))


def paths(when: str) -> list[str]:
    """List the files, folders and globs that stand as an item, or at one end of a short one."""
    found = []
    for item in [] if is_prose(when) else triggers(when):
        said = [item] if re.fullmatch(r'`[^`]*`|"[^"]*"', item) else item.split()
        is_a_place = len(said) <= _LONGEST_WITH_A_PATH and " -" not in item
        if is_a_place and (len(said) == 1 or said[-2] not in _JOINING):
            ends = dict.fromkeys([said[0], said[-1]])
            found += [cited.path for cited in citations(" ".join(ends)) if cited.path]
    return found


def _name_alone(text: str, *, may_be_a_word: bool) -> str:
    """Read a whole item, or a text in backticks, as a name. Return "" if it is none."""
    name = re.match(_NAME, text)
    if not name or _is_a_path(text) or (" " in text and not name[0].endswith("(")):
        return ""
    is_code = re.search(f"{_MARKS_OF_CODE}|{_MARKS_WHEN_ALONE}", name[0])
    is_a_word = may_be_a_word and len(name[0]) > 3  # A shorter one is mostly a program.
    return _as_it_is_sought(name[0]) if is_code or is_a_word else ""


def _name_in_a_sentence(word: str) -> str:
    name = re.match(_NAME, word.lstrip("(\"'"))
    if not name or _is_a_path(word) or not re.search(_MARKS_OF_CODE, name[0]):
        return ""
    return _as_it_is_sought(name[0])


def _as_it_is_sought(name: str) -> str:
    """Keep the bracket of `flush(`, which makes it a name. `flush_queue` needs none."""
    bare = name.removesuffix("(")
    return bare if re.search(_MARKS_OF_CODE, bare) else name


def _has_words(text: str, least: int) -> bool:
    """Count words. In a script without spaces, five letters are enough."""
    if words.is_unspaced(text):
        return len("".join(words.bare(text))) > 4
    return len(text.split()) >= least and len(words.bare(text)) >= least


def _is_a_path(text: str) -> bool:
    has_a_file = any(cited.is_plainly_a_file for cited in citations(text))
    return has_a_file or "/" in text or "*." in text
