"""Set up .venv and run every check. It needs only Python and git; arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PYTHON = CHECKOUT / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
STEPS = [
    [
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--editable",
        ".[dev,mcp,semantic]",
    ],
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["memkit", "validate", "--strict"],
    ["pytest", "--quiet", "--numprocesses=auto", *sys.argv[1:]],
]
# Without npm, the tests that need these are skipped.
NPM_INSTALL = ["install", "--silent", "--no-save", "--prefix", ".venv", "husky", "prettier"]

if __name__ == "__main__":
    if not PYTHON.parent.is_dir():
        venv.create(CHECKOUT / ".venv", with_pip=True, symlinks=os.name != "nt")
    if npm := shutil.which("npm"):
        subprocess.run([npm, *NPM_INSTALL], cwd=CHECKOUT, check=True)
    for step in STEPS:
        print("$", *step, flush=True)
        if code := subprocess.run([PYTHON, "-m", *step], cwd=CHECKOUT).returncode:
            sys.exit(code)
