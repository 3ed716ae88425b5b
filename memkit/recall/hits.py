"""Entries as `recall` and hints give them out."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from memkit.base.text import count, listed, printable, shortened
from memkit.drift import remembered
from memkit.drift.remembered import Patience
from memkit.guard.screen import Screened
from memkit.ledger.entry import EntryJson
from memkit.store.project import Project
from memkit.store.reader import DATA_LABEL, Found


class ShownJson(EntryJson):
    names_gone: list[str]


class HitJson(ShownJson):
    score: float
    source_gone: list[str]
    #: What matched. Empty unless it is a hint.
    reason: str
    #: "pointer", "whole" or "hold". Empty unless it is a hint.
    strength: str


class MentionJson(TypedDict):
    """A skill that matches the query."""

    id: str
    when_to_use: str
    health: str
    on_claims: bool


class RecalledJson(TypedDict):
    hits: list[HitJson]
    omitted: int
    withheld: int
    skills: list[MentionJson]


class Hit(NamedTuple):
    entry: Screened
    score: float
    terms: frozenset[str] = frozenset()
    #: For a hint: what matched, in a few words.
    reason: str = ""
    #: The paths, symbols and names in its Source that are not in this checkout.
    source_gone: tuple[str, ...] = ()
    #: What its text names that the code had when it was written, and has no more.
    names_gone: tuple[str, ...] = ()
    #: For a hint: "pointer", "whole" or "hold".
    strength: str = ""

    @property
    def caveat(self) -> str:
        """Say what the code has lost, with a line for each kind of loss."""
        rows = []
        if self.source_gone:
            rows.append(f"(source gone: this checkout has no {listed(self.source_gone)})")
        names = [name for name in self.names_gone if name.rstrip("/") not in self.source_gone]
        if names:
            rows.append(f"({remembered.fact(names)})")
        return "\n".join(rows)

    @property
    def label(self) -> str:
        matched = f" (matched: {self.reason})" if self.reason else ""
        return self.entry.label + matched

    def as_title(self) -> str:
        return f"{title_line(self.entry)} (matched: {printable(self.reason)})"

    def as_text(self) -> str:
        if self.strength == "pointer":
            return self.as_title()
        return printable(f"{self.label}\n{self.entry.text.rstrip()}\n{self.caveat}".rstrip("\n"))

    def as_json(self) -> HitJson:
        return {
            **self.as_shown(),
            "score": round(self.score, 3),
            "source_gone": list(self.source_gone),
            "reason": self.reason,
            "strength": self.strength,
        }

    def as_shown(self) -> ShownJson:
        return {**self.entry.as_json(), "names_gone": list(self.names_gone)}


class Recalled(NamedTuple):
    hits: list[Hit]
    #: Matches that did not fit the limit or the budget.
    omitted: int
    #: Matches that the guard kept back.
    withheld: int
    warnings: list[str]
    #: `learning/` fills these in, since nothing here knows a skill's format.
    skills: tuple[MentionJson, ...] = ()

    def as_text(self) -> str:
        return "\n\n".join([DATA_LABEL, *(hit.as_text() for hit in self.hits)]) + "\n"

    def remark(self, limit: int) -> str:
        """Say that matches were left out, or that there were none. Otherwise return ""."""
        if self.omitted:
            option = "--limit" if len(self.hits) == limit else "--budget"
            return f"{count(self.omitted, 'match', 'matches')} left out; raise {option}"
        return "" if self.hits or self.skills else "no match"

    def as_json(self) -> RecalledJson:
        return {
            "hits": [hit.as_json() for hit in self.hits],
            "omitted": self.omitted,
            "withheld": self.withheld,
            "skills": list(self.skills),
        }


def title_line(entry: Screened) -> str:
    """Name an entry in one line, by its id and its title."""
    return printable(f"{entry.id} {shortened(entry.title, 200)[:200]}")


def hits_of(
    project: Project, found: Iterable[Found], patience: Patience = remembered.COMMAND
) -> list[Hit]:
    """Add to each match what the code has lost."""
    matches = list(found)
    losses = remembered.losses(project, [match.entry for match in matches], patience)
    return [
        Hit(
            entry=match.entry,
            score=match.score,
            terms=match.terms,
            reason=match.reason,
            source_gone=losses[match.entry].sources,
            names_gone=losses[match.entry].names,
        )
        for match in matches
    ]


def shown(project: Project, entry: Screened) -> Hit:
    """Make a hit of an entry that was asked for by name."""
    return hits_of(project, [Found(entry=entry, score=0, terms=frozenset(), reason="")])[0]
