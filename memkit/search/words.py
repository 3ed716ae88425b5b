"""Turns text into search terms, and says how usual a term is.

Queries and entries go through the same steps. A *token* is a run of non-spaces. It holds *chunks*,
such as `flush_write_queue`, which split into *parts*. A chunk of several parts is a compound, and
also counts as a *whole*, `flushwritequeue`. The stems of the parts and wholes are the *terms*.
"""

import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import groupby

import Stemmer

from memkit.search.vocabulary import COMMON_WORDS, STOP_WORDS

STEMMER_VERSION = Stemmer.version()
#: The share of all entries that hold a rare word, and that hold an everyday one.
RARE = 0.002
_EVERYDAY = 0.1

#: The cue for every text in a script without spaces, whose words cannot be told apart.
_UNSPACED_CUE = "unspaced"
BARE_WORD = r"[^\W_]+"
#: A word, or an identifier, flag or path with its punctuation.
_CHUNK = re.compile(r"(?:--)?\w(?:[\w.:/@-]*\w)?(?:\+\+|#(?!\w))?")
_PART = re.compile(r"(?:[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+)[+#]*")
_SEGMENT_BREAK = re.compile(r"[.:/@]+")
#: The Unicode categories of accents, other marks and format characters.
_SILENT = ("Mn", "Mc", "Me", "Cf")
_PUNCTUATION = b"!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~"
_UNACCENTED = str.maketrans("đĐłŁøØı", "dDlLoOi") | {ord("ß"): "ss"}
#: Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no spaces, or particles joined to words.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3040", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
)


class _PlainCharacters(dict[int, str]):
    """A `str.translate` table that drops accents and marks, filled in as characters turn up."""

    def __missing__(self, code: int) -> str:
        pieces = unicodedata.normalize("NFKD", chr(code))
        kept = "".join(char for char in pieces if unicodedata.category(char) not in _SILENT)
        self[code] = unicodedata.normalize("NFC", kept).translate(_UNACCENTED)
        return self[code]


_PLAIN = _PlainCharacters()


def keywords(text: str) -> list[str]:
    """Return the stems of the words in `text` that carry meaning, in order."""
    meaningful: list[str] = []
    for token in text.split():
        token_parts, _ = analyse(token)
        meaningful += token_parts
    return stems(meaningful)


@lru_cache(1 << 16)
def terms(token: str) -> tuple[list[str], list[str]]:
    """Return the stems of a token's meaningful parts, and those of its wholes."""
    meaningful, wholes = analyse(token)
    if not meaningful and not wholes:
        return [], []
    stemmed = stems([*meaningful, *wholes])
    return stemmed[: len(meaningful)], stemmed[len(meaningful) :]


def analyse(token: str) -> tuple[Sequence[str], Sequence[str]]:
    """Return a token's meaningful parts, in order, and its wholes. Neither is stemmed."""
    word = token.strip(".,;:()`'\"")
    if word.isascii() and word.isalpha():
        lowered = word.lower()
        is_ordinary = word[1:].islower() or len(word) == 1
        if is_ordinary and lowered in STOP_WORDS:
            return (), ()
        if is_ordinary or word.isupper():  # HAVING is a keyword, not filler.
            return (lowered,), ()
    meaningful: list[str] = []
    wholes: list[str] = []
    for chunk in chunks(token):
        chunk_parts = _parts(chunk)
        meaningful += [part for part in chunk_parts if part not in STOP_WORDS]
        if len(chunk_parts) > 1 and not is_unspaced(chunk):
            wholes += _wholes(chunk, chunk_parts)
    return meaningful, wholes


def stems(words: list[str]) -> list[str]:
    """Stem words as English, or as Russian if in Cyrillic. Typo tolerance covers other endings."""
    # A stemmer is not thread-safe, and is cheap to make.
    stemmed: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    if not "".join(words).isascii():
        stemmed = Stemmer.Stemmer("russian", 0).stemWords(stemmed)
    return stemmed


def chunks(text: str) -> list[str]:
    return _CHUNK.findall(plain(text))


