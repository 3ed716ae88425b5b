"""Choosing the reader for a file, and reading the formats in which other tools keep lessons.

A reader takes a `Source`, and returns no lessons for a file in another format. Decision records
and plain lists have modules of their own.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from memkit.base.front_matter import Page
from memkit.base.layout import KINDS
from memkit.base.text import count, lines, one_line, sentences, with_newlines
from memkit.importers import lists, records, signs, status, titles, triggers
from memkit.importers.lesson import Lesson, combine_why, first_date, in_file_order, with_label
from memkit.importers.markdown import (
    Section,
    Source,
    Span,
    as_text,
    joined,
    plain,
    upper_first,
    word_count,
)
from memkit.importers.parts import (
    Part,
    having,
    labelled_texts,
    role_of,
    split_parts,
    top_level,
    with_bold_labels,
)
from memkit.importers.status import Ruling
from memkit.ledger import fences
from memkit.ledger.parse import parse

JsonRecord = Mapping[str, Any]

_JSON_ARRAY = "not a record, but a JSON array"

_MULCH_PROSE = ("content", "description", "rationale")
_MULCH_GENERATED_TAGS = {"auto-insight", "auto-recorded"}
_MULCH_GENERATED = re.compile(r"Merge conflict (?:resolved|failed) at tier ")

#: The id of an entry under .learnings, such as `[LRN-20260304-001]`.
_LEARNING_ID = (
    r"\[?(?P<type>LRN|ERR|FEAT)-(?P<year>\w{4})-?(?P<month>\w\w)-?(?P<day>\w\w)(?:-\w+)?\]?"
)
_LEARNING_BOOKKEEPING = re.compile(
    r"(?i)(?:resolved|commit(?:/pr)?|promoted|priority|area|source|reproducible|pattern-key)"
    r": ?.{0,80}$"
)

_MEMORY_TYPES = ("feedback", "project", "user", "reference")
_MEMORY_LINK = re.compile(r"(?m)^ *[-*] +\**\[[^\n]*?\]\([^():\s]+\.md\).*")
_PASSING_STATE = re.compile(
    r"(?i)\b(?:status|progress|todos?|roadmap|backlog|ideas|follow-?ups?|open questions?|wip"
    r"|next steps|handoff|current (?:focus|state|work))\b"
)
_MEMORY_TROUBLE = re.compile(
    r"(?i)\b(?:broke|break|fail|bug|crash|lose|lost|pitfall|gotcha|silent|trip)"
)

_MEMORY_BANK_FILE = re.compile(
    r"(?i)(?:^|/)\W?memory[-_]?bank/(?:(?P<log>decision[-_]?log)|progress|project[-_]?brief"
    r"|(?:active|product|tech)[-_]?context|system[-_]?patterns)\.md$"
)

#: The fields of a header that only a solution has, and those that only a file of rules has.
_SOLUTION_KEYS = ("problem_type", "symptoms", "root_cause", "applies_when")
_RULE_KEYS = ("globs", "applyto", "alwaysapply", "paths")
_INDEX_OR_TEMPLATE = re.compile(r"(?i)_?(?:readme|index|(?:\w+[-_])?template)")


def read(file: str, text: str) -> list[Lesson]:
    """Read a file's lessons: its entries in memkit's own format, and whatever else it says."""
    entries, rest = _split_own_entries(file, text)
    source = Source(file, rest)
    rows, visible = text.split("\n"), source.visible.split("\n")
    found = [one._replace(spans=_clean_spans(one, rows, rows)) for one in entries]
    paths = triggers.globs(source)
    for lesson in lessons(source):
        # The lines of an rst file are read through a conversion, which drops some.
        spans = () if file.endswith(".rst") else _clean_spans(lesson, rows, visible)
        found.append(lesson._replace(spans=spans, paths=paths))
    if signs.LOG_NAME.search(file):
        found = [lesson._replace(spans=(), is_record=True) for lesson in found]
    return in_file_order(found)


def _clean_spans(lesson: Lesson, rows: list[str], visible: list[str]) -> tuple[Span, ...]:
    """Join a lesson's lines into runs. Give none if cutting them would lose what no entry has."""
    if not lesson.spans or lesson.is_abridged():
        return ()
    numbers: set[int] = set()
    for first, last in lesson.spans:
        numbers.update(range(first, min(last, len(rows)) + 1))
    spans: list[Span] = []
    for number in sorted(numbers):
        row = visible[number - 1]
        if not row.strip():
            continue
        if row != rows[number - 1]:  # It shares the line with a comment.
            return ()
        if spans and not "".join(rows[spans[-1][1] : number - 1]).strip():
            spans[-1] = (spans[-1][0], number)
        else:
            spans.append((number, number))
    return tuple(spans)


