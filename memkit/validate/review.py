"""A branch's changes to memory, entry by entry, and the memory that bears on its code."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypedDict, cast

from memkit.base.checkout import HOME, Checkout
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.guard.findings import Finding, FindingJson
from memkit.guard.screen import Screen, redacted
from memkit.ledger import pairing
from memkit.ledger.entry import Entry, EntryJson
from memkit.recall.closeness import covered
from memkit.store.snapshots import History, Snapshot
from memkit.store.stores import ROOT
from memkit.validate import gates
from memkit.validate.examine import examine, report


class _Context(TypedDict, total=False):
    before: "ItemJson"
    files: list[str]


class ShownJson(EntryJson, _Context):
    pass


class WithheldJson(_Context):
    id: str
    kind: str
    file: str
    line: int
    title: str
    withheld: bool


ItemJson = ShownJson | WithheldJson


class ReviewJson(TypedDict):
    base: str
    added: list[ItemJson]
    edited: list[ItemJson]
    removed: list[ItemJson]
    findings: list[FindingJson]
    relevant: list[ItemJson]
    callouts: list[str]


class Item(NamedTuple):
    #: A stand-in, if the guard flags the entry.
    entry: Entry
    #: For an edit: the entry as it was.
    before: "Item | None" = None
    #: For a relevant entry: the changed files that it covers.
    files: tuple[str, ...] = ()

    @property
    def withheld(self) -> bool:
        return bool(self.entry.withheld_id)

    def as_json(self) -> ItemJson:
        entry = self.entry
        whole: ItemJson = cast(ShownJson, entry.as_json())
        if self.withheld:
            whole = WithheldJson(
                id=entry.id,
                kind=entry.kind,
                file=entry.file,
                line=entry.line,
                title=entry.title,
                withheld=True,
            )
        if self.before:
            whole["before"] = self.before.as_json()
        if self.files:
            whole["files"] = list(self.files)
        return whole


class Review(NamedTuple):
    base: str
    added: list[Item]
    edited: list[Item]
    removed: list[Item]
    findings: list[Finding]
    relevant: list[Item]
    #: Sentences on changed settings, and on memkit's other files.
    callouts: list[str]

    def as_json(self) -> ReviewJson:
        return {
            "base": self.base,
            "added": [item.as_json() for item in self.added],
            "edited": [item.as_json() for item in self.edited],
            "removed": [item.as_json() for item in self.removed],
            "findings": [item.as_json() for item in self.findings],
            "relevant": [item.as_json() for item in self.relevant],
            "callouts": self.callouts,
        }


def review(checkout: Checkout, base: str | None = None) -> Review:
    git = gates.repository(checkout)
    base = base or git.default_branch()
    if base is None:
        raise Refused(
            "this clone has no default branch, such as main, to compare with; name the base"
        )
    fork, head = gates.merge_base(git, base), gates.commit_named(git, "HEAD")
    history = History(git)
    then, now = history.at(fork), history.at(head)
    # A branch cannot show its own flagged text by allowing it.
    screened = Screen(then.settings().allow & now.settings().allow).entry
    old, new = _entries(then), _entries(now)
    pairs = pairing.pair(old, new)
    origins = {after: old[before] for before, after in pairs.items()}
    code = [name for name in git.changed_between(fork, head) if not name.startswith(f"{HOME}/")]
    shown = cache(redacted)
    return Review(
        base=fork,
        added=[Item(screened(entry)) for at, entry in enumerate(new) if at not in origins],
        edited=[
            Item(screened(new[at]), before=Item(screened(was)))
            for at, was in sorted(origins.items())
            if (pairing.substance(was), was.file) != (pairing.substance(new[at]), new[at].file)
        ],
        removed=[Item(screened(entry)) for at, entry in enumerate(old) if at not in pairs],
        findings=report(gates.added(git, head, [fork])).findings,
        relevant=[
            Item(screened(new[at]), files=tuple(map(shown, names)))
            for at in sorted(origins)
            if (names := covered(checkout, new[at], code))
        ],
        callouts=[*map(redacted, _setting_changes(then, now)), *_other_changes(then, now)],
    )


def _entries(snapshot: Snapshot) -> list[Entry]:
    return [entry for file in ROOT.files for entry in snapshot.document(file).entries]


def _setting_changes(then: Snapshot, now: Snapshot) -> Iterator[str]:
    old, new = then.settings(), now.settings()
    if newly_allowed := sorted(new.allow - old.allow):
        silenced = {item.fingerprint: item for item in examine(now, old)}
        for fingerprint in newly_allowed:
            found = silenced.get(fingerprint)
            effect = f"{found.rule} at {found.file}:{found.line}" if found else "no current finding"
            yield f"The allow list gains {fingerprint}, which silences {effect}"
    for fingerprint in sorted(old.allow - new.allow):
        yield f"The allow list loses {fingerprint}"
    for verb, these, others in (("gain", new.rules, old.rules), ("lose", old.rules, new.rules)):
        for rule in (rule for rule in these if rule not in others):
            yield f"The rules {verb} one: {rule.action} {rule.tool} {rule.match}: {rule.message}"
    for key in Settings._fields:
        if key not in ("allow", "rules", "shared") and getattr(old, key) != getattr(new, key):
            yield f"The setting {key} changes from {getattr(old, key)} to {getattr(new, key)}"


def _other_changes(then: Snapshot, now: Snapshot) -> Iterator[str]:
    for name in sorted((then.files.keys() | now.files.keys()) - {*ROOT.files}):
        if str(then.files.get(name)) != str(now.files.get(name)):
            verb = (
                "added" if name not in then.files else "changed" if name in now.files else "removed"
            )
            yield f"{redacted(name)} is {verb}"
    for name in ROOT.files:
        if _prose(then, name) != _prose(now, name):
            yield f"Text outside the entries of {name} is changed"


def _prose(snapshot: Snapshot, name: str) -> list[str]:
    document = snapshot.document(name)
    return " ".join([document.preamble, *(entry.gap for entry in document.entries)]).split()
