"""Finding what a user means by a name.

An entry is named by its id, the start of its id, its title, or file:line. A store is named by its
folder, or is the nearest to where the user stands.
"""

from collections import defaultdict
from collections.abc import Iterable

from memkit.base import checkout, layout, tracking
from memkit.base.checkout import HOME, MEMORY, to_os
from memkit.base.errors import Refused
from memkit.base.layout import ROOT, Store
from memkit.base.text import quoted_path
from memkit.guard.screen import shown_name
from memkit.ledger.entry import Entry, fold
from memkit.store import stores
from memkit.store.project import Project
from memkit.store.successors import Successors, in_words

_MOST_CHOICES = 5


class Replaced(Refused):
    """The name belongs to an entry that has gone, and that others replace."""

    def __init__(self, successors: list[Entry]) -> None:
        super().__init__(f"that entry {in_words(successors)}; change that one")
        self.successors = successors


class Lookup:
    """Some entries, by name. An exact name always beats an abbreviation."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            for name in {entry.id, fold(entry.title), fold(entry.place)} - {""}:
                self._by_name[name].append(entry)

    def exact(self, name: str) -> list[Entry]:
        """List the entries that have this id, title or place."""
        return self._by_name.get(fold(name), [])

    def fitting(self, name: str) -> list[Entry]:
        """List the entries that have this name, or else those whose name it abbreviates."""
        wanted = fold(name)
        if not wanted or wanted in self._by_name:
            return self.exact(name)
        found = []
        for entry in self._entries:
            is_end_of_place = ":" in wanted and fold(entry.place).endswith(f"/{wanted}")
            if is_end_of_place or entry.id.startswith(wanted):
                found.append(entry)
        return found

    def find(self, name: str) -> Entry:
        """Give the one entry that a name fits. Refuse if it fits none, or several."""
        return only_one(self.fitting(name))


def only_one(found: list[Entry]) -> Entry:
    """Give the only entry that a look-up found. Refuse if it found none, or several."""
    if not found:
        raise Refused(
            "no entry has that id or title; `memkit recall WORDS` searches, and `memkit log ID`"
            " finds one that was removed or retitled"
        )
    if len(found) > 1:
        choices = ", ".join(_describe_choice(entry) for entry in found[:_MOST_CHOICES])
        raise Refused(f"that is ambiguous: it fits {choices}; give a whole id, or a file:line")
    return found[0]


def find_stored(project: Project, name: str, *, near: Store, anywhere: bool = True) -> Entry:
    """Find an entry in the store `near`, or else in any store if `anywhere` is true."""
    contents = project.load([near])
    if anywhere and not Lookup(contents.entries).exact(name):
        contents = project.load()
    found = Lookup(contents.entries).fitting(name)
    if not found:
        tracking.require_present(project, near.files)
        successors = Successors(contents.texts).of_name(name)
        if successors:
            raise Replaced(successors)
    return only_one(found)


def find_to_change(project: Project, name: str, *, near: Store, anywhere: bool = True) -> Entry:
    """Do as `find_stored`, but refuse an entry of a shared store."""
    entry = find_stored(project, name, near=near, anywhere=anywhere)
    Store.of(entry.file).require_writable()
    return entry


def stores_to_read(project: Project, folder: str, given: str | None) -> list[Store] | None:
    """Choose the stores for a `Reader`: the one that `given` names, or None for all."""
    if given is None:
        return None
    store = _store_named(project, folder, given)
    existing = stores.shared(project) + stores.above(project, store.package or "")
    if store not in existing:
        tracking.require_present(project, store.files)
        raise Refused(f"{given} has no store; `memkit stats` lists those that there are")
    return [store]


def store_to_write(project: Project, folder: str, given: str | None) -> Store:
    """Choose the store that `given` names, which may be new, or else the nearest to `folder`."""
    if given is None:
        return _nearest_store(project, folder)
    store = _store_named(project, folder, given)
    store.require_writable()
    if store != ROOT:
        _require_findable(project, store)
    return store


def _describe_choice(entry: Entry) -> str:
    """Describe an entry by its place. One from history has no line."""
    file = shown_name(entry.file)
    return f"{entry.id} ({file}:{entry.line})" if entry.line else f"{entry.id} ({file})"


def _nearest_store(project: Project, folder: str) -> Store:
    """Find the nearest store above a folder. Refuse if a sparse checkout hides a nearer one."""
    nearest = stores.above(project, folder)[0]
    nearer = []
    for package in stores.folders_down_to(project, folder):
        if len(package) > len(nearest.package or ""):
            nearer.append(Store.at(package).folder)
    tracking.require_not_sparse(project, nearer)
    return nearest


def _require_findable(project: Project, store: Store) -> None:
    """Refuse a package's store that no reader would find."""
    package = store.folder.removesuffix(f"/{MEMORY}")
    if not project.in_git:
        raise Refused("a folder can have a store of its own only in git; run `git init`")
    if package not in stores.folders_down_to(project, package):
        raise Refused(
            f"{package} is in a submodule, in {HOME} or in .git, so it cannot have a store of this"
            " repository; for a submodule's own, use `memkit -C`"
        )
    if project.has(package) and not project.path(package).is_dir():
        raise Refused(f"{package} is a file; give --store a folder")
    if not stores.not_ignored(project, [store]):
        raise Refused(
            f"git ignores {store.folder}, so nothing would read it;"
            f" `git check-ignore -v {quoted_path(store.files[0])}` shows the rule"
        )


def _store_named(project: Project, folder: str, given: str) -> Store:
    """Read `given` as a shared store's name, or else as a path from `folder`.

    A path that exists only from the root is read from there.
    """
    if given.startswith(layout.SHARED_PREFIX):
        for store in stores.shared(project):
            if store.name == given.rstrip("/"):
                return store
    path = to_os(given.replace("\0", ""))
    name = checkout.real_name(project, project.path(folder) / path)
    if name is None:
        raise Refused("that store is outside the project; give a folder inside it")
    from_root = checkout.real_name(project, path)
    if from_root and not project.has(name) and project.has(from_root):
        name = from_root
    if name in (".", HOME) or layout.store_folder(name):
        return Store.of(name)
    return Store.at(name.removesuffix(f"/{HOME}"))
