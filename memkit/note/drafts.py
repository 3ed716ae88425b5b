"""Keeping a note that a full file has no room for, and storing it once there is.

To a user, such a note is a draft. In the code it is a `Waiting`, and a `Draft` is a transaction's.
Two files that hold the same waiting lesson, as after a merge, are twins.
"""

from datetime import UTC, datetime

from memkit.base import tracking
from memkit.base.checkout import DRAFTS
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import digest, quoted
from memkit.guard.screen import Screened
from memkit.ledger import edit, identity
from memkit.ledger.entry import VERIFIED, Entry
from memkit.ledger.pairing import lesson
from memkit.note import editing, replacing, submission
from memkit.note.writer import EntryUpdate, Full, Noted, Writer, proves_more
from memkit.store import inbox, lookup, rescue
from memkit.store.inbox import Waiting
from memkit.store.project import Project
from memkit.store.transaction import Draft, transact
from memkit.threeway.conflicts import Disputed


class Drafted(Refused):
    """A note was refused for lack of room, and waits as a draft."""

    def __init__(self, message: str, draft: str, file: str) -> None:
        super().__init__(message)
        self.draft = draft
        self.file = file


def keep(project: Project, full: Full, *, allow_similar: bool) -> Drafted:
    """Keep the note that a full file refused. Return the refusal that says where it is."""
    now = datetime.now(UTC).isoformat()
    new = Waiting(entry=full.entry, since=now, was=full.was, allow_similar=allow_similar)
    try:
        name, obstacle = transact(project, lambda draft: _put(draft, new))
    except Refused as error:
        raise Refused(f"{full}. No draft was kept, so give them the lesson: {error}") from None
    offer = f"as draft {name}, which `prune` offers once there is room"
    if obstacle:
        where = f"The note is kept in this clone {offer}. It cannot be committed: {obstacle}"
    else:
        where = f"The note is kept in this checkout {offer}. Commit {DRAFTS}/ with your work"
    return Drafted(f"{full}. {where}", draft=name, file=full.entry.file)


def drop_stored(draft: Draft, stored: Entry) -> None:
    """Delete the drafts of a lesson that is now stored, unless they have better evidence."""
    _drop_twins(draft, _id_for(draft.project, stored), stored)


def checked(project: Project, name: str) -> Waiting:
    """Read a draft, and refuse it unless its entry may be stored and shown."""
    found = inbox.read_waiting(project, name)
    _screened(project, found)
    return found


def revise(project: Project, found: Waiting, text: str, *, dry_run: bool = False) -> Waiting:
    """Give a draft another text. It goes on waiting, under the id that its lesson gives it."""
    edited = editing.as_edited(found.entry, text)
    new = found._replace(entry=submission.check(edited, project.screen).entry)

    def plan(draft: Draft) -> str:
        for twin in inbox.waiting_twins(project, found.id, found.entry):
            _drop(draft, twin)
        name, _ = _put(draft, new)
        return name

    return new._replace(id=transact(project, plan, dry_run=dry_run))


def displaced(project: Project, found: Waiting) -> list[Entry]:
    """List the stored entries that a draft would replace."""
    names = found.replaced_names
    if not names:
        return []
    entries = project.load().entries
    return [entry for entry in entries if not names.isdisjoint(identity.names(entry))]


def admit(draft: Draft, name: str, *, allow_similar: bool = False) -> Noted:
    """Store a waiting note as `note` would today, and drop it from those that wait."""
    project = draft.project
    found = inbox.read_waiting(project, name)
    change: Screened | EntryUpdate = _screened(project, found)
    _require_store(project, found)
    if found.was:
        change = _as_update(draft, found, found.was)
    _require_own_identity(project, found)
    writer = Writer(draft, allow_similar=allow_similar or found.allow_similar)
    try:
        going = dict.fromkeys(old.id for old in displaced(project, found))
        noted = replacing.write(writer, change, list(going))
    except Full:
        raise
    except Refused as error:
        raise Refused(f"{error}. {way_out(name)}") from None
    _drop_twins(draft, name, found.entry)
    return noted


def way_out(name: str) -> str:
    """Tell a person what to do with a draft that cannot be stored as it is."""
    return (
        f"`memkit proposals show {quoted(name)}` has the draft's text,"
        f" `memkit edit {quoted(name)}` changes it,"
        f" and `memkit proposals reject {quoted(name)}` discards it"
    )


