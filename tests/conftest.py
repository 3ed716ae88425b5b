"""Every test gets git settings of its own, and a real repository."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import CHECKOUT, Repo
from tests.tools import GIT_VERSION

# Each test starts many processes, and compiling memkit anew in each would triple its time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    for name in ("CI", "GITHUB_ACTIONS", "GITHUB_REF", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    config = tmp_path_factory.mktemp("home") / ".gitconfig"
    config.write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[core]\neditor = true\nautocrlf = false\nexcludesFile =\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    if GIT_VERSION < [2, 32]:  # It knows no such variable, so the whole home has to move.
        for name, usual in (("XDG_CACHE_HOME", ".cache"), ("XDG_CONFIG_HOME", ".config")):
            monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / usual)))
        monkeypatch.setenv("HOME", str(config.parent))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def repo(tmp_path):
    return Repo.init(tmp_path / "repo")


@pytest.fixture
def published(tmp_path):
    """memkit's own source, as it stands now, committed in a repository to install from."""
    copy = Repo.init(tmp_path / "published")
    for name in ("memkit", "templates"):
        shutil.copytree(CHECKOUT / name, copy.root / name)
    for path in CHECKOUT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, copy.root)
    copy.commit()
    return copy
