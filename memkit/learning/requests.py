"""Reading a JSON request. Whatever is wrong with it names the field."""

from collections.abc import Mapping, Sequence

from memkit.base.errors import BadRequest
from memkit.base.text import one_line
from memkit.ledger.entry import fold

_ONLY_LISTS = ("files", "steps", "supporting_experience_ids")


class Request:
    """Keys that memkit does not know are ignored, and null is the same as absent."""

    def __init__(self, data: object) -> None:
        if not isinstance(data, Mapping):
            raise BadRequest("request", "must be a JSON object")
        self.data = {key: value for key, value in data.items() if value is not None}

    def text(self, key: str, *, required: bool = False) -> str:
        """On one line, so that nothing in it can pose as a heading or a label."""
        value = self.data.get(key, "")
        if not isinstance(value, str) or not _is_text(value):
            raise BadRequest(key, "must be text")
        if required and not value.strip():
            raise BadRequest(key, "is required")
        return one_line(value)

    def texts(self, key: str, *, required: bool = False) -> list[str]:
        value = self.data.get(key, [])
        items = [value] if isinstance(value, str) and key not in _ONLY_LISTS else value
        if not isinstance(items, list | tuple) or not all(map(_is_text, items)):
            raise BadRequest(key, "must be a list of texts")
        found = [one_line(item) for item in items if item.strip()]
        if required and not found:
            raise BadRequest(key, "needs at least one item")
        return found

    def choice(self, key: str, choices: Sequence[str], default: str = "") -> str:
        value = fold(self.text(key)).removesuffix(".") or default
        if value not in choices:
            raise BadRequest(key, f"must be one of {', '.join(choices)}")
        return value

    def switch(self, key: str, default: bool) -> bool:
        value = self.data.get(key, default)
        if not isinstance(value, bool):
            raise BadRequest(key, "must be true or false")
        return value

    def number(self, key: str, default: int, allowed: range) -> int:
        value = self.data.get(key, default)
        if type(value) is not int or value not in allowed:
            raise BadRequest(key, f"must be a whole number from {allowed[0]} to {allowed[-1]}")
        return value


def _is_text(value: object) -> bool:
    """JSON can spell a NUL or half a surrogate pair, and no file or command can hold them."""
    return (
        isinstance(value, str)
        and value.encode(errors="ignore").decode() == value
        and "\0" not in value
    )
