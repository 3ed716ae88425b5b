import pytest

from memkit.base.checkout import Checkout
from memkit.base.errors import GitFailed
from memkit.base.git import Git

BASE = "one\ntwo\nthree\nfour\nfive\n"


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        (BASE.replace("one", "één"), BASE.replace("five", "5"), "één\ntwo\nthree\nfour\n5\n"),
        (BASE.replace("two\n", ""), f"{BASE}six", "one\nthree\nfour\nfive\nsix"),
        (BASE.replace("two", "2"), BASE.replace("two", "2"), "one\n2\nthree\nfour\nfive\n"),
        (BASE.replace("two", "2"), BASE.replace("two", "II"), None),
        (BASE.replace("two", "2"), "", None),
    ],
    ids=["two places", "removal and addition", "one change twice", "one line", "edit and removal"],
)
def test_merge_lines(repo, ours, theirs, merged):
    before = repo.everything()
    assert Git(Checkout(repo.root)).merge_lines(BASE, ours, theirs) == merged
    assert repo.everything() == before


def test_merge_lines_does_not_take_a_failure_for_a_conflict(repo):
    with pytest.raises(GitFailed, match="binary"):
        Git(Checkout(repo.root)).merge_lines(BASE, f"\0{BASE}", f"{BASE}six\n")
