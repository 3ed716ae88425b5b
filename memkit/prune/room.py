"""How much room a file needs, which drafts wait for it, and which store could take an entry."""

import math
import posixpath
from collections import Counter
from functools import cache, cached_property, partial
from typing import NamedTuple, NotRequired, TypedDict

from memkit.base.errors import Refused
from memkit.base.layout import Store, store_name
from memkit.base.settings import Settings
from memkit.base.text import lines, one_line
from memkit.guard.screen import Screen, redacted, safe_message
from memkit.ledger.entry import Document, Entry
from memkit.note.drafts import admit, way_out
from memkit.note.writer import Full, refuse_same_title, refuse_similar
from memkit.store import cited_paths, faults, inbox, stores
from memkit.store.inbox import Waiting
from memkit.store.project import Project
from memkit.store.transaction import Draft

_ROOM_FOR_AN_ENTRY = 5
#: A folder that holds one of these is a package, and could have a store.
_MANIFESTS = """package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle
    build.gradle.kts composer.json Gemfile mix.exs pubspec.yaml Package.swift deno.json""".split()


class DraftJson(TypedDict):
    id: str
    title: str
    file: str
    store: str
    fits: bool
    obstacle: NotRequired[str]


class WaitingDraft(NamedTuple):
    """A note that met a full file. It holds no text that the guard flags."""

    id: str
    title: str
    file: str
    #: How many lines it adds.
    growth: int
    #: Whether its file has room for it, after the older drafts that fit.
    fits: bool
    #: What stands in its way besides room, and the way out. Such a draft is given no room.
    obstacle: str = ""
    #: Whether `proposals apply` would refuse it even with room.
    is_refused: bool = False

    def as_json(self) -> DraftJson:
        whole: DraftJson = {
            "id": self.id,
            "title": self.title,
            "file": self.file,
            "store": store_name(self.file),
            "fits": self.fits,
        }
        if self.obstacle:
            whole["obstacle"] = self.obstacle
        return whole


class Room:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cap = project.settings.max_lines
        self._could_be_a_package = cache(partial(_could_be_a_package, project))
        self._documents_in = cache(lambda folder: project.load([Store.at(folder)]).documents)
        self.drafts = drafts(project)
        clear = {draft.id for draft in self.drafts if not draft.obstacle}
        self._coming = [
            found for name, found in inbox.every_waiting(project).items() if name in clear
        ]

    def is_full(self, document: Document) -> bool:
        """Tell whether a file cannot take its drafts, or one more entry."""
        return document.line_count + max(self._awaited(document), _ROOM_FOR_AN_ENTRY) > self._cap

    def excess(self, document: Document) -> int:
        """Count the lines that have to go for its drafts to fit, and the next notes too."""
        below_a_warning = math.ceil(self._cap * faults.NEAR_CAP_SHARE) - 1
        comfortable = min(below_a_warning, self._cap - _ROOM_FOR_AN_ENTRY)
        # A flood of drafts is no reason to offer the whole file at once.
        return document.line_count + min(self._awaited(document), self._cap // 2) - comfortable

    def is_claimed(self, entry: Entry) -> bool:
        """Tell whether a draft for its file replaces or updates it. Removing it frees nothing."""
        return any(one.entry.file == entry.file and entry.id in one.claims for one in self._coming)

    def home_for(self, entry: Entry) -> str:
        """Find a package below its own store that holds all of its sources and has room."""
        own = Store.of(entry.file)
        cited = cited_paths.in_checkout(self._project, own, entry.source)
        paths = [citation.path for citation in cited if citation.path]
        if not paths:
            return ""
        way = stores.folders_down_to(self._project, posixpath.commonpath(paths))
        nearest_first = [folder for folder in way if own.spans(folder)][::-1]
        homes = [folder for folder in nearest_first if folder in self._packages]
        if not homes:
            homes = [folder for folder in nearest_first if self._could_be_a_package(folder)]
        for folder in homes:
            there = self._documents_in(folder)[Store.at(folder).file_of(entry.kind)]
            if there.line_count + len(lines(entry.text)) < self._cap:
                return folder if redacted(folder) == folder else ""
        return ""

    def _awaited(self, document: Document) -> int:
        """Count the lines of its drafts, apart from any that would not fit an empty file."""
        growths = [one.growth(document) for one in self._coming if one.entry.file == document.file]
        return sum(growth for growth in growths if 0 < growth <= self._cap + 1)

    @cached_property
    def _packages(self) -> set[str | None]:
        return {store.package for store in stores.packages(self._project)}


def drafts(project: Project, settings: Settings | None = None) -> list[WaitingDraft]:
    """List the drafts, oldest first, and say of each whether it could be stored now."""
    settings = settings or project.settings  # `stats` carries on with the defaults.
    cap, screen = settings.max_lines, Screen(settings.allow)
    documents: dict[str, Document] = {}
    promised: Counter[str] = Counter()
    ahead: dict[str, Waiting] = {}
    found = []
    for name, draft in inbox.every_waiting(project).items():
        file = draft.entry.file
        if file not in documents:
            documents |= project.load([Store.of(file)]).documents
        growth = draft.growth(documents[file])
        # The first entry of a file needs no blank line ahead of it.
        length = (documents[file].line_count or -1) + promised[file]
        fits = growth <= max(0, cap - length)
        refusal = _refusal(project, name)
        obstacle = refusal or _clash(name, draft, ahead)
        if not obstacle and fits:
            promised[file] += growth
        if not obstacle and growth <= cap + 1:
            ahead[name] = draft
        shown = screen.entry(draft.entry)
        found.append(
            WaitingDraft(
                id=name,
                title=shown.title,
                file=shown.file,
                growth=growth,
                fits=fits,
                obstacle=obstacle,
                is_refused=bool(refusal),
            )
        )
    return found


def _refusal(project: Project, name: str) -> str:
    """Rehearse `proposals apply`, and give its refusal, unless that is for a full file."""
    try:
        admit(Draft(project), name)
    except Full:
        return ""
    except Refused as error:
        return one_line(safe_message(str(error)))
    return ""


def _clash(name: str, draft: Waiting, ahead: dict[str, Waiting]) -> str:
    """Say why a draft cannot be stored along with the older ones. Return "" if it can."""
    for older, other in ahead.items():
        both = draft.claims & other.claims
        if both:
            return f"it and draft {older} both change {min(both)}; {way_out(name)}"
        if other.entry.store != draft.entry.store:
            continue
        try:
            refuse_same_title(draft.entry, [other.entry])
            if not draft.allow_similar:
                refuse_similar(draft.entry, [other.entry])
        except Refused:
            return f"it has the title or the lesson of draft {older}; {way_out(name)}"
    return ""


def _could_be_a_package(project: Project, folder: str) -> bool:
    try:
        has_manifest = any(project.has(f"{folder}/{name}") for name in _MANIFESTS)
        return has_manifest and bool(stores.not_ignored(project, [Store.at(folder)]))
    except Refused:
        return False
