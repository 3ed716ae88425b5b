"""What this clone really uses, and how full the store is."""

from __future__ import annotations

from datetime import date
from typing import Any

from memkit.learning.library import Library
from memkit.project import Project
from memkit.reading import Reader
from memkit.upkeep.activity import Activity


def stats(project: Project) -> dict[str, Any]:
    reader, activity = Reader(project), Activity(project, date.today())

    def use(name: str) -> dict[str, Any]:
        days = activity.days_shown(name)
        return {"shown": len(days), "last_shown": str(max(days)) if days else None}

    entries = [
        {"id": entry.id, "kind": entry.kind, "title": entry.title, **use(entry.id)}
        for entry in reader.screened(reader.entries()).entries
    ]
    library = Library(project).list()
    skills = [
        {"id": skill["id"], "health": skill["health"], **use(skill["id"])}
        for skill in library["skills"]
    ]
    cap = reader.settings.max_lines
    return {
        "files": [
            {"file": file, "entries": len(d.entries), "lines": d.line_count, "max_lines": cap}
            for file, d in reader.store.documents.items()
        ],
        "entries": sorted(entries, key=lambda item: -item["shown"]),
        "skills": sorted(skills, key=lambda item: -item["shown"]),
        "warnings": list(dict.fromkeys([*reader.warnings, *library["warnings"]])),
    }
