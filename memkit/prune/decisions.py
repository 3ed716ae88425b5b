"""Carrying out what a person decided about each candidate, and taking a decision back."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from enum import StrEnum
from typing import NamedTuple, TypedDict, TypeVar

from memkit.base import tracking
from memkit.base.errors import Refused
from memkit.base.layout import ROOT, Store
from memkit.base.text import decode_loosely, decode_stored, listed
from memkit.guard.screen import shown_name
from memkit.importers import outdated
from memkit.ledger import edit, identity, reviewed
from memkit.ledger.entry import RESERVED, SOURCE, Document, Entry
from memkit.ledger.parse import parse
from memkit.prune import candidates
from memkit.prune.candidates import (
    Candidate,
    EntryCandidate,
    Reason,
    SkillCandidate,
    TaskCandidate,
    digest_of,
    of_entry,
)
from memkit.prune.survey import survey
from memkit.store import faults, provenance, rescue
from memkit.store.lookup import Lookup, only_one
from memkit.store.project import Project
from memkit.store.rescue import Rescuer
from memkit.store.stores import is_memory_file
from memkit.store.successors import Successors
from memkit.store.transaction import Draft, transact
from memkit.threeway.documents import merge_entries

SERVED_AGAIN = "is shown again"

T = TypeVar("T")


class Decision(StrEnum):
    REMOVE = "removed"
    KEEP = "kept"
    REPOINT = "repointed"


class PrunedJson(TypedDict):
    action: str
    id: str
    file: str
    saved_to: str | None


class Pruned(NamedTuple):
    action: Decision
    id: str
    file: str
    #: Where the text of a removed entry was saved, if git does not hold it.
    saved_to: str | None = None
    warnings: tuple[str, ...] = ()
    #: Whether `restore` takes the removal back.
    can_be_restored: bool = False

    def with_warning(self, text: str) -> "Pruned":
        return self._replace(warnings=(*self.warnings, text))

    def as_json(self) -> PrunedJson:
        return {"action": self.action, "id": self.id, "file": self.file, "saved_to": self.saved_to}


class Undo(NamedTuple):
    """How to take back one step of an interview, and leave what others have written since."""

    #: By file, what the step found. None is no file.
    found: dict[str, bytes | None]
    #: By file that it changed, what it left.
    left: dict[str, bytes | None]
    #: For an edit: the file that is to keep what was typed, and that text.
    typed: tuple[str, str] | None = None

    def apply(self, project: Project) -> None:
        transact(project, self._plan)
        for store in [Store.of(file) for file in self.left if is_memory_file(file)]:
            # Even an empty folder would make it the nearest store.
            for folder in (store.folder, store.home):
                with suppress(OSError):
                    project.path(folder).rmdir()

    def _plan(self, draft: Draft) -> None:
        if self.typed:
            file, text = self.typed
            draft.write(file, text.encode())
        for file, left in self.left.items():
            now, found = draft.read(file), self.found[file]
            if now == found:  # A person may have deleted a rescued copy already.
                continue
            if now == left:
                draft.write(file, found)
            else:
                draft.write(file, _merged(draft, file, base=left, ours=now, theirs=found))


def by_name(
    project: Project,
    remove: Sequence[str] = (),
    keep: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> list[Pruned]:
    """Remove and keep what is named, whether or not it was proposed."""
    tracking.require_present(project)
    # Keeping an entry answers the reason for which it is proposed, and that takes a survey.
    finder = _Finder(project, with_reasons=bool(keep))
    doomed = {finder.candidate(name): Decision.REMOVE for name in remove}
    spared = {finder.candidate(name): Decision.KEEP for name in keep}
    for item in doomed:
        if item in spared:
            raise Refused(f"{item.id} is given to both --remove and --keep; choose one")
    return decide(project, doomed | spared, dry_run=dry_run)


def keep_all(
    project: Project, only: list[Store] | None = None, *, dry_run: bool = False
) -> list[Pruned]:
    """Keep whatever is proposed."""
    every_one = dict.fromkeys(survey(project, only).candidates, Decision.KEEP)
    return decide(project, every_one, dry_run=dry_run) if every_one else []


def decide(
    project: Project, decisions: Mapping[Candidate, Decision], *, dry_run: bool = False
) -> list[Pruned]:
    """Apply all of the decisions, or none."""
    return transact(project, lambda draft: carry_out(draft, decisions), dry_run=dry_run)


def carry_out(draft: Draft, decisions: Mapping[Candidate, Decision]) -> list[Pruned]:
    return _Pruning(draft).apply(decisions)


def stored(project: Project, item: EntryCandidate) -> Entry:
    """Find a candidate's entry as its file has it."""
    entries = project.load([Store.of(item.file)]).entries
    same = [one for one in entries if one.file == item.file and digest_of(one) == item.digest]
    return _nearest(same, item)


