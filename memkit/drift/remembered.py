"""What the entries that are being shown have lost, remembered until a commit could change it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import Store
from memkit.base.local import Cache
from memkit.base.text import checksum, decode_loosely, digest, listed
from memkit.guard.screen import Screened, redacted
from memkit.ledger.entry import Entry
from memkit.search.words import bare
from memkit.store.cited_paths import absent
from memkit.store.project import Project
from memkit.store.stores import is_large

if TYPE_CHECKING:
    from memkit.base.git import Git

#: Raise the number with any change to what counts as gone.
_VERSION = "drift 6"
#: Where an answer cannot be had in time, a commit is not asked about for ever.
_MOST_TRIES = 3
_MOST_SAID = 5
_MOST_FILES = 5
#: If more files have changed, looking through them is no quicker than working it all out again.
_MOST_CHANGED, _MOST_BYTES = 200, 2 * 1024 * 1024
_ONE_NAME = r"[\w@./\[\]-]+"


class Patience(NamedTuple):
    """How long a caller waits for an answer. Each kind has its own count of tries."""

    name: str
    seconds: float


HOOK = Patience("hook", 1.5)
COMMAND = Patience("command", 10)


class Losses(NamedTuple):
    #: What an entry's text names that the code had when it was written.
    names: tuple[str, ...]
    #: What its Source cites that the checkout lacks.
    sources: tuple[str, ...]


class _Loss(NamedTuple):
    kind: str
    name: str
    #: A few of the files that had it.
    files: list[str]
    is_cited: bool


class _CachedAnswer:
    """What is known of one entry at one commit. It is loaded from the cache, and saved there."""

    def __init__(self, cache: Cache, entry: Screened) -> None:
        self.entry = entry
        #: The checkout's `head_mark`, its commit, and a checksum of a shallow clone's edge.
        self.mark = self.head = self.depth = ""
        #: None until the work is done.
        self.losses: list[_Loss] | None = None
        #: The plain words of each name that was looked for.
        self.sought: list[list[str]] = []
        #: The names that the code lacks, kept so that a second try has less to do.
        self.suspects: list[str] | None = None
        #: The name of a `Patience`, once for each time that it ran out.
        self.tries: list[str] = []
        self._cache = cache
        # By id and not by text, so that an edit leaves no file behind.
        self._key = f"{entry.file}\n{entry.id}"
        self._digest = digest(entry.text)
        with suppress(ValueError, TypeError):
            about, when, losses, *rest = json.loads(cache.get(self._key) or b"")
            if about == self._digest:
                self.mark, self.head, self.depth = when
                self.losses = None if losses is None else [_Loss(*loss) for loss in losses]
                self.sought, self.suspects, self.tries = rest

    @property
    def names_nothing(self) -> bool:
        return self.losses == [] and not self.sought

    def is_wanted(self, patience: Patience) -> bool:
        has_tries_left = self.tries.count(patience.name) < _MOST_TRIES
        return bool(self.head) and self.losses is None and has_tries_left

    def forget(self) -> None:
        self.losses, self.suspects, self.tries = None, None, []

    def save(self) -> None:
        when = [self.mark, self.head, self.depth]
        row = [self._digest, when, self.losses, self.sought, self.suspects, self.tries]
        self._cache.put(self._key, json.dumps(row).encode())


def losses(
    project: Project, entries: Sequence[Screened], patience: Patience = COMMAND
) -> dict[Screened, Losses]:
    """Say what each entry has lost. Only an unmistakable path counts before it is committed."""
    known = _known(project, entries, patience)
    not_on_disk = absent(project, entries, may_walk=patience != HOOK and not is_large(project))
    found = {}
    for entry in entries:
        names = _names(known[entry])
        cited = [loss for loss in known[entry] if loss.is_cited and loss.name not in names]
        sources = [*not_on_disk[entry], *map(_as_cited, cited)]
        found[entry] = Losses(names=names, sources=tuple(dict.fromkeys(sources)))
    return found


def names_gone(project: Project, entries: Sequence[Screened]) -> dict[Screened, tuple[str, ...]]:
    known = _known(project, entries, COMMAND)
    return {entry: _names(known[entry]) for entry in entries}


def fact(names: Sequence[str]) -> str:
    """Say in one line that these names are gone. Return "" if there are none."""
    if not names:
        return ""
    said = [f"`{name}`" for name in names[:_MOST_SAID]]
    if len(names) > _MOST_SAID:
        said.append(f"{len(names) - _MOST_SAID} more")
    verb = "is" if len(names) == 1 else "are"
    return redacted(f"{listed(said)} {verb} no longer in the code")


def _names(found: list[_Loss]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(loss.name for loss in found if not loss.is_cited))


def _as_cited(loss: _Loss) -> str:
    return redacted(f"{loss.files[0]}#{loss.name}") if loss.kind == "symbol" else loss.name


def _known(
    project: Project, entries: Sequence[Screened], patience: Patience
) -> dict[Screened, list[_Loss]]:
    found: dict[Screened, list[_Loss]] = {entry: [] for entry in entries}
    ours = [entry for entry in entries if not Store.of(entry.file).read_only]
    if not ours or not project.in_git:
        return found
    with suppress(GitFailed):
        for answer in _answers(project, ours, patience):
            for loss in answer.losses or ():
                if _is_said_by(answer.entry, loss) and not _is_back(project, loss):
                    found[answer.entry].append(loss)
    return found


def _answers(project: Project, entries: list[Screened], patience: Patience) -> list[_CachedAnswer]:
    cache = Cache(project, "drift", _VERSION)
    answers = [_CachedAnswer(cache, entry) for entry in entries]
    mark = project.head_mark()
    behind = [answer for answer in answers if answer.mark != mark and not answer.names_nothing]
    if not behind and not any(answer.is_wanted(patience) for answer in answers):
        return answers
    git = project.git.within(patience.seconds)
    if behind:
        _move_to_head(git, behind, mark)
    wanted = [answer for answer in answers if answer.is_wanted(patience)]
    try:
        if wanted:
            _work_out(git, wanted[0].head, wanted)
    except (TimeoutError, GitFailed):
        for answer in wanted:
            answer.tries.append(patience.name)
    for answer in {*behind, *wanted}:
        answer.save()
    return answers


def _move_to_head(git: "Git", answers: list[_CachedAnswer], mark: str) -> None:
    """Keep an answer that nothing is lost, if no file that has since changed has its names."""
    head = git.checkout.git.commit() or ""
    # A shallow clone may fetch more of its history, and then know more.
    depth = checksum(" ".join(git.shallow_edge()))
    changed: dict[str, list[str] | None] = {}
    for answer in answers:
        if answer.depth != depth or not head or (answer.head != head and answer.losses != []):
            answer.forget()
        elif answer.head != head:
            if answer.head not in changed:
                changed[answer.head] = _changed_texts(git, answer.head, head)
            texts = changed[answer.head]
            if texts is None or any(_has_a_name(text, answer.sought) for text in texts):
                answer.forget()
        answer.mark, answer.head, answer.depth = mark, head, depth


def _changed_texts(git: "Git", old: str, new: str) -> list[str] | None:
    """Give the path and both versions of each changed file, in lower case. None is unknown."""
    from memkit.base.git import SUBMODULE  # noqa: PLC0415 - A known answer needs no git.

    try:
        after, before = git.differences([old, new, old])
        if len(after) > _MOST_CHANGED:
            return None
        blobs = {*after.values(), *before.values()} - {"", SUBMODULE}
        contents = [data for _, data in git.contents(sorted(blobs), _MOST_BYTES)]
    except (TimeoutError, GitFailed):
        return None
    if None in contents:  # A partial clone lacks it.
        return None
    texts = [decode_loosely(data or b"").replace("\0", "") for data in contents]
    return [text.lower() for text in (*after, *texts)]


def _has_a_name(text: str, sought: list[list[str]]) -> bool:
    return any(all(word in text for word in words) for words in sought)


def _work_out(git: "Git", head: str, answers: list[_CachedAnswer]) -> None:
    from memkit.drift import gone, names, trees  # noqa: PLC0415 - A known answer needs none of it.

    code = trees.Trees(git, head)
    watched: dict[Entry, list[names.Name]] = {}
    for answer in answers:
        candidates = names.in_text(answer.entry)
        for name in names.in_source(answer.entry):
            # `absent` sees these on disk, with no need of history.
            if not (name.kind == "path" and name.cited and name.cited.is_unmistakable):
                candidates.append(name)
        watched[answer.entry] = candidates
        answer.sought = [bare(name.text.rstrip("/").rpartition("/")[2]) for name in candidates]
    unsearched = [answer.entry for answer in answers if answer.suspects is None]
    suspects = gone.suspects(code, {entry: watched[entry] for entry in unsearched})
    for answer in answers:
        if answer.suspects is None:
            answer.suspects = [repr(name) for name in suspects[answer.entry]]
        else:
            lacking = set(answer.suspects)
            suspects[answer.entry] = [one for one in watched[answer.entry] if repr(one) in lacking]
    found = gone.since_written(code, suspects)
    for answer in answers:
        lost = found[answer.entry]
        in_text = gone.spelled(name for name in lost if not name.cited)
        answer.losses = []
        for name, files in lost.items():
            if name.cited or name.text in in_text:
                loss = _Loss(name.kind, name.text, files[:_MOST_FILES], is_cited=bool(name.cited))
                answer.losses.append(loss)


def _is_said_by(entry: Screened, loss: _Loss) -> bool:
    """Let through only the entry's own words, whatever the cache holds."""
    if not loss.files:
        return False
    text = entry.text.lower()
    if loss.kind == "symbol":
        file = loss.files[0]
        if not re.fullmatch(_ONE_NAME, file) or file.rpartition("/")[2].lower() not in text:
            return False
    return bool(re.fullmatch(_ONE_NAME, loss.name)) and loss.name.lower() in text


def _is_back(project: Project, loss: _Loss) -> bool:
    """Tell whether an uncommitted change has put it where it was."""
    for file in loss.files:
        is_inside = {"", ".."}.isdisjoint(file.split("/"))
        if is_inside and project.has(file):
            with suppress(Refused, ValueError, RecursionError):
                if loss.kind == "path" or _has(file, project.read(file) or b"", loss):
                    return True
    return False


def _has(file: str, data: bytes, loss: _Loss) -> bool:
    text = decode_loosely(data)
    may_be_an_anchor = loss.kind == "symbol" and "-" in loss.name
    if loss.name.lower() not in text.lower() and not may_be_an_anchor:
        return False
    from memkit.drift import code, manifests  # noqa: PLC0415 - It seldom comes to this.

    if loss.kind == "package":
        return manifests.spelling(loss.name) in manifests.packages(file, text)
    if loss.kind == "symbol":
        return code.has_symbol(file, text, loss.name)
    return code.has(code.without_comments(file, text), loss.name)
