"""The checks on one snapshot. Each of memkit's files is scanned, or is reported as unscannable."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypedDict

from memkit.base import layout
from memkit.base.checkout import DRAFTS, SETTINGS, SHARED, SKILLS, TASKS
from memkit.base.errors import GitFailed, Unreadable
from memkit.base.layout import Store
from memkit.base.settings import Pin, Settings
from memkit.base.text import decode_loosely, decode_stored, lines, listed, quoted
from memkit.guard import addresses, rules
from memkit.guard.findings import Finding, FindingJson, finding
from memkit.guard.rules import Rule
from memkit.guard.screen import STRICT, Screen, in_name, redacted, shown_name
from memkit.ledger import identity
from memkit.ledger.entry import Document, Entry
from memkit.ledger.parse import parse
from memkit.ledger.succession import Succession
from memkit.store import copies, faults, inbox, snapshots
from memkit.store.project import Project
from memkit.store.snapshots import LAYERS, NOTHING, Snapshot
from memkit.store.stores import is_memory_file

#: The kinds of finding that an entry in any store can cause or cure.
_ON_ALL_STORES = {
    rules.DANGLING.name,
    rules.DOUBLED.name,
    rules.REPLACED.name,
    rules.REPLACEMENT_CYCLE.name,
    rules.TWO_SUCCESSORS.name,
}
#: The kinds of finding on one file that depend on other files.
SPANNING = _ON_ALL_STORES | {
    rules.DUPLICATE_TITLE.name,
    rules.MISSING_DEPENDENCY.name,
    rules.SHARED_COPY.name,
    rules.TASK_CYCLE.name,
}
# In a range of commits, the same file comes up again and again.
_scan_page = lru_cache(8192)(Screen.in_page)


class ReportJson(TypedDict):
    ok: bool
    findings: list[FindingJson]


class Report(NamedTuple):
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return all(item.level != "error" for item in self.findings)

    def as_json(self) -> ReportJson:
        return {"ok": self.ok, "findings": [item.as_json() for item in self.findings]}


def report(found: Iterable[Finding], *, strict: bool = False) -> Report:
    """Order findings by place, with file names fit to show. `strict` makes each an error."""
    ordered = sorted(dict.fromkeys(found), key=lambda item: (item.file, item.line))
    files = {item.file for item in ordered}
    shown_names = {file: shown_name(file) for file in files}
    shown = []
    for item in ordered:
        level = "error" if strict else item.level
        shown.append(item._replace(file=shown_names[item.file], level=level))
    return Report(shown)


def working_tree(
    project: Project, *, memory_only: bool = False, homes: list[str] | None = None
) -> list[Finding]:
    """Check the working tree. A stray file that git ignores only gets warnings."""
    snapshot = snapshots.working(project, homes)
    found = examine(snapshot, memory_only=memory_only)
    strays = {item.file for item in found if not _is_read(item.file)}
    strays |= {name for name in snapshot.files if posixpath.dirname(name) == SHARED}
    ignored: set[str] = set()
    if strays and project.in_git:
        with suppress(GitFailed):
            ignored = project.git.ignored(strays)
    return [excused(item, "ignored by git") if item.file in ignored else item for item in found]


def examine(
    snapshot: Snapshot,
    *,
    under: Snapshot | None = None,
    memory_only: bool = False,
    committed: Snapshot = NOTHING,
) -> list[Finding]:
    """Run every check on a snapshot, with its own cap and allow list or with those of `under`.

    The guard passes over the entries and the files that `committed` has too.
    """
    judge = snapshot if under is None else under
    screen = judge.screen
    max_lines = judge.settings.max_lines
    found = _check_settings(snapshot, screen)
    if memory_only:
        found = [item for item in found if item.level == "error"]
    for name in snapshot.files:
        if snapshots.is_local(name):
            found.append(finding(rules.TRACKED_LOCAL, name))
    found += _check_copies(snapshot)

    texts, unscanned = _decode(snapshot.of_stores(), screen)
    found += unscanned
    entries: list[Entry] = []
    for name in list(texts):
        document = parse(texts.pop(name), name)  # Many stores need not be in memory twice.
        found += screen.in_document(document, _text_in(committed, name))
        found += _check_form(document, max_lines)
        if is_memory_file(name) or Store.of(name).read_only:
            entries += document.entries
    # What a shared store's entries say of each other is for its own repository to judge.
    own = [entry for entry in entries if not Store.of(entry.file).read_only]
    found += faults.duplicates(own)
    found += _check_replacements(own)

    found += _check_drafts(snapshot.under(DRAFTS), screen)
    if not memory_only:
        for folder in LAYERS:
            found += _check_layer(snapshot.under(folder), screen, entries, committed)
    return found


def has_dangling(found: Iterable[Finding]) -> bool:
    """Tell whether a skill cites an entry that was not found, or is not verified."""
    return any(item.rule == rules.DANGLING.name for item in found)


def recheck_dangling(found: Iterable[Finding], whole: Snapshot) -> list[Finding]:
    """Correct the findings on a snapshot that left packages out, whose entries a skill may cite."""
    on_skills = _check_layer(whole.under(SKILLS), whole.screen, whole.load().entries)
    others = [item for item in found if item.rule != rules.DANGLING.name]
    return others + [item for item in on_skills if item.rule == rules.DANGLING.name]


def grounds(item: Finding, snapshot: Snapshot) -> list[str]:
    """List the paths that decide a finding of one of the `SPANNING` kinds."""
    if item.rule == rules.MISSING_DEPENDENCY.name:
        from memkit.validate import layers  # noqa: PLC0415 - Only skills and tasks need YAML.

        text = decode_stored(snapshot.read(item.file) or b"", item.file)
        return [item.file, *layers.needed_files(text, item.file)]
    if item.rule == rules.SHARED_COPY.name:
        return [SETTINGS, item.file]
    if item.rule == rules.TASK_CYCLE.name:
        return [TASKS]
    if item.rule == rules.DUPLICATE_TITLE.name:
        return list(Store.of(item.file).files)
    paths = [item.file]
    for store in snapshot.stores:
        paths += store.files
    return paths


def on_entry(entry: Entry, rule: Rule, fact: str) -> Finding:
    """Make a finding that states a fact about an entry, and gives the rule's advice."""
    return finding(rule, entry.file, entry.line, f"{fact}; {rule.advice}", entry)


