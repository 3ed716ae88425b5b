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
    if skill and not project.has(skills.file_of(skill)):
        warnings.append("applied_skill_id names no skill here, so it gets no outcome")
        skill = ""
    elif (
        skill and outcomes.health(project, skills.read(project, skill)) == outcomes.REVIEW_REQUIRED
    ):
        warnings.append(f"{skill} is withheld until a person reviews it, so it gets no outcome")
        skill = ""
    if (skill or plan_id) and noted.action == "appended":
        outcomes.add(project, outcomes.new("success", skill, noted.entry.title, "", plan_id))
    return _reply(verdict) | {
        "experience_recorded": True,
        "id": noted.entry.id,
        "warnings": warnings,
    }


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
