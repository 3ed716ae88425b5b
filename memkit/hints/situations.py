"""What an agent is doing, cut down to the part that says which lesson applies.

Most calls need no search at all, so this module loads nothing that searching needs.
"""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from memkit.base.checkout import HOME, Checkout
from memkit.hints import outputs
from memkit.shell import effects
from memkit.shell.cmdline import Command

#: "output" is from a command that shows no sign of having failed.
Kind = Literal["prompt", "read", "edit", "command", "failure", "output"]

#: Those that an author can try out.
MOMENTS = ("prompt", "read", "edit", "command", "failure")
_LONGEST_TEXT = 8_000
_MOST_PATHS, _MOST_TAGS = 20, 20
#: Tags in which hosts put their own words into a prompt.
_NOTICE_TAG = (
    r"<((?:task|system|command|local-command|bash|ide|hook|subagent|user-prompt|environment)"
    r"[-_][\w-]{1,30}|turn_aborted)(?: [^<>]*)?>"
)


class Situation(NamedTuple):
    kind: Kind
    #: The prompt, the lines that are added, a command's words, or the telling part of its output.
    text: str = ""
    #: The project's files that are read or named, and those that are changed.
    read: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    #: The commands that are about to run and that change something, or that printed the output.
    commands: tuple[Command, ...] = ()
    #: All of a command's output.
    printed: str = ""
    #: The project's name for the working folder, and for what the commands are given.
    folder: str = "."
    operands: tuple[str, ...] = ()

    def at(self, checkout: Checkout, folder: str, line: Sequence[Command] = ()) -> "Situation":
        """Place the situation. A command line may move: `cd api && make` runs in `api`."""
        paths: list[str] = []
        for command in line:
            if not effects.only_looks(command):
                folder = command.folder
                for path in command.paths(command.operands[:_MOST_PATHS]):
                    paths += _existing(path)
        return self._replace(folder=checkout.name(folder) or ".", operands=_names(checkout, paths))

    @property
    def files(self) -> tuple[str, ...]:
        return (*self.edited, *self.read)

    @property
    def is_output(self) -> bool:
        return self.kind in ("failure", "output")

    @property
    def is_empty(self) -> bool:
        is_to_run = self.commands and not self.is_output
        return not (self.text.strip() or self.files or self.printed or is_to_run)


def prompt(checkout: Checkout, text: str, folder: str) -> Situation:
    said = _ends(_without_notices(text) if "<" in text else text)
    paths = []
    for word in said.split():
        name = re.split("[:#]", word.strip("@`'\"()[],;?!").rstrip("."))[0]
        if "." in name or "/" in name:
            paths += [os.path.join(folder, name), os.path.join(checkout.location, name)]
    return Situation("prompt", said, read=_names(checkout, filter(os.path.isfile, paths)))


def _without_notices(text: str) -> str:
    """Take out the host's own notices. An unclosed tag is one only at the prompt's start."""
    rest = _ends(text, 20 * _LONGEST_TEXT).strip()
    for name in dict.fromkeys(re.findall(_NOTICE_TAG, rest)[:_MOST_TAGS]):
        before, _, inside = rest.partition(f"<{name}")
        _, closed, after = inside.rpartition(f"</{name}>")
        if closed or not before.strip():
            rest = f"{before} {after if closed else ''}"
    return rest


def read(checkout: Checkout, paths: Iterable[str]) -> Situation:
    return Situation("read", read=_names(checkout, paths))


def edit(checkout: Checkout, paths: Sequence[str], written: str) -> Situation:
    names = _names(checkout, paths)
    if paths and not names:  # A plan or a scratch file outside the project.
        return Situation("edit")
    return Situation("edit", _ends(written), edited=names)


def command(checkout: Checkout, line: Sequence[Command]) -> Situation:
    """Read a command line as all that it does: it may also read files, and edit them."""
    shown: list[str] = []
    edited: list[str] = []
    written, said = [], []
    for one in line:
        shown += filter(os.path.isfile, effects.files_shown(one))
        changed = effects.files_changed(one)
        edited += changed
        text = effects.text_written(one)
        if text and _names(checkout, changed):
            written.append(text)
        elif not effects.only_looks(one):
            said += [" ".join(effects.words(one)), effects.text_run(one)]
    commands = tuple(filter(effects.may_be_held, line))
    kind: Kind = "command"
    if not said and _names(checkout, edited):
        kind = "edit"
    elif not commands:
        kind = "read"
    return Situation(
        kind,
        text=_ends("\n".join(said + written).strip()),
        read=_names(checkout, shown),
        edited=_names(checkout, edited),
        commands=commands,
    )


def output(line: Sequence[Command], printed: str, *, has_failed: bool) -> Situation:
    """Read what a line printed. A pipe hides an exit code, so a reported error is a failure too."""
    printed = outputs.without_colours(_ends(printed, 20 * _LONGEST_TEXT))
    acting = tuple(one for one in line if not effects.only_looks(one) or effects.commits(one))
    if line and not acting:
        return _looked_at(line, printed)
    if has_failed or outputs.reports_failure(printed):
        telling = _ends(outputs.telling_lines(printed))
        return Situation("failure", telling, commands=acting, printed=printed)
    return Situation("output", commands=acting, printed=printed)


def _looked_at(line: Sequence[Command], printed: str) -> Situation:
    """Keep what a log says. Source code, a diff and memory itself only mention an error."""
    if any(map(effects.shows_memory, line)):
        return Situation("output")
    if any(map(effects.shows_a_log, line)):
        return Situation("output", printed=printed)
    if any(map(effects.searches, line)):
        return Situation("output")
    return Situation("output", printed=outputs.reported_lines(printed))


def _existing(path: str) -> list[str]:
    """Give a path that exists, or the first few that the shell would put in place of a `*`."""
    if "*" in path and " " not in os.path.basename(path):
        import glob  # noqa: PLC0415 - Few commands have one.

        return list(islice(glob.iglob(path), _MOST_PATHS))
    return [path] if os.path.exists(path) else []


def _names(checkout: Checkout, paths: Iterable[str]) -> tuple[str, ...]:
    """Give the project's names for those paths that lie in it, apart from memkit's own."""
    names = []
    for name in dict.fromkeys(map(checkout.name, paths)):
        if name and name != "." and HOME not in name.split("/"):
            names.append(name)
    return tuple(names[:_MOST_PATHS])


def _ends(text: str, length: int = _LONGEST_TEXT) -> str:
    """Cut a very long text down to its start and its end."""
    return text if len(text) <= length else f"{text[: length // 2]}\n{text[-length // 2 :]}"
