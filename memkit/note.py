"""Writing one entry: lint it, then add or update it under the lock."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple

from memkit import checks, config, lint, paths, submission, tracking
from memkit.config import Settings
from memkit.errors import GitFailed, Refused
from memkit.git import Git
from memkit.learning import skills
from memkit.ledger import edit, store
from memkit.ledger.entry import RESERVED, VERIFIED, Document, Entry, Field
from memkit.ledger.store import Store
from memkit.project import HOME, Project
from memkit.search.similar import same_lesson
from memkit.submission import Submission
from memkit.transaction import Draft, transact


class Noted(NamedTuple):
    action: Literal["appended", "updated", "unchanged"]
    entry: Entry
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {"action": self.action, **self.entry.as_json(), "warnings": list(self.warnings)}


class Proof(NamedTuple):
    """The checks that passed, and whether memkit ran them or was only told."""

    checks: Sequence[str]
    was_run: bool

    def field(self, project: Project) -> Field:
        place = ""
        with suppress(GitFailed):
            if project.in_git and (commit := Git(project).commit()):
                is_dirty = any(not name.startswith(f"{HOME}/") for name in Git(project).changed())
                place = f" at {commit[:10]}" + (" with uncommitted changes" if is_dirty else "")
        listing = ", ".join(f"`{'; '.join(check.strip().splitlines())}`" for check in self.checks)
        verb = "run" if self.was_run else "claimed"
        return edit.field(VERIFIED, f"{verb} {date.today()}{place}: {listing}")


def note(
    project: Project,
    kind: str,
    given: Submission,
    *,
    update: str | None = None,
    allow_similar: bool = False,
    dry_run: bool = False,
    proof: Proof | None = None,
) -> Noted:
    settings = config.load(project)
    entry = given.entry(store.file_of(kind))
    if not (entry.title or entry.stamp or entry.fields or (update and proof)):
        raise Refused("the entry is empty; pipe one in, or give --title --why --when --source")
    if proof:
        entry = edit.with_field(entry, proof.field(project))
    warnings: list[str] = []
    if update is None:
        # Before the lock, so that a refusal creates nothing and a slow scan holds nobody up.
        entry = dated(entry)
        warnings = submission.check(entry, settings.allow)

    def plan(draft: Draft) -> Noted:
        if update is None:
            return add(draft, entry, settings, allow_similar=allow_similar)
        return _update(draft, update, entry, settings, allow_similar=allow_similar)

    noted = transact(project, plan, dry_run=dry_run)
    return noted._replace(warnings=(*warnings, *noted.warnings, *_cautions(project, noted.entry)))


def checked(
    project: Project,
    kind: str,
    given: Submission,
    commands: Sequence[str],
    timeout: float,
    **options: Any,
) -> Noted:
    """`note`, if every command passes. None is run for an entry that would be refused anyway."""
    if not commands:
        return note(project, kind, given, **options)
    if not all(command.strip() for command in commands):
        raise Refused("a check is empty, so it would prove nothing; give a command")
    proof = Proof(commands, was_run=True)
    dry_run = options.pop("dry_run", False)
    rehearsal = note(project, kind, given, proof=proof, dry_run=True, **options)
    if dry_run:
        return rehearsal._replace(warnings=(*rehearsal.warnings, "a dry run runs no check"))
    for number, command in enumerate(commands, 1):
        if failure := checks.failure(project, command, timeout):
            raise Refused(f"check {number} {failure}; run it yourself to see its output")
    return note(project, kind, given, proof=proof, **options)


def dated(entry: Entry) -> Entry:
    if entry.stamp:
        return entry
    today = date.today().isoformat()
    return edit.with_title(entry, entry.title, today)._replace(date=today)


def add(draft: Draft, entry: Entry, settings: Settings, *, allow_similar: bool) -> Noted:
    """Draft a new entry that has passed `submission.check`."""
    current = _writable(draft, entry.file)
    document = current.documents[entry.file]
    for existing in document.entries:
        if existing.key == entry.key and _lesson(existing) == _lesson(entry):
            ranks = ("none", "claimed", "run")
            if ranks.index(entry.evidence) <= ranks.index(existing.evidence):
                return Noted("unchanged", existing)
            proof = entry._replace(
                title="", stamp="", fields=(edit.field(VERIFIED, entry.value(VERIFIED)),)
            )
            return _update(draft, existing.place, proof, settings, allow_similar=True)
    refuse_duplicate(entry, current.entries, allow_similar)
    at = position(entry, len(document.entries), settings)
    result = edit.insert(document, entry, at)
    return Noted("appended", result.entries[at], _save(draft, document, result, settings))


def position(entry: Entry, count: int, settings: Settings) -> int:
    """Where a new entry goes among `count`. Spread out, two branches seldom touch one line."""
    return int(entry.id, 16) % (count + 1) if settings.placement == "spread" else count


def _update(
    draft: Draft, name: str, changes: Entry, settings: Settings, *, allow_similar: bool
) -> Noted:
    current = _writable(draft, changes.file)
    old = store.find(current.entries, name)
    if old.file != changes.file:
        raise Refused(f"{old.id} is in {old.kind}; use `note {old.kind} --update {old.id}`")
    new = _changed(old, changes)
    warnings = submission.check(new, settings.allow)
    if new.text.rstrip() == old.text.rstrip():
        return Noted("unchanged", old, tuple(warnings))
    # A likeness that a person has already accepted does not block every later edit.
    others = [other for other in current.entries if other != old]
    if new.key != old.key or new.why != old.why:
        fresh = [other for other in others if other.key != old.key and not _alike(old, other)]
        refuse_duplicate(new, fresh, allow_similar)
        refuse_duplicate(new, others if new.key != old.key else [], allow_similar=True)
    document = current.documents[old.file]
    result = edit.replace(document, old, new)
    warnings += _save(draft, document, result, settings)
    updated = result.entries[document.entries.index(old)]
    if updated.id != old.id or (old.evidence, updated.evidence) == ("run", "none"):
        now = "is no longer verified" if updated.evidence == "none" else "has a new id"
        for skill in skills.follow(draft, old.id, updated.id):
            warnings.append(f"the skill {skill} rests on this entry, which {now}")
    return Noted("updated", updated, tuple(warnings))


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
    if _lesson(new) != _lesson(old) and VERIFIED not in labels:
        new = edit.with_field(new, edit.field(VERIFIED, ""))
    return new


def _lesson(entry: Entry) -> list[tuple[str, str]]:
    """What an entry says, apart from its date, its layout and what memkit has added."""
    fields = edit.canonical(entry).fields
    return [("", entry.title), *((f.label, f.value) for f in fields if f.label not in RESERVED)]


def _writable(draft: Draft, file: str) -> Store:
    current = store.checkout(draft)
    lint.unconflicted(current.documents[file])
    return current


def _alike(entry: Entry, other: Entry) -> bool:
    same_scope = entry.key[0] == other.key[0]
    return same_scope and same_lesson(entry.title, entry.why, other.title, other.why)


def refuse_duplicate(entry: Entry, others: list[Entry], allow_similar: bool) -> None:
    for other in others:
        if other.key == entry.key:
            raise Refused(
                f"duplicate: {other.id} at {other.place} has the same title;"
                f" to change it, use `note {other.kind} --update {other.id}`"
            )
    for other in () if allow_similar else others:
        if _alike(entry, other):
            raise Refused(
                f"near-duplicate of {other.id} at {other.place}; change that one with"
                f" `note {other.kind} --update {other.id}`, or pass --allow-similar"
                " if this is another lesson"
            )


def _save(draft: Draft, old: Document, new: Document, settings: Settings) -> tuple[str, ...]:
    """Draft `new` unless it grows past the cap, and warn when it is near."""
    if new.line_count > max(settings.max_lines, old.line_count):
        raise Refused(
            f"{new.file} would have {new.line_count} lines, past the cap of {settings.max_lines}"
            f"{lint.formatter_hint(old)}."
            " Retrying will not help: a person needs to run `memkit prune`."
            " Report the lesson to them so that it is not lost"
        )
    store.save(draft, new)
    return tuple(f"{new.file} has {item.message}" for item in lint.cap(new, settings.max_lines))


def _cautions(project: Project, entry: Entry) -> list[str]:
    """Why a stored entry may not reach, or not convince, the next reader."""
    found = [f"Source path {path} does not exist" for path in paths.absent(project, entry)]
    if not project.in_git:
        return [*found, f"{project.root} is not a git repository, so the entry cannot be committed"]
    return [*found, *tracking.ignored_warnings(project, [entry.file])]
