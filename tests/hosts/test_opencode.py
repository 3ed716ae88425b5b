"""The plugin that `setup opencode` writes, run by Node as OpenCode would call it."""

import shutil

import pytest

from tests.support import GOTCHAS, posix_only

NODE = shutil.which("node")
pytestmark = [posix_only, pytest.mark.skipif(not NODE, reason="needs Node")]
CONVERSATION = """
import { appendFileSync } from "node:fs";
import { Memkit } from "./plugin.mjs";
const seen = { system: [], reminders: [] }, sessionID = "one";
const session = { get: async () => ({}), promptAsync: async (sent) => seen.reminders.push(sent) };
const hooks = await Memkit({ client: { session }, directory: process.cwd() });
const tell = (type) => hooks.event({ event: { type, properties: { sessionID } } });
await hooks["experimental.chat.system.transform"]({ sessionID }, seen);
const result = { output: "text" }, args = { filePath: "src/db.py" };
await hooks["tool.execute.after"]({ tool: "read", sessionID, args }, result);
await hooks["tool.execute.before"]({ tool: "write", sessionID }, { args: { filePath: "STORE" } })
  .catch((error) => (seen.denial = error.message));
appendFileSync("STORE", "\\n");
await tell("session.error");
await tell("session.idle");
seen.after_an_error = seen.reminders.length;
await hooks["chat.message"]({ sessionID }, { message: {}, parts: [] });
await tell("session.idle");
console.log(JSON.stringify({ ...seen, ...result }));
""".replace("STORE", GOTCHAS)


@pytest.fixture
def converse(hook, repo):
    repo.run("setup", "opencode")
    repo.write("plugin.mjs", repo.read(".opencode/plugins/memkit.js"))
    repo.write("conversation.mjs", CONVERSATION)
    return lambda **variables: repo.call(NODE, "conversation.mjs", env=variables).json


def test_it_greets_hints_denies_and_reminds(converse):
    seen = converse()
    assert "1 gotcha" in seen["system"][0]
    assert "VACUUM" in seen["output"]
    assert "memkit note" in seen["denial"]
    assert (seen["after_an_error"], len(seen["reminders"])) == (0, 1)


def test_it_does_nothing_without_memkit(converse):
    nothing = {"system": [], "reminders": [], "after_an_error": 0, "output": "text"}
    assert converse(PATH="/nowhere") == nothing
