"""What a hook would show in a new conversation, for an author to try a trigger."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memkit.base.checkout import to_os
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.hints import matching, situations
from memkit.hints.reach import Reach
from memkit.hints.situations import MOMENTS, Situation
from memkit.ledger.citations import PathIndex
from memkit.ledger.entry import Entry
from memkit.ledger.triggers import triggers
from memkit.recall.hits import Recalled
from memkit.recall.query import Question, paths_of, within_budget
from memkit.search.vocabulary import COMMON_WORDS
from memkit.shell import cmdline
from memkit.store import cited_paths
from memkit.store.project import Project
from memkit.store.reader import Reader


def trial(
    project: Project,
    moment: str,
    question: Question,
    *,
    folder: str = "",
    render: Callable[[Recalled], str] = Recalled.as_text,
) -> Recalled:
    """Give what an agent in `folder` would get. A trial does not count as a use of an entry."""
    if question.kind or question.strict or question.changed or question.scopes or question.semantic:
        raise Refused("a hook has no kind, scope, strict, changed or semantic; leave that out")
    if question.store is not None:
        raise Refused("a hook takes its stores from the file or the folder; leave the store out")
    folder = folder or str(project.root)
    is_of_a_file = moment in ("read", "edit") and not question.files
    path = os.path.join(folder, to_os(question.query))
    if is_of_a_file and os.path.isfile(path):
        question = question._replace(query="", files=[path])
    line = list(cmdline.commands(question.query, folder)) if moment == "command" else []
    situation = _situation(project, moment, question, folder, line).at(project, folder, line)
    reach = Reach(project, situation)
    reader = Reader(project, reach.stores, reach.every_store)
    if moment == "command" and situation.is_empty:
        reader.warn("that command only looks, so it never brings a hint")
    hints = matching.find(reader, situation)
    hits = within_budget(
        matching.as_hits(project, hints[: max(question.limit, 0)]), question, render, len(hints)
    )
    return Recalled(
        hits, omitted=len(hints) - len(hits), withheld=reader.withheld, warnings=reader.warnings
    )


def _situation(
    project: Project, moment: str, question: Question, folder: str, line: list[cmdline.Command]
) -> Situation:
    text, paths = question.query, paths_of(project, question)
    if paths and moment not in ("read", "edit"):
        raise Refused("only a read or an edit has a file; leave it out")
    match moment:
        case "prompt":
            return situations.prompt(project, text, folder)
        case "read" if not text:
            return situations.read(project, paths)
        case "read":
            raise Refused("a read has no text; name the file with --file")
        case "edit":
            return situations.edit(project, paths, text)
        case "command":
            return situations.command(project, line)
        case "failure":
            return situations.output([], text, has_failed=True)
    raise Refused(f"the moment must be one of {', '.join(MOMENTS)}")


# For `init`: an event at which one of the store's entries really comes as a hint.


#: Of each kind of moment.
_MOST_TRIALS = 25
#: In characters, with room for what `init` says after it.
_FITS_A_SCREEN = 500
_COMMAND = r"(?:\./)?[a-z][\w./-]*(?: [\w./:=@+-]+)*"
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".jsonl", "rules")


class SampleEvent(NamedTuple):
    #: One of `situations.MOMENTS`.
    kind: str
    text: str = ""
    file: str = ""


class Example(NamedTuple):
    moment: SampleEvent
    #: The project's name for the folder where the agent stands.
    folder: str
    hint: Recalled


def example(project: Project, entries: Sequence[Entry]) -> Example | None:
    """Find an example. A command or a file comes before a prompt, which has to be made up."""
    files = PathIndex(project.git.visible("."))
    entries = sorted(entries, key=lambda entry: entry.kind != "gotchas")  # They show the most.
    short = [entry for entry in entries if len(entry.text) <= _FITS_A_SCREEN]
    long = [entry for entry in entries if len(entry.text) > _FITS_A_SCREEN]
    return _first(project, files, short) or _first(project, files, long)


def _first(project: Project, files: PathIndex, entries: Sequence[Entry]) -> Example | None:
    for tried in (
        ((entry, moment) for entry in entries for moment in _commands(entry)),
        ((entry, moment) for entry in entries for moment in _edits(project, files, entry)),
        ((entry, moment) for entry in entries for moment in _prompts(entry)),
    ):
        for entry, moment in islice(tried, _MOST_TRIALS):
            folder = "" if moment.file else Store.of(entry.file).package or ""
            question = Question(moment.text, files=[moment.file] if moment.file else [])
            hint = trial(project, moment.kind, question, folder=str(project.path(folder)))
            if hint.hits and hint.hits[0].entry.id == entry.id:
                return Example(moment, folder, hint)
    return None


def _commands(entry: Entry) -> Iterator[SampleEvent]:
    for item in triggers(entry.apply_when):
        text = item.strip("`")
        program, *rest = text.split() or [""]
        is_code = f"`{text}" in entry.text or any(word.startswith("-") for word in rest)
        is_known = shutil.which(program) and (is_code or program not in COMMON_WORDS)
        if re.fullmatch(_COMMAND, text) and rest and (is_code or is_known):
            yield SampleEvent("command", text)


def _edits(project: Project, files: PathIndex, entry: Entry) -> Iterator[SampleEvent]:
    """An imported entry's Source is the document that it came from, which would show nothing."""
    store = Store.of(entry.file)
    paths = [one.path for one in cited_paths.in_checkout(project, store, entry.apply_when)]
    sources = (one.path for one in cited_paths.in_checkout(project, store, entry.source))
    for path in filter(None, [*paths, *(path for path in sources if not path.endswith(_PROSE))]):
        covered = files.covered_by(path, from_root=project.has(path))
        yield from (SampleEvent("edit", file=name) for name in islice(covered, 1))


def _prompts(entry: Entry) -> Iterator[SampleEvent]:
    items = [item.strip('`"') for item in triggers(entry.apply_when)]
    for subject in dict.fromkeys([*items[:1], " and ".join(items[:2]), entry.title]):
        yield SampleEvent("prompt", f"Help me with this: {subject}")
