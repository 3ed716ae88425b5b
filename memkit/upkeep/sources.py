"""Whether what an entry cites is still there. What cannot be checked here is never gone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memkit import files
from memkit.errors import GitFailed, Refused
from memkit.git import Git
from memkit.ledger.citations import Citation, citations, covers
from memkit.ledger.entry import Entry
from memkit.project import Project
from memkit.text import decode_loosely

_LONGEST_CHAIN_OF_RENAMES = 20


class Loss(NamedTuple):
    citation: Citation
    detail: str
    #: Where git shows that it went, if anywhere.
    moved_to: str = ""


class Sources:
    """Checks citations against the working tree and its history."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.git = Git(project)

    def losses(self, entry: Entry) -> Iterator[Loss]:
        for citation in citations(entry.source):
            # A git that cannot answer, as in a partial clone, leaves the citation unchecked.
            with suppress(GitFailed):
                if loss := self._loss(citation):
                    yield loss

    def _loss(self, cited: Citation) -> Loss | None:
        if not cited.path:
            return self._lost_name(cited, cited.symbol)
        if self.project.has(cited.path):
            return self._lost_symbol(cited)
        if not self.project.in_git:
            return self._never_seen(cited)
        if cited.is_glob or any(covers(name, cited.path) for name in self._elsewhere):
            return None
        if any(covers(cited.path, name, from_root=True) for name in self._known):
            return self._removed(cited)
        if any(covers(cited.path, name) for name in self._known | self._on_other_branches):
            return self._removed_by_another_name(cited)
        if cited.backticked and re.fullmatch(r"\w+(?:\.\w+)+", cited.path):
            return self._lost_name(cited, cited.path)
        return None if self.git.ignored([cited.path]) else self._never_seen(cited)

    def _removed(self, cited: Citation) -> Loss | None:
        if any(covers(cited.path, name, from_root=True) for name in self._elsewhere):
            return None
        if new := self._moved_to(cited.path):
            return Loss(cited, f"{cited.path} was renamed to {new}", new)
        if self.git.ignored([cited.path]):
            return None
        return Loss(cited, f"{cited.path} no longer exists")

    def _removed_by_another_name(self, cited: Citation) -> Loss | None:
        """A file cited by its last parts is gone only when every file that fits is."""
        fitting = [name for name in self._known if f"/{name}".endswith(f"/{cited.path}")]
        if not fitting or any(self.project.has(name) for name in fitting):
            return None
        losses = [self._removed(cited._replace(path=name)) for name in sorted(fitting)]
        return losses[0] if all(losses) else None

    def _never_seen(self, cited: Citation) -> Loss | None:
        """Without history, a path is ours only if it starts in a folder that is here."""
        top = cited.path.partition("/")[0]
        might_have_moved = self._has_commits and self.git.is_shallow()
        if cited.is_plainly_a_path and self.project.has(top) and not might_have_moved:
            return Loss(
                cited, f"{cited.path} does not exist, and the history here does not show it"
            )
        return None

    def _moved_to(self, path: str) -> str:
        for _ in range(_LONGEST_CHAIN_OF_RENAMES):
            renames = self.git.renames_away(path) if self._has_commits else {}
            path = renames.get(path) or _new_folder(path, renames)
            if not path or self.project.has(path):
                # To git, any empty file is a rename of any other.
                target = self.project.path(path)
                return "" if target.is_file() and not target.stat().st_size else path
        return ""

    def _lost_symbol(self, cited: Citation) -> Loss | None:
        if not cited.symbol:
            return None
        try:
            text = decode_loosely(files.read(self.project, cited.path) or b"")
        except Refused:
            return None
        if cited.path.endswith((".md", ".mdx", ".rst", ".adoc", ".html")):
            there = _letters(cited.symbol.rstrip("-0123456789")) in _letters(text)
        else:
            names = re.findall(r"\w+", cited.symbol)
            there = re.search(rf"(?<!\w){names[-1]}(?!\w)", text) is not None
            if not there and self._has_commits:
                there = self.git.only_other_branches_mention(names[-1], cited.path)
        return None if there else Loss(cited, f"{cited.symbol} is no longer in {cited.path}")

    def _lost_name(self, cited: Citation, name: str) -> Loss | None:
        """A name that the code never had may be a command, or another project's."""
        last = re.findall(r"\w+", name)[-1]
        if not self._has_commits or self.git.mentions(last):
            return None
        if self._elsewhere and self.git.mentions(last, in_index=True):
            return None
        was_ours = self.git.once_mentioned(last)
        return Loss(cited, f"`{name}` is no longer in the code") if was_ours else None

    @cached_property
    def _has_commits(self) -> bool:
        return self.project.in_git and self.git.commit() is not None

    @cached_property
    def _elsewhere(self) -> list[str]:
        return self.git.elsewhere()

    @cached_property
    def _known(self) -> set[str]:
        past = self.git.paths_in_history("HEAD") if self._has_commits else set()
        return past | set(self.git.tracked())

    @cached_property
    def _on_other_branches(self) -> set[str]:
        return self.git.paths_in_history("--all") if self._has_commits else set()


def _new_folder(folder: str, renames: dict[str, str]) -> str:
    """Where a folder went, if its files all went to one place."""
    targets = {
        new.removesuffix(old.removeprefix(folder))
        for old, new in renames.items()
        if old.startswith(f"{folder}/") and new.endswith(old.removeprefix(folder))
    }
    return targets.pop() if len(targets) == 1 else ""


def _letters(text: str) -> str:
    """A title and its anchor have these in common."""
    return re.sub(r"[\W_]+", "", text).casefold()
