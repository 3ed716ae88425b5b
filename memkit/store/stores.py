"""Finding the stores that a checkout has, and reading a path as one of them means it."""

import json
import os
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress

from memkit.base import files, local
from memkit.base.checkout import HOME, MEMORY, SHARED, Checkout
from memkit.base.errors import GitFailed
from memkit.base.layout import ROOT, Store

_MADE_HERE = "new-stores"
_LARGE_INDEX_BYTES = 1024 * 1024


def is_memory_file(name: str) -> bool:
    """Tell whether a file is one of the two that make up some store."""
    return name in Store.of(name).files


def holding(names: Iterable[str]) -> list[Store]:
    """List the stores that hold these files. The root's comes first, even if it holds none."""
    return in_order(map(Store.of, names))


def every(checkout: Checkout) -> list[Store]:
    """List the root's store, the packages' by name, and the shared ones. This runs git."""
    return [ROOT, *packages(checkout), *shared(checkout)]


def known(checkout: Checkout, places: Iterable[str] = ()) -> list[Store]:
    """Do as `every`, but walk no tree.

    Of the stores that git does not track, this has those above `places`, and those that memkit
    itself has made here.
    """
    found = [ROOT, *_tracked(checkout)]
    untracked = set(_made_here(checkout))
    for place in places:
        untracked.update(above(checkout, place))
    if not untracked.issubset(found):
        found = in_order([*found, *untracked])
    return found + shared(checkout)


def in_reach(checkout: Checkout, places: Iterable[str] = ()) -> list[Store]:
    """Do as `every`, or in a large repository, where a walk would be most of the time, `known`."""
    return known(checkout, places) if is_large(checkout) else every(checkout)


def in_order(found: Iterable[Store]) -> list[Store]:
    """Sort stores: the root's, even if it is not among them, then the packages', then shared."""
    others = set(found) - {ROOT}
    return [ROOT, *sorted(others, key=lambda store: (store.read_only, store.package, store))]


def is_large(checkout: Checkout) -> bool:
    """Tell whether git tracks so many files, some 10,000, that a walk would slow a search."""
    index = checkout.gits_index()
    return os.path.isfile(index) and os.path.getsize(index) > _LARGE_INDEX_BYTES


def record_new(checkout: Checkout, store: Store) -> None:
    local.Log(checkout, _MADE_HERE).append(json.dumps(store.package))


def _made_here(checkout: Checkout) -> list[Store]:
    found = []
    for line in set(local.Log(checkout, _MADE_HERE).lines()):
        with suppress(ValueError, AttributeError):
            package = json.loads(line)
            if package in folders_down_to(checkout, package):
                found.append(Store.at(package))
    found = [store for store in found if checkout.has(store.folder)]
    return _not_ignored(checkout, found)


def _tracked(checkout: Checkout) -> list[Store]:
    def ask() -> list[str]:
        names = checkout.git.tracked(f"*/{MEMORY}/*")
        return [store.folder for store in holding(names) if store.package]

    try:
        folders = local.of_gits_index(checkout, "stores", ask) if checkout.in_git else []
    except GitFailed:
        return []
    return [Store(folder) for folder in folders]


def packages(checkout: Checkout) -> list[Store]:
    """List the packages' stores that are in the working tree, and that git has or would add."""
    if not checkout.in_git:
        return []
    try:
        names = checkout.git.ending_in([f"{MEMORY}/*"])
    except GitFailed:
        return []
    return [store for store in holding(names) if store.package and checkout.has(store.folder)]


def shared(checkout: Checkout) -> list[Store]:
    """List the copies of shared stores."""
    found = []
    for name in files.names_in(checkout, SHARED):
        folder = f"{SHARED}/{name}"
        if os.path.isdir(checkout.os_path(folder)):
            found.append(Store(folder))
    return found


def above(checkout: Checkout, name: str) -> list[Store]:
    """List the stores of a path and of the folders around it: nearest first, the root's last.

    This does not list the repository. Shared stores are above nothing.
    """
    on_the_way = []
    for folder in reversed(folders_down_to(checkout, name)):
        store = Store.at(folder)
        if checkout.has(store.folder):
            on_the_way.append(store)
    return [*_not_ignored(checkout, on_the_way), ROOT]


def _not_ignored(checkout: Checkout, candidates: list[Store]) -> list[Store]:
    """Do as `not_ignored`, but ask git only of those that it does not track."""
    tracked = set(_tracked(checkout)) if candidates else set()
    try:
        new = not_ignored(checkout, [store for store in candidates if store not in tracked])
    except GitFailed:
        new = []
    return [store for store in candidates if store in tracked or store in new]


def folders_down_to(checkout: Checkout, name: str) -> list[str]:
    """List the folders on the way to `name` that may have a store, outermost first.

    A submodule or a symlink ends the way.
    """
    if not checkout.in_git:
        return []
    found = []
    folder = ""
    for piece in name.split("/"):
        if piece in ("", ".", "..", ".git", HOME):
            break
        folder = posixpath.join(folder, piece)
        if checkout.has(f"{folder}/.git") or os.path.islink(checkout.os_path(folder)):
            break
        found.append(folder)
    return found


def not_ignored(checkout: Checkout, candidates: list[Store]) -> list[Store]:
    """Keep the stores of which git would commit a file."""
    names: list[str] = []
    for store in candidates:
        names += store.files
    ignored_names = ignored(checkout, names)
    return [store for store in candidates if not ignored_names.issuperset(store.files)]


def ignored(checkout: Checkout, names: Sequence[str]) -> set[str]:
    """Find the files among `names` that git would not commit.

    The ignore rules go first, since with its index git compares each name with every tracked file.
    """
    if not names:
        return set()
    git = checkout.git
    by_rules = git.ignored(names, by_rules_alone=True)
    return git.ignored(by_rules) if by_rules else set()


def path_meant(checkout: Checkout, store: Store, cited: str) -> str | None:
    """Give the checkout's name for a file, folder or glob that an entry of `store` cites.

    It is read from the store's package, unless more of it exists from the root.
    A shared entry cites another repository, so it means nothing here.
    """
    if store.package is None:
        return None
    if store.package == "":
        return cited
    in_package = posixpath.normpath(f"{store.package}/{cited}")
    return read_from(checkout, [store.package, ""], cited) or in_package


def read_from(checkout: Checkout, folders: Sequence[str], path: str) -> str | None:
    """Join `path` to the first folder in which most of it exists. Return None if none does."""
    part = path
    while part:
        for folder in folders:
            start = posixpath.normpath(posixpath.join(folder, part))
            if start.split("/")[0] != ".." and checkout.has(start):
                return posixpath.normpath(posixpath.join(folder, path))
        part = part.rpartition("/")[0]
    return None
