"""Entries as `recall` and hints give them out."""

from typing import NamedTuple, TypedDict

from memkit.base.checkout import Checkout
from memkit.base.text import listed, printable, shortened
from memkit.drift.absent import absent
from memkit.ledger.entry import Entry, EntryJson
from memkit.store.reader import DATA_LABEL, Found


class HitJson(EntryJson):
    score: float
    source_gone: list[str]
    #: What matched. Empty unless it is a hint.
    reason: str


class RecalledJson(TypedDict):
    hits: list[HitJson]
    omitted: int
    withheld: int


class Hit(NamedTuple):
    entry: Entry
    score: float
    terms: frozenset[str] = frozenset()
    #: For a hint: what matched, in a few words.
    reason: str = ""
    #: The paths in its Source that are not in this checkout.
    source_gone: tuple[str, ...] = ()

    @classmethod
    def of(cls, checkout: Checkout, found: Found) -> "Hit":
        return cls(*found, source_gone=tuple(absent(checkout, found.entry)))

    @property
    def caveat(self) -> str:
        gone = listed(self.source_gone)
        return f"(source gone: this checkout has no {gone})" if gone else ""

    @property
    def label(self) -> str:
        matched = f" (matched: {self.reason})" if self.reason else ""
        return self.entry.label + matched

    def as_heading(self) -> str:
        return printable(f"{self.label}\n## {shortened(self.entry.title, 200)}")

    def as_text(self) -> str:
        rows = (self.label, self.entry.text.rstrip(), self.caveat)
        return printable("\n".join(filter(None, rows)))

    def as_json(self) -> HitJson:
        gone = list(self.source_gone)
        entry, score = self.entry.as_json(), round(self.score, 3)
        return {**entry, "score": score, "source_gone": gone, "reason": self.reason}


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
