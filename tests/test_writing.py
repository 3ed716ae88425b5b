"""Nothing is lost to a parallel writer, a crash, a full disk or an editor."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest

from memkit import Refused, transaction
from memkit.project import Project
from tests.support import GOTCHAS, MEMKIT, SETTINGS, Repo, entry, posix_only


def test_64_parallel_notes_leave_64_whole_entries(repo):
    repo.write(SETTINGS, "max_lines = 400")
    texts = [entry(f"Lesson {number}") for number in range(64)]
    with ThreadPoolExecutor(64) as pool:
        results = list(pool.map(lambda text: repo.run("note", "gotchas", stdin=text), texts))
    assert [result for result in results if result.code] == []
    assert sorted(item.text for item in repo.memory.entries()) == sorted(texts)


def test_threads_that_repeat_one_note_write_it_once(repo):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: repo.memory.note("gotchas", entry()), range(16)))
    assert repo.read() == entry()


def note_and_die(repo, after_lines):
    """Fork a writer that dies, with no clean-up, at that line of the writing code."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    executed = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename != transaction.__file__:
            return None
        if event == "line" and next(executed) == after_lines:
            os.kill(os.getpid(), 9)
        return trace

    try:
        sys.settrace(trace)
        repo.memory.note("gotchas", entry("New"))
        os._exit(0)
    finally:
        os._exit(1)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_writer_killed_at_any_point_leaves_the_old_store_or_the_new(repo):
    old, new = entry("Old"), entry("Old") + "\n" + entry("New")
    repo.memory.note("gotchas", old)
    repo.commit()
    survivors = set()
    for line in itertools.count():
        repo.store(old)
        if (code := note_and_die(repo, line)) == 0:
            break
        assert code == -9
        survivors.add(repo.read())
        assert repo.git("status", "--porcelain", "-uall") in ("", f" M {GOTCHAS}\n")
    assert survivors == {old, new}
    assert os.listdir(repo.root / ".meowkit/memory") == ["gotchas.md"]


@posix_only
def test_a_full_disk_leaves_the_store_as_it_was(repo):
    import resource

    repo.memory.note("gotchas", entry("Old"))
    done = subprocess.run(
        [*MEMKIT, "note", "gotchas"],
        cwd=repo.root,
        input=entry("New").encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert done.returncode == 1
    assert done.stderr.decode().startswith("⚠ memory write skipped: cannot write")
    assert repo.read() == entry("Old")


def test_a_read_only_store_is_respected(repo):
    repo.store(entry("Old")).chmod(0o444)
    with pytest.raises(Refused, match="read-only"):
        repo.memory.note("gotchas", entry("New"))
    assert repo.read() == entry("Old")


@posix_only
def test_permissions_survive_a_write(repo):
    path = repo.store(entry("Old"))
    path.chmod(0o640)
    repo.memory.note("gotchas", entry("New"))
    assert path.stat().st_mode & 0o777 == 0o640


@posix_only
@pytest.mark.parametrize("link", [GOTCHAS, ".meowkit/memory", ".meowkit/local", ".meowkit"])
def test_a_symlink_never_leads_a_write_outside(repo, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (repo.root / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / link).symlink_to(outside / "file" if link == GOTCHAS else outside)
    with pytest.raises(Refused, match="symlink"):
        repo.memory.note("gotchas", entry())
    assert os.listdir(outside) == []


def test_a_held_lock_ends_in_a_refusal(repo, monkeypatch):
    repo.memory.note("gotchas", entry("Old"))
    monkeypatch.setattr(transaction, "LOCK_SECONDS", 0.1)
    with filelock.FileLock(repo.root / ".meowkit/local/lock"), ThreadPoolExecutor() as pool:
        with pytest.raises(Refused, match="held the lock"):
            pool.submit(repo.memory.note, "gotchas", entry("New")).result()
        assert repo.memory.recall("old").hits


def test_an_editor_that_takes_no_lock_loses_nothing(repo):
    repo.write("file", "start\n")
    edits = iter(["start\nedited\n"])

    def plan(draft):
        draft.write("file", draft.read("file") + b"ours\n")
        for text in edits:
            repo.write("file", text)

    transaction.transact(Project(repo.root), plan)
    assert repo.read("file") == "start\nedited\nours\n"


def test_a_change_to_several_files_is_undone_if_one_fails(repo, monkeypatch):
    repo.write("first", "old")
    replace = os.replace

    def failing(source, target):
        if target.name == "second":
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(Refused, match="No space"):
        transaction.transact(
            Project(repo.root), lambda d: [d.write(n, b"new") for n in ("first", "second")]
        )
    assert repo.read("first") == "old"


def test_a_note_lands_in_the_current_worktree(repo, tmp_path):
    repo.write("src/a.py", "")
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    assert linked.run("note", "gotchas", stdin=entry(), cwd="src").code == 0
    assert linked.read() == entry()
    assert not (repo.root / ".meowkit").exists()
