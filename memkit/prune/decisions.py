"""Carrying out what a person decided about an entry."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.base.text import listed
from memkit.base.transaction import Draft, transact
from memkit.learning import skills
from memkit.ledger import edit
from memkit.ledger.entry import SOURCE, Document, Entry, find, fold
from memkit.prune import candidates, kept, spares
from memkit.prune.candidates import Candidate
from memkit.prune.spares import Spare
from memkit.store import faults
from memkit.store.rescue import Rescuer
from memkit.store.stores import ROOT

Action = Literal["removed", "kept", "repointed"]
Decision = tuple[Action, Candidate | Spare]


class Pruned(NamedTuple):
    action: Action
    id: str
    file: str
    #: Where the text of a removed entry was saved, if git does not hold it.
    saved_to: str | None = None
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {"action": self.action, "id": self.id, "file": self.file, "saved_to": self.saved_to}


def by_name(
    checkout: Checkout,
    remove: Sequence[str] = (),
    keep: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> list[Pruned]:
    """Remove and keep the named entries, whether or not they were proposed."""
    tracking.require_present(checkout)
    entries = ROOT.open(Draft(checkout)).entries
    proposed = (
        {item.entry: item for item in candidates.propose(checkout).candidates} if keep else {}
    )
    by_id = Counter(entry.id for entry in entries)
    exact = {name: entry for entry in entries for name in (entry.id, fold(entry.title))}

    def named(name: str) -> Candidate | Spare:
        spare, namesake = spares.named(checkout, name), exact.get(fold(name))
        if spare and namesake:
            raise Refused(
                f"that is ambiguous: it fits the entry at {namesake.place} and {spare.file};"
                " give one of those places"
            )
        if spare:
            return spare
        entry = exact[name] if by_id[name] == 1 else find(entries, name)
        return proposed.get(entry) or Candidate(entry, candidates.UNUSED, "")

    doomed, spared = dict.fromkeys(map(named, remove)), dict.fromkeys(map(named, keep))
    for item in doomed.keys() & spared.keys():
        raise Refused(f"{item.id} is given to both --remove and --keep; choose one")
    decisions: list[Decision] = [("removed", item) for item in doomed]
    return decide(checkout, [*decisions, *(("kept", item) for item in spared)], dry_run=dry_run)


def decide(
    checkout: Checkout, decisions: Sequence[Decision], *, dry_run: bool = False
) -> list[Pruned]:
    """Apply all of the decisions, or none."""

    return transact(checkout, lambda draft: _Pruning(draft).apply(decisions), dry_run=dry_run)


class _Pruning:
    """Decisions on one draft. Each file is read and rewritten once, however many there are."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.settings = Settings.load(draft.checkout)
        self.rescuer = Rescuer(draft)

    def apply(self, decisions: Sequence[Decision]) -> list[Pruned]:
        done = {
            item: self._on_spare(action, item)
            for action, item in decisions
            if isinstance(item, Spare)
        }
        on_entries: dict[Candidate, Pruned] = {}
        for file, document in ROOT.open(self.draft).documents.items():
            actions = {
                i: a for a, i in decisions if isinstance(i, Candidate) and i.entry.file == file
            }
            on_entries |= (
                self._on_entries(faults.unconflicted(document), actions) if actions else {}
            )
        return [
            done[item] if isinstance(item, Spare) else on_entries[item] for _, item in decisions
        ]

    def _on_spare(self, action: Action, spare: Spare) -> Pruned:
        if action == "kept":
            spares.keep(self.draft, spare)
            return Pruned(action, spare.id, spare.file)
        saved = [self.rescuer.file(file) for file in reversed(spares.remove(self.draft, spare))]
        return Pruned(
            action,
            spare.id,
            spare.file,
            next(filter(None, (item.saved_to for item in saved)), None),
            tuple(warning for item in saved for warning in item.warnings),
        )

    def _on_entries(
        self, document: Document, actions: dict[Candidate, Action]
    ) -> dict[Candidate, Pruned]:
        by_text = defaultdict(list)
        for entry in document.entries:
            by_text[entry.text.rstrip()].append(entry)
        done, changed = {}, {}
        for item, action in actions.items():
            # A decision holds only for the text that the person saw.
            if not (same := by_text[item.entry.text.rstrip()]):
                raise Refused(f"{item.id} has changed since it was shown; run `memkit prune` again")
            entry = min(same, key=lambda entry: abs(entry.line - item.entry.line))
            same.remove(entry)
            changed[entry] = _revised(entry, action, item)
            done[item] = Pruned(action, entry.id, entry.file)
            if action == "removed":
                done[item] = self._entry_removal(entry)
        result = edit.revise(document, changed)
        ROOT.save(self.draft, result)
        if result.line_count > max(self.settings.max_lines, document.line_count):
            warning = f"{document.file} is now past its cap of {self.settings.max_lines} lines"
            done[item] = done[item]._replace(warnings=(*done[item].warnings, warning))
        return done

    def _entry_removal(self, entry: Entry) -> Pruned:
        done = Pruned("removed", entry.id, entry.file, *self.rescuer.text(entry.file, entry.text))
        if cited_by := listed(skills.follow(self.draft, entry.id, None)):
            warning = (
                f"{entry.id} was evidence for the skill {cited_by}, which now marks it removed"
            )
            return done._replace(warnings=(*done.warnings, warning))
        return done


def _revised(entry: Entry, action: Action, candidate: Candidate) -> Entry | None:
    if action == "kept":
        return kept.kept(entry, candidate.reason, date.today())
    if action == "repointed":
        return edit.with_field(entry, edit.field(SOURCE, candidate.new_source))
    return None
