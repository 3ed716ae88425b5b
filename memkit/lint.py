"""The checks on text that `note`, `validate` and every reader share."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memkit import front_matter, rules
from memkit.errors import Refused
from memkit.ledger import dates, edit, store, syntax
from memkit.ledger.entry import LABELS, MAX_ENTRY_BYTES, REQUIRED, Document, Entry
from memkit.ledger.parse import parse
from memkit.project import SETTINGS
from memkit.rules import RULES, Rule
from memkit.text import BOM, lines, listed, with_newlines

WITHHELD = "(withheld)"
_BOOKKEEPING = (
    r"(?m)^(?:(?:id:|-) m-[0-9a-f]{6}|needs:|status: (?:todo|in_progress|blocked|done)"
    r"|priority: \d\d?|commit: '?[0-9a-f]{12}'?"
    r"""|(?:created|due|finished| *reviewed|  "at"): ['"][\dT:.+-]{10,32}['"],?)$"""
)
_STAMP = r"m-[0-9a-f]{6}|[0-9a-f]{12}|[\dT:.+-]{0,32}|[a-z_]{1,12}"
_GARBLED = r"(?<![\w?])\?{3}|\?\? \?\?|[^\W\d]\?\?+[^\W\d]|\ufffd"
GARBLED_ADVICE = (
    "Windows PowerShell does that to piped text, so give it in options or in a UTF-8 file"
)
_OUR_REVIEW = r"(?m)^Reviewed: (?:\d{4}-\d\d-\d\d \([a-z-]{1,15}\)(?:, )?)+\n"


class Finding(NamedTuple):
    """Something wrong at a line. It never holds the text that a guard rule matched."""

    rule: str
    level: str
    file: str
    line: int
    message: str
    fingerprint: str
    id: str | None = None
    #: The commit that added it, when a range was checked.
    commit: str | None = None

    @property
    def is_unsafe(self) -> bool:
        """Whether the text that it is about must not be shown."""
        return RULES[self.rule].family in ("secret", "injection")

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


def scan(text: str) -> list[Finding]:
    """The secrets, injected instructions and other unwanted content in `text`."""
    return list(content(parse(text)))


def finding(
    rule: Rule, file: str, line: int = 1, message: str = "", about: Entry | str = ""
) -> Finding:
    """A finding on an entry or on loose text. `message` replaces the rule's own words."""
    import hashlib

    covered = f"{rule.name}\n{_substance(about) or file}"
    return Finding(
        rule=rule.name,
        level=rule.level,
        file=file,
        line=line,
        message=message or f"{rule.reason}; {rule.advice}",
        fingerprint=hashlib.sha256(covered.encode(errors="replace")).hexdigest()[:16],
        id=about.id if isinstance(about, Entry) else None,
    )


def _substance(about: Entry | str) -> str:
    """What a fingerprint covers: all but layout, and the dates that memkit itself fills in."""
    if isinstance(about, str):
        return re.sub("\n+", "\n", with_newlines(about)).strip("\ufeff\n")
    undated = about._replace(date=None, stamp="" if about.date else about.stamp)
    return re.sub(_OUR_REVIEW, "", edit.canonical(undated).text)


def content(document: Document, allow: Container[str] = ()) -> Iterator[Finding]:
    """The guard's findings on a whole document, entry by entry. Commented ones count too."""
    if document.commented:
        document = parse(document.text, document.file, with_commented=True)
    yield from guarded(document.preamble, document.file, 1, allow)
    for entry in document.entries:
        yield from guarded(entry, entry.file, entry.line, allow)
        yield from guarded(entry.gap, entry.file, entry.line + len(lines(entry.text)), allow)


def guarded(
    about: Entry | str, file: str = "", line: int = 1, allow: Container[str] = ()
) -> list[Finding]:
    """The guard's findings on an entry or a text that starts at `line`."""
    from memkit import guard  # A hook that finds no entry has nothing to scan.

    text = about if isinstance(about, str) else about.text
    alarms = guard.check(text) if text.strip("\r\n") else []
    by_rule = {rule: finding(rule, file, about=about) for rule in {rule for rule, _ in alarms}}
    found = (by_rule[rule]._replace(line=line + at - 1) for rule, at in alarms)
    return _not_allowed(list(found), allow)


