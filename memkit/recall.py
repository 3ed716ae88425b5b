"""Finding the entries that answer a query."""

from __future__ import annotations

from typing import Any, NamedTuple

from memkit import usage
from memkit.ledger.entry import Entry
from memkit.project import Project
from memkit.reading import Reader
from memkit.search import rank


class Hit(NamedTuple):
    entry: Entry
    score: float

    def as_json(self) -> dict[str, Any]:
        return self.entry.as_json() | {"score": round(self.score, 3)}


class Recalled(NamedTuple):
    hits: list[Hit]
    #: Matches that did not fit.
    omitted: int
    #: Matches that the guard kept back.
    withheld: int
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        hits = [hit.as_json() for hit in self.hits]
        return {"hits": hits, "omitted": self.omitted, "withheld": self.withheld}


def recall(project: Project, query: str, *, kind: str | None = None, limit: int = 5) -> Recalled:
    reader = Reader(project)
    entries = reader.entries(kind)
    texts = [
        "\n".join([entry.title, *(field.value for field in entry.fields)]) for entry in entries
    ]
    matches = [
        Hit(*pair) for pair in zip(entries, rank.scores(texts, query), strict=True) if pair[1]
    ]
    hits: list[Hit] = []
    for hit in sorted(matches, key=lambda hit: -hit.score):
        if len(hits) < limit and reader.admits(hit.entry):
            hits.append(hit)
    usage.record(project, (hit.entry.id for hit in hits))
    omitted = len(matches) - len(hits) - reader.withheld
    return Recalled(hits, omitted, reader.withheld, reader.warnings)
