"""How hints are paced within a conversation and across conversations."""

import json

import pytest

from tests.support import GOTCHAS, SETTINGS, entry

LOCKED = "sqlite3.OperationalError: database is locked"


class Agent:
    """One conversation on Claude Code. Each method gives what the agent was told."""

    def __init__(self, repo, name="one"):
        self.repo, self.name = repo, name

    def send(self, event, **payload):
        stdin = json.dumps({"session_id": self.name, "cwd": str(self.repo.root)} | payload)
        result = self.repo.run("hook", "claude", event, stdin=stdin, env={"MEMKIT_DEBUG": "1"})
        assert (result.code, result.err) == (0, "")
        said = result.json["hookSpecificOutput"] if result.out else {}
        if "permissionDecision" in said:
            return f"{said['permissionDecision']}: {said['permissionDecisionReason']}"
        return said.get("additionalContext", "")

    def call(self, tool, **arguments):
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments)

    def run(self, command):
        return self.call("Bash", command=command)

    def passed(self, command, output="", **more):
        call = {"tool_name": "Bash", "tool_input": {"command": command}} | more
        return self.send("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def failed(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send("PostToolUseFailure", **call, error=f"Exit code 1\n{output}")


@pytest.fixture
def agent(repo):
    repo.write("src/db.py", "")
    repo.store(
        entry("Backups block writers", 'They get "database is locked".', "backups"),
        entry("Volumes hold the seed data", "Restoring is slow.", "docker compose down -v"),
        entry("The linter needs a build", "It reads the output.", "pnpm lint"),
        *(
            entry(f"On {word}", f"{word} twice.", word, "src/db.py")
            for word in ("pools", "cursors")
        ),
        entry("Flushing drops items", "Drain first.", "flush_queue"),
        entry("On pragmas", "Set each connection's.", "pragmas", "src/db.py"),
    )
    return Agent(repo)


def test_a_quoted_error_is_found_whatever_the_exit_code(agent, repo):
    assert "Backups" in agent.passed("make test 2>&1 | tail", f"{LOCKED}\n1 failed")
    assert "Backups" in Agent(repo, "two").passed("./sync", "retrying: database is locked")
    assert "Backups" in Agent(repo, "three").passed("tail app.log", LOCKED)


def test_source_code_and_memory_itself_are_not_errors(agent):
    assert agent.passed("cat src/db.py", 'if "database is locked" in text:') == ""
    assert agent.passed("memkit recall locked", LOCKED) == ""
    assert agent.passed("git diff", f"+ # {LOCKED}") == ""
    assert agent.passed("grep -rn locked docs", f"docs/faq.md:3: {LOCKED}") == ""
    assert agent.passed("./sync", "3 backups, 2 writers") == ""


def test_a_cited_file_brings_its_pointers_once(agent):
    assert agent.call("Read", file_path="src/db.py").count("(matched: src/db.py)") == 3
    assert agent.call("Read", file_path="src/db.py") == ""
    assert agent.call("Edit", file_path="src/db.py", old_string="a", new_string="b") == ""


def test_only_the_lines_that_an_edit_adds_count(agent, repo):
    old = "run('docker compose down -v')\n"
    assert agent.call("Edit", file_path="a.py", old_string=old, new_string=f"{old}x = 1\n") == ""
    assert agent.call("Write", file_path=str(repo.root.parent / "plan.md"), content=old) == ""
    assert "Volumes" in agent.call("Write", file_path="a.py", content=old)


def test_a_spelled_out_command_brings_its_lesson_once_in_each_conversation(agent, repo):
    repo.write(SETTINGS, 'hints = "after"')
    for one in (Agent(repo, str(number)) for number in range(4)):
        assert ["It reads the output" in one.run("pnpm lint") for _ in range(2)] == [True, False]


def test_a_warn_rule_speaks_once_in_a_while(agent, repo):
    repo.write(SETTINGS, "[[rules]]\nmatch = 'npm'\nmessage = 'Use pnpm.'")
    assert [bool(agent.run("npm ci")) for _ in range(2)] == [True, False]
    agent.send("SessionStart", source="compact")
    assert "Use pnpm." in agent.run("npm ci")


def test_before_holds_edits_too(agent, repo):
    repo.write(SETTINGS, 'hints = "before"')
    held = agent.run("docker compose down -v")
    assert held.startswith("deny: ")
    assert "Volumes hold the seed data" in held
    assert agent.run("docker compose down -v") == ""
    assert agent.run("docker compose up") == ""
    edit = {"file_path": "a.sh", "content": "flush_queue --all"}
    assert [agent.call("Write", **edit)[:5] for _ in range(2)] == ["deny:", ""]
    assert agent.call("Read", file_path="src/db.py").startswith("Team memory")


def test_an_earlier_hint_does_not_excuse_a_command_that_may_destroy(agent, repo):
    repo.write(SETTINGS, 'hints = "Before"')
    assert "Volumes" in agent.send("UserPromptSubmit", prompt="do the volumes hold seed data?")
    assert agent.run("docker compose down -v").startswith("deny: ")
    assert agent.run("docker compose down -v") == ""


def test_a_call_is_never_held_if_the_retry_could_not_pass(agent, repo):
    repo.write(SETTINGS, 'hints = "before"')
    repo.write(".meowkit/local", "a file where the log would go")
    assert agent.run("docker compose down -v").startswith("Team memory")


def test_a_mistake_in_the_setting_is_named(repo):
    repo.write(SETTINGS, 'hints = "early"')
    assert '"after" or "before"' in repo.run("validate").out


def struggle(agent, errors, command="pytest -x"):
    for number, error in enumerate(errors):
        agent.failed(command, f"{error}\n1 failed in 0.{number}s")
    return agent.passed(f"{command} -p no:random | tail", "Error: as expected\n9 passed")


def test_one_nudge_after_three_like_failures_and_a_pass(agent, repo):
    before = repo.everything()
    assert "memkit note" in struggle(agent, ["KeyError: 'tenant'"] * 3)
    assert struggle(agent, ["KeyError: 'other'"] * 3, "make") == ""
    assert repo.everything() == before


@pytest.mark.parametrize(
    ("errors", "settings"),
    [
        (["KeyError: 'tenant'"] * 2, ""),
        (["KeyError: 'a'", "TypeError: b", "OSError: c"], ""),
        ([f"FAILED tests/unit/test_{name}.py::test_it" for name in "abc"], ""),
        ([LOCKED] * 3, ""),
        (["KeyError: 'tenant'"] * 3, "nudge = false"),
    ],
    ids=["two failures", "each different", "different tests", "an entry covers it", "switched off"],
)
def test_no_nudge(agent, repo, errors, settings):
    repo.write(SETTINGS, settings)
    assert struggle(agent, errors) == ""


def test_a_pass_starts_the_count_again_and_an_interruption_is_no_pass(agent):
    assert [struggle(agent, ["KeyError: 'tenant'"] * 2) for _ in range(2)] == ["", ""]
    for _ in range(3):
        agent.failed("make", "KeyError: 'tenant'")
    assert agent.passed("make", is_interrupt=True) == ""
    assert "memkit note" in agent.passed("make")


def test_an_entry_that_is_too_long_is_named(agent, repo):
    repo.store(entry("Volumes hold the seed data", "word " * 2500, "docker compose down -v"))
    text = agent.run("docker compose down -v")
    assert f"\n{repo.id_of('Volumes hold the seed data')} Volumes hold the seed data (" in text
    assert "`memkit show ID`" in text
    assert len(text) < 450


@pytest.fixture
def monorepo(repo):
    for package, zone in (("web", "UTC"), ("api", "Berlin")):
        repo.write(f"packages/{package}/src/index.ts", "")
        lesson = entry(f"{package} tests assume {zone}", "Set TZ.", "pnpm vitest", "src/index.ts")
        repo.store(lesson, name=f"packages/{package}/.meowkit/memory/gotchas.md")
    shared = entry("Never mock.module", "It leaks.", "mock.module", "packages/web/src/other.ts")
    repo.store(shared, name=".meowkit/shared/handbook/gotchas.md")
    repo.git("add", "-A")
    return repo


def test_a_hint_comes_from_the_stores_above_the_file_or_the_working_folder(monorepo):
    def packages(text):
        return [name for name in ("web", "api") if f"{name} tests assume" in text]

    first, second, third, fourth = (Agent(monorepo, str(number)) for number in range(4))
    assert packages(first.call("Read", file_path="packages/api/src/index.ts")) == ["api"]
    assert packages(second.run("cd packages/web && pnpm vitest")) == ["web"]
    call = {"tool_name": "Bash", "tool_input": {"command": "pnpm vitest"}}
    assert packages(third.send("PreToolUse", **call, cwd=str(monorepo.root / "packages"))) == []
    assert sorted(packages(fourth.run("pnpm vitest"))) == ["api", "web"]


def test_a_shared_entry_matches_text_and_no_local_path(monorepo):
    agent = Agent(monorepo)
    assert agent.call("Read", file_path="packages/web/src/other.ts") == ""
    assert "Never mock" in agent.call(
        "Write", file_path="packages/web/a.ts", content="mock.module()"
    )


@pytest.mark.parametrize(
    "prompt",
    [
        "No, we use pnpm here, not npm.",
        "Looks good. Remember that staging is shared with QA.",
        "I told you not to edit the generated files.",
        "From now on, use the logger.",
        "That’s wrong. We keep money in integer cents.",
    ],
)
def test_one_nudge_when_a_person_teaches(agent, repo, prompt):
    before = repo.everything()
    assert "may deserve" in agent.send("UserPromptSubmit", prompt=prompt)
    assert "may deserve" not in agent.send("UserPromptSubmit", prompt=f"{prompt} Thanks.")
    assert repo.everything() == before
    repo.write(SETTINGS, "nudge = false")
    assert "may deserve" not in Agent(repo, "two").send("UserPromptSubmit", prompt=prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "The total is wrong: it shows 10 instead of 12.",
        "No, it still fails with the same error.",
        "Remember me is broken on Safari.",
        "Do you remember what we changed?",
        "It prints this:\n```\nYou should have called init() first\n```",
        "<system-reminder>Remember that you have tools.</system-reminder> Add a button.",
    ],
)
def test_no_nudge_for_an_ordinary_prompt(agent, prompt):
    assert "may deserve" not in agent.send("UserPromptSubmit", prompt=prompt)


