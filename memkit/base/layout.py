"""Stores, the folders that hold the two memory files, as far as their names alone tell."""

import posixpath
from functools import lru_cache
from typing import NamedTuple

from memkit.base.checkout import HOME, MEMORY, SHARED
from memkit.base.errors import Refused

KINDS = ("decisions", "gotchas")
ROOT_NAME = "."
SHARED_PREFIX = "shared/"
#: For git: the root's folder, each package's store, and what may stand in the place of one.
EVERYWHERE = (HOME, f"*/{HOME}", f"*/{MEMORY}", f"*/{MEMORY}/*")


class Store(NamedTuple):
    folder: str

    @classmethod
    def of(cls, file: str) -> "Store":
        """Give the store that holds a file, such as an entry's."""
        return cls(store_folder(file) or MEMORY)

    @classmethod
    def at(cls, package: str) -> "Store":
        """Give the store of a folder, whether or not it exists. "" is the root."""
        return cls(posixpath.join(package, MEMORY))

    @property
    def name(self) -> str:
        return store_name(self.folder)

    @property
    def package(self) -> str | None:
        """Name the folder that it speaks for: "" for the root, and None for a shared store."""
        return package_of(self.folder)

    @property
    def read_only(self) -> bool:
        return self.package is None

    @property
    def home(self) -> str:
        """Name the `.meowkit` that it lies in."""
        return home_of(self.folder) or HOME

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(map(self.file_of, KINDS))

    def spans(self, name: str) -> bool:
        """Tell whether a path lies in its package."""
        if self.read_only:
            return False
        return self.package == "" or name.startswith(f"{self.package}/")

    def file_of(self, kind: str) -> str:
        if kind not in KINDS:
            raise Refused("the kind must be decisions or gotchas")
        return f"{self.folder}/{kind}.md"

    def require_writable(self) -> None:
        if self.read_only:
            raise Refused(
                f"{self.name} is a read-only copy; make the change where it comes from, or have a"
                " person run `memkit shared set-aside ID` to do without an entry"
            )


ROOT = Store(MEMORY)


def kind_of(file: str) -> str:
    """Say which of `KINDS` a memory file holds."""
    return file.rpartition("/")[2].removesuffix(".md")


def home_of(name: str) -> str | None:
    """Name the `.meowkit` that `name` is or lies in, at the root or in a package."""
    package, found, _ = f"/{name}/".partition(f"/{HOME}/")
    if not found:
        return None
    return f"{package}/{HOME}".removeprefix("/")


def store_folder(file: str) -> str | None:
    """Name the folder of the store that holds `file`, or that `file` itself is."""
    if file.startswith(f"{SHARED}/"):
        name = file.removeprefix(f"{SHARED}/").partition("/")[0]
        return f"{SHARED}/{name}"
    package, found, rest = f"/{file}/".partition(f"/{HOME}/")
    if found and f"{HOME}/{rest}".startswith(f"{MEMORY}/"):
        return f"{package}/{MEMORY}".removeprefix("/")
    return None


@lru_cache(4096)
def package_of(file: str) -> str | None:
    """Name the folder that a file's store speaks for: "" for the root, None for a shared store."""
    folder = store_folder(file) or MEMORY
    if folder.startswith(f"{SHARED}/"):
        return None
    return folder.removesuffix(MEMORY).removesuffix("/")


def store_name(file: str) -> str:
    """Name a file's store as a user does: `.`, a package's folder, or `shared/NAME`."""
    package = package_of(file)
    if package is None:
        return SHARED_PREFIX + file.split("/")[2]
    if package.startswith(SHARED_PREFIX):  # This package must not pass for a shared store.
        return f"./{package}"
    return package or ROOT_NAME
