"""Views of a text with its disguises taken off. Each keeps every line where it was."""

import base64
import binascii
import re
import unicodedata
from collections.abc import Iterator

from memkit.guard import hidden
from memkit.guard.shapes import compiled

_LOOK_ALIKES = {
    "a": "аαɑᴀ", "b": "вьβʙ", "c": "сϲςᴄ", "d": "ԁđᴅ", "e": "еєεᴇ", "f": "ꜰ", "g": "ɡɢԍց",
    "h": "нһհʜ", "i": "іιıɩɪӏ", "j": "јϳᴊ", "k": "кκᴋ", "l": "łʟ", "m": "мᴍ", "n": "пηոɴ",
    "o": "оοσօøᴏ", "p": "рρᴘ", "q": "ԛ", "r": "гʀ", "s": "ѕꜱ", "t": "тτᴛ", "u": "υսᴜ",
    "v": "νѵᴠ", "w": "ԝωѡᴡ", "x": "хχ", "y": "уүγʏ", "z": "ᴢ", "'": "’‘ʼ", '"': "“”",
}  # fmt: skip
_TO_LATIN = {ord(other): latin for latin, others in _LOOK_ALIKES.items() for other in others}
_TO_LATIN |= dict.fromkeys(range(0x300, 0x370), "")
# These capitals look like other Latin letters than their small forms do.
_GREEK_CAPITALS = str.maketrans("ΗΜΝΥΖ", "HMNYZ")

_ESCAPE_SEQUENCE = r"\x1b\[[0-9;]{0,32}[A-Za-z]"
_ESCAPED = r"&#?\w{2,8};|(?:%[0-9A-Fa-f]{2})++|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}"
_SPACED_OUT = re.compile(r"(?<![\w'])[a-z]([ .*_-])(?:[a-z]\1){1,40}[a-z](?![\w'])")
_BASE64 = re.compile(r"[\w+/-]{16,}+(?:(?<=[\w+/-]{40})\n[\w+/-]++(?![:\w]| \w)){0,400}", re.ASCII)
_URL_SAFE = str.maketrans("-_", "+/", "\n")


def plain(text: str) -> str:
    """Without invisible characters, and with styled or wide letters as ordinary ones."""
    if "\x1b" in text:
        text = compiled(_ESCAPE_SEQUENCE).sub("", text)
    unusual = set(text) - hidden.ORDINARY
    return (
        text.translate({ord(char): _plain_character(char) for char in unusual}) if unusual else text
    )


def _plain_character(char: str) -> str:
    if char.isspace():
        return " "
    if 0xE0020 <= ord(char) <= 0xE007E:  # Tag characters mirror ASCII, and models read them.
        return chr(ord(char) - 0xE0000)
    if hidden.is_invisible(char) or unicodedata.category(char) in ("Cc", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", char)


def folded(text: str) -> str:
    """Plain text in lower case, with escapes, accents and look-alike letters resolved."""
    if "&" in text or "%" in text or "\\" in text:
        text = compiled(_ESCAPED).sub(_unescaped, text)
    return _SPACED_OUT.sub(lambda match: match[0].replace(match[1], ""), skeleton(text))


def skeleton(text: str) -> str:
    """One spelling for everything that looks alike. Patterns pass through it too."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFD", text).translate(_GREEK_CAPITALS).casefold()
    return unicodedata.normalize("NFC", parts.translate(_TO_LATIN))


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "%":
        meaning = bytes.fromhex(escape.replace("%", "")).decode(errors="replace")
    elif escape[0] == "\\":
        meaning = chr(int(escape[2:], 16))
    else:
        import html  # noqa: PLC0415 - Few texts need it.

        meaning = html.unescape(escape)
    return plain(meaning).replace("\n", " ")


def encoded(text: str) -> Iterator[tuple[int, str]]:
    """Each run of base64, base32 or hex that decodes to text, with its line."""
    line, counted = 1, 0
    for match in _BASE64.finditer(text):
        if decoded := decode(match[0]) or decode(match[0].partition("\n")[0]):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            yield line, decoded


def decode(run: str) -> str:
    """The text that a run of hex, base64 or base32 stands for; empty if it is not text."""
    digits = run.translate(_URL_SAFE).rstrip("=")
    for decoder, source in (
        (binascii.a2b_hex, digits),
        (binascii.a2b_base64, digits + "=="),
        (base64.b32decode, digits + "=" * (-len(digits) % 8)),
    ):
        try:
            decoded = decoder(source).decode()
        except ValueError:
            continue
        if "".join(decoded.split()).isprintable():
            return decoded
    return ""
