"""A file with front matter that tells one lesson."""

from collections.abc import Iterator

from memkit.importers.lessons import Lesson
from memkit.importers.source import Source
from memkit.ledger import dates

_TELLING_SECTIONS = ("problem", "symptom", "cause", "solution", "fix", "resolution", "guidance")


def read(source: Source) -> Iterator[Lesson]:
    page, telling = source.header, source.under(*_TELLING_SECTIONS)
    if not page or not source.title or (not telling and len(source.blocks) > 2):
        return
    why = " ".join(block.text for block in telling or source.blocks) or page.text("description")
    keywords = [item for key in ("applies_when", "tags", "keywords") for item in page.items(key)]
    is_decision = "decision" in page.text("type") + page.text("category")
    day = dates.read(page.text("date"))
    kind = "decisions" if is_decision else "gotchas"
    yield Lesson(1, why, kind, source.title, tuple(keywords), day.isoformat() if day else "")
