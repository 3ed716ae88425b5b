"""Taking away the folders that wiring made, and no others.

git holds no empty folder, so one that was here before us is a fact about this clone alone.
"""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from memkit.base import files
from memkit.base.checkout import HOME, LOCAL, Checkout
from memkit.base.errors import Refused

_RECORD = f"{LOCAL}/empty-folders.json"


def empty_above(checkout: Checkout, names: Iterable[str]) -> set[str]:
    """The empty folders that writing these files, and taking the lock, would fill."""
    above = {folder for name in (*names, LOCAL) for folder in _above(name)}
    return {name for name in above if checkout.has(name) and not files.names_in(checkout, name)}


def remember(checkout: Checkout, empty: set[str]) -> None:
    if empty:
        files.put_local(checkout, _RECORD, json.dumps(sorted(empty | _kept(checkout))).encode())


def tidy(checkout: Checkout, deleted: Iterable[str]) -> None:
    kept = _kept(checkout)
    for name in deleted:
        with suppress(OSError):  # The first folder that holds something ends the climb.
            for folder in _above(name):
                if folder in kept:
                    break
                checkout.path(folder).rmdir()


def leave(checkout: Checkout) -> None:
    """After an undo, take away a `.meowkit` that only ever served the wiring."""
    kept = _kept(checkout)
    is_spent = not any(files.names_in(checkout, folder) for folder in kept - {HOME})
    held = {f"{LOCAL}/{name}" for name in files.names_in(checkout, LOCAL)}
    is_bare = held <= {_RECORD, f"{LOCAL}/.gitignore", f"{LOCAL}/lock"}
    if is_spent and is_bare and files.names_in(checkout, HOME) == ["local"]:
        shutil.rmtree(checkout.path(LOCAL if HOME in kept else HOME), ignore_errors=True)


def _kept(checkout: Checkout) -> set[str]:
    with suppress(Refused, ValueError, TypeError):
        return set(map(str, json.loads(files.read(checkout, _RECORD) or "[]")))
    return set()


def _above(name: str) -> list[str]:
    """Nearest first. A file outside the project has none that are ours to touch."""
    path = PurePosixPath(name)
    return [] if path.is_absolute() or ":" in name else [str(up) for up in path.parents[:-1]]