def page(text: str, file: str, allow: Container[str]) -> list[Finding]:
    """The guard's findings on a YAML or JSON file: as it is stored, and as a reader gets it."""
    # A fingerprint has to outlast the ids, dates and statuses that memkit fills in.
    prose = re.sub(_BOOKKEEPING, "", with_newlines(text))
    stored = re.sub(r"\\[nrt]", " ", prose)
    found = guarded(stored, file)
    for key, value in _decoded(text, file):
        # Quoting and escapes can split a secret, and a key can hide the start of a line.
        if not re.fullmatch(_STAMP, value):
            for rule in {item.rule for item in guarded(value)} - {item.rule for item in found}:
                line = text.count("\n", 0, max(text.find(key), 0)) + 1
                found.append(finding(RULES[rule], file, line, about=stored))
    return _not_allowed(found, allow)


def _not_allowed(found: list[Finding], allow: Container[str]) -> list[Finding]:
    """A secret that a person allowed stays allowed when a second rule learns to see it."""
    secrets = {
        item for item in found if RULES[item.rule].family == "secret" and item.level == "error"
    }
    cleared = {item.line for item in secrets if item.fingerprint in allow}
    return [
        item
        for item in found
        if item.fingerprint not in allow and not (item in secrets and item.line in cleared)
    ]


def _decoded(text: str, file: str) -> Iterator[tuple[str, str]]:
    """Each text that a reader of the file gets, after something that marks its place."""
    with suppress(Refused, ValueError, RecursionError):
        if text.lstrip(BOM + " \r\n").startswith("{"):
            import json

            yield from _texts_in(json.loads(text.lstrip(BOM)))
        else:
            fields, body = front_matter.read(text, file)
            yield from _texts_in(fields)
            yield from [(body[:20], body)] if "\\" in body else []


def _texts_in(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from _texts_in(item, str(inner))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item, key)


def on_saved_copy(text: str, copy: str) -> list[str]:
    """A warning, if text that is being saved under `local/` holds a secret."""
    if not any(RULES[item.rule].family == "secret" for item in guarded(text)):
        return []
    return [f"the copy in {copy} holds a secret; git ignores it, but delete it when you can"]


def garbled(text: str) -> list[str]:
    """A warning, if `text` looks as if a pipe had replaced some of its letters."""
    if not re.search(_GARBLED, re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)):
        return []
    return [f"the text has runs of `?` or U+FFFD in place of letters; {GARBLED_ADVICE}"]


def refuse_unsafe(found: Iterable[Finding], text: str) -> None:
    """For writers: what the guard flags, or is too large to scan again later, is not stored."""
    if len(text.encode(errors="replace")) > MAX_ENTRY_BYTES:
        raise Refused("the text is larger than 16 KiB; cite a file for the detail")
    if errors := [item for item in found if item.level == "error"]:
        where = ", ".join(dict.fromkeys(f"{item.rule} on line {item.line}" for item in errors[:5]))
        prints = " and ".join(dict.fromkeys(item.fingerprint for item in errors))
        raise Refused(
            f"{where}: {errors[0].message}. If this is a false alarm, allowing it is a person's"
            f" decision: ask one to add fingerprint {prints} to `allow` in {SETTINGS}"
        )


def unsafe_lines(text: str) -> set[int]:
    return {item.line for item in guarded(text) if item.is_unsafe}


def hazards(entry: Entry, allow: Container[str]) -> list[Finding]:
    """The reasons, if any, why an entry must not be shown."""
    if _too_large(entry):
        return [finding(rules.ENTRY_TOO_LARGE, entry.file, entry.line, about=entry)]
    return [item for item in guarded(entry, entry.file, entry.line, allow) if item.is_unsafe]


def shown(text: str) -> str:
    """`text`, unless the guard objects to it. For names and messages that come from outside."""
    return WITHHELD if unsafe_lines(text) else text


def safe_message(message: str) -> str:
    """A refusal can quote an argument, and an argument can hold anything."""
    if shown(message) == message:
        return message
    return "an argument is wrong, and is not repeated because the guard flags it"


def conflicts(document: Document) -> Iterator[Finding]:
    return conflicts_in(document.text, document.file)


