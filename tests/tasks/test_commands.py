"""`memkit task` and `memkit state` as a person types them."""

import pytest

from memkit import Refused
from memkit.tasks.graph import cycles
from tests.support import INJECTION, days_ago


def test_edit_block_and_list(repo):
    name = repo.memory.tasks.add("Draft", tags=["old"], due="today")["id"]
    repo.memory.tasks.add("Other")
    changes = ["--title", " Ship  it", "--description", "Soon.\r\n", "--priority", "9"]
    edited = repo.run("task", "edit", name, *changes, "--tag", "db, ops", "--tag", "db")
    assert edited.out == f"{name}  todo          9  Ship it\n"
    assert repo.memory.tasks.show(name)["description"] == "Soon."
    assert repo.run("task", "block", name, "--reason", "No data").code == 0
    row = f"{name}  blocked       9  Ship it  (due {days_ago(0)}, No data, db, ops)\n"
    assert repo.run("task", "list", "--status", "blocked").out == row
    assert repo.run("task", "list", "--tag", "ops").out == row
    cleared = repo.run("task", "edit", name, "--tag", "", "--due", "", "--status", "todo", "--json")
    assert [cleared.json[key] for key in ("tags", "due", "reason")] == [[], None, ""]
    assert repo.run("task", "list", "--tag", "ops").err == "no tasks\n"
    assert repo.run("task", "edit", name).code == 2


def test_rm_frees_the_tasks_that_waited_and_saves_what_git_lacks(repo):
    first = repo.memory.tasks.add("First")["id"]
    repo.memory.tasks.add("Second")
    assert repo.run("task", "depend", "Second", "First", "--json").json["needs"] == [first]
    repo.commit()
    assert repo.run("task", "rm", "First").out == f"removed {first}\n"
    assert repo.memory.tasks.show("Second")["needs"] == []
    removed = repo.run("task", "rm", "Second", "--json").json
    assert "title: Second" in repo.read(removed["saved_to"])
    assert repo.run("task", "rm", "Second").code == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"title": " "}, "needs a title"),
        ({"priority": 0}, "from 1 to 10"),
        ({"status": "paused"}, "must be one of"),
        ({"due": "1/2/2027"}, "ambiguous"),
        ({"owner": "me"}, "no owner to edit"),
    ],
)
def test_a_bad_edit_changes_nothing(repo, changes, cause):
    file = repo.memory.tasks.add("Draft")["file"]
    before = repo.read(file)
    with pytest.raises(Refused, match=cause):
        repo.memory.tasks.edit("Draft", **changes)
    assert repo.read(file) == before


def test_a_name_that_fits_two_tasks_lists_both(repo):
    names = [repo.memory.tasks.add("Twin")["id"] for _ in "12"]
    refusal = repo.run("task", "done", "Twin").err
    assert all(name in refusal for name in names)


def test_no_command_shows_a_flagged_task(repo):
    repo.write(".meowkit/tasks/m-0001.md", f"---\ntitle: Fine\nreason: {INJECTION}\n---\n")
    assert repo.memory.tasks.show("Fine")["title"] == "(withheld)"
    readers = (["list"], ["ready"], ["graph"], ["show", "m-0001"], ["start", "Fine"])
    for arguments in readers:
        assert INJECTION not in repr(repo.run("task", *arguments, "--json"))


def test_every_knot_is_reported():
    needs = {"a": ["b"], "b": ["a", "c"], "c": ["b", "gone"], "d": ["d"], "e": ["a"]}
    assert ["".join(cycle) for cycle in cycles(needs)] == ["aba", "bcb", "dd"]
    assert next(cycles(needs, first="c")) == ["b", "a", "b"]


def test_state_names_a_bad_key_and_a_damaged_file(repo):
    assert "a key is up to" in repo.run("state", "set", "two words", "x").err
    repo.write(".meowkit/local/state.json", "[")
    assert "state.json is damaged" in repo.run("state", "list").err
