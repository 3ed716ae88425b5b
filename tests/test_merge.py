import os
import random
import shutil
from collections import Counter

import pytest

from memkit.ledger.merge import merge
from tests import histories
from tests.support import GOTCHAS, SETTINGS, entry, posix_only

A, B, C, D = (entry(title, f"The story of {title}.") for title in "ABCD")


def joined(*entries):
    return "\n".join(entries)


def diverge(repo, base, ours, theirs):
    """Leave `main` checked out with ours, and theirs on the branch `other`."""
    for branch, text in (("base", base), ("other", theirs), ("main", ours)):
        if branch != "base":
            repo.git("checkout", "-qB", branch, "base")
        if text is not None:
            repo.write(GOTCHAS, text)
        elif (repo.root / GOTCHAS).exists():
            (repo.root / GOTCHAS).unlink()
        repo.commit(branch)
        if branch == "base":
            repo.git("branch", "base")


@pytest.fixture
def wired(repo):
    assert repo.run("init").code == 0
    return repo


CLEAN = {
    "both create the file": (None, A, B, joined(A, B)),
    "both append": (A, joined(A, B), joined(A, C), joined(A, B, C)),
    "a removal stays": (joined(A, B), A, joined(A, B, C), joined(A, C)),
    "both remove": (joined(A, B), joined(A, C), joined(A, D), joined(A, C, D)),
    "one addition on two days": (
        A,
        joined(A, B),
        joined(A, B.replace("<!-- 2", "<!-- 1")),
        joined(A, B),
    ),
    "two fields": (
        A,
        A.replace("sqlite", "x"),
        A.replace("#4", "#5"),
        A.replace("sqlite", "x").replace("#4", "#5"),
    ),
    "a new title": (
        A,
        A.replace("## A", "## Z"),
        A.replace("#4", "#5"),
        A.replace("## A", "## Z").replace("#4", "#5"),
    ),
    "a new order": (joined(A, B), joined(A, B, C), joined(B, A), joined(B, C, A)),
    "prose": (
        "# 1\n\n" + A,
        joined("# 2\n", A),
        joined("# 1\n", A, "# Later\n", B),
        joined("# 2\n", A, "# Later\n", B),
    ),
    "a new section": (
        A,
        joined(A, "# Obsolete\n", B),
        joined(A, C),
        joined(A, C, "# Obsolete\n", B),
    ),
    "line endings": (A, A.replace("\n", "\r\n"), joined(A, B), joined(A, B).replace("\n", "\r\n")),
    "no final newline": (A.rstrip(), joined(A, B).rstrip(), joined(A, C).rstrip(), joined(A, B, C)),
    "both keep it": (A, A + "Reviewed: 1\n", A + "Reviewed: 2\n", A + "Reviewed: 1, 2\n"),
    "evidence for older words": (
        A,
        A + "Verified: v\n",
        A.replace("story", "x"),
        A.replace("story", "x"),
    ),
}


@pytest.mark.parametrize(("base", "ours", "theirs", "expected"), CLEAN.values(), ids=CLEAN)
def test_clean_merges(wired, base, ours, theirs, expected):
    diverge(wired, base, ours, theirs)
    wired.git("merge", "other")
    assert wired.read() == expected


@pytest.mark.parametrize("command", ["cherry-pick", "stash"])
def test_other_commands_use_the_driver(wired, command):
    diverge(wired, A, joined(A, B), joined(A, C))
    if command == "stash":
        wired.git("checkout", "-q", "base")
        wired.store(A, C)
        wired.git("stash")
        wired.git("checkout", "-q", "main")
    wired.git(command, "pop" if command == "stash" else "other")
    assert wired.read() == joined(A, B, C)


def test_a_merge_may_pass_the_cap_and_the_hooks_let_it(wired):
    wired.write(SETTINGS, "max_lines = 10")
    diverge(wired, A, joined(A, B), joined(A, C))
    wired.git("merge", "other")
    assert wired.run("validate").code == 1
    assert wired.run("validate", "--range", "base..HEAD").code == 0


B1, B2 = B.replace("story", "tale"), B.replace("story", "saga")


@pytest.mark.parametrize("driver", [True, False])
@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ([B], B1, B2),
        ([B], B1, ""),
        ([B], "", B2),
        ([], B1, B2),
        ([B], B.replace("## B", "## B on arm").replace("B.", "B on arm."), ""),
    ],
)
def test_a_real_disagreement_marks_that_entry_alone(repo, driver, base, ours, theirs):
    if driver:
        repo.run("init")
    sides = (joined(*filter(None, [A, side, new])) for side, new in ((ours, C), (theirs, D)))
    diverge(repo, joined(A, *base), *sides)
    assert repo.call("git", "merge", "other").code == 1
    (conflict,) = repo.run("resolve", "--json").json["conflicts"]
    name = conflict["id"]
    assert (
        f"\n\n<<<<<<< ours {name}\n{ours}=======\n{theirs}>>>>>>> theirs {name}\n\n" in repo.read()
    )
    assert repo.read().count("<<<<<<<") == 1
    assert repo.run("resolve", "--theirs", name[:4]).code == 0
    assert sorted(item.text for item in repo.memory.entries()) == sorted(
        filter(None, [A, theirs, C, D])
    )
    assert repo.git("diff", "--name-only") == ""


