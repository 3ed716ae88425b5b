"""Putting hints into words for one conversation: each once, and never at length."""

from collections.abc import Sequence
from contextlib import suppress

from memkit.base.checkout import MEMORY
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import fenced, tokens
from memkit.drift.remembered import HOOK
from memkit.hints import matching
from memkit.hints.matching import FEW, Hint, Strength
from memkit.hints.reach import Leads, Reach
from memkit.hints.situations import Situation
from memkit.hooks.conversation import Conversation, Topic
from memkit.recall.hits import Hit
from memkit.store import stores, usage
from memkit.store.project import Project
from memkit.store.reader import DATA_LABEL, Reader

#: For the whole entries of one reply. What does not fit comes as a pointer.
#: A hold has all that a host lets through, since the lesson is its whole point.
_MOST_TOKENS, _MOST_TOKENS_IN_A_HOLD = 600, 1800
_MOST_POINTERS = 30
_HELD = (
    "memkit held this call once, so that you see this lesson first. If the call is still right,"
    " make it again and it will go ahead."
)
_HOW_TO_OPEN = "`memkit show ID` opens an entry that is given by its title."


class Delivery:
    def __init__(self, project: Project, conversation: Conversation) -> None:
        self._project = project
        self._conversation = conversation
        #: By id, what has matched at this event.
        self._matched: dict[str, Hint] = {}
        #: For the person: a line on each whole entry that has been put into words.
        self.notices: list[str] = []

    def find(
        self, situation: Situation, reach: Reach, leads: Leads, *, may_guess: bool
    ) -> list[Hint]:
        """List what a situation brings, whether or not the conversation has had it."""
        told = {name.removeprefix("pointer ") for name in self._conversation.shown()}
        reader = Reader(self._project, reach.stores, reach.every_store, leads.catalog.index)
        hints = matching.find(reader, situation, told=told, may_guess=may_guess, leads=leads)
        self._matched |= {hint.entry.id: hint for hint in hints}
        return hints

    def hold(self, hints: Sequence[Hint]) -> str:
        """Give the reason to hold a call for these, unless each has held one before.

        A lesson that came in passing does not excuse the command that it names. No call is held
        unless the log can let its retry pass.
        """
        marks = {f"held {hint.entry.id}": hint for hint in hints}
        ours = [marks[mark] for mark in self._conversation.claim(list(marks), for_certain=True)]
        if not ours:
            return ""
        hits = self._fitted(ours, _MOST_TOKENS_IN_A_HOLD)
        self._conversation.claim([_mark(hit.entry.id, hit.strength) for hit in hits])
        return f"{_HELD}\n{self._told(hits, 'held the call for')}"

    def topics(self, hints: Sequence[Hint], situation: Situation) -> list[Topic]:
        """Keep the hints that say more than the conversation has had."""
        topics = []
        for hint in hints:
            if self._is_news(hint):
                is_whole = hint.strength > Strength.POINTER
                store = Store.of(hint.entry.file).folder
                topics.append(
                    Topic("entry" if is_whole else "pointer", hint.entry.id, hint.reason, store)
                )
                if hint.is_from_words and situation.kind != "prompt":
                    self._conversation.add("guessed")
        return topics

    def in_words(self, topics: Sequence[Topic]) -> str:
        hints: dict[str, Hint] = {}
        for topic in sorted(topics, key=lambda topic: topic.kind != "entry"):
            hint = self._hint_of(topic)
            if hint and self._is_news(hint):
                hints.setdefault(topic.name, hint)
        hits = {
            _mark(hit.entry.id, hit.strength): hit
            for hit in self._fitted(list(hints.values()), _MOST_TOKENS)
        }
        ours = [hits[mark] for mark in self._conversation.claim(list(hits))]
        return self._told(ours, "showed the agent") if ours else ""

    def _is_news(self, hint: Hint) -> bool:
        shown, name = self._conversation.shown(), hint.entry.id
        return name not in shown and _mark(name, hint.strength.name.lower()) not in shown

    def _hint_of(self, topic: Topic) -> Hint | None:
        strength = Strength.WHOLE if topic.kind == "entry" else Strength.POINTER
        if topic.name in self._matched:
            return Hint(self._matched[topic.name].entry, strength, topic.reason)
        with suppress(Refused):  # It has waited in the log, and may have changed since.
            store = Store(topic.store or MEMORY)
            reader = Reader(self._project, [store], stores.known(self._project))
            entry = reader.show(topic.name)
            if entry.id == topic.name:
                return Hint(entry, strength, reader.screen.text(topic.reason))
        return None

    def _fitted(self, hints: Sequence[Hint], room: int) -> list[Hit]:
        """Keep whole the first few that fit the reply, and make pointers of the others."""
        whole: list[Hint] = []
        pointers = []
        for hint in hints:
            cost = tokens(hint.entry.text)
            if hint.strength > Strength.POINTER and len(whole) < FEW and cost <= room:
                whole.append(hint)
                room -= cost
            else:
                pointers.append(hint._replace(strength=Strength.POINTER))
        return matching.as_hits(self._project, whole + pointers[:_MOST_POINTERS], HOOK)

    def _told(self, hits: Sequence[Hit], action: str) -> str:
        """Write the hint, in backticks since Gemini would mangle a tag, and count it as shown."""
        for hit in hits:
            usage.record_hint(self._project, hit.entry.id, hit.strength, hit.reason)
            if hit.strength != "pointer":
                self.notices.append(f"memkit {action} {hit.as_title()}")
        parts = [hit.as_text() for hit in hits if hit.strength != "pointer"]
        pointers = [hit.as_text() for hit in hits if hit.strength == "pointer"]
        if pointers:
            parts.append("\n".join(pointers))
        text = DATA_LABEL + "\n" + fenced("\n\n".join(parts), "memkit")
        if pointers and self._conversation.claim(["how to open"]):
            return f"{text}\n{_HOW_TO_OPEN}"
        return text


def _mark(entry_id: str, strength: str) -> str:
    """Name a showing in the log. After a pointer, the whole entry may still come."""
    return f"pointer {entry_id}" if strength == "pointer" else entry_id
