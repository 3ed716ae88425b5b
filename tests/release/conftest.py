"""Every test here runs once for each pinned release."""

import json
from pathlib import Path

import pytest

from tests.release import probe
from tests.support import Repo

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/record.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def record(release):
    return json.loads((release / "record.json").read_bytes())


@pytest.fixture
def old(release, tmp_path):
    """The repository that the release wrote, committed, and wired as the release left it."""
    return Repo(probe.restore(release, tmp_path / "old"))