def test_choices_and_hand_edits_accumulate(repo):
    versions = [joined(A, B).replace("story", word).replace("\n", "\r\n") for word in "xyz"]
    diverge(repo, *versions)
    repo.call("git", "merge", "other")
    assert repo.run("resolve", "--ours", "A").code == 1
    repo.write(GOTCHAS, repo.read().replace("The y of A", "By hand"))
    assert repo.run("resolve", "--theirs", "B").code == 0
    expected = joined(A.replace("The story of A", "By hand"), B.replace("story", "z"))
    assert repo.read() == expected.replace("\n", "\r\n")


def test_resolve_merges_and_stages_with_no_driver_and_saves_stray_edits(repo):
    diverge(repo, A, joined(A, B), joined(A, C))
    repo.call("git", "merge", "other")
    repo.write(GOTCHAS, repo.read() + "typed meanwhile\n")
    result = repo.run("resolve")
    assert (result.code, repo.git("show", f":{GOTCHAS}")) == (0, joined(A, B, C))
    assert "typed meanwhile" in repo.read(result.err.split()[-1])


def test_resolve_when_one_side_deleted_the_file(repo):
    diverge(repo, A, None, joined(A, B))
    repo.call("git", "merge", "other")
    assert repo.run("resolve").code == 0
    assert repo.read() == B


@posix_only
@pytest.mark.parametrize("state", ["missing", "crashing"])
def test_without_a_working_memkit_git_leaves_both_sides(wired, tmp_path, state):
    diverge(wired, A, joined(A, B), joined(A, C))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    if state == "crashing":
        (tmp_path / "bin/memkit").write_text("#!/bin/sh\nexit 1\n")
        os.chmod(tmp_path / "bin/memkit", 0o755)
    assert wired.call("git", "merge", "other", env={"PATH": str(tmp_path / "bin")}).code == 1
    assert all(text in wired.read() for text in ("<<<<<<<", "## B", "## C"))


def test_spread_placement_lets_plain_git_merge(repo):
    repo.write(SETTINGS, 'placement = "spread"')
    old = [entry(f"Lesson {number}") for number in range(30)]
    sides = []
    for new in (A, B):
        repo.store(*old)
        repo.memory.note("gotchas", new)
        assert repo.read().replace(new + "\n", "") == joined(*old)
        sides.append(repo.read())
    diverge(repo, joined(*old), *sides)
    repo.git("merge", "other")
    assert sorted(item.text for item in repo.memory.entries()) == sorted([*old, A, B])


def test_random_merges_match_the_model():
    for seed in range(1500):
        rng = random.Random(seed)
        base = {number: histories.lesson(rng, number) for number in range(rng.randrange(6))}
        states = [base, *(histories.branch_off(rng, base, first)[-1] for first in (100, 200))]
        result = merge(*(histories.text_of(state.values()) for state in states), by_line=None)
        expected = histories.right_answer(*states)
        assert bool(result.conflicts) == (expected is None), seed
        assert expected is None or histories.judge(result.text, expected, "\n"), seed


def test_random_histories_through_git(wired):
    wired.commit()
    ends = Counter(histories.play(wired, seed) for seed in range(25))
    assert ends.keys() == {"right", "real conflict"}


def test_a_new_title_that_the_other_side_added_is_a_disagreement():
    result = merge(A, A.replace("## A", "## B"), joined(A, B), by_line=None)
    assert [(block.ours, block.theirs) for block in result.conflicts] == [
        (A.replace("## A", "## B"), B)
    ]


def test_an_entry_may_hold_a_rule_that_looks_like_a_marker(wired):
    versions = [
        entry("A", f"\n```\nResults\n=======\n{n}\n```").replace(": \n", ":\n") for n in "123"
    ]
    diverge(wired, *versions)
    wired.call("git", "merge", "other")
    assert wired.run("resolve", "--theirs", "A").code == 0
    assert wired.read() == versions[2]


def test_a_criss_cross_does_not_settle_a_disagreement_by_itself(wired):
    diverge(wired, B, B1, B2)
    first = wired.git("rev-parse", "HEAD").strip()
    for branch, other in (("main", "other"), ("other", first)):
        wired.git("switch", "-q", branch)
        wired.call("git", "merge", other)
        wired.run("resolve", "--ours", "B")
        wired.commit()
    assert wired.call("git", "merge", "main").code == 1


def test_resolve_when_git_kept_one_side_unmarked(repo):
    repo.write(".gitattributes", "*.md -merge\n")
    diverge(repo, A, joined(A, B), joined(A, C))
    repo.call("git", "merge", "other")
    repo.run("resolve")
    assert repo.read() == joined(A, B, C)
