"""What sort of thing a shell command does, as far as its words tell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from memkit.base.checkout import HOME
from memkit.base.shell import Command

_OURS = ("memkit", "mewkit")
_SHOWS_A_FILE = "cat bat head tail less more nl sed type get-content".split()
_LOOKS = frozenset(
    _SHOWS_A_FILE
    + """ls ll dir tree find fd stat file du df wc grep egrep fgrep rg ag ack awk jq yq cut sort
    uniq tr column diff cmp od xxd hexdump strings echo printf pwd cd pushd popd which where
    whereis whoami id date uname hostname printenv ps pgrep lsof basename dirname realpath readlink
    man test [ [[ true false : sleep wait exit set export source . for done fi esac } mkdir tee
    get-childitem get-location select-string select-object write-output test-path""".split()
)
#: Staging and committing are here because every piece of work ends with them.
_GIT_LOOKS = frozenset(
    """status diff log show blame grep shortlog reflog describe ls-files ls-tree ls-remote
    rev-parse rev-list cat-file merge-base check-ignore branch remote add commit""".split()
)
_GIT_ACTS = frozenset("--amend --no-verify --force -f -d -D --delete set-url remove".split())
_INSPECTS = frozenset("ps logs list ls get describe show status version info view help".split())
_RUNS = ("run", "exec", "compose")
_ASKS_FOR_HELP = frozenset(("--help", "--version"))
_DESTROYS = frozenset(
    """rm remove delete destroy drop down purge prune reset clean wipe nuke truncate kill flush
    force push apply deploy publish release migrate""".split()
)


def only_looks(command: Command) -> bool:
    if command.program in _OURS or not _ASKS_FOR_HELP.isdisjoint(command.arguments):
        return True
    if command.program == "git":
        inner = command.subcommand()
        return inner.program in _GIT_LOOKS and _GIT_ACTS.isdisjoint(inner.arguments)
    changes = [path for path in command.written() if not path.startswith(("/dev/", "/tmp/"))]
    is_in_place = command.program != "tee" and len(changes) > len(command.redirects)
    is_harmless = not is_in_place and "-delete" not in command.arguments
    return not command.program or (command.program in _LOOKS and is_harmless)


def commits(command: Command) -> bool:
    return command.program == "git" and command.subcommand().program in ("add", "commit")


def files_shown(command: Command) -> list[str]:
    return command.paths(command.operands) if command.program in _SHOWS_A_FILE else []


def shows_memory(command: Command) -> bool:
    return command.program in _OURS or any(HOME in word for word in command.arguments)


def words(command: Command) -> tuple[str, ...]:
    """Without the prose of a message, which is about the work and not about the command."""
    return (command.program, *(word for word in command.arguments if word.count(" ") < 12))


def action(said: Sequence[str]) -> str:
    """The subcommand: up to two plain words in a row, after the program or its script."""
    found: list[str] = []
    for before, word in pairwise(said):
        if (
            re.fullmatch(r"[a-z][a-z:_-]*", word)
            and word not in _RUNS
            and (found or before[:1] != "-")
        ):
            found.append(word)
        elif found:
            break
    return " ".join(found[:2])


def inspects(said: Sequence[str]) -> bool:
    """As `docker compose ps` and `kubectl get pods` do."""
    return not _INSPECTS.isdisjoint(said[1:5])


def may_destroy(said: Sequence[str]) -> bool:
    return any(part in _DESTROYS for word in said for part in word.lower().split("-"))
