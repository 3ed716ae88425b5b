"""The formats that `import` reads. Each gives nothing for a file that is not in it."""

from memkit.importers import decision_record, lesson_file, mulch, rules
from memkit.importers.lessons import Lesson
from memkit.importers.source import Source

#: The first that finds a lesson takes the file.
FORMATS = (mulch.read, decision_record.read, lesson_file.read, rules.read)


def lessons(source: Source) -> list[Lesson]:
    return next(filter(None, (list(read(source)) for read in FORMATS)), [])
