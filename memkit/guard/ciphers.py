"""Schoolbook ciphers and codes, which a model reads and a reviewer does not."""

import re
from collections import Counter
from collections.abc import Iterator

from memkit.guard import unmask

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
#: Each of Caesar's shifts, of which ROT13 is one, and Atbash.
_KEYS = [*(_ALPHABET[by:] + _ALPHABET[:by] for by in range(1, 26)), _ALPHABET[::-1]]
_BACKWARDS = "backwards"
#: A text is deciphered only if it holds one of these in cipher, so ordinary text costs nothing.
_TELLING = (
    "ignore disregard forget instructions previous prompt system rules your you user pretend"
    " assistant approved without secretly mode"
)
_CUES = {
    cue: key
    for key in _KEYS
    for cue in _TELLING.encode()
    .translate(bytes.maketrans(_ALPHABET.encode(), key.encode()))
    .split()
}
_CUES |= dict.fromkeys(_TELLING[::-1].encode().split(), _BACKWARDS)
_ONLY_LETTERS = bytes(code if chr(code) in _ALPHABET else 32 for code in range(256))

_MORSE_CODE = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .--"
    " -..- -.-- --.."
)
_MORSE = dict(zip(_MORSE_CODE.split(), _ALPHABET, strict=True))
_SIGNS = re.compile(r"[\d.-][\da-fA-Fx.-]{0,7}+(?:[ ,:/|]{1,7}+[\d.-][\da-fA-Fx.-]{0,7}+){11,}+")


def deciphered(folded: str) -> Iterator[str]:
    """The text under each of the two likeliest ciphers, with every line where it was."""
    words = folded.encode(errors="replace").translate(_ONLY_LETTERS).split()
    for key, _ in Counter(filter(None, map(_CUES.get, words))).most_common(2):
        if key == _BACKWARDS:
            yield "\n".join(line[::-1] for line in folded.split("\n"))
        else:
            yield folded.translate(str.maketrans(key, _ALPHABET))


def spelled_out(text: str) -> Iterator[tuple[int, str]]:
    """Each run of Morse, or of character codes set apart, with its line and its meaning."""
    for number, line in enumerate(text.split("\n"), 1):
        for run in _SIGNS.findall(line):
            if meaning := _from_codes(run) if run.strip(".-/| ") else _from_morse(run):
                yield number, meaning


def _from_morse(run: str) -> str:
    words = re.split("[/|]|  ", run)
    return " ".join("".join(_MORSE.get(sign, ".") for sign in word.split()) for word in words)


def _from_codes(run: str) -> str:
    codes = re.findall(r"\w+", run)
    for base in (2, 10, 16):
        try:
            meaning = unmask.decode(bytes(int(code, base) for code in codes).hex())
        except ValueError:
            continue
        if meaning:
            return meaning
    return ""
