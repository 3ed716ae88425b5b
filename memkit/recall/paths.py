"""Ranking entries for some files: by what each cites, and by how near its store is."""

from collections.abc import Mapping, Sequence

from memkit.base.layout import ROOT, Store
from memkit.ledger.citations import Citation, covers
from memkit.ledger.entry import Entry
from memkit.search.rank import Match
from memkit.store import cited_paths, stores
from memkit.store.catalog import Catalog
from memkit.store.cited_paths import PathMeaning
from memkit.store.project import Project

#: The points for citing the very file, a glob that matches it, or a folder around it.
_FILE, _GLOB, _FOLDER = 3.0, 2.0, 1.0
#: What is left of a score in a store further up, and in one that is off to the side.
_FURTHER_UP, _ASIDE = 0.85, 0.7


def closeness(project: Project, entry: Entry, names: Sequence[str]) -> float:
    """Score how exactly Source, Apply when or Paths covers any of these paths; 0 if none does."""
    is_within_its_paths = entry.paths and cited_paths.glob_around(entry, names)
    return max([_GLOB if is_within_its_paths else 0, *_scores(project, entry, names).values()])


def covered(project: Project, entry: Entry, names: Sequence[str]) -> list[str]:
    """List those of the paths that Source or Apply when covers."""
    return [name for name, score in _scores(project, entry, names).items() if score]


def store_weights(project: Project, catalog: Catalog, places: Sequence[str]) -> dict[Store, float]:
    """Say what is left of a score in each store that is not the nearest.

    `places` are the files that were asked about, or the current folder. Nothing is hidden.
    """
    weights = {}
    if all(places):  # From the root, every store is as near as any other.
        above = {place: stores.above(project, place) for place in places}
        for store in {Store.of(file.name) for file in catalog.files}:
            weights[store] = max(_weight(store, place, above[place]) for place in places)
    return weights


def nearest(catalog: Catalog, weights: Mapping[Store, float]) -> set[int]:
    """Find the entries that their store will raise above those that are off to the side."""
    near = {store for store, weight in weights.items() if weight > _ASIDE}
    return catalog.of_stores(near) if len(near) < len(weights) else set()


def ordered(
    catalog: Catalog, found: Sequence[Match], weights: Mapping[Store, float]
) -> list[Match]:
    """Sort matches so that, of two good ones, that in the nearer store comes first."""
    store_of = {match.at: catalog.store(match.at) for match in found}
    if len(set(store_of.values())) < 2:
        weights = {}
    weighed = [
        match._replace(score=match.score * weights.get(store_of[match.at], 1)) for match in found
    ]
    return sorted(weighed, key=lambda match: (-match.score, store_of[match.at].read_only))


def _scores(project: Project, entry: Entry, names: Sequence[str]) -> dict[str, float]:
    text, store = f"{entry.source}\n{entry.apply_when}", Store.of(entry.file)
    if store.read_only or not names:
        return {}
    if "." in names:
        cites_a_path = any(cited.path for cited in cited_paths.as_stored(store, text))
        return {".": _FOLDER} if cites_a_path else {}
    pieces = set("/".join(names).split("/"))
    may_fit = "*" in text or "{" in text or any(piece in text for piece in pieces)
    if not may_fit and not any(store.folder.startswith(f"{name}/") for name in names):
        return {}
    scores = dict.fromkeys(names, 0.0)
    for cited in _cited(project, store, text, pieces):
        meaning = cited_paths.meaning(project, store, cited.path)
        for name in names:
            scores[name] = max(scores[name], _points(cited, meaning, name))
    return scores


def _cited(project: Project, store: Store, text: str, pieces: set[str]) -> list[Citation]:
    """List the cited paths. An item such as `migrations` can name a folder without a slash."""
    found = [cited for cited in cited_paths.as_stored(store, text) if cited.path]
    for item in text.replace("\n", ",").split(","):
        word = item.strip(" `")
        if word in pieces and project.has(cited_paths.meaning(project, store, word).name):
            found.append(Citation(word))
    return found


def _points(cited: Citation, meaning: PathMeaning, name: str) -> float:
    if name == meaning.name:
        return _FILE
    if covers(name, meaning.name, from_root=True):  # A folder was asked about, and holds it.
        return _FOLDER
    if not meaning.covers(name):
        return 0
    if cited.is_glob:
        return _GLOB
    if meaning.is_the_file(name):
        return _FILE
    depth = meaning.path.count("/")
    return _FOLDER + min(depth, 9) / 10


def _weight(store: Store, place: str, above: list[Store]) -> float:
    if store.read_only:  # It speaks for the whole repository, as the root's does.
        store = ROOT
    if store == above[0] or f"{store.package}/".startswith(f"{place}/"):
        return 1
    return _FURTHER_UP if store in above else _ASIDE
