"""Nothing is lost to a parallel writer, a crash, a full disk or an editor."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

from memkit import Refused
from memkit.store import locks, transaction
from memkit.store.project import Project
from tests.support import GOTCHAS, MEMKIT, SETTINGS, Repo, entry, posix_only


def test_64_parallel_notes_leave_64_whole_entries(repo):
    repo.write(SETTINGS, "max_lines = 400")
    texts = [entry(f"Lesson {number}") for number in range(64)]
    fields = ["--why", "It broke.", "--when", "sqlite", "--source", "PR #4"]
    results = repo.run_together(
        [["note", "gotchas", "--title", f"Lesson {number}", *fields] for number in range(64)]
    )
    assert [result for result in results if result.code] == []
    assert sorted(item.text for item in repo.memory.entries()) == sorted(texts)


def test_threads_that_repeat_one_note_write_it_once(repo, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 86400)
    with ThreadPoolExecutor(8) as pool:
        noted = list(pool.map(lambda _: repo.memory.note("gotchas", entry()), range(16)))
    assert [item.text for item in noted] == [entry()] * 16
    assert repo.read() == entry()


def interrupted(after_lines, interruption, write):
    """Fork a writer that meets `interruption` at that line of the writing code.

    Gives its exit code: 3 if it finished before that line.
    """
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    executed = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename != transaction.__file__:
            return None
        if event == "line" and next(executed) == after_lines:
            interruption()
        return trace

    try:
        sys.settrace(trace)
        write()
        os._exit(0 if next(executed) > after_lines else 3)
    finally:
        os._exit(1)


def at_every_line(interruption, write):
    """The exit code of a writer interrupted at each line in turn."""
    codes = (interrupted(line, interruption, write) for line in itertools.count())
    return itertools.takewhile(lambda code: code != 3, codes)


def die():
    os.kill(os.getpid(), 9)


forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@posix_only
@forks
def test_a_writer_killed_at_any_point_leaves_the_old_store_or_the_new(repo):
    old, new = entry("Old"), entry("Old") + "\n" + entry("New")
    repo.memory.note("gotchas", old)
    repo.commit()
    survivors = set()
    for code in at_every_line(die, lambda: repo.memory.note("gotchas", entry("New"))):
        assert code == -9
        survivors.add(repo.read())
        assert repo.git("status", "--porcelain", "-uall") in ("", f" M {GOTCHAS}\n")
        repo.store(old)
    assert survivors == {old, new}
    assert os.listdir(repo.root / ".meowkit/memory") == ["gotchas.md"]
    assert sorted(os.listdir(repo.root / ".meowkit/local")) == [".gitignore", "git", "lock"]


@posix_only
@forks
def test_git_clean_and_a_second_writer_at_any_point_lose_nothing(repo):
    def clean_and_write():
        repo.git("clean", "-fdxq")
        repo.memory.note("gotchas", entry("Other", "It leaked."))

    repo.memory.note("gotchas", entry("Old"))
    repo.commit()
    for code in at_every_line(clean_and_write, lambda: repo.memory.note("gotchas", entry("New"))):
        assert code == 0
        assert sorted(item.title for item in repo.memory.entries()) == ["New", "Old", "Other"]
        repo.store(entry("Old"))


@posix_only
@forks
def test_a_killed_task_removal_leaves_no_dangling_need(repo):
    first = repo.memory.tasks.add("First")["id"]
    repo.memory.tasks.add("Second", needs=[first])
    repo.commit()
    counts = set()
    for _ in at_every_line(die, lambda: repo.memory.tasks.remove(first)):
        assert repo.memory.validate().findings == []
        counts.add(len(repo.memory.tasks.list()["tasks"]))
        repo.git("checkout", "-q", ".")
    assert counts == {1, 2}


def test_mewkits_lock_is_taken_where_mewkit_is_in_use(repo, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.1)
    lock = repo.write(".meowkit/state/locks/memory-gotchas.lock", f"{os.getpid()}\n0\n")
    with pytest.raises(Refused, match="mewkit held its lock"):
        repo.memory.note("gotchas", entry())
    os.utime(lock, (0, 0))
    owner = transaction.transact(Project(repo.root), lambda _: lock.read_text().split()[0])
    assert owner == str(os.getpid())
    assert os.listdir(lock.parent) == []


@posix_only
def test_the_lock_of_a_dead_mewkit_holds_nobody_up(repo):
    with subprocess.Popen(["true"]) as finished:
        pass
    repo.write(".meowkit/state/locks/memory-gotchas.lock", f"{finished.pid}\n0\n")
    assert repo.run("note", "gotchas", stdin=entry()).code == 0


def test_an_empty_lock_that_mewkit_left_holds_nobody_up(repo):
    os.utime(repo.write(".meowkit/state/locks/memory-gotchas.lock", ""), (0, 0))
    repo.memory.note("gotchas", entry())
    assert repo.read() == entry()


def test_a_lock_of_mewkits_that_cannot_be_read_is_judged_by_its_age(repo, monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    lock = repo.write(".meowkit/state/locks/memory-gotchas.lock", "1\n0\n")
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.1)
    monkeypatch.setattr(Path, "read_bytes", denied)  # No file mode keeps root from reading.
    with pytest.raises(Refused, match="mewkit held its lock"):
        transaction.transact(Project(repo.root), lambda _: "written")
    os.utime(lock, (0, 0))
    assert transaction.transact(Project(repo.root), lambda _: "written") == "written"


def test_an_editor_that_never_rests_ends_in_a_refusal(repo):
    edits = itertools.count()

    def plan(draft):
        draft.write("file", b"ours")
        repo.write("file", f"edit {next(edits)}")

    with pytest.raises(Refused, match="keeps changing"):
        transaction.transact(Project(repo.root), plan)
    assert repo.read("file").startswith("edit ")


@posix_only
def test_a_full_disk_leaves_the_store_as_it_was(repo):
    import resource

    repo.memory.note("gotchas", entry("Old"))
    done = subprocess.run(
        [*MEMKIT, "note", "gotchas"],
        cwd=repo.root,
        input=entry("New").encode(),
        capture_output=True,
        env=os.environ | {"COVERAGE_PROCESS_CONFIG": ""},  # It could not write its figures either.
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
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.1)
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
        if os.path.basename(target) == "second":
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
