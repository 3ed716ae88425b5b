"""Calling git. Each method of `Git` asks it one question."""

import io
import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise, product
from typing import IO, TYPE_CHECKING, NamedTuple

from memkit.base import files, processes
from memkit.base.checkout import MEMORY, SHARED, Checkout, from_os, text_of
from memkit.base.errors import GitFailed
from memkit.base.layout import EVERYWHERE, home_of
from memkit.base.processes import Finished
from memkit.base.text import one_line

if TYPE_CHECKING:
    from pathlib import Path

#: What stands for a blob's id where a path is a submodule.
SUBMODULE = "submodule"

#: The settings keep a user's own from changing what we parse.
_GIT = """git
    -c color.ui=false
    -c core.quotePath=false
    -c i18n.logOutputEncoding=UTF-8
    -c log.follow=false
    -c log.showRoot=true
    -c log.showSignature=false
    -c submodule.recurse=false""".split()
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
    # Some editors start git with one of these, and its hooks inherit it.
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}
#: Keeps a partial clone off the network. An older git knows only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}

_OUTSIDE_MEMORY = (".", *(f":(exclude){pattern}" for pattern in EVERYWHERE))
_MEMORY_FILES = (f"{MEMORY}/*.md", f"*/{MEMORY}/*.md", f"{SHARED}/*.md")
_EVERY_PATH = ("--no-renames", "--ignore-submodules=none")
_ONLY_RENAMES = ("--find-renames", "--diff-filter=R")
_SUBMODULE_MODE = "160000"
_CO_AUTHORS = "%(trailers:key=Co-authored-by,valueonly,unfold)"
_LOG_COLUMNS = ("%H %P", "%at", "%ct", "%aN", "%s", _CO_AUTHORS)


class Stored(NamedTuple):
    """A path in the index or in a commit."""

    name: str
    mode: str
    id: str
    is_unmerged: bool = False

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class PathChange(NamedTuple):
    """A path in a commit, and in each of its parents. None where it is absent."""

    after: Stored | None
    before: list[Stored | None]

    @property
    def name(self) -> str:
        """Give the path. That of a renamed file is its new one."""
        return next(stored.name for stored in (self.after, *self.before) if stored)


class FileDiff(NamedTuple):
    """The lines of text that a change adds to one file, and those that it removes."""

    #: The change's last commit.
    commit: str
    name: str
    #: By line number.
    added: dict[int, str]
    removed: list[str]


class CodeCommit(NamedTuple):
    message: str
    #: What it changed, apart from memory.
    paths: list[str]


class MemoryCommit(NamedTuple):
    """A commit that changed memory. Its texts have not been through the guard."""

    id: str
    #: The nearest ancestors that changed memory.
    parents: list[str]
    authored: datetime
    committed: datetime
    author: str
    subject: str
    #: From `Co-authored-by` lines, which a squash merge writes.
    co_authors: list[str]
    #: The blob of each of the stores' files.
    files: dict[str, str]


class PastPaths(NamedTuple):
    #: Every path that a commit has added or removed.
    files: set[str]
    #: By path, the latest commit that removed that file, or a file in that folder.
    last_removals: dict[str, str]


