"""The only module that calls git. Each method asks it one question."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memkit import files
from memkit.errors import GitFailed
from memkit.project import HOME, Project, to_os
from memkit.text import one_line

# Keep a user's settings out of what we parse, and a partial clone off the network.
_OPTIONS = ("-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "color.ui=false")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_OUTSIDE_HOME = ("--", ".", f":(exclude){HOME}")


class Commit(NamedTuple):
    message: str
    paths: list[str]


class Stored(NamedTuple):
    """A path in the index or in a commit."""

    name: str
    mode: str
    id: str
    is_unmerged: bool = False

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Git:
    def __init__(self, project: Project) -> None:
        self.project = project

    def run(
        self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            done = subprocess.run(
                ["git", *_OPTIONS, *map(to_os, arguments)],
                cwd=self.project.root,
                env=os.environ | _ENVIRONMENT,
                input=stdin,
                capture_output=True,
            )
        except OSError as error:
            raise GitFailed(f"cannot run git: {error.strerror}; is it on PATH?") from error
        if done.returncode not in ok:
            complaint = one_line(done.stderr.decode(errors="replace"))
            raise GitFailed(f"git {arguments[0]} failed: {complaint}")
        return done

    def text(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> str:
        output = self.run(*arguments, stdin=stdin, ok=ok).stdout
        return output.decode(errors="surrogateescape").rstrip("\n")

    def _items(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> list[str]:
        """The items of a `-z` listing."""
        return [item for item in self.text(*arguments, stdin=stdin, ok=ok).split("\0") if item]

    def _records(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        """The columns and the path of each item of a `-z` listing."""
        for item in self._items(*arguments):
            columns, _, name = item.partition("\t")
            yield columns.split(), name

    # The clone

    def commit(self, revision: str = "HEAD") -> str | None:
        """The id of the commit that `revision` names here, if any."""
        arguments = ("--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self.text("rev-parse", *arguments, ok=(0, 1)) or None

    def branch(self) -> str:
        """Empty on a detached HEAD."""
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1))

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def worktrees(self) -> list[Path]:
        rows = self.text("worktree", "list", "--porcelain").split("\n")
        return [Path(to_os(row[9:])) for row in rows if row.startswith("worktree ")]

    def setting(self, key: str) -> str:
        return self.text("config", "--get", key, ok=(0, 1))

    def configure(self, key: str, value: str) -> None:
        """Set one of the clone's own settings, or remove it if `value` is empty."""
        self.run("config", "--local", *((key, value) if value else ("--unset-all", key)), ok=(0, 5))

    def hooks_folder(self) -> Path:
        """Where git looks for hooks: `core.hooksPath`, or the folder that all worktrees share."""
        return self.project.path(self.text("rev-parse", "--git-path", "hooks")).resolve()

    def default_branch(self) -> str | None:
        names = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
        return next((name for name in names if self.commit(name)), None)

    # The index

    def index(self, folder: str) -> list[Stored]:
        rows = self._records("ls-files", "-z", "--stage", "--", folder)
        return [Stored(name, mode, blob, stage != "0") for (mode, blob, stage), name in rows]

    def hidden(self, folder: str) -> list[str]:
        """Paths under `folder` with the skip-worktree bit, which a sparse checkout sets."""
        rows = self._items("ls-files", "-z", "-t", "--", _literal(folder))
        return [row[2:] for row in rows if row[0] == "S"]

    def unmerged(self) -> list[str]:
        return [item.name for item in self.index(HOME) if item.is_unmerged]

    def stage(self, names: Sequence[str]) -> None:
        if names:
            self.run("add", "--", *names)

    def next_parents(self) -> list[str]:
        """The parents that a commit would have now."""
        # Before the pre-merge-commit hook, git has named the other heads only in the environment.
        merging = [name.removeprefix("GITHEAD_") for name in os.environ if name[:8] == "GITHEAD_"]
        commits = map(self.commit, ("HEAD", "MERGE_HEAD", *merging))
        return list(dict.fromkeys(filter(None, commits)))

    def merge_lines(self, base: str, ours: str, theirs: str) -> str | None:
        """git's own text merge, or None if it conflicts."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
            for path, text in zip(paths, (ours, base, theirs), strict=True):
                files.replace_scratch(path, text.encode())
            done = self.run("merge-file", "-p", *map(str, paths), ok=range(128))
        return None if done.returncode else done.stdout.decode()

    # Files

    def ignored(self, names: Iterable[str]) -> set[str]:
        """Those of `names` that git would not commit. A tracked file is never ignored."""
        stdin = b"\0".join(f"./{name}".encode(errors="surrogateescape") for name in names)
        found = self._items("check-ignore", "-z", "--stdin", stdin=stdin, ok=(0, 1))
        return {name.removeprefix("./") for name in found}

    def attribute(self, attribute: str, name: str) -> str:
        return self._items("check-attr", "-z", attribute, "--", name)[-1]

    def tracked(self) -> list[str]:
        return self._items("ls-files", "-z")

    def changed(self, *folders: str) -> list[str]:
        """Staged, unstaged and untracked paths. A rename gives both of its names."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return [row[3:] for row in self._items("status", *options, "--", *folders)]

    def ending_in(self, tails: Iterable[str]) -> list[str]:
        """Files in any folder, tracked or not, whose path ends in one of `tails`."""
        options = ("-z", "--cached", "--others", "--exclude-standard")
        return self._items("ls-files", *options, "--", *(f"*/{tail}" for tail in tails))

    def elsewhere(self) -> list[str]:
        """Paths whose contents are not in this checkout: submodules and sparse files."""
        rows = self._items("ls-files", "-z", "-t", "--stage")
        return [row.partition("\t")[2] for row in rows if row[0] == "S" or row[2:8] == "160000"]

    def blob(self, revision: str, name: str) -> bytes | None:
        """A file's contents at a revision, or at a stage of the index such as `:2`."""
        done = self.run("cat-file", "blob", f"{revision}:{name}", ok=(0, 128))
        return done.stdout if done.returncode == 0 else None

    def tree(self, commit: str, folder: str) -> list[Stored]:
        rows = self._records("ls-tree", "-r", "-z", commit, folder)
        return [Stored(name, mode, blob) for (mode, _, blob), name in rows]

    def blobs(self, ids: Sequence[str], limit: int) -> dict[str, bytes | None]:
        """Contents by id; None for one of more than `limit` bytes, which is not read."""
        if not ids:
            return {}
        listing = self.text("cat-file", "--batch-check", stdin="\n".join(ids).encode())
        if " missing" in listing:
            raise GitFailed("this partial clone lacks some of memkit's files; fetch them")
        sizes = {row.split()[0]: int(row.split()[2]) for row in listing.split("\n")}
        wanted = [name for name in ids if sizes[name] <= limit]
        stream = io.BytesIO(
            self.run("cat-file", "--batch", stdin="\n".join(wanted).encode()).stdout
        )
        found: dict[str, bytes | None] = dict.fromkeys(ids)
        for name in wanted:
            stream.readline()
            found[name] = stream.read(sizes[name] + 1)[:-1]
        return found

    def mentions(self, word: str, *, in_index: bool = False) -> bool:
        """Whether the working tree, apart from memory, holds `word`."""
        where = "--cached" if in_index else "--untracked"
        options = ("--quiet", where, "--fixed-strings", "--word-regexp", "-e", word)
        return self.run("grep", *options, *_OUTSIDE_HOME, ok=(0, 1)).returncode == 0

    # History

    def merge_base(self, one: str, other: str) -> str | None:
        return self.text("merge-base", one, other, ok=(0, 1)) or None

    def commits_touching(self, folder: str, tip: str, known: Sequence[str]) -> list[list[str]]:
        """Oldest first, each followed by its parents. Those on side branches count too."""
        options = ("--format=%H %P", "--full-history", "--topo-order", "--reverse")
        rows = self.text("log", *options, tip, "--not", *known, "--", folder)
        return [row.split() for row in rows.splitlines()]

    def reaches_shallow_edge(self, tip: str, known: Sequence[str]) -> bool:
        roots = ("rev-list", "--max-parents=0", tip, "--not", *known, "--")
        return self.is_shallow() and bool(self.text(*roots))

    def changed_between(self, old: str, new: str) -> list[str]:
        return self._items("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--")

    def once_mentioned(self, word: str) -> bool:
        options = ("-1", "--format=%H", "--no-renames", "--no-textconv", f"-S{word}")
        return bool(self.text("log", *options, "HEAD", *_OUTSIDE_HOME))

    def only_other_branches_mention(self, word: str, name: str) -> bool:
        options = ("log", "-1", "--format=%H", "--no-textconv", f"-S{word}")
        ours = self.text(*options, "HEAD", "--", _literal(name))
        return not ours and bool(self.text(*options, "--all", "--", _literal(name)))

    def paths_in_history(self, revision: str) -> set[str]:
        """Every path that a commit reachable from `revision` has touched."""
        options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AD")
        return {name.lstrip("\n") for name in self._items("log", *options, revision, "--")}

    def renames_away(self, name: str) -> dict[str, str]:
        """Old name to new, for each rename in the change that last removed `name`."""
        options = ("-z", "--name-status", "--find-renames", "--diff-filter=R")
        if self.text("ls-tree", "HEAD", "--", _literal(name)):
            items = self._items("diff-index", *options, "HEAD", "--")
        else:
            search = ("-1", "--format=%H", "--no-renames", "--diff-filter=D", "HEAD")
            commit = self.text("log", *search, "--", _literal(name))
            if not commit:
                return {}
            items = self._items("diff-tree", "-r", "--no-commit-id", *options, commit, "--")
        return dict(zip(items[1::3], items[2::3], strict=True))

    def commits_since(self, day: date) -> Iterator[Commit]:
        """Recent commits on any branch, apart from those that changed only memory."""
        options = ("-z", "--name-only", "--no-renames", "--format=%x01%B", f"--since={day}")
        branches = ("HEAD", "--branches", "--remotes")
        for record in self.text("log", *options, *branches, "--").split("\x01")[1:]:
            message, *names = record.split("\0")
            names = [name.lstrip("\n") for name in names if name.strip()]
            paths = [name for name in names if not name.startswith(f"{HOME}/")]
            if paths or not names:
                yield Commit(message, paths)

    def has_commit_before(self, day: date) -> bool:
        return bool(self.text("rev-list", "-1", f"--before={day}", "HEAD", "--"))

    def line_dates(self, name: str) -> list[date]:
        """When each line of a working file was written. Empty if git does not have the file."""
        rows = self.text("blame", "-w", "-M", "--line-porcelain", "--", name, ok=(0, 128))
        times = (row.split()[1] for row in rows.split("\n") if row.startswith("author-time "))
        return [date.fromtimestamp(int(time)) for time in times]


def _literal(name: str) -> str:
    return f":(literal){name}"