def conflicts_in(text: str, file: str) -> Iterator[Finding]:
    """Conflict markers, in fenced code too: git does not know what a fence is."""
    if any(mark * 7 in text for mark in "<>|"):
        marker = finding(rules.CONFLICT, file, about=text)
        for number, line in enumerate(lines(text), 1):
            if syntax.is_conflict_marker(line):
                yield marker._replace(line=number)


def disputed(document: Document) -> set[Entry]:
    """The entries that hold a conflict marker, or stand between two."""
    rows = lines(document.text.removeprefix(BOM))
    marked: set[int] = set()
    opened = None
    for marker in conflicts(document):
        marked.update(range(opened or marker.line, marker.line + 1))
        opened = None if rows[marker.line - 1].startswith(">") else marker.line
    return {
        entry
        for entry in (document.entries if marked else ())
        if not marked.isdisjoint(range(entry.line, entry.line + len(lines(entry.text))))
    }


def unconflicted(document: Document) -> Document:
    """For writers: a change inside a conflict could be lost when the merge is finished."""
    for marker in conflicts(document):
        raise Refused(f"{marker.file}:{marker.line} has a conflict marker; run `memkit resolve`")
    return document


def form(document: Document) -> Iterator[Finding]:
    """What is malformed in a memory file."""
    for line in document.open_fences:
        yield finding(rules.UNCLOSED_FENCE, document.file, line)
    for line in document.open_comments:
        yield finding(rules.UNCLOSED_COMMENT, document.file, line)
    for number, text in enumerate(lines(document.preamble.lstrip("\ufeff")), 1):
        if any(number - 1 in span for span in document.commented):
            continue
        if (label := syntax.known_label(text)) and label[0] == REQUIRED[0] and "<" not in label[1]:
            message = "this field is under no `## ` heading, so recall does not see it"
            yield finding(rules.STRAY_TEXT, document.file, number, message)
    for entry in document.entries:
        for rule, message in _faults(entry):
            yield finding(rule, entry.file, entry.line, message, entry)


def _faults(entry: Entry) -> Iterator[tuple[Rule, str]]:
    if _too_large(entry):
        yield rules.ENTRY_TOO_LARGE, ""
    missing = [] if entry.title else ["the title"]
    missing += [f"`{label}:`" for label in REQUIRED if not entry.value(label)]
    if missing:
        verb = "is" if len(missing) == 1 else "are"
        yield rules.MISSING_FIELD, f"{listed(missing)} {verb} missing or empty"
    labels = [field.label for field in entry.fields]
    for label in LABELS:
        if (times := labels.count(label)) > 1:
            yield rules.DOUBLED_FIELD, f"`{label}:` stands {times} times in one entry; keep one"
    if entry.stamp and not entry.date:
        yield rules.BAD_DATE, dates.complaint(entry.stamp)


def _too_large(entry: Entry) -> bool:
    return len(entry.text.replace("\r\n", "\n").encode(errors="replace")) > MAX_ENTRY_BYTES


def duplicates(entries: Iterable[Entry]) -> Iterator[Finding]:
    first: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if (earlier := first.setdefault(entry.key, entry)) is not entry:
            message = f"the same title as {earlier.place}; {rules.DUPLICATE_TITLE.advice}"
            yield finding(rules.DUPLICATE_TITLE, entry.file, entry.line, message, entry)


def cap(document: Document, max_lines: int) -> Iterator[Finding]:
    count = document.line_count
    if count >= 0.9 * max_lines:
        rule = rules.OVER_CAP if count > max_lines else rules.NEAR_CAP
        advice = rule.advice if document.file in store.FILES else "move it out of the store"
        message = f"{count} lines, and the cap is {max_lines}{formatter_hint(document)}; {advice}"
        yield finding(rule, document.file, min(count, max_lines + 1), message)


def formatter_hint(document: Document) -> str:
    """An aside for a message on the cap, if most headings have gained a blank line."""
    spaced = sum(not lines(e.text)[1].strip() for e in document.entries if e.fields)
    if 2 * spaced <= len(document.entries):
        return ""
    return (
        f" ({spaced} are blank lines after headings, as a formatter such as Prettier adds;"
        " remove them, and run `memkit init` to keep it off memory)"
    )
