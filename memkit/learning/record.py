"""`verify` and `record`: judging an account of some work, and turning it into one gotcha."""

from typing import NamedTuple, NotRequired, TypedDict, cast

from memkit.base.errors import BadRequest, Refused
from memkit.base.layout import Store
from memkit.base.requests import Request
from memkit.base.text import sentences, shortened
from memkit.guard.screen import redacted, safe_message
from memkit.learning import evidence, outcomes, skill_reader
from memkit.learning.evidence import APPROVED, REJECTED, RunOptions, Verdict, VerdictJson
from memkit.note.drafts import Drafted
from memkit.note.request import Note, Proof, on_nearer_store
from memkit.note.submission import Submission
from memkit.store import lookup
from memkit.store.project import Project

_LONGEST_TITLE = 120
_LONGEST_GUESS = 240
#: For each key that makes a better lesson, what to say if it is missing.
_ADVICE = {
    "title": "the title is only the task; next time, state the lesson in --title or `title`",
    "apply_when": "Apply when is a guess; next time, say what should bring the lesson back in"
    " --when or `apply_when`",
}


class ExperienceJson(TypedDict):
    experience: dict[str, str | list[str]] | None


class RecordedJson(VerdictJson):
    experience_recorded: bool
    id: str | None
    file: str | None
    warnings: NotRequired[list[str]]
    #: If the lesson waits for room.
    draft: NotRequired[str]
    # The same facts, where memcoder's scripts look for them:
    recorded: ExperienceJson
    qa: VerdictJson


class Recording(NamedTuple):
    reply: RecordedJson
    #: The refusal, if the lesson waits as a draft. The caller may add advice on making room.
    no_room: Drafted | None = None

    def explained(self, refusal: Drafted) -> RecordedJson:
        """Give the reply, with a fuller refusal in the place of `no_room`."""
        reasons = [safe_message(str(refusal))]
        return self.reply | {"reasons": reasons, "qa": self.reply["qa"] | {"reasons": reasons}}


def verify(project: Project, data: object, run_options: RunOptions) -> VerdictJson:
    """Judge a request's evidence, and store nothing."""
    request = Request(data)
    if not run_options.commands:
        _account(request)  # What `record` would call malformed is malformed here too.
    return evidence.judge(project, request, run_options).as_json()


def record(
    project: Project, data: object, run_options: RunOptions, *, folder: str = ""
) -> Recording:
    """Write a gotcha if the evidence is approved, by default in the store above `folder`."""
    request = Request(data)
    account = _account(request)
    named_store = request.text("store") or None
    files = evidence.file_names(project, request.texts("files"))
    skill = outcomes.skill_named_in(request)
    plan_id = request.text("plan_id")
    store = lookup.store_to_write(project, folder, named_store)
    lesson = _lesson(request, account, files)

    verdict = evidence.judge(project, request, run_options)
    if verdict.verdict != APPROVED:
        return Recording(_reply(verdict))
    has_trigger = bool(request.text("apply_when"))
    try:
        noted = Note(
            "gotchas",
            lesson if has_trigger else _with_stored_trigger(project, store, lesson),
            # The same remedy proving itself on another task is what a skill is made of.
            allow_similar=True,
            proof=Proof(verdict.proofs, verdict.was_run),
            store=store.name,
            has_typed_triggers=has_trigger,
        ).write(project)
    except Drafted as error:
        return Recording(_refusal(verdict, error) | {"draft": error.draft}, no_room=error)
    except Refused as error:
        return Recording(_refusal(verdict, error))

    entry = noted.entry
    warnings = list(noted.warnings)
    objection = _objection_to_skill(project, skill) if skill else ""
    if objection:
        warnings.append(f"the skill gets no outcome: {objection}")
        skill = ""
    if noted.action == "appended":
        if skill or plan_id:
            task = shortened(account["task"], _LONGEST_TITLE)
            success = outcomes.new(
                "success", skill=skill, task=task, plan_id=plan_id, was_run=verdict.was_run
            )
            warnings += _add_outcome(project, success)
        if named_store is None:
            warnings += on_nearer_store(project, entry)
        warnings += [advice for key, advice in _ADVICE.items() if not request.text(key)]
    told = {key: redacted(text) for key, text in account.items()}
    reply = _reply(verdict) | {
        "experience_recorded": True,
        "id": entry.id,
        "file": entry.file,
        "recorded": {"experience": {"id": entry.id, **told, "files": files}},
        "warnings": warnings,
    }
    return Recording(reply)


def _reply(verdict: Verdict) -> RecordedJson:
    """Make the reply for when nothing has been stored."""
    return cast(RecordedJson, verdict.as_json()) | {
        "experience_recorded": False,
        "id": None,
        "file": None,
        "recorded": {"experience": None},
        "qa": verdict.as_json(),
    }


def _refusal(verdict: Verdict, error: Refused) -> RecordedJson:
    return _reply(Verdict(REJECTED, [str(error)], was_run=verdict.was_run))


def _add_outcome(project: Project, success: outcomes.Outcome) -> list[str]:
    """Store an outcome, and return the warnings on it."""
    try:
        return outcomes.add(project, success)
    except Refused as error:  # The lesson is stored, so the command has not failed.
        return [f"no outcome was recorded: {safe_message(str(error))}"]


def _objection_to_skill(project: Project, name: str) -> str:
    """Say why a skill cannot be credited with a success; empty if it can."""
    try:
        health = skill_reader.health(project, name)
    except Refused as error:
        return safe_message(str(error))
    if health.state == outcomes.REVIEW_REQUIRED:
        return "it is withheld until a person reviews it"
    return ""


def _account(request: Request) -> dict[str, str]:
    """Read what was done. A title can stand for the task."""
    task = request.text("task") or request.text("title")
    if not task:
        raise BadRequest("task", "is required, unless there is a title")
    return {
        "task": task,
        "summary": request.text("summary", required=True),
        "solution": request.text("solution", required=True),
    }


def _lesson(request: Request, account: dict[str, str], files: list[str]) -> Submission:
    task, summary = account["task"], account["summary"]
    title = request.text("title") or shortened(task, _LONGEST_TITLE)
    guessed_trigger = shortened(summary, _LONGEST_GUESS) if task == title else task
    told = [summary, account["solution"], request.text("reflection")]
    told += request.texts("principles", or_one=True)
    return Submission(
        title=title,
        why=" ".join(sentences(told)),
        when=request.text("apply_when") or guessed_trigger,
        source=", ".join(map(_cited, files)) or "a recorded task",
        scope=request.text("agent_id") or None,
    )


def _cited(file: str) -> str:
    return f"`{file}`" if " " in file else file


def _with_stored_trigger(project: Project, store: Store, lesson: Submission) -> Submission:
    """Take Apply when from a stored copy of the lesson, so that a guess makes no rival of it."""
    key = lesson.entry(store.file_of("gotchas")).key
    for entry in project.load([store]).entries:
        if entry.key == key:
            return lesson._replace(when=entry.apply_when)
    return lesson
