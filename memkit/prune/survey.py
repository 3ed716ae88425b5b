"""What a person might remove, each with an honest reason. Nothing here writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import NamedTuple, NotRequired, TypedDict

from memkit.base import tracking
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import count, listed, shortened
from memkit.drift import code, sources
from memkit.guard.screen import redacted
from memkit.history.arrival import former_ids
from memkit.history.removals import undone_by_moves
from memkit.importers import outdated
from memkit.ledger import citations, edit, identity, reviewed
from memkit.ledger.entry import Document, Entry
from memkit.note.drafts import Drafted
from memkit.prune.activity import RECENT_DAYS, Activity
from memkit.prune.candidates import (
    Candidate,
    CandidateJson,
    EntryCandidate,
    Reason,
    doubtful_skills,
    finished_tasks,
    of_entry,
)
from memkit.prune.room import DraftJson, Room, WaitingDraft
from memkit.store import inbox
from memkit.store.cited_paths import relative_to
from memkit.store.project import Project
from memkit.store.successors import Successors, in_words

#: These call for mending an entry, which makes no room.
_MENDABLE = (Reason.SOURCE_MOVED, Reason.OUTDATED, Reason.NAME_GONE)
#: A note that meets a full file is told of so many candidates.
_MOST_NAMED = 3


class SurveyJson(TypedDict):
    candidates: list[CandidateJson]
    drafts: NotRequired[list[DraftJson]]


class Survey(NamedTuple):
    candidates: list[Candidate]
    warnings: list[str]
    drafts: list[WaitingDraft]

    def as_json(self) -> SurveyJson:
        whole: SurveyJson = {"candidates": [candidate.as_json() for candidate in self.candidates]}
        if self.drafts:
            whole["drafts"] = [draft.as_json() for draft in self.drafts]
        return whole


def survey(
    project: Project, only: list[Store] | None = None, say: Callable[[str], None] = lambda _: None
) -> Survey:
    """List what a person might remove. With `only`, keep to those stores' entries and drafts.

    `say` is told of each long step as it starts.
    """
    surveyor = _Surveyor(project, only, say)
    candidates, warnings = surveyor.entries()
    if not only:
        candidates += surveyor.skills_and_tasks()
    return Survey(candidates=candidates, warnings=warnings, drafts=surveyor.drafts)


@contextmanager
def naming_candidates(project: Project) -> Iterator[None]:
    """If a note meets a full file, add to the refusal what a person might remove."""
    try:
        yield
    except Drafted as refusal:
        raise with_candidates(project, refusal) from None


def with_candidates(project: Project, refusal: Drafted) -> Drafted:
    """Give the same refusal, naming what a person might remove from that file."""
    found = _making_room_for(project, refusal)
    if not found:
        return refusal
    named = found[:_MOST_NAMED]
    more = f", and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    with_titles = [f'{one.id} "{shortened(one.title, 60)}" ({one.reason})' for one in named]
    # A title that a person has allowed would get the whole message withheld.
    without_titles = [f"{one.id} ({one.reason})" for one in named]
    for names in (with_titles, without_titles):
        message = f"{refusal}. Candidates for them to remove: {', '.join(names)}{more}"
        if redacted(message) == message:
            return Drafted(message, refusal.draft, refusal.file)
    return refusal


def _making_room_for(project: Project, refusal: Drafted) -> list[Candidate]:
    """List the candidates whose removal would help the draft, the weightiest first."""
    try:
        candidates = survey(project, [Store.of(refusal.file)]).candidates
        claimed = inbox.read_waiting(project, refusal.draft).claims  # Removing these frees nothing.
    except Refused:
        return []
    found = []
    for item in candidates:
        is_in_the_file = item.file == refusal.file
        if is_in_the_file and item.reason is not Reason.SOURCE_MOVED and item.id not in claimed:
            found.append(item)
    return sorted(found, key=lambda item: list(Reason).index(item.reason))


class _Surveyor:
    def __init__(
        self, project: Project, only: list[Store] | None, say: Callable[[str], None]
    ) -> None:
        self._project = project
        self._today = date.today()
        self._settings = project.settings
        self._screen = project.screen
        self._stores = project.stores()
        # A shared entry is not ours to remove.
        self._contents = project.load(one for one in only or self._stores if not one.read_only)
        entries = self._contents.entries
        others = [one for one in self._stores if one.files[0] not in self._contents.texts]
        self._successors = Successors(self._contents.texts | project.load(others).texts)
        self._doubles = identity.doubles(one for one in entries if not self._successors.of(one))
        self._removals = undone_by_moves(project, entries)
        say(f"Comparing {count(len(entries), 'entry', 'entries')} with the code")
        self._drift = sources.examine(project, entries)
        self._left_behind = outdated.in_working_tree(project, entries)
        say("Reading recent commits")
        self._activity = Activity(project, self._today, entries)
        self._room = Room(project)
        self.drafts = self._room.drafts
        if only is not None:
            self.drafts = [draft for draft in self.drafts if Store.of(draft.file) in only]

    def entries(self) -> tuple[list[Candidate], list[str]]:
        """List the candidates among the entries, and the warnings."""
        cap = self._settings.max_lines
        candidates: list[Candidate] = []
        warnings = [str(error) for error in self._contents.damage]
        for draft in self.drafts:
            if draft.growth - 1 > cap:
                warnings.append(
                    f"draft {draft.id} is longer than the cap of {cap} lines; note a shorter one,"
                    f" and run `memkit proposals reject {draft.id}`"
                )
        for file, document in self._contents.documents.items():
            found = self._in_file(document)
            if not found and document.entries and self._room.is_full(document):
                warnings.append(
                    f"{file} is full, and all of it was kept; choose from `memkit list`"
                    " and use `memkit prune --remove ID` or `memkit move ID FOLDER`"
                )
            candidates += found
        if self._activity.gap:
            warnings.append(self._activity.gap)
        return candidates, warnings

    def skills_and_tasks(self) -> list[Candidate]:
        # A skill may rest on a shared entry too.
        shared = self._project.load(store for store in self._stores if store.read_only)
        ids = {entry.id for entry in (*self._contents.entries, *shared.entries)}
        found: list[Candidate] = []
        for item in doubtful_skills(self._project, ids, self._today):
            if item.reason is not Reason.EVIDENCE_GONE or not tracking.hides_a_store(self._project):
                found.append(item)
        return [*found, *finished_tasks(self._project, self._today)]

    def _in_file(self, document: Document) -> list[EntryCandidate]:
        found = {}
        for entry in document.entries:
            item = self._superseded(entry) or self._outdated(entry) or self._unused(entry)
            if item:
                found[entry] = item
        if self._room.is_full(document):
            found |= self._over_cap(document, found)
            found = {entry: self._with_home(entry, item) for entry, item in found.items()}
        return [self._with_names(entry, item) for entry, item in found.items()]

    def _propose(
        self, entry: Entry, reason: Reason, detail: str, new_source: str = ""
    ) -> EntryCandidate:
        return of_entry(entry, self._screen, reason, detail, new_source)

    def _was_kept(self, entry: Entry, reason: Reason) -> bool:
        """Tell whether a person's decision to keep it, against this reason, still holds."""
        return reviewed.is_recent(reviewed.days(entry).get(reason), self._today)

    def _superseded(self, entry: Entry) -> EntryCandidate | None:
        """Propose an entry that is replaced, is stored twice, or was removed on some branch."""
        replacement = self._replacement(entry)
        if replacement and not self._was_kept(entry, Reason.REPLACED):
            return self._propose(entry, Reason.REPLACED, replacement)
        if entry in self._doubles and not self._was_kept(entry, Reason.DOUBLED):
            first = self._screen.entry(self._doubles[entry])
            detail = f"it is a copy of {first.id} at {first.place}, which is shown in its place"
            return self._propose(entry, Reason.DOUBLED, detail)
        if entry in self._removals:
            return self._propose(entry, Reason.REMOVED, self._removals[entry].fact)
        return None

    def _replacement(self, entry: Entry) -> str:
        """Say what replaces an entry. Return "" if nothing does."""
        later = self._successors.of(entry)
        if later:
            return f"it {in_words(later)}, so nobody is shown it"
        # One branch may have moved it, and so changed its id, while another replaced it.
        namesakes = self._successors.of_namesakes(entry)
        if not namesakes:
            return ""
        heirs = []
        for name in former_ids(self._project, [entry])[entry]:
            heirs += [heir for heir in namesakes.get(name, ()) if heir != entry]
        if not heirs:
            return ""
        return f"in the store that it came from, it {in_words(heirs)}; it is still shown"

    def _outdated(self, entry: Entry) -> EntryCandidate | None:
        """Propose an entry whose source has gone, moved or changed, or that names what is lost."""
        losses = self._drift[entry].sources
        gone = [loss.detail for loss in losses if not loss.moved_to]
        if gone and not self._was_kept(entry, Reason.SOURCE_GONE):
            return self._propose(entry, Reason.SOURCE_GONE, "; ".join(gone))
        moved = [loss for loss in losses if loss.moved_to]
        if moved and not self._was_kept(entry, Reason.SOURCE_MOVED):
            store, detail = Store.of(entry.file), "; ".join(loss.detail for loss in moved)
            paths = {one.citation: relative_to(self._project, store, one.moved_to) for one in moved}
            new_source = citations.repointed(entry.source, paths)
            return self._propose(entry, Reason.SOURCE_MOVED, detail, new_source)
        how = self._left_behind.get(entry)
        if how:
            return replace(self._propose(entry, Reason.OUTDATED, how.fact), outdated=how)
        if self._names_gone(entry):
            return self._propose(entry, Reason.NAME_GONE, detail="")
        return None

    def _names_gone(self, entry: Entry) -> list[str]:
        """List the names that it has lost. They are its own words, so a withheld entry has none."""
        names = self._drift[entry].names
        return names if names and not self._screen.hazards(entry) else []

    def _unused(self, entry: Entry) -> EntryCandidate | None:
        if self._was_kept(entry, Reason.UNUSED):
            return None
        activity, limit = self._activity, self._settings.stale_days
        written = activity.written(entry)
        if not written:
            return None
        looked_at = [written, *reviewed.days(entry).values(), *activity.days_shown(entry.id)]
        if (self._today - max(looked_at)).days <= limit:
            return None
        # An imported entry can bear a date from long before anyone here could use it.
        came = max(written, activity.arrived(entry) or written)
        if (self._today - came).days <= limit or not activity.could_show_use(entry):
            return None
        if activity.recent_commits(entry) or activity.has_a_name_in_use(entry):
            return None
        age = f"{(self._today - written).days} days old"
        if not entry.date:
            age += " by git"
        if (came - written).days > 1:
            age += f", in the store for {(self._today - came).days}"
        detail = (
            f"{age}; no commit in {RECENT_DAYS} days touches its keywords or files,"
            f" and this clone has not shown it in {limit}"
        )
        return self._propose(entry, Reason.UNUSED, detail)

    def _over_cap(
        self, document: Document, found: dict[Entry, EntryCandidate]
    ) -> dict[Entry, EntryCandidate]:
        """Propose the least used entries, until they and those `found` would make enough room."""
        leaving = [entry for entry, item in found.items() if item.reason not in _MENDABLE]
        excess = self._room.excess(edit.remove(document, leaving) if leaving else document)
        if excess <= 0:
            return {}
        uses = {}
        for entry in document.entries:
            if entry not in found and not self._room.is_claimed(entry):
                shown = len(self._activity.days_shown(entry.id))
                written = self._activity.written(entry) or self._today
                commits = self._activity.recent_commits(entry)
                uses[entry] = shown + commits, written, shown, commits
        fullness = f"the file has {document.line_count} of {self._settings.max_lines} lines"
        more = {}
        for entry in sorted(uses, key=lambda entry: uses[entry]):
            if excess > 0 and not self._was_kept(entry, Reason.OVER_CAP):
                excess -= entry.lines_taken
                _, _, shown, commits = uses[entry]
                use = f"in {count(commits, 'recent commit')}, shown {count(shown, 'time')} here"
                more[entry] = self._propose(entry, Reason.OVER_CAP, f"{fullness}; {use}")
        return more

    def _with_home(self, entry: Entry, item: EntryCandidate) -> EntryCandidate:
        """Offer a move for an entry that is only in the way, since that need not be lost."""
        is_in_the_way = item.reason in (Reason.UNUSED, Reason.OVER_CAP)
        if item.withheld or not is_in_the_way or self._successors.of(entry):
            return item
        return replace(item, move_to=self._room.home_for(entry))

    def _with_names(self, entry: Entry, item: EntryCandidate) -> EntryCandidate:
        """Add the names that keeping the entry would settle, whatever it is proposed for."""
        names = self._names_gone(entry)
        if not names:
            return item
        facts = [item.detail] if item.detail else []
        unsaid = [f"`{name}`" for name in names if not code.has(item.detail, name.rstrip("/"))]
        if unsaid:
            verb = "is" if len(unsaid) == 1 else "are"
            facts.append(f"{listed(unsaid)} {verb} no longer in the code")
        return replace(item, detail="; ".join(facts), names_gone=tuple(names))