def reversibly(project: Project, plan: Callable[[Draft], T]) -> tuple[T, Undo]:
    """Do as `transact`, and also return how to take it back."""
    result, draft = transact(project, lambda draft: (plan(draft), draft))
    left = {file: draft.after[file] for file in draft.changed}
    return result, Undo(found=draft.before, left=left)


def of_edit(project: Project, old: Entry, new: Entry) -> Undo:
    """Work out how to take back an edit that has just been stored."""
    # The way back is drafted, and never stored, to learn what it would make of each file.
    draft = Draft(project)
    document = draft.open(Store.of(new.file)).documents[new.file]
    edited = [entry for entry in document.entries if entry.text == new.text]
    if edited:
        draft.save(edit.replace(document, edited[0], old))
        provenance.update_skills(draft, new.id, old.id)
    for label in RESERVED:  # `edit --file` takes no new value for these.
        new = edit.with_value(new, label, "")
    return Undo(
        found=draft.after,
        left={file: draft.before[file] for file in draft.changed},
        typed=(rescue.new_file(project, rescue.EDITS, f"{old.id}.md"), new.text),
    )


class _Finder:
    """Finds the entry, task or skill that a person names."""

    def __init__(self, project: Project, *, with_reasons: bool) -> None:
        self._project = project
        self._with_reasons = with_reasons
        others = project.load(project.stores()[1:])
        # Unlike a load, a draft refuses a damaged file.
        self._lookup = Lookup([*Draft(project).open(ROOT).entries, *others.entries])
        self._screen = project.screen
        self._successors = Successors(project.load([ROOT]).texts | others.texts)
        self._proposed: dict[Store, list[Candidate]] = {}

    def candidate(self, name: str) -> Candidate:
        task_or_skill, exact = candidates.named(self._project, name), self._lookup.exact(name)
        if task_or_skill and exact:
            raise Refused(
                f"that is ambiguous: it fits the entry at {exact[0].place} and"
                f" {task_or_skill.file}; give one of those places"
            )
        if task_or_skill:
            return task_or_skill
        # An entry shares its id with a successor of the same title, and is the one to go.
        replaced = [entry for entry in exact if entry.id == name and self._successors.of(entry)]
        entry = only_one(replaced or self._lookup.fitting(name))
        if self._with_reasons:
            for item in self._proposed_in(Store.of(entry.file)):
                if (item.file, item.line) == (entry.file, entry.line):
                    return item
        reason = Reason.REPLACED if self._successors.of(entry) else Reason.UNUSED
        return of_entry(entry, self._screen, reason)

    def _proposed_in(self, store: Store) -> list[Candidate]:
        if store not in self._proposed:
            self._proposed[store] = survey(self._project, [store]).candidates
        return self._proposed[store]


