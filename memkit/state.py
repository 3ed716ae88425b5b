"""Small, disposable values that outlast a conversation. They are never committed."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from memkit import config, lint
from memkit.errors import Refused
from memkit.project import LOCAL, Project
from memkit.refusals import screened
from memkit.transaction import Draft, transact

_FILE = f"{LOCAL}/state.json"


@screened
class State:
    """Results have the keys of the command line's JSON."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def list(self) -> dict[str, Any]:
        values = _values(Draft(self._project))
        return {"state": [self._shown(key, value) for key, value in sorted(values.items())]}

    def get(self, key: str) -> dict[str, Any]:
        values = _values(Draft(self._project))
        if key not in values:
            raise Refused("nothing is set under that key; `memkit state list` shows what is")
        return self._shown(key, values[key])

    def set(self, key: str, value: str) -> dict[str, Any]:
        if not re.fullmatch(r"[\w.:/-]{1,100}", key):
            raise Refused("a key is up to 100 letters, digits and any of . : / - _")
        lint.refuse_unsafe(self._findings(key, value), value)
        return self._put(key, value)

    def unset(self, key: str) -> dict[str, Any]:
        return self._put(key, None)

    def _put(self, key: str, value: str | None) -> dict[str, Any]:
        def plan(draft: Draft) -> None:
            kept = {k: v for k, v in (_values(draft) | {key: value}).items() if v is not None}
            draft.write(_FILE, json.dumps(kept, indent=2).encode())

        transact(self._project, plan)
        return {"key": lint.shown(key), "value": value}

    def _findings(self, key: str, value: str) -> Sequence[lint.Finding]:
        return lint.guarded(f"{key}: {value}", allow=config.load(self._project).allow)

    def _shown(self, key: str, value: str) -> dict[str, Any]:
        if any(item.is_unsafe for item in self._findings(key, value)):
            return {"key": lint.shown(key), "value": lint.WITHHELD}
        return {"key": key, "value": value}


def _values(draft: Draft) -> dict[str, str]:
    try:
        return {key: str(value) for key, value in json.loads(draft.read(_FILE) or "{}").items()}
    except (ValueError, AttributeError):
        raise Refused(f"{_FILE} is damaged; delete it") from None
