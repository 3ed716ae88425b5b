"""Adding an entry to a draft of the store, or changing one there."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.settings import Settings
from memkit.base.text import listed
from memkit.guard.screen import Screened
from memkit.ledger import edit, identity
from memkit.ledger.entry import REPLACES, VERIFIED, Document, Entry, EntryJson, fold
from memkit.ledger.pairing import lesson
from memkit.ledger.readings import Reading, TriggerJson, readings
from memkit.ledger.succession import succeeding
from memkit.note import submission
from memkit.search.similar import same_lesson
from memkit.store import faults, provenance
from memkit.store.lookup import Lookup
from memkit.store.project import Contents
from memkit.store.successors import Successors
from memkit.store.transaction import Draft

Action = Literal["appended", "updated", "unchanged"]
#: From the weakest to the strongest.
_EVIDENCE = ("none", "claimed", "run")


class Full(Refused):
    """Nothing stands in an entry's way but the cap."""

    def __init__(self, message: str, entry: Entry, was: Entry | None = None) -> None:
        super().__init__(message)
        #: As it would have been stored.
        self.entry = entry
        #: For an update: the entry as it stands.
        self.was = was


class Similar(Refused):
    """Another entry seems to tell the same lesson. A person may know better."""


class EntryUpdate(NamedTuple):
    """Changes to the stored entry that `name` means."""

    name: str
    #: It has only the parts that change. An empty field removes that field.
    changes: Entry


class NotedJson(EntryJson):
    action: Action
    triggers: list[TriggerJson]
    warnings: list[str]


class Noted(NamedTuple):
    action: Action
    entry: Screened
    warnings: tuple[str, ...] = ()
    #: The ids of the entries whose place it has just taken.
    replaced: tuple[str, ...] = ()
    #: How `note` has read each item of Apply when.
    triggers: Sequence[Reading] = ()

    def as_json(self) -> NotedJson:
        return {
            "action": self.action,
            **self.entry.as_json(),
            "triggers": [item.as_json() for item in self.triggers or readings(self.entry)],
            "warnings": list(self.warnings),
        }


class Writer(NamedTuple):
    """Writes entries to a draft. It refuses a duplicate, a replaced entry and a full file."""

    draft: Draft
    allow_similar: bool

    def add(self, entry: Screened) -> Noted:
        """Add an entry, unless its file has that very lesson already."""
        contents = self._open(entry.file)
        document = contents.documents[entry.file]
        for existing in _with_the_title_of(entry, document.entries):
            if lesson(existing) == lesson(entry):
                return self._note_again(existing, entry)
        refuse_same_title(entry, contents.entries)
        successors = Successors.in_draft(self.draft)
        is_mistakable = _shares_identity_with_another(entry, successors)
        new = identity.made_distinct(entry) if is_mistakable else entry
        _require_not_replaced(new, successors)
        if not self.allow_similar:
            refuse_similar(new, contents.entries)
        at = position(new, len(document.entries), self.draft.project.settings)
        result = edit.insert(document, new, at)
        warnings = self._save(document, result, new)
        return Noted("appended", Screened(result.entries[at]), tuple(warnings))

    def update(self, update: EntryUpdate) -> Noted:
        file = update.changes.file
        old = Lookup(self._open(file).entries).find(update.name)
        if old.file != file:
            raise Refused(f"{old.id} is in {old.kind}; use `memkit note --update {old.id}`")
        return self.rewrite(old, _with_changes(old, update.changes))

    def rewrite(self, old: Entry, new: Entry) -> Noted:
        """Check `new`, and put it in the place of `old`, which is an entry of the draft."""
        from memkit.drift.gone import settle  # noqa: PLC0415 - A new entry has lost nothing.

        contents = self._open(old.file)
        warnings = submission.check(new, self.draft.project.screen).warnings
        if new.text.rstrip() == old.text.rstrip():
            return Noted("unchanged", Screened(old), tuple(warnings))

        others = [other for other in contents.entries if other.key != old.key]
        refuse_same_title(new, others)
        new = self._with_identity_kept(old, new)
        if (new.key, new.why) != (old.key, old.why) and not self.allow_similar:
            # A likeness that a person has already accepted does not block every later edit.
            refuse_similar(new, [other for other in others if not alike(old, other)])
        new, settled = settle(self.draft.project, old, new)
        if settled:
            names = listed([f"`{name}`" for name in settled])
            warnings.append(f"it still names {names}, gone from the code; that is now settled")

        document = contents.documents[old.file]
        result = edit.replace(document, old, new)
        warnings += self._save(document, result, new, was=old)
        updated = result.entries[document.entries.index(old)]
        if updated.id != old.id:
            warnings.append(f"its id was {old.id}; a new title or scope gives a new id")
        warnings += self._update_skills(old, updated)
        return Noted("updated", Screened(updated), tuple(warnings))

    def _note_again(self, existing: Entry, repeat: Entry) -> Noted:
        """Take from a repeated lesson only better evidence, and whatever more it replaces."""
        wanted = (REPLACES, VERIFIED) if proves_more(repeat, existing) else (REPLACES,)
        marks = tuple(field for field in repeat.fields if field.label in wanted)
        if marks:
            changes = repeat._replace(title="", stamp="", fields=marks)
            return self.update(EntryUpdate(existing.place, changes))
        _require_not_replaced(existing, Successors.in_draft(self.draft))
        # The lesson has passed, but the stored entry may have lines that the repeat has not.
        return Noted("unchanged", self.draft.project.screen.entry(existing))

    def _with_identity_kept(self, old: Entry, new: Entry) -> Entry:
        """Let `new` answer to the identity of `old`. Refuse a new id for a replaced entry."""
        successors = Successors.in_draft(self.draft)
        if identity.is_lost(old, new):
            new = identity.given(new, successors.lasting_identity(old))
        if new.key != old.key:
            successors.require_current(old)  # With a new id, it could be served again.
            _require_not_replaced(new, successors)
        return new

    def _update_skills(self, old: Entry, new: Entry) -> list[str]:
        """Tell the skills that rest on an entry of its new id or lost evidence. Return warnings."""
        lost_proof = old.evidence == "run" and new.evidence == "none"
        if new.id == old.id and not lost_proof:
            return []
        news = "is no longer verified" if new.evidence == "none" else "has a new id"
        skills = provenance.update_skills(self.draft, old.id, new.id)
        return [f"the skill {skill} rests on this entry, which {news}" for skill in skills]

    def _open(self, file: str) -> Contents:
        """Read the store of `file`. Refuse if that file has a conflict."""
        contents = self.draft.open(Store.of(file))
        faults.unconflicted(contents.documents[file])
        return contents

    def _save(
        self, old: Document, new: Document, entry: Entry, was: Entry | None = None
    ) -> list[str]:
        """Draft `new`, and warn if it is near the cap. Raise `Full` if it grows past the cap."""
        cap = self.draft.project.settings.max_lines
        if new.line_count > max(cap, old.line_count):
            message = (
                f"{new.file} would have {new.line_count} lines, past the cap of {cap}"
                f"{faults.formatter_hint(old)}."
                " Retrying will not help: a person needs to run `memkit prune`"
            )
            raise Full(message, entry, was)
        self.draft.save(new)
        return [f"{new.file} has {item.message}" for item in faults.cap(new, cap)]


