"""Putting memkit into a host's project files, beside whatever the user has there."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from memkit.base import files
from memkit.base.checkout import Checkout, host_skills, template
from memkit.base.errors import Refused
from memkit.hosts import layouts
from memkit.hosts.adapters import ADAPTERS
from memkit.hosts.layouts import LAYOUTS
from memkit.install import folders, json_text, pieces
from memkit.install.doctor import Check
from memkit.install.json_text import END, Steps
from memkit.install.pieces import Outcome, Piece

Table = dict[str, Any]
_SERVER = {"command": "memkit", "args": ["mcp"]}
_VERSIONED = ("cursor", "copilot")
# The second space tells a version that we added to the user's file from one of their own.
_OUR_VERSION = '"version":  1'
_OURS = "memkit hook "
_OUR_COMMAND = r"memkit hook \w+ \w+(?: 2>/dev/null \|\| (?:exit 0|echo '\{\}'))?"


def setup(
    checkout: Checkout, host: str, *, mcp: bool = False, remove: bool = False, dry_run: bool = False
) -> Outcome:
    wanted = [_hooks(host), *_guidance(checkout, host)]
    if remove:
        wanted.append(_instructions("AGENTS.md"))  # Where Claude's went if it had no file then.
        # Several hosts read the same skill and the same instructions.
        others = [other for other in LAYOUTS if other != host and _is_set_up(checkout, other)]
        shared = {piece.file for other in others for piece in _guidance(checkout, other)}
        wanted = [piece for piece in wanted if piece.file not in shared]
    if mcp or remove:
        wanted.append(_server(host))
    changes = pieces.apply(checkout, wanted, remove=remove, dry_run=dry_run)
    if remove and changes and not dry_run:
        folders.leave(checkout)
    notes = [LAYOUTS[host].note, *(["the server needs the `mcp` extra"] if mcp else [])]
    return Outcome(changes, [] if remove else notes)


def checks(checkout: Checkout) -> Iterator[Check]:
    for host in LAYOUTS:
        is_set_up, stale = _is_set_up(checkout, host), {"everything"}
        with suppress(Refused):
            if is_set_up:
                stale = {change.what for change in setup(checkout, host, dry_run=True).changes}
        name, fix = f"{host} hooks, skill and instructions", f"memkit setup {host}"
        yield Check(name, stale <= {"hooks"}, fix, optional=not is_set_up)
        if "hooks" in stale:
            yield Check(f"current {host} hooks", False, fix, optional=True)


def _is_set_up(checkout: Checkout, host: str) -> bool:
    with suppress(Refused):
        return _OURS.encode() in (files.read(checkout, LAYOUTS[host].hooks) or b"")
    return False


def _guidance(checkout: Checkout, host: str) -> list[Piece]:
    layout = LAYOUTS[host]
    instructions = layout.instructions
    # Claude stops reading AGENTS.md as soon as there is a CLAUDE.md.
    if host == "claude" and not checkout.has(instructions) and checkout.has("AGENTS.md"):
        instructions = "AGENTS.md"
    skill = f"{host_skills(host)}/memkit/SKILL.md"
    return [
        pieces.reformattable(
            pieces.whole_file("skill", skill, template("SKILL.md"), "written-by: memkit setup")
        ),
        _instructions(instructions),
    ]


def _instructions(file: str) -> Piece:
    return pieces.block("instructions", file, template("instructions.md"), "<!-- {} -->")


def _hooks(host: str) -> Piece:
    key = layouts.hooks_key(host)

    def install(text: str) -> str:
        if host in _VERSIONED:
            text = _versioned(text)
        for event in ADAPTERS[host].moments:
            items = _table(text).get(key, {}).get(event, [])
            if (ours := layouts.handler(host, event)) not in items:
                text = json_text.add(text, (key, event, END), ours)
                text = _without_ours(text, (key, event), items)
        return text

    def remove(text: str) -> str:
        left = text
        for event, items in _table(text).get(key, {}).items():
            if isinstance(items, list):
                left = _without_ours(left, (key, event), items)
        return _unversioned(left) if host in _VERSIONED and left != text else left

    return _json_piece("hooks", LAYOUTS[host].hooks, install, remove)


def _without_ours(text: str, steps: Steps, items: list[Table]) -> str:
    for index, item in reversed(list(enumerate(items))):
        if all(map(_is_ours, item.get("hooks") or [item])):
            text = json_text.drop(text, (*steps, index))
        else:
            text = _without_ours(text, (*steps, index, "hooks"), item.get("hooks") or [])
    return text


def _is_ours(item: Table) -> bool:
    return bool(re.fullmatch(_OUR_COMMAND, str(item.get("command"))))


def _versioned(text: str) -> str:
    if _table(text) == {"version": 1}:
        return f"\n{text}"  # The blank line tells this file from one that we made.
    if "version" in _table(text):
        return text
    added = json_text.add(text, ["version"], 1)
    return _OUR_VERSION.join(added.rsplit('"version": 1', 1)) if text else added


def _unversioned(text: str) -> str:
    if _OUR_VERSION in text and "version" in _table(text):
        return json_text.drop(text, ["version"])
    if _table(text) == {"version": 1}:
        return text[1:] if text.startswith("\n") else ""
    return text


def _table(text: str) -> Any:
    return json.loads(text or "{}")


def _server(host: str) -> Piece:
    file = LAYOUTS[host].mcp
    if file.endswith(".toml"):
        return _toml_server(file)

    steps = ("mcpServers", "memkit")

    def install(text: str) -> str:
        is_there = "memkit" in _table(text).get("mcpServers", {})
        return text if is_there else json_text.add(text, steps, _SERVER)

    def remove(text: str) -> str:
        is_ours = _table(text).get("mcpServers", {}).get("memkit") == _SERVER
        return json_text.drop(text, steps) if is_ours else text

    return _json_piece("MCP server", file, install, remove)


def _toml_server(file: str) -> Piece:
    body = '[mcp_servers.memkit]\ncommand = "memkit"\nargs = ["mcp"]\n'
    block = pieces.block("MCP server", file, body)

    def install(text: str) -> str:
        try:
            if "memkit" not in tomllib.loads(text).get("mcp_servers", ()):
                tomllib.loads(text := block.install(text))
        except tomllib.TOMLDecodeError:
            raise Refused(f"{file} is not TOML that a server can be added to; correct it") from None
        return text

    return block._replace(install=install)


def _json_piece(
    what: str, file: str, install: Callable[[str], str], remove: Callable[[str], str]
) -> Piece:
    def edit(change: Callable[[str], str], text: str) -> str:
        try:
            return change(text)
        except json.JSONDecodeError as error:
            cause = f"is not plain JSON at line {error.lineno}"
            raise Refused(f"{file} {cause}, so it was left alone; correct it") from None
        except (AttributeError, TypeError):
            raise Refused(f"{file} has a layout that memkit does not know; correct it") from None

    return Piece(
        what,
        file,
        lambda text: edit(install, text),
        lambda text: edit(remove, text) if "memkit" in text else text,
    )
