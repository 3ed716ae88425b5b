"""What this clone really uses, and how full the store is."""

from datetime import date
from typing import Any

from memkit.base.checkout import Checkout
from memkit.learning.library import Library
from memkit.prune.activity import Activity
from memkit.store.reader import Reader


def stats(checkout: Checkout) -> dict[str, Any]:
    reader, activity = Reader(checkout), Activity(checkout, date.today())

    def use(name: str) -> dict[str, Any]:
        days = activity.days_shown(name)
        return {"shown": len(days), "last_shown": str(max(days)) if days else None}

    entries = [
        {"id": entry.id, "kind": entry.kind, "title": entry.title, **use(entry.id)}
        for entry in reader.entries()
    ]
    library = Library(checkout).list()
    skills = [
        {"id": skill["id"], "health": skill["health"], **use(skill["id"])}
        for skill in library["skills"]
    ]
    cap = reader.settings.max_lines
    return {
        "files": [size._asdict() | {"max_lines": cap} for size in reader.sizes.values()],
        "entries": sorted(entries, key=lambda item: -item["shown"]),
        "skills": sorted(skills, key=lambda item: -item["shown"]),
        "warnings": list(dict.fromkeys([*reader.warnings, *library["warnings"]])),
    }
