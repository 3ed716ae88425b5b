"""What an agent is told apart from entries. It is worded as facts, not orders."""

from collections.abc import Sequence
from datetime import date
from itertools import chain

from memkit.base import files, tracking
from memkit.base.checkout import MEMORY, SETTINGS, TASKS, stamp
from memkit.base.errors import Refused
from memkit.base.layout import KINDS, ROOT_NAME, Store, kind_of, store_folder, store_name
from memkit.base.settings import Settings
from memkit.base.text import checksum, count, fenced, listed, printable, quoted
from memkit.guard.screen import safe_message, shown_name
from memkit.hints import titles
from memkit.hooks.conversation import Conversation, Topic
from memkit.learning import outcomes, skill_reader
from memkit.search.rank import literal
from memkit.store import inbox, stores, usage
from memkit.store.index import Index, unpacked
from memkit.store.project import Project
from memkit.store.reader import Reader
from memkit.tasks.reader import TaskReader
from memkit.tasks.task import IN_PROGRESS

_MOST_TASKS, _MOST_FOLDERS = 5, 5
_LATER_TITLES = f"Team memory has more for this place. {titles.INTRODUCTION}"


class Briefing:
    def __init__(self, project: Project, conversation: Conversation, deadline: float) -> None:
        """At `deadline`, the stores that are not yet indexed are left for later."""
        self._deadline = deadline
        self._project = project
        self._conversation = conversation

    def greeting(self, folder: str, *, beside: str) -> str:
        """Say what the team keeps, with the titles that fit one reply along with `beside`."""
        project = self._project
        self._conversation.forget_old_ones()
        every_store = stores.known(project, [folder])
        nearest_first = sorted(every_store, key=lambda store: titles.distance(store, folder))
        index = Index(project, nearest_first, deadline=self._deadline)
        reader = Reader(project, every_store, every_store, index)
        opening = _on_memory(reader, index)
        others = [_on_drafts(project), _on_tasks(project), *_on_faults(project)]
        taken = titles.size("\n".join([opening, *others, beside]))
        listing = titles.at_the_start(
            reader, reader.search(), folder, reader.settings.greeting_chars - taken
        )
        if listing.places_left:
            self._conversation.add("listed", *listing.listed)
            self._conversation.add("unlisted", project.location, *listing.places_left)
        return "\n".join(part for part in (opening, listing.text, *others) if part)

    def later_titles(self, places: Sequence[str], *, beside: str) -> str:
        """List the titles of places that the work has reached, and that no list has had."""
        conversation, root = self._conversation, self._project.location
        known = set(conversation.shown())
        for row in conversation.since("compacted"):
            if row.fact == "listed":
                known.update(row.values)
        every_store = stores.known(self._project, places)
        chosen = [store for store in every_store if _may_hold(store, places)]
        reader = Reader(self._project, chosen, every_store)
        room = reader.settings.greeting_chars - titles.size(f"{_LATER_TITLES}\n{beside}")
        listing = titles.for_places(reader, places, known, room)
        conversation.add("listed", *listing.listed)
        unlisted = set(conversation.places_unlisted(root)).difference(places)
        if listing.listed:  # Otherwise nothing fits, and trying again would be in vain.
            unlisted.update(listing.places_left)
        conversation.add("unlisted", root, *sorted(unlisted))
        return f"{_LATER_TITLES}\n{listing.text}" if listing.listed else ""

    def skills_for(self, prompt: str) -> list[Topic]:
        offers = skill_reader.for_problem(Reader(self._project, ()), literal(prompt))
        return [Topic("skill", offer.skill.name) for offer in offers]

    def skill_offer(self, name: str) -> str:
        skill = skill_reader.show(Reader(self._project, ()), name)
        usage.record(self._project, [name])
        health = outcomes.health(self._project, skill)
        return (
            f"The team's skill {name} ({health}) matches this request."
            f" Its {count(len(skill.steps), 'step')} can be read with"
            f" `memkit skill show {quoted(name)}`."
        )

    def begin(self, folder: str) -> None:
        """Record how the files stand, since what is uncommitted now is not this conversation's."""
        marks = _marks(self._project, folder)
        self._conversation.add("began", *chain.from_iterable(map(dict.values, marks.values())))

    def reminder(self, folder: str) -> str:
        """Say which folders have gained uncommitted changes in this conversation, if any have."""
        project = self._project
        earlier = set(chain.from_iterable(self._conversation.values("began")))
        touched = {}
        for name, marks in _marks(project, folder).items() if project.in_git else ():
            if not earlier.issuperset(marks.values()):
                touched[name] = marks
        folders = set()
        for name in (
            project.git.changed(*(f":(literal){one}" for one in touched)) if touched else ()
        ):
            home = store_folder(name) or TASKS
            marks = touched.get(home, {})
            # A file that has gone shows only in the mark of its folder.
            if marks and marks.get(name, marks[home]) not in earlier:
                folders.add(shown_name(home))
        if not folders:
            return ""
        named = listed(sorted(folders)[:_MOST_FOLDERS])
        return (
            f"there are uncommitted changes in {named}, which teammates do not have."
            " They belong with this work's commit, or in your report to the user."
        )