def excused(item: Finding, reason: str) -> Finding:
    """Lower a finding to a warning, and say why."""
    return item._replace(level="warning", message=f"{reason}: {item.message}")


def _text_in(snapshot: Snapshot, name: str) -> str:
    """Give a file's text, or "" if it has none that could have been scanned."""
    try:
        return decode_stored(snapshot.read(name) or b"", name)
    except Unreadable:
        return ""


def _is_read(name: str) -> bool:
    """Tell whether memkit reads a file or looks into it, even if git ignores it."""
    store = Store.of(name)
    return name in (*store.files, store.folder, layout.home_of(name), SETTINGS)


def _decode(snapshot: Snapshot, screen: Screen) -> tuple[dict[str, str], list[Finding]]:
    """Return the text of each file, and findings on the names and on the files that have none."""
    texts = {}
    found = []
    for name in sorted(snapshot.files):
        found += in_name(screen, name)
        try:
            texts[name] = decode_stored(snapshot.read(name) or b"", name)
        except Unreadable as error:
            found.append(finding(rules.UNSCANNABLE, name, error.line, error.cause))
    return texts, found


def _check_settings(snapshot: Snapshot, screen: Screen) -> list[Finding]:
    """Check that the settings can be used, and hold no secret and no injection."""
    found = []
    data = None
    try:
        data = snapshot.read(SETTINGS)
        Settings.parse(data)
    except Unreadable as error:
        found.append(finding(rules.BAD_SETTINGS, SETTINGS, error.line, error.cause))
    rows = lines(decode_loosely(data or b""))
    for rule in snapshot.settings.rules:  # Hooks pass each message on to agents.
        found += screen.findings(rule.message, SETTINGS, _line_with(rule.message, rows))
        if any(item.is_secret and item.level == "error" for item in STRICT.findings(rule.message)):
            rows = [row.replace(rule.message, "") for row in rows]  # Or it is reported twice.
    # A pattern may quote an injection in order to deny it, but no line may hold a secret.
    for number, row in enumerate(rows, 1):
        found += [item for item in screen.findings(row, SETTINGS, number) if item.is_secret]
    for key in snapshot.settings.unknown:
        message = f"{redacted(key)}: {rules.UNKNOWN_SETTING.advice}"
        found.append(finding(rules.UNKNOWN_SETTING, SETTINGS, message=message, about=key))
    return found


def _line_with(text: str, rows: Sequence[str]) -> int:
    for number, row in enumerate(rows, 1):
        if text in row:
            return number
    return 1


def _check_copies(snapshot: Snapshot) -> Iterator[Finding]:
    """Check that each shared store's copy is what its pin says. This uses no network."""
    try:
        pins = Settings.parse(snapshot.read(SETTINGS)).shared
    except Unreadable:
        return  # That is an error already.
    for pin in pins:
        fault = addresses.fault(pin)
        if fault:
            yield finding(rules.BAD_SETTINGS, SETTINGS, message=fault, about=fault)
    pinned = {copies.store_named(pin.name): pin for pin in pins}
    stores = set(pinned)
    for name in snapshot.files:
        if not name.startswith(f"{SHARED}/"):
            continue
        if is_memory_file(name):
            stores.add(Store.of(name))
        else:
            message = "a copy has only its two files; move this away"
            yield finding(rules.SHARED_COPY, name, message=message)
    for store in sorted(stores):
        yield from _check_copy(snapshot, store, pinned.get(store))


