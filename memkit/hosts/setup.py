"""Putting memkit into a host's project files, beside whatever the user has there."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from memkit import files
from memkit.errors import Refused
from memkit.hosts import layouts
from memkit.hosts.adapters import ADAPTERS
from memkit.hosts.layouts import LAYOUTS
from memkit.project import Project, host_skills, template
from memkit.wiring import pieces
from memkit.wiring.doctor import Check
from memkit.wiring.pieces import Outcome, Piece

Table = dict[str, Any]
_SERVER = {"command": "memkit", "args": ["mcp"]}
_OURS = "memkit hook "
_OUR_COMMAND = r"memkit hook \w+ \w+(?: 2>/dev/null \|\| (?:exit 0|echo '\{\}'))?"


def setup(
    project: Project, host: str, *, mcp: bool = False, remove: bool = False, dry_run: bool = False
) -> Outcome:
    wanted = [_hooks(host), *_guidance(project, host)]
    if remove:
        wanted.append(_instructions("AGENTS.md"))  # Where Claude's went if it had no file then.
        # Several hosts read the same skill and the same instructions.
        others = [other for other in LAYOUTS if other != host and _is_set_up(project, other)]
        shared = {piece.file for other in others for piece in _guidance(project, other)}
        wanted = [piece for piece in wanted if piece.file not in shared]
    if mcp or remove:
        wanted.append(_server(host))
    changes = pieces.apply(project, wanted, remove=remove, dry_run=dry_run)
    notes = [LAYOUTS[host].note, *(["the server needs the `mcp` extra"] if mcp else [])]
    return Outcome(changes, [] if remove else notes)


def checks(project: Project) -> Iterator[Check]:
    for host in LAYOUTS:
        is_set_up, is_current = _is_set_up(project, host), False
        with suppress(Refused):
            is_current = is_set_up and not setup(project, host, dry_run=True).changes
        name = f"{host} hooks, skill and instructions"
        yield Check(name, is_current, f"memkit setup {host}", optional=not is_set_up)


def _is_set_up(project: Project, host: str) -> bool:
    with suppress(Refused):
        return _OURS.encode() in (files.read(project, LAYOUTS[host].hooks) or b"")
    return False


def _guidance(project: Project, host: str) -> list[Piece]:
    layout = LAYOUTS[host]
    instructions = layout.instructions
    # Claude stops reading AGENTS.md as soon as there is a CLAUDE.md.
    if host == "claude" and not project.has(instructions) and project.has("AGENTS.md"):
        instructions = "AGENTS.md"
    skill = f"{host_skills(host)}/memkit/SKILL.md"
    return [
        pieces.whole_file("skill", skill, template("SKILL.md"), "written-by: memkit setup"),
        _instructions(instructions),
    ]


def _instructions(file: str) -> Piece:
    return pieces.block("instructions", file, template("instructions.md"), "<!-- {} -->")


def _hooks(host: str) -> Piece:
    key = layouts.hooks_key(host)

    def remove(table: Table) -> None:
        for event, items in list(table.get(key, {}).items()):
            if isinstance(items, list) and (theirs := _without_ours(items)) != items:
                _put(table[key], event, theirs)
                _put(table, key, table[key])
        if table == {"version": 1}:
            table.clear()

    def install(table: Table) -> None:
        if host in ("cursor", "copilot"):
            table.setdefault("version", 1)
        for event in ADAPTERS[host].moments:
            items = table.setdefault(key, {}).setdefault(event, [])
            if (ours := layouts.handler(host, event)) not in items:
                items[:] = [*_without_ours(items), ours]

    return _json_piece("hooks", LAYOUTS[host].hooks, install, remove)


def _without_ours(items: list[Table]) -> list[Table]:
    kept = []
    for item in items:
        if item.get("hooks"):
            if theirs := _without_ours(item["hooks"]):
                kept.append(item | {"hooks": theirs})
        elif not re.fullmatch(_OUR_COMMAND, str(item.get("command"))):
            kept.append(item)
    return kept


def _put(table: Table, key: str, value: object) -> None:
    table[key] = value
    if not value:
        del table[key]


def _server(host: str) -> Piece:
    file = LAYOUTS[host].mcp
    if file.endswith(".toml"):
        return _toml_server(file)

    def install(table: Table) -> None:
        table.setdefault("mcpServers", {}).setdefault("memkit", _SERVER)

    def remove(table: Table) -> None:
        if table.get("mcpServers", {}).get("memkit") == _SERVER:
            del table["mcpServers"]["memkit"]
            _put(table, "mcpServers", table["mcpServers"])

    return _json_piece("MCP server", file, install, remove)


def _toml_server(file: str) -> Piece:
    import tomllib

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
    what: str, file: str, install: Callable[[Table], None], remove: Callable[[Table], None]
) -> Piece:
    def edit(change: Callable[[Table], None], text: str) -> str:
        try:
            table = json.loads(text.strip() or "{}")
            original = copy.deepcopy(table)
            change(table)
        except json.JSONDecodeError as error:
            cause = f"is not plain JSON at line {error.lineno}"
            raise Refused(f"{file} {cause}, so it was left alone; correct it") from None
        except (AttributeError, TypeError):
            raise Refused(f"{file} has a layout that memkit does not know; correct it") from None
        if table == original:
            return text
        indent = re.search(r"\n([ \t]+)", text)
        dumped = json.dumps(table, indent=indent[1] if indent else 2, ensure_ascii=False)
        return f"{dumped}\n" if table else ""

    return Piece(
        what,
        file,
        lambda text: edit(install, text),
        lambda text: edit(remove, text) if "memkit" in text else text,
    )
