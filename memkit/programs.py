"""Finding a program without ever taking it from the current folder, which a clone controls."""

from __future__ import annotations

import errno
import os


def folders() -> list[str]:
    """PATH without its empty and relative items."""
    items = (item.strip('"') for item in os.get_exec_path())
    return [item for item in items if os.path.isabs(item)]


def locate(name: str) -> str:
    """A full path. Given a bare name, Windows and `shutil.which` try the current folder first."""
    for folder in folders():
        path = os.path.join(folder, f"{name}.exe" if os.name == "nt" else name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
