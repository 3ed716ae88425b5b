"""`memkit log`: the journal as people and agents get it, screened like the entries themselves."""

from collections.abc import Iterable, Iterator
from difflib import ndiff
from functools import cache
from itertools import islice
from typing import NamedTuple, NotRequired, TypedDict

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import normalised
from memkit.guard.screen import STRICT, WITHHELD, Screen, redacted
from memkit.history.journal import Action, DatedChange, EntryChange, Journal
from memkit.ledger.entry import IDENTITY, LABELS, Entry
from memkit.store.project import Project

LIMIT = 20


class EventJson(TypedDict):
    action: Action
    id: str
    kind: str
    title: str
    file: str
    store: str
    #: These three are null for a change that is not committed.
    commit: str | None
    author: str | None
    subject: str | None
    date: str
    co_authors: NotRequired[list[str]]
    old_id: NotRequired[str]
    old_title: NotRequired[str]
    old_file: NotRequired[str]
    #: The parts that changed.
    fields: NotRequired[list[str]]
    replaces: NotRequired[list[str]]
    replaced_by: NotRequired[str]
    withheld: NotRequired[bool]
    patch: NotRequired[list[str]]


class LogJson(TypedDict):
    events: list[EventJson]
    #: Whether the limit left older events out.
    more: bool
    warnings: list[str]


class Query(NamedTuple):
    #: An id, a prefix or a title, of today or of the past; None is every entry.
    name: str | None = None
    #: None is `LIMIT` for every entry, and no limit for one.
    limit: int | None = None
    #: None is all but the shared stores, unless an entry is named.
    stores: list[Store] | None = None
    removed: bool = False
    patch: bool = False
    fetch: bool = False


def log(project: Project, query: Query) -> LogJson:
    if not project.in_git:
        raise Refused("history comes from git, and this is no git repository; run `git init`")
    if query.limit is not None and query.limit < 1:
        raise Refused("the limit must be 1 or more")
    journal = Journal(project, fetch=query.fetch)
    limit = query.limit or (LIMIT if query.name is None else None)
    # One more than the limit shows whether any are left out.
    records = list(islice(_records(journal, query), limit + 1 if limit else None))
    teller = _Teller(journal, _screen(project), with_patch=query.patch)
    events = [teller.event(record) for record in records[:limit]]
    return {
        "events": events,
        "more": len(records) > len(events),
        "warnings": journal.timeline.warnings,
    }


def _records(journal: Journal, query: Query) -> Iterator[DatedChange]:
    records: Iterable[DatedChange]
    if query.name is None:
        records = journal.recent()
    else:
        records = journal.of(journal.lineage(journal.named(query.name)))
    present = {entry.id for entry in journal.present}

    def is_gone_for_good(change: EntryChange) -> bool:
        return change.is_exit and present.isdisjoint(journal.lineage(change.entry.id))

    for record in records:
        if not _is_in_a_chosen_store(record.change, query):
            continue
        if not query.removed or is_gone_for_good(record.change):
            yield record


def _is_in_a_chosen_store(change: EntryChange, query: Query) -> bool:
    stores = {Store.of(entry.file) for entry in change.versions}
    if query.stores is not None:
        return not stores.isdisjoint(query.stores)
    return query.name is not None or not all(store.read_only for store in stores)


def _screen(project: Project) -> Screen:
    """Give the project's screen. If its settings cannot be read, allow nothing."""
    try:
        return project.screen
    except Refused:
        return STRICT


class _Teller:
    """Turns changes into events that may be shown."""

    def __init__(self, journal: Journal, screen: Screen, *, with_patch: bool) -> None:
        self._journal = journal
        self._with_patch = with_patch
        self._shown = cache(screen.entry)
        self._redacted = cache(redacted)

    def event(self, record: DatedChange) -> EventJson:
        change, commit = record.change, record.commit
        entry = self._shown(change.entry)
        event: EventJson = {
            "action": change.action,
            "id": entry.id,
            "kind": entry.kind,
            "title": entry.title,
            "file": entry.file,
            "store": entry.store,
            "commit": commit.id if commit else None,
            "author": self._redacted(commit.author) if commit else None,
            "subject": self._subject(record),
            "date": record.time.isoformat(timespec="seconds"),
        }
        co_authors = [name for name in commit.co_authors if name != commit.author] if commit else []
        if co_authors:
            event["co_authors"] = [self._redacted(name) for name in dict.fromkeys(co_authors)]
        if change.successor:
            event["replaced_by"] = change.successor.id
        if entry.replaces:
            event["replaces"] = list(entry.replaces)
        if entry.withheld_id:
            event["withheld"] = True
        if change.before:
            self._add_difference(event, change.before, change.entry)
        if self._with_patch:
            event["patch"] = self._patch(change)
        return event

    def _add_difference(self, event: EventJson, before: Entry, after: Entry) -> None:
        was = self._shown(before)
        if before.id != after.id:
            event["old_id"] = before.id
        if before.title != after.title:
            event["old_title"] = was.title
        if before.file != after.file:
            event["old_file"] = was.file
        old, new = _parts(before), _parts(after)
        event["fields"] = [name for name in new if old[name] != new[name]]

    def _subject(self, record: DatedChange) -> str | None:
        """Screen the commit's subject. Withhold it if it shares an odd word with a flagged entry.

        Whoever removes a secret may name it, in words in which the guard would not know it.
        """
        if not record.commit or record.at is None:
            return None
        words = {word.strip(".,;:'\"`()") for word in record.commit.subject.split()}
        odd = [word for word in words if len(word) > 5 and not word.istitle()]
        for change in self._journal.changes(record.at):
            for entry in change.versions:
                if any(word in entry.text for word in odd) and self._shown(entry).withheld_id:
                    return WITHHELD
        return self._redacted(record.commit.subject)

    def _patch(self, change: EntryChange) -> list[str]:
        if change.is_exit:
            rows = ndiff(self._rows(change.entry), [])
        else:
            rows = ndiff(self._rows(change.before), self._rows(change.entry))
        return [row for row in rows if not row.startswith("?")]

    def _rows(self, entry: Entry | None) -> list[str]:
        return normalised(self._shown(entry).text).splitlines() if entry else []


def _parts(entry: Entry) -> dict[str, str]:
    """Name the parts of an entry. An unknown label is stored text, so it counts as "other"."""
    known = {label: entry.value(label) for label in LABELS if label != IDENTITY}
    return {"title": entry.title, "date": entry.date or entry.stamp, **known, "other": entry.other}
