"""`note` on a terminal: a question for each part, and a way on after a refusal.

The questions use prompt_toolkit, so that an answer can be edited, pasted or brought back, and so
that a half-typed line survives Ctrl-C.
"""

import sys
from collections.abc import Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.application import create_app_session
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.output import create_output

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import one_line
from memkit.cli import editor, output
from memkit.guard.screen import safe_message
from memkit.ledger import edit
from memkit.ledger.entry import APPLY_WHEN, SOURCE, WHY, Entry, fold
from memkit.note.drafts import Drafted
from memkit.note.request import Note
from memkit.note.submission import Submission
from memkit.note.writer import Noted, Similar
from memkit.store.lookup import find_to_change
from memkit.store.project import Project

_FIELDS = {"why": WHY, "when": APPLY_WHEN, "source": SOURCE}
_LABELS = {"title": "Title", **_FIELDS}
_HINTS = {
    "title": "The lesson in one line.",
    "why": "What happened, or what forced the choice.",
    "when": "The words, commands or paths that should bring it back.",
    "source": "A file, symbol, commit or pull request.",
}
_STORE, _EDIT, _ANSWER, _QUIT = "store it", "edit it", "answer again", "quit"
_ANYWAY = "store it anyway"
_UPDATE, _RETITLE, _GO_ON = "update that one", "retitle yours", "go on"


class Abandoned(Refused):
    """The person stopped. If they had typed anything, the message says where it is kept."""


class _Stopped(Exception):
    """Ctrl-C or Ctrl-D."""

    def __init__(self, typed: str = "") -> None:
        super().__init__()
        #: What stood on the line.
        self.typed = typed


