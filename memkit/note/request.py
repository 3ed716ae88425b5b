"""A request to write one entry, from its checks and its scan to the warnings on the result."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from memkit.base import hook_scripts, tracking
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import ROOT, Store, home_of
from memkit.base.processes import check_failure
from memkit.base.text import quoted
from memkit.guard.screen import Screened, in_name, refuse_errors
from memkit.ledger import edit
from memkit.ledger.entry import PATHS, SOURCE, VERIFIED, Entry, Field, as_glob_list, fold
from memkit.note import drafts, replacing, submission
from memkit.note.submission import Submission
from memkit.note.writer import EntryUpdate, Full, Noted, Writer
from memkit.search.similar import same_lesson
from memkit.store import breadth, cited_paths, inbox, lookup, stores
from memkit.store.cited_paths import absent
from memkit.store.lookup import Lookup, find_to_change
from memkit.store.project import Project
from memkit.store.transaction import Draft, transact


class Proof(NamedTuple):
    """The checks that passed, and whether memkit ran them or was only told."""

    checks: Sequence[str]
    was_run: bool

    def field(self, project: Project) -> Field:
        """Make the `Verified:` field that records them."""
        commands = []
        for check in self.checks:
            on_one_line = "; ".join(check.strip().splitlines())
            commands.append(f"`{on_one_line}`")
        verb = "run" if self.was_run else "claimed"
        value = f"{verb} {date.today()}{_state_of_checkout(project)}: {', '.join(commands)}"
        return edit.field(VERIFIED, value)


class Note(NamedTuple):
    """A request to add an entry, or to change the one that `update` names."""

    #: An update may leave it out.
    kind: str | None
    given: Submission
    update: str | None = None
    allow_similar: bool = False
    dry_run: bool = False
    proof: Proof | None = None
    #: Where the writer stands. Paths are read from there.
    folder: str = ""
    #: The folder whose store to write to; None is the nearest above `folder`.
    store: str | None = None
    #: Whether someone chose Apply when, and so could mend it.
    has_typed_triggers: bool = True
    #: The entries whose place it takes.
    replaces: Sequence[str] = ()

    def write(self, project: Project) -> Noted:
        """Store the note. If only room is lacking, keep it as a draft and raise `Drafted`."""
        entry = self._entry(project)
        change: Screened | EntryUpdate
        if self.update is None:
            # Before the lock, so that a refusal creates nothing and a slow scan holds nobody up.
            change, warnings = submission.check(dated(entry), project.screen)
        else:
            change, warnings = EntryUpdate(self.update, entry), []
        warnings += tracking.outer_warnings(project)
        warnings += on_new_store(project, Store.of(entry.file))
        if self.update is None and self.store is None:
            warnings += on_nearer_store(project, entry)
        migrated = [] if self.dry_run else inbox.move_from_local(project)

        try:
            noted = transact(project, lambda draft: self._plan(draft, change), dry_run=self.dry_run)
        except Full as full:
            if self.dry_run:
                message = f"{full}. Without --dry-run, it would be kept as a draft"
                raise Full(message, full.entry, full.was) from None
            raise drafts.keep(project, full, allow_similar=self.allow_similar) from None

        warnings += noted.warnings
        warnings += migrated
        warnings += _on_reaching_readers(project, noted.entry)
        triggers = breadth.read(project, [noted.entry])
        if self.has_typed_triggers:
            warnings += breadth.warnings(project, triggers)[noted.entry]
        if noted.action != "unchanged" and (entry.title or entry.why or entry.apply_when):
            warnings += replacing.neighbour_warnings(
                project, noted.entry, is_stored=not self.dry_run, is_titled=bool(entry.title)
            )
        return noted._replace(warnings=tuple(warnings), triggers=triggers[noted.entry])

    def write_if_passing(self, project: Project, checks: Sequence[str], timeout: float) -> Noted:
        """Run the checks, and write if they pass. None is run for a note that would be refused."""
        if not checks:
            return self.write(project)
        if not all(command.strip() for command in checks):
            raise Refused("a check is empty, so it would prove nothing; give a command")
        proven = self._replace(proof=Proof(checks, was_run=True))
        if self.dry_run:
            rehearsal = proven.write(project)
            return rehearsal._replace(warnings=(*rehearsal.warnings, "a dry run runs no check"))
        with suppress(Full):  # It will wait as a draft, which needs its evidence too.
            proven._replace(dry_run=True, has_typed_triggers=False).write(project)
        for number, command in enumerate(checks, 1):
            failure = check_failure(project, command, timeout)
            if failure:
                raise Refused(f"check {number} {failure}; run it yourself to see its output")
        return proven.write(project)

    def file(self, project: Project) -> str:
        """Work out which file the note is for."""
        store = lookup.store_to_write(project, self.folder, self.store)
        if self.update is not None:
            old = find_to_change(project, self.update, near=store, anywhere=self.store is None)
            return Store.of(old.file).file_of(self.kind or old.kind)
        if self.replaces and not self.kind:
            old = replacing.find_or_successor(project, store, self.replaces[0])
            return store.file_of(old.kind)
        return store.file_of(self.kind or "")

    def twin(self, project: Project, title: str) -> Entry | None:
        """Find a stored entry that would make it a duplicate, as far as a title alone can tell."""
        store = Store.of(self.file(project))
        scope = fold(self.given.scope or "")
        going = {replacing.find_or_successor(project, store, name).id for name in self.replaces}
        stored = project.load([store]).entries
        others = [entry for entry in stored if entry.id not in going and entry.key.scope == scope]
        for entry in others:
            if entry.key.title == fold(title):
                return entry
        if not self.allow_similar:
            for entry in others:
                if same_lesson(title, "", entry.title, entry.why):
                    return entry
        return None

    def _entry(self, project: Project) -> Entry:
        """Make an entry of what was given, with its evidence, and its paths as they are stored."""
        entry = self.given.entry(self.file(project))
        only_adds_marks = self.update and (self.proof or self.replaces)
        if not (entry.title or entry.stamp or entry.fields or only_adds_marks):
            raise Refused("the entry is empty; pipe one in, or give --title --why --when --source")
        entry = self._with_stored_paths(project, entry)
        if self.proof:
            entry = edit.with_field(entry, self.proof.field(project))
        return entry

    def _with_stored_paths(self, project: Project, entry: Entry) -> Entry:
        """Rewrite the paths that were typed from the writer's folder as the store keeps them."""
        store = Store.of(entry.file)
        if self.given.paths:
            globs = [
                cited_paths.glob_for_storing(project, store, self.folder, glob)
                for glob in entry.paths
            ]
            entry = edit.with_value(entry, PATHS, as_glob_list(globs))
        source = cited_paths.for_storing(project, store, self.folder, entry.source)
        labels = [field.label for field in entry.fields]
        if source == entry.source or labels.count(SOURCE) > 1:
            return entry
        if self.update:
            with suppress(Refused):
                old = Lookup(project.load([store]).entries).find(self.update)
                if old.source == entry.source:  # Handed back as it was shown, it keeps its meaning.
                    return entry
        return edit.with_value(entry, SOURCE, source)

    def _plan(self, draft: Draft, change: Screened | EntryUpdate) -> Noted:
        noted = replacing.write(Writer(draft, self.allow_similar), change, self.replaces)
        drafts.drop_stored(draft, noted.entry)
        return noted


