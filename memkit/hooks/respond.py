"""The one core behind every host's hooks. It never writes memory.

An event first gives rise to topics. They are put into words at once if the host delivers context
at that moment, and otherwise wait in the conversation's log.
"""

import os
import re
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memkit.base import files, settings
from memkit.base.checkout import HOME, SETTINGS, SKILLS, Checkout
from memkit.base.errors import Refused
from memkit.base.settings import CallRule, Settings
from memkit.base.text import checksum, printable
from memkit.hints import situations
from memkit.hints.situations import Situation
from memkit.hooks import nudge, policy
from memkit.hooks.conversation import Conversation, Topic
from memkit.hosts.events import (
    AGENTS_FOLDER,
    BEFORE,
    COMPACT,
    FAILED,
    PROMPT,
    READ,
    SHELL,
    START,
    STOP,
    Event,
    Reply,
)
from memkit.hosts.host import Adapter, Payload

if TYPE_CHECKING:
    from memkit.hints.matching import Hint
    from memkit.hooks.briefing import Briefing
    from memkit.hooks.delivery import Delivery
    from memkit.store.project import Project

#: Gemini feeds a reminder back as a prompt, and this is how it is recognised.
_REMINDER = "memkit reminder:"
_GREETING = Topic("greeting")
#: A rule's warning comes again after this many prompts.
_QUIET_PROMPTS = 10
#: On real conversations a guess from a call's words is seldom useful, so each gets only a few.
_MOST_GUESSES = 2
#: A hook has six in all. What is not indexed by then is left for the next hook.
_SECONDS_FOR_THE_INDEX = 3