class NoteInterview:
    """However it ends, what was typed is stored, is a draft, or is in a file that git ignores."""

    def __init__(self, project: Project, note: Note, checks: Sequence[str], timeout: float) -> None:
        self._project = project
        self._note = note
        self._checks = checks
        self._timeout = timeout
        self._screen = project.screen
        given = note.given._asdict()
        self._answers: dict[str, str] = {n: given[n] for n in _LABELS if given[n] is not None}
        #: The entry that is being updated.
        self._old: Entry | None = None

    def run(self) -> Noted:
        try:
            outcome = self._converse()
        except editor.Kept:
            raise
        except Refused as error:
            if not self._answers:
                raise
            raise Refused(self._give_up(error)) from None
        except (_Stopped, KeyboardInterrupt) as error:
            raise Abandoned(self._give_up(error)) from None
        if isinstance(outcome, Drafted):
            raise outcome
        return outcome

    def _give_up(self, error: BaseException) -> str:
        """Save what was typed. Return the message that says why, and where it is."""
        reason = safe_message(str(error)) or "stopped"
        if not self._answers:
            return reason
        return f"{reason}. {self._keep(self._typed())}"

    def _converse(self) -> Noted | Drafted:
        self._begin()
        step = self._ask_for_parts(again=False)
        trouble = ""
        while step != _QUIT:
            storing = _STORE
            try:
                outcome = self._take(step, trouble)
                if outcome:
                    return outcome
                output.message("The text was left as it was, and is not stored yet.")
            except editor.Kept:
                raise
            except (Refused, OSError) as error:
                trouble = f"Not stored: {one_line(safe_message(str(error)))}."
                output.message(trouble, fg="red")
                if isinstance(error, Similar):
                    storing = _ANYWAY
            step = _choose(_EDIT, _ANSWER, storing, _QUIT)
            if step == _ANSWER:
                step = self._ask_for_parts(again=True)
        raise _Stopped

    def _begin(self) -> None:
        note = self._note
        if note.kind is None and note.update is None and not note.replaces:
            output.message(
                "A gotcha is a surprise to warn of. A decision is a choice and its reason."
            )
            self._note = note._replace(kind=_choose("gotcha", "decision") + "s")
        store = Store.of(self._note.file(self._project))
        if note.update is None:
            output.message("Answer `e` to any question to go on in your editor.")
        else:
            self._begin_update(find_to_change(self._project, note.update, near=store))

    def _begin_update(self, old: Entry) -> None:
        self._old = old
        output.message(
            f"Updating {old.id}. Enter keeps a value, the up arrow brings it back to change,"
            " and `e` opens your editor."
        )

    def _ask_for_parts(self, *, again: bool) -> str:
        """Ask for each part that is missing, or `again` for all. Return the next step."""
        for name in _LABELS:
            is_needed = again or name not in self._answers
            if is_needed and not self._ask_for(name):
                return _EDIT
            while name == "title" and not self._settle_twin():
                if not self._ask_for(name):
                    return _EDIT
        return _STORE

    def _ask_for(self, name: str) -> bool:
        """Ask for one part. Return False if the person would rather use the editor."""
        current = self._current(name)
        shown = self._screen.text(current)
        if self._old and name not in self._answers and self._screen.hazards(self._old):
            shown = self._screen.entry(self._old).title
        output.message(f"\nNow: {shown}" if current else f"\n{_HINTS[name]}", dim=True)
        earlier = current if shown == current else ""
        answer = ""
        try:
            answer = _read_line(_LABELS[name], earlier)
            while not (answer or current):
                answer = _read_line(_LABELS[name])
        except _Stopped as stop:
            answer = stop.typed
            raise
        finally:
            if answer not in ("", "e"):
                self._answers[name] = answer
        return answer != "e"

    def _current(self, name: str) -> str:
        if name in self._answers or self._old is None:
            return self._answers.get(name, "")
        return self._old.title if name == "title" else self._old.value(_FIELDS[name])

    def _settle_twin(self) -> bool:
        """Ask what to do if an entry has this lesson already. Return False to retitle."""
        note = self._note
        title = self._answers.get("title", "")
        twin = None if self._old else note.twin(self._project, title)
        if twin is None:
            return True
        is_same = twin.key.title == fold(title)
        likeness = "this title" if is_same else "a title like it"
        output.message(f"\n{twin.id} in {twin.kind} already has {likeness}:", fg="yellow")
        output.message(self._screen.entry(twin).text.rstrip() + "\n")
        offered = [_RETITLE] if is_same else [_RETITLE, _GO_ON]
        if not (self._checks or note.replaces):
            offered.insert(0, _UPDATE)
        step = _choose(*offered, _QUIT)
        if step in (_UPDATE, _QUIT):
            del self._answers["title"]
        if step == _QUIT:
            raise _Stopped
        if step == _UPDATE:
            self._note = note._replace(kind=None, update=twin.id)
            self._begin_update(twin)
        elif step == _GO_ON:
            self._note = note._replace(allow_similar=True)
        return step != _RETITLE

    def _take(self, step: str, trouble: str) -> Noted | Drafted | None:
        """Carry out a step. Return None if the editor was left with nothing to store."""
        if step == _EDIT:
            return self._edit_old(self._old) if self._old else self._edit_new(trouble)
        if step == _ANYWAY:
            self._note = self._note._replace(allow_similar=True)
        if self._old and not self._answers:
            return Noted("unchanged", self._screen.entry(self._old))
        return self._store(Submission(text="", **self._answers))

    def _edit_new(self, trouble: str) -> Noted | Drafted | None:
        hints = [f"{label}: {_HINTS[name]}" for name, label in _LABELS.items()]
        advice = [trouble] if trouble else hints
        return editor.edit(
            self._project,
            name="note",
            text=self._typed(),
            accept=lambda text: self._store(Submission(text)),
            again=self._way_back(),
            advice=[*advice, "Save and close to store it. These lines are ignored."],
        )

    def _edit_old(self, old: Entry) -> Noted | None:
        new = edit.with_title(old, self._current("title"), old.stamp)
        for name, label in _FIELDS.items():
            new = edit.with_value(new, label, self._current(name))
        noted = editor.edit_entry(
            self._project,
            old,
            new.text if self._answers else None,
            allow_similar=self._note.allow_similar,
            dry_run=self._note.dry_run,
        )
        if noted.action == "unchanged" and self._answers:
            return None
        return noted

    def _store(self, given: Submission) -> Noted | Drafted:
        scoped = given._replace(scope=self._note.given.scope, paths=self._note.given.paths)
        note = self._note._replace(given=scoped)
        try:
            noted = note.write_if_passing(self._project, self._checks, self._timeout)
        except Drafted as drafted:
            return drafted  # No rewording would help, so nothing more is asked.
        if note.dry_run:
            output.message(self._keep(given.text or self._typed()))
        return noted

    def _typed(self) -> str:
        """Write the answers as markdown. An update has only the parts that change."""
        text = ""
        for name, label in _LABELS.items():
            if self._old and name not in self._answers:
                continue
            answer = self._answers.get(name, "")
            text += f"## {answer}\n" if name == "title" else edit.field(label, answer).text
        return text

    def _keep(self, text: str) -> str:
        file = editor.keep(self._project, "note", text)
        return editor.where_kept(self._project, file, text, self._way_back())

    def _way_back(self) -> str:
        """Say which command goes on from the kept text."""
        note = self._note
        words = f"--update {self._old.id}" if self._old else note.kind or ""
        command = one_line(f"`memkit note {words} --file PATH`")
        has_options = (
            self._checks or note.replaces or note.store or note.given.scope or note.given.paths
        )
        options = ", with the same options," if has_options else ""
        return f"{command}{options} takes it from there"


def _read_line(question: str, earlier: str = "") -> str:
    """Ask on stderr for a line. The up arrow brings back `earlier`."""
    with create_app_session(output=create_output(sys.stderr)):
        session = PromptSession[str](history=InMemoryHistory([earlier] if earlier else []))
        try:
            return session.prompt(f"{question}: ").strip()
        except (KeyboardInterrupt, EOFError):
            raise _Stopped(session.default_buffer.text.strip()) from None


def _choose(*options: str) -> str:
    """Ask until the start of an option is typed. There is no default."""
    question = ", ".join(f"[{option[0]}]{option[1:]}" for option in options)
    while True:
        answer = _read_line(question).lower()
        for option in options:
            if answer and f"{option}s".startswith(answer):
                return option
