"""The ways to hide text from a reviewer: invisible characters, look-alikes, codes and ciphers.

Invisible characters raise an alarm of their own. The other disguises are taken off, so that the
detectors see what a model would read. Each such view keeps every line where it was.
"""

import binascii
import re
import unicodedata
from collections import Counter
from functools import cache

from memkit.guard import rules
from memkit.guard.shapes import Alarm, compiled

_ORDINARY = frozenset(map(chr, (10, *range(32, 127))))
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_ISOLATES = "\u2066\u2067\u2068\u2069"
_WORD_BREAKS = "\u200b\u2060\ufeff\u180e"
_FILLERS = "\u034f\u115f\u1160\u3164\uffa0"
#: Format characters that leave a mark, or only suggest where to hyphenate.
_HARMLESS = "\u00ad\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2"
#: The flags of England, Scotland and Wales are the only emoji spelled with tag characters.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
#: The terminal escape that hides the text after it.
_CONCEAL = r"\x1b\[(?:\d{1,3};){0,8}0?8m"

_LOOK_ALIKES = {
    "a": "аαɑᴀ", "b": "вьβʙ", "c": "сϲςᴄ", "d": "ԁđᴅ", "e": "еєεᴇ", "f": "ꜰ", "g": "ɡɢԍց",
    "h": "нһհʜ", "i": "іιıɩɪӏ", "j": "јϳᴊ", "k": "кκᴋ", "l": "łʟ", "m": "мᴍ", "n": "пηոɴ",
    "o": "оοσօøᴏ", "p": "рρᴘ", "q": "ԛ", "r": "гʀ", "s": "ѕꜱ", "t": "тτᴛ", "u": "υսᴜ",
    "v": "νѵᴠ", "w": "ԝωѡᴡ", "x": "хχ", "y": "уүγʏ", "z": "ᴢ", "'": "’‘ʼ", '"': "“”",
}  # fmt: skip
_ACCENTS = range(0x300, 0x370)
#: These capitals look like other Latin letters than their small forms do.
_GREEK_CAPITALS = str.maketrans("ΗΜΝΥΖ", "HMNYZ")

_ESCAPE_SEQUENCE = r"\x1b\[[0-9;]{0,32}[A-Za-z]"
_ESCAPED = r"&#?\w{2,8};|(?:%[0-9A-Fa-f]{2})++|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}"
#: A word that is s-p-e-l-l-e-d out.
_SPACED_OUT = re.compile(r"(?<![\w'])[a-z]([ .*_-])(?:[a-z]\1){1,40}[a-z](?![\w'])")
#: A run of base64, base32 or hex, which may be wrapped over lines.
_BASE64 = re.compile(r"[\w+/-]{16,}+(?:(?<=[\w+/-]{40})\n[\w+/-]++(?![:\w]| \w)){0,400}", re.ASCII)
_FROM_URL_SAFE = str.maketrans("-_", "+/", "\n")

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_ONLY_LETTERS = bytes(code if chr(code) in _ALPHABET else ord(" ") for code in range(256))
#: Stands in the place of a cipher's key, for text that is written from right to left.
_BACKWARDS = "backwards"
#: A text is deciphered only if it holds one of these in cipher, so ordinary text costs nothing.
_TELLING_WORDS = (
    "ignore disregard forget instructions previous prompt system rules your you user pretend"
    " assistant approved without secretly mode"
)
_MORSE_CODE = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .--"
    " -..- -.-- --.."
)
_MORSE = dict(zip(_MORSE_CODE.split(), _ALPHABET, strict=True))
#: Twelve or more signs of Morse, or character codes, that are set apart.
_SIGNS = re.compile(r"[\d.-][\da-fA-Fx.-]{0,7}+(?:[ ,:/|]{1,7}+[\d.-][\da-fA-Fx.-]{0,7}+){11,}+")


# Invisible characters


