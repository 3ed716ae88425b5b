"""A branch's changes to memory, entry by entry, and the memory that bears on its code."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypedDict, cast

from memkit.base.checkout import Checkout
from memkit.base.errors import Refused
from memkit.base.layout import home_of
from memkit.base.settings import Settings
from memkit.guard.findings import Finding, FindingJson
from memkit.guard.screen import Screen, redacted, shown_name
from memkit.ledger import pairing
from memkit.ledger.entry import Entry, EntryJson
from memkit.recall.closeness import covered
from memkit.store.snapshots import History, Snapshot
from memkit.store.stores import holding, is_memory_file
from memkit.validate import gates, pinned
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
    store: str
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
                store=entry.store,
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
    screen = Screen(then.settings().allow & now.settings().allow)
    screened = screen.entry
    old, new = then.entries(then.stores), now.entries(now.stores)
    pairs = _pairs(old, new)
    origins = {after: old[before] for before, after in pairs.items()}
    code = [name for name in git.changed_between(fork, head) if not home_of(name)]
    shown = cache(redacted)
    return Review(
        base=fork,
        added=[Item(screened(entry)) for at, entry in enumerate(new) if at not in origins],
        edited=[
            Item(screened(new[at]), before=Item(screened(was)))
            for at, was in sorted(origins.items())
            if was != new[at]
            if (pairing.substance(was), was.file) != (pairing.substance(new[at]), new[at].file)
        ],
        removed=[Item(screened(entry)) for at, entry in enumerate(old) if at not in pairs],
        findings=report(gates.added(git, head, [fork])).findings,
        relevant=[
            Item(screened(new[at]), files=tuple(map(shown, names)))
            for at in sorted(origins)
            if (names := covered(checkout, new[at], code))
        ],
        callouts=[
            *map(redacted, _setting_changes(then, now)),
            *map(redacted, pinned.changes(then, now, screen)),
            *_other_changes(then, now),
        ],
    )


def _pairs(old: list[Entry], new: list[Entry]) -> dict[int, int]:
    """Within each store first. What is left over may have moved from one store to another."""
    groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, entries in enumerate((old, new)):
        for at, entry in enumerate(entries):
            groups[entry.store][side].append(at)

    def among(before: list[int], after: list[int]) -> dict[int, int]:
        ours, theirs = [old[at] for at in before], [new[at] for at in after]
        if ours == theirs:
            return dict(zip(before, after, strict=True))
        return {before[one]: after[other] for one, other in pairing.pair(ours, theirs).items()}

    pairs = {one: other for group in groups.values() for one, other in among(*group).items()}
    gone = sorted({*range(len(old))} - pairs.keys())
    come = sorted({*range(len(new))} - {*pairs.values()})
    moves = among(gone, come) if len(groups) > 1 else {}
    return pairs | {was: now for was, now in moves.items() if old[was].title == new[now].title}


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
    names = then.files.keys() | now.files.keys()
    for name in sorted(names):
        if not is_memory_file(name) and str(then.files.get(name)) != str(now.files.get(name)):
            verb = (
                "added" if name not in then.files else "changed" if name in now.files else "removed"
            )
            yield f"{redacted(name)} is {verb}"
    for name in (name for store in holding(names) for name in store.files):
        is_changed = then.files.get(name) != now.files.get(name)
        if is_changed and _prose(then, name) != _prose(now, name):
            yield f"Text outside the entries of {shown_name(name)} is changed"


def _prose(snapshot: Snapshot, name: str) -> list[str]:
    document = snapshot.document(name)
    return " ".join([document.preamble, *(entry.gap for entry in document.entries)]).split()
