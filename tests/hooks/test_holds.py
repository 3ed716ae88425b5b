"""A command that a gotcha spells out is held once, before it runs."""

import json
import sys

import pytest

from tests.hooks.test_hints import Agent
from tests.support import DECISIONS, SETTINGS, entry

DOWN = "docker compose down -v"
VOLUMES = entry("Volumes hold the seed data", "Restoring is slow. Use make reset.", DOWN)


def is_held(answer):
    return answer.startswith("deny: memkit held this call once")


def held(repo, commands):
    """Run each command in a conversation of its own."""
    return [command for command in commands if is_held(Agent(repo, command).run(command))]


def test_it_is_held_once_with_the_lesson_and_the_retry_passes(repo):
    repo.store(VOLUMES)
    agent = Agent(repo)
    answer = agent.run(DOWN)
    assert is_held(answer)
    assert "Use make reset." in answer
    assert [agent.run(DOWN), agent.run(f"sudo {DOWN}")] == ["", ""]


def test_however_it_is_run_and_never_for_a_mention_or_a_guess(repo):
    repo.store(VOLUMES)
    runs = [
        f"sudo -E env A=1 timeout 60 {DOWN}",
        f"make stop; {DOWN} 2>&1 | tail",
        f"bash -lc 'cd ops && {DOWN}'",
        f'echo "$({DOWN})"',
        f"sh <<E\n{DOWN}\nE",
        f"ssh staging '{DOWN}'",
        f"direnv exec . {DOWN}",
        f"echo x > notes.txt && {DOWN}",
        "docker --context a compose -f ops/dev.yml --profile=all down --remove-orphans -v",
        "docker compose down --volumes",
        "docker compose down -vt 5",
        "/usr/bin/docker-compose down -v",
    ]
    others = [
        "docker compose down",
        "docker compose down && docker compose up -v",
        "docker compose logs -v down",
        "docker compose run -v seed:/data web",
        "docker volume rm seed-data",
        f"{DOWN} --help",
        f"git commit -m 'Stop running {DOWN}'",
        f"git commit -F - <<E\n{DOWN}\nE",
        f"grep -r '{DOWN}' .",
        f"echo {DOWN}",
        f"cat > reset.sh <<E\n{DOWN}\nE",
        f"gh pr create --body '{DOWN}'",
        f"memkit recall {DOWN}",
        f"make reset # not {DOWN}",
    ]
    assert held(repo, runs + others) == runs


@pytest.mark.parametrize(
    ("when", "runs", "other"),
    [
        ("`git push --force`", "git -C web push origin main -f", "git push --force-with-lease"),
        ("git push -f, releases", "git push --force", "git stash push -f"),
        ("before running git clean -fdx on a laptop", "git clean -x -d -f", "git clean -fd"),
        ("git add -A or git commit -a", "git commit -am Fix", "git commit -m '-a b'"),
        ("npm run seed", "npm run seed -- --all", "npm run test seed"),
        ("npm install", "npm install left-pad", "npm run install"),
        ("prisma migrate reset.", "npx prisma@6 migrate reset", "npx prisma migrate dev"),
        ("python manage.py flush", "uv run python3 api/manage.py flush", "./manage.py check"),
        ("rm -rf data/", "rm -r -f dist ./data", "rm -rf database"),
        ("uv sync --frozen", "uv sync --all-extras --frozen", "uv sync"),
        ("kubectl delete pvc <name>", "kubectl -n a delete pvc db", "kubectl delete pod db"),
        ("helm upgrade", "helm upgrade --version 2 db", "helm --version"),
        (
            "RAILS_ENV=production rake db:reset",
            "RAILS_ENV=production rake db:reset",
            "rake db:reset",
        ),
        ("`curl | sh`", "curl -s localhost/a | sh", "curl localhost/a"),
        ("./scripts/wipe.sh", "bash scripts/wipe.sh", "shellcheck scripts/wipe.sh"),
        ("bin/wipe", "cd bin && ./wipe", "cd bin && wc wipe"),
        ("Rsync --delete", "rsync -a --delete a b", "rsync -a a b"),
        ("kill 1", "kill 1", "kill 12"),
        ("`create()`, gh repo create", "gh repo create a", "gh pr create --fill"),
        ("just all", "just all", "just one"),
        ("`gh`, gh pr merge", "gh pr merge 8", "gh pr view 8"),
        (
            "you are about to tear down the whole stack on a shared machine with `tofu destroy`",
            "tofu destroy -auto-approve",
            "tofu plan",
        ),
    ],
)
def test_the_ways_to_spell_a_command_out(repo, when, runs, other):
    repo.store(entry("It went wrong", when=when))
    assert held(repo, [runs, other]) == [runs]


