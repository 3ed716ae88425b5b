"""Whether a trigger takes in so much that it says little, and what to tell its author."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from memkit.base import local
from memkit.base.errors import GitFailed
from memkit.base.layout import Store
from memkit.base.text import digest
from memkit.ledger import commands
from memkit.ledger.citations import citations, covers
from memkit.ledger.entry import Entry
from memkit.ledger.readings import Reading, doubtful_files, readings, remedies
from memkit.ledger.triggers import triggers
from memkit.search import words
from memkit.search.words import is_everyday
from memkit.store.project import Project
from memkit.store.stores import path_meant

if TYPE_CHECKING:
    from memkit.base.git import Git

#: A folder or a glob is broad if it has more than this many files, and this share of them all.
_SMALL_COUNT, _SMALL_SHARE = 10, 0.1
_SAMPLE = 500
#: A name in more files than this is everywhere, however large the repository.
_MOST_FILES = 50
_SECONDS_FOR_A_NAME = 1
#: How long a writer waits for git to count names and files, for each entry.
_SECONDS_FOR_AN_ENTRY = 0.5
_ADVICE = "name a command, an error, a name in the code or a file; `memkit recall --as` tries it"


def is_broad(project: Project, store: Store, pattern: str, *, may_walk: bool = True) -> bool:
    """Tell whether a folder or a glob takes in too many of the files in the store's package.

    Unless it `may_walk`, only the files that git tracks count.
    """
    if not pattern.strip("*/."):
        return True
    try:
        git, folder = project.git, store.package or "."
        names = []
        if project.in_git:
            names = git.visible(folder) if may_walk else git.tracked(f":(literal){folder}")
    except GitFailed:
        return True
    sample = names[:: len(names) // _SAMPLE + 1]
    share = sum(covers(pattern, name) for name in sample) / max(len(sample), 1)
    return share > _SMALL_SHARE and share * len(names) > _SMALL_COUNT


def is_everywhere(project: Project, name: str) -> bool:
    """Tell whether so many of the files in git hold a name that meeting it says nothing."""

    def ask() -> list[str]:
        git = project.git.within(_SECONDS_FOR_A_NAME)
        return ["yes"] if common_names(git, [name]) else []

    return project.in_git and bool(local.of_gits_index(project, f"common {digest(name)}", ask))


def common_names(git: "Git", names: Collection[str], commit: str = "") -> set[str]:
    """Find the names that stand all over a commit, or else the index."""
    try:
        holders = git.holding(names, commit)
        return {name for name, files in holders.items() if _are_many(git, len(files))}
    except (GitFailed, TimeoutError):  # Better a hint too many than a lesson missed.
        return set()


def _are_many(git: "Git", files: int) -> bool:
    if not _SMALL_COUNT < files <= _MOST_FILES:
        return files > _MOST_FILES
    return files > _SMALL_SHARE * len(git.tracked())


def read(project: Project, entries: Sequence[Entry]) -> dict[Entry, list[Reading]]:
    """Read each entry's triggers, knowing which of them are files of this repository."""
    doubtful = sorted({name for entry in entries for name in doubtful_files(entry)})
    files = {name for name in doubtful if project.has(name)}
    if doubtful and project.in_git:
        with suppress(GitFailed):
            files.update(map(posixpath.basename, project.git.ending_in(doubtful)))
    return {entry: readings(entry, files) for entry in entries}


def warnings(project: Project, items: Mapping[Entry, list[Reading]]) -> dict[Entry, list[str]]:
    """Tell an author what in each Apply when would bring the entry everywhere, or never."""
    names: set[str] = set()
    for item in chain.from_iterable(items.values()):
        if item.kind == "name":
            names.update(item.sought)
    git = project.git.within(_SECONDS_FOR_AN_ENTRY * len(items))
    common = common_names(git, names) if project.in_git else set()
    found = {}
    for entry in items:
        found[entry] = _on_wide_paths(project, entry)
        for item in items[entry]:
            found[entry] += _on_an_item(project, git, entry, item, common)
        found[entry] = list(dict.fromkeys(found[entry])) + _on_everyday_words(entry)
    return found


def _on_wide_paths(project: Project, entry: Entry) -> list[str]:
    store = Store.of(entry.file)
    found = []
    for cited in citations(entry.apply_when):
        meant = path_meant(project, store, cited.path) or ""
        is_wide = cited.is_glob or os.path.isdir(project.path(meant))
        if cited.path and is_wide and is_broad(project, store, cited.path):
            found.append(
                f"Apply when has {cited.written}, which is too broad to bring more than the title;"
                " for a rule that holds in all those files, use `Paths:` or --paths"
            )
    return found


def _on_an_item(
    project: Project, git: "Git", entry: Entry, item: Reading, common_names: set[str]
) -> list[str]:
    found = []
    for text in item.sought:
        if item.kind == "name" and text in common_names:
            cause = "it stands all over this repository, so hints pass over it; choose a rarer name"
        elif item.kind == "command" and not entry.paths and commands.is_routine(text):
            cause = "nearly all work runs it; add the flag or the argument that does the harm"
        elif item.kind == "path" and not entry.paths and _names_many(project, git, entry, text):
            cause = "files all over this repository have that name; give its folder too"
        else:
            continue
        found.append(f"Apply when has {text}, which is too broad: {cause}")
    if remedies(entry, item):
        found.append(
            f"Apply when has {item.text}, which is the lesson's own remedy, so using it brings"
            " no hint; name what someone types or sees before they know the lesson"
        )
    return found


def _names_many(project: Project, git: "Git", entry: Entry, path: str) -> bool:
    """Tell whether a path is only a file's name, and that of files all over the repository."""
    if not project.in_git or re.search(r"[/*]", path):
        return False
    if project.has(path_meant(project, Store.of(entry.file), path) or path):
        return False
    try:
        return _are_many(git, len(git.ending_in([path])))
    except (GitFailed, TimeoutError):
        return False


def _on_everyday_words(entry: Entry) -> list[str]:
    when = entry.apply_when
    if entry.paths or not re.search(r"\w\w|\*", when) or not all(map(_says_little, triggers(when))):
        return []
    return [f"Apply when has only everyday words, which are too broad to bring a hint; {_ADVICE}"]


def _says_little(trigger: str) -> bool:
    """Look for only everyday words. Two with no filler between can be a command: `make test`."""
    stems = words.keywords(trigger)
    is_spelled_out = len(stems) == len(trigger.split()) > 1 or any(c in trigger for c in "`/._-")
    is_spelled_out &= not trigger.lower().startswith(("any", "every", "always"))
    return all(map(is_everyday, stems)) and not is_spelled_out
