"""`init` on a terminal: from a bare repository to a first hint, one question at a time."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from memkit import hosts
from memkit.base import tracking
from memkit.base.checkout import from_os
from memkit.base.errors import Refused
from memkit.base.processes import CHECK_SECONDS
from memkit.base.text import count, listed, quoted
from memkit.cli import importing, options, output
from memkit.cli.note_interview import Abandoned, NoteInterview
from memkit.guard.screen import redacted, safe_message, shown_name
from memkit.hints.trial import Example, example
from memkit.importers import excerpts, finding, moving
from memkit.importers.items import Destination
from memkit.importers.moving import Move
from memkit.install import ci, setup
from memkit.install.additions import ChangeReport
from memkit.install.doctor import uncommitted_files
from memkit.install.init import TO_COMMIT, files_to_commit, init
from memkit.ledger.citations import citations
from memkit.ledger.entry import Entry
from memkit.note.request import Note
from memkit.note.submission import Submission
from memkit.store.project import Project
from memkit.store.reader import Reader
from memkit.validate.gates import repository

_MOST_NAMED = 3
_WIDEST = 100


class Walkthrough:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._git = repository(project)
        #: What the person had changed before we began.
        self._theirs = set(self._git.changed()) - uncommitted_files(project)
        #: What the steps did, for the last sentence, and the files that they changed.
        self._done: list[str] = []
        self._touched: set[str] = set()
        #: The notes that were printed. Several steps may give the same one.
        self._said: set[str] = set()
        self._imported: list[Entry] = []
        self._is_ok = True

    def run(self) -> bool:
        """Go through the steps. Return False if one failed, or the person stopped."""
        steps = {
            "Git": self._wire_git,
            "Agents": self._wire_hosts,
            "CI": self._wire_ci,
            "Import (optional)": self._import,
            "A first hint": self._hint,
        }
        output.result("Setting up memkit. You can decline any step, and Ctrl-C stops.")
        try:
            for number, (title, step) in enumerate(steps.items(), 1):
                _heading(f"{number}/{len(steps)} {title}")
                with self._going_on():
                    step()
        except (click.Abort, KeyboardInterrupt):
            self._is_ok = False
            output.result()
            _heading("Stopped")
            _say("Run `memkit init` again to go on.")
        else:
            _heading("Done" if self._is_ok else "Done, apart from the errors above")
        self._finish()
        return self._is_ok

    def _wire_git(self) -> None:
        planned = init(self._project, dry_run=True)
        if not planned["changes"]:
            _say("Already set up.")
            self._show(init(self._project))  # It changes nothing, and knows what is left to do.
            return
        _say("Git can merge memory entry by entry, and keep secrets out of it.")
        shared = files_to_commit(self._project, planned["changes"])
        if shared:
            _say(f"That changes {listed(shared)}, which you then commit.")
        if _confirm("Add the merge driver and the hooks?"):
            self._apply("set up git", partial(init, self._project))
        else:
            _later("memkit init --no-input")

    def _wire_hosts(self) -> None:
        found = setup.found(self._project)
        ready = [item["host"] for item in found if item["is_set_up"]]
        if ready:
            _say(f"Already set up: {', '.join(ready)}.")
        elif found:
            _say("With hooks, an agent is shown a lesson at the moment that it applies.")
        else:
            _say(f"Found none. `memkit setup HOST` takes {', '.join(hosts.NAMES)}.")
        for item in found:
            if item["is_set_up"]:
                continue
            name = item["host"]
            if _confirm(f"Set up {name} ({item['sign']})?", default=not ready):
                with self._going_on():
                    action = partial(setup.setup, self._project, [hosts.load(name)])
                    self._apply(f"set up {name}", action)
            else:
                _later(f"memkit setup {quoted(name)}")

    def _wire_ci(self) -> None:
        ready = [service.name for service in ci.SERVICES if service.is_set_up(self._project)]
        if ready:
            _say(f"Already set up: {', '.join(ready)}.")
            return
        found = ci.found(self._project)
        if not found:
            _say("Found none. `memkit init --github` or `--gitlab` adds a job.")
            return
        _say("A job can check each change to memory, even from a clone with no hooks.")
        origin = ci.installed_from()
        source = "" if origin.startswith("file://") else origin
        for service in found:
            is_wanted = _confirm(f"Add one for {service.name}?")
            if is_wanted and not source:
                source = _ask_source()
            if is_wanted and source:
                action = partial(ci.add, self._project, service, source)
                self._apply(f"added the {service.name} job", action)
            else:
                _later(f"memkit init {service.flag}{'' if source else ' --from URL@REF'}")

    def _import(self) -> None:
        entries = Reader(self._project).entries()
        sources = self._sources()
        cited = _cited_files(self._project, entries)
        names = [name for name in sources if name not in cited]
        if not names:
            _say("Already imported." if sources else "Found no lessons in the usual places.")
            return
        named = [shown_name(name) for name in names]
        if len(named) > _MOST_NAMED + 1:
            named = [*named[:_MOST_NAMED], count(len(named) - _MOST_NAMED, "other file")]
        _say(f"There may be lessons in {listed(named)}.")
        _say(
            'They can stay there. To bring them in, it is best to tell your agent "move our'
            ' AGENTS.md into memory". It merges them, writes their triggers, and hands you one'
            " batch to approve."
        )
        if not _confirm("Or pick by hand the ones to keep?", default=False):
            _later("memkit import")
            return
        done = importing.pick(self._project, names, Destination(), self._offer_move)
        self._imported = list(done.written)
        self._touched.update(done.moved)
        if self._imported:
            verb = "moved" if done.moved else "imported"
            self._done.append(f"{verb} {count(len(self._imported), 'entry', 'entries')}")

    def _offer_move(self, files: set[str]) -> Move | None:
        """Ask whether to cut the instruction files among these, where git has their text."""
        files = set(filter(moving.holds_instructions, files))
        ours = self._touched - self._theirs
        unsafe = moving.uncommitted(self._project, files, ours) if files else []
        if unsafe:
            shown = listed([shown_name(file) for file in unsafe])
            _say(f"There are uncommitted changes in {shown}, so the lessons stay there too.")
        names = sorted(files.difference(unsafe))
        if not names:
            return None
        _say(f"A copy in {listed([shown_name(name) for name in names])} costs context, and drifts.")
        return Move(names, ours) if _confirm("Take the picked lessons out of there?") else None

    def _sources(self) -> list[str]:
        """List the files that may hold lessons of the team's own."""
        sources = []
        for name in finding.sources(self._project):
            is_link = self._project.path(name).is_symlink()  # As AGENTS.md often is, to CLAUDE.md.
            if not is_link and setup.has_own_text(self._project, name):
                sources.append(name)
        return sources

    def _hint(self) -> None:
        entries = [*self._imported, *Reader(self._project).entries()]
        if not entries:
            _say("The memory is empty. Think of something that cost you an hour here.")
            if not _confirm("Write it down as the first lesson?"):
                _later("memkit note gotchas")
                return
            entries = [self._write_lesson()]
            self._done.append("wrote a lesson")
        by_id = {entry.id: entry for entry in entries}
        found = example(self._project, list(by_id.values()))
        if found:
            _print_example(self._project, found)
        else:
            _say(
                "No entry came up for the commands, files and words that it names. Put a command"
                " or a path in an Apply when line with `memkit edit ID`, then try it with `memkit"
                " recall --as command TEXT`."
            )
        for warning in tracking.ignored_warnings(self._project, {e.file for e in entries}):
            _say(f"warning: {warning}", fg="yellow")

    def _write_lesson(self) -> Entry:
        note = Note(kind="gotchas", given=Submission(), folder=options.folder())
        try:
            noted = NoteInterview(self._project, note, checks=(), timeout=CHECK_SECONDS).run()
        except Abandoned as stop:
            output.message(str(stop))
            raise click.Abort from None
        _say(f"appended to {noted.entry.file}", fg="green")
        for warning in noted.warnings:
            _say(f"warning: {warning}", fg="yellow")
        return noted.entry

    def _finish(self) -> None:
        _say(f"This run {', '.join(self._done) or 'changed nothing'}.")
        changed = set(self._git.changed())
        names = sorted(uncommitted_files(self._project) | (self._touched & changed))
        if not names:
            _say("There is nothing to commit.")
            return
        mixed = sorted(self._theirs.intersection(names))
        if mixed:
            _say(f"Your own uncommitted changes are in {listed(mixed)} too.", fg="yellow")
        _say("Commit these. Each teammate then runs `memkit init` once.")
        _print_command("git", self._project.root, "add", *names)
        others_staged = set(self._git.staged()) - set(names)
        only = names if others_staged else []
        _print_command("git", self._project.root, "commit", "-m", "Set up memkit", *only)

    def _apply(self, deed: str, action: Callable[[], ChangeReport]) -> None:
        with _uninterrupted():
            report = action()
            self._done.append(deed)
            self._touched |= {change["file"] for change in report["changes"]}
            self._show(report)

    def _show(self, report: ChangeReport) -> None:
        for action in ("created", "changed", "deleted"):
            names = dict.fromkeys(c["file"] for c in report["changes"] if c["action"] == action)
            if names:
                _say(f"{action} {', '.join(names)}", fg="green")
        for note in report["notes"]:
            if note not in self._said and not note.endswith(TO_COMMIT):
                _say(f"note: {note}", dim=True)
        self._said.update(report["notes"])

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Report a refusal and go on, so that one step does not cost the others."""
        try:
            yield
        except Refused as error:
            self._is_ok = False
            _say(f"error: {safe_message(str(error))}", fg="red")


def _cited_files(project: Project, entries: Sequence[Entry]) -> set[str]:
    """Collect the paths that entries cite, both from the root and from each entry's store."""
    cited: set[str] = set()
    for entry in entries:
        cited.update(excerpt.file for excerpt in excerpts.cited_by(project, entry))
        for citation in citations(entry.source):
            cited |= {citation.path, f"{entry.store}/{citation.path}"}
    return cited


