"""Which calls an agent may not make, or not without a person."""

import os
from typing import TYPE_CHECKING

from memkit.base.checkout import DRAFTS, HOME, MEMORY, PROPOSALS, SETTINGS, SHARED, Checkout
from memkit.base.layout import store_folder
from memkit.hosts.events import Call, Reply
from memkit.shell.cmdline import Command
from memkit.shell.effects import OURS

if TYPE_CHECKING:
    from memkit.guard.findings import Finding

_DIRECT_EDIT = (
    "memkit: do not edit .meowkit/memory directly. Use `memkit note gotchas` or `memkit note"
    " decisions`, with --update ID to change an entry: it checks the text and takes the lock."
)
_EDIT_OF_A_COPY = (
    f"memkit: {SHARED} holds read-only copies. Change an entry in the repository that it comes"
    " from. A person can run `memkit shared set-aside ID` to do without one, or `memkit shared"
    " update` to mend a copy."
)
_EDIT_OF_A_DRAFT = (
    f"memkit: {DRAFTS} and {PROPOSALS} hold what waits for a person. `memkit edit ID` changes a"
    " draft, and a person runs `memkit proposals apply ID` or `memkit proposals reject ID`."
)
_ALWAYS = ""
#: For each command, the options or subcommands that remove something, lift a gate, grant a right,
#: or change which other repositories' entries agents are given. Rewording an entry, with
#: `note --update` or `edit`, is not among them: the entry stays, and the change is reviewed.
_DECISIONS = {
    "note": {"--replaces"},
    "import": {"--move"},
    "restore": {_ALWAYS},
    "prune": {"--remove", "--keep", "--keep-all"},
    "resolve": {"--ours", "--theirs"},
    "proposals": {"apply", "reject"},
    "stats": {"--mute"},
    "task": {"rm"},
    "init": {"--remove"},
    "setup": {"--remove", "--allow-recall"},
    "shared": {"add", "update", "remove", "set-aside"},
}


def verdict(call: Call, cwd: str) -> Reply:
    """Give the first denial, or else the first question for a person, or else an empty reply."""
    written = [os.path.join(cwd, path) for path in call.edits]
    for command in call.commands:
        written += command.written()
    replies = [_on_write(path) for path in written]
    replies += [_on_command(command, cwd) for command in call.commands]
    for reply in replies:
        if reply.deny:
            return reply
    for reply in replies:
        if reply.ask:
            return reply
    return Reply()


def _on_write(path: str) -> Reply:
    parts = os.path.realpath(path).split(os.sep)
    if HOME not in parts:
        return Reply()
    at = len(parts) - 1 - parts[::-1].index(HOME)
    owner, name = os.sep.join(parts[:at]) or os.sep, "/".join(parts[at:]).removesuffix("/*")
    if name == SETTINGS:
        return Reply(ask=f"memkit: changing {SETTINGS} is a person's decision.")
    if f"{name}/".startswith(f"{SHARED}/"):
        return Reply(deny=_EDIT_OF_A_COPY)
    if f"{name}/".startswith((f"{DRAFTS}/", f"{PROPOSALS}/")):
        return Reply() if _is_invalid(owner, name) else Reply(deny=_EDIT_OF_A_DRAFT)
    is_store = name == HOME or f"{name}/".startswith(f"{MEMORY}/")
    return Reply(deny=_DIRECT_EDIT) if is_store and not _needs_repair(owner) else Reply()


def _is_invalid(root: str, name: str) -> bool:
    """Tell whether `validate` fails a file of the root's folder, which may then be repaired."""
    return any(item.file == name for item in _errors(Checkout(root), HOME, memory_only=False))


def _needs_repair(owner: str) -> bool:
    """Tell whether this folder's own store is damaged. A full file is not: a person prunes it."""
    if not os.path.isdir(owner):
        return False
    checkout = Checkout.find(owner)
    home = checkout.name(os.path.join(owner, HOME)) or HOME
    folder = home.removesuffix(HOME) + MEMORY
    for item in _errors(checkout, home, memory_only=True):
        if item.rule != "over-cap" and (item.file == home or store_folder(item.file) == folder):
            return True
    return False


def _errors(checkout: Checkout, home: str, *, memory_only: bool) -> "list[Finding]":
    from memkit.store.project import Project  # noqa: PLC0415 - Few calls need the gates.
    from memkit.validate.checks import working_tree  # noqa: PLC0415

    found = working_tree(Project(checkout.location), memory_only=memory_only, homes=[home])
    return [item for item in found if item.level == "error"]


def _on_command(command: Command, cwd: str) -> Reply:
    inner = command.subcommand()
    options = {word.partition("=")[0] for word in inner.arguments if word.startswith("-")}
    if command.program in OURS:
        return _on_memkit(inner, options)
    ships = command.program == "git" and inner.program in ("commit", "push", "merge")
    if ships and not options & {"--abort", "--quit"}:
        # Where `cd` could not be followed, the likeliest repository is the agent's own.
        there = Checkout.find(inner.folder if os.path.isdir(inner.folder) else cwd)
        return _on_shipping(there if there.in_git else Checkout.find(cwd), inner.program)
    return Reply()


def _on_memkit(command: Command, options: set[str]) -> Reply:
    # `shared update --check` only looks, whereas `note --check` runs a check and then writes.
    is_a_check = command.program == "shared" and "--check" in options
    if is_a_check or options & {"--dry-run", "--help", "-h"}:
        return Reply()
    words = {_ALWAYS, *command.operands[:1], *options}
    decisions = words & _DECISIONS.get(command.program, set())
    if not decisions:
        return Reply()
    action = f"{command.program} {min(decisions)}".rstrip()
    return Reply(ask=f"memkit: `{action}` carries out a person's decision.")


def _on_shipping(checkout: Checkout, action: str) -> Reply:
    if not checkout.in_git:
        return Reply()
    from memkit.store.project import Project  # noqa: PLC0415 - Few calls need the gates.
    from memkit.validate import gates  # noqa: PLC0415

    found = gates.before_shipping(Project(checkout.location), is_push=action == "push").findings
    errors = [item for item in found if item.level == "error"]
    if not errors:
        return Reply()
    rows = [f"{item.file}:{item.line}: {item.rule} {item.message}" for item in errors[:5]]
    advice = "Mend it, run `git add` as a command of its own, and try again."
    return Reply(deny="\n".join(["memkit: memory is not valid.", *rows, advice]))
