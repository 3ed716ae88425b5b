"""Getting the two files of another repository's store, and seeing that they are safe to keep."""

import posixpath
from typing import NamedTuple

from memkit.base import files, layout, remote
from memkit.base.errors import GitFailed, Refused, Unreadable
from memkit.base.git import Stored
from memkit.base.layout import KINDS, Store
from memkit.base.remote import Progress
from memkit.base.settings import Pin
from memkit.base.text import decode_loosely, decode_stored, listed, normalised
from memkit.guard.findings import Finding
from memkit.guard.screen import Screen, how_to_allow, redacted
from memkit.ledger import edit
from memkit.ledger.entry import Document, Entry
from memkit.ledger.parse import parse
from memkit.ledger.succession import Succession
from memkit.store import faults
from memkit.store.copies import Copy, store_named
from memkit.store.project import Project
from memkit.store.stores import is_memory_file

FETCH_SECONDS = 120


class Upstream(NamedTuple):
    commit: str
    #: By kind, with LF line endings. Empty for a file that is not there.
    texts: dict[str, str]


def fetch(project: Project, pin: Pin, seconds: float, progress: Progress | None) -> Upstream:
    """Fetch the store that a pin names, and refuse it unless it is safe to keep.

    The pin must have passed `addresses.checked`.
    """
    screen = project.screen
    try:
        found = _read(project, pin, seconds, progress)
    except GitFailed as error:
        raise Refused(f"cannot fetch {pin.name} from {pin.url}: {redacted(str(error))}") from None
    except Unreadable as error:
        raise Refused(f"{pin.name} is refused: in {pin.url}, {error}") from None
    errors = []
    for kind, text in found.texts.items():
        errors += _errors(parse(text, _store(pin).file_of(kind)), screen)
    if errors:
        origin = pin._replace(commit=found.commit).origin
        raise Refused(f"{pin.name} is refused: {origin} has {_explained(errors)}")
    return found


def _store(pin: Pin) -> Store:
    """Give the store as its own repository knows it."""
    return Store.at("" if pin.path == "." else pin.path)


def _read(project: Project, pin: Pin, seconds: float, progress: Progress | None) -> Upstream:
    with remote.fetched(project, pin.url, pin.ref, seconds, progress) as (git, commit):
        listing = {item.name: item for item in git.tree(commit, [])}
        wanted = _files_of_store(pin, listing)
        # An entry's successor may stand in any of the repository's stores.
        memory = [item for item in listing.values() if item.is_file and _is_its_own(item.name)]
        blobs = git.blobs([item.id for item in memory], files.MAX_FILE_BYTES)
    entries: list[Entry] = []
    for item in memory:
        text = normalised(decode_loosely(blobs[item.id] or b""))
        entries += parse(text, item.name).entries
    texts = dict.fromkeys(KINDS, "")
    for kind, item in wanted.items():
        data = blobs[item.id]
        if data is None:
            raise Unreadable(item.name, files.TOO_LARGE)
        texts[kind] = normalised(decode_stored(data, item.name))
    return Upstream(commit, _without_replaced(pin, texts, Succession(entries)))


def _files_of_store(pin: Pin, listing: dict[str, Stored]) -> dict[str, Stored]:
    """Find the store's files, by kind. Refuse if it has none, or one that is no plain file."""
    found = {}
    for kind in KINDS:
        item = listing.get(_store(pin).file_of(kind))
        if item is None:
            continue
        if not item.is_file:
            raise Unreadable(item.name, "is a symlink or a submodule, and only files are copied")
        found[kind] = item
    if not found:
        raise Refused(_no_store(pin, listing))
    return found


def _is_its_own(name: str) -> bool:
    """Tell a memory file of that repository from a copy that it has of a third."""
    return is_memory_file(name) and not Store.of(name).read_only


def _without_replaced(pin: Pin, texts: dict[str, str], at_home: Succession) -> dict[str, str]:
    """Leave out each entry that is replaced there, if the copy alone would not hide it."""
    copy = Copy(store_named(pin.name), texts)
    here = Succession(copy.entries)
    result = {}
    for kind, text in texts.items():
        document = parse(text, copy.store.file_of(kind))
        originals = parse(text, _store(pin).file_of(kind)).entries
        going = []
        for entry, original in zip(document.entries, originals, strict=True):
            if at_home.successors(original) and not here.successors(entry):
                going.append(entry)
        result[kind] = edit.remove(document, going).text if going else text
    return result


def _errors(document: Document, screen: Screen) -> list[Finding]:
    """List what makes a file unsafe to copy. Its length and any warnings are for its owners."""
    found = (*screen.in_document(document), *faults.conflicts(document), *faults.form(document))
    return [item for item in found if item.level == "error"]


def _no_store(pin: Pin, listing: dict[str, Stored]) -> str:
    stores = {Store.of(name) for name in listing if layout.store_folder(name)}
    folders = []
    for store in stores:
        if not store.read_only and any(file in listing for file in store.files):
            folders.append(redacted(store.name))
    advice = "its owners need to commit one, with `memkit note`"
    if folders:
        advice = f"the paths with a store include {listed(sorted(folders)[:5])}"
    return f"{pin.url} has no {_store(pin).folder} at {pin.ref}; {advice}"


def _explained(errors: list[Finding]) -> str:
    places = (f"{item.rule} at {posixpath.basename(item.file)}:{item.line}" for item in errors[:5])
    text = f"{listed(list(dict.fromkeys(places)))}. Ask its owners to mend it"
    unsafe = [item for item in errors if item.is_unsafe]
    return f"{text}. {how_to_allow(unsafe[:5])}" if unsafe else text
