"""Markdown with a YAML header. Every value is read as text, so `no` and `0123` stay as typed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from memkit.errors import Unreadable
from memkit.text import BOM, newline_of, with_newlines

_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_YAML = YAMLHandler()


class Page(NamedTuple):
    fields: dict[str, Any]
    body: str

    def text(self, key: str) -> str:
        value = self.fields.get(key, "")
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def items(self, key: str) -> list[str]:
        """A list, or text with commas."""
        value = self.fields.get(key)
        found = value if isinstance(value, list) else self.text(key).split(",")
        return [item.strip() for item in found if isinstance(item, str) and item.strip()]


def has_header(text: str) -> bool:
    return _PARTS.match(with_newlines(text).removeprefix(BOM)) is not None


def read(text: str, file: str) -> Page:
    text = with_newlines(text).removeprefix(BOM)
    match = _PARTS.match(text)
    if not match:
        raise Unreadable(file, "needs front matter between two `---` lines")
    try:
        fields = _YAML.load(match[1].replace("\xa0", " "), Loader=_LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 2 if mark else 1
        cause = f"has front matter that is not YAML at line {line}; quote a value with `: ` in it"
        raise Unreadable(file, cause, line) from None
    if not isinstance(fields, dict):
        raise Unreadable(file, "needs front matter of `key: value` lines")
    keys = re.findall(r"(?m)^([\w-]+) *:", match[1])
    if len(keys) != len(set(keys)):
        raise Unreadable(file, "has a key twice in its front matter; keep one")
    return Page(fields, text[match.end() :].strip())


def write(fields: Mapping[str, object], body: str) -> str:
    return f"---\n{_header(fields)}---\n" + (f"\n{body}\n" if body else "")


def edited(text: str, changes: Mapping[str, object], body: str | None = None) -> str:
    """`text` with some keys set, or removed if empty. Every other line stays as it was typed."""
    plain = with_newlines(text).removeprefix(BOM)
    match = _PARTS.match(plain)
    assert match, "only a page that was read is edited"
    header = match[1]
    for key, value in changes.items():
        new = _header({key: value}) if value else ""
        name = re.escape(key)
        old = re.search(rf"""(?m)^["']?{name}["']? *:.*\n(?:\n*(?:[ \t]|- ).*\n)*""", header)
        header = header[: old.start()] + new + header[old.end() :] if old else header + new
    rest = plain[match.end(1) :]
    if body is not None:
        rest = "---\n" + (f"\n{body}\n" if body else "")
    result = plain[: match.start(1)] + header + rest
    return BOM * text.startswith(BOM) + with_newlines(result, newline_of(text))


def _header(fields: Mapping[str, object]) -> str:
    return _YAML.export(dict(fields), sort_keys=False, width=1 << 20) + "\n"
