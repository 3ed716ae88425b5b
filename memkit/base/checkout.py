"""A checkout: finding its root, naming its files, and the folders that memkit keeps in it."""

import os
from typing import TYPE_CHECKING, Self

from memkit.base.errors import Refused

if TYPE_CHECKING:
    from pathlib import Path

    from memkit.base.git import Git

HOME = ".meowkit"
MEMORY = f"{HOME}/memory"
SHARED = f"{HOME}/shared"
SKILLS = f"{HOME}/skills"
OUTCOMES = f"{HOME}/outcomes"
TASKS = f"{HOME}/tasks"
DRAFTS = f"{HOME}/drafts"
PROPOSALS = f"{HOME}/proposals"
LOCAL = f"{HOME}/local"
SETTINGS = f"{HOME}/memkit.toml"


class Checkout:
    """A checkout. Everything else names its files relative to `root`, with forward slashes.

    What a silent hook uses works on plain strings, since loading pathlib would add a tenth to it.
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        #: The root, as the system spells it.
        self.location = os.fspath(root)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Checkout) and other.location == self.location

    def __hash__(self) -> int:
        return hash(self.location)

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".") -> Self:
        """Take the nearest ancestor with `.git`, else the nearest with `.meowkit`, else `start`."""
        try:
            folder = os.path.realpath(start, strict=True)
        except OSError as error:
            raise Refused(f"cannot open {start}: {error.strerror}") from error
        if not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        searched = _up_to_a_ceiling(folder)
        for marker in (".git", HOME):
            for ancestor in searched:
                if os.path.lexists(os.path.join(ancestor, marker)):
                    return cls(ancestor)
        return cls(folder)

    @property
    def root(self) -> "Path":
        from pathlib import Path  # noqa: PLC0415 - See above.

        return Path(self.location)

    @property
    def git(self) -> "Git":
        from memkit.base.git import Git  # noqa: PLC0415 - Most hooks and searches ask git nothing.

        return Git(self)

    @property
    def in_git(self) -> bool:
        return self.has(".git")

    def git_folder(self) -> str:
        """Find `.git`, or the folder that it names in a linked worktree or a submodule."""
        path = self.os_path(".git")
        link = text_of(path)
        return self.os_path(link.removeprefix("gitdir:").strip()) if link else path

    def gits_index(self) -> str:
        return os.path.join(self.git_folder(), "index")

    def common_git_folder(self) -> str:
        """Find the folder that all the worktrees of a clone share."""
        folder = self.git_folder()
        pointer = text_of(os.path.join(folder, "commondir")).strip()
        return os.path.realpath(os.path.join(folder, to_os(pointer)))

    def head_mark(self) -> str:
        """Give a text that changes whenever HEAD may have moved. It spares a hook starting git."""
        own, common = self.git_folder(), self.common_git_folder()
        head = text_of(os.path.join(own, "HEAD"))
        branch = text_of(os.path.join(common, to_os(head.removeprefix("ref:").strip())))
        tables = [text_of(os.path.join(one, "reftable", "tables.list")) for one in (own, common)]
        others = [stamp(os.path.join(common, name)) for name in ("packed-refs", "shallow")]
        return " ".join([head, branch, *tables, *others])

    def path(self, name: str) -> "Path":
        return self.root / to_os(name)

    def os_path(self, name: str) -> str:
        """Join a name to the root. That of a git hook outside the project is absolute already."""
        return os.path.join(self.location, to_os(name))

    def has(self, name: str) -> bool:
        return os.path.lexists(self.os_path(name.rstrip("/")))

    def name(self, path: str | os.PathLike[str]) -> str | None:
        """Name `path` from the root. Return None if it lies outside."""
        given = os.path.abspath(os.path.join(self.location, path))
        return self._name_as_spelled(given) or self._name_as_spelled(os.path.realpath(given))

    def _name_as_spelled(self, path: str) -> str | None:
        start = os.path.join(self.location, "")
        if not os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(start)):
            return None
        return from_os(path[len(start) :].replace(os.sep, "/")) or "."

    def folder(self, start: str | os.PathLike[str]) -> str:
        """Name the folder in which someone stands. The root, or anywhere outside it, is ""."""
        path = os.path.realpath(start)
        name = self.name(path if os.path.isdir(path) else os.path.dirname(path))
        return "" if name is None or name == "." else name

    def outer_with_memory(self) -> Self | None:
        """Find the nearest repository that has memory, and has this one as a submodule."""
        outer = self.find(os.path.dirname(self.location))
        if outer == self or outer.name(self.location) not in _submodule_paths(outer):
            return None
        return outer if outer.has(HOME) else outer.outer_with_memory()


def real_name(checkout: Checkout, path: str | os.PathLike[str]) -> str | None:
    """Name the place that `path` leads to. If that is outside, name the link that leads there."""
    found = names(checkout, path)
    return found[0] if found else None


def names(checkout: Checkout, path: str | os.PathLike[str]) -> list[str]:
    """List the names of a path that may lead through symlinks, the real one first.

    An entry may cite any of them.
    """
    given = os.path.join(checkout.location, path).replace("\0", "")
    real = os.path.realpath(given)
    spellings = [real]
    if os.path.normpath(given) != real:
        folder, last = os.path.split(given)
        for other in (os.path.join(os.path.realpath(folder), last), given):
            # After a link, `..` is the folder above its target, and not the one above the link.
            if os.path.realpath(os.path.normpath(other)) == real:
                spellings.append(other)
    found = []
    for spelling in spellings:
        name = checkout.name(spelling)
        if name and name not in found:
            found.append(name)
    return found


def to_os(text: str) -> str:
    """Spell `text` so that the system receives UTF-8, even under an ASCII locale."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape"))


def from_os(text: str) -> str:
    """Read a file name or an argument as UTF-8, even under an ASCII locale."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def template(name: str) -> str:
    """Read a file of `templates/`, which is in the package in a wheel, and else beside it."""
    package = os.path.dirname(os.path.dirname(__file__))
    folder = os.path.join(package, "templates")
    if not os.path.isdir(folder):
        folder = os.path.join(os.path.dirname(package), "templates")
    with open(os.path.join(folder, name), encoding="utf-8") as stream:
        return stream.read()


def stamp(path: str) -> str:
    """Give a text that changes when a file is written or replaced. Return "" if there is none."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def up_from(folder: str) -> list[str]:
    """List a folder and its ancestors."""
    found = [folder]
    while os.path.dirname(found[-1]) != found[-1]:
        found.append(os.path.dirname(found[-1]))
    return found


def _up_to_a_ceiling(folder: str) -> list[str]:
    """List `folder` and its ancestors, and stop where git would stop its own search."""
    named = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    ceilings = [os.path.normcase(os.path.realpath(path)) for path in named if os.path.isabs(path)]
    found = [folder]
    for ancestor in up_from(folder)[1:]:
        if os.path.normcase(ancestor) in ceilings:
            break
        found.append(ancestor)
    return found


def _submodule_paths(checkout: Checkout) -> set[str]:
    """Collect the values in `.gitmodules`. They include the path of each submodule."""
    rows = text_of(checkout.os_path(".gitmodules")).splitlines()
    return {row.partition("=")[2].strip(' \t"') for row in rows}


def text_of(path: str) -> str:
    """Read one of git's small files. Return "" if that is no file."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as stream:
        return stream.read().decode(errors="surrogateescape")
