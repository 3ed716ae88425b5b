"""Other makers' programs, which `tests/run.py` installs in the virtual environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

GIT_VERSION = [*map(int, re.findall(rb"\d+", subprocess.check_output(["git", "--version"])))]


def tool(name):
    """The program's path. The test is skipped without it."""
    if name in ("lefthook", "pre-commit") and GIT_VERSION < [2, 31]:
        pytest.skip(f"{name} needs git 2.31")
    folders = [str(Path(sys.prefix, "node_modules", ".bin")), *os.get_exec_path()]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"needs {name}")


def snapshot(repo):
    """`Repo.everything`, and the folders too."""
    folders = [path.relative_to(repo.root) for path in repo.root.rglob("*") if path.is_dir()]
    return repo.everything() | {"folders": {path for path in folders if path.parts[0] != ".git"}}