def plain(text: str) -> str:
    """Drop accents and marks."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def bare(text: str) -> list[str]:
    """List every word as it stands, in lower case, for comparing two texts word for word."""
    return re.findall(BARE_WORD, text.lower())


def cue(word: str) -> str:
    """Make a cue of a bare word. Without its version, `python3` is a cue for `python`."""
    if is_unspaced(word):
        return _UNSPACED_CUE
    return word.rstrip("0123456789") or word


def two_cues(text: str) -> tuple[str, str]:
    """Choose cues that any text has which holds this one: those of its two longest words."""
    longest = [cue(word) for word in sorted(bare(text), key=len, reverse=True)[:2]] or [""]
    return longest[0], longest[-1]


def spellings(tokens: Collection[str]) -> set[str]:
    """Collect every part of the tokens, filler included, and most wholes, none of them stemmed.

    It takes many tokens at once, which is much quicker than `analyse` on each.
    """
    in_ascii = " ".join(filter(str.isascii, tokens))
    found = set(_ascii_parts(in_ascii))
    for token in tokens:
        if not token.isascii():
            token_parts, _ = analyse(token)
            found.update(token_parts)
    lowered = " ".join(map(plain, tokens)).casefold()
    # Bytes are translated several times faster than text.
    unpunctuated = lowered.encode(errors="replace").translate(None, _PUNCTUATION).decode()
    found.update(filter(str.isalpha, unpunctuated.split()))
    return found


def is_unspaced(text: str) -> bool:
    """Tell whether a text has a character of a script that sets no spaces between words."""
    if text.isascii():
        return False
    for char in text:
        for first, last in _UNSPACED:
            if first <= char <= last:
                return True
    return False


@cache
def is_everyday(stem: str) -> bool:
    """Tell whether a stem says little: a common word, a single letter or a small number."""
    if stem.isdigit():
        return len(stem) < 3
    is_a_letter = len(stem) < 2 and stem.isascii()
    return is_a_letter or stem in _everyday_stems()


def usual_share(stem: str) -> float:
    """Estimate the share of all projects' entries that hold a stem."""
    measured = _measured_shares().get(stem, RARE)
    return max(measured, _EVERYDAY) if is_everyday(stem) else measured


def _parts(chunk: str) -> list[str]:
    """Split a chunk into plain words, in order: `flushWriteQueue` has three."""
    if not chunk.isascii():
        return _foreign_parts(chunk)
    if chunk.isalpha() and chunk[1:].islower():
        return [chunk.lower()]
    return _ascii_parts(chunk)


def _ascii_parts(text: str) -> list[str]:
    return " ".join(_PART.findall(text)).lower().split()


def _foreign_parts(chunk: str) -> list[str]:
    """Split a chunk that is not ASCII. A script without spaces gives overlapping pairs."""
    found: list[str] = []
    for word in re.findall(BARE_WORD, chunk):
        for unspaced, characters in groupby(word, is_unspaced):
            run = "".join(characters)
            if unspaced:
                found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
            elif run.isascii():
                found += _parts(run)
            else:
                found.append(run.casefold())
    return found


def _wholes(chunk: str, chunk_parts: list[str]) -> list[str]:
    """Join a compound without its punctuation, so that `write_queue` and `writeQueue` are one.

    A path or a dotted name also gives its last part, and each compound in it.
    """
    wholes = ["".join(chunk_parts)]
    segments = _SEGMENT_BREAK.split(chunk)
    if len(segments) == 1:
        return wholes
    file_name = chunk.rpartition("/")[2]
    for segment in (*segments, file_name):
        segment_parts = _parts(segment)
        if len(segment_parts) > 1:
            wholes.append("".join(segment_parts))
    return list(dict.fromkeys(wholes))


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(stems([*COMMON_WORDS, *STOP_WORDS]))


@cache
def _measured_shares() -> dict[str, float]:
    """Read the table in which each row, after a heading, is a share and the stems that have it."""
    path = os.path.join(os.path.dirname(__file__), "word_shares.txt")
    with open(path, encoding="utf-8") as table:
        rows = table.read().splitlines()
    shares = {}
    for row in rows[1:]:
        share, *row_stems = row.split()
        shares.update(dict.fromkeys(row_stems, float(share)))
    return shares
