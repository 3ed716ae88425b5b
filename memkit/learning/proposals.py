"""Changes that wait for a person to apply or reject them."""

import difflib
from typing import NotRequired, TypedDict

from memkit.base.errors import Refused
from memkit.base.requests import Request
from memkit.base.text import lines, listed, sentences
from memkit.guard.screen import WITHHELD, refuse_errors, safe_message, screens_refusals
from memkit.learning import library, pending, skill_reader
from memkit.learning.pending import Amendment, Pending
from memkit.learning.skills import Skill
from memkit.ledger import edit
from memkit.ledger.entry import VERIFIED, WHY
from memkit.note import drafts
from memkit.note.request import Note
from memkit.note.submission import Submission
from memkit.note.writer import Full
from memkit.store import inbox
from memkit.store.project import Project
from memkit.store.reader import Reader
from memkit.store.transaction import Draft, transact

#: The kind of a note that found no room. `pending` has the others.
_NOTE = "note"


class ProposalJson(TypedDict):
    id: str
    kind: str
    #: A skill's name or an entry's id. For a note, the id that it would have.
    target: str
    reason: str
    #: What happened, or what is proposed. For a note, its Why.
    account: str
    file: str
    diff: str
    #: For a promotion: the entries whose claimed evidence a person confirms by applying it.
    claims: NotRequired[list[str]]


class ProposalsJson(TypedDict):
    proposals: list[ProposalJson]


class ClosedJson(TypedDict):
    id: str
    action: str
    #: For a note that was stored.
    entry: NotRequired[str]
    #: For a note or a skill that was stored.
    file: NotRequired[str]
    warnings: NotRequired[list[str]]


@screens_refusals
class Proposals:
    """The proposals and drafts that wait. Nothing changes until a person applies one."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def new(self, request: object) -> ProposalJson:
        """Propose a step, a trigger or a known failure for a skill. A person decides on it."""
        fields = Request(request)
        reader = Reader(self._project)
        name = fields.text("protocol_id") or fields.text("skill", required=True)
        amendment = Amendment.of(fields, skill_reader.show(reader, name))
        reason = fields.text("reason", required=True)
        description = fields.text("description")
        if description:
            reason = " ".join(sentences([description, reason]))
        refuse_errors(reader.screen.findings(reason), reason)
        account = reader.screen.text(amendment.summary)
        proposal = pending.asked_for(pending.SKILL, name, reason, account, amendment._asdict())
        shown = _preview(self._project, proposal)
        pending.keep(self._project, proposal)
        return shown

    def list(self) -> ProposalsJson:
        """Drafted changes, each with its diff. Only a person can apply or reject one."""
        project = self._project
        found = [_preview_or_fault(project, name) for name in pending.names(project)]
        for name in dict.fromkeys([*inbox.every_waiting(project), *inbox.waiting_ids(project)]):
            try:
                found.append(_preview_note(project, name))
            except Refused as error:
                found.append(_stuck(name, _NOTE, WITHHELD, error))
        return {"proposals": found}

    def show(self, name: str) -> ProposalJson:
        name = self._find(name)
        if self._is_note(name):
            return _preview_note(self._project, name)
        return _preview(self._project, pending.read(self._project, name))

    def apply(self, name: str, *, allow_similar: bool = False) -> ClosedJson:
        """Make the change. `allow_similar` stores a note even if it resembles a later entry."""
        name = self._find(name)
        if self._is_note(name):
            return _apply_note(self._project, name, allow_similar)
        proposal = pending.read(self._project, name)
        if proposal.kind == pending.PROMOTION:
            return _apply_promotion(self._project, proposal)
        if proposal.kind == pending.ENTRY:
            _apply_to_entry(self._project, proposal)
        else:
            _apply_to_skill(self._project, proposal)
        return self._close(name, "applied")

    def reject(self, name: str) -> ClosedJson:
        return self._close(self._find(name), "rejected")

    def _close(self, name: str, action: str) -> ClosedJson:
        discard = inbox.discard_waiting if self._is_note(name) else pending.discard
        transact(self._project, lambda draft: discard(draft, name))
        return {"id": name, "action": action}

    def _find(self, prefix: str) -> str:
        """Return the whole id that starts so."""
        every = {*pending.names(self._project), *inbox.waiting_ids(self._project)}
        found = [name for name in every if prefix and name.startswith(prefix)]
        if len(found) != 1:
            raise Refused("no single proposal has that id; `memkit proposals` lists them")
        return found[0]

    def _is_note(self, name: str) -> bool:
        return name in inbox.waiting_ids(self._project)


def _preview(project: Project, proposal: Pending) -> ProposalJson:
    """Work out a proposal's change, from its target as that is now."""
    if proposal.kind == pending.PROMOTION:
        skill, claims = _promoted(project, proposal)
        return {**_as_json(proposal, skill.file, old="", new=skill.text), "claims": claims}
    if proposal.kind == pending.ENTRY:
        entry = Reader(project).show(proposal.target)
        retold = edit.with_value(entry, WHY, _retold(entry.why, proposal))
        unverified = edit.with_value(retold, VERIFIED, "")
        return _as_json(proposal, entry.file, old=entry.text, new=unverified.text)
    before, after = _amended(project, proposal)
    return _as_json(proposal, before.file, old=before.text, new=after.text)


