"""The one renderer: results on stdout, messages and questions on stderr.

On a terminal, text is fitted to the width, coloured and paged. A pipe gets each line whole, for
grep. Everything is made printable first, so that stored text cannot drive a terminal.
"""

import io
import json
import math
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from memkit.base.text import lines, one_line, printable
from memkit.guard.screen import Screened
from memkit.ledger import fences

#: Keys of `click.Context.meta`: whether --json was given, and how a command's refusals begin.
WANTS_JSON, FAILURE_PREFIX = "memkit.json", "memkit.failure"

_NARROWEST = 40
#: What `cut` leaves of a text, however long its neighbours are.
_SHORTEST = 12
#: What `wrap` keeps on one row, so that it can be copied.
_UNBROKEN = "`[^`]+`|<!-- .*? -->"
_GLUE = "\N{NO-BREAK SPACE}"


# Results


def result(
    text: str = "",
    *,
    indent: int = 2,
    fg: str | None = None,
    bold: bool = False,
    dim: bool = False,
) -> None:
    """Print text. On a terminal, a long line goes on in rows that are indented by `indent`."""
    verbatim(_wrapped(text, indent), fg=fg, bold=bold, dim=dim)


def verbatim(text: str, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> None:
    """Print text with its lines whole, because it is to be copied or read by a program."""
    click.echo(_styled(text, fg=fg, bold=bold, dim=dim))


def row(before: str, text: str, after: str = "", *, fg: str | None = None) -> None:
    """Print one row of a listing. On a terminal, `text` loses its end if the row would not fit."""
    verbatim(cut(before, text, after), fg=fg)


def cells(*coloured: tuple[str, str | None]) -> None:
    """Print one row of short texts, each in its own colour. Empty ones are left out."""
    click.echo("  ".join(_styled(text, fg=colour) for text, colour in coloured if text).rstrip())


def entry(shown: Screened, terms: frozenset[str] = frozenset(), label: str = "") -> None:
    """Print an entry under its id and place, and pick out the words that matched `terms`."""
    result(label or shown.label, fg="cyan")
    click.echo(_highlighted(_wrapped(shown.heading.strip(), 3), terms, bold=True))
    body = shown.text.removeprefix(shown.heading).rstrip()
    if body:
        click.echo(_highlighted(_wrapped_outside_code(body), terms))


def as_json(value: Mapping[str, object]) -> None:
    click.echo(json_text(value))


def json_text(value: Mapping[str, object]) -> str:
    # Escaping all but ASCII keeps control characters out, and suits every reader's codec.
    return json.dumps(value, indent=2)


def record(value: Mapping[str, Any], form: str, wants_json: bool) -> None:
    """Print one result and its warnings, as JSON or by a `str.format` pattern over its keys."""
    warnings(value.get("warnings", ()))
    if wants_json:
        as_json(value)
    else:
        verbatim(_filled(form, value))


def table(value: Mapping[str, Any], key: str, form: str, wants_json: bool, indent: int = 4) -> None:
    """Print a result like `record`, but with a line for each item of the list under `key`."""
    warnings(value.get("warnings", ()))
    if wants_json:
        as_json(value)
    elif not value[key]:
        message(f"no {key}")
    else:
        with paged():
            for item in value[key]:
                result(_filled(form, item), indent=indent)


@contextmanager
def paged() -> Iterator[None]:
    """Send what the block prints to stdout through the pager, if the terminal cannot hold it."""
    pager = os.environ.get("PAGER", "less").strip()
    if not is_terminal() or pager in ("", "cat"):
        yield
        return
    with redirect_stdout(_HeldTerminal()) as held:
        yield
    text = held.getvalue()
    if _fits_one_screen(text):
        click.echo(text, nl=False)
        return
    # As in git: the text keeps its colours and stays on the screen, and PAGER may be a pipeline.
    os.environ.setdefault("LESS", "FRX")
    if re.search("[|&;<>$`~=]", pager) and sys.platform != "win32":
        os.environ["PAGER"] = shlex.join(["sh", "-c", pager])
    click.echo_via_pager(text.removesuffix("\n"), color=True)


# Messages


def message(text: str, *, fg: str | None = None, dim: bool = False) -> None:
    click.echo(_styled(fitted(printable(text)), fg=fg, dim=dim), err=True)


def warnings(texts: Iterable[str]) -> None:
    for text in texts:
        message(f"warning: {one_line(text)}")


def failure(context: click.Context, reason: str, **details: str) -> None:
    """Say why the command failed, and say it in JSON too if that is wanted."""
    message(f"{context.meta.get(FAILURE_PREFIX, 'error')}: {one_line(reason)}")
    if context.meta.get(WANTS_JSON):
        as_json({"ok": False, "error": reason, **details})


def exit_unless(ok: bool) -> None:
    if not ok:
        click.get_current_context().exit(1)


def progress(items: list[str], label: str, *, hidden: bool = False) -> Iterator[str]:
    """Yield the items, and show a bar as they are used up."""
    with click.progressbar(items, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield from bar


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Give a way to say what is going on, in one line of a terminal that is wiped at the end."""

    def say(text: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r{text:{_NARROWEST}}\r", nl=False, err=True)

    try:
        yield say
    finally:
        say("")


# Questions


def ask(question: str) -> str:
    """Read one line from the terminal. It may be empty."""
    prompt = fitted(f"{question}:")
    answer: str = click.prompt(prompt, default="", show_default=False, prompt_suffix=" ", err=True)
    return answer.strip()


def confirm(question: str, *, default: bool = False) -> bool:
    """Ask until the answer is yes or no. Enter gives the default."""
    prompt = fitted(f"{question} [{'Y/n' if default else 'y/N'}]:")
    return click.confirm(prompt, default=default, show_default=False, prompt_suffix=" ", err=True)


# Fitting text to the terminal


def is_terminal() -> bool:
    """Tell whether a person reads stdout."""
    return sys.stdout is not None and sys.stdout.isatty()


def width() -> int:
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def columns(text: str) -> int:
    """Measure text: two columns for a wide character, and none for an accent or a colour."""
    if text.isascii() and text.isprintable():
        return len(text)
    import wcwidth  # noqa: PLC0415 - it costs half as much as click, and a pipe does without

    return wcwidth.width(text)


def cut(before: str, text: str, after: str = "") -> str:
    """Join the three. On a terminal, `text` loses its end if the row would not fit."""
    if not is_terminal():
        return before + text + after
    before, text, after = (printable(part).replace("\t", " ") for part in (before, text, after))
    room = max(width() - columns(before + after), _SHORTEST)
    if columns(text) > room:
        text = text[: 4 * room]  # Accents take no room.
        while columns(text) >= room:
            text = text[:-1]
        text = f"{text.rstrip()}…"
    return before + text + after


def wrap(text: str, size: int, indent: int = 0) -> list[str]:
    """Break text into rows of `size` columns. A path or a `command` stays whole."""
    rows = []
    for line in printable(text).split("\n"):
        if line.isascii() and line.isprintable() and len(line) <= size:
            rows.append(line.rstrip())
        else:
            rows += _wrap_line(line, size, indent)
    return rows


def fitted(text: str, label: str = "") -> str:
    """Wrap a message that will follow `label`, if stderr is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        return text
    return "\n".join(wrap(label + text, width(), indent=2)).removeprefix(label)


def _wrap_line(line: str, size: int, indent: int) -> list[str]:
    import wcwidth  # noqa: PLC0415 - it costs half as much as click, and a pipe does without

    def glue(code: re.Match[str]) -> str:
        fits = indent + columns(code[0]) < size
        return code[0].replace(" ", _GLUE) if fits else code[0]

    rows = wcwidth.wrap(
        re.sub(_UNBROKEN, glue, line),
        size,
        subsequent_indent=" " * indent,
        break_long_words=columns(line) > len(line),  # Chinese has no spaces to break at.
        break_on_hyphens=False,
    )
    return [text.replace(_GLUE, " ") for text in rows] or [""]


def _wrapped(text: str, indent: int) -> str:
    return "\n".join(wrap(text, width(), indent)) if is_terminal() else text


def _wrapped_outside_code(text: str) -> str:
    """Wrap the prose. Fenced code keeps its lines, so that it can be copied."""
    if not is_terminal():
        return text
    rows = [line.rstrip("\r\n") for line in lines(text)]
    code = fences.find(rows).inside
    for number, line in enumerate(rows):
        if number not in code:
            rows[number] = _wrapped(line, 2)
    return "\n".join(rows)


def _fits_one_screen(text: str) -> bool:
    room = shutil.get_terminal_size().lines - 1
    for line in text.removesuffix("\n").split("\n"):
        room -= max(math.ceil(columns(line) / width()), 1)
        if room < 0:
            return False
    return True


class _HeldTerminal(io.StringIO):
    """Stands in for the terminal, so that what is printed keeps its colours and its width."""

    def isatty(self) -> bool:
        return True


def _in_colour() -> bool:
    unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not unwanted and is_terminal()


def _styled(text: str, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """Make text printable, and colour it if stdout is a terminal that wants that."""
    if (fg or bold or dim) and _in_colour():
        return click.style(printable(text), fg=fg, bold=bold or None, dim=dim or None)
    return printable(text)


def _highlighted(text: str, terms: frozenset[str], *, bold: bool = False) -> str:
    if not terms or not _in_colour():
        return _styled(text, bold=bold)
    from memkit.search import words  # noqa: PLC0415 - the stemmer is for searches only

    pieces = []
    for piece in re.split(r"([\w+#-]+)", text):
        if all(terms.isdisjoint(found) for found in words.terms(piece)):
            pieces.append(_styled(piece, bold=bold))
        else:
            pieces.append(_styled(piece, fg="yellow", bold=True))
    return "".join(pieces)


def _filled(form: str, value: Mapping[str, Any]) -> str:
    fields = dict(value)
    for key, field in value.items():
        if isinstance(field, list):
            fields[key] = ", ".join(map(str, field))
    return form.format_map(fields).rstrip()
