"""Moving an entry to the other file or to another store, so that it means the same there."""

import posixpath
from contextlib import suppress
from typing import NamedTuple

from memkit.base import tracking
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import KINDS, Store
from memkit.guard.screen import Screened
from memkit.ledger import edit, identity
from memkit.ledger.citations import Citation, citations, repointed
from memkit.ledger.entry import APPLY_WHEN, PATHS, SOURCE, Entry, EntryJson, as_glob_list
from memkit.note import request, submission
from memkit.note.writer import Writer
from memkit.store import cited_paths, faults, lookup, provenance, stores
from memkit.store.lookup import find_to_change
from memkit.store.project import Project
from memkit.store.successors import Successors
from memkit.store.transaction import Draft, transact


class MovedJson(EntryJson):
    action: str
    old_id: str
    old_file: str
    warnings: list[str]


class Moved(NamedTuple):
    entry: Screened
    before: Screened
    warnings: tuple[str, ...] = ()

    @property
    def action(self) -> str:
        return "unchanged" if self.entry.file == self.before.file else "moved"

    def as_json(self) -> MovedJson:
        return {
            "action": self.action,
            **self.entry.as_json(),
            "old_id": self.before.id,
            "old_file": self.before.file,
            "warnings": list(self.warnings),
        }


class Move(NamedTuple):
    """A request to move the entry that `name` means."""

    name: str
    #: A kind, a folder, or one of a store's two files.
    destination: str
    #: The file to take in the destination's store; None is the entry's own kind.
    kind: str | None = None
    allow_similar: bool = False
    dry_run: bool = False
    #: Where the mover stands.
    folder: str = ""

    def write(self, project: Project) -> Moved:
        entry = stored_entry(project, self.folder, self.name)
        file = self._file_for(project, entry)
        warnings = request.on_new_store(project, Store.of(file))

        def plan(draft: Draft) -> Moved:
            return move(Writer(draft, self.allow_similar), entry, file)

        moved = transact(project, plan, dry_run=self.dry_run)
        warnings += tracking.ignored_warnings(project, [file])
        if not self.dry_run:
            warnings += _on_unstaged_file(project, entry.file, file)
        return moved._replace(warnings=(*warnings, *moved.warnings))

    def _file_for(self, project: Project, entry: Entry) -> str:
        """Work out which file the destination means."""
        if self.destination in KINDS:
            store = Store.of(entry.file)
            kind = self.destination
        else:
            store = lookup.store_to_write(project, self.folder, self.destination)
            if not self.destination or (store.package and not project.has(store.package)):
                raise Refused("the destination must be decisions, gotchas, or a folder that exists")
            kind = _kind_named_by(self.destination) or self.kind or entry.kind
        if self.kind not in (None, kind):
            raise Refused("the destination and --kind name different files; leave --kind out")
        return store.file_of(kind)


def stored_entry(project: Project, folder: str, name: str) -> Entry:
    """Find the entry that someone in `folder` wants to change."""
    nearest = stores.above(project, folder)[0]
    return find_to_change(project, name, near=nearest)


def move(writer: Writer, entry: Entry, file: str) -> Moved:
    """Draft the move of `entry`, as it stands in the draft, to `file`."""
    draft = writer.draft
    source, target = Store.of(entry.file), Store.of(file)
    source.require_writable()
    document = faults.unconflicted(draft.open(source).documents[entry.file])
    namesakes = [other for other in document.entries if other.key == entry.key]
    if not namesakes:
        raise Refused(f"{entry.id} has left {entry.file}; `memkit log {entry.id}` says where to")
    old = min(namesakes, key=lambda other: abs(other.line - entry.line))
    screen = draft.project.screen
    new, warnings = submission.check(translated(draft.project, old, file), screen)
    if file == old.file:
        return Moved(entry=new, before=new)

    for other in draft.open(target).entries:
        if other.key == old.key and other != old:
            raise Refused(
                f"duplicate: {other.id} at {other.place} has the same title;"
                " retitle one of the two, or have a person remove one"
            )
    successors = Successors.in_draft(draft)
    successors.require_current(old)  # With a new id, it could be served again.
    new = Screened(identity.given(new, successors.lasting_identity(old)))  # It gains only ids.
    draft.save(edit.remove(document, [old]))
    # Within a store, it already stands beside whatever resembles it.
    allow_similar = writer.allow_similar or source == target
    added = Writer(draft, allow_similar).add(new)
    if added.entry.id != old.id:
        for skill in provenance.update_skills(draft, old.id, added.entry.id):
            warnings.append(f"the skill {skill} rests on this entry, which has a new id")
    warnings += added.warnings
    return Moved(entry=added.entry, before=screen.entry(old), warnings=tuple(warnings))


def translated(project: Project, entry: Entry, file: str) -> Entry:
    """Rewrite an entry for `file`, so that its paths lead to the same places from there."""
    source, target = Store.of(entry.file), Store.of(file)
    labels = [field.label for field in entry.fields]
    for label in (APPLY_WHEN, SOURCE):
        if source == target or labels.count(label) != 1:
            continue
        text = entry.value(label)
        new_paths = {}
        for item in citations(text, upward=True):
            path = _translated_path(project, source, target, item)
            if path != item.path:
                new_paths[item] = path
        entry = edit.with_value(entry, label, repointed(text, new_paths))
    if source != target and entry.paths and labels.count(PATHS) == 1:
        globs = [
            cited_paths.glob_from_root(project, target, glob)
            for glob in cited_paths.globs_of(entry)
        ]
        entry = edit.with_value(entry, PATHS, as_glob_list(globs))
    return entry._replace(file=file, gap="")


def _translated_path(project: Project, source: Store, target: Store, item: Citation) -> str:
    """Spell a path for `target`. What names nothing stays: it may be no path, or fit anywhere."""
    if not item.path or item.qualified:
        return item.path
    name = stores.read_from(project, [source.package or "", ""], item.path)
    if name is None and source.package and "*" in item.path and not item.path.startswith(".."):
        # A package's `*.sql` means its own files alone.
        name = f"{source.package}/**/{item.path.removeprefix('**/')}"
    return cited_paths.relative_to(project, target, name) if name else item.path


def _kind_named_by(path: str) -> str | None:
    """Read the kind from a path that ends in one of a store's two files."""
    name = posixpath.basename(path.replace("\\", "/"))
    for kind in KINDS:
        if name == f"{kind}.md":
            return kind
    return None


def _on_unstaged_file(project: Project, old: str, new: str) -> list[str]:
    """Warn if an entry went from a file that git tracks to one that could not be staged."""
    with suppress(GitFailed):
        tracked = {item.name for item in project.git.index([old, new])}
        if old in tracked and new not in tracked and not project.git.ignored([new]):
            return [f"{new} is not tracked; `git add` it, or a commit would only remove the entry"]
    return []
