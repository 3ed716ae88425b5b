"""Turning verified work into one gotcha."""

from __future__ import annotations

from memkit import checks, lint, note
from memkit.errors import Refused
from memkit.learning import evidence, outcomes, skills
from memkit.learning.evidence import APPROVED, REJECTED, Verdict
from memkit.learning.requests import Json, Request
from memkit.project import Project
from memkit.submission import Submission
from memkit.text import sentences, shortened


def verify(
    project: Project, data: object, *, run: bool = False, timeout: float = checks.DEFAULT_SECONDS
) -> Json:
    return _reply(evidence.judge(project, Request(data), run=run, timeout=timeout))


def record(
    project: Project, data: object, *, run: bool = False, timeout: float = checks.DEFAULT_SECONDS
) -> Json:
    request = Request(data)
    lesson = _lesson(project, request)
    skill, plan_id = outcomes.skill_named_in(request), request.text("plan_id")
    verdict = evidence.judge(project, request, run=run, timeout=timeout)
    unrecorded = {"experience_recorded": False, "id": None}
    if verdict.verdict != APPROVED:
        return _reply(verdict) | unrecorded
    proof = note.Proof(verdict.proofs, verdict.was_run)
    try:
        # The same remedy proving itself on another task is what a skill is made of.
        noted = note.note(project, "gotchas", lesson, proof=proof, allow_similar=True)
    except Refused as error:
        return _reply(verdict._replace(verdict=REJECTED, reasons=[str(error)])) | unrecorded
    warnings = list(noted.warnings)
    if skill and (objection := _objection(project, skill)):
        warnings.append(f"the skill gets no outcome: {objection}")
        skill = ""
    if (skill or plan_id) and noted.action == "appended":
        try:
            success = outcomes.new("success", skill, noted.entry.title, "", plan_id)
            warnings += outcomes.add(project, success)
        except Refused as error:  # The lesson is stored, so the command has not failed.
            warnings.append(f"no outcome was recorded: {lint.safe_message(str(error))}")
    return _reply(verdict) | {
        "experience_recorded": True,
        "id": noted.entry.id,
        "warnings": warnings,
    }


def _objection(project: Project, name: str) -> str:
    try:
        health = outcomes.health(project, skills.read(project, name))
    except Refused as error:
        return lint.safe_message(str(error))
    return "it is withheld until a person reviews it" if health == outcomes.REVIEW_REQUIRED else ""


def _reply(verdict: Verdict) -> Json:
    return verdict._replace(reasons=[*map(lint.safe_message, verdict.reasons)]).as_json()


def _lesson(project: Project, request: Request) -> Submission:
    task = request.text("task", required=True)
    told = [request.text("summary", required=True), request.text("solution", required=True)]
    told += [request.text("reflection"), *request.texts("principles")]
    names = [project.name(path.replace("\\", "/")) or "" for path in request.texts("files")]
    return Submission(
        title=shortened(task, 120),
        why=" ".join(sentences(told)),
        when=task,
        source=", ".join(f"`{name}`" if " " in name else name for name in names)
        or "a recorded task",
        scope=request.text("agent_id") or None,
    )
