"""The entries that apply at a moment, and the text in which an agent gets them."""

import os
import re
from itertools import islice

from memkit.base.shell import Command
from memkit.base.text import fenced
from memkit.hooks.conversation import Conversation
from memkit.hosts import events
from memkit.hosts.events import Event
from memkit.ledger.entry import Entry
from memkit.recall.closeness import closeness
from memkit.recall.query import Hit, Question, Recalled, matches, select
from memkit.search.query import literal
from memkit.store.reader import DATA_LABEL, Reader

_HINT = Question(limit=3, budget=500)
_LONGEST_QUERY = 20_000
_LONGEST_TRIGGER = 4


def for_text(reader: Reader, text: str) -> list[Entry]:
    """Never by meaning: loading a model would stall every prompt."""
    question = Question(_as_query(text), strict=True, semantic=False)
    return [hit.entry for hit in matches(reader, question)]


def skills_for(reader: Reader, text: str) -> list[str]:
    from memkit.learning.offers import for_problem

    return [offer.skill.name for offer in for_problem(reader, _as_query(text))]


def _as_query(text: str) -> str:
    """Of a very long text, the start and the end."""
    if len(text) > _LONGEST_QUERY:
        text = f"{text[: _LONGEST_QUERY // 2]}\n{text[-_LONGEST_QUERY // 2 :]}"
    return literal(text)


def for_call(reader: Reader, event: Event, commands: list[Command]) -> list[Entry]:
    named = [os.path.join(event.cwd, path) for path in event.call.paths]
    operands = (path for c in commands for path in c.paths([*c.operands, *c.redirects])[:20])
    named += [path for path in operands if event.call.kind == events.SHELL and os.path.isfile(path)]
    names = [name for path in named if (name := reader.checkout.name(path))]
    run = [c for c in commands if c.program not in ("memkit", "mewkit", "cd")]
    line = " ".join(word for command in run for word in (command.program, *command.arguments))
    used = _words(line) if run else set()

    def rank(entries: list[Entry]) -> list[Hit]:
        hits = (Hit(e, closeness(reader.checkout, e, names) + _triggered(e, used)) for e in entries)
        return sorted((hit for hit in hits if hit.score), key=lambda hit: -hit.score)

    return [hit.entry for hit in reader.matching(rank)]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[\w+]+", text.lower())}


def _triggered(entry: Entry, used: set[str]) -> float:
    """Whether a command holds all of one keyword, or one backticked span, of Apply when."""
    text = entry.apply_when
    if not used or used.isdisjoint(_words(text)):
        return 0
    from memkit.search.everyday import STOP_WORDS

    filler = STOP_WORDS | {"run", "running", "using", "calling"}
    sizes = [0]
    for trigger in (*re.split("[,;\n]", text), *re.findall("`([^`]+)`", text)):
        wanted = _words(" ".join(w for w in trigger.lower().split() if w not in filler))
        if wanted <= used and len(wanted) <= _LONGEST_TRIGGER:
            sizes.append(len(wanted))
    return max(sizes)


def deliver(reader: Reader, ids: list[str], conversation: Conversation) -> str:
    """The first of these entries that the conversation has not seen lately."""
    if not (unseen := conversation.unseen(ids)):
        return ""

    def in_order(entries: list[Entry]) -> list[Hit]:
        by_id = {entry.id: entry for entry in entries}
        return [Hit(by_id[name], 0) for name in unseen if name in by_id]

    fresh = reader.matching(in_order)
    chosen = select(reader, fresh, _HINT, _fenced)
    if chosen.hits:
        ours = conversation.claim([hit.entry.id for hit in chosen.hits])
        hits = [hit for hit in chosen.hits if hit.entry.id in ours]
        return _fenced(chosen._replace(hits=hits)) if hits else ""
    too_long = [hit.entry.id for hit in islice(fresh, 1)]
    return "".join(
        f"memkit: an entry applies here and is too long for a hint; `memkit show {name}` has it."
        for name in conversation.claim(too_long)
    )


def _fenced(found: Recalled) -> str:
    """In backticks, since Gemini would mangle a tag."""
    rows = [DATA_LABEL, fenced("\n\n".join(hit.as_text() for hit in found.hits), "memkit")]
    if found.omitted:
        rows.append(f"{found.omitted} more left out; `memkit recall` finds them.")
    if found.withheld:
        rows.append(f"{found.withheld} withheld by the guard.")
    return "\n".join(rows)
