"""Changes that a surprising failure has drafted, for a person to apply or reject."""

import difflib
import json
from contextlib import suppress
from typing import TypedDict, cast

from memkit.base import files
from memkit.base.checkout import LOCAL, Checkout
from memkit.base.errors import Refused
from memkit.base.text import digest, lines, shortened
from memkit.base.transaction import Draft, transact
from memkit.guard.refusals import screened
from memkit.guard.screen import Screen, redacted
from memkit.learning import outcomes, skill_reader, skills
from memkit.ledger import edit
from memkit.ledger.entry import VERIFIED, WHY
from memkit.note.submission import Submission
from memkit.note.write import Note
from memkit.store.reader import Reader

DRAFTS = f"{LOCAL}/proposals"


class Proposal(TypedDict):
    id: str
    #: "skill" or "entry", and its name or id.
    kind: str
    target: str
    reason: str
    #: What happened, in the words of the outcome.
    account: str


class ProposalJson(Proposal):
    file: str
    diff: str


class ProposalsJson(TypedDict):
    proposals: list[ProposalJson]


class ClosedJson(TypedDict):
    id: str
    action: str


def draft(checkout: Checkout, kind: str, target: str, reason: str, account: str) -> str:
    """Returns the id. A target has one draft, and a later surprise adds to it."""
    name = digest(f"{kind} {target}")[:8]
    with suppress(Refused):
        earlier = Proposals(checkout).show(name)["account"]
        account = earlier if account in earlier else shortened(f"{earlier}; {account}", 900)
    account = account or "no details were given"
    proposal = Proposal(id=name, kind=kind, target=target, reason=reason, account=account)
    files.put_local(checkout, f"{DRAFTS}/{name}", json.dumps(proposal).encode())
    return name


@screened
class Proposals:
    """Drafts in this clone. Nothing changes until a person applies one."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def list(self) -> ProposalsJson:
        """Drafted changes, each with its diff. Only a person can apply or reject one."""
        found = []
        for name in files.names_in(self._checkout, DRAFTS):
            with suppress(Refused):  # Its target may have been pruned since.
                found.append(self.show(name))
        return {"proposals": found}

    def show(self, name: str) -> ProposalJson:
        proposal = self._find(name)
        file, old, new = self._change(proposal)
        diff = difflib.unified_diff(lines(old), lines(new), f"a/{file}", f"b/{file}")
        return {**proposal, "file": file, "diff": "".join(diff)}

    def apply(self, name: str) -> ClosedJson:
        proposal = self._find(name)

        def revise(draft: Draft) -> None:
            file, _, new = self._change(proposal)
            draft.write(file, new.encode())

        if proposal["kind"] == "entry":
            why = Reader(self._checkout).show(proposal["target"]).why
            retold = Submission(why=_retold(why, proposal))
            change = Note("gotchas", retold, proposal["target"], allow_similar=True)
            change.write(self._checkout, skills.follow)
        else:
            transact(self._checkout, revise)
        return self._close(proposal["id"], "applied")

    def reject(self, name: str) -> ClosedJson:
        return self._close(self._find(name)["id"], "rejected")

    def _close(self, name: str, action: str) -> ClosedJson:
        transact(self._checkout, lambda draft: draft.write(f"{DRAFTS}/{name}", None))
        return {"id": name, "action": action}

    def _find(self, name: str) -> Proposal:
        names = [n for n in files.names_in(self._checkout, DRAFTS) if name and n.startswith(name)]
        with suppress(ValueError, TypeError, KeyError):
            (only,) = names
            stored = json.loads(files.read(self._checkout, f"{DRAFTS}/{only}") or b"")
            fields = {key: redacted(str(stored[key])) for key in Proposal.__annotations__}
            return cast(Proposal, fields | {"id": only})
        raise Refused("no single proposal has that id; `memkit proposals` lists them")

    def _change(self, proposal: Proposal) -> tuple[str, str, str]:
        """The file, and the text before and after, from the target as it is now."""
        reader = Reader(self._checkout)
        if proposal["kind"] == "entry":
            entry = reader.show(proposal["target"])
            new = edit.with_field(entry, edit.field(WHY, _retold(entry.why, proposal)))
            return entry.file, entry.text, edit.with_field(new, edit.field(VERIFIED, "")).text
        skill = skill_reader.show(reader, proposal["target"])
        heading = "" if "## Known failures" in skill.text else "\n\n## Known failures\n"
        text = skills.marked_reviewed(skill, outcomes.now(), f"{heading}\n- {proposal['account']}")
        Screen.of(self._checkout).require_safe_page(text, skill.file)
        return skill.file, skill.text, text


def _retold(why: str, proposal: Proposal) -> str:
    """The gotcha did not come up in time, so it gains the words of this failure."""
    return f"{why}\nIt came up again ({proposal['account']})."
