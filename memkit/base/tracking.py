"""Files that git has and the checkout hides, and files that the checkout has and git ignores."""

import os
from collections.abc import Iterable
from contextlib import suppress

from memkit.base import local
from memkit.base.checkout import HOME, LOCAL, MEMORY, Checkout, from_os
from memkit.base.errors import GitFailed, Refused
from memkit.base.layout import home_of, store_folder
from memkit.base.text import quoted, quoted_path


def hidden_warnings(checkout: Checkout) -> list[str]:
    """Warn if the checkout hides memkit's files. Git is asked only if it might."""
    if checkout.has(MEMORY) and not _is_sparse(checkout):
        return []
    problem = _describe_hidden(checkout, HOME)
    return [problem] if problem else []


def outer_warnings(checkout: Checkout) -> list[str]:
    """Warn in a submodule with no memory, where the outer repository's is likely meant."""
    if checkout.has(MEMORY):
        return []
    outer = checkout.outer_with_memory()
    if not outer:
        return []
    root = from_os(outer.root.as_posix())
    return [
        f"this submodule had no memory; for the outer repository's, run `memkit -C {quoted(root)}`"
    ]


def ignored_warnings(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """Warn of each file that a writer stored, and that git will never pass to a teammate."""
    lasting = [name for name in names if not (name.startswith(f"{LOCAL}/") or os.path.isabs(name))]
    if not lasting or not checkout.in_git:
        return []
    try:
        ignored = checkout.git.ignored(lasting)
    except GitFailed:
        return []
    return [
        f"{name} is ignored by git, so it will never be committed;"
        f" `git check-ignore -v {quoted_path(name)}` says why,"
        f" and `memkit init` mends it if the cause is mewkit's {HOME}/.gitignore"
        for name in sorted(ignored)
    ]


def hides_a_store(checkout: Checkout) -> bool:
    """Tell whether a sparse checkout hides a store, so that an entry not found may still exist."""
    with suppress(GitFailed):
        return _is_sparse(checkout) and any(map(store_folder, checkout.git.hidden()))
    return False


def require_present(checkout: Checkout, names: Iterable[str] = (HOME,)) -> None:
    """Refuse if git has any of these, or a file under one, and the checkout hides it."""
    for name in names:
        problem = _describe_hidden(checkout, name)
        if problem:
            raise Refused(problem)


def require_not_sparse(checkout: Checkout, names: Iterable[str]) -> None:
    """Do as `require_present`, but ask git only in a sparse checkout."""
    if _is_sparse(checkout):
        require_present(checkout, names)


def _describe_hidden(checkout: Checkout, name: str) -> str | None:
    """Name the first file at or under `name` that the checkout hides, and the way to get it."""
    if not checkout.in_git:
        return None
    with suppress(GitFailed):
        for file in _hidden(checkout, name):
            if checkout.has(file):
                continue
            if _is_sparse(checkout) and checkout.git.setting("core.sparseCheckout") == "true":
                folder = home_of(name) or name.partition("/")[0]
                remedy = f"git sparse-checkout add {quoted_path(folder)}"
            else:
                remedy = (
                    f"git update-index --no-skip-worktree {quoted_path(file)}"
                    f" && git restore {quoted_path(file)}"
                )
            return f"git has {file}, but this checkout hides it; run `{remedy}`"
    return None


def _hidden(checkout: Checkout, name: str) -> list[str]:
    if name != HOME:  # Only that is asked often.
        return checkout.git.hidden([name])
    return local.of_gits_index(checkout, "hidden", lambda: checkout.git.hidden([HOME]))


def _is_sparse(checkout: Checkout) -> bool:
    """Tell whether the checkout has sparse patterns, without starting git."""
    return os.path.exists(os.path.join(checkout.git_folder(), "info", "sparse-checkout"))
