"""Adding an entry to a draft of the store, or changing one there."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.base.transaction import Draft
from memkit.guard.screen import Screen
from memkit.ledger import edit
from memkit.ledger.entry import VERIFIED, Document, Entry, EntryJson, find
from memkit.ledger.pairing import lesson
from memkit.note import submission
from memkit.search.similar import same_lesson
from memkit.store import faults
from memkit.store.stores import Contents, Store

#: Points whatever cites an entry's old id at its new one, and returns the skills that it changed.
Follow = Callable[[Draft, str, str], list[str]]
Action = Literal["appended", "updated", "unchanged"]
_EVIDENCE = ("none", "claimed", "run")


class NotedJson(EntryJson):
    action: Action
    warnings: list[str]


class Noted(NamedTuple):
    action: Action
    entry: Entry
    warnings: tuple[str, ...] = ()

    def as_json(self) -> NotedJson:
        return {"action": self.action, **self.entry.as_json(), "warnings": list(self.warnings)}


class Writer(NamedTuple):
    draft: Draft
    settings: Settings
    follow: Follow
    allow_similar: bool

    def add(self, entry: Entry) -> Noted:
        """The entry must have passed `submission.check`."""
        current = self._open(entry.file)
        document = current.documents[entry.file]
        for existing in document.entries:
            if existing.key == entry.key and lesson(existing) == lesson(entry):
                return self._with_evidence_of(entry, existing)
        refuse_same_title(entry, current.entries)
        if not self.allow_similar:
            refuse_similar(entry, current.entries)
        at = position(entry, len(document.entries), self.settings)
        result = edit.insert(document, entry, at)
        return Noted("appended", result.entries[at], self._save(document, result))

    def update(self, name: str, changes: Entry) -> Noted:
        current = self._open(changes.file)
        old = find(current.entries, name)
        if old.file != changes.file:
            raise Refused(f"{old.id} is in {old.kind}; use `note {old.kind} --update {old.id}`")
        new = _changed(old, changes)
        warnings = submission.check(new, Screen(self.settings.allow))
        if new.text.rstrip() == old.text.rstrip():
            return Noted("unchanged", old, tuple(warnings))
        others = [other for other in current.entries if other.key != old.key]
        refuse_same_title(new, others)
        if (new.key, new.why) != (old.key, old.why) and not self.allow_similar:
            # A likeness that a person has already accepted does not block every later edit.
            refuse_similar(new, [other for other in others if not _alike(old, other)])
        document = current.documents[old.file]
        result = edit.replace(document, old, new)
        warnings += self._save(document, result)
        updated = result.entries[document.entries.index(old)]
        if updated.id != old.id or (old.evidence, updated.evidence) == ("run", "none"):
            now = "is no longer verified" if updated.evidence == "none" else "has a new id"
            for skill in self.follow(self.draft, old.id, updated.id):
                warnings.append(f"the skill {skill} rests on this entry, which {now}")
        return Noted("updated", updated, tuple(warnings))

    def _with_evidence_of(self, repeat: Entry, existing: Entry) -> Noted:
        """Noting a lesson again changes nothing, unless it comes with better evidence."""
        if _EVIDENCE.index(repeat.evidence) <= _EVIDENCE.index(existing.evidence):
            return Noted("unchanged", existing)
        proof = edit.field(VERIFIED, repeat.value(VERIFIED))
        return self.update(existing.place, repeat._replace(title="", stamp="", fields=(proof,)))

    def _open(self, file: str) -> Contents:
        current = Store.of(file).open(self.draft)
        faults.unconflicted(current.documents[file])
        return current

    def _save(self, old: Document, new: Document) -> tuple[str, ...]:
        """Draft `new` unless it grows past the cap, and warn when it is near."""
        cap = self.settings.max_lines
        if new.line_count > max(cap, old.line_count):
            raise Refused(
                f"{new.file} would have {new.line_count} lines, past the cap of {cap}"
                f"{faults.formatter_hint(old)}."
                " Retrying will not help: a person needs to run `memkit prune`."
                " Report the lesson to them so that it is not lost"
            )
        Store.of(new.file).save(self.draft, new)
        return tuple(f"{new.file} has {item.message}" for item in faults.cap(new, cap))


def position(entry: Entry, count: int, settings: Settings) -> int:
    """Where a new entry goes among `count`. Spread out, two branches seldom touch one line."""
    return int(entry.id, 16) % (count + 1) if settings.placement == "spread" else count


def refuse_same_title(entry: Entry, others: list[Entry]) -> None:
    for other in others:
        if other.key == entry.key:
            raise Refused(
                f"duplicate: {other.id} at {other.place} has the same title;"
                f" to change it, use `note {other.kind} --update {other.id}`"
            )


def refuse_similar(entry: Entry, others: list[Entry]) -> None:
    for other in others:
        if _alike(entry, other):
            raise Refused(
                f"near-duplicate of {other.id} at {other.place}; change that one with"
                f" `note {other.kind} --update {other.id}`, or pass --allow-similar"
                " if this is another lesson"
            )


def _alike(entry: Entry, other: Entry) -> bool:
    same_scope = entry.key.scope == other.key.scope
    return same_scope and same_lesson(entry.title, entry.why, other.title, other.why)


def _changed(old: Entry, changes: Entry) -> Entry:
    new = old
    title, stamp = changes.title or old.title, changes.stamp or old.stamp
    if (title, stamp) != (old.title, old.stamp):
        new = edit.with_title(new, title, stamp)
    labels = [field.label for field in changes.fields]
    for field in changes.fields:
        if not field.label:
            raise Refused("the input has text under no label; start it with `Why:` or another")
        if labels.count(field.label) > 1:
            raise Refused("the input gives a field twice; keep one")
        new = edit.with_field(new, field)
    # The evidence was for the lesson as it stood.
    if lesson(new) != lesson(old) and VERIFIED not in labels:
        new = edit.with_field(new, edit.field(VERIFIED, ""))
    return new
