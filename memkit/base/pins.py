"""The `[shared.NAME]` tables of the settings: where each shared store was copied from."""

import re
from collections.abc import Container
from typing import NamedTuple

#: A folder's name on every system, and a bare key in TOML.
NAME = r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}"
NAME_RULE = "up to 40 lower-case letters, digits, `-` and `_`"
DEFAULT_REF = "HEAD"


class Pin(NamedTuple):
    name: str
    url: str
    ref: str = DEFAULT_REF
    #: The other repository's folder that holds the store's `.meowkit`.
    path: str = "."
    commit: str = ""
    hash: str = ""
    #: The ids of the entries that this repository does without.
    set_aside: tuple[str, ...] = ()
    #: Keys that this version does not know.
    unknown: tuple[str, ...] = ()

    @property
    def source(self) -> tuple[str, str, str]:
        return self.url, self.ref, self.path

    @property
    def origin(self) -> str:
        """Not screened."""
        folder = "" if self.path == "." else f" ({self.path})"
        return f"{self.url}{folder} at {self.commit:.10}"


_TEXTS = ("url", "ref", "path", "commit", "hash")


def read(value: object, top_level: Container[str]) -> tuple[Pin, ...]:
    """A ValueError says what was expected. `top_level` are the keys of other settings."""
    if not isinstance(value, dict):
        raise ValueError("[shared.NAME] tables, as `memkit shared add` writes them")
    return tuple(_pin(name, table, top_level) for name, table in value.items())


def _pin(name: str, table: object, top_level: Container[str]) -> Pin:
    if not re.fullmatch(NAME, name):
        raise ValueError(f"[shared.NAME] tables, with a NAME of {NAME_RULE}")
    if not isinstance(table, dict) or "url" not in table:
        raise ValueError(f"tables that each have a url; [shared.{name}] has none")
    for key, value in table.items():
        if key in top_level:
            raise ValueError(f"last: move `{key}` out of [shared.{name}], to the top of the file")
        if key in _TEXTS and not isinstance(value, str):
            raise ValueError(f"tables of text in quotes; `{key}` in [shared.{name}] is not")
    ids = table.get("set_aside", [])
    if not isinstance(ids, list) or not all(isinstance(item, str) for item in ids):
        raise ValueError(f"tables whose set_aside lists ids in quotes; [shared.{name}]'s does not")
    return Pin(
        name,
        **{key: table[key].strip() for key in _TEXTS if key in table},
        set_aside=tuple(item.strip().lower() for item in ids),
        unknown=tuple(key for key in table if key not in (*_TEXTS, "set_aside")),
    )
