"""What the import contracts in pyproject.toml cannot express."""

import ast

import memkit
from tests.support import CHECKOUT

SOURCE = CHECKOUT / "memkit"
SURFACES = {"cli", "hooks", "__main__.py", "plain_recall.py"}
TERMINAL = {"print", "input", "sys.exit", "sys.stdout.write", "sys.stderr.write"}


def test_the_core_neither_prints_nor_writes_files_by_itself():
    for path in SOURCE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        if path.relative_to(SOURCE).parts[0] not in SURFACES:
            assert not calls & TERMINAL, path
        if path != SOURCE / "base" / "files.py":
            calls.discard("formatter.write_text")  # click's, for the help.
            assert not any(call.endswith((".write_text", ".write_bytes")) for call in calls), path


def test_the_public_names():
    assert memkit.__all__ == ["Entry", "Finding", "Memory", "Refused", "scan"]
    assert all(getattr(memkit, name).__doc__ for name in memkit.__all__)