@pytest.mark.parametrize(
    ("host", "event", "tool", "is_shown"),
    [
        ("claude", "PreToolUse", "Bash", True),
        ("codex", "PreToolUse", "Bash", True),
        ("gemini", "BeforeTool", "run_shell_command", True),
        ("cursor", "preToolUse", "Shell", False),
        ("opencode", "before", "bash", False),
    ],
)
def test_the_person_sees_a_hold_where_the_model_does_not(agent, repo, host, event, tool, is_shown):
    call = {"tool_name": tool, "tool_input": {"command": "docker compose down -v"}}
    said = repo.run("hook", host, event, stdin=json.dumps(call))
    name = repo.id_of("Volumes hold the seed data")
    notice = f'memkit held the call for {name} Volumes hold the seed data (matched: "docker compose'
    assert "Restoring is slow" in said.out
    assert said.json.get("systemMessage", "").startswith(notice) == is_shown
    assert said.out.count("held the call for") == is_shown


def test_the_person_sees_a_whole_entry_but_no_pointer_unless_that_is_turned_off(agent, repo):
    def notice(session, tool, **arguments):
        call = {"session_id": session, "tool_name": tool, "tool_input": arguments}
        answer = repo.run("hook", "claude", "PreToolUse", stdin=json.dumps(call)).json
        assert answer["hookSpecificOutput"]["additionalContext"]
        return answer.get("systemMessage")

    name = repo.id_of("Flushing drops items")
    expected = f'memkit showed the agent {name} Flushing drops items (matched: "flush_queue")'
    assert notice("a", "Edit", file_path="a.py", new_string="flush_queue()") == expected
    assert notice("a", "Read", file_path="src/db.py") is None
    repo.write(SETTINGS, "show_hints = false")
    assert notice("b", "Edit", file_path="a.py", new_string="flush_queue()") is None


