"""Text to search terms. Queries and entries go through the same steps."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could did do does doing don each for from had has have having he her here him his how i
    if in into is it its just let ll me more most my no nor not of off on once only or other our
    out over please re s same she should so some such t than that the their them then there these
    they this those through to too under until up us ve very was we were what when where which
    while who whom why will with within without would you your d m""".split()
)

#: A word, or an identifier, flag or path with its punctuation.
CHUNK = re.compile(r"(?:--)?\w(?:[\w.:/@-]*\w)?(?:\+\+|#(?!\w))?")
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


class _Plain(dict[int, str]):
    """A `str.translate` table that drops accents and marks, filled in as characters turn up."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code))
        kept = "".join(char for char in parts if unicodedata.category(char) not in _SILENT)
        self[code] = unicodedata.normalize("NFC", kept).translate(_UNACCENTED)
        return self[code]


_SILENT = ("Mn", "Mc", "Me", "Cf")
_UNACCENTED = str.maketrans("đĐłŁøØıß", "dDlLoOis") | {ord("ß"): "ss"}
_PLAIN = _Plain()


def chunks(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return CHUNK.findall(text)


@lru_cache(maxsize=65536)
def parts(chunk: str) -> tuple[str, ...]:
    """The plain words in a chunk, in order: `flushWriteQueue` has three."""
    if not chunk.isascii():
        return tuple(_foreign_parts(chunk))
    if chunk.isalpha() and chunk[1:].islower():
        return (chunk.lower(),)
    if chunk.endswith(("+", "#")):
        return (*parts(chunk.rstrip("+#"))[:-1], re.split("[/:.]", chunk)[-1].lower())
    return tuple(part.lower() for part in _PART.findall(chunk))


def _foreign_parts(chunk: str) -> list[str]:
    """Scripts without spaces are cut into overlapping pairs of characters."""
    found: list[str] = []
    for unspaced, word in re.findall(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)", chunk):
        if unspaced:
            found += [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
        else:
            found += parts(word) if word.isascii() else [word.casefold()]
    return found


def stems(words: list[str]) -> list[str]:
    # A stemmer is not thread-safe, and is cheap to make.
    stemmed: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stemmed


def keywords(text: str) -> list[str]:
    """The stems of the words in `text` that carry meaning, in order."""
    return stems(
        [part for chunk in chunks(text) for part in parts(chunk) if part not in STOP_WORDS]
    )
