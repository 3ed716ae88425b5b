"""Lessons in markdown: a store, a decision record, a file with front matter, or a list of rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memkit import front_matter
from memkit.importing.lessons import Lesson
from memkit.ledger import dates, fences
from memkit.ledger.parse import parse
from memkit.text import lines

_RULE = re.compile(
    r"\b(?:always|never|must|should|shouldn't|do not|don't|avoid|prefer|instead of|make sure"
    r"|beware|required?s?|need to|have to|we (?:use|chose|decided|keep|pin|ban)|decided to)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:^|[.:,;] )(?:use|run|keep|pin|set|add|call|check|ensure|verify|put|write|pass|restart"
    r"|update|wrap|treat|follow|test|commit|delete|remove|disable|enable|install|regenerate|wait"
    r"|rotate|drain|stop|back up|bump|clear|ask|name|import|return|only|no) ",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"(?i)\b(?:gotcha|pitfall|troubleshoot|known issue|lesson|fail|break|crash|bug|error|hang"
    r"|corrupt|deadlock|silently|flak)"
)
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|FIXME)\b|(?i:lorem ipsum|\bgoes here\b)"
    r"|\{\{|<[A-Za-z][\w -]*>|\[[\w -]+\](?![(\[])"
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_NOT_IN_FORCE = ("superseded", "deprecated", "rejected", "proposed", "draft", "withdrawn")
_TELLING_SECTIONS = ("problem", "symptom", "cause", "solution", "fix", "resolution", "guidance")


class _Block(NamedTuple):
    line: int
    heading: str
    text: str


def lessons(text: str, file: str) -> Iterator[Lesson]:
    page = front_matter.read(text, file) if front_matter.has_header(text) else None
    # Keep line numbers while dropping the header, comments and memkit's own instructions.
    hidden = r"(?s)<!-- memkit: begin -->.*?<!-- memkit: end -->|<!--.*?-->"
    hidden += r"|\A\s*---.*?\n---" * bool(page)
    visible = re.sub(hidden, lambda match: "\n" * match[0].count("\n"), text)
    blocks = list(_blocks(visible))
    title = page.text("title") if page else ""
    title = title or next(iter(re.findall(r"(?m)^# +(.+)", visible)), "")
    if entries := [entry for entry in parse(text).entries if entry.why and entry.apply_when]:
        for entry in entries:
            kind = "gotchas" if "gotcha" in file or _TROUBLE.search(entry.title) else "decisions"
            yield Lesson(
                entry.line, entry.why, kind, entry.title, (entry.apply_when,), entry.date or ""
            )
    elif any(re.fullmatch(r"(?i)(?:the )?decision(?: outcome)?", b.heading) for b in blocks):
        yield _decision_record(title, blocks, page.text("status") if page else "")
    elif page and title and not page.fields.keys() & {"globs", "applyTo", "alwaysApply"}:
        yield _lesson_file(title, page, blocks)
    else:
        yield from map(_rule, blocks)


def _blocks(text: str) -> Iterator[_Block]:
    """Paragraphs and list items, without code and tables."""
    rows = lines(text)
    code = fences.find(rows).inside
    heading, start = "", 0
    gathered: list[str] = []
    for at, row in enumerate([*rows, ""]):
        is_indented_code = row.startswith(("    ", "\t")) and not gathered and not _ITEM.match(row)
        is_code = at in code or at + 1 in code or is_indented_code
        row = "" if is_code or row.lstrip().startswith(("|", "---", "===")) else row.lstrip(" >")
        title = re.match(r"#{1,6} +(.*)", row)
        if gathered and (title or not row.strip() or _ITEM.match(row)):
            yield _Block(
                start + 1, heading, re.sub(r"\*\*(\w[^*`]*)\*\*", r"\1", " ".join(gathered))
            )
            gathered = []
        if title:
            heading = title[1].strip(" #:\r")
        elif row.strip():
            start = start if gathered else at
            item = _ITEM.match(row)
            gathered.append(row[item.end() if item else 0 :].strip())


def _rule(block: _Block) -> Lesson:
    prose = re.sub("`[^`]*`", "code", block.text)
    objection = ""
    if _PLACEHOLDER.search(prose):
        objection = "a placeholder"
    elif prose.endswith(":") or len(prose.split()) < 3:
        objection = "not a whole thought by itself"
    elif not _RULE.search(prose) and not _COMMAND.search(prose):
        objection = "a description, not a rule or a decision"
    kind = "gotchas" if _TROUBLE.search(f"{block.heading} {prose}") else "decisions"
    return Lesson(block.line, block.text, kind, keywords=(block.heading,), objection=objection)


def _section(blocks: list[_Block], *words: str) -> list[_Block]:
    return [block for block in blocks if any(word in block.heading.lower() for word in words)]


def _decision_record(title: str, blocks: list[_Block], status: str) -> Lesson:
    preface = " ".join(block.text for block in blocks[:5])
    stated = [block.text for block in _section(blocks, "status")]
    status = " ".join([status, *stated, *re.findall(r"(?i)status:\W*(\w+)", preface)]).lower()
    decided = [
        b
        for b in _section(blocks, "decision")
        if b.heading != title and "driver" not in b.heading.lower()
    ]
    why = " ".join(block.text for block in (*decided[:3], *_section(blocks, "context")[:1]))
    day = next(iter(re.findall(r"\d{4}-\d\d-\d\d", preface)), "")
    lapsed = next((word for word in _NOT_IN_FORCE if status.split()[:1] == [word]), "")
    objection = f"a decision that is {lapsed}" if lapsed else ""
    if _PLACEHOLDER.fullmatch(decided[0].text if decided else "TODO"):
        objection = "a placeholder"
    name = re.sub(r"^\d+\. ", "", title)
    line = decided[0].line if decided else 1
    return Lesson(
        line, why, "decisions", name, date=day if dates.read(day) else "", objection=objection
    )


def _lesson_file(title: str, page: front_matter.Page, blocks: list[_Block]) -> Lesson:
    telling = {block.heading: block for block in reversed(_section(blocks, *_TELLING_SECTIONS))}
    chosen = sorted(telling.values()) or blocks[:2]
    why = " ".join(block.text for block in chosen) or page.text("description")
    keywords = [item for key in ("applies_when", "tags", "keywords") for item in page.items(key)]
    is_decision = "decision" in page.text("type") + page.text("category")
    day = dates.read(page.text("date"))
    kind = "decisions" if is_decision else "gotchas"
    return Lesson(1, why, kind, title, tuple(keywords), day.isoformat() if day else "")
