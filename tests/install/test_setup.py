import json

import pytest
from skills_ref import validate

from memkit import hosts
from memkit.base.checkout import Checkout
from tests.support import posix_only


@pytest.mark.parametrize("host", [host.name for host in hosts.every() if host.hook_entry])
def test_setup_keeps_the_users_own_and_undoes_itself(repo, host):
    layout = hosts.load(host)
    event = {"gemini": "BeforeTool", "cursor": "preToolUse", "copilot": "preToolUse"}.get(
        host, "PreToolUse"
    )
    theirs = {
        "version": 1,
        "é": 1,
        hosts.load(host).hooks_key: {event: [{"hooks": [{"command": "lint"}]}]},
    }
    repo.write(layout.hooks_file, json.dumps(theirs, indent=4, ensure_ascii=False) + "\n")
    repo.write(layout.instructions(Checkout(repo.root))[0], "# Ours\n")
    before = repo.everything()
    assert "would be" in repo.run("setup", host, "--mcp", "--dry-run").out
    assert repo.everything() == before

    assert repo.run("setup", host, "--mcp").code == 0
    assert repo.run("setup", host, "--mcp", "--json").json["changes"] == []
    assert '"lint"' in repo.read(layout.hooks_file)
    assert "memkit" in repo.read(layout.mcp_file)
    assert validate(repo.root / layout.skills / "memkit") == []
    assert f"ok       {host} hooks" in repo.run("doctor").out

    repo.run("setup", host, "--remove")
    assert repo.everything() == before


@pytest.mark.parametrize("content", ['{"hooks": // comment\n{}}', "[]", '{"hooks": {"Stop": 5}}'])
def test_a_file_that_does_not_parse_is_left_alone(repo, content):
    repo.write(".claude/settings.json", content)
    before = repo.everything()
    result = repo.run("setup", "claude")
    assert result.code == 1
    assert ".claude/settings.json" in result.err
    assert repo.everything() == before


def test_what_two_hosts_share_stays_until_both_are_gone(repo):
    for host in ("codex", "cursor", "claude"):
        repo.run("setup", host)
    assert not (repo.root / "CLAUDE.md").exists()
    for host in ("claude", "codex"):
        repo.run("setup", host, "--remove")
    assert "memkit recall" in repo.read("AGENTS.md")
    repo.write("AGENTS.md", "")
    assert "MISSING  cursor hooks" in repo.run("doctor").out


@posix_only
def test_a_linked_instruction_file_stays_a_link(repo):
    repo.write("AGENTS.md", "# Ours\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.run("setup", "claude")
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert "memkit recall" in repo.read("AGENTS.md")