def _on_drafts(project: Project) -> str:
    inbox.move_from_local(project)
    number = len(inbox.waiting_ids(project))
    if not number:
        return ""
    return (
        f"A full file left {count(number, 'note')} waiting in `memkit proposals`, where recall"
        " does not look. A person can make room with `memkit prune`."
    )


def _on_faults(project: Project) -> list[str]:
    """Name what would otherwise leave the hooks silent with no sign of why."""
    faults = tracking.hidden_warnings(project)
    try:
        Settings.parse(project.read(SETTINGS))
    except Refused as error:
        faults.append(f"{error}. Until then, some of its rules for tool calls may be off")
    return [f"memkit: {safe_message(fault)}." for fault in faults]


def _on_tasks(project: Project) -> str:
    if not project.has(TASKS):
        return ""
    tasks, today = TaskReader(project), date.today()
    pressing = tasks.select(lambda task: task.is_due(today) or task.status == IN_PROGRESS)
    if not pressing:
        ready = tasks.count_ready()
        return f"`memkit task ready` lists {count(ready, 'task')} to start." if ready else ""
    rows = []
    for task in sorted(pressing, key=lambda t: not t.is_due(today))[:_MOST_TASKS]:
        due = f", due {task.due}" if task.is_due(today) else ""
        holder = f" by {task.holder[:100]}" if task.holder else ""
        rows.append(f"{task.id} {task.status}{holder}{due}: {task.title[:100]}")
    summary = f"{count(len(pressing), 'task')} due or in progress, as data; see `memkit task list`."
    return summary + "\n" + fenced(printable("\n".join(rows)), "memkit")


def _may_hold(store: Store, places: Sequence[str]) -> bool:
    """Tell whether a store is a place, or could have an entry whose `Paths:` has one."""
    return store.read_only or any(store.spans(f"{place.rstrip('/')}/") for place in places)


def _on_memory(reader: Reader, index: Index) -> str:
    sizes = {}
    for name in chain.from_iterable(store.files for store in reader.stores):
        if name in index.unfinished or Store.of(name).read_only:
            sizes[name] = len(reader.document(name).entries)
        elif name in index.files:
            sizes[name] = len(unpacked(index.files[name].entries))
    counts = dict.fromkeys(KINDS, 0)
    for name, size in sizes.items():
        counts[kind_of(name)] += size
    if not any(counts.values()):
        return ""
    held = listed([count(number, kind.removesuffix("s")) for kind, number in counts.items()])
    names = {store_name(name) for name, size in sizes.items() if size}
    place = MEMORY if names == {ROOT_NAME} else count(len(names), "store")
    nearest = " It writes to the nearest store above the current folder, or to `--store DIR`."
    return (
        f"This repository keeps team memory with memkit: {held} in {place}.\n"
        "`memkit recall WORDS` searches it, and `memkit recall --file PATH` finds what applies to"
        " a file. `memkit note` adds a lesson that the code and the log cannot tell."
        f"{nearest if any(store.package for store in reader.stores) else ''}\n"
        f"{titles.INTRODUCTION}"
    )


def _marks(project: Project, standing_in: str) -> dict[str, dict[str, str]]:
    """For each store and for the tasks: a mark of each file's state, and of the folder's list."""
    folders = [
        store.folder for store in stores.known(project, [standing_in]) if not store.read_only
    ]
    found = {}
    for folder in (*folders, TASKS):
        names = [f"{folder}/{name}" for name in files.names_in(project, folder)]
        marks = {name: checksum(name + stamp(project.os_path(name))) for name in names}
        found[folder] = marks | {folder: checksum(" ".join([folder, *names]))}
    return found
