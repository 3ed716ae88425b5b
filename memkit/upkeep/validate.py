"""The gate: everything under the store folder is scanned, or the check fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from memkit import config, lint, rules
from memkit.config import Settings
from memkit.errors import GitFailed, Unreadable
from memkit.git import Git
from memkit.ledger import store
from memkit.ledger.entry import Entry
from memkit.ledger.parse import parse
from memkit.lint import Finding
from memkit.project import HOME, MEMORY, SETTINGS, TASKS, Project
from memkit.text import decode_loosely, decode_stored, lines
from memkit.upkeep import snapshots
from memkit.upkeep.snapshots import FOLDERS, Snapshot

#: The rules whose findings on one file depend on other files.
SPANNING = {
    rule.name
    for rule in (rules.DUPLICATE_TITLE, rules.DANGLING, rules.TASK_CYCLE, rules.MISSING_DEPENDENCY)
}
# In a range of commits, the same file comes up again and again.
_scan_page = lru_cache(8192)(lint.page)
_scan_name = lru_cache(8192)(lint.guarded)


class Report(NamedTuple):
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return all(item.level != "error" for item in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": [item.as_json() for item in self.findings]}


def working_tree(project: Project, *, memory_only: bool = False) -> list[Finding]:
    snapshot = snapshots.with_hidden(snapshots.working(project), Git(project))
    found = list(examine(snapshot, snapshot.settings(), memory_only=memory_only))
    strays = {item.file for item in found} - {*store.FILES, HOME, MEMORY, SETTINGS}
    ignored: set[str] = set()
    with suppress(GitFailed):
        ignored = Git(project).ignored(strays) if strays and project.in_git else set()
    return [
        item._replace(level="warning", message=f"ignored by git: {item.message}")
        if item.file in ignored
        else item
        for item in found
    ]


def report(found: Iterable[Finding], *, strict: bool = False) -> Report:
    ordered = sorted(dict.fromkeys(found), key=lambda item: (item.file, item.line))
    names = {name: _shown_name(name) for name in {item.file for item in ordered}}
    return Report(
        [
            item._replace(file=names[item.file], level="error" if strict else item.level)
            for item in ordered
        ]
    )


def examine(
    snapshot: Snapshot, settings: Settings, *, memory_only: bool = False
) -> Iterator[Finding]:
    for item in _settings(snapshot):
        if item.level == "error" or not memory_only:
            yield item
    entries: list[Entry] = []
    for name, text in _texts(snapshot.under(MEMORY), settings):
        if isinstance(text, Finding):
            yield text
            continue
        document = parse(text, name)
        yield from lint.content(document, settings.allow)
        yield from lint.conflicts(document)
        yield from lint.cap(document, settings.max_lines)
        if name in store.FILES:
            yield from lint.form(document)
            entries += document.entries
        elif document.entries:
            yield lint.finding(rules.STRAY_TEXT, name)
    yield from lint.duplicates(entries)
    for folder in () if memory_only else FOLDERS[1:]:
        yield from _pages(snapshot.under(folder), settings, entries)


def grounds(item: Finding, snapshot: Snapshot) -> tuple[str, ...]:
    """The paths that decide a finding of one of the `SPANNING` rules."""
    if item.rule == rules.MISSING_DEPENDENCY.name:
        from memkit.upkeep import structure

        text = decode_stored(snapshot.read(item.file) or b"", item.file)
        return item.file, *structure.needed_files(text, item.file)
    return (TASKS,) if item.rule == rules.TASK_CYCLE.name else (item.file, *store.FILES)


def _pages(snapshot: Snapshot, settings: Settings, entries: list[Entry]) -> Iterator[Finding]:
    texts = {}
    for name, text in _texts(snapshot, settings):
        if isinstance(text, Finding):
            yield text
        else:
            texts[name] = text
            yield from _scan_page(text, name, settings.allow)
            yield from lint.conflicts_in(text, name)
    if texts:
        from memkit.upkeep import structure

        yield from structure.findings(texts, {entry.id: entry for entry in entries})


def _texts(snapshot: Snapshot, settings: Settings) -> Iterator[tuple[str, str | Finding]]:
    """Each file's text, or the findings that stand in for it."""
    for name in sorted(snapshot.files):
        if name not in store.FILES:  # A file's name is stored text too.
            yield from ((name, item) for item in _scan_name(name, name, allow=settings.allow))
        try:
            yield name, decode_stored(snapshot.read(name) or b"", name)
        except Unreadable as error:
            yield name, lint.finding(rules.UNSCANNABLE, name, error.line, error.cause)


def _settings(snapshot: Snapshot) -> Iterator[Finding]:
    try:
        settings = config.parse(snapshot.read(SETTINGS))
    except Unreadable as error:
        yield lint.finding(rules.BAD_SETTINGS, SETTINGS, error.line, error.cause)
        return
    for rule in settings.rules:  # Hooks pass these on to agents.
        yield from lint.guarded(rule.message, SETTINGS, allow=settings.allow)
    # A pattern may quote an injection in order to deny it, but no line may hold a secret.
    text = decode_loosely(snapshot.read(SETTINGS) or b"")
    for number, row in enumerate(lines(text), 1):
        if not any(rule.message in row for rule in settings.rules):
            found = lint.guarded(row, SETTINGS, number, settings.allow)
            yield from (item for item in found if rules.RULES[item.rule].family == "secret")
    for key in settings.unknown:
        message = f"{lint.shown(key)}: {rules.UNKNOWN_SETTING.advice}"
        yield lint.finding(rules.UNKNOWN_SETTING, SETTINGS, 1, message, key)


def _shown_name(name: str) -> str:
    if name in store.FILES or lint.shown(name) == name:
        return name
    return "/".join([*name.split("/")[:2], lint.WITHHELD])
