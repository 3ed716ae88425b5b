"""Files that git has and the checkout hides, and files that the checkout has and git ignores."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from memkit.base.checkout import HOME, LOCAL, MEMORY, Checkout, from_os, to_os
from memkit.base.errors import GitFailed, Refused
from memkit.base.git import Git
from memkit.base.layout import home_of, store_folder


def hidden_warnings(checkout: Checkout) -> list[str]:
    """For readers, who ask git only if something may be hidden."""
    if _is_sparse(checkout) or not checkout.has(MEMORY):
        return _hidden(checkout, HOME)
    return []


def hides_a_store(checkout: Checkout) -> bool:
    """Then an entry that cannot be found may still exist."""
    with suppress(GitFailed):
        return _is_sparse(checkout) and any(map(store_folder, Git(checkout).hidden()))
    return False


def outer_warnings(checkout: Checkout) -> list[str]:
    """In a submodule with no memory, the memory that was meant is likely the outer one."""
    if checkout.has(MEMORY) or not (outer := checkout.outer_with_memory()):
        return []
    root = from_os(outer.root.as_posix())
    return [f'this submodule had no memory; for the outer repository\'s, run memkit -C "{root}"']


def require_present(checkout: Checkout, names: Iterable[str] = (HOME,)) -> None:
    """Refuse if git has any of these, or a file under one, and the checkout hides it."""
    for name in names:
        for problem in _hidden(checkout, name):
            raise Refused(problem)


def require_not_sparse(checkout: Checkout, names: Iterable[str]) -> None:
    """The same, asking git only in a sparse checkout."""
    if _is_sparse(checkout):
        require_present(checkout, names)


@contextmanager
def blaming_hidden_files(checkout: Checkout) -> Iterator[None]:
    """Around a look-up: what is not found may only be hidden."""
    try:
        yield
    except Refused:
        require_present(checkout)
        raise


def _hidden(checkout: Checkout, name: str) -> list[str]:
    if not checkout.in_git:
        return []
    with suppress(GitFailed):
        if hidden := [file for file in Git(checkout).hidden([name]) if not checkout.has(file)]:
            remedy = f"git update-index --no-skip-worktree {hidden[0]} && git restore {hidden[0]}"
            if _is_sparse(checkout) and Git(checkout).setting("core.sparseCheckout") == "true":
                remedy = f"git sparse-checkout add {home_of(name) or name.partition('/')[0]}"
            return [f"git has {hidden[0]}, but this checkout hides it; run `{remedy}`"]
    return []


def _is_sparse(checkout: Checkout) -> bool:
    """Whether the checkout has sparse patterns. In a linked worktree, `.git` names the folder."""
    folder = checkout.path(".git")
    if folder.is_file():
        link = folder.read_text(encoding="utf-8", errors="surrogateescape")
        folder = checkout.root / to_os(link.removeprefix("gitdir:").strip())
    return (folder / "info" / "sparse-checkout").exists()


def ignored_warnings(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """For writers: why any of the files that they stored will not reach a teammate."""
    lasting = [name for name in names if not name.startswith(f"{LOCAL}/")]
    with suppress(GitFailed):
        return [
            f"{name} is ignored by git, so it will never be committed;"
            f" `git check-ignore -v {name}` shows the rule, and `memkit init` mends mewkit's list"
            for name in sorted(
                Git(checkout).ignored(lasting) if lasting and checkout.in_git else ()
            )
        ]
    return []
