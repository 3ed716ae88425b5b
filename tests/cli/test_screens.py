"""Long output fits a terminal and is paged. A pipe gets it whole."""

import re

import pytest
import wcwidth

from tests.support import entry

terminal = pytest.importorskip("tests.terminal", reason="needs POSIX")
LONG = "The nightly export " + "of every ledger " * 6 + "needs a lock"
WIDE = "数据库迁移" * 12
VIEWS = ["list", "log", "stats", "task list", "task ready", "task graph"]


@pytest.fixture
def crowded(repo):
    titles = [LONG, WIDE, *(f"Lesson number {number}" for number in range(12))]
    repo.store(*map(entry, titles))
    for title in titles:
        repo.memory.tasks.add(title)
    repo.commit()
    repo.memory.recall("sqlite", limit=len(titles))  # `stats` lists only what has been shown.
    return repo


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_fits_the_width_and_has_no_colour_if_none_is_wanted(crowded, view):
    env = {"NO_COLOR": "1", "PAGER": "cat"}
    with terminal.Terminal(crowded, *view.split(), env=env, columns=60) as screen:
        assert screen.ends() == 0
    assert "The nightly export" in screen.transcript
    assert "\x1b" not in screen.transcript
    assert [row for row in screen.transcript.split("\n") if wcwidth.width(row) > 60] == []
    assert LONG in crowded.run(*view.split()).out


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("rows", "is_paged"), [(10, True), (60, False)])
def test_a_view_is_paged_only_if_it_is_too_long(crowded, view, rows, is_paged):
    env = {"PAGER": "cat | sed 's/^/paged /'"}
    with terminal.Terminal(crowded, *view.split(), env=env, rows=rows) as screen:
        assert screen.ends() == 0
    assert "Lesson number 11" in screen.transcript
    assert bool(re.search("(?m)^paged ", screen.transcript)) == is_paged


@pytest.mark.parametrize(
    "view",
    [
        "recall nightly export",
        "recall --as prompt the-nightly-export-of-every-ledger",
        "validate",
        "prune --dry-run",
        "import --dry-run",
        "init --no-input",
        "setup claude",
        "doctor",
        "restore nothing",
    ],
)
def test_other_screens_fit_the_width_too(repo, view):
    repo.write("AGENTS.md", f"- Never run {LONG.lower()}, since it fails.\n- It is {LONG}.\n")
    repo.store(entry(LONG, f"{LONG}, says ops@corp.io.", source="src/export/gone.py", day=400))
    repo.commit(age=400)
    env = {"NO_COLOR": "1", "PAGER": "cat"}
    with terminal.Terminal(repo, *view.split(), env=env, columns=60) as screen:
        screen.ends()
    rows = re.split("[\r\n]", screen.transcript)  # Progress is written over, in one row.
    assert len(rows) > 2
    assert [row for row in rows if len(row) > 60] == []


def test_stats_only_counts_what_was_never_shown(repo):
    repo.store(entry(), entry("Pin gcc", when="gcc"))
    repo.memory.recall("vacuum")
    with terminal.Terminal(repo, "stats") as screen:
        assert screen.ends() == 0
    assert ("VACUUM" in screen.text, "Pin gcc" in screen.text) == (True, False)
    assert "not yet shown 1 entry" in screen.text


def test_fenced_code_keeps_its_lines_on_a_narrow_terminal(repo):
    code = "sqlite3 app.db " + "--option value " * 6 + "VACUUM"
    repo.store(entry(why=f"{LONG}.\n````text\n```\n{code}\n```\n````"))
    env = {"NO_COLOR": "1", "PAGER": "cat"}
    with terminal.Terminal(repo, "show", "44c7", env=env, columns=60) as screen:
        assert screen.ends() == 0
    assert (code in screen.transcript, LONG in screen.transcript) == (True, False)
