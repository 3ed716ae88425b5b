"""Cited paths that this checkout lacks. It reads no history, so every recall can afford it."""

from contextlib import suppress

from memkit.base.checkout import Checkout
from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.ledger.citations import covers
from memkit.ledger.entry import Entry
from memkit.store.cited import as_stored
from memkit.store.stores import Store, path_meant


def absent(checkout: Checkout, entry: Entry) -> list[str]:
    """The paths in Source that are not in this checkout."""
    store = Store.of(entry.file)
    missing = {
        cited: name
        for cited in as_stored(store, entry.source)
        if cited.is_plainly_a_path or cited.is_plainly_a_file
        if (name := path_meant(checkout, store, cited.path)) and not checkout.has(name)
    }
    if checkout.in_git and any(not cited.is_plainly_a_path for cited in missing):
        with suppress(GitFailed):  # A bare file name may be of a file in any folder.
            found = Git(checkout).ending_in(cited.path for cited in missing)
            present = [name for name in found if store.spans(name) and checkout.has(name)]
            return [
                name
                for cited, name in missing.items()
                if not any(covers(cited.path, other) for other in present)
            ]
    return list(missing.values())
