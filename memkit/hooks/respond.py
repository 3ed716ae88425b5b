"""The one core behind every host's hooks. It never writes memory.

An event first gives rise to topics, such as `entry:3f2a9c1e`. They are put into words at once if
the host delivers context at that moment, and otherwise wait in the conversation's log.
"""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from memkit.base import files, shell
from memkit.base.checkout import MEMORY, SETTINGS, SKILLS, Checkout
from memkit.base.errors import Refused
from memkit.base.settings import CallRule, usable_rules
from memkit.base.text import printable
from memkit.hooks import policy
from memkit.hooks.conversation import Conversation, digest
from memkit.hosts.adapters import Adapter
from memkit.hosts.events import BEFORE, COMPACT, FAILED, PROMPT, START, STOP, Event, Reply

if TYPE_CHECKING:
    from memkit.store.reader import Reader

#: Gemini feeds a reminder back as a prompt, and this is how it is recognised.
_REMINDER = "memkit reminder:"
_GREETING = "greeting:-"


class Responder:
    """Most calls need nothing, so the store and the search load only when one does."""

    def __init__(self, checkout: Checkout, adapter: Adapter, event: Event) -> None:
        self.checkout = checkout
        self.adapter = adapter
        self.event = event
        self.conversation = Conversation(checkout, event.conversation)

    def reply(self) -> Reply:
        moment = self.event.moment
        if moment == STOP:
            return Reply(remind=self._reminder())
        if moment == BEFORE and any(verdict := self._verdict()):
            return verdict
        topics = self._topics()
        if moment not in self.adapter.delivers:
            self.conversation.add("waiting", *topics)
            return Reply()
        return Reply(context=self._in_words([*topics, *self.conversation.take_waiting()]))

    def _verdict(self) -> Reply:
        for rule in policy.matching_rules(self._rules, self.event.call):
            if rule.action == "deny":
                return Reply(deny=self._said(rule))
        verdict = policy.verdict(self.event.call, self._commands, self.event.cwd)
        if verdict.ask and not self.adapter.can_ask:
            return Reply(deny=f"{verdict.ask} Ask the user to do it themselves.")
        return verdict

    def _reminder(self) -> str:
        if self.event.is_repeat or self.conversation.values("reminded"):
            return ""
        from memkit.hooks import briefing

        if cause := briefing.reminder(self.checkout):
            self.conversation.add("reminded", "-")
            return f"{_REMINDER} {cause}"
        return ""

    def _topics(self) -> list[str]:
        moment = self.event.moment
        if moment == COMPACT:
            self.conversation.add("compacted", "-")
        if moment in (START, COMPACT):
            return [_GREETING]
        if moment == PROMPT:
            return self._prompt_topics()
        about_the_call = self._call_topics() if moment in self.adapter.looks_at_calls else []
        return [*self._entries_for(self.event.text if moment == FAILED else ""), *about_the_call]

    def _prompt_topics(self) -> list[str]:
        text, earlier = self.event.text, self.conversation.values("prompt")
        # A host with no start event has no prompt event either, only one before each model call.
        stands_in = START not in self.adapter.delivers
        if text.startswith(_REMINDER) or (stands_in and earlier[-1:] == [digest(text)]):
            return []
        self.conversation.add("prompt", digest(text))
        topics = [_GREETING] if stands_in and not earlier else []
        if text and self.checkout.has(SKILLS):
            from memkit.hooks import hints

            topics += [f"skill:{name}" for name in hints.skills_for(self._reader, text)]
        return [*topics, *self._entries_for(text)]

    def _entries_for(self, text: str) -> list[str]:
        if not text or not self.checkout.has(MEMORY):
            return []
        from memkit.hooks import hints

        return [f"entry:{entry.id}" for entry in hints.for_text(self._reader, text)]

    def _call_topics(self) -> list[str]:
        rules = policy.matching_rules(self._rules, self.event.call)
        topics = [f"rule:{digest(str(rule))}" for rule in rules if rule.action == "warn"]
        if self.event.call.kind and self.checkout.has(MEMORY):
            from memkit.hooks import hints

            found = hints.for_call(self._reader, self.event, self._commands)
            topics += [f"entry:{entry.id}" for entry in found]
        return topics

    def _in_words(self, topics: list[str]) -> str:
        if not topics:
            return ""
        from memkit.hooks import briefing, hints

        def named(kind: str) -> list[str]:
            return [topic.partition(":")[2] for topic in topics if topic.startswith(f"{kind}:")]

        parts = []
        if _GREETING in topics:
            self.conversation.forget_old_ones()
            parts.append(briefing.greeting(self._reader))
        if warned := named("rule"):
            parts += [self._said(rule) for rule in self._rules if digest(str(rule)) in warned]
        for skill in self.conversation.claim(self.conversation.unseen(named("skill"))[:1]):
            parts.append(briefing.skill_offer(self.checkout, skill))
        parts.append(hints.deliver(self._reader, named("entry"), self.conversation))
        return "\n".join(filter(None, parts))

    @cached_property
    def _commands(self) -> list[shell.Command]:
        call = self.event.call
        folder = os.path.join(self.event.cwd, call.folder)
        return list(shell.commands(call.command, folder)) if call.command else []

    @cached_property
    def _reader(self) -> "Reader":
        from memkit.store.reader import Reader

        return Reader(self.checkout)

    @cached_property
    def _rules(self) -> tuple[CallRule, ...]:
        try:
            data = files.read(self.checkout, SETTINGS) or b""
            # Most settings have no rules, and looking is quicker than parsing.
            return usable_rules(data) if b"rules" in data.replace(b"\0", b"") else ()
        except Refused:
            return ()

    def _said(self, rule: CallRule) -> str:

        message = self._reader.screen.text(rule.message)[:1000]
        return f"memkit rule in {SETTINGS}: {printable(message)}"
