"""Whose memory an event is about. A conversation can reach into worktrees and submodules."""

import os
from collections.abc import Iterable
from contextlib import suppress

from memkit.base import local
from memkit.base.checkout import HOME, Checkout, up_from
from memkit.base.errors import Refused
from memkit.base.layout import ROOT
from memkit.hosts.events import PROMPT, START, Event

_MOST_PATHS, _MOST_COMMANDS = 20, 20


def home_and_target(event: Event) -> tuple[Checkout, Checkout]:
    """Find the conversation's own checkout, and the one that this event is about.

    The first is where the agent stands, or one of the host's open folders. The second is the
    first that the call touches. Only a checkout with memory counts, if there is one.
    """
    home = _first_with_memory([event.cwd, *event.roots])
    if not home and event.moment in (START, PROMPT):
        home = _with_packages_alone(Checkout.find(event.cwd))
    target = _first_with_memory(_touched_folders(event)) or home or Checkout.find(event.cwd)
    return home or target, target


def _touched_folders(event: Event) -> list[str]:
    paths = [os.path.join(event.cwd, path) for path in event.call.paths]
    commands = event.call.commands
    for command in commands[:_MOST_COMMANDS]:
        words = [*command.operands, *command.redirects][:_MOST_PATHS]
        paths += filter(os.path.isfile, command.paths(words))
    folders = [os.path.dirname(path) for path in paths]
    if commands:
        folders.append(commands[-1].folder)
    return list(dict.fromkeys(folders))[:_MOST_PATHS]


def _first_with_memory(folders: Iterable[str]) -> Checkout | None:
    for folder in folders:
        checkout = _with_memory(folder)
        if checkout:
            return checkout
    return None


def _with_memory(folder: str) -> Checkout | None:
    """Find the checkout whose memory covers a folder, which need not exist yet."""
    way_up = [path for path in up_from(os.path.realpath(folder)) if os.path.isdir(path)]
    checkout = Checkout.find(way_up[0] if way_up else folder)
    if checkout.has(HOME):
        return checkout
    for package in way_up:
        if package == checkout.location:
            break
        has_a_store = os.path.lexists(os.path.join(package, HOME))
        if has_a_store and _with_packages_alone(checkout, checkout.folder(package)):
            return checkout
    return checkout.outer_with_memory()


def _with_packages_alone(checkout: Checkout, folder: str = "") -> Checkout | None:
    """Accept a new clone that has stores only in packages. It gets `local/`, which git ignores."""
    from memkit.store import stores  # noqa: PLC0415 - Most checkouts have `.meowkit`.

    with suppress(OSError, Refused):
        if stores.known(checkout, [folder]) != [ROOT]:
            local.make_folder(checkout)
            return checkout
    return None
