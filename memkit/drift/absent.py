"""Cited paths that this checkout lacks. It reads no history, so every recall can afford it."""

from contextlib import suppress

from memkit.base.checkout import Checkout
from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.ledger.citations import citations, covers
from memkit.ledger.entry import Entry


def absent(checkout: Checkout, entry: Entry) -> list[str]:
    """The paths in Source that are not in this checkout."""
    missing = [
        cited
        for cited in citations(entry.source)
        if (cited.is_plainly_a_path or cited.is_plainly_a_file) and not checkout.has(cited.path)
    ]
    if checkout.in_git and any(not cited.is_plainly_a_path for cited in missing):
        with suppress(GitFailed):  # A bare file name may be of a file in any folder.
            found = Git(checkout).ending_in(cited.path for cited in missing)
            present = [name for name in found if checkout.has(name)]
            missing = [
                cited for cited in missing if not any(covers(cited.path, n) for n in present)
            ]
    return [cited.path for cited in missing]
