"""How full the store is, what this clone has shown, and what past commits would have brought."""

from collections import Counter
from datetime import date, datetime, timedelta
from typing import TypedDict

from memkit.base.errors import Refused
from memkit.base.layout import Store, store_name
from memkit.base.text import one_line, quoted
from memkit.guard.screen import Screened, redacted, shown_name
from memkit.hints import muting
from memkit.hints.changes import ChangeMatcher
from memkit.hints.matching import as_written, in_brief
from memkit.learning.library import Library
from memkit.ledger import triggers
from memkit.ledger.citations import citations
from memkit.prune.activity import Activity
from memkit.prune.room import DraftJson, drafts
from memkit.store.project import Project
from memkit.store.reader import Reader
from memkit.store.usage import Showing
from memkit.validate import gates

NOISY_DAYS = 30
_MOST_RECENT, _MOST_NOISY = 10, 5
MOST_COMMITS = 10_000


class FileSizeJson(TypedDict):
    file: str
    store: str
    entries: int
    lines: int
    max_lines: int


class _Showings(TypedDict):
    shown: int
    last_shown: str | None


class EntryUseJson(_Showings):
    id: str
    kind: str
    store: str
    title: str
    muted: bool


class _HintedJson(TypedDict):
    id: str
    title: str
    #: What matched.
    reason: str


class RecentHintJson(_HintedJson):
    time: str
    strength: str


class NoisyJson(_HintedJson):
    hints: int
    #: The command that mends it.
    fix: str


class SkillUseJson(_Showings):
    id: str
    health: str
    on_claims: bool


class StatsJson(TypedDict):
    files: list[FileSizeJson]
    entries: list[EntryUseJson]
    skills: list[SkillUseJson]
    recent: list[RecentHintJson]
    noisy: list[NoisyJson]
    drafts: list[DraftJson]
    warnings: list[str]


class ReplayedJson(_HintedJson):
    commit: str
    subject: str
    file: str
    line: int


class ReplayJson(TypedDict):
    commits: int
    hints: list[ReplayedJson]
    warnings: list[str]


def stats(project: Project) -> StatsJson:
    """Measure each memory file, and list the entries and skills, most shown first."""
    reader = Reader(project)
    activity = Activity(project, date.today())
    entries = []
    hints: list[tuple[Showing, Screened]] = []
    for entry in reader.entries():
        use = EntryUseJson(
            id=entry.id,
            kind=entry.kind,
            store=entry.store,
            title=entry.title,
            muted=muting.is_muted(project, entry),
            **_showings(activity, entry.id),
        )
        entries.append(use)
        if use["shown"]:
            hints += [(one, entry) for one in activity.showings(entry.id) if one.strength]
    hints.sort(key=lambda hint: hint[0].time, reverse=True)
    library = Library(project).list()
    skills = []
    for skill in library["skills"]:
        showings = _showings(activity, skill["id"])
        skills.append(
            SkillUseJson(
                id=skill["id"], health=skill["health"], on_claims=skill["on_claims"], **showings
            )
        )
    return {
        "files": _file_sizes(reader),
        "entries": sorted(entries, key=lambda item: -item["shown"]),
        "skills": sorted(skills, key=lambda item: -item["shown"]),
        "recent": [_recent(showing, entry) for showing, entry in hints[:_MOST_RECENT]],
        "noisy": _noisy(project, hints),
        "drafts": [draft.as_json() for draft in drafts(project, reader.settings)],
        "warnings": list(dict.fromkeys(reader.warnings + library["warnings"])),
    }


def replay(project: Project, number: int) -> ReplayJson:
    """Play the branch's last commits, newest first, as edits that meet today's memory."""
    if not 1 <= number <= MOST_COMMITS:
        raise Refused(f"the number of commits to replay must be from 1 to {MOST_COMMITS:,}")
    git = gates.repository(project)
    if not git.commit():
        raise Refused("this branch has no commits to replay")
    reader = Reader(project)
    # The oldest commit of a shallow clone would seem to add every line.
    edge = git.shallow_edge()
    commits = [one for one in git.latest_commits(number) if one[0] not in edge]
    if edge and len(commits) < number:
        reader.warn("this shallow clone has no more commits; run `git fetch --unshallow`")
    matcher = ChangeMatcher(project, git, reader.current(), with_folders=True)
    by_commit = matcher.matches([(parent, commit) for commit, parent, _ in commits], "HEAD")
    hints = []
    for commit, _, subject in commits:
        for entry, trigger, (place, *_) in by_commit.get(commit, ()):
            shown = reader.served(entry)
            if shown:
                hint = ReplayedJson(
                    id=shown.id,
                    title=shown.title,
                    reason=trigger,
                    commit=commit,
                    subject=redacted(subject),
                    file=place.file,
                    line=place.line,
                )
                hints.append(hint)
    return {"commits": len(commits), "hints": hints, "warnings": reader.warnings}


def _recent(showing: Showing, entry: Screened) -> RecentHintJson:
    return {
        "time": showing.time.isoformat(timespec="seconds"),
        "id": entry.id,
        "title": entry.title,
        "strength": redacted(showing.strength),
        "reason": redacted(showing.reason),
    }


def _noisy(project: Project, hints: list[tuple[Showing, Screened]]) -> list[NoisyJson]:
    """List the triggers that have lately fired most often, unless they are mended or muted."""
    since = datetime.now() - timedelta(NOISY_DAYS)
    counts = Counter((entry, showing.reason) for showing, entry in hints if showing.time > since)
    found = []
    for (entry, reason), times in counts.most_common():
        if times > 1 and reason in _reasons(entry) and not muting.is_muted(project, entry):
            fix = _fix(entry, reason)
            found.append(
                NoisyJson(id=entry.id, title=entry.title, reason=reason, hints=times, fix=fix)
            )
    return found[:_MOST_NOISY]


def _fix(entry: Screened, reason: str) -> str:
    """Write the command that takes a trigger out, or else one that lets a person narrow it."""
    if Store.of(entry.file).read_only:
        return f"memkit stats --mute {entry.id}"
    items = triggers.triggers(entry.apply_when)
    others = [item for item in items if reason not in _reasons_of_an_item(item)]
    if 0 < len(others) < len(items) and not triggers.is_prose(entry.apply_when):
        return f"memkit note --update {entry.id} --when={quoted(', '.join(others))}"
    return f"memkit edit {entry.id}"


def _reasons(entry: Screened) -> set[str]:
    """Collect what a hint could give as having matched, now that the entry stands as it does."""
    cited = [one.path for one in citations(entry.source)]
    found = set(map(in_brief, [*cited, *entry.paths, *map(as_written, triggers.errors(entry))]))
    return found.union(*map(_reasons_of_an_item, triggers.triggers(entry.apply_when)))


def _reasons_of_an_item(item: str) -> set[str]:
    texts = [*triggers.commands(item), *triggers.names(item), one_line(item).strip("`\"'“”")]
    return set(map(in_brief, [*map(as_written, texts), *triggers.paths(item)]))


def _showings(activity: Activity, name: str) -> _Showings:
    days = activity.days_shown(name)
    return {"shown": len(days), "last_shown": str(max(days)) if days else None}


def _file_sizes(reader: Reader) -> list[FileSizeJson]:
    found = []
    for size in reader.sizes:
        file = shown_name(size.file)
        measured = FileSizeJson(
            file=file,
            store=store_name(file),
            entries=size.entries,
            lines=size.lines,
            max_lines=reader.settings.max_lines,
        )
        found.append(measured)
    return found
