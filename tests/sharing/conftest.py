import json

import pytest

from tests.support import DECISIONS, Repo, entry

COPY = ".meowkit/shared/handbook/gotchas.md"
VACUUM = entry(source="src/db.py")
RETRY = entry("Retries need jitter", "The fleet stampeded.", "backoff, retry", day=3)
POSTGRES = entry("We use Postgres", "One database is enough.", "choosing a database")


@pytest.fixture
def handbook(tmp_path):
    upstream = Repo.init(tmp_path / "handbook")
    upstream.store(VACUUM, RETRY)
    upstream.store(POSTGRES, name=DECISIONS)
    upstream.commit()
    return upstream


@pytest.fixture
def consumer(repo, handbook):
    repo.memory.shared.add("handbook", handbook.root.as_uri())
    repo.commit()
    return repo


def publish(upstream, *entries):
    upstream.store(*entries)
    upstream.commit()


def head(repository):
    return repository.git("rev-parse", "HEAD").strip()


def titles(items):
    return [item["title"] for item in items]


def hook(repository, event, cwd=".", **payload):
    stdin = json.dumps({"session_id": "one", "cwd": str(repository.root / cwd)} | payload)
    result = repository.run("hook", "claude", event, stdin=stdin, env={"MEMKIT_DEBUG": "1"})
    assert (result.code, result.err) == (0, "")
    return result.json["hookSpecificOutput"] if result.out else {}
