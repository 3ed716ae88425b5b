"""The names in an entry that the code once had, and has no more.

`recall` and `prune` compare with the commit that wrote each name, and `review` with a branch's
base. What cannot be checked is never gone.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from memkit.base.errors import GitFailed
from memkit.base.git import Git
from memkit.base.layout import Store
from memkit.drift import comparison, names
from memkit.drift.comparison import Gone
from memkit.drift.names import Name
from memkit.drift.trees import Trees
from memkit.guard.screen import redacted
from memkit.history import arrival
from memkit.ledger import reviewed
from memkit.ledger.entry import Entry
from memkit.store.cited_paths import as_stored, meanings
from memkit.store.project import Project

#: The names to check, by entry.
Watched = Mapping[Entry, list[Name]]
#: By commit, the latest first, the names to look for there.
_Baselines = dict[str, Watched]


def names_gone(project: Project, entries: Sequence[Entry]) -> dict[Entry, list[str]]:
    """List what the text of each entry names that the working tree has lost."""
    watched = {entry: names.in_text(entry) for entry in entries}
    found = find(working_tree(project), watched)
    return {entry: spelled(found[entry]) for entry in entries}


def settle(project: Project, old: Entry, new: Entry) -> tuple[Entry, list[str]]:
    """For an update: settle the names that `old` had lost and `new` keeps, and list them."""
    kept = {name.text for name in names.in_text(new)}
    gone = [name for name in names_gone(project, [old])[old] if name in kept]
    return reviewed.with_settled_names(new, gone), gone


def removed_between(
    project: Project, base: str, head: str, entries: Sequence[Entry]
) -> dict[Entry, list[str]]:
    """List what each entry names or cites that `base` has and `head` has not. Give full ids."""
    asked = _text_and_source(entries)
    try:
        return _removed(Trees(Git(project, may_fetch=True), head), {base: asked}, entries)
    except GitFailed:
        return {entry: [] for entry in entries}


def removed_on_the_way(
    project: Project, base: str, head: str, entries: Sequence[Entry]
) -> dict[Entry, list[str]]:
    """List the names that each entry gained after `base`, and the code lost before `head`."""
    if not entries:
        return {}
    try:
        trees = Trees(Git(project, may_fetch=True), head)
        way = trees.git.commits_beyond([head], [base]).keys() - {head}
        written = _when_written(trees, _text_and_source(entries))
        on_the_way = {commit: asked for commit, asked in written.items() if commit in way}
        return _removed(trees, on_the_way, entries)
    except GitFailed:
        return {entry: [] for entry in entries}


def working_tree(project: Project) -> Trees | None:
    """Read the code as it is on disk. Return None if there is no commit to compare it with."""
    try:
        head = project.git.commit() if project.in_git else None
        return Trees(project.git, head, with_uncommitted=True) if head else None
    except GitFailed:
        return None


def find(trees: Trees | None, watched: Watched) -> dict[Entry, Gone]:
    """Find what each entry has lost. It takes a few processes, however many entries there are."""
    nothing: dict[Entry, Gone] = {entry: {} for entry in watched}
    try:
        return since_written(trees, suspects(trees, watched)) if trees else nothing
    except GitFailed:
        return nothing


def suspects(trees: Trees, watched: Watched) -> dict[Entry, list[Name]]:
    """Take the first step of `find`: keep the names that the code does not have now."""
    every_name = set[Name]().union(*watched.values())
    missing = comparison.missing(trees, every_name, likely=_cited_files(watched))
    found = {}
    for entry in watched:
        found[entry] = [name for name in watched[entry] if name in missing]
    return found


def since_written(trees: Trees, absent: Watched) -> dict[Entry, Gone]:
    """Take the second step of `find`: keep the names that the code had when they were written."""
    had = _had(trees, _when_written(trees, absent))
    found = {}
    for entry in absent:
        found[entry] = {name: had[entry][name] for name in absent[entry] if name in had[entry]}
    return found


def spelled(gone: Iterable[Name]) -> list[str]:
    """Give each name once, in the first of its spellings. Leave out any that the guard flags."""
    found: dict[str, str] = {}
    for name in gone:
        if redacted(name.text) == name.text:
            found.setdefault(name.text.lower().rstrip("/"), name.text)
    return list(found.values())


def _text_and_source(entries: Sequence[Entry]) -> Watched:
    return {entry: names.in_text(entry) + names.in_source(entry) for entry in entries}


def _cited_files(entries: Iterable[Entry]) -> list[str]:
    found = []
    for entry in entries:
        store = Store.of(entry.file)
        for cited in as_stored(store, entry.source):
            found += [meaning.name for meaning in meanings(store, cited.path)]
    return found


def _when_written(trees: Trees, watched: Watched) -> _Baselines:
    """Date each name from the first version of its entry that had it, so an edit loses nothing."""
    entries = [entry for entry in watched if watched[entry]]
    if not entries:
        return {}
    history = arrival.follow(trees.git, trees.head, trees.committed, entries)
    found: dict[tuple[datetime, str], dict[Entry, list[Name]]] = defaultdict(dict)
    for entry in entries:
        undated = watched[entry]
        for version in history.since_arrival(entry):
            had = undated
            if version.entry.text != entry.text:
                had = [name for name in undated if names.is_in(version.entry, name)]
            if had:
                found[version.time, version.commit].setdefault(entry, []).extend(had)
            dated = set(had)
            undated = [name for name in undated if name not in dated]
    return {commit: found[time, commit] for time, commit in sorted(found, reverse=True)}


def _had(trees: Trees, baselines: _Baselines) -> dict[Entry, Gone]:
    """Find the names that each commit had in a file which has changed since."""
    asked = {commit: set[Name]().union(*baselines[commit].values()) for commit in baselines}
    losses = comparison.lost(trees, asked)
    found: dict[Entry, Gone] = defaultdict(dict)
    for commit, watched in baselines.items():
        lost = losses[commit]
        for entry in watched if lost else ():
            found[entry] |= {name: lost[name] for name in watched[entry] if name in lost}
    return found


def _removed(
    trees: Trees, baselines: _Baselines, entries: Sequence[Entry]
) -> dict[Entry, list[str]]:
    """Ask first what the changed files had. A branch touches few, so that is the quicker half."""
    had = _had(trees, baselines)
    doubted: Gone = {}
    for gone in had.values():
        doubted |= gone
    missing = comparison.missing(trees, doubted, likely=set[str]().union(*doubted.values()))
    found = {}
    for entry in entries:
        found[entry] = spelled(name for name in had[entry] if name in missing)
    return found
