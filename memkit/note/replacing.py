"""Taking out the entries that a note replaces, and pointing out those that it may replace."""

from collections.abc import Iterable, Mapping, Sequence

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import listed, shortened
from memkit.guard.screen import Screened
from memkit.history.arrival import former_ids
from memkit.ledger import edit, identity
from memkit.ledger.entry import Entry
from memkit.ledger.same_errors import with_the_error_of
from memkit.ledger.succession import Succession, lineage, succeeding
from memkit.note.writer import EntryUpdate, Noted, Writer
from memkit.search.similar import Rival, Rivals, relation
from memkit.store import faults, provenance, stores
from memkit.store.copies import Copies
from memkit.store.lookup import Lookup, Replaced, find_stored
from memkit.store.project import Contents, Project
from memkit.store.rescue import Rescuer
from memkit.store.successors import Successors
from memkit.store.transaction import Draft

_MOST_RIVALS = 3
_MOST_NEIGHBOURS = 5


class Rivalry:
    """The entries in force, for finding those that a new one may contradict or repeat."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        stored = list(entries)
        succession = Succession(stored)
        self._rivals: Rivals[Entry] = Rivals()
        for entry in stored:
            if not succession.successors(entry):
                self._rivals.add(entry.title, entry)

    def of(self, entry: Entry) -> list[Rival[Entry]]:
        """List the closest few of those that an agent could be shown along with `entry`."""
        found = self._rivals.of(entry.title)
        return [rival for rival in found if _can_meet(entry, rival.item)][:_MOST_RIVALS]


def write(writer: Writer, change: Screened | EntryUpdate, names: Sequence[str]) -> Noted:
    """Add or update an entry, in the place of any that `names` mean."""
    if not names:
        return writer.update(change) if isinstance(change, EntryUpdate) else writer.add(change)
    draft = writer.draft
    if isinstance(change, EntryUpdate):
        store = Store.of(change.changes.file)
        heir = Lookup(draft.project.load([store]).entries).find(change.name)
        going = _find_replaced(draft.project, heir, names)
        if heir in going:
            raise Refused("an entry cannot replace itself; leave out --update or --replaces")
        changes = succeeding(change.changes, _names_to_record(draft, going))
        warnings = _retire(draft, going)
        noted = writer.update(EntryUpdate(heir.id, changes))
    else:
        going = _find_replaced(draft.project, change, names)
        entry = Screened(succeeding(change, _names_to_record(draft, going)))  # It gains only ids.
        warnings = _retire(draft, going)
        noted = writer.add(entry)
    replaced = tuple(dict.fromkeys(old.id for old in going))
    return noted._replace(warnings=(*warnings, *noted.warnings), replaced=replaced)


def find_or_successor(project: Project, nearest: Store, name: str) -> Entry:
    """Find the entry that `name` means, in any store; or, if that one is gone, its successor."""
    try:
        return find_stored(project, name, near=nearest)
    except Replaced as gone:
        return gone.successors[0]


def follow_new_ids(draft: Draft, new_names: Mapping[str, Sequence[str]]) -> list[str]:
    """Wherever a `Replaces:` line has one of these ids, add its new names. List the changed files.

    This is for an entry that was retitled or moved by hand, and so has no `Identity:` line.
    """
    writable = [store for store in draft.project.stores() if not store.read_only]
    changed = []
    for file, text in draft.project.load(writable).texts.items():
        if not any(name in text for name in new_names):
            continue
        document = faults.unconflicted(draft.open(Store.of(file)).documents[file])
        revised = {entry: _with_new_names(entry, new_names) for entry in document.entries}
        if any(old != new for old, new in revised.items()):
            draft.save(edit.revise(document, revised))
            changed.append(file)
    return changed


def neighbour_warnings(
    project: Project, entry: Entry, *, is_stored: bool, is_titled: bool
) -> list[str]:
    """Tell a writer of the older entries that this one may contradict or repeat.

    `is_titled` says that the writer gave the title, so its rivals may be news.
    """
    package = Store.of(entry.file).package or ""
    copies = Copies(project)
    texts: dict[str, str] = {}
    for store in stores.above(project, package) + stores.shared(project):
        texts |= copies.served(store, project.load([store]).texts)
    update = f"--update {entry.id} " if is_stored else ""
    warnings = []
    entries = Contents(texts).entries
    successors = Successors(texts)
    relations = {}
    for other in with_the_error_of(entry, entries):
        is_itself = other.id == entry.id or set(identity.of(other)) & set(identity.of(entry))
        if not (is_itself or other.id in entry.replaces or successors.of(other)):
            relations[other] = "quotes the same error as"
    for rival in Rivalry(entries).of(entry) if is_titled else ():
        also = f"{relations[rival.item]}, and " if rival.item in relations else ""
        relations[rival.item] = also + relation(rival.is_opposite)
    for other, how in list(relations.items())[:_MOST_NEIGHBOURS]:
        old = project.screen.entry(other)
        warnings.append(
            f'it {how} {old.id}, "{shortened(old.title, 80)}". If that one'
            f" no longer holds, a person can replace it: `memkit note {update}--replaces {old.id}`"
        )
    return warnings


def _find_replaced(project: Project, heir: Entry, names: Sequence[str]) -> list[Entry]:
    """Find the entries that `heir` is to replace. Refuse one that another entry has replaced."""
    going = []
    for name in names:
        found = find_or_successor(project, Store.of(heir.file), name)
        is_the_one_named = bool(Lookup([found]).fitting(name))
        if is_the_one_named and found not in going:
            going.append(found)
        elif found.id != heir.id:  # Else this very note has been written before.
            raise Refused(f"that entry was replaced by {found.id}; name the one that is to go")
    return going


def _names_to_record(draft: Draft, going: Sequence[Entry]) -> list[str]:
    """List the ids and identities for the `Replaces:` line of their successor."""
    names = lineage(going) + _former_ids(draft.project, going)
    successors = Successors.in_draft(draft)
    for entry in going:
        names += successors.lasting_identity(entry)
    return names


def _former_ids(project: Project, going: Sequence[Entry]) -> list[str]:
    """List the ids that they once had and no entry has now. A teammate's branch may use one."""
    ours = [entry for entry in going if not Store.of(entry.file).read_only]
    ids: list[str] = []
    for names in former_ids(project, ours).values():
        ids += names
    if not ids:
        return []
    in_use = {entry.id for entry in project.load().entries}
    return [name for name in ids if name not in in_use]