def _put(draft: Draft, new: Waiting) -> tuple[str, str]:
    """Write a draft in the place of its twins. Return its id, and why git will not show it."""
    name = _id_for(draft.project, new.entry)
    for twin in reversed(inbox.waiting_twins(draft.project, name, new.entry)):
        if draft.read(twin.kept_in) is None:  # `revise` has dropped it.
            continue
        # A new date alone must not rename a committed file, or branches would conflict.
        is_enough = twin.entry.fields == new.entry.fields or proves_more(twin.entry, new.entry)
        new = new._replace(
            entry=twin.entry if is_enough else new.entry,
            since=twin.since,
            allow_similar=twin.allow_similar or new.allow_similar,
        )
        _drop(draft, twin)
    return name, inbox.OF_DRAFTS.put(draft, name, new.text)


def _id_for(project: Project, entry: Entry) -> str:
    """Find the id for a lesson's draft. One that a person has rewritten by hand keeps its own."""
    taken = inbox.waiting_ids(project)
    name = inbox.waiting_id(entry)
    while name in taken and not inbox.waiting_twins(project, name, entry):
        name = digest(name)[:8]
    return name


def _drop_twins(draft: Draft, name: str, stored: Entry) -> None:
    for twin in inbox.waiting_twins(draft.project, name, stored):
        if not proves_more(twin.entry, stored):
            _drop(draft, twin)


def _drop(draft: Draft, old: Waiting) -> None:
    """Delete a draft that is no longer needed. One that has to stay must not stop the note."""
    if not rescue.is_read_only(draft.project, old.kept_in):
        draft.write(old.kept_in, None)


def _screened(project: Project, found: Waiting) -> Screened:
    """Check a draft's entry again. The guard, or its file, may have changed since it was kept."""
    screen = project.screen
    try:
        return submission.check(found.entry, screen).entry
    except Refused as error:
        raise Refused(
            f"draft {found.id} cannot be stored: {error}. `memkit edit {found.id}` changes it,"
            f" and `memkit proposals reject {found.id}` discards it"
        ) from None


def _require_store(project: Project, found: Waiting) -> None:
    """Refuse a draft for a folder that may not have a store, or that is gone."""
    store = Store.of(found.entry.file)
    lookup.store_to_write(project, "", f"./{store.package}")
    if store.package and not project.has(store.package):
        tracking.require_present(project, store.files)
        raise Refused(
            f"draft {found.id} is for {store.package}, which is gone; correct the `file:` line in"
            f" {rescue.shown(project, found.kept_in)},"
            f" or run `memkit proposals reject {quoted(found.id)}`"
        )


def _require_own_identity(project: Project, found: Waiting) -> None:
    """Refuse a draft whose `Identity:` line would make another entry pass for a copy of it."""
    claimed = set(found.entry.identities)
    if not claimed:
        return
    own_id = found.was.id if found.was else found.entry.id
    entries = project.load().entries
    for entry in entries:
        if entry.id == own_id:
            claimed.difference_update(identity.of(entry))
    for entry in entries:
        if not claimed.isdisjoint(identity.of(entry)):
            raise Refused(
                f"draft {found.id} has the identity of {entry.id}, and would hide it; take the"
                f" `Identity:` line out of {rescue.shown(project, found.kept_in)}, or run"
                f" `memkit proposals reject {found.id}`"
            )


def _as_update(draft: Draft, found: Waiting, was: Entry) -> EntryUpdate:
    """Reduce a waiting update to what it changes, so that later changes by others stay."""
    name, new = found.id, found.entry
    stored = [entry for entry in draft.open(Store.of(was.file)).entries if entry.id == was.id]
    if not stored:
        raise Refused(f"draft {name} changes {was.id}, which is no longer there; {way_out(name)}")
    current = stored[0]
    try:
        merged = editing.with_changes_since(was, new, current)
    except Disputed:
        message = f"{was.id} has changed in the same part as {name}; {way_out(name)}"
        raise Refused(message) from None
    labels = {field.label for field in was.fields + new.fields} - {"", VERIFIED}
    given = []
    for label in sorted(labels):
        if was.value(label) != new.value(label):
            given.append(edit.field(label, merged.value(label)))
    # The evidence was for the lesson as the draft has it.
    if new.verified and lesson(merged) == lesson(new):
        given.append(edit.field(VERIFIED, new.verified))
    return EntryUpdate(was.id, merged._replace(file=current.file, fields=tuple(given)))
