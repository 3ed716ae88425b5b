"""Files that git has and the checkout hides, and files that the checkout has and git ignores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from memkit.errors import GitFailed, Refused
from memkit.project import HOME, LOCAL, MEMORY, Project, to_os


def hidden_warnings(project: Project) -> list[str]:
    """For readers, who ask git only if something may be hidden."""
    if _is_sparse(project) or not project.has(MEMORY):
        return _hidden(project, HOME)
    return []


def require_present(project: Project, names: Iterable[str] = (HOME,)) -> None:
    """Refuse if git has any of these, or a file under one, and the checkout hides it."""
    for name in names:
        for problem in _hidden(project, name):
            raise Refused(problem)


@contextmanager
def blaming_hidden_files(project: Project) -> Iterator[None]:
    """Around a look-up: what is not found may only be hidden."""
    try:
        yield
    except Refused:
        require_present(project)
        raise


def _hidden(project: Project, name: str) -> list[str]:
    if not project.in_git:
        return []
    from memkit.git import Git

    with suppress(GitFailed):
        if hidden := [file for file in Git(project).hidden(name) if not project.has(file)]:
            remedy = f"git update-index --no-skip-worktree {hidden[0]} && git restore {hidden[0]}"
            if _is_sparse(project) and Git(project).setting("core.sparseCheckout") == "true":
                remedy = f"git sparse-checkout add {name.partition('/')[0]}"
            return [f"git has {hidden[0]}, but this checkout hides it; run `{remedy}`"]
    return []


def _is_sparse(project: Project) -> bool:
    """Whether the checkout has sparse patterns. In a linked worktree, `.git` names the folder."""
    folder = project.path(".git")
    if folder.is_file():
        link = folder.read_text(encoding="utf-8", errors="surrogateescape")
        folder = project.root / to_os(link.removeprefix("gitdir:").strip())
    return (folder / "info" / "sparse-checkout").exists()


def ignored_warnings(project: Project, names: Iterable[str]) -> list[str]:
    """For writers: why any of the files that they stored will not reach a teammate."""
    from memkit.git import Git

    lasting = [name for name in names if not name.startswith(f"{LOCAL}/")]
    with suppress(GitFailed):
        return [
            f"{name} is ignored by git, so it will never be committed;"
            f" `git check-ignore -v {name}` shows the rule, and `memkit init` mends mewkit's list"
            for name in sorted(Git(project).ignored(lasting) if lasting and project.in_git else ())
        ]
    return []