def _print_example(project: Project, found: Example) -> None:
    kind, text, file = found.moment
    text, file = redacted(text), redacted(file)
    event = {
        "command": f"an agent runs `{text}`",
        "edit": f"an agent edits {file}",
        "prompt": f'you tell an agent "{text}"',
    }[kind]
    place = f" in {found.folder}" if found.folder else ""
    _say(f"When {event}{place}, it is shown:")
    output.result()
    _say(found.hint.as_text().rstrip(), margin="  | ")
    output.result()
    _say("To see it again:", dim=True)
    subject = ("--file", file) if file else (text,)
    _print_command("memkit", project.path(found.folder), "recall", "--as", kind, *subject)


def _ask_source() -> str:
    _say(
        "The job installs memkit from git, and this copy came from a folder. Give memkit's URL and"
        " a ref, as in https://example.com/memkit.git@main."
    )
    while True:
        given = output.ask("  URL@REF (Enter skips)")
        if not given:
            return ""
        try:
            return ci.requirement(given)
        except Refused:
            _say("That takes a URL and a ref, as in https://example.com/memkit.git@main")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put Ctrl-C off until the block ends, since a step writes in several places."""
    pressed: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        raise KeyboardInterrupt


def _heading(text: str) -> None:
    output.result()
    output.result(text, bold=True)


def _say(text: str, *, margin: str = "  ", fg: str | None = None, dim: bool = False) -> None:
    """Print a paragraph under the heading of a step."""
    for row in output.wrap(text, _width() - len(margin), indent=2):
        output.verbatim(f"{margin}{row}".rstrip(), fg=fg, dim=dim)


def _confirm(question: str, *, default: bool = True) -> bool:
    return output.confirm(f"  {question}", default=default)


def _later(command: str) -> None:
    _say(f"Skipped. Later: {command}", dim=True)


def _print_command(program: str, folder: Path, *arguments: str) -> None:
    """Print a command that runs as if in `folder`, to paste into the shell that started us."""
    try:
        place = os.path.relpath(folder)
    except ValueError:  # On another drive.
        place = str(folder)
    start = [] if place == "." else ["-C", from_os(place)]
    rows = [f"    {quoted(program)}"]
    for word in map(quoted, [*start, *arguments]):
        # The shells of Windows do not agree on how a line goes on.
        if output.columns(f"{rows[-1]} {word} \\") > _width() and sys.platform != "win32":
            rows[-1] += " \\"
            rows.append("     ")
        rows[-1] += f" {word}"
    output.verbatim("\n".join(rows), fg="cyan")


def _width() -> int:
    return min(output.width(), _WIDEST) - 1
