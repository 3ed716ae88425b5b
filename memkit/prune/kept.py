"""The `Reviewed:` field: when a person kept an entry, and against which reason."""

import re
from datetime import date

from memkit.ledger import dates, edit
from memkit.ledger.entry import REVIEWED, Entry

QUIET_DAYS = 180


def of(entry: Entry) -> dict[str, date]:
    found = re.findall(r"(\d{4}-\d\d-\d\d)\W{0,3}([a-z-]*)", entry.value(REVIEWED))
    return {reason: day for spelling, reason in sorted(found) if (day := dates.read(spelling))}


def is_recent(day: date | None, today: date) -> bool:
    """Whether a person's decision to keep something, made on that day, still holds."""
    return day is not None and (today - day).days < QUIET_DAYS


def kept(entry: Entry, reason: str, today: date) -> Entry:
    reviews = {name: day for name, day in of(entry).items() if name} | {reason: today}
    value = ", ".join(f"{day} ({name})" for name, day in reviews.items())
    return edit.with_field(entry, edit.field(REVIEWED, value))
