"""The MCP tools for evidence, briefs and skills. Evidence that comes this way is only claimed.

A tool's parameters are the keys of its request, so `locals()` is the request.
"""

from typing import TYPE_CHECKING, Any, Literal

from memkit.api import Memory
from memkit.mcp import results

if TYPE_CHECKING:
    from memkit.mcp.server import Server


def offer_work(server: "Server", memory: Memory) -> None:
    @server.offer()
    def prepare(
        problem: str,
        agent_id: str = "",
        include_shared: bool = True,
        detail_level: Literal["brief", "full"] = "brief",
    ) -> results.Brief:
        """Get a brief on a problem from entries and skills."""
        return results.Brief(**memory.prepare(locals()))

    @server.offer()
    def start(
        problem: str,
        agent_id: str = "",
        include_shared: bool = True,
        detail_level: Literal["brief", "full"] = "brief",
    ) -> results.Started:
        """Get a brief and a plan for a problem."""
        return results.Started(**memory.start(locals()))

    @server.offer()
    def verify(
        task: str,
        summary: str,
        solution: str,
        evidence: dict[str, Any],
        files: tuple[str, ...] = (),
    ) -> results.Verdict:
        """Judge evidence.checks: each has a name, a kind, a status, and a command and output."""
        return results.Verdict(**memory.verify(locals()))

    @server.offer(writes=True)
    def record(
        task: str,
        summary: str,
        solution: str,
        evidence: dict[str, Any],
        files: tuple[str, ...] = (),
        agent_id: str = "",
        reflection: str = "",
        principles: tuple[str, ...] = (),
        plan_id: str = "",
        applied_skill_id: str = "",
    ) -> results.Recorded:
        """Write a gotcha for a task if `verify` approves it. It is stored as claimed, not run."""
        return results.Recorded(**memory.record(locals()))

    @server.offer(writes=True)
    def reflect(
        outcome: Literal["success", "partial", "failure"],
        task: str = "",
        notes: str = "",
        applied_skill_id: str = "",
        plan_id: str = "",
        agent_id: str = "",
    ) -> results.Result:
        """Record how a task or a skill turned out."""
        return results.Result(**memory.reflect(locals()))

    @server.offer()
    def plan_history(plan_id: str = "") -> results.Outcomes:
        """The outcomes of one plan, or of all work."""
        return results.Outcomes(**memory.plan_history(plan_id))

    @server.offer()
    def proposals() -> results.Result:
        """Drafted changes, each with its diff. Only a person can apply or reject one."""
        return results.Result(**memory.proposals.list())

    @server.offer()
    def stats() -> results.Result:
        """How full the store is, and what this clone uses."""
        return results.Result.model_validate(memory.stats())


def offer_skills(server: "Server", memory: Memory) -> None:
    @server.offer(writes=True)
    def skill_promote(
        name: str,
        when_to_use: str,
        steps: list[str],
        verification: list[str],
        supporting_experience_ids: list[str],
        inputs: tuple[str, ...] = (),
        triggers: tuple[str, ...] = (),
        tier: int = 3,
        agent_id: str = "",
    ) -> results.Skill:
        """Make a skill from two or more entries whose checks memkit ran."""
        return results.Skill(**memory.skills.promote(locals()))

    @server.offer(writes=True)
    def skill_new(
        name: str,
        when_to_use: str,
        steps: list[str],
        verification: tuple[str, ...] = (),
        triggers: tuple[str, ...] = (),
        tier: int = 3,
    ) -> results.Skill:
        """Start a protocol of the team's own, as unproven."""
        return results.Skill(**memory.skills.new(locals()))

    @server.offer()
    def skill_suggest() -> results.Result:
        """Groups of verified entries that are ready to become a skill."""
        return results.Result(**memory.skills.suggest())

    @server.offer()
    def skill_list() -> results.Skills:
        """The skills, with their health."""
        return results.Skills(**memory.skills.list())

    @server.offer()
    def skill_show(name: str) -> results.Skill:
        """One skill."""
        return results.Skill(**memory.skills.show(name))

    @server.offer()
    def skill_history(name: str) -> results.Outcomes:
        """A skill's outcomes."""
        return results.Outcomes(**memory.skills.history(name))

    @server.offer(writes=True)
    def skill_export(name: str, host: str) -> results.Result:
        """Copy a skill to a host's skills folder."""
        return results.Result(**memory.skills.export(name, host))
