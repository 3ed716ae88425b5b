"""What the text of three versions leaves open about sections and order.

A file does not say whether an entry was moved or a title was, so a merge must not depend on it.
"""

from collections.abc import Collection, Hashable, Sequence
from itertools import takewhile

from memkit.ledger import order
from memkit.ledger.alignment import Pieces

#: The names in one section, in order.
Row = list[Hashable]


class Readings:
    """The orders that the merged sections can be given."""

    def __init__(self, versions: Sequence[Pieces], sections: list[Hashable]) -> None:
        self.versions = versions
        merged = {name: at for at, name in enumerate(sections)}
        #: Each piece's place in a version, had its sections been in the merged order.
        self.ranks = [
            {
                name: (merged.get(piece.section, -1), at)
                for at, (name, piece) in enumerate(version.items())
            }
            for version in versions
        ]

    def orders(self, section: Hashable, names: Collection[Hashable]) -> tuple[Row, Row]:
        """The order that favours ours, and the one that favours theirs. Mostly they are one."""
        whole = [
            sorted(filter(rank.__contains__, names), key=rank.__getitem__) for rank in self.ranks
        ]
        # Where a version has a piece in another section, it has no say in its place here.
        rows = [
            [name for name in row if version[name].section == section]
            for version, row in zip(self.versions, whole, strict=True)
        ]
        for side in (1, 2):
            if homes := self._stirred_elsewhere(side, whole[side], section):
                if not homes & self.versions[3 - side].keys():
                    rows = whole  # The other side only took their title away.
                elif (followed := order.merged(*whole)) != (placed := order.merged(*rows)):
                    return (followed, placed) if side == 1 else (placed, followed)
        plain = order.merged(*rows)
        for side in (1, 2):
            if (apart := self._with_guesses_as_new(side, rows) or plain) != plain:
                return (apart, plain) if side == 1 else (plain, apart)
        base, ours, theirs = rows
        return plain, order.merged(base, theirs, ours) if _is_torn(*rows) else plain

    def _stirred_elsewhere(self, side: int, row: Row, section: Hashable) -> set[Hashable]:
        """The sections where a side still has these pieces, if it changed their order there."""
        version, old = self.versions[side], self.ranks[0]
        away = [name for name in row if version[name].section != section and name in old]
        is_stirred = away != sorted(away, key=old.__getitem__)
        return {version[name].section for name in away} if is_stirred else set()

    def _with_guesses_as_new(self, side: int, rows: list[Row]) -> Row | None:
        """What may be a new entry would not follow the old one's move."""
        guesses = {name for name in rows[side] if self.versions[side][name].is_guess}
        base, opposite = rows[0], rows[3 - side]
        is_brought = guesses.intersection(opposite).difference(base)
        if not guesses or not (is_brought or _is_reordered(base, opposite)):
            return None
        apart = [[name for name in row if name not in guesses] for row in rows]
        apart[side] = rows[side]
        return order.merged(*apart)


def _is_reordered(base: Row, side: Row) -> bool:
    common = set(base).intersection(side)
    return [name for name in base if name in common] != [name for name in side if name in common]


def _is_torn(base: Row, ours: Row, theirs: Row) -> bool:
    """Whether both brought a piece in, and its place by ours may upset what theirs arranged."""
    shared = set(ours).intersection(theirs)
    brought = shared.difference(base)
    if brought and _is_reordered(base, theirs):
        return True
    mine, other = ([name for name in row if name in shared] for row in (ours, theirs))
    return len(other) < len(theirs) and any(
        name != rival and name in brought for name, rival in zip(mine, other, strict=True)
    )


def is_title_in_doubt(versions: Sequence[Pieces], name: Hashable) -> bool:
    """Whether one side's new title may be another section's, and the other side's change matters.

    A title that came or went while its entries changed too may head a section that some of them
    were moved to. A title that is only a guess may head a new one.
    """
    if any(name not in version for version in versions):
        return False
    base, ours, theirs = versions
    if ours[name].text == theirs[name].text:
        return False
    retitled, other = (theirs, ours) if base[name].text == ours[name].text else (ours, theirs)
    if retitled[name].is_guess and _ahead(name, base, other) != _ahead(name, other, base):
        return True
    if base[name].text and retitled[name].text:
        return False
    old, new, joined = (
        {member for member, piece in version.items() if piece.section == name}
        for version in (base, retitled, other)
    )
    return bool(old and new != old and joined - old - new)


def _ahead(name: Hashable, version: Pieces, other: Pieces) -> set[Hashable]:
    """The titles that stand before one, of those that both versions have."""
    earlier = takewhile(lambda title: title != name, version)
    return {title for title in earlier if version[title].is_title and title in other}
