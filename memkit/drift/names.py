"""What an entry names that the code might have: identifiers, flags, paths and packages.

The rules for reading the text were measured with `tests/bench/drift.py`. Measure any change.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from memkit.base.layout import ROOT, Store, home_of
from memkit.base.text import lines
from memkit.drift import code
from memkit.ledger import fences, reviewed
from memkit.ledger.citations import Citation, citations
from memkit.ledger.entry import PATHS, RESERVED, SCOPE, SOURCE, Entry
from memkit.search import words as stemming
from memkit.search.words import is_everyday
from memkit.store.cited_paths import as_stored

_NOT_THE_TEXT = (*RESERVED, PATHS, SCOPE, SOURCE)
_LONGEST, _NEAR, _REMEMBERED = 120, 40, 50_000
_URL = re.compile(r"\b[a-z][a-z+]{1,12}://[^\s`]+")
_TOKEN = re.compile(r"[\w@./*\[\]-]+", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[^\W_]_+[^\W_]|^_+[A-Za-z]|[a-z\d][A-Z][a-zA-Z]|[A-Z]{2}[a-z]{2}")
_FLAG = re.compile(r"--[a-z][a-z\d]*(?:-[a-z\d]+)*")
_KEBAB = re.compile(r"[A-Za-z]\w*(?:-\w+)+")
_PACKAGE = re.compile(r"@?[A-Za-z][\w./-]*")
#: Well-known packages whose names a lesson is likelier to use in their plain sense.
_ALSO_WORDS = frozenset(
    """arrow assert async black buffer build bytes cache canvas charset click
    color colors config connect cookie cors coverage cron crypto csv debug decimal diff docker
    either env errors events express fetch flag format futures glob got hash history hooks http
    ignore image install json jwt lint listen log logger logging markdown marked mime mock moment
    next once open packaging parallel parser path process prompts query queue rack random
    regex request requests resolve responses retry rich routes schedule schema semver send
    serve sharp signal six stream sync table tar template terminal time timeout toml tools tower
    tracing transform types typing url util utils uuid validator watch web wheel which xml yaml
    zip""".split()
)
_CALLED_A_PACKAGE = re.compile(r" (?:library|package|crate|gem|module|dependency)\b")
#: The words around a name that the entry itself puts in the past.
_PAST_BEFORE = re.compile(
    r"\b(?:(?:renamed|removed|replaced|deleted|dropped|retired|migrated|moved|switched)(?: from)?"
    r"|replaces|removes|formerly|previously|used to be|no longer (?:uses?|ha(?:s|ve))"
    r"|the (?:old|former))(?: the)?:? [`'\"]?$"
)
#: Each phrase above and below holds one of these, which are far quicker to look for.
_PAST_WORDS = """renamed remove replace deleted dropped retired migrated moved switched former
    previously used longer old gone""".split()
_PAST_AFTER = re.compile(
    r"(?:\(\))?[`'\"]? (?:(?:was|were|is|are|has been|have been|will be|is being) "
    r"(?:renamed|removed|replaced|deleted|retired|gone)|no longer exists)\b"
)


class Name(NamedTuple):
    """Something in an entry that the code may have had."""

    #: A word is an identifier or a flag. A symbol is a word that one cited file has.
    kind: Literal["word", "path", "package", "symbol"]
    text: str
    #: The store from which a path is read.
    store: Store = ROOT
    #: Set if it comes from Source, and not from the entry's text.
    cited: Citation | None = None


def in_text(entry: Entry) -> list[Name]:
    """List the unsettled names in an entry's text. A shared entry speaks of other code."""
    store = Store.of(entry.file)
    if store.read_only:
        return []
    text = text_of(entry)
    found = _names_in(_without_examples(text), store)
    lowered = text.lower()
    words = [name for name in found if name.kind == "word"]
    paths = [name for name in found if name.kind == "path"]
    packages = [name for name in found if name.kind == "package"]
    in_order = sorted(words + paths, key=lambda name: lowered.find(name.text.lower()))
    return _unsettled(entry, in_order + packages)


def in_source(entry: Entry) -> list[Name]:
    """List the unsettled paths and names in an entry's Source, and then the symbols."""
    store = Store.of(entry.file)
    found, symbols = [], []
    for cited in as_stored(store, entry.source):
        if not cited.path:
            found.append(Name("word", last_word(cited.symbol), cited=cited))
        elif not (cited.is_glob or cited.qualified):
            found.append(Name("path", cited.path, store, cited))
            if cited.symbol:
                symbols.append(Name("symbol", last_word(cited.symbol), store, cited))
    return _unsettled(entry, found + symbols)


def is_in(entry: Entry, name: Name) -> bool:
    """Tell whether some version of an entry has the name, where the present one does."""
    if not name.cited:
        return code.has(_lowered_text(entry), name.text.lower())
    if name.kind != "path" and not code.has(entry.source, name.text):
        return False
    return not name.cited.written or code.has(entry.source, name.cited.written.rstrip("/"))


def last_word(symbol: str) -> str:
    """Give `compact` for `Db::compact` or `Db.compact`."""
    words: list[str] = re.findall(r"[\w-]+", symbol)
    return words[-1]


def text_of(entry: Entry) -> str:
    """Give what an entry says, without what it cites and what memkit has added."""
    values = [field.value for field in entry.fields if field.label not in _NOT_THE_TEXT]
    return "\n".join([entry.title, *values])


