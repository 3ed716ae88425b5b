"""A three-way merge of the order of a list."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from functools import cmp_to_key
from typing import Generic, TypeVar

from memkit.ledger.conflicts import changed

Name = TypeVar("Name", bound=Hashable)


def merged(base: Sequence[Name], ours: Sequence[Name], theirs: Sequence[Name]) -> list[Name]:
    """All that either side has. Each side's moves are kept; of two moves of one name, the longer.

    An addition follows what it followed, unless the other side moved that away.
    """
    common = set(base).intersection(ours, theirs)
    old, mine, other = ([name for name in side if name in common] for side in (base, ours, theirs))
    moves = _Moves(old, mine, other)
    with_ours = _woven(moves.order(), ours, moves.by_theirs)
    return _woven(with_ours, theirs, moves.by_ours)


class _Moves(Generic[Name]):
    """What two sides did to one list, measured against the names that neither moved."""

    def __init__(self, *versions: list[Name]) -> None:
        self.ours = versions[1]
        self.ranks = [{name: at for at, name in enumerate(names)} for names in versions]
        ours_kept, theirs_kept = (_unmoved(names, self.ranks[0]) for names in versions[1:])
        self.fixed = [name for name in self.ours if name in ours_kept and name in theirs_kept]
        self.posts = [[rank[name] for name in self.fixed] for rank in self.ranks]
        self.by_ours: set[Name] = set()
        self.by_theirs: set[Name] = set()
        for name in set(self.ours).difference(self.fixed):
            was, mine, other = (self._gap(name, version) for version in range(3))
            is_longer = name not in theirs_kept and abs(other - was) > abs(mine - was)
            (self.by_theirs if name in ours_kept or is_longer else self.by_ours).add(name)

    def order(self) -> list[Name]:
        gaps: dict[int, list[Name]] = defaultdict(list)
        for name in self.ours:
            if name in self.by_ours or name in self.by_theirs:
                gaps[self._gap(name, 1 if name in self.by_ours else 2)].append(name)
        order = []
        for at in range(len(self.fixed) + 1):
            order += sorted(gaps[at], key=cmp_to_key(self._compare)) + self.fixed[at : at + 1]
        return order

    def _compare(self, one: Name, other: Name) -> int:
        return -1 if changed(*(rank[one] < rank[other] for rank in self.ranks)) else 1

    def _gap(self, name: Name, version: int) -> int:
        """How many of the fixed names stand before `name`."""
        return bisect(self.posts[version], self.ranks[version][name])


def _unmoved(names: list[Name], rank: dict[Name, int]) -> set[Name]:
    """The most names that are still in their old order: a longest increasing subsequence."""
    heads: list[Name] = []
    follower: dict[Name, Name | None] = {}
    for name in reversed(names):
        length = bisect(heads, -rank[name], key=lambda head: -rank[head])
        follower[name] = heads[length - 1] if length else None
        heads[length : length + 1] = [name]
    kept = set()
    link = heads[-1] if heads else None
    while link is not None:
        kept.add(link)
        link = follower[link]
    return kept


def _woven(order: list[Name], side: Sequence[Name], unsteady: Container[Name]) -> list[Name]:
    """`order`, with what only `side` has. That goes behind the other side's additions."""
    placed, known = set(order), set(side)
    runs: dict[Name | None, list[Name]] = defaultdict(list)
    anchor = None
    for name in side:
        if name not in placed:
            runs[anchor].append(name)
        elif name not in unsteady:
            anchor = name
    result, waiting = [], runs[None]
    for name in order:
        if name in known:
            result += waiting
            waiting = runs[name]
        result.append(name)
    return result + waiting
