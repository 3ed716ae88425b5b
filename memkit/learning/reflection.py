"""Recording how work went, and drafting a change for a person when that is a surprise."""

from __future__ import annotations

import difflib
import hashlib
import json
from contextlib import suppress
from typing import NamedTuple

from memkit import config, files, lint, note, recall, tracking
from memkit.errors import BadRequest, Refused
from memkit.learning import outcomes, skills
from memkit.learning.outcomes import Outcome
from memkit.learning.requests import Json, Request
from memkit.ledger import edit
from memkit.ledger.entry import VERIFIED, WHY, fold
from memkit.project import LOCAL, SKILLS, Project
from memkit.reading import Reader
from memkit.refusals import screened
from memkit.search.query import literal
from memkit.submission import Submission
from memkit.text import lines, shortened
from memkit.transaction import Draft, transact

_DRAFTS = f"{LOCAL}/proposals"


class Proposal(NamedTuple):
    id: str
    #: "skill" or "entry", and its name or id.
    kind: str
    target: str
    reason: str
    #: What happened, in the words of the outcome.
    account: str


def reflect(project: Project, data: object) -> Json:
    request = Request(data)
    result, name = request.choice("outcome", outcomes.RESULTS), outcomes.skill_named_in(request)
    task, notes = request.text("task"), request.text("notes") or request.text("reflection")
    if not (name or task or request.text("plan_id")):
        raise BadRequest("task", "is required, unless applied_skill_id or plan_id is given")
    skill = skills.read(project, name) if name else None
    before = outcomes.health(project, skill) if skill else None
    outcome = outcomes.new(result, name, task, notes, request.text("plan_id"))
    scopes = (fold(request.text("agent_id")), "")
    warnings = outcomes.add(project, outcome)
    health = outcomes.health(project, skill) if skill else None
    surprises = _surprises(project, outcome, before, health, scopes) if result == "failure" else []
    drafted = []
    try:
        drafted += [_draft(project, *surprise, outcome) for surprise in surprises]
    except (OSError, Refused):
        warnings.append(f"the outcome is recorded, but no proposal could be written in {_DRAFTS}")
    return outcome._asdict() | {"health": health, "proposals": drafted, "warnings": warnings}


def _surprises(
    project: Project,
    failure: Outcome,
    before: str | None,
    after: str | None,
    scopes: tuple[str, ...],
) -> list[tuple[str, str, str]]:
    found = []
    if before == outcomes.TRUSTED:
        found.append(("skill", failure.skill, "a trusted skill failed"))
    elif after == outcomes.REVIEW_REQUIRED != before:
        found.append(("skill", failure.skill, "the skill keeps failing, and is now withheld"))
    reader = Reader(project)
    story = literal(f"{failure.task} {failure.notes}")
    hits = recall.matches(reader, recall.Question(story, "gotchas", strict=True, scopes=scopes))
    known = [hit.entry for hit in hits[:1] if reader.admits(hit.entry)]
    return found + [("entry", entry.id, "a failure repeated this gotcha") for entry in known]


def _draft(project: Project, kind: str, target: str, reason: str, failure: Outcome) -> str:
    """One draft a target: a later surprise adds to it."""
    name = hashlib.sha256(f"{kind} {target}".encode()).hexdigest()[:8]
    account = shortened(": ".join(filter(None, [failure.task, failure.notes])), 300)
    with suppress(Refused):
        earlier = Proposals(project).show(name)["account"]
        account = earlier if account in earlier else shortened(f"{earlier}; {account}", 900)
    account = account or "no details were given"
    proposal = Proposal(name, kind, target, reason, account)
    files.put_local(project, f"{_DRAFTS}/{name}", json.dumps(proposal._asdict()).encode())
    return name


def plan_history(project: Project, plan_id: str = "") -> Json:
    found = [
        item
        for name in ("", *files.names_in(project, SKILLS))
        for item in outcomes.screened(project, name)
    ]
    wanted = (item for item in sorted(found) if item.plan_id == plan_id or not plan_id)
    return {
        "outcomes": [item._asdict() for item in wanted],
        "warnings": tracking.hidden_warnings(project),
    }


@screened
class Proposals:
    """Drafts in this clone. Nothing changes until a person applies one."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def list(self) -> Json:
        found = []
        for name in files.names_in(self._project, _DRAFTS):
            with suppress(Refused):  # Its target may have been pruned since.
                found.append(self.show(name))
        return {"proposals": found}

    def show(self, name: str) -> Json:
        proposal = self._find(name)
        file, old, new = self._change(proposal)
        diff = difflib.unified_diff(lines(old), lines(new), f"a/{file}", f"b/{file}")
        return proposal._asdict() | {"file": file, "diff": "".join(diff)}

    def apply(self, name: str) -> Json:
        proposal = self._find(name)
        if proposal.kind == "entry":
            retold = Submission(why=self._retold(proposal))
            note.note(self._project, "gotchas", retold, allow_similar=True, update=proposal.target)
        else:
            transact(self._project, lambda draft: self._revise(draft, proposal))
        return self._close(proposal, "applied")

    def reject(self, name: str) -> Json:
        return self._close(self._find(name), "rejected")

    def _revise(self, draft: Draft, proposal: Proposal) -> None:
        file, _, new = self._change(proposal)
        draft.write(file, new.encode())

    def _close(self, proposal: Proposal, action: str) -> Json:
        transact(self._project, lambda draft: draft.write(f"{_DRAFTS}/{proposal.id}", None))
        return {"id": proposal.id, "action": action}

    def _find(self, name: str) -> Proposal:
        names = [n for n in files.names_in(self._project, _DRAFTS) if name and n.startswith(name)]
        with suppress(ValueError, TypeError):
            (only,) = names
            data = files.read(self._project, f"{_DRAFTS}/{only}") or b""
            fields = {key: lint.shown(str(value)) for key, value in dict(json.loads(data)).items()}
            return Proposal(**fields | {"id": only})
        raise Refused("no single proposal has that id; `memkit proposals` lists them")

    def _retold(self, proposal: Proposal) -> str:
        """The gotcha did not come up in time, so it gains the words of this failure."""
        why = Reader(self._project).show(proposal.target).why
        return f"{why}\nIt came up again ({proposal.account})."

    def _change(self, proposal: Proposal) -> tuple[str, str, str]:
        """The file, and the text before and after, from the target as it is now."""
        if proposal.kind == "entry":
            entry = Reader(self._project).show(proposal.target)
            new = edit.with_field(entry, edit.field(WHY, self._retold(proposal)))
            return entry.file, entry.text, edit.with_field(new, edit.field(VERIFIED, "")).text
        skill = skills.read(self._project, proposal.target)
        heading = "" if "## Known failures" in skill.text else "\n\n## Known failures\n"
        text = skills.marked_reviewed(skill, outcomes.now(), f"{heading}\n- {proposal.account}")
        lint.refuse_unsafe(lint.page(text, skill.file, config.load(self._project).allow), text)
        return skill.file, skill.text, text
