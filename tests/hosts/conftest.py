import json

import pytest

from tests.support import entry


@pytest.fixture
def hook(repo):
    """Call a hook as a host does, in a project with a lesson about one file."""
    repo.write("src/db.py", "")
    repo.store(entry(when="VACUUM, sqlite maintenance", source="src/db.py"))
    repo.commit()

    def call(host, event, payload, *flags):
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload)
        result = repo.run("hook", host, event, *flags, stdin=stdin, env={"MEMKIT_DEBUG": "1"})
        assert (result.code, result.err) == (0, "")
        return result.json if result.out else None

    return call