def test_no_hint_or_greeting_walks_the_tree(agent, repo, tmp_path, monkeypatch):
    repo.store(entry("The API pins its runtime", when="nvm use"), name=f"api/{GOTCHAS}")
    repo.commit()
    (trace := tmp_path / "trace").touch()
    monkeypatch.setenv("GIT_TRACE", str(trace))
    assert "The API pins" in agent.send("SessionStart")
    assert "The API pins" in agent.run("nvm use 20")
    assert "Backups" in agent.send("UserPromptSubmit", prompt=LOCKED)
    assert "On pools" in agent.call("Read", file_path="src/db.py")
    agent.send("Stop")
    words = set(trace.read_text().split())
    assert "ls-files" in words
    assert not words & {"--others", "-o", "status"}


def test_a_store_that_git_does_not_track_counts_if_memkit_made_it_or_the_work_is_there(repo):
    for name in ("api", "web"):
        repo.write(f"{name}/a.js", "")
    repo.store(entry("By hand", when="nvm use"), name=f"api/{GOTCHAS}")
    repo.run("note", "gotchas", "--store", "web", stdin=entry("By note", when="pnpm dedupe"))
    assert "By note" in Agent(repo).run("pnpm dedupe")
    assert "By hand" in Agent(repo).run("cd api && nvm use 20")
