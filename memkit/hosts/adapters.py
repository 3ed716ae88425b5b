"""For each host: what it calls each moment, and how it wants to be answered."""

from collections.abc import Callable
from typing import Any, NamedTuple

from memkit.hosts.events import AFTER, BEFORE, COMPACT, FAILED, PROMPT, START, STOP, Reply

Answer = dict[str, Any] | None


class Adapter(NamedTuple):
    moments: dict[str, str]
    #: The moments at which added context reaches the model. What comes up at others waits.
    delivers: tuple[str, ...]
    answer: Callable[[str, Reply], Answer]
    can_ask: bool = False

    @property
    def looks_at_calls(self) -> tuple[str, ...]:
        """A call is looked at once: before it runs, unless context can follow it sooner."""
        is_late = AFTER in self.delivers and BEFORE not in self.delivers
        return (AFTER, FAILED) if is_late else (BEFORE,)


def _context(event: str, reply: Reply) -> Answer:
    specific = {"hookEventName": event, "additionalContext": reply.context}
    return {"hookSpecificOutput": specific} if reply.context else None


def _claude(event: str, reply: Reply) -> Answer:
    """Codex too, which drops a whole reply if it has one key that Codex does not know."""
    if reply.deny or reply.ask:
        specific = {"hookEventName": event, **_permission(reply)}
        return {"hookSpecificOutput": specific}
    return {"decision": "block", "reason": reply.remind} if reply.remind else _context(event, reply)


def _permission(reply: Reply) -> dict[str, str]:
    decision = "deny" if reply.deny else "ask"
    return {"permissionDecision": decision, "permissionDecisionReason": reply.deny or reply.ask}


def _gemini(event: str, reply: Reply) -> Answer:
    if reply.deny or reply.remind:
        return {"decision": "deny" if reply.deny else "block", "reason": reply.deny or reply.remind}
    return _context(event, reply)


def _cursor(_: str, reply: Reply) -> Answer:
    """Never empty, which can block the tool, and never "allow", which may skip an approval."""
    if reply.deny:
        return {"permission": "deny", "agent_message": reply.deny, "user_message": reply.deny}
    said = {"followup_message": reply.remind, "additional_context": reply.context}
    return {key: text for key, text in said.items() if text}


def _copilot(_: str, reply: Reply) -> Answer:
    if reply.deny:
        return dict(_permission(reply))
    if reply.remind:
        return {"decision": "block", "reason": reply.remind}
    return {"additionalContext": reply.context} if reply.context else None


def _vs_code(event: str, reply: Reply) -> Answer:
    if reply.remind:
        specific = {"hookEventName": event, "decision": "block", "reason": reply.remind}
        return {"hookSpecificOutput": specific}
    return _claude(event, reply)


def _agy(_: str, reply: Reply) -> Answer:
    """Never `{}`, which denies."""
    if reply.deny or reply.remind:
        decision = "deny" if reply.deny else "continue"
        return {"decision": decision, "reason": reply.deny or reply.remind}
    step = {"systemMessage": {"systemMessage": reply.context}}
    return {"injectSteps": [step]} if reply.context else None


_COMMON = {"SessionStart": START, "UserPromptSubmit": PROMPT, "PreToolUse": BEFORE, "Stop": STOP}
_CAMEL = {"sessionStart": START, "preToolUse": BEFORE, "postToolUse": AFTER, "preCompact": COMPACT}

ADAPTERS = {
    "claude": Adapter(
        _COMMON | {"PostToolUse": AFTER, "PostToolUseFailure": FAILED},
        (START, COMPACT, PROMPT, BEFORE, AFTER, FAILED),
        _claude,
        can_ask=True,
    ),
    "codex": Adapter(
        _COMMON | {"PostToolUse": AFTER}, (START, COMPACT, PROMPT, BEFORE, AFTER, FAILED), _claude
    ),
    # PreCompress is left out: it fires before every request, with or without compaction.
    "gemini": Adapter(
        {
            "SessionStart": START,
            "BeforeAgent": PROMPT,
            "BeforeTool": BEFORE,
            "AfterTool": AFTER,
            "AfterAgent": STOP,
        },
        (START, COMPACT, PROMPT, AFTER, FAILED),
        _gemini,
    ),
    "cursor": Adapter(
        _CAMEL | {"beforeSubmitPrompt": PROMPT, "postToolUseFailure": FAILED, "stop": STOP},
        (START, AFTER, FAILED),
        _cursor,
    ),
    "copilot": Adapter(
        _CAMEL | {"userPromptSubmitted": PROMPT, "postToolUseFailure": FAILED, "agentStop": STOP},
        (START, PROMPT, AFTER, FAILED),
        _copilot,
    ),
    "agy": Adapter(
        {"PreInvocation": PROMPT, "PreToolUse": BEFORE, "PostToolUse": AFTER, "Stop": STOP},
        (PROMPT,),
        _agy,
    ),
}
#: VS Code runs Copilot's hook file, but sends and expects its own payloads.
VS_CODE = Adapter(ADAPTERS["copilot"].moments, (START, BEFORE, AFTER, FAILED), _vs_code)