def lessons(source: Source) -> list[Lesson]:
    """Try each reader in turn. The first that finds a lesson takes the file."""
    readers = (
        _read_jsonl,
        _read_learnings,
        _read_auto_memory,
        _read_memory_bank,
        records.read_record,
        records.read_log,
        _read_solution,
        lists.read,
    )
    for reader in readers:
        found = reader(source)
        if found:
            return found
    return []


def _slug_as_words(slug: str) -> str:
    return re.sub("[-_]", " ", slug)


def _about_a_lesson(ruling: Ruling) -> str:
    return ruling.objection.replace("a decision", "a lesson")


# memkit's own format, as in another project's store


def _split_own_entries(file: str, text: str) -> tuple[list[Lesson], str]:
    """Return the entries, and the text with blank lines in their place for the other readers."""
    if not re.search(r"(?i)apply[\s_-]?when", text):
        return [], text
    document = parse(text)
    kind_of_file = _kind_named_in(PurePosixPath(file).name)
    kind = kind_of_file or _kind_of_last_heading(document.preamble) or "gotchas"
    found = []
    rest = [document.preamble]
    for entry in document.entries:
        if entry.why and entry.apply_when:
            found.append(
                Lesson(
                    line=entry.line,
                    why=entry.why,
                    kind=kind,
                    title=entry.title,
                    markdown=entry.text,
                    spans=((entry.line, entry.line + len(lines(entry.text)) - 1),),
                )
            )
            rest.append("\n" * len(lines(entry.text)))
        else:
            rest.append(entry.text)
        rest.append(entry.gap)
        kind = kind_of_file or _kind_of_last_heading(entry.gap) or kind
    return found, "".join(rest)


def _kind_named_in(name: str) -> str:
    named = [kind for kind in KINDS if kind.removesuffix("s") in name.lower()]
    return named[0] if len(named) == 1 else ""


def _kind_of_last_heading(text: str) -> str:
    headings = re.findall(r"(?m)^# .*", text)
    return _kind_named_in(headings[-1]) if headings else ""


# One JSON record a line: mulch's expertise, and beads' tickets and memories


def _read_jsonl(source: Source) -> list[Lesson]:
    if not source.file.endswith(".jsonl"):
        return []
    if source.text.lstrip().startswith("[") and _json_fault(source.text) == _JSON_ARRAY:
        objection = "the file is one JSON array; write one record a line, as `jq -c '.[]'` does"
        return [Lesson(line=1, why=source.text.strip()[:500], objection=objection)]
    rows = {}
    tickets = {}
    others = {}
    for line, row in enumerate(source.text.split("\n"), 1):
        if not row.strip():
            continue
        record = _json_record(row)
        if _is_ticket(record):
            tickets[line] = record
        else:
            others[line] = record
            rows[line] = row
    found = _beads_memories(others) + _mulch_lessons(others, source.file)
    for lesson in found:
        del rows[lesson.line]
    if tickets:
        line = min(tickets)
        objection = f"{count(len(tickets), 'ticket')}, and tickets are not lessons"
        found.append(
            Lesson(line=line, why=str(tickets[line].get("title", "")), objection=objection)
        )
    return in_file_order(found + _unread_rows(rows))


