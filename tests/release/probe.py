"""Observing memkit from outside. `pin.py` records what this sees, and the tests compare with it.

It imports nothing from this checkout, so that a released copy's Python can run it.
"""

import asyncio
import inspect
import json
import os
import subprocess
from collections import defaultdict

import memkit

#: Stored names are disguised, so that no tool takes `.meowkit` or `AGENTS.md` for our own.
DOT, SUFFIX = "dot-", ".stored"
JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    type(None): "null",
    dict: "object",
    list: "array",
    tuple: "array",
}


def shell(root, line):
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(["sh", "-ec", line], cwd=root, timeout=300, **streams)


def disguised(name):
    parts = [DOT + part[1:] if part.startswith(".") else part for part in name.split("/")]
    return "/".join(parts) + SUFFIX


def restore(release, root):
    """Make `root` a git repository with a release's stored files, hooks and git settings."""
    stored = release / "repository"
    subprocess.run(["git", "init", "-q", root], check=True)
    for path in stored.rglob(f"*{SUFFIX}"):
        name = path.relative_to(stored).as_posix().removesuffix(SUFFIX).replace(DOT, ".")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("ab") as file:  # The stored git settings add to git's own.
            file.write(path.read_bytes())
        if name.startswith(".git/hooks/"):
            (root / name).chmod(0o755)
    for arguments in (["add", "-A"], ["commit", "-q", "--no-verify", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    return root


def shape(value):
    """The types at each place in a result, as in {"hits[].scope": "absent|string"}."""
    found = defaultdict(set)

    def visit(place, values):
        found[place] |= {JSON_TYPES.get(type(value), "instance") for value in values}
        tables = [value for value in values if type(value) is dict]
        for key in {key for table in tables for key in table}:
            visit(f"{place}.{key}", [table[key] for table in tables if key in table])
            if any(key not in table for table in tables):
                found[f"{place}.{key}"].add("absent")
        if items := [item for value in values if type(value) in (list, tuple) for item in value]:
            visit(f"{place}[]", items)

    visit("", [value])
    return {place.lstrip(".") or ".": "|".join(sorted(found[place])) for place in sorted(found)}


def run_lines(root, lines):
    """Run shell lines in order, and give each one's exit code and the shape of its JSON."""
    for line in lines:
        done = shell(root, line)
        step = {"run": line, "exit": done.returncode}
        if done.stdout.startswith("{"):
            step["keys"] = shape(json.loads(done.stdout))
        yield step, done.stderr


def evaluate(root, expressions):
    """Evaluate calls of the Python API in order, and give the shape of each result."""
    names = {"memory": memkit.Memory(root), "memkit": memkit}
    return [{"run": text, "keys": shape(eval(text, names))} for text in expressions]


def signatures(root):
    """Every public name of the package, of `Memory` and of its four parts, if callable."""
    memory = memkit.Memory(root)
    owners = {f"memory.{p}": getattr(memory, p) for p in ("skills", "proposals", "tasks", "state")}
    found = {"memkit.Memory": memkit.Memory, "memkit.scan": memkit.scan} | {
        f"{prefix}.{name}": getattr(owner, name)
        for prefix, owner in ({"memory": memory} | owners).items()
        for name in dir(owner)
        if not name.startswith("_")
    }
    return {name: inspect.signature(item) for name, item in found.items() if callable(item)}


def call_tools(root, calls):
    """Start the server as it is registered, and give its tools' schemas and each call's shape."""
    import mcp  # An extra.

    registered = json.loads((root / ".mcp.json").read_bytes())["mcpServers"]["memkit"]
    server = mcp.StdioServerParameters(**registered, cwd=root, env=dict(os.environ))

    async def converse():
        steps = []
        async with mcp.Client(server) as client:
            schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            for tool, arguments in calls:
                result = await client.call_tool(tool, arguments)
                step = {"run": tool, "arguments": arguments, "is_error": result.is_error}
                steps.append(step | {"keys": shape(result.structured_content)})
        return schemas, steps

    return asyncio.run(converse())
