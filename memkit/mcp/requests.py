"""The keys of each request that a tool takes. They become the tool's parameters."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Problem:
    problem: str
    agent_id: str = ""
    include_shared: bool = True
    detail_level: Literal["brief", "full"] = "brief"


@dataclass
class Work:
    task: str
    summary: str
    solution: str
    evidence: dict[str, object]
    files: tuple[str, ...] = ()


@dataclass
class WorkToRecord(Work):
    agent_id: str = ""
    reflection: str = ""
    principles: tuple[str, ...] = ()
    plan_id: str = ""
    applied_skill_id: str = ""


@dataclass
class Reflection:
    outcome: Literal["success", "partial", "failure"]
    task: str = ""
    notes: str = ""
    applied_skill_id: str = ""
    plan_id: str = ""
    agent_id: str = ""


@dataclass(kw_only=True)
class NewSkill:
    name: str
    when_to_use: str
    steps: list[str]
    verification: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    tier: int = 3


@dataclass(kw_only=True)
class Promotion(NewSkill):
    verification: tuple[str, ...] = field()  # Here it has no default.
    supporting_experience_ids: list[str]
    inputs: tuple[str, ...] = ()
    agent_id: str = ""
