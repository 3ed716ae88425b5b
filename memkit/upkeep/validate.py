"""The gate: everything under the store folder is scanned, or the check fails."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memkit import config, files, lint, rules
from memkit.config import Settings
from memkit.errors import GitFailed, Unreadable
from memkit.git import Git
from memkit.ledger import store
from memkit.ledger.entry import Entry
from memkit.ledger.parse import parse
from memkit.lint import Finding
from memkit.project import MEMORY, SETTINGS, Project, from_os
from memkit.text import decode_stored

#: Files by name: their bytes, or why there are none to scan.
Contents = dict[str, bytes | Unreadable]


class Report(NamedTuple):
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return all(item.level != "error" for item in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": [item.as_json() for item in self.findings]}


def validate(project: Project, *, memory_only: bool = False, strict: bool = False) -> Report:
    settings, found = _settings(project)
    if memory_only:
        found = [item for item in found if item.level == "error"]
    contents = dict(_walk(project, MEMORY))
    ignored = _ignored_strays(project, contents)
    for item in examine(contents, settings):
        if item.file in ignored:
            item = item._replace(level="warning", message=f"ignored by git: {item.message}")
        found.append(item)
    return report(found, strict=strict)


def report(found: Iterable[Finding], *, strict: bool) -> Report:
    ordered = sorted(found, key=lambda item: (item.file, item.line))
    # A file's name is stored text too.
    names = {item.file: _shown_name(item.file) for item in ordered}
    return Report(
        [
            item._replace(file=names[item.file], level="error" if strict else item.level)
            for item in ordered
        ]
    )


def examine(contents: Contents, settings: Settings) -> Iterator[Finding]:
    entries: list[Entry] = []
    for name, data in contents.items():
        yield from lint.guarded(name.rpartition(MEMORY)[2], name, allow=settings.allow)
        try:
            if isinstance(data, Unreadable):
                raise data
            document = parse(decode_stored(data, name), name)
        except Unreadable as error:
            yield lint.finding(rules.UNSCANNABLE, error.file, error.line, error.cause)
            continue
        yield from lint.content(document, settings.allow)
        yield from lint.conflicts(document)
        yield from lint.cap(document, settings.max_lines)
        if name in store.FILES:
            yield from lint.form(document)
            entries += document.entries
        elif document.entries:
            yield lint.finding(rules.STRAY_TEXT, name)
    yield from lint.duplicates(entries)


def _settings(project: Project) -> tuple[Settings, list[Finding]]:
    try:
        settings = config.load(project)
    except Unreadable as error:
        # What is wrong with the folder itself is reported with the store.
        own = error.file == SETTINGS
        found = [lint.finding(rules.BAD_SETTINGS, SETTINGS, error.line, error.cause)] if own else []
        return Settings(), found
    advice = rules.UNKNOWN_SETTING.advice
    return settings, [
        lint.finding(rules.UNKNOWN_SETTING, SETTINGS, 1, f"{lint.shown(key)}: {advice}", key)
        for key in settings.unknown
    ]


def _walk(project: Project, top: str) -> Iterator[tuple[str, bytes | Unreadable]]:
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            if not files.folder_exists(project, folder):
                continue
            children = sorted(os.scandir(project.path(folder)), key=lambda child: child.name)
        except Unreadable as error:
            yield folder, error
            continue
        except OSError as error:
            yield folder, Unreadable(folder, f"cannot be read: {error.strerror}")
            continue
        for child in children:
            name = f"{folder}/{from_os(child.name)}"
            if child.is_dir(follow_symlinks=False) and name not in store.FILES:
                folders.append(name)
                continue
            try:
                yield name, files.read(project, name) or b""
            except Unreadable as error:
                yield name, error


def _ignored_strays(project: Project, contents: Contents) -> set[str]:
    strays = [name for name in contents if name not in (*store.FILES, MEMORY)]
    with suppress(GitFailed):
        if strays and project.in_git:
            return Git(project).ignored(strays)
    return set()


def _shown_name(name: str) -> str:
    folder, _, rest = name.rpartition(f"{MEMORY}/")
    if name in store.FILES or lint.shown(rest) == rest:
        return name
    return f"{folder}{MEMORY}/{lint.WITHHELD}"