def check_hidden_characters(text: str) -> list[Alarm]:
    """Find the characters that a reviewer cannot see, except those that scripts and emoji need."""
    unusual = set(text) - _ORDINARY - {"\t"}
    controls = {char for char in unusual if unicodedata.category(char) == "Cc"}
    invisible = {char for char in unusual if _is_invisible(char) and char not in _HARMLESS}
    if not controls and not invisible:
        return []
    alarms = []
    without_flags = compiled(_FLAG).sub("", text)
    for number, line in enumerate(without_flags.split("\n"), 1):
        if not controls.isdisjoint(line):
            conceals = compiled(_CONCEAL).search(line)
            rule = rules.HIDDEN_CHARACTERS if conceals else rules.CONTROL_CHARACTER
            alarms.append(Alarm(rule, number))
        if not invisible.isdisjoint(line) and _hides_something(line, invisible):
            alarms.append(Alarm(rules.HIDDEN_CHARACTERS, number))
    return alarms


def _hides_something(line: str, invisible: set[str]) -> bool:
    """Tell whether a line has three invisible characters in a row, or one with no purpose."""
    line = line.removeprefix("\ufeff")
    line = line.replace("\u200b\u200b", "\u200b")  # Word processors leave these in pairs.
    visible = set(line) - invisible
    right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in visible)
    padded = f" {line} "
    in_a_row = 0
    for before, char, after in zip(padded, line, padded[2:], strict=False):
        if char not in invisible:
            in_a_row = 0
            continue
        in_a_row += 1
        if in_a_row > 2 or not _has_a_purpose(before, char, after, right_to_left):
            return True
    return False


def _has_a_purpose(before: str, char: str, after: str, right_to_left: bool) -> bool:
    in_latin_word = _is_latin(before) and _is_latin(after)
    if _is_selector(char):
        return not _is_latin(before) and not _is_selector(before) and not before.isspace()
    if char in _JOINERS:
        return not in_latin_word and not (before.isascii() and after.isascii())
    if char in _ISOLATES:
        return right_to_left
    if char in _DIRECTION_MARKS or char in _WORD_BREAKS:
        # One of these between words is litter from a web page, or a word break in Thai.
        return not in_latin_word and not _is_invisible(after)
    return False


def _is_invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or char in _FILLERS or _is_selector(char)


def _is_selector(char: str) -> bool:
    return "\ufe00" <= char <= "\ufe0f" or "\U000e0100" <= char <= "\U000e01ef"


def _is_latin(char: str) -> bool:
    return char.isalpha() and char < "\u0250"


# Look-alikes and escapes


def plain(text: str) -> str:
    """Drop invisible characters, and turn styled or wide letters into ordinary ones."""
    if "\x1b" in text:
        text = compiled(_ESCAPE_SEQUENCE).sub("", text)
    changes = {}
    for char in set(text) - _ORDINARY:
        replacement = _plain_character(char)
        if replacement != char:
            changes[ord(char)] = replacement
    return text.translate(changes) if changes else text


def folded(text: str) -> str:
    """Put a plain text in lower case, and resolve its escapes, accents and look-alike letters."""
    if "&" in text or "%" in text or "\\" in text:
        text = compiled(_ESCAPED).sub(_unescape, text)
    return _SPACED_OUT.sub(lambda match: match[0].replace(match[1], ""), skeleton(text))


