"""Any other markdown: rules in lists and paragraphs, as in AGENTS.md, and memkit's own entries."""

import re
from collections.abc import Iterator

from memkit.importers.lessons import Lesson
from memkit.importers.source import PLACEHOLDER, Block, Source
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


def read(source: Source) -> Iterator[Lesson]:
    entries = [entry for entry in parse(source.text).entries if entry.why and entry.apply_when]
    for entry in entries:
        kind = "gotchas" if "gotcha" in source.file or _TROUBLE.search(entry.title) else "decisions"
        yield Lesson(
            entry.line, entry.why, kind, entry.title, (entry.apply_when,), entry.date or ""
        )
    taken = {entry.title.strip(" #:") for entry in entries}
    lead = Block(0, "", "")
    for block in (block for block in source.blocks if block.section not in taken):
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


def _rule(block: Block) -> Lesson:
    prose = re.sub("`[^`]*`", "code", block.text)
    objection = ""
    if PLACEHOLDER.search(prose):
        objection = "a placeholder"
    elif prose.endswith(":") or len(prose.split()) < 2:
        objection = "not a whole thought by itself"
    elif not _RULE.search(prose) and not _COMMAND.search(prose):
        objection = "a description, not a rule or a decision"
    kind = "gotchas" if _TROUBLE.search(f"{block.heading} {prose}") else "decisions"
    return Lesson(block.line, block.text, kind, keywords=(block.heading,), objection=objection)
