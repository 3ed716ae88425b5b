"""The SDK's client against the real server, over stdio."""

import asyncio
import os
import sys

import pytest

from tests.support import entry, fake_token

mcp = pytest.importorskip("mcp", reason="needs the mcp extra")


def converse(repo, talk):
    async def main():
        arguments = ["-m", "memkit", "-C", str(repo.root), "mcp"]
        server = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env=dict(os.environ)
        )
        async with mcp.Client(server) as client:

            async def call(tool, /, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await talk(client, call)

    asyncio.run(main())


def test_memory_tools(repo):
    repo.store(entry("Stale", day=400))
    fields = {"kind": "gotchas", "title": "Pin gcc", "apply_when": "gcc", "source": "PR #1"}

    async def talk(client, call):
        for tool in (await client.list_tools()).tools:
            assert tool.output_schema
            assert not {"remove", "run", "check"} & tool.input_schema["properties"].keys()
        assert (await call("note", why="13 miscompiles.", **fields))["action"] == "appended"
        refusal = await call("note", why=fake_token(), **fields)
        assert "vendor-token" in refusal
        assert fake_token() not in refusal
        (hit,) = (await call("recall", query="gcc"))["hits"]
        assert (await call("show", id=hit["id"]))["why"] == "13 miscompiles."
        for refusal in (await call(fake_token()), await call("recall", limit=fake_token())):
            assert fake_token()[:12] not in refusal
        assert "no entry has" in await call("show", id="zzz")
        assert await call("validate") == {"ok": True, "findings": []}
        assert [item["title"] for item in (await call("prune_candidates"))["candidates"]] == [
            "Stale"
        ]

    converse(repo, talk)


def test_evidence_over_mcp_is_only_ever_claimed(repo):
    check = {
        "name": "t",
        "kind": "test",
        "status": "passed",
        "command": "touch ran",
        "output": "1 passed",
    }
    work = {"task": "Fix the retry loop", "summary": "It spun", "solution": "Back off"}

    async def talk(_, call):
        recorded = await call("record", evidence={"checks": [check]}, **work)
        assert (recorded["experience_recorded"], recorded["evidence"]) == (True, "claimed")
        started = await call("start", problem="the retry loop spins")
        assert (started["strategy"], started["plan"]["mode"]) == ("memory_guided", "foundation")
        assert (await call("skill_new", name="retry", when_to_use="Retries", steps=["Wait"]))[
            "health"
        ] == "unproven"
        assert (await call("reflect", outcome="success", applied_skill_id="retry"))[
            "health"
        ] == "trusted"

    converse(repo, talk)
    assert not (repo.root / "ran").exists()


def test_tasks_and_state(repo):
    async def talk(_, call):
        first = await call("task_add", title="First")
        second = await call("task_add", title="Second", needs=[first["id"]])
        assert "cycle" in await call("task_depend", id=first["id"], needs=second["id"])
        await call("task_done", id=first["id"])
        assert [task["title"] for task in (await call("task_ready"))["tasks"]] == ["Second"]
        await call("state_set", key="focus", value="billing")
        assert (await call("state_get", key="focus"))["value"] == "billing"

    converse(repo, talk)
