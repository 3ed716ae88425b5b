"""Recording how work went, and drafting a change for a person when that is a surprise."""

import difflib
import hashlib
import json
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memkit.base import files, tracking
from memkit.base.checkout import LOCAL, SKILLS, Checkout
from memkit.base.errors import BadRequest, Refused
from memkit.base.text import lines, shortened
from memkit.base.transaction import Draft, transact
from memkit.guard.refusals import screened
from memkit.guard.screen import Screen, redacted
from memkit.learning import outcomes, skills
from memkit.learning.outcomes import Outcome
from memkit.learning.requests import Json, Request
from memkit.ledger import edit
from memkit.ledger.entry import VERIFIED, WHY, fold
from memkit.note.submission import Submission
from memkit.note.write import Note
from memkit.recall.query import Question, matches
from memkit.search.query import literal
from memkit.store.reader import Reader

_DRAFTS = f"{LOCAL}/proposals"


class Proposal(NamedTuple):
    id: str
    #: "skill" or "entry", and its name or id.
    kind: str
    target: str
    reason: str
    #: What happened, in the words of the outcome.
    account: str


def reflect(checkout: Checkout, data: object) -> Json:
    request = Request(data)
    result, name = request.choice("outcome", outcomes.RESULTS), outcomes.skill_named_in(request)
    task, notes = request.text("task"), request.text("notes") or request.text("reflection")
    if not (name or task or request.text("plan_id")):
        raise BadRequest("task", "is required, unless applied_skill_id or plan_id is given")
    skill = skills.read(checkout, name) if name else None
    before = outcomes.health(checkout, skill) if skill else None
    outcome = outcomes.new(result, name, task, notes, request.text("plan_id"))
    scopes = (fold(request.text("agent_id")), "")
    warnings = outcomes.add(checkout, outcome)
    health = outcomes.health(checkout, skill) if skill else None
    surprises = _surprises(checkout, outcome, before, health, scopes) if result == "failure" else []
    drafted = []
    try:
        drafted += [_draft(checkout, *surprise, outcome) for surprise in surprises]
    except (OSError, Refused):
        warnings.append(f"the outcome is recorded, but no proposal could be written in {_DRAFTS}")
    return outcome._asdict() | {"health": health, "proposals": drafted, "warnings": warnings}


def _surprises(
    checkout: Checkout,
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
    reader = Reader(checkout)
    story = literal(f"{failure.task} {failure.notes}")
    hits = matches(reader, Question(story, "gotchas", strict=True, scopes=scopes))
    known = [hit.entry for hit in islice(hits, 1)]
    return found + [("entry", entry.id, "a failure repeated this gotcha") for entry in known]


def _draft(checkout: Checkout, kind: str, target: str, reason: str, failure: Outcome) -> str:
    """One draft a target: a later surprise adds to it."""
    name = hashlib.sha256(f"{kind} {target}".encode()).hexdigest()[:8]
    account = shortened(": ".join(filter(None, [failure.task, failure.notes])), 300)
    with suppress(Refused):
        earlier = Proposals(checkout).show(name)["account"]
        account = earlier if account in earlier else shortened(f"{earlier}; {account}", 900)
    account = account or "no details were given"
    proposal = Proposal(name, kind, target, reason, account)
    files.put_local(checkout, f"{_DRAFTS}/{name}", json.dumps(proposal._asdict()).encode())
    return name


def plan_history(checkout: Checkout, plan_id: str = "") -> Json:
    found = [
        item
        for name in ("", *files.names_in(checkout, SKILLS))
        for item in outcomes.screened(checkout, name)
    ]
    wanted = (item for item in sorted(found) if item.plan_id == plan_id or not plan_id)
    return {
        "outcomes": [item._asdict() for item in wanted],
        "warnings": tracking.hidden_warnings(checkout),
    }


@screened
class Proposals:
    """Drafts in this clone. Nothing changes until a person applies one."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def list(self) -> Json:
        found = []
        for name in files.names_in(self._checkout, _DRAFTS):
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
            change = Note("gotchas", retold, proposal.target, allow_similar=True)
            change.write(self._checkout, skills.follow)
        else:
            transact(self._checkout, lambda draft: self._revise(draft, proposal))
        return self._close(proposal, "applied")

    def reject(self, name: str) -> Json:
        return self._close(self._find(name), "rejected")

    def _revise(self, draft: Draft, proposal: Proposal) -> None:
        file, _, new = self._change(proposal)
        draft.write(file, new.encode())

    def _close(self, proposal: Proposal, action: str) -> Json:
        transact(self._checkout, lambda draft: draft.write(f"{_DRAFTS}/{proposal.id}", None))
        return {"id": proposal.id, "action": action}

    def _find(self, name: str) -> Proposal:
        names = [n for n in files.names_in(self._checkout, _DRAFTS) if name and n.startswith(name)]
        with suppress(ValueError, TypeError):
            (only,) = names
            data = files.read(self._checkout, f"{_DRAFTS}/{only}") or b""
            fields = {key: redacted(str(value)) for key, value in dict(json.loads(data)).items()}
            return Proposal(**fields | {"id": only})
        raise Refused("no single proposal has that id; `memkit proposals` lists them")

    def _retold(self, proposal: Proposal) -> str:
        """The gotcha did not come up in time, so it gains the words of this failure."""
        why = Reader(self._checkout).show(proposal.target).why
        return f"{why}\nIt came up again ({proposal.account})."

    def _change(self, proposal: Proposal) -> tuple[str, str, str]:
        """The file, and the text before and after, from the target as it is now."""
        if proposal.kind == "entry":
            entry = Reader(self._checkout).show(proposal.target)
            new = edit.with_field(entry, edit.field(WHY, self._retold(proposal)))
            return entry.file, entry.text, edit.with_field(new, edit.field(VERIFIED, "")).text
        skill = skills.read(self._checkout, proposal.target)
        heading = "" if "## Known failures" in skill.text else "\n\n## Known failures\n"
        text = skills.marked_reviewed(skill, outcomes.now(), f"{heading}\n- {proposal.account}")
        Screen.of(self._checkout).require_safe_page(text, skill.file)
        return skill.file, skill.text, text