@pytest.mark.parametrize(
    ("why", "when", "remedy", "mistake"),
    [
        ("Use make reset.", f"{DOWN}, make reset", "make reset", f"make reset && {DOWN}"),
        ("Use `npm ci --no-audit` here.", "npm ci", "npm ci --no-audit", "npm ci"),
        ("It hangs, so pass --no-audit.", "npm ci", "npm ci --no-audit", "npm ci -q"),
        ("Run `TZ=UTC pnpm test`.", "pnpm test", "TZ=UTC pnpm test", "pnpm test"),
        (f"Run `make dump && {DOWN}`.", DOWN, f"make dump && {DOWN}", DOWN),
        ("Always run `mise lint` before a push.", "mise lint, git push", "mise lint", "git push"),
        (f"Never run `{DOWN}`.", DOWN, "true", DOWN),
        (f"Run {DOWN} only after a dump.", DOWN, "true", DOWN),
        (f"If you run `{DOWN} -t 0`, all is lost.", DOWN, "true", f"{DOWN} -t 0"),
    ],
)
def test_the_lessons_own_remedy_is_not_held(repo, why, when, remedy, mistake):
    repo.store(entry("It went wrong", why, when))
    assert held(repo, [remedy, mistake]) == [mistake]


def test_only_a_gotchas_apply_when_holds_and_only_a_command(repo):
    repo.store(entry("Seeds are slow", "`rake db:seed` takes an hour.", "seeding"), VOLUMES)
    repo.store(entry("We lint with oxlint", when="pnpm lint"), name=DECISIONS)
    assert held(repo, ["rake db:seed", "pnpm lint"]) == []
    assert Agent(repo).call("Write", file_path="a.sh", content=DOWN).startswith("Team memory")


@pytest.mark.parametrize(("mode", "holds"), [("hold", True), ("before", True), ("after", False)])
def test_the_setting(repo, mode, holds):
    repo.store(VOLUMES)
    repo.write(SETTINGS, f'hints = "{mode}"')
    answer = Agent(repo).run(DOWN)
    assert (is_held(answer), "seed data" in answer) == (holds, True)


def test_in_every_conversation_and_subagent_even_after_a_hint(repo):
    repo.store(entry("Reindexing drops the aliases", when="zorpctl reindex"))
    for name in "abcd":
        agent = Agent(repo, name)
        assert "aliases" in agent.send("UserPromptSubmit", prompt="does reindexing drop aliases?")
        assert is_held(agent.run("zorpctl reindex"))
    call = {"tool_name": "Bash", "tool_input": {"command": "zorpctl reindex"}, "agent_id": "sub"}
    assert [is_held(agent.send("PreToolUse", **call)) for _ in range(2)] == [True, False]


def test_package_and_shared_stores_hold_and_a_replaced_entry_does_not(repo):
    repo.write("web/a.js", "")
    repo.store(VOLUMES, name="api/.meowkit/memory/gotchas.md")
    repo.store(entry("State is shared", when="tofu destroy"), name=".meowkit/shared/ops/gotchas.md")
    repo.store(entry("Old", when="pnpm dedupe"))
    repo.memory.note("gotchas", entry("Newer", "It is mended."), replaces=[repo.id_of("Old")])
    repo.git("add", "-A")
    runs = [DOWN, f"cd api && {DOWN} && cd ../web && make", "cd web && tofu destroy"]
    assert held(repo, [*runs, f"cd web && {DOWN}", "pnpm dedupe"]) == runs


def test_one_hold_names_every_lesson_of_a_chain(repo):
    names = ["apples", "pears", "plums", "figs", "dates"]
    repo.store(*(entry(f"Mind the {name}", when=f"pick {name}") for name in names))
    chain = " && ".join(f"pick {name}" for name in names)
    answer = Agent(repo).run(chain)
    assert all(f"Mind the {name}" in answer for name in names)
    assert not is_held(Agent(repo).run(chain))


def test_the_lesson_comes_before_a_person_is_asked(repo):
    repo.store(VOLUMES)
    answers = [Agent(repo).run(f"memkit restore 44c7 && {DOWN}") for _ in range(2)]
    assert [answer.partition(":")[0] for answer in answers] == ["deny", "ask"]


@pytest.mark.parametrize(
    ("host", "event", "tool"),
    [
        ("codex", "PreToolUse", "Bash"),
        ("gemini", "BeforeTool", "run_shell_command"),
        ("copilot", "preToolUse", "bash"),
        ("cursor", "preToolUse", "Shell"),
        ("opencode", "before", "bash"),
        ("agy", "PreToolUse", "run_command"),
    ],
)
def test_every_host_holds(repo, host, event, tool):
    repo.store(VOLUMES)
    call = {"tool_name": tool, "tool_input": {"command": DOWN}}
    call["toolCall"] = {"name": tool, "args": {"CommandLine": DOWN}}
    first, retry = (repo.run("hook", host, event, stdin=json.dumps(call)).out for _ in range(2))
    assert ("deny" in first, "seed data" in first, "deny" in retry) == (True, True, False)


def test_a_routine_command_that_no_entry_names_loads_no_parser(repo):
    repo.store(VOLUMES, entry("Forcing loses commits", when="git push -f"))

    def loads_the_parser(command):
        call = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
        hook = [sys.executable, "-X", "importtime", "-m", "memkit", "hook", "claude", "PreToolUse"]
        return "memkit.ledger" in repo.call(*hook, stdin=call).err

    assert [loads_the_parser(line) for line in (DOWN, "git add -A")] == [True, False]
