"""What a path in an entry means in this checkout.

A path is read from the current folder when it is given, and stored relative to its store. It may
also start at the root, or leave out its first folders.
"""

import json
import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from memkit.base import local
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import Store
from memkit.ledger.citations import Citation, PathIndex, citations, covers, repointed
from memkit.ledger.entry import Entry
from memkit.store.project import Project
from memkit.store.stores import path_meant, read_from


class PathMeaning(NamedTuple):
    """One way to read a cited file, folder or glob."""

    #: Where it is read from: a package with a slash at the end, or "" for the root.
    folder: str
    path: str
    #: Whether it starts right there. If not, it leaves out the folders between.
    is_anchored: bool

    @property
    def name(self) -> str:
        return self.folder + self.path

    def covers(self, name: str) -> bool:
        """Tell whether it is this file of the checkout, or a folder or glob that takes it in."""
        if not name.startswith(self.folder):
            return False
        if self.is_anchored:
            return covers(self.path, name.removeprefix(self.folder), from_root=True)
        return covers(self.path, name)

    def is_the_file(self, name: str) -> bool:
        """Of a name that it covers, tell whether it means that alone."""
        return f"/{name}".endswith(f"/{self.path}")

    def among(self, index: PathIndex) -> list[str]:
        return [name for name in index.covered_by(self.path) if self.covers(name)]


def meanings(store: Store, path: str) -> list[PathMeaning]:
    """List what a path in one of our stores can mean, the likeliest first."""
    path = posixpath.normpath(path)
    folder = f"{store.package}/" if store.package else ""
    if path.split("/")[0] == "..":
        return [PathMeaning("", posixpath.normpath(folder + path), is_anchored=True)]
    found = [PathMeaning(folder, path, is_anchored=True)]
    if folder:
        found.append(PathMeaning("", path, is_anchored=True))
    return [*found, PathMeaning(folder, path, is_anchored=False)]


def meaning(project: Project, store: Store, path: str) -> PathMeaning:
    """Choose the meaning that fits the working tree."""
    meant = path_meant(project, store, path) or path
    for one in meanings(store, path):
        # What exists at the start means that alone: `README.md` is not `docs/README.md`.
        start = one.folder + one.path.partition("/")[0]
        if not one.is_anchored or (one.name == meant and project.has(start)):
            return one
    return PathMeaning("", meant, is_anchored=True)


def files_meant(index: PathIndex, store: Store, path: str) -> list[str]:
    """Choose the meaning that fits a list of files, such as a commit's, and give its files."""
    for one in meanings(store, path):
        found = one.among(index)
        if found:
            return found
    return []


def as_stored(store: Store, text: str) -> list[Citation]:
    """List what a text in this store cites here. A shared entry cites another repository."""
    if store.read_only:
        return []
    found = []
    for cited in citations(text, upward=bool(store.package)):
        if not posixpath.normpath(f"{store.package or '.'}/{cited.path}").startswith(".."):
            found.append(cited)
    return found


def in_checkout(project: Project, store: Store, text: str) -> list[Citation]:
    """Do as `as_stored`, with each path as the checkout names it."""
    found = []
    for cited in as_stored(store, text):
        name = path_meant(project, store, cited.path) if cited.path else None
        found.append(cited._replace(path=name or ""))
    return found


def absent(
    project: Project, entries: Iterable[Entry], *, may_walk: bool = True
) -> dict[Entry, list[str]]:
    """List the unmistakable paths in each entry's Source that fit nothing on disk.

    Unless it `may_walk`, a path that leaves out its first folders is sought among tracked files.
    """
    doubted = {entry: _not_in_place(project, entry) for entry in entries}
    tails = set[str]().union(*doubted.values())
    others = PathIndex(_ending_in(project, tails, may_walk=may_walk))
    found = {}
    for entry, names in doubted.items():
        paths = [path for path in names if not files_meant(others, Store.of(entry.file), path)]
        if paths and not may_walk and _is_newer_than_gits_index(project, entry.file):
            paths = [path for path in paths if "/" in path]  # git may have yet to see the file.
        found[entry] = [names[path] for path in paths]
    return found


def relative_to(project: Project, store: Store, name: str) -> str:
    """Spell a path of the checkout as an entry of `store` would."""
    package = store.package or ""
    if name.startswith(f"{package}/") and name != f"{package}/":
        return name.removeprefix(f"{package}/")
    if path_meant(project, store, name) == name:
        return name
    return posixpath.relpath(f"/{name}", f"/{package}")  # The package has one of that name too.


