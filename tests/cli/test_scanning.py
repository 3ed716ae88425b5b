"""Stores that are large enough are scanned on every core, with the same results."""

import multiprocessing
import sys

import pytest

from memkit.cli import scanning
from memkit.guard import scanner
from tests.support import GOTCHAS, INJECTION, entry, fake_token, posix_only

OTHER = f"packages/api/{GOTCHAS}"
COMMANDS = [["validate", "--json"], ["list", "--json"]]


def with_every_store_large(start_method=None):
    code = (
        f"import multiprocessing; multiprocessing.set_start_method({start_method!r})\n"
        "from memkit.cli import scanning; scanning._MANY_BYTES = 0\n"
        "from memkit.__main__ import main; main()"
    )
    return [sys.executable, "-P", "-c", code]


@pytest.fixture(autouse=True)
def _stores(repo, monkeypatch):
    monkeypatch.setattr(scanner, "cleared", set())
    repo.store(entry("Plain"), entry("Leaky", why=f"Use {fake_token()}."))
    repo.store(entry("Bossy", why=INJECTION), entry("Plain too"), name=OTHER)
    repo.commit()


@pytest.mark.parametrize("command", COMMANDS)
def test_only_entries_with_no_alarm_are_cleared_and_the_result_is_the_same(
    repo, monkeypatch, command
):
    alone = repo.run(*command)
    assert not scanner.cleared
    monkeypatch.setattr(scanning, "_MANY_BYTES", 0)
    shared = repo.run(*command)
    assert len(scanner.cleared) == 2
    assert (shared.code, shared.out, shared.err) == (alone.code, alone.out, alone.err)
    assert "Leaky" not in shared.out
    assert "Bossy" not in shared.out


def test_a_system_that_cannot_start_workers_scans_on_one_core(repo, monkeypatch):
    def refuse(*_):
        raise PermissionError("no semaphores in this sandbox")

    alone = repo.run("validate")
    monkeypatch.setattr(scanning, "_MANY_BYTES", 0)
    monkeypatch.setattr(multiprocessing, "Pool", refuse)
    assert (repo.run("validate").out, alone.code) == (alone.out, 1)


def test_workers_that_start_afresh_import_nothing_from_the_clone(repo):
    for module in ("multiprocessing", "pickle", "signal", "memkit"):
        repo.write(f"{module}.py", "open('imported', 'w')")
    done = repo.call(*with_every_store_large("spawn"), "validate")
    assert done.out == repo.run("validate").out
    assert not (repo.root / "imported").exists()


@posix_only
@pytest.mark.parametrize(
    ("command", "progress"),
    [("validate", "Scanning 2 files"), ("list", "Scanning 2 files"), ("prune", "Comparing 4 ent")],
)
def test_progress_is_shown_on_a_terminal_alone(repo, command, progress):
    from tests.terminal import Terminal

    arguments = (command, "--json")
    with Terminal(repo, *arguments, program=with_every_store_large()) as terminal:
        terminal.ends()
        assert progress in terminal.transcript
    assert progress not in repo.call(*with_every_store_large(), *arguments).err