def _unread_rows(rows: Mapping[int, str]) -> list[Lesson]:
    """Report each fault once, at the first line that has it."""
    lines_by_fault = defaultdict(list)
    for line, row in rows.items():
        lines_by_fault[_json_fault(row)].append(line)
    reports = []
    for fault, (line, *later) in lines_by_fault.items():
        more = f" (nor {count(len(later), 'later line')})" if later else ""
        reports.append(Lesson(line=line, why=rows[line][:500], objection=fault + more))
    return reports


def _json_fault(text: str) -> str:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        return f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}"
    except (ValueError, RecursionError):
        return "not JSON that can be read: too deep or too long"
    return _JSON_ARRAY if isinstance(value, list) else "not a record of mulch or beads"


def _json_record(row: str) -> JsonRecord:
    """Parse a line. Anything but a JSON object gives an empty record."""
    try:
        record = json.loads(row)
        # JSON can spell half a surrogate pair, which no file or terminal can hold.
        if "\\ud" in row.lower():
            record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _json_text(record: JsonRecord, key: str) -> str:
    value = record.get(key)
    return with_newlines(value).strip() if isinstance(value, str) else ""


def _json_texts(record: JsonRecord, key: str) -> list[str]:
    value = record.get(key)
    items = value if isinstance(value, list) else [value]
    return [one_line(item) for item in items if isinstance(item, str) and item]


def _is_ticket(record: JsonRecord) -> bool:
    is_tracked = "status" in record and "title" in record and "rationale" not in record
    return "issue_type" in record or record.get("_type") == "issue" or is_tracked


def _beads_memories(by_line: Mapping[int, JsonRecord]) -> list[Lesson]:
    """Read what `bd remember` has stored."""
    found = []
    for line, record in by_line.items():
        value = record.get("value") or record.get("content") or record.get("text")
        if record.get("_type") != "memory" or not isinstance(value, str):
            continue
        key = str(record.get("key") or "")
        topic = _slug_as_words(key).capitalize()
        text = with_newlines(value).strip()
        title = titles.title(text)
        # A value such as "main-only" means nothing without its key.
        if topic and word_count(title) < 4:
            title = f"{topic}: {title}"
        keywords = tuple(triggers.from_tags([key]))
        found.append(Lesson(line=line, why=text, title=title, keywords=keywords))
    return found


def _mulch_lessons(by_line: Mapping[int, JsonRecord], file: str) -> list[Lesson]:
    replaced_ids = set()
    for record in by_line.values():
        replaced_ids.update(_json_texts(record, "supersedes"))
    found = []
    for line, record in by_line.items():
        if "_type" in record or not any(_json_text(record, key) for key in _MULCH_PROSE):
            continue
        if _json_text(record, "id") in replaced_ids or "/archive/" in f"/{file}":
            ruling = Ruling("a record that is no longer in force")
        else:
            ruling = _mulch_ruling(record)
        lesson = _mulch_lesson(line, record)
        found.append(lesson.objected(ruling.objection, ruling.is_question))
    return found


def _mulch_lesson(line: int, record: JsonRecord) -> Lesson:
    prose = " ".join(sentences(_json_text(record, key) for key in _MULCH_PROSE))
    resolution = _json_text(record, "resolution")
    fix = with_label("Fix", resolution)
    name = _json_text(record, "title") or _json_text(record, "name")
    # A slug says too little, so it gains the first sentence.
    title = name if " " in name else titles.title(prose, upper_first(_slug_as_words(name)))
    kind, texts = "decisions", [prose, fix]
    if record.get("type") == "failure":
        kind, texts = "gotchas", [fix, with_label("What went wrong", prose)]
        title = titles.title(prose, "Went wrong")  # A mistake is often told as an order.
    paths = triggers.from_paths(_json_texts(record, "files") + _json_texts(record, "dir_anchors"))
    tags = triggers.from_tags(_json_texts(record, "tags"))
    return Lesson(
        line=line,
        why=combine_why(texts),
        kind=kind,
        title=title,
        keywords=tuple(paths + tags),
        date=first_date(_json_text(record, "recorded_at")),
    )