def proves_more(one: Entry, other: Entry) -> bool:
    return _EVIDENCE.index(one.evidence) > _EVIDENCE.index(other.evidence)


def position(entry: Entry, count: int, settings: Settings) -> int:
    """Choose a new entry's index among `count`. Spread out, two branches seldom touch one line."""
    if settings.placement == "spread":
        return int(entry.id, 16) % (count + 1)
    return count


def refuse_same_title(entry: Entry, others: list[Entry]) -> None:
    for other in _with_the_title_of(entry, others):
        raise Refused(
            f"duplicate: {other.id} at {other.place} has the same title;"
            f" to change it, use `memkit note --update {other.id}`"
        )


def refuse_similar(entry: Entry, others: list[Entry]) -> None:
    for other in others:
        if alike(entry, other):
            raise Similar(
                f"near-duplicate of {other.id} at {other.place}; change that one with"
                f" `memkit note --update {other.id}`, or pass --allow-similar"
                f" if this is another lesson. To put this one in its place, a person can pass"
                f" --replaces {other.id}"
            )


def alike(entry: Entry, other: Entry) -> bool:
    """Say whether two entries seem to tell the same lesson for the same scope."""
    is_alike = same_lesson(entry.title, entry.why, other.title, other.why)
    return is_alike and entry.key.scope == other.key.scope


def _with_the_title_of(entry: Entry, others: Sequence[Entry]) -> list[Entry]:
    """List those that have its title and its scope."""
    key = entry.key
    return [other for other in others if fold(other.title) == key.title and other.key == key]


def _require_not_replaced(entry: Entry, successors: Successors) -> None:
    # One that lists its own id is a person's return to an earlier decision.
    if entry.id not in entry.replaces:
        successors.require_current(entry)


def _shares_identity_with_another(new: Entry, successors: Successors) -> bool:
    """Say whether another lesson was written under this title on the same day."""
    if new.identities:
        return False
    return any(name in new.replaced_names or successors.is_known(name) for name in identity.of(new))


def _with_changes(old: Entry, changes: Entry) -> Entry:
    """Put the parts that `changes` has in the place of the old ones. `Replaces:` only grows."""
    new = old
    title = changes.title or old.title
    stamp = changes.stamp or old.stamp
    if (title, stamp) != (old.title, old.stamp):
        new = edit.with_title(new, title, stamp)
    labels = [field.label for field in changes.fields]
    for field in changes.fields:
        if not field.label:
            raise Refused("the input has text under no label; start it with `Why:` or another")
        if labels.count(field.label) > 1:
            raise Refused("the input gives a field twice; keep one")
        if field.label == REPLACES:
            new = succeeding(new, changes.replaced_names)
        else:
            new = edit.with_field(new, field)
    # The evidence was for the lesson as it stood.
    if lesson(new) != lesson(old) and VERIFIED not in labels:
        new = edit.with_value(new, VERIFIED, "")
    return new
