"""Carrying out what a person decided about an entry."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple

from memkit import config, lint
from memkit.errors import GitFailed, Refused
from memkit.git import Git
from memkit.learning import skills
from memkit.ledger import edit, store
from memkit.ledger.entry import SOURCE, Document, Entry
from memkit.project import LOCAL, Project
from memkit.text import decode_loosely, listed, with_newlines
from memkit.transaction import Draft, transact
from memkit.upkeep import candidates, reviews, spares
from memkit.upkeep.candidates import Candidate
from memkit.upkeep.spares import Spare

Action = Literal["removed", "kept", "repointed"]
Decision = tuple[Action, Candidate | Spare]


class Pruned(NamedTuple):
    action: Action
    id: str
    file: str
    #: Where the text of a removed entry was saved, if git does not hold it.
    saved_to: str | None = None
    warning: str = ""

    def as_json(self) -> dict[str, Any]:
        return {"action": self.action, "id": self.id, "file": self.file, "saved_to": self.saved_to}


def by_name(
    project: Project, remove: Sequence[str] = (), keep: Sequence[str] = (), *, dry_run: bool = False
) -> list[Pruned]:
    """Remove and keep the named entries, whether or not they were proposed."""
    entries = store.checkout(Draft(project)).entries
    proposed = {item.entry: item for item in candidates.propose(project).candidates} if keep else {}

    def find(name: str) -> Candidate | Spare:
        if spare := spares.named(project, name):
            return spare
        entry = store.find(entries, name)
        return proposed.get(entry) or Candidate(entry, candidates.UNUSED, "")

    doomed, spared = dict.fromkeys(map(find, remove)), dict.fromkeys(map(find, keep))
    for item in doomed.keys() & spared.keys():
        raise Refused(f"{item.id} is given to both --remove and --keep; choose one")
    decisions: list[Decision] = [("removed", item) for item in doomed]
    return decide(project, [*decisions, *(("kept", item) for item in spared)], dry_run=dry_run)


def decide(
    project: Project, decisions: Sequence[Decision], *, dry_run: bool = False
) -> list[Pruned]:
    """Apply all of the decisions, or none."""

    def plan(draft: Draft) -> list[Pruned]:
        return [
            _apply_to_spare(draft, action, item)
            if isinstance(item, Spare)
            else _apply(draft, action, item)
            for action, item in decisions
        ]

    return transact(project, plan, dry_run=dry_run)


def _apply_to_spare(draft: Draft, action: Action, spare: Spare) -> Pruned:
    if action == "kept":
        spares.keep(draft, spare)
        return Pruned(action, spare.id, spare.file)
    removed = {file: draft.before[file] or b"" for file in spares.remove(draft, spare)}
    saved = [rescue(draft, file, decode_loosely(data)) for file, data in removed.items()]
    return Pruned(action, spare.id, spare.file, next(filter(None, saved), None))


def _apply(draft: Draft, action: Action, candidate: Candidate) -> Pruned:
    document = lint.unconflicted(store.checkout(draft).documents[candidate.entry.file])
    entry = _still_there(document, candidate.entry)
    saved_to = None
    if action == "removed":
        saved_to = rescue(draft, entry.file, entry.text)
        result = edit.remove(document, [entry])
    elif action == "kept":
        result = edit.replace(document, entry, reviews.kept(entry, candidate.reason, date.today()))
    else:
        moved = edit.with_field(entry, edit.field(SOURCE, candidate.new_source))
        result = edit.replace(document, entry, moved)
    store.save(draft, result)
    cap = config.load(draft.project).max_lines
    grew_past = result.line_count > max(cap, document.line_count)
    warning = f"{entry.file} is now past its cap of {cap} lines" if grew_past else ""
    if action == "removed" and (cited_by := skills.follow(draft, entry.id, None)):
        warning = (
            f"{entry.id} was evidence for the skill {listed(cited_by)}, which now marks it removed"
        )
    return Pruned(action, entry.id, entry.file, saved_to, warning)


def _still_there(document: Document, seen: Entry) -> Entry:
    """A decision holds only for the text that the person saw."""
    same = [entry for entry in document.entries if entry.text.rstrip() == seen.text.rstrip()]
    if not same:
        raise Refused(f"{seen.id} has changed since it was shown; run `memkit prune` again")
    return min(same, key=lambda entry: abs(entry.line - seen.line))


def rescue(draft: Draft, file: str, text: str) -> str | None:
    """Save text that is about to be removed, unless the last commit has it."""
    text = with_newlines(text).rstrip() + "\n"
    with suppress(GitFailed):
        committed = Git(draft.project).blob("HEAD", file) if draft.project.in_git else None
        if text in with_newlines(decode_loosely(committed or b"")) + "\n":
            return None
    name = f"{LOCAL}/pruned/{date.today()}-{file.rpartition('/')[2]}"
    earlier = draft.read(name)
    draft.write(name, (earlier + b"\n" if earlier else b"") + text.encode())
    return name
