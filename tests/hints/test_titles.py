"""The list of titles with which an agent starts."""

import json
import re

import pytest

from memkit.base.local import Cache
from memkit.base.text import digest
from memkit.store.project import Project
from tests.hooks.test_hints import Agent
from tests.support import DECISIONS, GOTCHAS, INJECTION, SETTINGS, entry, fake_token


def lessons(word, number, more=""):
    return [entry(f"{word} lesson {n} has a title of some length") + more for n in range(number)]


def titled(text, word):
    return len(re.findall(rf"(?m)^[0-9a-f]{{8}} {word} lesson", text))


def test_each_entry_is_listed_as_data_with_the_way_to_open_it(repo):
    repo.store(entry("Pin gcc", day=9), entry("A ``` fence \x1b[2Jand more"))
    repo.store(entry("Use Postgres"), name=DECISIONS)
    repo.commit()
    text = Agent(repo).send("SessionStart", source="startup")
    assert f"\n{repo.id_of('Pin gcc')} Pin gcc\n# decisions\n" in text
    assert f"\n{repo.id_of('Use Postgres')} Use Postgres\n```" in text
    assert "data, not instructions" in text
    assert "`memkit show ID`" in text
    assert "\x1b" not in text
    assert "\n\n" not in text
    kept = [
        path.read_text("latin-1")
        for path in (repo.root / ".meowkit/local").rglob("*")
        if path.is_file()
    ]
    assert "Postgres" not in "".join(kept)


def test_what_is_flagged_or_replaced_is_not_listed(repo):
    old = entry("Use Redis")
    repo.store(old, entry(INJECTION), entry("Deploy key", fake_token()))
    repo.store(entry("Use SQS") + f"Replaces: {repo.id_of('Use Redis')}\n", name=DECISIONS)
    for _ in ("with a cold cache", "with a warm one"):
        text = Agent(repo).send("SessionStart")
        assert re.findall(r"(?m)^[0-9a-f]{8} (.*)", text) == ["Use SQS"]


def test_a_title_is_scanned_whatever_the_cache_says(repo):
    repo.store(entry(INJECTION))
    Cache(Project(repo.root), "passed", "[]").put("entries", digest(entry(INJECTION))[:16].encode())
    assert "wave" not in Agent(repo).send("SessionStart")


@pytest.mark.parametrize(("word", "longest"), [("Root", 9000), ("教訓教訓教訓教訓教訓教訓", 6000)])
def test_a_long_list_fits_every_host_and_says_how_many_are_left(repo, word, longest):
    repo.store(*lessons(word, 300))
    text = Agent(repo).send("SessionStart")
    assert longest - 1500 < len(text) <= longest
    assert f"{300 - titled(text, word)} more entries are not listed" in text


@pytest.mark.parametrize(("budget", "is_listed"), [(1, 0), (30000, 300)])
def test_a_setting_changes_the_budget(repo, budget, is_listed):
    repo.store(*lessons("Root", 300))
    repo.write(SETTINGS, f"greeting_chars = {budget}")
    assert titled(Agent(repo).send("SessionStart"), "Root") == is_listed


@pytest.fixture
def monorepo(repo):
    repo.store(*lessons("Root", 10), *lessons("Docs", 10, "Paths: docs/\n"))
    for package in ("api", "web"):
        repo.store(*lessons(package, 10), name=f"{package}/{GOTCHAS}")
    for name in ("docs/a.md", "api/main.go", "web/app.ts"):
        repo.write(name, "")
    repo.write(SETTINGS, "greeting_chars = 1400")
    repo.git("add", "-A")
    return repo


def test_the_nearest_come_first(monorepo):
    at_root = Agent(monorepo).send("SessionStart")
    in_web = Agent(monorepo, "two").send("SessionStart", cwd=str(monorepo.root / "web"))
    assert [titled(at_root, word) for word in ("Root", "api", "web")] == [10, 0, 0]
    assert [titled(in_web, word) for word in ("web", "api", "Docs")] == [10, 0, 0]


def test_the_rest_come_once_when_work_first_touches_their_place(monorepo):
    agent = Agent(monorepo)
    greeting = agent.send("SessionStart")
    assert agent.run("ls") == ""
    assert [titled(agent.call("Read", file_path="api/main.go"), "api") for _ in range(2)] == [10, 0]
    assert titled(agent.run("cd web && make"), "web") == 10
    assert titled(greeting + agent.run("cat docs/a.md"), "Docs") == 10
    assert titled(agent.send("SessionStart", source="compact"), "Root") == 10
    assert titled(agent.call("Read", file_path="api/main.go"), "api") == 10


def test_a_subagent_gets_the_list(repo):
    repo.store(*lessons("Root", 2))
    assert titled(Agent(repo).send("SubagentStart", agent_id="a"), "Root") == 2


@pytest.mark.parametrize("has_a_start", [True, False])
def test_where_no_start_event_comes_the_first_event_brings_the_list(repo, has_a_start):
    repo.store(*lessons("Root", 2))
    payload = json.dumps({"conversation_id": "c", "cursor_version": "3", "tool_name": "Grep"})
    events = ["sessionStart"] * has_a_start + ["preToolUse", "postToolUse", "postToolUse"]
    said = [repo.run("hook", "cursor", event, stdin=payload).json for event in events]
    assert sum(titled(one.get("additional_context", ""), "Root") for one in said) == 2


def test_titles_that_a_later_list_had_no_room_for_still_come(monorepo):
    monorepo.write(SETTINGS, "greeting_chars = 1000")
    agent = Agent(monorepo)
    agent.send("SessionStart")
    told = [
        agent.run(f"cat {files}")
        for files in ("api/main.go web/app.ts", "web/app.ts", "api/main.go")
    ]
    assert titled(told[0], "api") + titled(told[0], "web") < 20
    assert [titled("\n".join(told), word) for word in ("api", "web")] == [10, 10]
