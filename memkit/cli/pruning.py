"""`prune`: listing the candidates, carrying out decisions, and the interview on a terminal."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from typing import NamedTuple, TypeVar

import click

from memkit.base import tracking
from memkit.base.errors import Refused
from memkit.base.layout import Store, package_of
from memkit.base.text import count, one_line, quoted, quoted_path
from memkit.cli import editor, options, output
from memkit.guard.screen import safe_message
from memkit.learning.proposals import Proposals
from memkit.note import drafts, moving
from memkit.note.writer import Writer
from memkit.prune import decisions, room
from memkit.prune.candidates import Candidate, EntryCandidate, Reason
from memkit.prune.decisions import SERVED_AGAIN, Decision, Pruned, carry_out, decide, stored
from memkit.prune.room import WaitingDraft
from memkit.prune.survey import survey
from memkit.store import inbox, lookup
from memkit.store.project import Project
from memkit.store.transaction import Draft

T = TypeVar("T")


class _Answer(Enum):
    """A person types its letter or its name."""

    POINT = "p", "re-[p]oint", "put the new path in Source"
    REMOVE = "r", "[r]emove", "remove it; `memkit restore ID` brings an entry back"
    KEEP = "k", "[k]eep", "keep it, and stop asking for this reason"
    EDIT = "e", "[e]dit", "change it in your editor"
    MOVE = "m", "[m]ove", "move it to a package's store, or to the other file"
    WRITE = "w", "[w]rite", "store the draft"
    DISCARD = "d", "[d]iscard", "throw the draft away"
    SKIP = "s", "[s]kip", "decide another time; Enter does the same"
    KEEP_ALL = "a", "keep [a]ll", "keep this one and all that remain"
    UNDO = "u", "[u]ndo", "take back the last answer, and be asked again"
    QUIT = "q", "[q]uit", "stop; what you have decided stands"
    HELP = "?", "[?] help", "show this"

    def __init__(self, letter: str, label: str, meaning: str) -> None:
        self.letter = letter
        self.label = label
        self.meaning = meaning

    def is_meant_by(self, typed: str) -> bool:
        word = typed.lower().replace("-", "").replace(" ", "").replace("repoint", "point")
        return word in (self.letter, self.name.lower().replace("_", ""))


_DECISIONS = {
    _Answer.REMOVE: Decision.REMOVE,
    _Answer.KEEP: Decision.KEEP,
    _Answer.POINT: Decision.REPOINT,
}
_WOULD = {Decision.REMOVE: "would remove", Decision.KEEP: "would keep"}
_INDENT = 10


class _Progress(NamedTuple):
    """How far the interview has come."""

    remaining: tuple[Candidate, ...]
    drafts_seen: frozenset[str] = frozenset()


@click.command(
    "prune", epilog=options.example("memkit prune --dry-run", "memkit prune --remove 3f2a9c1e")
)
@click.option("--dry-run", is_flag=True, help="Only list; change nothing.")
@click.option(
    "--remove",
    metavar="ID",
    multiple=True,
    shell_complete=options.complete_entry,
    help="Remove this entry. Repeatable.",
)
@click.option(
    "--keep",
    metavar="ID",
    multiple=True,
    shell_complete=options.complete_entry,
    help="Keep it, and stop asking for 180 days.",
)
@click.option("--keep-all", "keeps_all", is_flag=True, help="Keep every candidate.")
@options.store_option("Propose only the entries of this folder's store.")
@options.json_flag
def prune_command(
    dry_run: bool,
    remove: tuple[str, ...],
    keep: tuple[str, ...],
    keeps_all: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """Propose entries to remove, for a person to approve.

    On a terminal, prune shows each candidate and asks, and offers the drafts that have room.
    Elsewhere it changes nothing unless it is given --remove, --keep or --keep-all.
    """
    project = options.project()
    if store is not None and (remove or keep):
        raise click.UsageError("An id names its store already; leave --store out.")
    if keeps_all and (remove or keep):
        raise click.UsageError("Give --keep-all on its own, after the other decisions.")
    only = lookup.stores_to_read(project, options.folder(), store)
    if keeps_all:
        done = decisions.keep_all(project, only, dry_run=dry_run)
        _report(done, dry_run=dry_run, as_json=as_json)
    elif remove or keep:
        done = decisions.by_name(project, remove, keep, dry_run=dry_run)
        _report(done, dry_run=dry_run, as_json=as_json)
    else:
        _propose(project, only, dry_run=dry_run, as_json=as_json)
    if not as_json:
        for draft in _waiting_drafts(project, only):
            output.message(f'draft {draft.id}, "{draft.title}", {_state_of(draft)}')


def _propose(project: Project, only: list[Store] | None, *, dry_run: bool, as_json: bool) -> None:
    with output.status_line() as say:
        found = survey(project, only, say)
    output.warnings([*tracking.hidden_warnings(project), *found.warnings])
    if as_json:
        output.as_json(found.as_json())
        return
    if not found.candidates:
        output.message("nothing to prune")
    if not dry_run and options.on_terminal():
        _PruneInterview(project, found.candidates, only).run()
    elif found.candidates:
        _list(found.candidates)


def _list(candidates: list[Candidate]) -> None:
    with output.paged():
        for item in candidates:
            _print_candidate(item)
    output.message(
        f"{count(len(candidates), 'candidate')}; nothing changed. A person decides:"
        " `memkit prune` on a terminal, or --remove ID, or --keep ID."
    )


def _print_candidate(item: Candidate) -> None:
    package = package_of(item.file)
    place = f"  [{package}]" if package else ""
    margin = " " * _INDENT
    output.result(f"{item.id}  {item.reason}  {item.title}{place}", indent=_INDENT)
    output.result(margin + item.detail, indent=_INDENT, dim=True)
    if isinstance(item, EntryCandidate) and item.outdated:
        output.result(margin + item.outdated.advice(item.id), indent=_INDENT, dim=True)
    if isinstance(item, EntryCandidate) and item.move_to:
        way = f"memkit move {item.id} {quoted_path(item.move_to)}"
        output.result(f"{margin}its sources lie in one package: `{way}`", indent=_INDENT, dim=True)


def _report(done: list[Pruned], *, dry_run: bool = False, as_json: bool = False) -> None:
    _warn_of(done)
    if as_json:
        output.as_json({"decisions": [item.as_json() for item in done], "dry_run": dry_run})
        return
    if not done:
        output.message("nothing to prune")
    for item in done:
        verb = _WOULD[item.action] if dry_run else item.action
        where = "from" if item.action is Decision.REMOVE else "in"
        output.result(f"{verb} {item.id} {where} {item.file}")
        if item.saved_to and not dry_run:
            output.message(f"git does not hold its text, so that is saved in {item.saved_to}")
    restorable = [item.id for item in done if item.can_be_restored]
    if dry_run or not restorable:
        return
    if len(restorable) == 1:
        output.message(f"`memkit restore {quoted(restorable[0])}` brings it back")
    else:
        output.message("`memkit restore ID` brings one back")


def _warn_of(done: list[Pruned]) -> None:
    for item in done:
        output.warnings(item.warnings)


def _waiting_drafts(project: Project, only: list[Store] | None) -> list[WaitingDraft]:
    found = room.drafts(project)
    return [draft for draft in found if not only or Store.of(draft.file) in only]


def _state_of(draft: WaitingDraft) -> str:
    if draft.obstacle:
        return f"needs a decision: {draft.obstacle}"
    if draft.fits:
        return f"fits now; `memkit proposals apply {draft.id}` stores it"
    return f"waits for room in {draft.file}"


class _PruneInterview:
    """Each answer is stored at once. A draft is offered as soon as there is room for it."""

    def __init__(
        self, project: Project, candidates: Sequence[Candidate], only: list[Store] | None
    ) -> None:
        self._project = project
        self._only = only
        self._total = len(candidates)
        self._progress = _Progress(tuple(candidates))
        #: For each answer, how far we were before it, and how to take back what it stored.
        self._answered: list[tuple[_Progress, decisions.Undo | None]] = []

    def run(self) -> None:
        goes_on = True
        while goes_on:
            draft = self._next_draft()
            if draft:
                goes_on = self._ask_about_draft(draft)
            elif self._progress.remaining:
                goes_on = self._ask_about(self._progress.remaining[0])
            else:
                return

    def _next_draft(self) -> WaitingDraft | None:
        for draft in _waiting_drafts(self._project, self._only):
            if draft.fits and draft.id not in self._progress.drafts_seen:
                return draft
        return None

    def _ask(self, choices: list[_Answer], act: Callable[[_Answer], None]) -> bool:
        """Ask until an answer has been carried out. Return False to quit."""
        undoing = [_Answer.UNDO] if self._answered else []
        choices = [*choices, _Answer.SKIP, *undoing, _Answer.QUIT, _Answer.HELP]
        while True:
            answer = _choose(choices)
            if answer is _Answer.QUIT:
                return False
            try:
                if answer is _Answer.UNDO:
                    self._undo()
                else:
                    act(answer)
            except Refused as error:
                output.message(f"error: {one_line(safe_message(str(error)))}")
            else:
                return True

    def _undo(self) -> None:
        before, change = self._answered[-1]
        if change:
            change.apply(self._project)
            output.result("undone")
        self._answered.pop()  # Only now, so that an undo which was refused can be tried again.
        if change and change.typed:
            file, text = change.typed
            again = "`memkit edit ID --file PATH` takes it from there"
            output.message(editor.where_kept(self._project, file, text, again))
        self._progress = before

    def _go_on(self, then: _Progress, change: decisions.Undo | None = None) -> None:
        self._answered.append((self._progress, change))
        self._progress = then

    def _store(self, plan: Callable[[Draft], T], then: _Progress) -> T:
        """Carry out a plan so that it can be undone, and go on."""
        result, change = decisions.reversibly(self._project, plan)
        self._go_on(then, change)
        return result

    def _ask_about_draft(self, draft: WaitingDraft) -> bool:
        output.result(f"\ndraft {draft.id} now fits in {draft.file}", fg="yellow")
        with suppress(Refused):  # Then its obstacle says why.
            diff = Proposals(self._project).show(draft.id)["diff"]
            body = diff.split("\n", 3)[-1].rstrip()  # Without its three lines of header.
            output.result(body)
        if draft.obstacle:
            output.message(draft.obstacle)
        choices = [_Answer.DISCARD] if draft.is_refused else [_Answer.WRITE, _Answer.DISCARD]
        return self._ask(choices, partial(self._act_on_draft, draft))

    def _act_on_draft(self, draft: WaitingDraft, answer: _Answer) -> None:
        then = self._progress._replace(drafts_seen=self._progress.drafts_seen | {draft.id})
        if answer is _Answer.WRITE:
            noted = self._store(lambda files: drafts.admit(files, draft.id), then)
            output.warnings(noted.warnings)
            output.result(f"stored {noted.entry.id} in {noted.entry.file}")
        elif answer is _Answer.DISCARD:
            if output.confirm("Its text is kept nowhere else. Discard it?"):
                self._store(lambda files: inbox.discard_waiting(files, draft.id), then)
                output.result(f"discarded draft {draft.id}")
        else:
            self._go_on(then)

    def _ask_about(self, item: Candidate) -> bool:
        remaining = len(self._progress.remaining)
        number = self._total - remaining + 1
        output.result(f"\n{number} of {self._total}, {item.reason}: {item.detail}", fg="yellow")
        choices = [_Answer.REMOVE, _Answer.KEEP]
        if isinstance(item, EntryCandidate):
            self._show(item)
            if item.new_source:
                choices.insert(0, _Answer.POINT)
            if item.reason is not Reason.REPLACED:
                choices += [_Answer.EDIT] if item.withheld else [_Answer.EDIT, _Answer.MOVE]
        else:
            output.result(f"[{item.id}] {item.file} {item.title}")
        if remaining > 1:
            choices.append(_Answer.KEEP_ALL)
        return self._ask(choices, partial(self._act, item))

    def _show(self, item: EntryCandidate) -> None:
        if item.withheld:
            output.result(f"[{item.entry.id}] {item.entry.place} {item.title}")
        else:
            output.entry(self._project.screen.entry(item.entry))
        if item.outdated:
            output.message(f"To mend it, {item.outdated.advice(item.id)}.")
        if item.move_to:
            output.message(f"Its sources lie in {item.move_to}; moved there, it makes room here.")
        if item.entry.replaces:
            with suppress(Refused):
                (removal,) = decide(self._project, {item: Decision.REMOVE}, dry_run=True)
                output.warnings(text for text in removal.warnings if SERVED_AGAIN in text)

    def _act(self, item: Candidate, answer: _Answer) -> None:
        then = self._progress._replace(remaining=self._progress.remaining[1:])
        if answer in _DECISIONS:
            decided = {item: _DECISIONS[answer]}
            _report(self._store(lambda files: carry_out(files, decided), then))
        elif answer is _Answer.KEEP_ALL:
            self._keep_all()
        elif answer is _Answer.EDIT and isinstance(item, EntryCandidate):
            self._edit(item)
        elif answer is _Answer.MOVE and isinstance(item, EntryCandidate):
            self._move(item, then)
        else:
            self._go_on(then)

    def _keep_all(self) -> None:
        every = dict.fromkeys(self._progress.remaining, Decision.KEEP)
        overflows = any(done.warnings for done in decide(self._project, every, dry_run=True))
        question = "Each gains a line, which takes a file past its cap. Go on?"
        if overflows and not output.confirm(question):
            return
        then = self._progress._replace(remaining=())
        done = self._store(lambda files: carry_out(files, every), then)
        _warn_of(done)
        output.result(f"kept {count(len(done), 'candidate')}")

    def _edit(self, item: EntryCandidate) -> None:
        """Open the editor. If the edit has not dealt with every reason, ask again."""
        old = stored(self._project, item)
        noted = editor.edit_entry(self._project, old)
        output.warnings(noted.warnings)
        if noted.action == "unchanged":
            output.result(f"{item.id} is unchanged")
            return
        output.result(f"updated {noted.entry.id} in {item.file}")
        change = decisions.of_edit(self._project, old, noted.entry)
        found = survey(self._project, [Store.of(old.file)]).candidates
        still_open = [other for other in found if other.id == noted.entry.id]
        remaining = (*still_open[:1], *self._progress.remaining[1:])
        self._go_on(self._progress._replace(remaining=remaining), change)

    def _move(self, item: EntryCandidate, then: _Progress) -> None:
        offer = f" (Enter for {item.move_to})" if item.move_to else ""
        typed = output.ask(f"To which folder{offer}")
        if not typed and not item.move_to:
            return
        entry = stored(self._project, item)
        request = moving.Move(
            name=entry.id,
            destination=typed or f"./{item.move_to}",
            dry_run=True,
            folder=options.folder() if typed else "",
        )
        rehearsal = request.write(self._project)
        if rehearsal.action == "unchanged":
            raise Refused(f"{entry.id} is already in {entry.file}")

        def plan(draft: Draft) -> moving.Moved:
            writer = Writer(draft, allow_similar=False)
            return moving.move(writer, entry, rehearsal.entry.file)

        moved = self._store(plan, then)
        output.warnings(rehearsal.warnings)
        new_id = f" as {moved.entry.id}" if moved.entry.id != entry.id else ""
        output.result(f"moved {entry.id} to {moved.entry.file}{new_id}")


def _choose(choices: list[_Answer]) -> _Answer:
    """Ask until one of the choices is typed. Anything else brings the help."""
    *first, last = (answer.label for answer in choices)
    while True:
        typed = output.ask(f"{', '.join(first)} or {last}") or "skip"
        for answer in choices:
            if answer is not _Answer.HELP and answer.is_meant_by(typed):
                return answer
        for answer in choices:
            output.message(f"  {answer.letter}  {answer.meaning}")
