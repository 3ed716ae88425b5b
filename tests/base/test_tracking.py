"""Files that the checkout hides, and files that git ignores."""

import json
import re

import pytest

from memkit import Refused
from tests.support import GOTCHAS, SETTINGS, Repo, entry

REMEDY = "git sparse-checkout add .meowkit"


@pytest.fixture
def full(repo):
    repo.write("src/a.py", "")
    repo.write(".claude/settings.json", '{"model": "theirs"}')
    repo.write(SETTINGS, "max_lines = 50\n")
    repo.store(entry("One"), entry("Two"))
    repo.memory.tasks.add("Ship")
    repo.memory.skills.new({"name": "release", "steps": ["Tag it"]})
    repo.commit()
    return repo


@pytest.fixture
def sparse(full):
    full.git("sparse-checkout", "init", "--cone")
    full.git("sparse-checkout", "set", "src")
    return full


def test_every_writer_refuses_a_hidden_store(sparse):
    memory = sparse.memory
    for write in (
        lambda: memory.note("gotchas", entry("Three")),
        lambda: memory.note("gotchas", entry("Three"), dry_run=True),
        lambda: memory.note("gotchas", why="Other.", update="One"),
        lambda: memory.prune(remove=["One"]),
        lambda: memory.tasks.add("Another"),
        lambda: memory.tasks.done("Ship"),
        lambda: memory.skills.new({"name": "release"}),
        lambda: memory.reflect({"outcome": "success", "task": "Ship"}),
    ):
        with pytest.raises(Refused, match=REMEDY):
            write()
    assert "git sparse-checkout add .claude" in sparse.run("setup", "claude").err
    assert sparse.git("status", "--porcelain") == ""
    sparse.git(*REMEDY.split()[1:])
    memory.note("gotchas", entry("Three"))
    assert len(memory.entries()) == 3


@pytest.mark.parametrize(
    "command",
    [
        "recall one",
        "list",
        "show One",
        "stats",
        "prune",
        "task ready",
        "skill list",
        "plan-history",
    ],
)
def test_every_reader_says_how_to_bring_it_back(sparse, command):
    assert REMEDY in sparse.run(*command.split()).err


def test_doctor_fails(full):
    full.run("init")
    full.commit()
    assert full.run("doctor").code == 0
    full.git("sparse-checkout", "init", "--cone")
    result = full.run("doctor")
    assert (result.code, REMEDY in result.out) == (1, True)


def test_agents_are_told(sparse):
    assert REMEDY in sparse.run("hook", "claude", "SessionStart", stdin="{}").out
    assert REMEDY in json.dumps(sparse.memory.prepare({"problem": "one"}))


def test_one_hidden_file_in_a_linked_worktree(full, tmp_path):
    full.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    linked.git("config", "core.sparseCheckout", "true")
    patterns = linked.git("rev-parse", "--git-path", "info/sparse-checkout").strip()
    linked.write(patterns, f"/*\n!{SETTINGS}\n")
    linked.git("read-tree", "-mu", "HEAD")
    assert SETTINGS in linked.run("recall", "one").err
    assert linked.run("note", "gotchas", stdin=entry("Three")).code == 1


def test_the_remedy_works_without_sparse_patterns(full):
    full.git("update-index", "--skip-worktree", GOTCHAS, SETTINGS)
    (full.root / GOTCHAS).unlink()
    refusal = full.run("note", "gotchas", stdin=entry("Three")).err
    for command in re.search("`(git .*)`", refusal)[1].split(" && "):
        full.git(*command.split()[1:])
    assert full.run("note", "gotchas", stdin=entry("Three")).code == 0
    assert len(full.memory.entries()) == 3
    assert full.git("status", "--porcelain") == f" M {GOTCHAS}\n"


def test_writing_any_ignored_file_warns(repo):
    repo.write(".gitignore", ".meowkit\n")
    repo.write("AGENTS.md", "- Never commit to main directly.\n")
    for command in (
        ["task", "add", "Ship"],
        ["task", "done", "Ship"],
        ["skill", "new", "release"],
        ["reflect", "--outcome", "success", "--skill", "release"],
        ["import", "AGENTS.md", "--approve"],
        ["note", "gotchas"],
    ):
        result = repo.run(*command, stdin=entry())
        assert (result.code, result.err.count("ignored by git")) == (0, 1), result
    assert repo.run("state", "set", "a", "b").err == ""


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (SETTINGS, 'max_lines = "1200"\n', "max_lines to be a whole number"),
        (".meowkit/memory/decisions.md", "## A\0\n", "NUL byte"),
        (".meowkit/skills/release/SKILL.md", "Tag it.\n", "needs front matter"),
    ],
)
def test_stats_names_a_file_that_it_could_not_count(repo, file, text, cause):
    repo.store(entry())
    repo.write(file, text)
    assert repo.run("stats").err.count(cause) == 1
    assert cause in "".join(repo.memory.stats()["warnings"])
