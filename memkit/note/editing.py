"""Storing a whole entry that someone has edited as text."""

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import BOM, newline_of, with_newlines
from memkit.ledger import edit
from memkit.ledger.entry import RESERVED, VERIFIED, Entry
from memkit.ledger.pairing import is_only_retitled, lesson, substance
from memkit.ledger.parse import parse
from memkit.note import submission
from memkit.note.writer import Noted, Writer
from memkit.store import faults
from memkit.store.project import Project
from memkit.store.transaction import Draft, transact
from memkit.threeway import fields
from memkit.threeway.conflicts import Disputed


class ChangedMeanwhile(Refused):
    """Someone else changed the same part of the entry while it was being edited."""

    def __init__(self, current: Entry) -> None:
        super().__init__(f"someone changed the same part of {current.id} meanwhile")
        self.current = current


def rewrite(
    project: Project,
    opened: Entry,
    text: str,
    *,
    allow_similar: bool = False,
    dry_run: bool = False,
) -> Noted:
    """Put `text` in the place of `opened`, keeping what others have changed in it since."""
    typed = submission.check(as_edited(opened, text), project.screen).entry

    def plan(draft: Draft) -> Noted:
        current = _as_it_stands(draft, opened)
        try:
            merged = with_changes_since(opened, typed, current)
        except Disputed:
            raise ChangedMeanwhile(current) from None
        placed = merged._replace(file=current.file, line=current.line)
        new = edit.restyled(placed, newline_of(current.text))
        return Writer(draft, allow_similar).rewrite(current, new)

    return transact(project, plan, dry_run=dry_run)


def as_edited(opened: Entry, text: str) -> Entry:
    """Read the edited text of `opened`. It keeps its date, and the fields that memkit sets."""
    if "\0" in text:
        raise Refused("the entry holds a NUL byte; save it as UTF-8 text")
    document = parse(with_newlines(text).lstrip(BOM), opened.file)
    if len(document.entries) != 1:
        raise Refused("the text must have exactly one `## ` heading, the entry's title")
    entry = document.entries[0]
    if document.preamble.strip() or entry.gap.strip():
        raise Refused("there is text outside the entry; start at `## ` and end with a field")
    if not entry.stamp and opened.stamp:
        entry = edit.with_title(entry, entry.title, opened.stamp)._replace(date=opened.date)
    for label in RESERVED:
        if entry.value(label) not in ("", opened.value(label)):
            raise Refused(f"only memkit sets `{label}:`; leave that line out, or as it was")
        entry = edit.with_value(entry, label, opened.value(label))
    # The evidence was for the lesson as it stood.
    if lesson(entry) != lesson(opened):
        entry = edit.with_value(entry, VERIFIED, "")
    return entry


def with_changes_since(opened: Entry, edited: Entry, current: Entry) -> Entry:
    """Add to `edited` what others have changed since it was `opened`. It may raise `Disputed`."""
    if substance(current) == substance(opened):
        return edited
    return fields.merge(opened, edited, current)


def _as_it_stands(draft: Draft, opened: Entry) -> Entry:
    """Find an entry again. Someone may have given it a new title, or put it in the other file.

    This is stricter than `pairing.pair`, since an edit must not land on a guess.
    """
    contents = draft.open(Store.of(opened.file))
    faults.unconflicted(contents.documents[opened.file])
    found = [entry for entry in contents.entries if entry.key == opened.key]
    if not found:
        found = [entry for entry in contents.entries if is_only_retitled(opened, entry)]
    if not found:
        raise Refused(
            f"{opened.id} was moved or removed meanwhile; `memkit log {opened.id}` says which"
        )
    return min(found, key=lambda entry: (entry.file != opened.file, abs(entry.line - opened.line)))
