"""Finding the entries that answer a query or apply to some files."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memkit.base import checkout
from memkit.base.checkout import SETTINGS
from memkit.base.errors import Refused
from memkit.base.layout import home_of
from memkit.base.local import Cache
from memkit.base.text import checksum, tokens
from memkit.ledger.entry import fold
from memkit.recall import paths
from memkit.recall.hits import Hit, Recalled, hits_of
from memkit.search.rank import Match, Shortlist, search
from memkit.store import lookup, stores, usage
from memkit.store.index import Index
from memkit.store.project import Project
from memkit.store.reader import Matches, Reader, StoreSearch

Progress = Callable[[list[str]], Iterable[str]]
_MOST_PLACES = 10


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
    #: The scopes that may be seen, folded, with "" for no scope; None is all of them.
    scopes: tuple[str, ...] | None = None
    #: Where the asker stands. Nearer stores come first.
    folder: str = ""
    #: The one store to search; None is all of them.
    store: str | None = None


def seen_from(scope: str | None) -> tuple[str, ...] | None:
    """List the scopes that `scope` sees: itself, and "" for entries that have none."""
    return None if scope is None else (fold(scope), "")


def recall(
    project: Project,
    question: Question,
    *,
    render: Callable[[Recalled], str] = Recalled.as_text,
    progress: Progress = iter,
) -> Recalled:
    """Answer a question. Its budget applies to the result as `render` gives it."""
    every_store = stores.in_reach(project, [question.folder])
    chosen = lookup.stores_to_read(project, question.folder, question.store)
    searched = chosen or every_store
    index = Index(project, searched, drafted=project.drafted, needs_triggers=False)
    reader = Reader(project, searched, every_store, index)
    found = _select(reader, matches(reader, question, progress), question, render)
    usage.record(project, (hit.entry.id for hit in found.hits))
    return found


def matches(reader: Reader, question: Question, progress: Progress = iter) -> Matches:
    """Find everything that matches, best first."""
    project = reader.project
    names = paths_of(project, question)
    searched = reader.search(question.kind, question.scopes)
    catalog = searched.catalog
    if not len(catalog):
        return Matches(searched, [])
    closeness = {}
    for at in catalog.every() if names else ():
        points = paths.closeness(project, searched.entry(at), names)
        if points:
            closeness[at] = points
    weights = paths.store_weights(project, catalog, names[:_MOST_PLACES] or [question.folder])
    shortlist = Shortlist(question.limit, {*closeness, *paths.nearest(catalog, weights)})
    found = {}
    for match in _by_query(reader, searched, question, shortlist, progress):
        if match.confidence >= 1 or not question.strict:
            found[match.at] = match
    for at, points in closeness.items():
        match = found.get(at, Match(at, score=0, confidence=1))
        found[at] = match._replace(score=match.score + points)
    unranked = 0 if question.strict else len(shortlist.passed_over - found.keys())
    return Matches(searched, paths.ordered(catalog, list(found.values()), weights), unranked)


def _select(
    reader: Reader, found: Matches, question: Question, render: Callable[[Recalled], str]
) -> Recalled:
    """Take the best of `found` that fit the question's limit and budget."""
    best = list(islice(found, max(question.limit, 0)))
    # The code is searched only for those that may fit, and what it has lost takes room too.
    may_fit = len(within_budget([Hit(*match) for match in best], question, render, found.total))
    hits = within_budget(hits_of(reader.project, best[:may_fit]), question, render, found.total)
    omitted = found.total - len(hits) - len(found.withheld)
    return Recalled(hits, omitted=omitted, withheld=reader.withheld, warnings=reader.warnings)


def within_budget(
    candidates: list[Hit], question: Question, render: Callable[[Recalled], str], total: int
) -> list[Hit]:
    """Take the first hits that fit the question's budget, out of `total` matches."""
    hits: list[Hit] = []
    for hit in candidates:
        trial = Recalled([*hits, hit], omitted=total, withheld=total, warnings=[])
        if question.budget is not None and tokens(render(trial)) > question.budget:
            break
        hits.append(hit)
    return hits


def _by_query(
    reader: Reader,
    searched: StoreSearch,
    question: Question,
    shortlist: Shortlist,
    progress: Progress,
) -> list[Match]:
    if not question.query.strip():
        return []
    lexical = search(searched.catalog.corpus, question.query, shortlist)
    if not (_is_semantic(reader) if question.semantic is None else question.semantic):
        return lexical
    try:
        return _fused(reader, searched, question.query, lexical, progress)
    except Refused as error:
        if question.semantic:
            raise
        # The setting is the team's, and a teammate without the model still deserves an answer.
        reader.warn(f"matching by words alone: {error}")
        return lexical


def _is_semantic(reader: Reader) -> bool:
    """Read the setting. Parsing is a twentieth of a search, so a plain "no" is remembered."""
    project = reader.project
    with suppress(Refused):  # The reader warns of it.
        data = project.read(SETTINGS)
        cache = Cache(project, "settings", version=checksum(data or b""))
        if data is None or cache.get("semantic") == b"no":
            return False
        if not project.settings.semantic:
            cache.put("semantic", b"no")
    return reader.settings.semantic


def _fused(
    reader: Reader, searched: StoreSearch, query: str, lexical: list[Match], progress: Progress
) -> list[Match]:
    try:
        from memkit.search import semantic  # noqa: PLC0415 - It needs an extra.
    except ImportError as error:
        from memkit.base import installation  # noqa: PLC0415 - It loads the installer's records.

        raise Refused(f"semantic recall {installation.needed('semantic')}") from error
    places = searched.catalog.every()
    entries = map(searched.entry, places)
    texts = [f"{entry.title}. {entry.why}. {entry.apply_when}" for entry in entries]
    model = reader.settings.semantic_model
    positions = {at: position for position, at in enumerate(places)}
    by_position = [match._replace(at=positions[match.at]) for match in lexical]
    fused = semantic.fused(reader.project, model, texts, query, by_position, progress)
    return [match._replace(at=places[match.at]) for match in fused]


def paths_of(project: Project, question: Question) -> list[str]:
    """List the project's names for the files that a question is about."""
    given = [question.files] if isinstance(question.files, str | os.PathLike) else question.files
    names = []
    for path in given:
        without_line = re.sub(r"(?::\d+)+$|\0", "", os.fspath(path))
        names += checkout.names(project, without_line)
    if question.changed:
        if not project.in_git:
            raise Refused("--changed needs a git repository; name the paths with --file")
        names += [name for name in project.git.changed() if not home_of(name)]
    return names