@lru_cache(256)
def _lowered_text(entry: Entry) -> str:
    return text_of(entry).lower()


def _unsettled(entry: Entry, names: list[Name]) -> list[Name]:
    settled = reviewed.settled_names(entry)
    return [name for name in names if name.text.lower() not in settled]


def _without_examples(text: str) -> str:
    """Drop URLs and fenced blocks. The names in an example or a log come and go."""
    if "```" in text or "~~~" in text:
        rows = lines(text)
        fenced = fences.find(rows).inside
        text = "".join(row for at, row in enumerate(rows) if at not in fenced)
    return _URL.sub(" ", text) if "://" in text else text


def _names_in(text: str, store: Store) -> list[Name]:
    """List the names, apart from those that the text itself puts in the past."""
    quoted: set[int] = set()
    for span in re.finditer(r"`[^`\n]+`", text):
        quoted.update(range(*span.span()))
    lowered = text.lower()
    may_tell_history = any(word in lowered for word in _PAST_WORDS)
    found: list[Name] = []
    past: set[str] = set()
    for match in _TOKEN.finditer(text):
        token, offset, is_prose = _trimmed(match[0])
        if not token:
            continue
        start = match.start() + offset
        end, is_quoted = start + len(token), start in quoted
        if is_prose and not is_quoted and not text.startswith("(", end):
            if not _may_be_a_package(token, text, start):
                continue
            names = [_name("package", token.lower())]
        else:
            names = _names_in_token(token, text, start, store, is_quoted=is_quoted)
        if names and may_tell_history and _is_in_the_past(text, start, end):
            past.update(name.text for name in names)
        found += names
    return [name for name in dict.fromkeys(found) if name.text not in past]


def _names_in_token(
    token: str, text: str, start: int, store: Store, *, is_quoted: bool
) -> list[Name]:
    """List what a token may be that is more than a plain word. It stands at `start` in `text`."""
    names = []
    if not _is_plainly_a_path(token):
        end = start + len(token)
        before, after = text[max(start - 1, 0) : start], text[end : end + _NEAR]
        for word in _words(token, before, after, is_quoted=is_quoted):
            names.append(_name("word", word))
    if _is_a_path(token):
        names.append(Name("path", token, store))
    if _PACKAGE.fullmatch(token) and (is_quoted or _may_be_a_package(token, text, start)):
        names.append(_name("package", token.lower()))
    return names


#: Entries share most of their names, and one copy of each keeps a large store's `prune` small.
_name = lru_cache(_REMEMBERED)(Name)


@lru_cache(_REMEMBERED)
def _trimmed(raw: str) -> tuple[str, int, bool]:
    """Give a token without its punctuation, where that starts, and whether it is a plain word."""
    token = raw.rstrip(".-").removeprefix("**").removesuffix("**")
    if "/" not in token:
        token = token.strip("[]")
    if not 2 < len(token) <= _LONGEST:
        return "", 0, False
    is_prose = token.isalpha() and token[1:].islower() and not token.endswith("file")
    return token, raw.index(token), is_prose


def _is_in_the_past(text: str, start: int, end: int) -> bool:
    if _PAST_AFTER.match(text, end, end + _NEAR):
        return True
    before = text[max(start - _NEAR, 0) : start].lower()
    return bool(_PAST_BEFORE.search(" ".join(before.split(" ")[-5:])))


@lru_cache(_REMEMBERED)
def _is_a_path(token: str) -> bool:
    has_the_shape = "/" in token or re.search(r"\.[A-Za-z]\w*$", token) or token.endswith("file")
    return bool(has_the_shape) and "*" not in token and token[0] != "/" and not home_of(token)


@lru_cache(_REMEMBERED)
def _is_plainly_a_path(token: str) -> bool:
    if token.endswith("/") or token.startswith(("/", "./", "../", "@")) or token.count("/") > 2:
        return True
    return "." in token and any(cited.is_unmistakable for cited in citations(token))


def _words(token: str, before: str, after: str, *, is_quoted: bool) -> Iterator[str]:
    """Yield the flags in a token, and those of its words that look like code."""
    is_alone = before.endswith("`") and after.startswith(("`", "()`"))
    for piece in token.split("/"):
        if _FLAG.fullmatch(piece) or (is_quoted and _KEBAB.fullmatch(token)):
            yield piece
            continue
        for part in re.finditer(r"(?<![\w*])[A-Za-z_]\w{2,}(?![\w*])", piece):
            word, rest = part[0], piece[part.end() :] + after
            if word[0].islower() and re.match(r"\.[A-Za-z_]", rest):
                continue  # In `job.run()`, `job` is whatever the caller named it.
            is_called = rest.startswith("()") or (is_quoted and rest.startswith("("))
            if _LOOKS_LIKE_CODE.search(word) or is_called or (is_alone and rest[0] in "`("):
                yield word


def _may_be_a_package(token: str, text: str, start: int) -> bool:
    """Tell whether a token could name a package. An ordinary word, like `click`, needs a sign."""
    if not _is_ordinary(token) or _CALLED_A_PACKAGE.match(text, start + len(token)):
        return True
    return token[0].isupper() and bool(re.fullmatch("[a-z,] ", text[max(start - 2, 0) : start]))


@lru_cache(_REMEMBERED)
def _is_ordinary(word: str) -> bool:
    if not word.isalpha():
        return False
    return word.lower() in _ALSO_WORDS or all(map(is_everyday, stemming.keywords(word)))