def _mulch_ruling(record: JsonRecord) -> Ruling:
    has_generated_tag = not _MULCH_GENERATED_TAGS.isdisjoint(_json_texts(record, "tags"))
    if has_generated_tag or _MULCH_GENERATED.match(_json_text(record, "description")):
        return Ruling("a log that a tool wrote, not a lesson")
    if record.get("type") == "reference":
        return Ruling("a reference, not a rule")
    outcomes = record.get("outcomes")
    if isinstance(outcomes, list) and record.get("type") != "failure":
        results = [outcome.get("status") for outcome in outcomes if isinstance(outcome, dict)]
        if results and results.count("failure") == len(results):
            return Ruling("it failed each time that it was applied", is_question=True)
    return status.of_words(_json_text(record, "status"))


# The files under .learnings


def _read_learnings(source: Source) -> list[Lesson]:
    if not re.search(rf"(?m)^#+ +{_LEARNING_ID}", source.text):
        return []
    source = with_bold_labels(source)
    found = []
    sections = []
    for section in source.root.walk():
        learning_id = re.match(_LEARNING_ID, section.title)
        if learning_id:
            found.append(_learning(section, learning_id))
            sections.append(section)
    if not found:
        return []
    return in_file_order(found + lists.read(source.without(sections)))


def _learning(section: Section, learning_id: re.Match[str]) -> Lesson:
    parts = split_parts(section.body())
    fields = _learning_fields(section)
    summary = "\n".join(part.text for part in having(parts, "summary"))
    topic = section.title[learning_id.end() :].strip(" :—–-")
    title = topic if word_count(topic) > 3 and not summary else titles.title(summary)

    fixes = _without_bookkeeping(having(parts, "fix", "rule"))
    details = _without_bookkeeping(having(parts, "cause", "symptom", "context", "reason", ""))
    texts = labelled_texts(fixes[:1])
    if word_count(summary) > word_count(title):
        texts.append(summary)
    texts += labelled_texts(details + fixes[1:])

    keywords = triggers.from_paths(re.split("[,;]", fields.get("related files", "")))
    for part in having(parts, "symptom"):
        last_line = part.text.strip("`\n").split("\n")[-1]
        if re.fullmatch(r'[^"`]{15,80}', last_line):
            keywords.append(f'"{last_line}"')
    keywords += triggers.from_tags(fields.get("tags", "").split(","))

    is_practice = learning_id["type"] != "ERR" and topic == "best_practice"
    day_in_id = "-".join(learning_id.group("year", "month", "day"))
    return Lesson(
        line=section.line,
        why=combine_why(texts, essential=4) or summary,
        kind="decisions" if is_practice else "gotchas",
        title=title,
        keywords=tuple(keywords),
        date=first_date(fields.get("logged", ""), day_in_id),
        objection=_objection_to_learning(learning_id, fields.get("status", ""), summary),
    )


def _learning_fields(section: Section) -> dict[str, str]:
    """Read each `Name: value` line, with the items under it as further values."""
    fields: dict[str, str] = {}
    for block in section.body():
        name, colon, value = plain(block.text).partition(":")
        if colon and block.kind != "code":
            listed = [plain(child.text) for child in block.children]
            fields.setdefault(name.strip().lower(), joined(", ", value.strip(), *listed))
    return fields


def _without_bookkeeping(parts: list[Part]) -> list[Part]:
    """Drop lines such as a date and a commit, which are most of a Resolution."""
    kept = []
    for part in parts:
        blocks = [one for one in part.blocks if not _LEARNING_BOOKKEEPING.match(plain(one.text))]
        kept.append(part._replace(blocks=blocks))
    return kept


