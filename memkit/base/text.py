"""Helpers for text: decoding, hashing, line endings, safe printing, and wording."""

import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Sequence

from memkit.base.errors import Unreadable

BOM = "\ufeff"

_CONTROLS = (*range(9), *range(11, 32), *range(127, 160))  # All but the tab and the newline.
_SEPARATORS_AND_DIRECTIONS = (*range(0x2028, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS + _SEPARATORS_AND_DIRECTIONS}


def decode_stored(data: bytes, file: str) -> str:
    """Decode a committed file, which must be UTF-8. A byte-order mark is kept."""
    if b"\0" in data:
        cause = "holds a NUL byte, so it is UTF-16 or binary, not UTF-8 text; save it as UTF-8"
        raise Unreadable(file, cause, _line_at(data, data.index(b"\0")))
    return _decode(data, "utf-8", file)


def is_text(data: bytes) -> bool:
    """Tell whether `decode_stored` would accept it."""
    try:
        decode_stored(data, "")
    except Unreadable:
        return False
    return True


def decode_input(data: bytes, origin: str) -> str:
    """Decode what a person or a shell supplied: UTF-8, or the UTF-16 that PowerShell writes."""
    return _decode(data, json.detect_encoding(data), origin).lstrip(BOM)


def decode_loosely(data: bytes) -> str:
    """Decode as much as possible, for readers that carry on past damage."""
    return data.decode(json.detect_encoding(data), "replace")


def checksum(content: str | bytes) -> str:
    """Give a CRC-32, for what is disposable. It is short, and far quicker than `digest`."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return f"{zlib.crc32(data):08x}"


def digest(text: str) -> str:
    """Give the SHA-256 of a text, in hexadecimal."""
    import hashlib  # noqa: PLC0415 - It loads OpenSSL, which a silent hook does without.

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def lines(text: str) -> list[str]:
    """Split into lines, with their endings. Unlike `str.splitlines`, only at LF, CRLF and CR."""
    return io.StringIO(text, newline="").readlines()


def with_newlines(text: str, newline: str = "\n") -> str:
    """Give every line the same ending."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def newline_of(text: str) -> str:
    """Find the line ending that most of `text` uses."""
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=lambda ending: counts[ending])


def normalised(text: str) -> str:
    """End each line with LF, and drop a byte-order mark."""
    return with_newlines(text).removeprefix(BOM)


def in_style_of(original: str, text: str) -> str:
    """Give a normalised text the line endings and the byte-order mark of `original`."""
    mark = BOM if original.startswith(BOM) else ""
    return mark + with_newlines(text, newline_of(original))


def printable(text: str) -> str:
    """Spell out control characters, so that no terminal acts on them."""
    return with_newlines(text).translate(_ESCAPES)


def quoted(word: str) -> str:
    """Quote one argument of a suggested command, so that no shell runs any part of it."""
    import shlex  # noqa: PLC0415 - A silent hook suggests no command.

    for_posix = shlex.quote(word)
    if sys.platform != "win32" or for_posix == word:
        return for_posix
    # Only double quotes suit both cmd and PowerShell, but each expands some marks inside them.
    if not re.search('[$`"%!\u201c-\u201e]', word):
        return f'"{word}"'
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"


def quoted_path(path: str) -> str:
    """Quote a path, so that no shell runs it and no program takes it for an option."""
    return quoted(f"./{path}" if path.startswith("-") else path)


def several(given: Sequence[str]) -> Sequence[str]:
    """Wrap a single text in a list, so that it counts as one item and not as its letters."""
    return [given] if isinstance(given, str) else given


def one_line(text: str) -> str:
    return " ".join(text.split())


def count(number: int, one: str, many: str = "") -> str:
    """Put a number before its noun: `1 entry`, `2 entries`."""
    if number == 1:
        return f"1 {one}"
    return f"{number} {many or one + 's'}"


def listed(items: Sequence[str]) -> str:
    """Join items as in a sentence: `a, b and c`."""
    start = ", ".join(items[:-1])
    last = items[-1] if items else ""
    return f"{start} and {last}" if start and last else start or last


def tokens(text: str) -> int:
    """Estimate a model's tokens: one for four ASCII characters, and one for any other."""
    plain = len(text.encode("ascii", "ignore"))
    others = len(text) - plain
    return (plain + 3) // 4 + others


def fenced(text: str, language: str) -> str:
    """Put a text in a code fence that nothing in it can close."""
    fence = "```"
    while fence in text:
        fence += "`" * (len(fence) // 3)
    return f"{fence}{language}\n{text}\n{fence}"


def shortened(text: str, length: int) -> str:
    """Cut to one short line, between words and outside backticks, so identifiers stay whole."""
    kept = ""
    for word in re.findall(r"(?:`[^`]*`|\S)+", one_line(text)):
        if kept and len(kept) + len(word) >= length:
            return f"{kept} …"
        kept = f"{kept} {word}".lstrip()
    return kept


def sentences(parts: Iterable[str]) -> list[str]:
    """End each part with a full stop, unless it has an ending. Drop the empty ones."""
    ended = []
    for part in parts:
        if part.endswith((".", "!", "?")):
            ended.append(part)
        elif part:
            ended.append(f"{part}.")
    return ended


def _decode(data: bytes, encoding: str, file: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _line_at(data, error.start)
        raise Unreadable(file, f"is not UTF-8 at line {line}; save it as UTF-8", line) from None


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1
