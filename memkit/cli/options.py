"""What the commands take in common: shared options, completion, the project, and input."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from memkit.base import files
from memkit.base.checkout import SHARED, SKILLS, TASKS, from_os, to_os
from memkit.base.errors import Refused
from memkit.base.layout import KINDS
from memkit.base.text import decode_input
from memkit.cli import output
from memkit.store.project import Project
from memkit.store.stores import packages

if sys.platform != "win32":
    import fcntl
    import termios

Decorator = Callable[[Any], Any]
Completer = Callable[[click.Context, click.Parameter, str], list[str]]

TEXT_AS_TITLE = 'Give the lesson with --title, as in `memkit note gotchas --title "TEXT"`.'


# Shared options


class _Kind(click.Choice[str]):
    def get_invalid_choice_message(self, value: str, ctx: click.Context | None) -> str:
        for kind in self.choices:
            if value[:3].lower() == kind[:3] and " " not in value:
                return f"did you mean `{kind}`?"
        if ctx is not None and ctx.info_name == "note":
            return f"it must be decisions or gotchas.\n{TEXT_AS_TITLE}"
        return "it must be decisions or gotchas."


KIND = _Kind(["decisions", "gotchas"])


def _remember_json(context: click.Context, _: click.Parameter, value: bool) -> bool:
    context.meta[output.WANTS_JSON] = value
    return value


json_flag = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print one JSON object."
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=600,
    metavar="SECONDS",
    help="The time allowed for each check (600).",
)
dry_run_flag = click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
kind_option = click.option("--kind", type=KIND, help="Only this kind of entry.")


def store_option(text: str) -> Decorator:
    return click.option("--store", metavar="DIR", shell_complete=complete_path, help=text)


def stacked(*decorators: Decorator) -> Decorator:
    """Join several parameters into one decorator, for commands that share them."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def example(*rows: str) -> str:
    """Format a command's epilog."""
    return "\b\nExample:\n" + "\n".join(f"  {row}" for row in rows)


# Shell completion

complete_path = click.Path().shell_complete


def completer(list_names: Callable[[Project], Iterable[str]]) -> Completer:
    """Complete from a project's names. It offers ids but no stored text, and never fails."""

    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
        start = context.find_root().params.get("start") or "."
        try:
            names = list(list_names(Project.find(start)))
        except Refused:
            return []
        return [name for name in names if name.startswith(typed) and re.fullmatch(r"[\w/-]+", name)]

    return complete


@completer
def complete_entry(project: Project) -> Iterable[str]:
    return [entry.id for entry in project.load().entries]


@completer
def complete_destination(project: Project) -> Iterable[str]:
    return [*KINDS, *(store.name for store in packages(project))]


@completer
def complete_skill(project: Project) -> Iterable[str]:
    return files.names_in(project, SKILLS)


@completer
def complete_task(project: Project) -> Iterable[str]:
    return [name.removesuffix(".md") for name in files.names_in(project, TASKS)]


@completer
def complete_shared(project: Project) -> Iterable[str]:
    return files.names_in(project, SHARED)


# Where the command runs


def project() -> Project:
    return Project.find(path("."))


def folder() -> str:
    """Name the current folder, relative to the project's root."""
    return project().folder(path("."))


def path(given: str) -> Path:
    """Resolve a path from the command line, which starts at `-C DIR` if that was given."""
    start = to_os(click.get_current_context().find_root().obj)
    return Path(start if start == "." else os.path.realpath(start), to_os(given))


def as_typed(project: Project, name: str) -> str:
    """Spell a file or folder of the project as the user would type it from here."""
    return from_os(os.path.relpath(project.path(name), path(".").resolve()))


# Input


def on_terminal() -> bool:
    """Tell whether a person can type answers."""
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    # Windows says that NUL is a terminal too.
    return sys.platform != "win32" or sys.stderr.isatty()


def read_text(given: str, limit: int, too_large: str) -> str:
    """Read a file, or stdin for `-`. Refuse with `too_large` beyond `limit` bytes of UTF-8."""
    most = 2 * limit  # UTF-16 takes twice the room.
    try:
        data = _read_bytes(given, most + 1)
    except OSError as error:
        raise Refused(f"cannot read {given}: {error.strerror}") from error
    if len(data) > most:
        raise Refused(too_large)
    text = decode_input(data, "the input")
    if len(text.encode()) > limit:
        raise Refused(too_large)
    return text


def input_is_waiting() -> bool:
    """Tell whether stdin has bytes to give, as far as that shows without taking any."""
    if sys.platform == "win32" or sys.stdin is None or sys.stdin.isatty():
        return False
    with suppress(OSError):
        return any(fcntl.ioctl(sys.stdin, termios.FIONREAD, bytes(4)))
    return False


def _read_bytes(given: str, size: int) -> bytes:
    if given == "-":
        return sys.stdin.buffer.read(size) if sys.stdin else b""
    with path(given).open("rb") as stream:
        return stream.read(size)
