"""Telling which of a file's decision records have ended, by their own word or a later record's."""

import re
from collections.abc import Callable

from memkit.importers import formats, status
from memkit.importers.lesson import Lesson

#: An objection to a status, and the status that it quotes.
_RULING = re.compile(r"(?:not in force|in force only in part) \((.*)")


def endings(file: str, text: str, beside: Callable[[], list[Lesson]]) -> list[tuple[int, str]]:
    """List the first line of each lesson, and how it has ended, or "" if it has not.

    `beside` gives the records of the file's folder that supersede others.
    """
    lessons = formats.read(file, text)
    later = superseding(lessons, beside)
    return [(one.line, _ending(status.mark_superseded(one, later))) for one in lessons]


def superseding(lessons: list[Lesson], beside: Callable[[], list[Lesson]]) -> list[Lesson]:
    """List the records that supersede others: in a log itself, or `beside` a single record."""
    if len(lessons) == 1 and lessons[0].number is not None:
        return beside()
    return [lesson for lesson in lessons if lesson.supersedes]


def successors_in(file: str, text: str) -> list[Lesson]:
    """List the records of a file that supersede others."""
    if not status.SUPERSEDES.search(text):
        return []
    return [lesson for lesson in formats.read(file, text) if lesson.supersedes]


def _ending(lesson: Lesson) -> str:
    """Leave out a record that is only proposed, which a person has chosen to import."""
    ruling = _RULING.search(lesson.objection)
    has_ended = ruling and status.tells_an_end(ruling[1])
    return lesson.objection if has_ended or lesson.objection.endswith("struck through") else ""