def _preview_or_fault(project: Project, name: str) -> ProposalJson:
    try:
        proposal = pending.read(project, name)
    except Refused as error:
        return _stuck(name, WITHHELD, WITHHELD, error)
    try:
        return _preview(project, proposal)
    except Refused as error:
        return _stuck(name, proposal.kind, proposal.target, error)


def _preview_note(project: Project, name: str) -> ProposalJson:
    found = drafts.checked(project, name)
    entry = found.entry
    going = [found.was] if found.was else []
    going += drafts.displaced(project, found)
    screen = project.screen
    old = "".join(screen.entry(other).text for other in going)
    reason = f'"{entry.title}" found no room in {entry.file}'
    if found.replaces:
        reason += f", and replaces {listed(found.replaces)}"
    proposal = Pending(id=name, kind=_NOTE, target=entry.id, reason=reason, account=entry.why)
    return _as_json(proposal, entry.file, old=old, new=entry.text)


def _stuck(name: str, kind: str, target: str, error: Refused) -> ProposalJson:
    """Describe a proposal that cannot be applied. It stays in sight, for a person to deal with."""
    reason = safe_message(str(error))
    proposal = Pending(id=name, kind=kind, target=target, reason=reason, account="")
    return _as_json(proposal, file="", old="", new="")


def _as_json(proposal: Pending, file: str, *, old: str, new: str) -> ProposalJson:
    diff = difflib.unified_diff(lines(old), lines(new), f"a/{file}", f"b/{file}")
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "target": proposal.target,
        "reason": proposal.reason,
        "account": proposal.account,
        "file": file,
        "diff": "".join(diff),
    }


def _apply_promotion(project: Project, proposal: Pending) -> ClosedJson:
    skill, claims = _promoted(project, proposal)
    warnings = library.store(project, skill, proposal.id)
    if claims:
        warnings.append(f"the skill rests on the claimed evidence of {listed(claims)}")
    return {"id": proposal.id, "action": "applied", "file": skill.file, "warnings": warnings}


def _apply_to_entry(project: Project, proposal: Pending) -> None:
    entry = Reader(project).show(proposal.target)
    retold = Submission(why=_retold(entry.why, proposal))
    Note("gotchas", retold, update=proposal.target, allow_similar=True).write(project)


def _apply_to_skill(project: Project, proposal: Pending) -> None:
    def plan(draft: Draft) -> None:
        _, after = _amended(project, proposal)
        draft.write(after.file, after.text.encode())

    transact(project, plan)


def _apply_note(project: Project, name: str, allow_similar: bool) -> ClosedJson:
    try:
        noted = transact(
            project, lambda draft: drafts.admit(draft, name, allow_similar=allow_similar)
        )
    except Full as full:
        raise Refused(f"{full}. The draft is still kept") from None
    return {
        "id": name,
        "action": "applied",
        "entry": noted.entry.id,
        "file": noted.entry.file,
        "warnings": list(noted.warnings),
    }


def _promoted(project: Project, proposal: Pending) -> tuple[Skill, list[str]]:
    """Give the skill that would be made, and the ids of its entries that are only claimed."""
    skill, claimed = library.supported(project, Request(proposal.request))
    return library.rendered(project, skill), [entry.id for entry in claimed]


def _amended(project: Project, proposal: Pending) -> tuple[Skill, Skill]:
    """Give the skill before the change, and after it."""
    before = skill_reader.show(Reader(project), proposal.target)
    after = Amendment.in_proposal(proposal).applied_to(before)
    project.screen.require_safe_page(after.text, after.file)
    return before, after


def _retold(why: str, proposal: Pending) -> str:
    """Add the words of a failure to the Why of a gotcha that did not come up in time."""
    return f"{why}\nIt came up again ({proposal.account})."