class _Pruning:
    """Decisions on one draft. Each file is read and rewritten once, however many there are."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._cap = draft.project.settings.max_lines
        self._rescuer = Rescuer(draft)
        self._done: dict[Candidate, Pruned] = {}
        self._removed: dict[Candidate, Entry] = {}

    def apply(self, decisions: Mapping[Candidate, Decision]) -> list[Pruned]:
        by_file: dict[str, dict[EntryCandidate, Decision]] = defaultdict(dict)
        for item, decision in decisions.items():
            if isinstance(item, EntryCandidate):
                by_file[item.file][item] = decision
            elif isinstance(item, TaskCandidate | SkillCandidate):
                self._done[item] = self._on_task_or_skill(item, decision)
        for file, items in by_file.items():
            document = self._draft.open(Store.of(file)).documents[file]
            self._on_entries(faults.unconflicted(document), items)
        if self._removed:
            self._warn_of_what_is_uncovered()
        return [self._done[item] for item in decisions]

    def _on_task_or_skill(self, item: TaskCandidate | SkillCandidate, decision: Decision) -> Pruned:
        if decision is Decision.KEEP:
            item.keep(self._draft)
            return Pruned(decision, item.id, item.file)
        saved_to = None
        warnings: list[str] = []
        for file in item.remove(self._draft):
            copy = self._rescuer.file(file)
            saved_to = saved_to or copy.saved_to
            warnings += copy.warnings
        return Pruned(decision, item.id, item.file, saved_to=saved_to, warnings=tuple(warnings))

    def _on_entries(self, document: Document, decisions: dict[EntryCandidate, Decision]) -> None:
        by_digest = defaultdict(list)
        for entry in document.entries:
            by_digest[digest_of(entry)].append(entry)
        changed = {}
        for item, decision in decisions.items():
            entry = _nearest(by_digest[item.digest], item)
            by_digest[item.digest].remove(entry)
            changed[entry] = _revised(entry, item, decision)
            self._done[item] = Pruned(decision, entry.id, entry.file)
            if decision is Decision.REMOVE:
                self._removed[item] = entry
        result = edit.revise(document, changed)
        staying = {entry.id for entry in result.entries}
        for item in decisions:
            if item in self._removed:
                self._finish_removal(item, staying)
        self._draft.save(result)
        if result.line_count > max(self._cap, document.line_count):
            last = list(decisions)[-1]
            self._warn(last, f"{document.file} is now past its cap of {self._cap} lines")

    def _finish_removal(self, item: EntryCandidate, staying: set[str]) -> None:
        """Save the text if git lacks it, and tell the skills that rest on the entry."""
        entry = self._removed[item]
        copy = self._rescuer.text(entry.file, entry.text)
        lives_on = entry.id in staying or item.reason in (Reason.REPLACED, Reason.DOUBLED)
        self._done[item] = Pruned(
            action=Decision.REMOVE,
            id=entry.id,
            file=entry.file,
            saved_to=copy.saved_to,
            warnings=copy.warnings,
            can_be_restored=not lives_on,
        )
        if entry.id in staying:
            return
        skills = provenance.update_skills(self._draft, entry.id, None)
        if skills:
            fact = f"{entry.id} was evidence for the skill {listed(skills)}"
            self._warn(item, f"{fact}, which now marks it removed")

    def _warn_of_what_is_uncovered(self) -> None:
        """Name each hidden entry that a removal uncovers: one that it replaced, or its copy."""
        old_texts = self._draft.project.load().texts
        new_texts = dict(old_texts)
        remaining: list[Entry] = []
        for file in old_texts:
            if file in self._draft.after:
                new_texts[file] = decode_loosely(self._draft.read(file) or b"")
            remaining += parse(new_texts[file], file).entries
        before, after = Successors(old_texts), Successors(new_texts)
        for item, gone in self._removed.items():
            for old in remaining:
                if gone.replaces and gone in before.of(old) and not after.of(old):
                    self._warn(item, f"without {gone.id}, {_place(old)} {SERVED_AGAIN}")
        doubles = identity.doubles([*self._removed.values(), *remaining])
        items = {gone: item for item, gone in self._removed.items()}
        for copy in remaining:
            first = doubles.get(copy)
            if first and first in items:
                self._warn(items[first], f"{_place(copy)} is a copy of {first.id}, and stays")

    def _warn(self, item: Candidate, warning: str) -> None:
        self._done[item] = self._done[item].with_warning(warning)


def _nearest(same: list[Entry], item: EntryCandidate) -> Entry:
    """Of the entries with the candidate's text, choose the one closest to its line."""
    if not same:
        raise Refused(f"{item.id} has changed since it was shown; run `memkit prune` again")
    return min(same, key=lambda entry: abs(entry.line - item.line))


def _revised(entry: Entry, item: EntryCandidate, decision: Decision) -> Entry | None:
    """Give the entry as a decision leaves it, or None if it goes."""
    if decision is Decision.REMOVE:
        return None
    if decision is Decision.REPOINT:
        return edit.with_value(entry, SOURCE, item.new_source)
    if item.reason is not Reason.NAME_GONE:
        states = [item.outdated.state] if item.outdated else outdated.settled(entry)
        entry = reviewed.kept(entry, item.reason, date.today())
        if states:
            entry = outdated.with_settled(entry, states[-1])
    return reviewed.with_settled_names(entry, item.names_gone)


def _place(entry: Entry) -> str:
    return f"{entry.id} at {shown_name(entry.file)}:{entry.line}"


def _merged(
    draft: Draft, file: str, *, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> bytes:
    if is_memory_file(file):
        texts = [decode_stored(data or b"", file) for data in (base, ours, theirs)]
        merge_lines = draft.project.git.merge_lines
        merged = merge_entries(texts[0], texts[1], texts[2], merge_lines, file=file)
        if not merged.conflicts:
            return merged.text.encode()
    raise Refused(f"{file} has changed in the same place since, so that cannot be undone here")
