"""What a host's own module fills in, and the pieces of it that most hosts share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from memkit.base.checkout import Checkout
from memkit.hosts.events import AFTER, BEFORE, FAILED, Moment, Reply, ToolKind

Payload = dict[str, Any]
#: None prints nothing.
Answer = dict[str, Any] | None
Table = dict[str, Any]
#: How long a host is told to wait for a hook.
SECONDS = 10
EXPERIMENTAL = "this host is experimental: its hooks were written from its documentation"


class Adapter(NamedTuple):
    """How to talk with a running host: what its input means, and how it wants an answer."""

    #: The moments at which added context reaches the model. What comes up at others waits.
    delivers: tuple[Moment, ...]
    #: From the host's name for the event, and what memkit has to say.
    answer: Callable[[str, Reply], Answer]
    #: Gives a payload the keys that `payloads.py` reads.
    translate: Callable[[Payload], Payload] = dict
    #: Its tools beyond the usual ones, in lower case.
    tools: Mapping[str, ToolKind] = {}
    #: Tools that run a command among other things, each with the argument that holds it.
    #: A rule that names one of them is about that tool alone.
    other_shells: Mapping[str, str] = {}
    #: A pattern for the tools of memkit's MCP server, if the agent can move away from the server.
    own_mcp_tools: str = ""
    can_ask: bool = False
    #: Only the person sees a hook's `systemMessage`.
    shows_notices: bool = False
    #: It has no start event, or sends none in its cloud, so the first event brings the greeting.
    may_skip_start: bool = False
    #: The tool that runs a subagent, if a subagent's calls come as if they were its parent's.
    delegates_by: str = ""

    @property
    def looks_at_calls(self) -> tuple[Moment, ...]:
        """Say when to look at a call: before it runs, unless context can follow it sooner."""
        is_late = AFTER in self.delivers and BEFORE not in self.delivers
        return (AFTER, FAILED) if is_late else (BEFORE,)


def nested_answer(event: str, reply: Reply) -> Answer:
    """Answer in the form that most hosts share."""
    said = permission(reply) or context(reply.context)
    if not said:
        return None
    return {"hookSpecificOutput": {"hookEventName": event, **said}, **notice(reply.notice)}


def notice(text: str) -> dict[str, str]:
    return {"systemMessage": text} if text else {}


def permission(reply: Reply) -> dict[str, str]:
    """Deny or ask. Never answer "allow", which could skip a person's approval."""
    if not (reason := reply.deny or reply.ask):
        return {}
    decision = "deny" if reply.deny else "ask"
    return {"permissionDecision": decision, "permissionDecisionReason": reason}


def context(text: str) -> dict[str, str]:
    return {"additionalContext": text} if text else {}


def decision(word: str, reason: str) -> dict[str, str]:
    return {"decision": word, "reason": reason} if reason else {}


def hook_line(call: str, fallback: str = "true") -> str:
    """Write a line that runs `call`, and is quiet and exits 0 for a teammate without memkit.

    Hosts give it to sh, PowerShell or cmd.exe, and some add a pipe or a heredoc. Only one plain
    command means the same in all of those, so git's own shell does the rest. `--git-dir` keeps
    git from looking at the repository, where a fault would make the line fail.
    """
    script = f"unset GIT_DIR; {call} 2>/dev/null || {fallback}"
    return f'git --git-dir=none -c "alias.memkit=!{script}" memkit'


def hook_group(line: str, matcher: str = "", timeout: int = SECONDS) -> Table:
    """Write the hook entry that most hosts share."""
    hooks = [{"type": "command", "command": line, "timeout": timeout}]
    return {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}


def _server_entry(command: Sequence[str]) -> Table:
    return {"command": command[0], "args": list(command[1:])}


class Host(NamedTuple):
    """A host's events and adapter, and the files that `setup` writes for it."""

    name: str
    #: Its name for each event that memkit hooks.
    events: Mapping[str, Moment]
    adapter: Adapter
    #: What a person still has to do after `setup`, or should know.
    needs: tuple[str, ...]
    #: Files that show that a project uses it, and those under a user's home folder.
    project_signs: tuple[str, ...]
    home_signs: tuple[str, ...]

    hooks_file: str
    mcp_file: str
    #: One item of an event's list, from the event and the `memkit hook` call.
    #: None if the hooks are a script, which is `templates/NAME-hooks` with the file's suffix.
    hook_entry: Callable[[str, str], Table] | None
    hooks_key: str = "hooks"
    hooks_are_versioned: bool = False
    mcp_key: str = "mcpServers"
    mcp_entry: Callable[[Sequence[str]], Table] = _server_entry
    #: Those of its JSON files that may have comments, and those that may have trailing commas too.
    allows_comments: tuple[str, ...] = ()
    allows_trailing_commas: tuple[str, ...] = ()
    skills: str = ".agents/skills"
    #: The instruction files that it loads in a project. Failing those, the first may be made.
    instructions: Callable[[Checkout], Sequence[str]] = lambda _: ["AGENTS.md"]
    #: The file, if this machine has one, that it reads in place of the project's AGENTS.md.
    override: Callable[[Checkout], str | None] = lambda _: None
    #: How much of an instruction file it reads, if it has a limit.
    instruction_bytes: Callable[[Checkout], int] | None = None
    #: Whether `@FILE` in an instruction file loads that file too.
    follows_imports: bool = False
    #: The rules for `permissions.allow`, in its hooks file, that let the agent read memory.
    recall_rules: tuple[str, ...] = ()
    #: For generating the plugin: where it looks for a manifest, if memkit is a plugin for it.
    plugin_manifest: str = ""

    #: The adapter for a payload that came through its hooks; None if another host sent it.
    own_sender: Callable[[Payload], Adapter | None] | None = None
    #: The adapter for a payload that came through another host's hooks, if this one sent it.
    guest_sender: Callable[[Payload], Adapter | None] | None = None
