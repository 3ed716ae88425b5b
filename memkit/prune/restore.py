"""Bringing back a removed entry as it last stood, from git or from a saved copy."""

from datetime import date
from typing import NamedTuple

from memkit.base import files, tracking
from memkit.base.checkout import SKILLS
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import normalised, quoted
from memkit.guard.screen import Screened, shown_name
from memkit.history import removals
from memkit.history.journal import DatedChange, Journal
from memkit.history.timeline import Timeline, Transition
from memkit.ledger import edit, reviewed
from memkit.ledger.entry import Document, Entry, EntryJson
from memkit.ledger.pairing import substance
from memkit.ledger.parse import parse
from memkit.note import moving, request, submission
from memkit.note.writer import Writer
from memkit.store import lookup, provenance, rescue
from memkit.store.project import Project
from memkit.store.provenance import skill_file
from memkit.store.successors import Successors
from memkit.store.transaction import Draft, transact
from memkit.threeway.documents import merge_entries


class RestoredJson(EntryJson):
    action: str
    #: The commit that removed it; null if the removal is not committed.
    removed_in: str | None
    warnings: list[str]


class Restored(NamedTuple):
    entry: Screened
    removed_in: str | None
    warnings: tuple[str, ...] = ()

    def as_json(self) -> RestoredJson:
        return {
            "action": "restored",
            **self.entry.as_json(),
            "removed_in": self.removed_in,
            "warnings": list(self.warnings),
        }


class Restore(NamedTuple):
    """A request to bring back the entry that `name` meant."""

    name: str
    #: The folder whose store to put it in; None is the one that it left.
    store: str | None = None
    allow_similar: bool = False
    dry_run: bool = False
    fetch: bool = False
    #: Where the person stands.
    folder: str = ""

    def write(self, project: Project) -> Restored:
        screen = project.screen
        journal = Journal(project, fetch=self.fetch)
        removal, old = self._last_version(journal)
        entry = self._placed(journal.timeline, removal, old)
        if entry.identities and entry.file != old.file:  # Or it would pass for a crossing move.
            entry = reviewed.kept(entry, removals.REASON, date.today())
        checked, warnings = submission.check(entry, screen)
        warnings += request.on_new_store(project, Store.of(entry.file))

        def plan(draft: Draft) -> tuple[Entry, list[str]]:
            for version in (old, entry):
                _require_not_replaced(draft, version)
            before = draft.open(Store.of(entry.file)).documents[entry.file]
            added = Writer(draft, self.allow_similar).add(checked)
            if added.action != "appended":
                raise Refused(f"{entry.id} is at {added.entry.place}, so there is nothing to do")
            stored: Entry = added.entry
            in_place = _in_its_old_place(journal.timeline, removal, before, stored._replace(gap=""))
            if in_place:
                draft.save(in_place)
                stored = next(other for other in in_place.entries if other.key == entry.key)
            rescue.forget(draft, old)
            return stored, [*added.warnings, *_cite_again(draft, old.id, entry.id)]

        stored, later_warnings = transact(project, plan, dry_run=self.dry_run)
        warnings += tracking.ignored_warnings(project, [entry.file])
        return Restored(
            entry=screen.entry(stored),
            removed_in=removal.commit.id if removal.commit else None,
            warnings=(*warnings, *later_warnings),
        )

    def _last_version(self, journal: Journal) -> tuple[DatedChange, Entry]:
        """Find the change that took the entry out, and the entry as it stood then."""
        name = journal.named(self.name, gone_first=True)
        ids = journal.lineage(name)
        records = [record for record in journal.of(ids) if record.change.entry.id in ids]
        living = [entry for entry in journal.present if entry.id in ids]
        if living:
            return self._before_it_changed(name, living, records)
        exits = [record for record in records if record.change.is_exit]
        if not exits:
            advice = journal.advice(f"`memkit log {quoted(name)}` says more")
            raise Refused(f"the removal of {name} is not in this history; {advice}")
        writes = [one.commit for one in records if one.commit and not one.change.is_exit]
        for copy in reversed(journal.copies):
            # It has what was changed between the last commit and the removal.
            if copy.entry.id in ids and (not writes or copy.time >= writes[0].committed):
                return exits[0], copy.entry
        return exits[0], exits[0].change.entry

    def _before_it_changed(
        self, name: str, living: list[Entry], records: list[DatedChange]
    ) -> tuple[DatedChange, Entry]:
        """Refuse an entry that is still stored, unless the person says that it is another lesson.

        History may have taken a removal and an unrelated note for one change.
        """
        for entry in living:
            if entry.id == name:
                raise Refused(f"{name} is at {_place(entry)}, so there is nothing to restore")
        if self.allow_similar:
            for record in records:
                before = record.change.before
                if before and before.id == name:
                    return record, before
        raise Refused(
            f"{name} lives on as {living[0].id} at {_place(living[0])},"
            f" as `memkit log {quoted(name)}` shows;"
            " if that is another lesson, pass --allow-similar"
        )

    def _placed(self, timeline: Timeline, removal: DatedChange, old: Entry) -> Entry:
        """Put the entry in the file that it is to return to."""
        project = timeline.project
        store = Store.of(old.file)
        for step in timeline.steps[removal.at or 0 :]:
            store = _renamed(timeline, step, store)
        entry = old._replace(file=store.file_of(old.kind), gap="")
        if self.store is not None:
            chosen = lookup.store_to_write(project, self.folder, self.store)
            return moving.translated(project, entry, chosen.file_of(entry.kind))
        if store.read_only or (store.package and not project.has(store.package)):
            tracking.require_present(project, store.files)
            state = "a read-only copy" if store.read_only else "gone"
            raise Refused(
                f"it was in {shown_name(store.folder)}, which is {state};"
                " name a folder for it with --store"
            )
        return entry


