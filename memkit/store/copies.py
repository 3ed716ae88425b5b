"""The copies of shared stores: their hash, what is wrong with one, and what is set aside."""

from collections.abc import Iterator, Mapping

from memkit.base.text import digest, normalised
from memkit.guard.findings import Finding
from memkit.guard.screen import Screen
from memkit.ledger.entry import KINDS, Document
from memkit.store import faults


def content_hash(texts: Mapping[str, str]) -> str:
    """Of the text of each kind. What a checkout or an editor does to line ends does not count."""
    return "sha256:" + digest("\0".join(_lines_of(texts.get(kind, "")) for kind in KINDS))


def _lines_of(text: str) -> str:
    rows = (row.rstrip(" \t") for row in normalised(text).split("\n"))
    return "".join(f"{row}\n" for row in rows if row)


def findings(document: Document, screen: Screen) -> Iterator[Finding]:
    """What keeps a file from being shared. Its length and its form are its owners' business."""
    found = (*screen.in_document(document), *faults.conflicts(document), *faults.form(document))
    return (item for item in found if item.level == "error")
