"""What stays the same about a lesson when its id changes.

An id follows an entry's store and title. An identity does not. It is implied by the date and title
that the entry was written with, so most entries store none. When memkit moves or retitles an entry,
it writes the identity on an `Identity:` line, which then travels with the entry through any merge.
"""

from collections import Counter
from collections.abc import Iterable

from memkit.base.layout import SHARED_PREFIX
from memkit.base.text import digest
from memkit.ledger import dates, edit
from memkit.ledger.entry import IDENTITY, Entry, fold

_DIGITS = 12


def of(entry: Entry) -> tuple[str, ...]:
    """List the identities that an entry answers to."""
    return entry.identities or (_implied(entry), _implied_in_its_store(entry))


def names(entry: Entry) -> tuple[str, ...]:
    """List its id and its identities, any of which can replace it or set it aside."""
    return entry.id, *of(entry)


def lasting(entry: Entry, others: Iterable[Entry] = ()) -> tuple[str, ...]:
    """Choose the identities that will mean this entry, and none of `others`, wherever it goes."""
    taken: set[str] = set()
    for other in others:
        if _is_another_lesson(entry, other):
            taken.update(of(other))
    free = tuple(name for name in of(entry) if name not in taken)
    if entry.identities:
        return free
    return free[:1]  # One of the implied identities is enough.


def is_lost(old: Entry, new: Entry) -> bool:
    """Say whether a change of title, scope or date would make `new` pass for another lesson."""
    return not new.identities and _implied(old) != _implied(new)


def given(entry: Entry, identities: Iterable[str]) -> Entry:
    """Add `identities` to the entry's `Identity:` line."""
    return edit.with_items(entry, IDENTITY, identities)


def made_distinct(entry: Entry) -> Entry:
    """Give a new entry an identity of its own, in place of the one that its title implies."""
    return given(entry, [digest(f"{entry.id}\n{entry.text}")[:_DIGITS]])


def doubles(entries: Iterable[Entry]) -> dict[Entry, Entry]:
    """Map each further copy of a lesson to the first, which is the one to show.

    Two entries whose identities are only implied are namesakes, unless they are equal.
    """
    # Entries with an `Identity:` line go first, since only they can claim an identity.
    ordered = sorted(entries, key=lambda entry: not entry.identities)
    has_claims = bool(ordered and ordered[0].identities)
    titles = Counter(fold(entry.title) for entry in ordered)
    first_to_claim: dict[tuple[str, str], Entry] = {}
    originals = {}
    for entry in ordered:
        wordings = []
        if titles[fold(entry.title)] > 1:
            wordings.append(f"{entry.id} {_wording(entry)} {entry.replaces}")
        elif not has_claims:
            continue
        # A shared entry must not hide one of ours.
        home = entry.store if is_shared(entry) else ""
        original = entry
        for name in (*(of(entry) if has_claims else ()), *wordings):
            if (home, name) in first_to_claim:
                original = first_to_claim[home, name]
                originals[entry] = original
                break
        for name in (*entry.identities, *wordings):
            first_to_claim.setdefault((home, name), original)
    return originals


def is_shared(entry: Entry) -> bool:
    return entry.store.startswith(SHARED_PREFIX)


def _is_another_lesson(entry: Entry, other: Entry) -> bool:
    """Say whether `other`, should it answer to the same identity, would be a mere namesake."""
    if entry.store == other.store:
        return False
    if is_shared(entry) and is_shared(other):  # One repository may have been added twice.
        return _wording(entry) != _wording(other)
    return is_shared(entry) or is_shared(other) or not entry.identities


def _wording(entry: Entry) -> tuple[str, ...]:
    return entry.why, entry.apply_when, entry.source, entry.other


def _implied(entry: Entry) -> str:
    """Compute the identity that the entry's date, scope and title imply in any store."""
    return _dated_digest(entry, entry.key.scope, entry.key.title)


def _implied_in_its_store(entry: Entry) -> str:
    """Compute an identity that a namesake in another store does not share."""
    return _dated_digest(entry, entry.id)


def _dated_digest(entry: Entry, *parts: str) -> str:
    day = dates.read(entry.stamp)
    spelling = day.isoformat() if day else ""
    return digest("\n".join([spelling, *parts]))[:_DIGITS]
