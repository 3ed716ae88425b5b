"""The lines that `setup` and the plugin hold, in each way that a host runs one."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from memkit import hosts
from tests import generate_plugin
from tests.support import CHECKOUT, GOTCHAS, Repo, posix_only

pytestmark = posix_only
WITH_LINES = [host.name for host in hosts.every() if host.hook_entry]
EDIT = {"tool_name": "Write", "tool_input": {"file_path": GOTCHAS}}
DENIED = json.dumps(EDIT | {"toolCall": {"name": "write_file", "args": {"Path": GOTCHAS}}})


def lines_for(table, event):
    """Its line for any shell, and the one for PowerShell."""
    hook = table[event][-1].get("hooks", table[event])[-1]
    return hook["command"], hook.get("powershell", hook["command"])


def before_a_tool(repo, name):
    host = hosts.load(name)
    repo.run("setup", name)
    event = next(event for event, moment in host.events.items() if moment == "before")
    return lines_for(json.loads(repo.read(host.hooks_file))[host.hooks_key], event)


def run(repo, way, lines, path, **variables):
    line, for_powershell = lines
    program = shutil.which("pwsh" if "PowerShell" in way else "sh") or pytest.skip("needs pwsh")
    arguments = {
        "sh": ["-c", line],
        "heredoc": ["-c", f"{line} <<'END'\n{DENIED}\nEND"],
        "PowerShell": ["-NoProfile", "-Command", for_powershell],
        "PowerShell pipe": ["-NoProfile", "-Command", f"'{DENIED}' | & {{ $input | {line} }}"],
    }[way]
    stdin = DENIED if way in ("sh", "PowerShell") else ""
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return repo.call(program, *arguments, stdin=stdin, env={"PATH": path, **quiet, **variables})


@pytest.fixture
def without_memkit(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("git", "sh", "mkdir", "dirname", "readlink", "dotnet"):
        if program := shutil.which(name):
            (tmp_path / "bin" / name).symlink_to(program)
    return str(tmp_path / "bin")


@pytest.mark.parametrize("way", ["sh", "heredoc", "PowerShell", "PowerShell pipe"])
@pytest.mark.parametrize("name", WITH_LINES)
def test_a_line_denies_with_memkit_and_is_quiet_without(hook, repo, without_memkit, name, way):
    lines = before_a_tool(repo, name)
    with_memkit = f"{Path(sys.executable).parent}{os.pathsep}{without_memkit}"
    result = run(repo, way, lines, with_memkit)
    assert (result.code, result.err, '"deny"' in result.out) == (0, "", True), result
    result = run(repo, way, lines, without_memkit)
    assert (result.code, result.err, result.out) == (0, "", "{}\n" * (name == "cursor"))


def test_a_worktree_that_lost_its_repository_blocks_nothing(repo, tmp_path, without_memkit):
    lines, lost = before_a_tool(repo, "gemini"), Repo(tmp_path / "lost")
    lost.write(".git", "gitdir: /nowhere\n")
    result = run(lost, "sh", lines, without_memkit)
    assert (result.code, result.err) == (0, "")


def test_a_line_leaves_git_working_for_the_hook(hook, repo):
    repo.run("setup", "codex")
    line, _ = lines_for(json.loads(repo.read(".codex/hooks.json"))["hooks"], "Stop")
    repo.git("worktree", "add", "-q", "linked")
    repo.write(f"linked/{GOTCHAS}", "")
    assert "uncommitted" in repo.call("sh", "-c", line, stdin="{}", cwd="linked").out


def test_the_plugin_is_current():
    for name, text in generate_plugin.files().items():
        assert (CHECKOUT / name).read_text() == text, "run `python -m tests.generate_plugin`"


@pytest.mark.parametrize("way", ["sh", "PowerShell"])
def test_the_plugin_says_once_that_the_program_is_missing(repo, tmp_path, without_memkit, way):
    root = shutil.copytree(CHECKOUT / generate_plugin.FOLDER, tmp_path / "O'Neil's plugin")
    lines = lines_for(json.loads((root / "hooks/claude.json").read_text())["hooks"], "SessionStart")
    places = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(tmp_path / "its data")}
    paths = (os.environ["PATH"], without_memkit, without_memkit)
    had, lacked, again = (run(repo, way, lines, path, **places) for path in paths)
    assert (had.out, again.out, lacked.code, again.code) == ("", "", 0, 0)
    assert "pipx install" in lacked.json["systemMessage"]


@pytest.mark.parametrize("order", [([], ["--plugin"]), (["--plugin"], [])])
def test_a_plugin_and_setup_answer_each_event_once(hook, order):
    def answers(event, payload, *sources):
        return [bool(hook("claude", event, payload, *flags)) for flags in sources]

    assert answers("SessionStart", {}, *order) == [True, False]
    assert answers("PreToolUse", EDIT, *order, *reversed(order)) == [True, False, True, False]
    assert answers("PreToolUse", EDIT, order[1], order[1]) == [True, True]
