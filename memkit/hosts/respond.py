"""The one core behind every host's hooks. It never writes memory."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from memkit import config, files
from memkit.errors import Refused
from memkit.hosts import events, policy, shell
from memkit.hosts.adapters import Adapter
from memkit.hosts.conversation import Conversation, digest
from memkit.hosts.events import Event, Reply
from memkit.project import MEMORY, SETTINGS, SKILLS, Project
from memkit.text import printable

if TYPE_CHECKING:
    from memkit.reading import Reader
    from memkit.recall import Hit

#: Gemini feeds a reminder back as a prompt, and this is how it is recognised.
REMINDER = "memkit reminder:"
_SKILL = "skill:"


class Responder:
    """Most calls need nothing, so the store and the search load only when one does."""

    def __init__(self, project: Project, adapter: Adapter, event: Event) -> None:
        self.project = project
        self.adapter = adapter
        self.event = event
        self.conversation = Conversation(project, event.conversation)
        self.commands = (
            list(shell.commands(event.call.command, os.path.join(event.cwd, event.call.folder)))
            if event.call.command
            else []
        )

    def reply(self) -> Reply:
        if self.event.moment == events.STOP:
            return Reply(remind=self._reminder())
        if self.event.moment == events.BEFORE:
            verdict = self._verdict()
            if verdict.ask and not self.adapter.can_ask:
                return Reply(deny=f"{verdict.ask} Ask the user to do it themselves.")
            if verdict.deny or verdict.ask:
                return verdict
        return Reply(context="\n".join(filter(None, self._context())))

    def _verdict(self) -> Reply:
        for rule in policy.matching_rules(self._rules, self.event.call):
            if rule.action == "deny":
                return Reply(deny=_said(rule))
        return policy.verdict(self.event.call, self.commands, self.event.cwd)

    def _context(self) -> list[str]:
        moment, conversation = self.event.moment, self.conversation
        if moment == events.COMPACT:
            conversation.add("compacted", "-")
        can_deliver = moment in self.adapter.delivers
        is_first = events.START not in self.adapter.delivers and not conversation.values("prompt")
        greets = moment in (events.START, events.COMPACT) or (moment == events.PROMPT and is_first)
        has_text = self._is_new_prompt() if moment == events.PROMPT else bool(self.event.text)
        found, warned = self._found(has_text), self._warned()
        offered = self._skills() if has_text and moment == events.PROMPT else []
        if not can_deliver:
            waiting = [
                *["greeting"] * greets,
                *warned,
                *offered,
                *(hit.entry.id for hit in found[:3]),
            ]
            conversation.add("waiting", *waiting)
            return []
        if waiting := conversation.waiting():
            conversation.add("delivered", "-")
        due = {*warned, *waiting}
        return [
            self._greeting() if greets or "greeting" in waiting else "",
            *(_said(rule) for rule in (self._rules if due else ()) if digest(str(rule)) in due),
            self._offer([*offered, *(name for name in waiting if name.startswith(_SKILL))]),
            self._hint(found, waiting),
        ]

    def _is_about_the_call(self) -> bool:
        """A call is looked at once: after it, unless the host can deliver or must wait earlier."""
        is_late = (
            events.AFTER in self.adapter.delivers and events.BEFORE not in self.adapter.delivers
        )
        return self.event.moment in ((events.AFTER, events.FAILED) if is_late else (events.BEFORE,))

    def _warned(self) -> list[str]:
        rules = (
            policy.matching_rules(self._rules, self.event.call) if self._is_about_the_call() else ()
        )
        return [digest(str(rule)) for rule in rules if rule.action == "warn"]

    def _found(self, has_text: bool) -> list[Hit]:
        event = self.event
        has_call = self._is_about_the_call() and event.call.kind
        if not (has_text or has_call) or not self.project.has(MEMORY):
            return []
        from memkit.hosts import hints

        found = hints.for_text(self._reader, event.text) if has_text else []
        return found + (hints.for_call(self._reader, event, self.commands) if has_call else [])

    def _skills(self) -> list[str]:
        if not self.project.has(SKILLS):
            return []
        from memkit.learning.offers import for_problem

        found = for_problem(self._reader, self.event.text[:20_000].replace("|", " "))
        return [_SKILL + offer.skill.name for offer in found]

    def _offer(self, names: list[str]) -> str:
        fresh = [name for name in names if name not in self.conversation.recent()]
        if not (claimed := self.conversation.claim(fresh[:1])):
            return ""
        from memkit.hosts import briefing

        return briefing.skill_offer(self.project, claimed[0].removeprefix(_SKILL))

    def _is_new_prompt(self) -> bool:
        text, mark = self.event.text, digest(self.event.text)
        # A host with no start event has no prompt event either, only one before each model call.
        repeats = events.START not in self.adapter.delivers
        if text.startswith(REMINDER) or (
            repeats and self.conversation.values("prompt")[-1:] == [mark]
        ):
            return False
        self.conversation.add("prompt", mark)
        return bool(text)

    def _hint(self, found: list[Hit], waiting: list[str]) -> str:
        if not found and not waiting:
            return ""
        from memkit.hosts import hints

        return hints.deliver(
            self._reader, [*found, *hints.by_id(self._reader, waiting)], self.conversation
        )

    def _greeting(self) -> str:
        from memkit.hosts import briefing

        self.conversation.forget_old_ones()
        return briefing.greeting(self._reader)

    def _reminder(self) -> str:
        if self.event.is_repeat or self.conversation.values("reminded"):
            return ""
        from memkit.hosts import briefing

        if text := briefing.reminder(self.project):
            self.conversation.add("reminded", "-")
        return text and f"{REMINDER} {text}"

    @cached_property
    def _reader(self) -> Reader:
        from memkit.reading import Reader

        return Reader(self.project)

    @cached_property
    def _rules(self) -> tuple[config.CallRule, ...]:
        try:
            data = files.read(self.project, SETTINGS) or b""
            return config.usable_rules(data) if b"rules" in data.replace(b"\0", b"") else ()
        except Refused:
            return ()


def _said(rule: config.CallRule) -> str:
    from memkit.lint import shown

    return f"memkit rule in {SETTINGS}: {printable(shown(rule.message[:1000]))}"
