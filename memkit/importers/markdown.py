"""Lessons in markdown: a store, a decision record, a file with front matter, or a list of rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memkit.base import front_matter
from memkit.base.text import lines
from memkit.importers.lessons import Lesson
from memkit.ledger import dates, fences
from memkit.ledger.parse import parse

_RULE = re.compile(
    r"\b(?:always|never|must|should|shouldn't|do not|don't|avoid|prefer|instead of|make sure"
    r"|beware|required?s?|need to|have to|we (?:use|chose|decided|keep|pin|ban)|decided to)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:^|[.:,;] )(?:use|run|keep|pin|add|call|ensure|verify|put|restart|wrap|treat|follow|delete"
    r"|remove|disable|enable|install|regenerate|wait|rotate|drain|back up|bump|ask) "
    r"|(?:^|\. )(?:set|check|write|pass|update|test|commit|stop|clear|name|import|return|only|no) ",
    re.IGNORECASE,
)
_FORBIDS = re.compile(
    r"(?i)\b(?:don['’]?ts?|do not|never|avoid|forbidden|banned|anti-?patterns?)\b"
)
_TROUBLE = re.compile(
    r"(?i)\b(?:gotcha|pitfall|troubleshoot|known issue|lesson|fail|break|crash|bug|error|hang"
    r"|corrupt|deadlock|silently|flak)"
)
_PLACEHOLDER = re.compile(
    r"^(?:TODO|FIXME)\b|\b(?:TODO:|TBD\b)|(?i:lorem ipsum|\bgoes here\b)|\{\{"
    r"|(?<!\w)<[A-Za-z][\w -]*>|(?<![\w\]])\[[A-Za-z][\w -]+\](?![(\[])"
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_STATUS = r"(?im)^[^\w\n]*status[^\w\n]{1,8}(\w.*)"
_NOT_IN_FORCE = ("superseded", "deprecated", "rejected", "proposed", "draft", "withdrawn")
_TELLING_SECTIONS = ("problem", "symptom", "cause", "solution", "fix", "resolution", "guidance")


class _Block(NamedTuple):
    line: int
    heading: str
    text: str
    #: The nearest first- or second-level heading.
    section: str = ""
    is_item: bool = False


def lessons(text: str, file: str) -> Iterator[Lesson]:
    page = front_matter.read(text, file) if front_matter.has_header(text) else None
    # Keep line numbers while dropping the header, comments and memkit's own instructions.
    hidden = r"(?s)<!-- memkit: begin -->.*?<!-- memkit: end -->|<!--.*?-->"
    if page:
        hidden += r"|\A\s*---.*?\n---"
    visible = re.sub(hidden, lambda match: "\n" * match[0].count("\n"), text)
    blocks = list(_blocks(visible))
    title = page.text("title") if page else ""
    title = title or next(iter(re.findall(r"(?m)^# +(.+)", visible)), "")
    decides = any(re.fullmatch(r"(?i)(?:the )?decision(?: outcome)?", b.section) for b in blocks)
    status = [page.text("status") if page else "", *re.findall(_STATUS, visible)]
    if decides and (any(status) or _section(blocks, "context", "status", "consequences")):
        yield _decision_record(title, blocks, " ".join(status))
    elif page and title and (_section(blocks, *_TELLING_SECTIONS) or len(blocks) < 3):
        yield _lesson_file(title, page, blocks)
    else:
        yield from _entries_and_rules(text, file, blocks)


def _entries_and_rules(text: str, file: str, blocks: list[_Block]) -> Iterator[Lesson]:
    entries = [entry for entry in parse(text).entries if entry.why and entry.apply_when]
    for entry in entries:
        kind = "gotchas" if "gotcha" in file or _TROUBLE.search(entry.title) else "decisions"
        yield Lesson(
            entry.line, entry.why, kind, entry.title, (entry.apply_when,), entry.date or ""
        )
    taken = {entry.title.strip(" #:") for entry in entries}
    lead = _Block(0, "", "")
    for block in (block for block in blocks if block.section not in taken):
        if not block.is_item:
            lead = block
        # Under "Don't" or "Never do these:", an item means the opposite of what it says.
        introduced = lead.heading == block.heading and lead.text.endswith(":")
        context = lead.text if introduced else block.heading
        is_mixed = re.search(r"(?i)\bdo['’]?s\b", context)
        if block.is_item and _FORBIDS.search(context) and not _RULE.search(block.text):
            yield _rule(block._replace(text=f"Avoid: {block.text}"))._replace(
                objection="unclear whether it is a do or a don't" if is_mixed else ""
            )
        else:
            yield _rule(block)


def _blocks(text: str) -> Iterator[_Block]:
    """Paragraphs and list items, without code and tables."""
    rows = lines(text)
    code = fences.find(rows).inside
    heading, section, start, is_item = "", "", 0, False
    gathered: list[str] = []
    for at, row in enumerate([*rows, ""]):
        is_indented_code = row.startswith(("    ", "\t")) and not gathered and not _ITEM.match(row)
        is_code = at in code or at + 1 in code or is_indented_code
        row = "" if is_code or row.lstrip().startswith(("|", "---", "===")) else row.lstrip(" >")
        title = re.match(r"#{1,6} +(.*)", row)
        if gathered and (title or not row.strip() or _ITEM.match(row)):
            yield _Block(
                start + 1,
                heading,
                re.sub(r"\*\*(\w[^*`]*)\*\*", r"\1", " ".join(gathered)),
                section,
                is_item,
            )
            gathered = []
        if title:
            heading = title[1].strip(" #:\r")
            section = section if row.startswith("###") else heading
        elif row.strip():
            item = _ITEM.match(row)
            start, is_item = (start, is_item) if gathered else (at, bool(item))
            gathered.append(row[item.end() if item else 0 :].strip())


def _rule(block: _Block) -> Lesson:
    prose = re.sub("`[^`]*`", "code", block.text)
    objection = ""
    if _PLACEHOLDER.search(prose):
        objection = "a placeholder"
    elif prose.endswith(":") or len(prose.split()) < 2:
        objection = "not a whole thought by itself"
    elif not _RULE.search(prose) and not _COMMAND.search(prose):
        objection = "a description, not a rule or a decision"
    kind = "gotchas" if _TROUBLE.search(f"{block.heading} {prose}") else "decisions"
    return Lesson(block.line, block.text, kind, keywords=(block.heading,), objection=objection)


def _section(blocks: list[_Block], *words: str) -> list[_Block]:
    return [b for b in blocks if any(word in f"{b.section} {b.heading}".lower() for word in words)]


def _decision_record(title: str, blocks: list[_Block], status: str) -> Lesson:
    preface = " ".join(block.text for block in blocks[:5])
    stated = [block.text for block in _section(blocks, "status")]
    status = " ".join([status, *stated]).lower()
    decided = [
        b
        for b in _section(blocks, "decision")
        if b.section != title and "driver" not in b.heading.lower()
    ]
    why = " ".join(block.text for block in (*decided[:3], *_section(blocks, "context")[:1]))
    day = next(iter(re.findall(r"\d{4}-\d\d-\d\d", preface)), "")
    lapsed = next((word for word in _NOT_IN_FORCE if word in status), "")
    objection = f"a decision that is {lapsed}" if lapsed else ""
    if _PLACEHOLDER.fullmatch(decided[0].text if decided else "TODO"):
        objection = "a placeholder"
    name = re.sub(r"^\d+\. ", "", title)
    line = decided[0].line if decided else 1
    return Lesson(
        line, why, "decisions", name, date=day if dates.read(day) else "", objection=objection
    )


def _lesson_file(title: str, page: front_matter.Page, blocks: list[_Block]) -> Lesson:
    chosen = _section(blocks, *_TELLING_SECTIONS) or blocks
    why = " ".join(block.text for block in chosen) or page.text("description")
    keywords = [item for key in ("applies_when", "tags", "keywords") for item in page.items(key)]
    is_decision = "decision" in page.text("type") + page.text("category")
    day = dates.read(page.text("date"))
    kind = "decisions" if is_decision else "gotchas"
    return Lesson(1, why, kind, title, tuple(keywords), day.isoformat() if day else "")
