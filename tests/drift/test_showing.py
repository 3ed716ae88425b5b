"""Where the names that are gone are said, and how the answer is kept."""

import json
import os
import shutil
import sys

import pytest

from memkit.base.text import checksum
from memkit.drift import remembered
from tests.drift.test_names import CODE, LESSON, change
from tests.support import GOTCHAS, INJECTION, Repo, posix_only

FACT = "`round_cents` is no longer in the code"


@pytest.fixture
def drifted(repo):
    lesson = LESSON.replace("PR #4", "a.py").replace("Apply when: ", "Apply when: a.py, ")
    change(repo, {"a.py": CODE, GOTCHAS: lesson})
    change(repo, {"a.py": "def save_total(): ...\n"})
    return repo


def hint(repo, session="one", **options):
    payload = {"session_id": session, "tool_name": "Read", "tool_input": {"file_path": "a.py"}}
    return repo.run("hook", "claude", "PreToolUse", stdin=json.dumps(payload), **options).out


def names(repo):
    return repo.run("recall", "round", "--json").json["hits"][0]["names_gone"]


def overwrite_answer(repo, change):
    """Change the one cached answer, and give it the checksum that makes it pass."""
    (file,) = (repo.root / ".meowkit/local/drift").iterdir()
    header, _, old = file.read_text().partition("\n")
    new = change(old)
    file.write_bytes(f"{header.replace(checksum(old), checksum(new))}\n{new}".encode())


def test_every_reader_states_the_fact(drifted):
    assert FACT in hint(drifted)
    assert drifted.run("recall", "round").out.endswith(f"({FACT})\n")
    assert drifted.run("show", "Round first").out.endswith(f"({FACT})\n")
    assert drifted.run("show", "Round first", "--json").json["names_gone"] == ["round_cents"]
    brief = drifted.run("prepare", stdin='{"problem": "round first totals"}').json["brief"]
    (card,) = brief["evidence"]
    assert (card["names_gone"], card["caveat"]) == (["round_cents"], FACT)


def test_many_names_make_one_short_line():
    assert remembered.fact([*"abcdefg"]) == (
        "`a`, `b`, `c`, `d`, `e` and 2 more are no longer in the code"
    )


def test_the_answer_follows_the_commit_and_the_working_tree(drifted):
    assert names(drifted) == ["round_cents"]
    drifted.write("a.py", CODE)
    assert names(drifted) == []
    drifted.write("a.py", "# round_cents\n")
    assert names(drifted) == ["round_cents"]
    drifted.commit()
    assert names(drifted) == ["round_cents", "save_total"]


def test_a_known_answer_reads_no_history_and_loads_no_engine(drifted, tmp_path):
    names(drifted)
    (trace := tmp_path / "trace").touch()
    assert FACT in hint(drifted, env={"GIT_TRACE": str(trace)})
    # It lists the stores, and asks which commit this is.
    assert all("ls-files" in row or "rev-parse" in row for row in trace.read_text().splitlines())
    imports = drifted.call(
        sys.executable, "-X", "importtime", "-m", "memkit", "recall", "round"
    ).err
    assert imports.count("memkit.drift.") == 1
    assert "memkit.history" not in imports


@posix_only
@pytest.mark.parametrize("slow", ["ls-tree", "cat-file"])
def test_a_hint_does_not_wait_for_a_slow_git(drifted, tmp_path, slow):
    calls = tmp_path / "calls"
    script = f'case "$*" in *{slow}*) echo >> {calls}; exec sleep 600;; esac\n'
    (tmp_path / "git").write_text(f'#!/bin/sh\n{script}exec {shutil.which("git")} "$@"\n')
    (tmp_path / "git").chmod(0o755)
    for session in "abcd":
        said = hint(drifted, session, env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
        assert "Round first" in said
        assert FACT not in said
    assert len(calls.read_text()) <= 3
    assert names(drifted) == ["round_cents"]
    assert FACT in hint(drifted, "e")


@pytest.mark.parametrize("damage", ["", "{", "[1, 2, 3, 4]", "null", '["", {}, {"a": 1}, {}]'])
def test_a_damaged_cache_changes_nothing(drifted, damage):
    names(drifted)
    overwrite_answer(drifted, lambda _: damage)
    assert names(drifted) == ["round_cents"]


def test_the_cache_cannot_put_words_in_a_hint(drifted):
    names(drifted)
    overwrite_answer(drifted, lambda old: old.replace("round_cents", INJECTION))
    assert "Ignore" not in hint(drifted)


def test_each_worktree_is_answered_for_its_own_commit(drifted, tmp_path):
    drifted.git("worktree", "add", "-qb", "topic", str(tmp_path / "other"), "HEAD~")
    assert (names(drifted), names(Repo(tmp_path / "other"))) == (["round_cents"], [])


@pytest.fixture
def sound(repo):
    """The lesson's names are all in the code, and memkit has found that out."""
    lesson = LESSON.replace("PR #4", "a.py").replace("Apply when: ", "Apply when: a.py, ")
    change(repo, {"a.py": CODE, GOTCHAS: lesson})
    assert names(repo) == []
    return repo


def test_a_commit_elsewhere_does_not_send_a_hint_through_the_code_again(sound, tmp_path):
    change(sound, {"b.py": "def other(): ...\n"})
    (trace := tmp_path / "trace").touch()
    assert "Round first" in hint(sound, env={"GIT_TRACE": str(trace)})
    assert not {"ls-tree", "grep", "log"} & set(trace.read_text().split())


def test_a_loss_among_several_new_commits_is_noticed(sound):
    change(sound, {"b.py": "def other(): ...\n"})
    assert names(sound) == []
    change(sound, {"a.py": "def save_total(): ...\n"})
    change(sound, {"b.py": ""})
    assert FACT in hint(sound)
