"""`memkit recall WORDS` into a pipe, which is how agents search. It does without click.

Loading click is a fifth of a recall. Anything else, and any failure, is left to `cli/reading.py`.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from memkit.base.checkout import from_os
from memkit.base.errors import Refused
from memkit.base.text import one_line, printable
from memkit.learning import mentions
from memkit.recall.query import Question, recall
from memkit.store.project import Project


def answer(arguments: Sequence[str]) -> bool:
    """Search and print. Return False, having printed nothing, if that is not this module's job."""
    words = [from_os(word) for word in arguments if word != "--json"]
    if not words or any(word.startswith("-") for word in words):
        return False
    try:
        project = Project.find()
        question = Question(" ".join(words), folder=project.folder("."))
        found = mentions.with_skills(project, question, recall(project, question))
    except (Refused, OSError):
        return False
    remark = ""
    if "--json" in arguments:
        result = json.dumps(found.as_json(), indent=2) + "\n"
    else:
        result = mentions.with_entries_as_text(found)
        remark = found.remark(question.limit)
    with suppress(BrokenPipeError):  # As `| head` expects.
        _say(f"warning: {one_line(warning)}" for warning in found.warnings)
        print(result, end="", flush=True)
        _say([remark] if remark else [])
    return True


def _say(messages: Iterable[str]) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr, flush=True)
