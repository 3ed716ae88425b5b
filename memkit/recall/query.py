"""Finding the entries that answer a query or apply to some files."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from memkit.base.checkout import HOME, Checkout
from memkit.base.errors import Refused
from memkit.base.git import Git
from memkit.base.text import listed, printable, tokens
from memkit.drift.absent import absent
from memkit.ledger.entry import RESERVED, Entry, EntryJson, fold
from memkit.recall.closeness import closeness
from memkit.store import usage
from memkit.store.reader import DATA_LABEL, Matches, Reader

if TYPE_CHECKING:
    from memkit.search.rank import Match

Progress = Callable[[list[str]], Iterable[str]]


class Question(NamedTuple):
    query: str = ""
    kind: str | None = None
    limit: int = 5
    strict: bool = False
    #: Absolute, or relative to the root.
    files: Sequence[str | os.PathLike[str]] = ()
    changed: bool = False
    #: In tokens, for the whole result.
    budget: int | None = None
    #: None leaves it to the settings.
    semantic: bool | None = None
    #: The scopes that may be seen, folded, with "" for shared entries; None is all of them.
    scopes: tuple[str, ...] | None = None


class HitJson(EntryJson):
    score: float
    source_gone: list[str]


class RecalledJson(TypedDict):
    hits: list[HitJson]
    omitted: int
    withheld: int


class Hit(NamedTuple):
    entry: Entry
    score: float
    #: 1 or more if it may be offered unasked.
    confidence: float = 1
    terms: frozenset[str] = frozenset()
    #: The paths in its Source that are not in this checkout.
    source_gone: tuple[str, ...] = ()

    @property
    def caveat(self) -> str:
        gone = listed(self.source_gone)
        return f"(source gone: this checkout has no {gone})" if gone else ""

    def as_text(self) -> str:
        rows = (f"[{self.entry.id}] {self.entry.place}", self.entry.text.rstrip(), self.caveat)
        return printable("\n".join(filter(None, rows)))

    def as_json(self) -> HitJson:
        gone = list(self.source_gone)
        return {**self.entry.as_json(), "score": round(self.score, 3), "source_gone": gone}


class Recalled(NamedTuple):
    hits: list[Hit]
    #: Matches that did not fit the limit or the budget.
    omitted: int
    #: Matches that the guard kept back.
    withheld: int
    warnings: list[str]

    def as_text(self) -> str:
        return "\n\n".join([DATA_LABEL, *(hit.as_text() for hit in self.hits)]) + "\n"

    def as_json(self) -> RecalledJson:
        hits = [hit.as_json() for hit in self.hits]
        return {"hits": hits, "omitted": self.omitted, "withheld": self.withheld}


def seen_from(scope: str | None) -> tuple[str, ...] | None:
    """A scope sees its own entries and the shared ones."""
    return None if scope is None else (fold(scope), "")


def recall(
    checkout: Checkout,
    question: Question,
    *,
    render: Callable[[Recalled], str] = Recalled.as_text,
    progress: Progress = iter,
) -> Recalled:
    """The budget applies to the result as `render` gives it."""
    reader = Reader(checkout)
    found = select(reader, matches(reader, question, progress), question, render)
    return found._replace(warnings=reader.warnings)


def matches(reader: Reader, question: Question, progress: Progress = iter) -> Matches[Hit]:
    """Everything that matches, best first."""
    return reader.matching(lambda every: _hits(reader, every, question, progress), question.kind)


def _hits(reader: Reader, every: list[Entry], question: Question, progress: Progress) -> list[Hit]:
    entries = [e for e in every if question.scopes is None or e.key.scope in question.scopes]
    hits = {
        match.at: Hit(entries[match.at], match.score, match.confidence, match.terms)
        for match in _ranked(reader, entries, question, progress)
        if match.confidence >= 1 or not question.strict
    }
    names = _paths(reader.checkout, question)
    for at, entry in enumerate(entries if names else ()):
        if points := closeness(reader.checkout, entry, names):
            hit = hits.get(at, Hit(entry, 0))
            hits[at] = hit._replace(score=hit.score + points, confidence=max(hit.confidence, 1))
    return sorted(hits.values(), key=lambda hit: -hit.score)


def select(
    reader: Reader, found: Matches[Hit], question: Question, render: Callable[[Recalled], str]
) -> Recalled:
    """The best of `found` that fit. They are recorded as shown."""
    hits: list[Hit] = []
    for hit in islice(found, max(question.limit, 0)):
        hit = hit._replace(source_gone=tuple(absent(reader.checkout, hit.entry)))
        if question.budget is not None:
            trial = Recalled([*hits, hit], found.total, found.total, [])
            if tokens(render(trial)) > question.budget:
                break
        hits.append(hit)
    usage.record(reader.checkout, (hit.entry.id for hit in hits))
    omitted = found.total - len(hits) - len(found.withheld)
    return Recalled(hits, omitted, reader.withheld, [])


def searchable(entry: Entry) -> tuple[str, str]:
    """An entry's headline and its whole text, without labels or dates."""
    keywords = entry.apply_when.replace(";", ",").split(",")
    is_a_list = all(len(keyword.split()) <= 3 for keyword in keywords)
    values = (field.value for field in entry.fields if field.label not in RESERVED)
    headline = " ".join([entry.title, *keywords]) if is_a_list else entry.title
    return headline, "\n".join([entry.title, *values])


def _ranked(
    reader: Reader, entries: list[Entry], question: Question, progress: Progress
) -> "list[Match]":
    if not entries or not question.query.strip():
        return []
    from memkit.search import rank
    from memkit.search.corpus import Text

    lexical = rank.search([Text(*searchable(entry)) for entry in entries], question.query)
    if not (reader.settings.semantic if question.semantic is None else question.semantic):
        return lexical
    try:
        return _fused(reader, entries, question.query, lexical, progress)
    except Refused as error:
        if question.semantic:
            raise
        # The setting is the team's, and a teammate without the model still deserves an answer.
        reader.warn(f"matching by words alone: {error}")
        return lexical


def _fused(
    reader: Reader, entries: list[Entry], query: str, lexical: "list[Match]", progress: Progress
) -> "list[Match]":
    try:
        from memkit.search import semantic
    except ImportError as error:
        raise Refused(
            'semantic recall needs the `semantic` extra: run pip install ".[semantic]"'
            " in a clone of memkit"
        ) from error
    texts = [f"{entry.title}. {entry.why}. {entry.apply_when}" for entry in entries]
    model = reader.settings.semantic_model
    return semantic.fused(reader.checkout, model, texts, query, lexical, progress)


def _paths(checkout: Checkout, question: Question) -> list[str]:
    given = [question.files] if isinstance(question.files, str | os.PathLike) else question.files
    unnumbered = (re.sub(r"(?::\d+)+$|\0", "", os.fspath(path)) for path in given)
    names = [name for path in unnumbered if (name := checkout.name(path))]
    if question.changed:
        if not checkout.in_git:
            raise Refused("--changed needs a git repository; name the paths with --file")
        names += [name for name in Git(checkout).changed() if not name.startswith(f"{HOME}/")]
    return names