def _check_copy(snapshot: Snapshot, store: Store, pin: Pin | None) -> list[Finding]:
    actual = copies.Copy.of(store, snapshot.load([store]).texts).hash
    if pin is None:
        message = (
            f"no [shared.NAME] table in {SETTINGS} pins this copy; commit the two together,"
            " or have a person run `memkit shared remove NAME`"
        )
        return [finding(rules.SHARED_COPY, store.folder, message=message, about=f"{actual} ")]
    if pin.hash == actual:
        return []
    remedy = f"have a person run `memkit shared update {quoted(addresses.shown(pin).name)}`"
    if snapshot.files.keys().isdisjoint(store.files):
        message = f"this copy is pinned, but missing; `git add` it with its pin, or {remedy}"
    else:
        message = (
            "this copy does not have the pinned hash: it was edited or reformatted, or is not"
            f" staged with its pin; restore it with git, or {remedy}"
        )
    return [finding(rules.SHARED_COPY, store.folder, message=message, about=f"{actual} {pin.hash}")]


def _check_form(document: Document, max_lines: int) -> list[Finding]:
    """Check a file in a store's folder for conflicts, length and form."""
    found = list(faults.conflicts(document))
    if Store.of(document.file).read_only:  # Its length and style are for its owners to judge.
        return found + [item for item in faults.form(document) if item.level == "error"]
    found += faults.cap(document, max_lines)
    if is_memory_file(document.file):
        found += faults.form(document)
    elif document.entries:
        found.append(finding(rules.STRAY_TEXT, document.file))
    return found


def _check_replacements(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Find the `Replaces:` and `Identity:` lines that a merge has left at odds with the store."""
    succession = Succession(entries)
    current = [entry for entry in entries if not succession.successors(entry)]
    for entry, first in identity.doubles(current).items():
        if entry.id != first.id:  # Two with one id are reported as a duplicate title.
            place = f"{shown_name(first.file)}:{first.line}"
            yield on_entry(entry, rules.DOUBLED, f"{entry.id} is a copy of {first.id} at {place}")
    if not succession.heirs:
        return
    for entry in entries:
        cycle = succession.cycle_through(entry)
        successors = succession.successors(entry)
        if cycle:
            fact = f"it replaces and is replaced by {_ids(cycle)}"
            yield on_entry(entry, rules.REPLACEMENT_CYCLE, fact)
        elif successors:
            yield on_entry(entry, rules.REPLACED, f"{_ids(successors)} replaces it")
    yield from _check_forks(succession)


def _check_forks(succession: Succession) -> Iterator[Finding]:
    """Find each further successor of one entry."""
    # An entry has several names, which lead to the same successors. The first is reported.
    names = {}
    for name in reversed(succession.names()):
        names[tuple(succession.successors_of_id(name))] = name
    for (first, *others), name in names.items():
        for entry in others:
            if entry not in succession.cycle_through(first):
                fact = f"{entry.id} and {first.id} both replace {name}"
                yield on_entry(entry, rules.TWO_SUCCESSORS, fact)


def _ids(entries: Sequence[Entry]) -> str:
    return listed([entry.id for entry in entries])


def _check_drafts(snapshot: Snapshot, screen: Screen) -> list[Finding]:
    """Scan the drafts. Whether one can be stored is decided when a person applies it."""
    texts, found = _decode(snapshot, screen)
    for name, text in texts.items():
        found += inbox.OF_DRAFTS.findings(screen, text, name)
        found += faults.conflicts_in(text, name)
        if posixpath.dirname(name) == DRAFTS and name.endswith(".md"):
            try:
                inbox.parse_waiting(text, name)
            except Unreadable as error:
                found.append(finding(rules.MALFORMED, name, error.line, error.cause))
    return found


def _check_layer(
    snapshot: Snapshot, screen: Screen, entries: Sequence[Entry], committed: Snapshot = NOTHING
) -> list[Finding]:
    """Scan the skills, the outcomes, the tasks or the proposals, and check their form."""
    texts, found = _decode(snapshot, screen)
    for name, text in texts.items():
        if text != _text_in(committed, name):
            found += _scan_page(screen, text, name)
        found += faults.conflicts_in(text, name)
    if texts:
        from memkit.validate import layers  # noqa: PLC0415 - Only skills and tasks need YAML.

        found += layers.findings(texts, {entry.id: entry for entry in entries})
    return found