def _place(entry: Entry) -> str:
    return f"{shown_name(entry.file)}:{entry.line}"


def _require_not_replaced(draft: Draft, entry: Entry) -> None:
    heirs = Successors.in_draft(draft).of(entry)
    if heirs:
        raise Refused(
            f"{entry.id} was replaced by {heirs[0].id}, so it would stay hidden; to go back,"
            f" a person runs `memkit prune --remove {heirs[0].id}` and then restores it"
        )


def _renamed(timeline: Timeline, step: Transition, store: Store) -> Store:
    """Give the store that a step made of this one by renaming its package, or else this one."""
    before = step.parents[0]
    had = [file for file in store.files if file in before]
    if not store.package or not had or any(file in step.after for file in store.files):
        return store
    titles = {entry.key for entry in timeline.entries(before, had)}
    heirs = []
    for new in set(map(Store.of, step.after)) - set(map(Store.of, before)):
        kept = titles & {entry.key for entry in timeline.entries(step.after, new.files)}
        if 2 * len(kept) >= len(titles):
            heirs.append(new)
    return heirs[0] if len(heirs) == 1 and not heirs[0].read_only else store


def _in_its_old_place(
    timeline: Timeline, removal: DatedChange, current: Document, entry: Entry
) -> Document | None:
    """Undo the removal as a merge would, so that it returns to its section and its neighbours."""
    gone = removal.change.entry
    if removal.at is None or gone.key != entry.key:
        return None
    project = timeline.project
    cap = project.settings.max_lines
    for parent in timeline.steps[removal.at].parents:
        then = timeline.document(parent, gone.file)
        if gone not in then.entries:
            continue
        try:
            base = edit.remove(then, [gone]).text
            theirs = edit.replace(then, gone, _with_line_end(entry)).text
            merged = merge_entries(base, current.text, theirs, project.git.merge_lines)
        except Refused:
            continue
        result = parse(merged.text, current.file)
        if _adds_only(entry, current, result) and result.line_count <= cap:
            return None if merged.conflicts else result
    return None


def _adds_only(entry: Entry, before: Document, after: Document) -> bool:
    is_back = any(substance(other) == substance(entry) for other in after.entries)
    others = [other.text.rstrip() for other in after.entries if other.key != entry.key]
    return is_back and others == [other.text.rstrip() for other in before.entries]


def _with_line_end(entry: Entry) -> Entry:
    return parse(edit.ended(normalised(entry.text), "\n"), entry.file).entries[0]


def _cite_again(draft: Draft, old_id: str, new_id: str) -> list[str]:
    """Give the entry back to each skill that marked it removed. Return a warning for each."""
    mark = (old_id + provenance.REMOVED).encode()
    warnings = []
    for name in files.names_in(draft.project, SKILLS):
        file = skill_file(name)
        data = draft.read(file) if draft.project.has(file) else None
        if data and mark in data:
            draft.write(file, data.replace(mark, new_id.encode()))
            warnings.append(f"the skill {name} rests on this entry again")
    return warnings
