import os
import sys

import click

from memkit.base.checkout import Checkout, from_os
from memkit.base.git import Git
from memkit.cli import findings, options, output
from memkit.validate import gates
from memkit.validate.examine import Report, report


@click.command("git-hook", context_settings={"ignore_unknown_options": True})
@click.argument("hook")
@click.argument("arguments", nargs=-1)
def command(hook: str, arguments: tuple[str, ...]) -> None:
    """What the installed git hooks and the GitHub workflow call."""
    checkout, first = options.checkout(), next(iter(arguments), "")
    if hook == "github-actions":
        found = _on_github(checkout, first)
    elif hook == "pre-push":
        found = report(gates.pushed(checkout, *_push(checkout, first)))
    else:
        found = report(gates.in_index(checkout))
    if found.findings and hook != "github-actions":
        findings.print_text(found)
    output.exit_unless(found.ok)


def _push(checkout: Checkout, remote: str) -> tuple[str, str]:
    """The remote, and git's line for each ref. pre-commit and prek give variables instead."""
    if remote or "PRE_COMMIT_REMOTE_NAME" not in os.environ:
        return remote, sys.stdin.buffer.read().decode(errors="replace")
    local, new, theirs, old, remote = (
        from_os(os.environ.get(f"PRE_COMMIT_{name}", ""))
        for name in ("LOCAL_BRANCH", "TO_REF", "REMOTE_BRANCH", "FROM_REF", "REMOTE_NAME")
    )
    # With a whole history to push, there is no range.
    new = new or gates.commit_named(gates.repository(checkout), local)
    return remote, f"{local} {new} {theirs} {old or '0' * len(new)}\n"


def _on_github(checkout: Checkout, base: str) -> Report:
    from memkit.cli.review import markdown
    from memkit.validate.review import review

    # A new branch has a base of zeros, and a forced push leaves its base unfetched.
    git = gates.repository(checkout)
    is_usable = base.strip("0") and (git.commit(base) or git.is_shallow())
    default = git.default_branch()
    reviewed = review(checkout, base if is_usable else default or "HEAD")
    at_head = gates.in_index(checkout)
    if not is_usable:
        known = _there_before(git, default)
        if not known:
            output.message("the push has no base in this clone, so the whole history is checked")
        new = gates.added(git, gates.commit_named(git, "HEAD"), known)
        reviewed = reviewed._replace(findings=report(new).findings)
    added = {item.fingerprint for item in reviewed.findings}
    found = report([*reviewed.findings, *(i for i in at_head if i.fingerprint not in added)])
    findings.print_annotations(found)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8", errors="replace") as stream:
            stream.write(markdown(reviewed) + "\n")
    return found


def _there_before(git: Git, default: str | None) -> list[str]:
    """What was published before a push that names no base."""
    branch = os.environ.get("GITHUB_REF", git.branch()).removeprefix("refs/heads/")
    if not branch or branch.startswith("refs/tags/"):
        return ["--remotes", "--branches"]
    if default is None:
        return [f"--exclude=*/{branch}", "--remotes"]
    return [] if branch in (default, default.partition("/")[2]) else [default]