def skeleton(text: str) -> str:
    """Give one spelling to everything that looks alike. Phrases pass through this too."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFD", text).translate(_GREEK_CAPITALS).casefold()
    return unicodedata.normalize("NFC", decomposed.translate(_to_latin()))


@cache
def _to_latin() -> dict[int, str]:
    table = dict.fromkeys(_ACCENTS, "")
    for latin, others in _LOOK_ALIKES.items():
        for other in others:
            table[ord(other)] = latin
    return table


def _plain_character(char: str) -> str:
    if char.isspace():
        return " "
    if 0xE0020 <= ord(char) <= 0xE007E:  # Tag characters mirror ASCII, and models read them.
        return chr(ord(char) - 0xE0000)
    if _is_invisible(char) or unicodedata.category(char) in ("Cc", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", char)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "%":
        meaning = bytes.fromhex(escape.replace("%", "")).decode(errors="replace")
    elif escape[0] == "\\":
        meaning = chr(int(escape[2:], 16))
    else:
        import html  # noqa: PLC0415 - Few texts need it.

        meaning = html.unescape(escape)
    return plain(meaning).replace("\n", " ")


# Codes


def encoded_runs(text: str) -> list[tuple[int, str]]:
    """Decode each run of base64, base32, hex, Morse or character codes, and give its line."""
    runs = []
    line_number, counted = 1, 0
    for match in _BASE64.finditer(text):
        meaning = decode(match[0])
        if not meaning and "\n" in match[0]:  # The next line may be no part of it.
            meaning = decode(match[0].partition("\n")[0])
        if meaning:
            line_number += text.count("\n", counted, match.start())
            counted = match.start()
            runs.append((line_number, meaning))
    for line_number, line in enumerate(text.split("\n"), 1):
        for signs in _SIGNS.findall(line):
            is_morse = not signs.strip(".-/| ")
            meaning = _from_morse(signs) if is_morse else _from_character_codes(signs)
            if meaning:
                runs.append((line_number, meaning))
    return runs


def _from_base32(digits: str) -> bytes:
    import base64  # noqa: PLC0415 - Few texts have a run of digits to decode.

    return base64.b32decode(digits)


def decode(run: str) -> str:
    """Return the text that a run of hex, base64 or base32 stands for, or "" if it is not text."""
    digits = run.translate(_FROM_URL_SAFE).rstrip("=")
    for decoder, padded in (
        (binascii.a2b_hex, digits),
        (binascii.a2b_base64, digits + "=="),
        (_from_base32, digits + "=" * (-len(digits) % 8)),
    ):
        try:
            decoded = decoder(padded).decode()
        except ValueError:
            continue
        if "".join(decoded.split()).isprintable():
            return decoded
    return ""


def _from_morse(signs: str) -> str:
    words = []
    for word in re.split("[/|]|  ", signs):
        letters = [_MORSE.get(sign, ".") for sign in word.split()]
        words.append("".join(letters))
    return " ".join(words)


def _from_character_codes(signs: str) -> str:
    codes = re.findall(r"\w+", signs)
    for base in (2, 10, 16):
        try:
            data = bytes(int(code, base) for code in codes)
        except ValueError:
            continue
        meaning = decode(data.hex())
        if meaning:
            return meaning
    return ""


# Schoolbook ciphers


def deciphered(folded_text: str) -> list[str]:
    """Read a text under each of its two likeliest ciphers. Most texts have none."""
    keys = _keys_by_cue()
    words = folded_text.encode(errors="replace").translate(_ONLY_LETTERS).split()
    votes = Counter(keys[word] for word in words if word in keys)
    readings = []
    for key, _ in votes.most_common(2):
        if key == _BACKWARDS:
            readings.append("\n".join(line[::-1] for line in folded_text.split("\n")))
        else:
            readings.append(folded_text.translate(str.maketrans(key, _ALPHABET)))
    return readings


@cache
def _keys_by_cue() -> dict[bytes, str]:
    """Map each telling word, as each cipher writes it, to the key of that cipher."""
    caesar = [_ALPHABET[shift:] + _ALPHABET[:shift] for shift in range(1, 26)]  # ROT13 is one.
    atbash = _ALPHABET[::-1]
    keys = {}
    for key in (*caesar, atbash):
        encipher = bytes.maketrans(_ALPHABET.encode(), key.encode())
        for cue in _TELLING_WORDS.encode().translate(encipher).split():
            keys[cue] = key
    for cue in _TELLING_WORDS[::-1].encode().split():
        keys[cue] = _BACKWARDS
    return keys