class Responder:
    """Answers one event. Most calls need nothing, so the store loads only when one does."""

    def __init__(
        self,
        checkout: Checkout,
        adapter: Adapter,
        event: Event,
        *,
        home: Checkout,
        conversation: Conversation,
    ) -> None:
        """`checkout` is the one that the event is about, and `home` is the conversation's own."""
        self.checkout = checkout
        self.home = home
        self.adapter = adapter
        self.event = event
        self.conversation = conversation
        self._deadline = time.monotonic() + _SECONDS_FOR_THE_INDEX

    def reply(self) -> Reply:
        moment = self.event.moment
        if moment == STOP:
            return Reply(remind=self._reminder())
        if moment == BEFORE:
            decision = self._decide()
            if any(decision):
                return decision
        topics = self._opening_topics()
        if moment == PROMPT:
            topics += self._prompt_topics()
        elif moment not in (START, COMPACT):
            topics += self._call_topics()
        if moment not in self.adapter.delivers:
            self.conversation.keep_waiting(topics)
            return Reply()
        topics += self.conversation.take_waiting()
        context = self._in_words(topics)
        has_entries = any(topic.kind == "entry" for topic in topics)
        return Reply(context=context, notice=self._notice() if has_entries else "")

    # Before a call

    def _decide(self) -> Reply:
        """Decide on a call. A hold goes before a question, since a person's yes runs the call."""
        rules = self._settings.rules
        if self.home != self.checkout:
            rules += _settings_of(self.home).rules
        denials = self._applying(rules, "deny")
        if denials:
            return Reply(deny=self._message_of(denials[0]))
        verdict = policy.verdict(self.event.call, self.event.cwd)
        if verdict.ask and not self.adapter.can_ask:
            return Reply(deny=f"{verdict.ask} Ask the user to do it themselves.")
        if verdict.deny:
            return verdict
        lesson = self._hold()
        if lesson:
            return Reply(deny=lesson, notice=self._notice())
        return verdict if verdict.ask else Reply(arguments=self._with_agents_folder())

    def _applying(self, rules: Sequence[CallRule], action: str) -> list[CallRule]:
        """Pick the rules with this action that apply to the call."""
        chosen = [rule for rule in rules if rule.action == action]
        if not chosen:
            return []
        from memkit.hooks.rules import RuleMatcher  # noqa: PLC0415 - Most projects have no rules.

        matcher = RuleMatcher(self.checkout, self.event)
        return [rule for rule in chosen if matcher.applies(rule)]

    def _hold(self) -> str:
        """Hold a command that a gotcha spells out, or with "before" whatever brings an entry."""
        mode = self._settings.hints
        if mode == "after" or self._call.kind == "read":
            return ""
        if mode == "hold" and not self._call.commands:
            return ""
        held = ("HOLD", "WHOLE") if mode == "before" else ("HOLD",)
        hints = [hint for hint in self._hints_of_the_call if hint.strength.name in held]
        return self._delivery.hold(hints) if hints else ""

    def _with_agents_folder(self) -> Payload | None:
        """Tell memkit's MCP server where the agent works, if that could be another worktree."""
        call, own_tools = self.event.call, self.adapter.own_mcp_tools
        if call.kind or not (own_tools and re.match(own_tools, call.tool)):
            return None
        git_folder = self.home.git_folder()
        if not any(
            os.path.exists(os.path.join(git_folder, name)) for name in ("commondir", "worktrees")
        ):
            return None
        return {**call.arguments, AGENTS_FOLDER: os.path.abspath(self.event.cwd)}

    # Topics

    def _opening_topics(self) -> list[Topic]:
        """Greet at the start and after compaction, or at the first event if no start came."""
        moment, conversation = self.event.moment, self.conversation
        if moment == COMPACT:
            conversation.add("compacted")
        may_skip = self.adapter.may_skip_start
        is_first = may_skip and bool(conversation.claim(["greeting"], for_certain=True))
        if moment not in (START, COMPACT) and not is_first:
            return []
        if moment == START or not conversation.values("began"):
            self._briefing.begin(self._folder)
        return [_GREETING]

    def _prompt_topics(self) -> list[Topic]:
        text = self.event.text
        prompt = self._placed(situations.prompt(self.checkout, text, self.event.cwd))
        # A host with no start event has no prompt event either. Its event before each model call
        # stands in for both, and repeats the prompt.
        stands_in = START not in self.adapter.delivers
        is_a_repeat = stands_in and self.conversation.values("prompt")[-1:] == [[checksum(text)]]
        if text.startswith(_REMINDER) or is_a_repeat or (text and prompt.is_empty):
            return []
        self.conversation.add("prompt", checksum(text))
        topics = self._titles_topics(prompt)
        if text and self.checkout.has(SKILLS):
            topics += self._briefing.skills_for(prompt.text)
        if self._is_first_lesson(prompt.text):
            self.conversation.add("taught")
            topics.append(Topic("nudge", nudge.AFTER_A_LESSON))
        return topics + self._hint_topics(self._hints_of(prompt), prompt)

    def _is_first_lesson(self, prompt: str) -> bool:
        """Look for a correction. Without a store there is no log, so the nudge would repeat."""
        if self.conversation.values("taught") or not self.home.has(HOME):
            return False
        return nudge.teaches(prompt) and self._settings.nudge

    def _call_topics(self) -> list[Topic]:
        topics = []
        if self.event.moment != BEFORE and self.event.call.kind == SHELL:
            topics += self._output_topics()
        if self.event.moment in self.adapter.looks_at_calls:
            warnings = self._applying(self._settings.rules, "warn")
            topics += [Topic("rule", _name_of(rule)) for rule in warnings]
            topics += self._titles_topics(self._call)
            topics += self._hint_topics(self._hints_of_the_call, self._call)
        return topics

    def _output_topics(self) -> list[Topic]:
        event = self.event
        if event.is_cut_short:
            return []
        outcome = situations.output(
            event.call.commands, event.text, has_failed=event.moment == FAILED
        )
        hints = self._hints_of(self._placed(outcome))
        topics = self._hint_topics(hints, outcome)
        if self._settings.nudge and nudge.is_due(
            self.conversation, outcome, is_covered=bool(hints)
        ):
            topics.append(Topic("nudge", nudge.AFTER_A_STRUGGLE))
        return topics

    def _titles_topics(self, situation: Situation) -> list[Topic]:
        """Find the places that the work touches, and whose titles the greeting had no room for."""
        places = self.conversation.places_unlisted(self.checkout.location)
        touched = [*situation.files, *situation.operands, situation.folder]
        return [Topic("titles", place) for place in places if _takes_in(place, touched)]

    def _hint_topics(self, hints: "list[Hint]", situation: Situation) -> list[Topic]:
        return self._delivery.topics(hints, situation) if hints else []

    def _hints_of(self, situation: Situation) -> "list[Hint]":
        if situation.is_empty or not self.checkout.has(HOME):
            return []
        from memkit.hints.reach import Leads, Reach  # noqa: PLC0415 - Looking needs no store.

        reach = Reach(self.checkout, situation)
        leads = Leads(reach.catalog(self._deadline), situation)
        has_guesses_left = len(self.conversation.values("guessed")) < _MOST_GUESSES
        may_guess = situation.kind == "prompt" or has_guesses_left
        if not leads.are_there(may_guess=may_guess) and not reach.hides_some(leads.catalog):
            return []
        return self._delivery.find(situation, reach, leads, may_guess=may_guess)

    # Words

    def _in_words(self, topics: list[Topic]) -> str:
        def named(kind: str) -> list[str]:
            return [topic.name for topic in topics if topic.kind == kind]

        conversation = self.conversation
        parts = []
        warned = conversation.claim(named("rule"), again_after=_QUIET_PROMPTS)
        for rule in self._settings.rules if warned else ():
            if _name_of(rule) in warned:
                parts.append(self._message_of(rule))
        for skill in conversation.claim(conversation.unseen(named("skill"))[:1]):
            parts.append(self._briefing.skill_offer(skill))
        hints = [topic for topic in topics if topic.kind in ("entry", "pointer")]
        if hints:
            parts.append(self._delivery.in_words(hints))
        parts += [text for cause, text in nudge.TEXTS.items() if cause in named("nudge")]
        # The titles take whatever room a host's limit leaves.
        if _GREETING in topics:
            parts.insert(0, self._briefing.greeting(self._folder, beside="\n".join(parts)))
        elif named("titles"):
            parts.append(self._briefing.later_titles(named("titles"), beside="\n".join(parts)))
        return "\n".join(part for part in parts if part)

    def _notice(self) -> str:
        """Tell the person which entries the agent was given, where the model does not see that."""
        is_wanted = self.adapter.shows_notices and self._settings.show_hints
        return "\n".join(self._delivery.notices) if is_wanted else ""

    def _message_of(self, rule: CallRule) -> str:
        from memkit.guard.screen import Screen  # noqa: PLC0415 - Few calls match a rule.

        message = Screen(self._settings.allow).text(rule.message)[:1000]
        return f"memkit rule in {SETTINGS}: {printable(message)}"

    def _reminder(self) -> str:
        if self.event.is_repeat or self.event.is_cut_short or self.conversation.values("reminded"):
            return ""
        cause = self._briefing.reminder(self._folder)
        if not cause:
            return ""
        self.conversation.add("reminded")
        return f"{_REMINDER} {cause}"

    # What is worked out or loaded only if the event needs it

    def _placed(self, situation: Situation) -> Situation:
        return situation.at(
            self.checkout, os.path.abspath(self.event.cwd), self.event.call.commands
        )

    @cached_property
    def _call(self) -> Situation:
        call = self.event.call
        paths = [os.path.join(self.event.cwd, path) for path in call.paths]
        if call.edits and not call.commands:
            return self._placed(situations.edit(self.checkout, paths, call.written))
        if call.kind == READ:
            return self._placed(situations.read(self.checkout, paths))
        return self._placed(situations.command(self.checkout, call.commands))

    @cached_property
    def _hints_of_the_call(self) -> "list[Hint]":
        return self._hints_of(self._call)

    @property
    def _folder(self) -> str:
        return self.checkout.folder(self.event.cwd) or "."

    @cached_property
    def _settings(self) -> Settings:
        return _settings_of(self.checkout)

    @cached_property
    def _project(self) -> "Project":
        from memkit.store.project import Project  # noqa: PLC0415

        return Project(self.checkout.location)

    @cached_property
    def _delivery(self) -> "Delivery":
        from memkit.hooks.delivery import Delivery  # noqa: PLC0415

        return Delivery(self._project, self.conversation)

    @cached_property
    def _briefing(self) -> "Briefing":
        from memkit.hooks.briefing import Briefing  # noqa: PLC0415

        return Briefing(self._project, self.conversation, self._deadline)


def _settings_of(checkout: Checkout) -> Settings:
    """Read what hooks can use. Loading the parser would add a tenth to a silent hook's time."""
    try:
        data = files.read(checkout, SETTINGS) or b""
    except Refused:
        return Settings()
    # A NUL byte or an escape may hide a key from this look.
    may_matter = any(key in data for key in (b"rules", b"hints", b"nudge", b"\0", b"\\"))
    return settings.salvaged(data) if may_matter else Settings()


def _takes_in(place: str, names: Sequence[str]) -> bool:
    """Tell whether a package or a glob, from the root, takes in one of these paths."""
    if set(place).isdisjoint("*?{"):
        return any(f"{name}/".startswith(f"{place.rstrip('/')}/") for name in names)
    from memkit.ledger.citations import covers  # noqa: PLC0415 - Most greetings list every glob.

    return any(covers(place, name, from_root=True) for name in names)


def _name_of(rule: CallRule) -> str:
    return f"rule {checksum(str(rule))}"
