"""Which entry of a later version is which entry of an earlier one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from memkit.ledger import edit
from memkit.ledger.entry import Entry


def pair(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """Positions in `old` to positions in `new`. What is left over was removed, or added."""
    pairs: dict[int, int] = {}
    reasons = Counter(entry.why for entry in old)
    for identity in (
        substance,
        lambda entry: (entry.key, entry.why),
        lambda entry: (entry.key, entry.apply_when, entry.source),
        lambda entry: entry.key,
        # A Why that no other entry shares follows its entry through a new title.
        lambda entry: (entry.why, entry.source) if reasons[entry.why] == 1 else id(entry),
        lambda entry: (entry.why, entry.apply_when) if reasons[entry.why] == 1 else id(entry),
    ):
        _pair_equals(old, new, pairs, identity)
    _pair_rewordings(old, new, pairs)
    return pairs


def substance(entry: Entry) -> str:
    """An entry apart from its layout."""
    return edit.canonical(entry).text


def _pair_equals(
    old: Sequence[Entry],
    new: Sequence[Entry],
    pairs: dict[int, int],
    identity: Callable[[Entry], Hashable],
) -> None:
    taken = set(pairs.values())
    waiting = defaultdict(list)
    for at, entry in enumerate(new):
        if at not in taken:
            waiting[identity(entry)].append(at)
    for at, entry in enumerate(old):
        if at not in pairs and (equals := waiting.get(identity(entry))):
            pairs[at] = equals.pop(0)


def _pair_rewordings(old: Sequence[Entry], new: Sequence[Entry], pairs: dict[int, int]) -> None:
    """An entry that stands where a vanished one stood, and is much like it, is that one."""
    taken = set(pairs.values())
    place = 0
    for at, entry in enumerate(old):
        both_unpaired = at not in pairs and place < len(new) and place not in taken
        if both_unpaired and _is_rewording(entry, new[place]):
            pairs[at] = place
            taken.add(place)
        place = pairs.get(at, place - 1) + 1


def _is_rewording(old: Entry, new: Entry) -> bool:
    from memkit.search.similar import resembles

    if old.why == new.why:
        return resembles(old.title, new.title) or substance(
            old._replace(title=new.title)
        ) == substance(new)
    return old.date == new.date and resembles(f"{old.title} {old.why}", f"{new.title} {new.why}")
