"""Whose memory an event is about. A conversation can reach into worktrees and submodules."""

import os
from collections.abc import Iterator

from memkit.base import shell
from memkit.base.checkout import HOME, Checkout
from memkit.hosts.events import Event

_MOST_PATHS = 20


def of_conversation(event: Event) -> Checkout:
    """Where the agent stands, or else the first of the host's open folders that has memory."""
    found = (_with_memory(folder) for folder in (event.cwd, *event.roots))
    return next(filter(None, found), None) or Checkout.find(event.cwd)


def of_call(event: Event) -> Checkout | None:
    """The first project with memory that the call touches."""
    folders = list(dict.fromkeys(_touched_folders(event)))[:_MOST_PATHS]
    return next(filter(None, map(_with_memory, folders)), None)


def _touched_folders(event: Event) -> Iterator[str]:
    call = event.call
    yield from (os.path.dirname(os.path.join(event.cwd, path)) for path in call.paths)
    start = os.path.join(event.cwd, call.folder)
    commands = list(shell.commands(call.command, start)) if call.command else []
    for command in commands[:_MOST_PATHS]:
        named = command.paths([*command.operands, *command.redirects][:_MOST_PATHS])
        yield from map(os.path.dirname, filter(os.path.isfile, named))
    yield from (command.folder for command in commands[-1:])


def _with_memory(folder: str) -> Checkout | None:
    """The folder need not exist yet. A submodule with no memory of its own has the outer one."""
    folder = os.path.abspath(folder)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    checkout = Checkout.find(folder)
    return checkout if checkout.has(HOME) else checkout.outer_with_memory()
