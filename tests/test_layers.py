"""The architecture, as docs/architecture.md gives it."""

import ast

import pytest

import memkit
from tests.support import CHECKOUT

LAYERS = [
    {
        "errors",
        "project",
        "text",
        "files",
        "config",
        "git",
        "rules",
        "front_matter",
        "checks",
        "transaction",
        "locks",
        "tracking",
    },
    {"ledger", "guard", "search"},
    {
        "lint",
        "refusals",
        "paths",
        "reading",
        "submission",
        "usage",
        "note",
        "recall",
        "upkeep",
        "wiring",
        "importing",
        "learning",
        "tasks",
        "state",
    },
    {"memory"},
    {"cli", "hosts", "__init__", "__main__"},
]
SURFACES = LAYERS[-1]
SOURCES = sorted((CHECKOUT / "memkit").rglob("*.py"))
ONLY_IN = {"click": {"cli"}, "filelock": {"locks"}, "subprocess": {"git", "checks"}}


def layer(part):
    (number,) = (number for number, parts in enumerate(LAYERS) if part in parts)
    return number


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(CHECKOUT).as_posix())
def test_imports_point_down_and_the_core_stays_quiet(path):
    part = path.relative_to(CHECKOUT / "memkit").parts[0].removesuffix(".py")
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for package, *inner in imported(tree):
        if package == "memkit" and inner != ["__version__"]:
            assert layer(inner[0]) <= layer(part)
        assert part in ONLY_IN.get(package, {part})
    calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    if part not in SURFACES:
        assert not calls & {"print", "input", "sys.exit", "sys.stdout.write", "sys.stderr.write"}
    if part != "files":
        assert not [call for call in calls if call.endswith((".write_text", ".write_bytes"))]


def test_the_public_names():
    assert memkit.__all__ == ["Entry", "Finding", "Memory", "Refused", "scan"]
    assert all(getattr(memkit, name).__doc__ for name in memkit.__all__)