def for_storing(project: Project, store: Store, folder: str, source: str) -> str:
    """Respell the paths of a Source that was typed in `folder`, as `store` keeps them."""
    new_paths = {}
    for cited in citations(source, upward=True):
        if not cited.path or cited.qualified:
            continue
        name = read_from(project, [folder, store.package or "", ""], cited.path)
        respelled = relative_to(project, store, name) if name else cited.path
        if respelled != cited.path:
            new_paths[cited] = respelled
    return repointed(source, new_paths)


def globs_of(entry: Entry) -> list[str]:
    """Spell an entry's `Paths:` from the root. A glob without a slash fits at any depth."""
    package = Store.of(entry.file).package or ""
    globs = []
    for glob in entry.paths:
        glob = glob.replace("\\", "/")
        inside = glob.lstrip("/") if "/" in glob else f"**/{glob}"
        globs.append(posixpath.normpath(posixpath.join(package, inside)))
    return ["**" if glob == "." else glob for glob in globs]


def glob_around(entry: Entry, names: Sequence[str]) -> str:
    """Find the item of an entry's `Paths:` that takes in one of these files, if any does."""
    for stored, glob in zip(entry.paths, globs_of(entry), strict=True):
        if any(covers(f"{glob}/**", name, from_root=True) for name in names):
            return stored
    return ""


def applies_in(globs: Iterable[str], folder: str) -> bool:
    """Tell whether a folder lies at or under the fixed start of one of the `globs_of` an entry."""
    for glob in globs:
        start = "/".join(takewhile(lambda piece: set(piece).isdisjoint("*?{"), glob.split("/")))
        if not start or covers(start, folder, from_root=True):
            return True
    return False


def glob_for_storing(project: Project, store: Store, folder: str, typed: str) -> str:
    """Respell a glob that was typed in `folder`, as `store` keeps it."""
    glob = typed.replace("\\", "/")
    if glob.startswith("!"):
        raise Refused("a glob in Paths cannot leave files out; list those that the lesson is for")
    if os.path.isabs(glob) and project.name(glob):
        return glob_from_root(project, store, project.name(glob) or ".")
    name = read_from(project, [folder, store.package or "", ""], glob.strip("/"))
    if "/" not in glob and not (name and project.path(name).is_dir()):
        return glob
    return glob_from_root(project, store, name or posixpath.join(folder, glob.lstrip("/")))


def glob_from_root(project: Project, store: Store, glob: str) -> str:
    """Spell a glob that starts at the root as `store` keeps it."""
    inside = posixpath.relpath(posixpath.normpath(f"/root/{glob}"), f"/root/{store.package}")
    if glob.startswith("**"):
        return glob
    if inside.split("/")[0] == "..":
        raise Refused("a glob in Paths lies outside the store's folder, where its hints never come")
    if inside == ".":
        return "**"
    if project.path(glob).is_dir():
        return f"{inside}/"
    return inside if "/" in inside else f"./{inside}"


def _not_in_place(project: Project, entry: Entry) -> dict[str, str]:
    """Map each cited path that is not where it says to the name that it would have there."""
    store = Store.of(entry.file)
    found = {}
    for cited in as_stored(store, entry.source):
        name = path_meant(project, store, cited.path) if cited.is_unmistakable else None
        if name and not project.has(name):
            found[cited.path] = name
    return found


def _ending_in(project: Project, tails: Collection[str], *, may_walk: bool) -> list[str]:
    """List the files on disk whose path, or whose folder's path, ends in one of `tails`."""
    if not tails or not project.in_git:
        return []
    try:
        names = project.git.ending_in(_patterns(tails)) if may_walk else _tracked(project, tails)
    except GitFailed:
        return []
    return [name for name in names if project.has(name)]


def _tracked(project: Project, tails: Collection[str]) -> list[str]:
    """List the tracked files for these tails, and for all that were asked of this index before."""
    cache = local.for_gits_index(project)
    asked, names = json.loads(cache.get("endings") or b"[[], []]")
    new = set(tails).difference(asked)
    if new:
        names += project.git.tracked(*(f"*/{pattern}" for pattern in _patterns(new)))
        cache.put("endings", json.dumps([[*asked, *new], names]).encode())
    return list(names)


def _patterns(tails: Iterable[str]) -> list[str]:
    patterns = []
    for tail in tails:
        pattern = tail.replace("[", "[[]")  # As in `app/[id]/`.
        patterns += [pattern, f"{pattern}/*"]
    return patterns


def _is_newer_than_gits_index(project: Project, file: str) -> bool:
    try:
        index = project.gits_index()
        return os.path.getmtime(project.os_path(file)) > os.path.getmtime(index)
    except OSError:
        return project.in_git