class Git:
    """Where a method takes `paths`, it means what lies at or under them. None is memkit's files."""

    def __init__(
        self, checkout: Checkout, *, may_fetch: bool = False, deadline: float | None = None
    ) -> None:
        """`may_fetch` lets git download what a partial clone has left on its remote.

        Once `time.monotonic` passes `deadline`, a question raises TimeoutError.
        """
        self.checkout = checkout
        self.deadline = deadline
        self.may_fetch = may_fetch

    def within(self, seconds: float) -> "Git":
        """Give a `Git` whose questions raise TimeoutError once so much time has passed."""
        return Git(self.checkout, may_fetch=self.may_fetch, deadline=time.monotonic() + seconds)

    # The clone and its settings

    def setting(self, key: str) -> str:
        return self.text("config", "--get", key, ok=(0, 1))

    def configure(self, key: str, value: str) -> None:
        """Set one of the clone's own settings, or remove it if `value` is empty."""
        if value:
            self.run("config", "--local", "--replace-all", key, value)
        else:
            self.run("config", "--local", "--unset-all", key, ok=(0, 5))  # 5: it was not set.

    def hooks_folder(self) -> "Path":
        """Find where git looks for hooks: `core.hooksPath`, or the folder that worktrees share."""
        folder = self.checkout.path(self.text("rev-parse", "--git-path", "hooks"))
        return self.checkout.path(from_os(os.path.realpath(folder)))

    def worktrees(self) -> "list[Path]":
        roots = []
        for row in self.text("worktree", "list", "--porcelain").split("\n"):
            if row.startswith("worktree "):
                roots.append(self.checkout.path(row.removeprefix("worktree ")))
        return roots

    def remote_urls(self) -> list[str]:
        """List the addresses that the remotes fetch from and push to."""
        rows = self.text("remote", "--verbose").splitlines()
        return [row.partition("\t")[2].rpartition(" (")[0] for row in rows]

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def shallow_edge(self) -> list[str]:
        """List the oldest commits that a shallow clone fetched. Git has no command for this."""
        return text_of(os.path.join(self.checkout.common_git_folder(), "shallow")).split()

    @cached_property
    def is_partial(self) -> bool:
        keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return bool(self.text("config", "--get-regexp", keys, ok=(0, 1)))

    # Branches and commits

    def commit(self, revision: str = "HEAD") -> str | None:
        """Give the id of the commit that `revision` names here, if any."""
        arguments = ("--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self.text("rev-parse", *arguments, ok=(0, 1)) or None

    def commits_among(self, ids: Iterable[str]) -> list[str]:
        """Return the commits that these ids name here. Ids of anything else are left out."""
        questions = _rows(f"{name}^{{commit}}" for name in dict.fromkeys(ids))
        rows = self.text("cat-file", "--batch-check=%(objectname)", stdin=questions).splitlines()
        return [row for row in rows if not row.endswith(" missing")]

    def parents(self, commit: str) -> list[str]:
        return self.text("rev-parse", f"{commit}^@").split()

    def next_parents(self) -> list[str]:
        """List the parents that a commit would have now."""
        # Before the pre-merge-commit hook, git has named the other heads only in the environment.
        merging = [key.removeprefix("GITHEAD_") for key in os.environ if key.startswith("GITHEAD_")]
        parents = []
        for revision in ("HEAD", "MERGE_HEAD", *merging):
            commit = self.commit(revision)
            if commit and commit not in parents:
                parents.append(commit)
        return parents

    def branch(self) -> str:
        """Name the current branch. Return "" on a detached HEAD."""
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1))

    def default_branch(self) -> str | None:
        """Find the branch that a remote's HEAD names, or else one with a name usual for it."""
        form = "--format=%(refname:lstrip=2) %(symref:lstrip=2)"
        targets = {}
        for row in self.text("for-each-ref", form, "refs/heads", "refs/remotes").splitlines():
            columns = row.split()
            targets[columns[0]] = columns[-1]
        prefixes = [f"{remote}/" for remote in ("origin", *self.text("remote").split())]
        rarer = (self.setting("init.defaultBranch"), "trunk", "develop")
        for names in (("HEAD",), ("main", "master"), rarer):
            for prefix, name in product([*prefixes, ""], names):
                if prefix + name in targets:
                    return targets[prefix + name]
        return None

    def remote_tips(self, *, lacking: str | None = None) -> list[str]:
        """List where the remote-tracking branches stand: all, or those `lacking` a commit."""
        options = [f"--no-contains={lacking}"] if lacking else []
        return self.text("for-each-ref", "--format=%(objectname)", *options, "refs/remotes").split()

    def rebases(self, most: int) -> list[tuple[str, str, date]]:
        """List this branch's latest rebases: its tip before and after, and the old tip's day."""
        branch = self.branch()
        if not branch:
            return []
        reflog = self.text("log", "-g", "--format=%H %at %gs", f"refs/heads/{branch}", "--")
        rows = [row.split(" ", 2) for row in reflog.splitlines()]
        found = []
        for (new, _, action), (old, authored, _) in pairwise(rows):
            if "(finish): " in action:
                found.append((old, new, _local_time(authored).date()))
        return found[:most]

    # Another repository. These need `may_fetch`.

    def tips_at(self, url: str) -> list[str]:
        """Ask the repository at `url` where its branches and tags stand."""
        setting, address = _verbatim(url)
        tips = {}
        for row in self.text("-c", setting, "ls-remote", "--heads", "--tags", address).splitlines():
            tip, name = row.split("\t")
            # An annotated tag has a second row, with the id of what it points to.
            tips[name.removesuffix("^{}")] = tip
        return list(tips.values())

    def download(self, url: str, ids: Iterable[str]) -> None:
        """Fetch these commits with their history, and change no ref."""
        setting, address = _verbatim(url)
        quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
        self.run("-c", setting, "fetch", *quietly, "--stdin", address, stdin=_rows(ids))

    # The index

    def index(self, paths: list[str] | None = None) -> list[Stored]:
        rows = self._records("ls-files", "-z", "--stage", "--", *_pathspecs(paths))
        return [Stored(name, mode, blob, stage != "0") for (mode, blob, stage), name in rows]

    def tracked(self, *patterns: str) -> list[str]:
        return self._items("ls-files", "-z", "--", *patterns)

    def unmerged(self) -> list[str]:
        return [item.name for item in self.index() if item.is_unmerged]

    def hidden(self, paths: list[str] | None = None) -> list[str]:
        """List the files with the skip-worktree bit, which a sparse checkout sets."""
        rows = self._items("ls-files", "-z", "-t", "--", *_pathspecs(paths))
        return [row[2:] for row in rows if row[0] == "S"]

    def elsewhere(self) -> set[str]:
        """List the paths whose contents are not in this checkout: submodules and sparse files."""
        rows = self._records("ls-files", "-z", "-t", "--stage")
        return {name for (tag, mode, _, _), name in rows if tag == "S" or mode == _SUBMODULE_MODE}

    def staged(self) -> list[str]:
        """List every file with a staged change, even before the first commit."""
        return self._items("diff", "--cached", "--name-only", "-z")

    def staged_changes(self) -> list[str] | None:
        """List memkit's files in which the index differs from HEAD. Return None with no HEAD."""
        options = ("--cached", "-z", "--name-only", *_EVERY_PATH)
        try:
            return self._items("diff-index", *options, "HEAD", "--", *EVERYWHERE)
        except GitFailed:
            return None

    def stage(self, names: Sequence[str]) -> None:
        """Add these files to the index, as they stand in the working tree."""
        # git refuses a path outside a sparse checkout, and has `--sparse` only since 2.34.
        if names:
            self.run("-c", "core.sparseCheckout=false", "add", "--", *_pathspecs(names))

    # The working tree

    def visible(self, folder: str | None = None) -> list[str]:
        """List the files that git has or would add, in `folder` or else in any store."""
        return self._visible(_pathspecs([folder] if folder else None))

    def ending_in(self, tails: Iterable[str]) -> list[str]:
        """List the files in any folder, tracked or not, whose path ends in one of `tails`."""
        return self._visible([f"*/{tail}" for tail in tails])

    def _visible(self, pathspecs: Sequence[str]) -> list[str]:
        options = ("-z", "--cached", "--others", "--exclude-standard")
        return self._items("ls-files", *options, "--", *pathspecs)

    def changed(self, *folders: str) -> list[str]:
        """List staged, unstaged and untracked paths. A rename gives both of its names."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return [row[3:] for row in self._items("status", *options, "--", *folders)]

    def uncommitted_renames(self) -> dict[str, str]:
        """Map old names to new."""
        diffs = self._diffs("diff-index", *_ONLY_RENAMES, "HEAD", "--")
        return _new_names(diffs[0][1]) if diffs else {}

    def ignored(self, names: Iterable[str], *, by_rules_alone: bool = False) -> set[str]:
        """Find those of `names` that git would not commit. A tracked file is never ignored.

        `by_rules_alone` counts tracked files too, which spares git the reading of its index.
        """
        options = ["--no-index"] if by_rules_alone else []
        stdin = _rows((f"./{name}" for name in names), end="\0")
        found = self._items("check-ignore", "-z", "--stdin", *options, stdin=stdin, ok=(0, 1))
        return {name.removeprefix("./") for name in found}

    def attributes(self, attribute: str, names: Iterable[str]) -> list[str]:
        """Give the value that a git attribute has for each of the files."""
        triples = self.text("check-attr", "-z", "--stdin", attribute, stdin=_rows(names, end="\0"))
        return triples.split("\0")[2::3]

    def mentioned(self, words: Collection[str], *, in_index: bool = False) -> set[str]:
        """Find those of `words` that any file holds, apart from memory."""
        where = "--cached" if in_index else "--untracked"
        search = (where, "--text", "--extended-regexp", "--word-regexp", "-f", "-")
        form = ("--only-matching", "-h", "--no-line-number", "--no-column", "--no-color")
        pattern = _rows(["|".join(words)])
        found = self.text("grep", *search, *form, "--", *_OUTSIDE_MEMORY, stdin=pattern, ok=(0, 1))
        return set(words).intersection(found.split())

    def holding(self, words: Collection[str], commit: str = "") -> dict[str, set[str]]:
        """List the text files of a commit or the index that hold each word, apart from memory."""
        open_ended = {word for word in words if word.endswith("(") or word.startswith((".", "@"))}
        options = "-z -o -I -F --no-color --no-line-number --no-column".split()
        found: dict[str, set[str]] = {word: set() for word in words}
        for group, flags in ((open_ended, []), (set(words) - open_ended, ["--word-regexp"])):
            if group:
                search = (*options, *flags, "-f", "-", commit or "--cached", "--", *_OUTSIDE_MEMORY)
                rows = self.text("grep", *search, stdin=_rows(group), ok=(0, 1))
                for file, word in re.findall(r"([^\0]+)\0(.*)\n?", rows):
                    found[word].add(file)
        return found

    def line_dates(self, name: str) -> list[date]:
        """Say when each line of a working file was written. Return nothing if git cannot say."""
        # `blame.ignoreRevsFile` is often set globally, and blame fails if the file is absent.
        options = ("-w", "-M", "--line-porcelain", "--no-ignore-revs-file")
        try:
            rows = self.text("blame", *options, "--", name).split("\n")
        except GitFailed:
            return []
        times = [row.split()[1] for row in rows if row.startswith("author-time ")]
        return [_local_time(seconds).date() for seconds in times]

    def merge_lines(self, base: str, ours: str, theirs: str) -> str | None:
        """Run git's own text merge. Return None if it conflicts."""
        import tempfile  # noqa: PLC0415 - it loads random and shutil, which a hook does without

        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for name, text in {"ours": ours, "base": base, "theirs": theirs}.items():
                files.replace_scratch(os.path.join(folder, name), text.encode())
                paths.append(os.path.join(folder, name))
            done = self.run("merge-file", "-p", *paths, ok=range(128))
        return None if done.code else done.output.decode()

    # What a commit holds

    def tree(self, commit: str, paths: list[str] | None = None) -> list[Stored]:
        if paths is not None:
            rows = self._records("ls-tree", "-r", "-z", commit, "--", *_pathspecs(paths))
            return [Stored(name, mode, blob) for (mode, _, blob), name in rows]
        # `ls-tree` takes no patterns, but a comparison with nothing does.
        nothing = self.text("hash-object", "-t", "tree", "--stdin")
        diffs = self._diffs("diff-tree", *_EVERY_PATH, nothing, commit, "--", *EVERYWHERE)
        return [change.after for change in diffs[0][1] if change.after] if diffs else []

    def listing(self, commit: str) -> dict[str, str]:
        """Map every file of a commit to its blob."""
        blobs = {}
        for (mode, _, blob), name in self._records("ls-tree", "-r", "-z", commit):
            blobs[name] = SUBMODULE if mode == _SUBMODULE_MODE else blob
        return blobs

    def blob(self, revision: str, name: str) -> bytes | None:
        """Read a file at a revision, or at a stage of the index such as `:2`."""
        done = self.run("cat-file", "blob", f"{revision}:{name}", ok=(0, 128))
        return done.output if done.code == 0 else None

    def blobs(self, ids: Sequence[str], limit: int) -> dict[str, bytes | None]:
        """Read all of these blobs, or fail. One of more than `limit` bytes is None, and unread."""
        if not ids:
            return {}
        if self.may_fetch and self.is_partial:
            self._fetch_blobs(ids)
        wanted = []
        for row in self.text("cat-file", "--batch-check", "--buffer", stdin=_rows(ids)).split("\n"):
            name, *_, size = row.split()
            if size == "missing":
                raise GitFailed("this partial clone lacks some of memkit's files; fetch them")
            if int(size) <= limit:
                wanted.append(name)
        output = io.BytesIO(self.run("cat-file", "--batch", "--buffer", stdin=_rows(wanted)).output)
        return dict.fromkeys(ids) | {name: _next_blob(output, limit) for name in wanted}

    def contents(self, ids: Sequence[str], limit: int) -> Iterator[tuple[str, bytes | None]]:
        """Yield blobs in order while git reads on, for a reader that may stop early.

        One that a partial clone lacks is None, and one of more than `limit` bytes is empty.
        """
        if not ids:
            return
        here = self._at_hand(ids) if self.is_partial else set(ids)
        asked = _rows(name for name in ids if name in here)
        with self._piped("cat-file", "--batch", "--buffer", stdin=asked) as output:
            for name in ids:
                data = _next_blob(output, limit) if name in here else None
                if self.deadline and time.monotonic() > self.deadline:
                    raise TimeoutError
                yield name, data

    def _at_hand(self, ids: Sequence[str]) -> set[str]:
        """Find the blobs that a partial clone can give. `cat-file` would stop at any other."""
        listing = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        here = set(self.text("cat-file", *listing).split())
        lacking = set(ids) - here
        if lacking and self.may_fetch:
            self._fetch_blobs(lacking)
            return set(ids)
        return here

    def _fetch_blobs(self, ids: Iterable[str]) -> None:
        """Have git pack them, for which it fetches in one request. `cat-file` would make many."""
        self.run("pack-objects", "--stdout", "--window=0", stdin=_rows(ids))

    # The graph of commits

    def merge_base(self, one: str, *others: str) -> str | None:
        return self.text("merge-base", one, *others, ok=(0, 1)) or None

    def commits_beyond(self, tips: Iterable[str], known: Iterable[str]) -> dict[str, list[str]]:
        """Map each commit that `tips` reach, and `known` does not, to its parents."""
        revisions = _revisions(tips, known)
        rows = self.text("rev-list", "--parents", "--stdin", stdin=revisions).splitlines()
        return {commit: parents for commit, *parents in map(str.split, rows)}

    def has_more_commits(self, most: int, tips: Iterable[str], known: Iterable[str]) -> bool:
        """Tell whether `tips` reach more than `most` commits that `known` does not."""
        options = (f"--skip={most}", "--max-count=1", "--stdin")
        return bool(self.text("rev-list", *options, stdin=_revisions(tips, known)))

    def has_commit_before(self, day: date) -> bool:
        return bool(self.text("rev-list", "-1", f"--before={day}", "HEAD", "--"))

    def reaches_shallow_edge(self, tip: str, known: Sequence[str]) -> bool:
        roots = ("rev-list", "--max-parents=0", tip, "--not", *known, "--")
        return self.is_shallow() and bool(self.text(*roots))

    def forks(self, tip: str, known: Iterable[str]) -> list[str]:
        """Find the newest commits that both `tip` and one of `known` reach."""
        new = self.commits_beyond([tip], known)
        if not new:
            return [tip]
        edge = set[str]().union(*new.values()) - new.keys()
        return self.text("merge-base", "--independent", *sorted(edge)).split() if edge else []

    def last_change(self, name: str) -> str:
        """Give the id of the commit that last changed a file."""
        return self.text("rev-list", "-1", "HEAD", "--", f":(literal){name}")

    def first_with(self, text: str, name: str) -> str:
        """Give the id of the commit that brought `text` into a file, or "" if none did."""
        found = self.text("log", "--format=%H", f"-S{text}", "HEAD", "--", f":(literal){name}")
        return found.rpartition("\n")[2]

    def commits_touching(
        self, paths: list[str] | None, tip: str, known: Sequence[str]
    ) -> list[list[str]]:
        """List each commit's id and then its parents', oldest first. Side branches count too."""
        options = ("--format=%H %P", "--full-history", "--topo-order", "--reverse")
        rows = self.text("log", *options, tip, "--not", *known, "--", *_pathspecs(paths))
        return [row.split() for row in rows.splitlines()]

    def commits_since(self, day: date) -> list[CodeCommit]:
        """List recent commits on any branch, apart from those that changed only memory."""
        options = ("-z", "--name-only", "--no-renames", "--format=%x01%B", f"--since={day}")
        branches = ("HEAD", "--branches", "--remotes")
        commits = []
        for record in self.text("log", *options, *branches, "--").split("\x01")[1:]:
            message, *names = record.split("\0")
            names = [name.lstrip("\n") for name in names if name.strip()]
            paths = [name for name in names if not home_of(name)]
            if paths or not names:
                commits.append(CodeCommit(message, paths))
        return commits

    def memory_commits(
        self, tips: Sequence[str], only: Sequence[str] | None = None
    ) -> list[MemoryCommit]:
        """List the commits that changed memory, oldest first.

        A merge is left out if it only passes on what one side had. With `only`, git looks at just
        those files, and skips the other side of such a merge, which is several times quicker.
        """
        if not tips:
            return []
        scope = _MEMORY_FILES if only is None else _pathspecs(only)
        graph = ["--parents", "--date-order", "--reverse"]
        if only is None:
            graph += ["--full-history", "--simplify-merges"]
        form = ("-z", "--no-notes", f"--format={'%x00'.join(_LOG_COLUMNS)}")
        asked = _rows([*tips, "--", *scope])
        columns = self.text("log", "--stdin", *graph, *form, stdin=asked).split("\0")
        commits = {}
        for start in range(0, len(columns) - 1, len(_LOG_COLUMNS)):
            commit = _memory_commit(columns[start : start + len(_LOG_COLUMNS)])
            commits[commit.id] = commit
        self._fill_in_files(commits, only)
        return list(commits.values())

    def _fill_in_files(self, commits: dict[str, MemoryCommit], only: Sequence[str] | None) -> None:
        """Give each commit the files of its first parent, with its own changes."""
        pairs = _rows(" ".join([commit.id, *commit.parents[:1]]) for commit in commits.values())
        # `diff-tree` takes paths only as arguments, and thousands would not fit.
        scope = _MEMORY_FILES if only is None or len(only) > 100 else _pathspecs(only)
        options = ("--stdin", "-m", "--root", "--no-renames", "--", *scope)
        changes = dict(self._diffs("diff-tree", *options, stdin=pairs))
        wanted = set(only or ())
        for commit in commits.values():
            if commit.parents:
                commit.files.update(commits[commit.parents[0]].files)
            for change in changes.get(commit.id, ()):
                if change.after and change.after.is_file and (not only or change.name in wanted):
                    commit.files[change.name] = change.after.id
                else:
                    commit.files.pop(change.name, None)

    # What commits changed

    def changed_between(self, old: str, new: str) -> list[str]:
        return self._items("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--")

    def file_diffs(self, changes: Sequence[tuple[str, str]]) -> Iterator[FileDiff]:
        """Yield what each pair of an old and a new commit does to each text file, but memory's."""
        form = ("--patch", "--unified=0", "--inter-hunk-context=0", "--no-prefix", "--no-color")
        marks = ("--output-indicator-new=>", "--output-indicator-old=<")
        plain = ("--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules")
        asked = ("--stdin", "--root", "-r", *form, *marks, *plain, "--", *_OUTSIDE_MEMORY)
        pairs = _rows(f"{new} {old}".rstrip() for old, new in changes)
        with self._piped("diff-tree", *asked, stdin=pairs) as output:
            yield from _file_diffs(output)

    def latest_commits(self, most: int) -> list[tuple[str, str, str]]:
        """List this branch's last commits, each with its first parent and its subject."""
        form = ("--first-parent", "--no-notes", f"--max-count={most}", "--format=%H%x00%P%x00%s")
        found = []
        for row in self.text("log", *form, "HEAD", "--").split("\n"):
            commit, parents, subject = row.split("\0", 2)
            found.append((commit, parents.partition(" ")[0], subject))
        return found

    def changes(self, commits: Iterable[str]) -> dict[str, list[PathChange]]:
        """Map commits to those of memkit's files in which they differ from every parent."""
        options = ("--stdin", "-c", "--root", *_EVERY_PATH, "--", *EVERYWHERE)
        diffs = self._diffs("diff-tree", *options, stdin=_rows(commits))
        return {commit: changes for commit, changes in diffs if changes}

    def renames(self, commits: Iterable[str]) -> dict[str, dict[str, str]]:
        """Map old names to new, by commit."""
        diffs = self._diffs("diff-tree", "--stdin", *_ONLY_RENAMES, stdin=_rows(commits))
        return {commit: _new_names(changes) for commit, changes in diffs}

    def differences(self, commits: Sequence[str]) -> list[dict[str, str]]:
        """Compare each commit with the one before it in the list.

        Give its blob for each file that differs, or "" if it lacks the file.
        """
        pairs = _rows(f"{commit} {previous}" for previous, commit in pairwise(commits))
        found = []
        for _, changes in self._diffs(
            "diff-tree", "--stdin", "--always", *_EVERY_PATH, stdin=pairs
        ):
            found.append({change.name: _blob_id(change.after) for change in changes})
        return found

    def paths_in_history(self, revision: str) -> set[str]:
        return self.past_paths(revision).files

    def past_paths(self, revision: str) -> PastPaths:
        """Walk once over the commits that `revision` reaches."""
        options = ("--format=%H", "--no-renames", "--diff-filter=AD")
        past = PastPaths(set(), {})
        for commit, changes in self._diffs("log", *options, revision, "--"):
            for change in changes:
                path = change.name
                past.files.add(path)
                while not change.after and path and path not in past.last_removals:
                    past.last_removals[path] = commit
                    path = path.rpartition("/")[0]
        return past

    def once_mentioned(self, words: Collection[str]) -> set[str]:
        """Find those of `words` that any file has held at some time, apart from memory."""
        unseen = set(words)
        for _, row in self._changed_rows(words, ["HEAD"], _OUTSIDE_MEMORY):
            unseen -= {word for word in unseen if word in row}
            if not unseen:
                break
        return set(words) - unseen

    def lately_changed(self, names: Collection[str], day: date) -> set[str]:
        """Find the names that stand on a line which a commit since `day` added or removed."""
        unseen = set(names)
        patterns = [re.sub(r"[^\w:@-]", ".", name) for name in names]
        revisions = (f"--since={day}", "HEAD", "--branches", "--remotes")
        for _, row in self._changed_rows(patterns, revisions, _OUTSIDE_MEMORY):
            unseen -= {name for name in unseen if name in row}
            if not unseen:
                break
        return set(names) - unseen

    def once_held(self, revision: str, pairs: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
        """Find the pairs of a file and a word in which the file has held the word at some time."""
        by_file = defaultdict(list)
        for file, word in pairs:
            by_file[file].append(word)
        words = {word for _, word in pairs}
        found: set[tuple[str, str]] = set()
        for file, row in self._changed_rows(words, [revision], _pathspecs(by_file)):
            found.update((file, word) for word in by_file[file] if word in row)
            if len(found) == len(pairs):
                break
        return found

    def _changed_rows(
        self, words: Collection[str], revisions: Sequence[str], pathspecs: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        """Yield the file and text of each line that was added or removed along with a word."""
        if not words:
            return
        search = (f"-G{'|'.join(words)}", "--text", "--no-renames", "--no-textconv")
        form = ("--format=", "--unified=0", "--no-prefix", "--no-ext-diff", "--no-color")
        marks = ("--output-indicator-new=>", "--output-indicator-old=>")
        file = ""
        with self._piped("log", *search, *form, *marks, *revisions, "--", *pathspecs) as output:
            for data in output:
                row = data.decode(errors="surrogateescape").rstrip("\n")
                if row.startswith("diff --git "):
                    file_twice = row.removeprefix("diff --git ")
                    file = file_twice[: len(file_twice) // 2]
                elif row.startswith(">"):
                    yield file, row

    # Running git

    def run(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> Finished:
        command = [*_GIT, *arguments]
        try:
            done = processes.run(self.checkout, command, self._variables, stdin, self.deadline)
        except TimeoutError:
            raise
        except OSError as error:
            raise cannot_run(error) from error
        if done.code not in ok:
            raise _failure(arguments, done.errors)
        return done

    def text(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> str:
        output = self.run(*arguments, stdin=stdin, ok=ok).output
        return output.decode(errors="surrogateescape").rstrip("\n")

    @property
    def _variables(self) -> dict[str, str]:
        return _ENVIRONMENT if self.may_fetch else _ENVIRONMENT | _OFFLINE

    @contextmanager
    def _piped(self, *arguments: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        command = [*_GIT, *arguments]
        try:
            with processes.piped(
                self.checkout, command, self._variables, stdin, self.deadline
            ) as output:
                yield output
        except processes.Failed as failure:
            raise _failure(arguments, failure.errors) from None

    def _items(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> list[str]:
        """Split a `-z` listing into its items."""
        return [item for item in self.text(*arguments, stdin=stdin, ok=ok).split("\0") if item]

    def _records(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        """Yield the columns and the path of each item of a `-z` listing."""
        for item in self._items(*arguments):
            columns, _, name = item.partition("\t")
            yield columns.split(), name

    def _diffs(
        self, command: str, *arguments: str, stdin: bytes = b""
    ) -> list[tuple[str, list[PathChange]]]:
        """Ask for raw diffs. Give each with the commit that heads it, or "" if none does."""
        raw = ("-r", "-z", "--raw", "--no-abbrev")
        items = iter(self._items(command, *raw, *arguments, stdin=stdin))
        diffs: list[tuple[str, list[PathChange]]] = []
        for item in items:
            row = item.strip()
            if row.startswith(":"):
                if not diffs:
                    diffs.append(("", []))
                diffs[-1][1].append(_path_change(row, items))
            elif row:
                diffs.append((row, []))
        return diffs


def cannot_run(error: OSError) -> GitFailed:
    return GitFailed(f"cannot run git: {error.strerror}; is it on PATH?")


def _failure(arguments: Sequence[str], errors: bytes) -> GitFailed:
    subcommand = arguments[2] if arguments[0] == "-c" else arguments[0]
    return GitFailed(f"git {subcommand} failed: {one_line(errors.decode(errors='replace'))}")


def _verbatim(url: str) -> tuple[str, str]:
    """Return a setting and an address that lead to `url`, whatever `insteadOf` would make of it."""
    start, equals, rest = url.partition("=")  # `git -c` cannot have this sign in a key.
    return f"url.{start}.insteadOf=memkit-verbatim:", f"memkit-verbatim:{equals}{rest}"


def _pathspecs(paths: Iterable[str] | None) -> Sequence[str]:
    if paths is None:
        return EVERYWHERE
    return [f":(literal){path}" for path in paths]


def _revisions(tips: Iterable[str], known: Iterable[str]) -> bytes:
    return _rows(tips) + _rows(f"^{commit}" for commit in known)


def _rows(items: Iterable[str], end: str = "\n") -> bytes:
    return "".join(item + end for item in items).encode(errors="surrogateescape")


def _path_change(row: str, following: Iterator[str]) -> PathChange:
    """Read a row of a raw diff: each side's mode, each side's id, and a status. Names follow it."""
    *columns, status = row.lstrip(":").split()
    sides = len(columns) // 2
    names = [next(following)] * sides
    if sides == 2 and status.startswith("R"):
        names[-1] = next(following)
    versions = []
    for name, mode, blob in zip(names, columns[:sides], columns[sides:], strict=True):
        versions.append(Stored(name, mode, blob) if int(mode) else None)
    return PathChange(after=versions[-1], before=versions[:-1])


def _file_diffs(patch: IO[bytes]) -> Iterator[FileDiff]:
    """Read a patch with no context, whose added lines start with `>` and removed ones with `<`."""
    diff = FileDiff("", "", {}, [])
    commit = ""
    number = 0
    for data in patch:
        row = data[1:].rstrip(b"\r\n").decode("utf-8-sig", "replace")
        if data.startswith(b">"):
            diff.added[number] = row
            number += 1
        elif data.startswith(b"<"):
            diff.removed.append(row)
        elif data.startswith(b"@@"):
            number = int(data.split()[2].partition(b",")[0])
        elif data.startswith(b"+++ "):
            if diff.name:
                yield diff
            diff = FileDiff(commit, _unquoted(data[4:].rstrip(b"\t\n")), {}, [])
        elif re.fullmatch(rb"[0-9a-f]{40,64}\n", data):
            commit = data.decode().strip()
    if diff.name:
        yield diff


def _unquoted(name: bytes) -> str:
    """Read a name in a patch. One with a quote or a control character is written as in C."""
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return name.decode(errors="surrogateescape")


def _new_names(renames: list[PathChange]) -> dict[str, str]:
    return {old.name: new.name for new, (old,) in renames if old and new}


def _blob_id(stored: Stored | None) -> str:
    if stored is None:
        return ""
    return SUBMODULE if stored.mode == _SUBMODULE_MODE else stored.id


def _next_blob(output: IO[bytes], limit: int) -> bytes | None:
    """Read the next blob that `cat-file --batch` prints. Drop a large one, piece by piece."""
    header = output.readline().split()
    if header[1:] == [b"missing"]:
        return None
    if len(header) == 3:
        size = int(header[2])
        unread = size + 1  # A newline follows each blob.
        while piece := output.read(min(unread, limit + 1)):
            unread -= len(piece)
            if not unread:
                return piece[:-1] if size <= limit else b""
    raise GitFailed("git stopped before it had read every file")


def _memory_commit(columns: list[str]) -> MemoryCommit:
    ids, authored, committed, author, subject, co_authors = columns
    commit, *parents = ids.split()
    return MemoryCommit(
        id=commit,
        parents=parents,
        authored=_local_time(authored),
        committed=_local_time(committed),
        author=author,
        subject=subject,
        co_authors=[row.partition("<")[0].strip() for row in co_authors.splitlines()],
        files={},
    )


def _local_time(seconds: str) -> datetime:
    """Read a commit's time. One that git accepts and Python does not counts as early in 1970."""
    sane = int(seconds) if seconds.isdigit() and len(seconds) < 11 else 0
    return datetime.fromtimestamp(max(sane, 86400)).astimezone()