def _retire(draft: Draft, going: Sequence[Entry]) -> list[str]:
    """Remove entries, and return warnings. A shared entry stays in its copy, and is not served."""
    rescuer = Rescuer(draft)
    warnings = []
    for file in sorted({entry.file for entry in going}):
        store = Store.of(file)
        if store.read_only:
            continue
        document = faults.unconflicted(draft.open(store).documents[file])
        in_file = [entry for entry in going if entry.file == file]
        if not set(in_file).issubset(document.entries):
            raise Refused(f"{file} has just been changed; try again")
        draft.save(edit.remove(document, in_file))
        for entry in in_file:
            saved = rescuer.text(file, entry.text)
            if saved.saved_to:
                warnings.append(
                    f"{entry.id} was not committed as it stood, so {saved.saved_to} has its text"
                )
            warnings += saved.warnings
            skills = listed(provenance.update_skills(draft, entry.id, None))
            if skills:
                warnings.append(
                    f"{entry.id} was evidence for the skill {skills}, which now marks it removed"
                )
    return warnings


def _with_new_names(entry: Entry, new_names: Mapping[str, Sequence[str]]) -> Entry:
    for name in entry.replaces:
        names = new_names.get(name, ())
        if entry.id not in names:
            entry = succeeding(entry, names)
    return entry


def _can_meet(entry: Entry, other: Entry) -> bool:
    """Say whether an agent could be shown both entries, going by their stores and scopes."""
    if entry.id == other.id or entry.id in other.replaces or other.id in entry.replaces:
        return False
    if entry.key.scope and other.key.scope and entry.key.scope != other.key.scope:
        return False
    mine, theirs = Store.of(entry.file), Store.of(other.file)
    return mine.spans(other.file) or theirs.spans(entry.file) or theirs.read_only
