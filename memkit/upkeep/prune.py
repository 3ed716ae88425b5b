"""Carrying out what a person decided about an entry."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple

from memkit import config, files, lint
from memkit.errors import GitFailed, Refused
from memkit.git import Git
from memkit.ledger import edit, store
from memkit.ledger.entry import SOURCE, Document, Entry
from memkit.project import LOCAL, Project
from memkit.text import decode_loosely, with_newlines
from memkit.upkeep import candidates, reviews
from memkit.upkeep.candidates import Candidate

Action = Literal["removed", "kept", "repointed"]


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
    entries = store.checkout(files.Draft(project)).entries
    doomed = dict.fromkeys(store.find(entries, name) for name in remove)
    spared = dict.fromkeys(store.find(entries, name) for name in keep)
    for entry in doomed.keys() & spared.keys():
        raise Refused(f"{entry.id} is given to both --remove and --keep; choose one")
    proposed = {item.entry: item for item in candidates.propose(project).candidates} if keep else {}
    decisions: list[tuple[Action, Candidate]] = []
    decisions += [("removed", Candidate(entry, "", "")) for entry in doomed]
    for entry in spared:
        decisions.append(("kept", proposed.get(entry) or Candidate(entry, candidates.UNUSED, "")))
    return decide(project, decisions, dry_run=dry_run)


def decide(
    project: Project, decisions: Iterable[tuple[Action, Candidate]], *, dry_run: bool = False
) -> list[Pruned]:
    """Apply all of the decisions, or none."""
    from_the_end = sorted(decisions, key=lambda decision: -decision[1].entry.line)

    def plan(draft: files.Draft) -> list[Pruned]:
        return [_apply(draft, *decision) for decision in from_the_end][::-1]

    return files.transact(project, plan, dry_run=dry_run)


def _apply(draft: files.Draft, action: Action, candidate: Candidate) -> Pruned:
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
    return Pruned(action, entry.id, entry.file, saved_to, warning)


def _still_there(document: Document, seen: Entry) -> Entry:
    """A decision holds only for the text that the person saw."""
    same = [entry for entry in document.entries if entry.text.rstrip() == seen.text.rstrip()]
    if not same:
        raise Refused(f"{seen.id} has changed since it was shown; run `memkit prune` again")
    return min(same, key=lambda entry: abs(entry.line - seen.line))


def rescue(draft: files.Draft, file: str, text: str) -> str | None:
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
