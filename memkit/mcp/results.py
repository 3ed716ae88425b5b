"""The MCP tools' result types. They have the keys of the command line's JSON."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from memkit.store.reader import DATA_LABEL


class Result(BaseModel):
    model_config = ConfigDict(extra="allow")


class Entry(Result):
    id: str
    kind: str
    title: str
    date: str | None
    why: str
    apply_when: str
    source: str
    file: str
    line: int


class Hit(Entry):
    score: float
    source_gone: list[str]


class Hits(Result):
    notice: str = DATA_LABEL
    hits: list[Hit]
    omitted: int
    withheld: int
    warnings: list[str]


class Noted(Entry):
    action: str
    warnings: list[str]


class Finding(Result):
    rule: str
    level: str
    file: str
    line: int
    message: str
    fingerprint: str


class Report(Result):
    ok: bool
    findings: list[Finding]


class Candidate(Result):
    id: str
    title: str
    reason: str
    detail: str


class Candidates(Result):
    candidates: list[Candidate]


class Brief(Result):
    strategy: str
    brief: dict[str, Any]


class Started(Brief):
    plan: dict[str, Any]


class Verdict(Result):
    verdict: str
    reasons: list[str]
    evidence: str


class Recorded(Verdict):
    experience_recorded: bool
    id: str | None


class Outcomes(Result):
    outcomes: list[dict[str, str]]


class Skill(Result):
    name: str
    when_to_use: str
    steps: list[str]
    verification: list[str]
    health: str


class Skills(Result):
    skills: list[Skill]


class Task(Result):
    id: str
    title: str
    description: str
    status: str
    priority: int
    tags: list[str]
    needs: list[str]
    due: str | None


class Tasks(Result):
    tasks: list[Task]


class Value(Result):
    key: str
    value: str | None