def _objection_to_learning(learning_id: re.Match[str], stated: str, summary: str) -> str:
    if not learning_id["year"].isdigit() or signs.PLACEHOLDER.fullmatch(summary):
        return "a template"
    if learning_id["type"] == "FEAT":
        return "a request for a feature, not a lesson"
    # A status such as `pending` is about the follow-up, and the lesson holds all the same.
    if status.tells_an_end(stated) or stated.lower().startswith("invalid"):
        return _about_a_lesson(status.lapsed(stated))
    return ""


# Claude Code's auto-memory: a file for each memory, and MEMORY.md as their index


def _read_auto_memory(source: Source) -> list[Lesson]:
    found = []
    if PurePosixPath(source.file).name == "MEMORY.md":
        found += _memory_index(source)
    page = source.header
    if page and (page.text("name") or page.text("description")):
        memory_type = page.text("type") or page.table("metadata").text("type")
        if memory_type in _MEMORY_TYPES:
            found.append(_memory(source, page, memory_type))
    return found


def _memory(source: Source, page: Page, memory_type: str) -> Lesson:
    name, description = page.text("name"), page.text("description")
    has_title_heading = source.title and not page.text("title")
    blocks = source.blocks[1:] if has_title_heading else source.blocks
    text = re.sub(r"(?m)^Why:", "Reason:", as_text(blocks))
    # The way to apply it is often the fix, so it keeps a share when the rest is long.
    texts = re.split(r"\n(?=How to apply:)", text, maxsplit=1)
    how_to_apply = "\n".join(part.text for part in having(split_parts(blocks), "apply"))

    objection = ""
    if memory_type == "user":
        objection = "about one person, not about the project"
    elif memory_type == "reference":
        objection = "a pointer to something, which may hold no lesson"
    elif memory_type == "project":
        subject = f"{name} {description}".replace("_", " ")
        if _PASSING_STATE.search(subject) or "Reason:" not in text:
            objection = "may be a passing state of the work"
    return Lesson(
        line=blocks[0].line if blocks else 1,
        why=combine_why(texts) or description,
        kind="gotchas" if _MEMORY_TROUBLE.search(f"{description} {texts[0]}") else "decisions",
        title=_memory_title(name, description, text),
        keywords=tuple(triggers.from_header(page) + triggers.from_conditions(how_to_apply)),
        date=first_date(page.text("date"), page.table("metadata").text("modified")),
        objection=objection,
        is_question=bool(objection) and memory_type != "user",
    )


def _memory_title(name: str, description: str, text: str) -> str:
    """Title a memory by its name, unless that is only the file's, such as `feedback_testing`."""
    if word_count(name) > 3:
        return name
    return description.rstrip(".") or titles.title(text)


def _memory_index(source: Source) -> list[Lesson]:
    """Object to the links in MEMORY.md, and read the lessons that stand beside them."""
    links = list(_MEMORY_LINK.finditer(source.visible))
    if not links:
        return []
    line = source.visible.count("\n", 0, links[0].start()) + 1
    objection = "an index of memories; import the files that it lists"
    found = [Lesson(line=line, why="\n".join(link[0] for link in links), objection=objection)]
    rest = Source(source.file, _MEMORY_LINK.sub("", source.visible))
    for lesson in lists.read(rest):
        names_a_file = re.match(r"(?:[^:`]{1,30}: )?`[^`]*(?:\.md|/)` [-—–]", lesson.why)
        found.append(lesson._replace(objection=objection) if names_a_file else lesson)
    return found


# A memory bank, as Cline and Roo keep: a log of decisions, among files that describe the work


def _read_memory_bank(source: Source) -> list[Lesson]:
    match = _MEMORY_BANK_FILE.search(source.file)
    if not match:
        return []
    if match["log"]:
        return records.read_log(_with_decision_headings(source))
    found = []
    for lesson in lists.read(source):
        if not lesson.objection and lesson.kind != "gotchas":
            lesson = lesson.objected("a memory bank's description of the project or its progress")
        found.append(lesson)
    return found