def dated(entry: Entry) -> Entry:
    """Date an entry today, unless its heading has a stamp."""
    if entry.stamp:
        return entry
    today = date.today().isoformat()
    return edit.with_title(entry, entry.title, today)._replace(date=today)


def on_new_store(project: Project, store: Store) -> list[str]:
    """Warn of what may be amiss before a package's store is first written."""
    if not store.package or project.has(store.folder):
        return []
    refuse_errors(in_name(project.screen, store.files[0]), store.folder)
    warnings = []
    if not project.has(store.package):
        warnings.append(f"the folder {store.package} is new; if that was a slip, remove it")
    with suppress(GitFailed):
        here, at_root = project.git.attributes("merge", [store.files[0], ROOT.files[0]])
        if at_root == "memkit" and here != "memkit":
            warnings.append(
                "git will merge this store line by line until you run `memkit init` again"
            )
    return warnings


def on_nearer_store(project: Project, entry: Entry) -> list[str]:
    """Warn if all of an entry's sources lie in another package that has a store."""
    store = Store.of(entry.file)
    cited = cited_paths.in_checkout(project, store, entry.source)
    paths = [item.path for item in cited if item.path]
    if not paths:
        return []
    nearest = stores.above(project, posixpath.commonpath(paths))[0]
    if nearest == ROOT or f"{store.package}/".startswith(f"{nearest.package}/"):
        return []
    return [
        f"all of its sources lie under {nearest.name}, which has a store of its own;"
        f" `--store {quoted(nearest.name)}` writes there"
    ]


def _on_reaching_readers(project: Project, entry: Entry) -> list[str]:
    """Warn of why a stored entry may not reach, or not convince, the next reader."""
    missing = absent(project, [entry])[entry]
    warnings = [f"Source path {path} does not exist" for path in missing]
    if project.in_git:
        warnings += tracking.ignored_warnings(project, [entry.file])
        warnings += hook_scripts.lapse_warnings(project)
    else:
        warnings.append(f"{project.root} is not a git repository, so the entry cannot be committed")
    return warnings


def _state_of_checkout(project: Project) -> str:
    """Say what the checks ran on, as ` at COMMIT`. Return "" if git cannot tell."""
    with suppress(GitFailed):
        commit = project.git.commit() if project.in_git else None
        if commit:
            is_clean = all(home_of(name) for name in project.git.changed())  # Memory may differ.
            changes = "" if is_clean else " with uncommitted changes"
            return f" at {commit[:10]}{changes}"
    return ""
