"""Cutting a query into passages, each of which could be a question by itself."""

import re

_PASSAGE_WORDS = 30
#: Of a very long paste, the start and the end say the most.
_MOST_PASSAGES = 200


def alternatives(query: str) -> list[str]:
    """`a|b|c` as grep users type it. In pasted output, a bar is only punctuation."""
    query = query.strip()
    if "\n" in query or len(query.split()) > _PASSAGE_WORDS:
        return [query]
    return [choice for choice in query.split("|") if choice.strip()]


def literal(text: str) -> str:
    """For text that nobody typed as a query, in which a bar is no "or"."""
    return text.replace("|", " ")


def passages(query: str) -> list[str]:
    """A short query whole; a long one by line and sentence."""
    if len(query.split()) <= _PASSAGE_WORDS:
        return [query]
    found = []
    for sentence in dict.fromkeys(re.split(r"(?<=[.?!。])\s+|\n", query)):
        tokens = sentence.split()
        step = _PASSAGE_WORDS // 2
        starts = range(0, max(len(tokens) - step, 1), step) if tokens else ()
        found += [" ".join(tokens[at : at + _PASSAGE_WORDS]) for at in starts]
    half = _MOST_PASSAGES // 2
    return found if len(found) <= _MOST_PASSAGES else found[:half] + found[-half:]