def _with_decision_headings(source: Source) -> Source:
    """Make a heading of each line such as `[2026-03-04 10:00] - Poll.`

    Agents append those under whatever came last, where they would pass for a part of it.
    """
    rows = source.visible.split("\n")
    code = fences.find(rows).inside
    previous = ""
    for at, row in enumerate(rows):
        is_entry = re.match(rf"{records.STAMP}[ :—–-]+\S", row) and "Log of updates made" not in row
        if is_entry and at not in code and not re.match(r"#+ (?!Decision Log)|.*:\**$", previous):
            rows[at] = f"## Decision: {row}"
        previous = row.strip() or previous
    return Source(source.file, "\n".join(rows))


# A file that tells one problem and its solution, such as those under docs/solutions


def _read_solution(source: Source) -> list[Lesson]:
    page = source.header or Page({}, "")
    heading = _solution_heading(source)
    parts = split_parts(source.blocks[1:] if heading else source.blocks)
    is_declared = any(map(page.text, _SOLUTION_KEYS))
    if not (is_declared or _tells_one_solution(source, parts) or _is_short_note(source)):
        return []
    name = PurePosixPath(source.file).stem
    title = page.text("title") or heading
    title_from_name = _slug_as_words(re.sub(r"^[\d-]+|-\d{8}$", "", name)).capitalize()
    ruling = status.of_record(title, page=page)
    if not status.tells_an_end(ruling.objection):
        ruling = Ruling()
    objection = _about_a_lesson(ruling)
    if _INDEX_OR_TEMPLATE.fullmatch(name):
        objection = "a template or an index"
    is_decision = "decision" in page.text("type") + page.text("category")
    lesson = Lesson(
        line=1,
        why=_solution_why(parts) or page.text("description") or page.text("summary"),
        kind="decisions" if is_decision else "gotchas",
        title=title or title_from_name,
        keywords=tuple(triggers.from_header(page)),
        date=first_date(page.text("date"), page.text("created"), name),
        objection=objection,
        is_question=ruling.is_question,
    )
    return [lesson]


def _solution_heading(source: Source) -> str:
    """Return the top-level heading that opens the file, unless it only names a part."""
    if not source.blocks or source.blocks[0].kind != "heading" or source.blocks[0].level != 1:
        return ""
    heading = plain(source.blocks[0].text)
    is_part = role_of(heading) not in ("", "options") and ":" not in heading
    return "" if is_part else heading


def _tells_one_solution(source: Source, parts: list[Part]) -> bool:
    """Return True if a problem or a fix is a main part of the file, and not of a section."""
    level = top_level(parts)
    roles = [part.role for part in parts if part.level == level]
    has_subject = "context" in roles or "symptom" in roles or bool(source.header_text("title"))
    fixes = roles.count("fix")
    if "/solutions/" in f"/{source.file}":
        return (has_subject or fixes > 0) and fixes < 3
    is_mostly_known = 2 * roles.count("") <= len(roles)
    return has_subject and fixes == 1 and is_mostly_known


def _is_short_note(source: Source) -> bool:
    """Return True for a title in the header, and a paragraph or two."""
    if not source.header_text("title") or any(map(source.header_text, _RULE_KEYS)):
        return False
    kinds = [block.kind for block in source.blocks if block.kind != "heading" or block.level > 1]
    return len(kinds) <= 2 and set(kinds) <= {"paragraph", "code"}


def _solution_why(parts: list[Part]) -> str:
    """Put the solution first. Leave out what did not work, so that it cannot pass for advice."""
    fixes = having(parts, "fix", "decision")
    problems = having(parts, "context", "symptom", "summary")
    causes = having(parts, "cause", "reason")
    advice = having(parts, "rule")
    unnamed = having(parts, "")
    solutions = fixes or advice or unnamed
    ordered = solutions[:1] + problems[:1] + fixes[1:] + causes[:1]
    ordered += advice + unnamed + causes + having(parts, "apply")
    once_each = {id(part): part for part in ordered}
    return combine_why(labelled_texts(once_each.values()), essential=3)
