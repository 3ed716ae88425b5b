"""The commands that check what is stored: `validate`, `review` and `git-hook`."""

import os
import re
import sys
from typing import TYPE_CHECKING

import click

from memkit.base import hook_scripts
from memkit.base.checkout import from_os
from memkit.base.errors import Refused
from memkit.cli import options, output
from memkit.cli.scanning import scan_ahead
from memkit.reports import findings
from memkit.store.project import Project
from memkit.validate import gates
from memkit.validate.checks import Report

if TYPE_CHECKING:
    from memkit.validate.review import Review

_COLOURS = {"+": "green", "-": "red", "[": "cyan"}
#: Enough for some 50,000 refs.
_MOST_BYTES = 8 * 1024 * 1024
#: LOCAL_REF NEW REMOTE_REF OLD, of which the first may hold spaces.
_UPDATE = re.compile(r".+ ([0-9a-f]{40,64}) \S+ ([0-9a-f]{40,64})")


def _print_text(report: Report) -> None:
    for item in report.findings:
        colour = "red" if item.level == "error" else "yellow"
        output.result(findings.line(item), fg=colour)
    output.message(findings.tally(report))


def _print_annotations(report: Report) -> None:
    for remark in findings.remarks(report.findings):
        output.verbatim(findings.annotation(remark))
    output.message(findings.tally(report))


def _print_code_quality(report: Report) -> None:
    output.verbatim(findings.code_quality(findings.remarks(report.findings)))
    output.message(findings.tally(report))


def _print_sarif(report: Report) -> None:
    output.as_json(findings.sarif(findings.remarks(report.findings)))


_FORMATS = {
    "text": _print_text,
    "github": _print_annotations,
    "gitlab": _print_code_quality,
    "sarif": _print_sarif,
}


@click.command(
    "validate",
    epilog=options.example("memkit validate --staged", "memkit validate --range origin/main..HEAD"),
)
@click.option("--memory", "memory_only", is_flag=True, help="Check the store alone.")
@click.option("--staged", is_flag=True, help="Check what will be committed.")
@click.option("--range", "commits", metavar="A..B", help="Check what each commit added.")
@click.option("--strict", is_flag=True, help="Treat warnings as errors.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS)), default="text", help="Output.")
@options.json_flag
def validate_command(
    memory_only: bool, staged: bool, commits: str | None, strict: bool, form: str, as_json: bool
) -> None:
    """Fail on secrets, injection and damage in what is stored."""
    project = options.project()
    if commits is None and not staged:
        scan_ahead(project, project.stores())
    report = gates.check(
        project, memory_only=memory_only, staged=staged, commits=commits, strict=strict
    )
    output.warnings(hook_scripts.lapse_warnings(project))
    if as_json:
        output.as_json(report.as_json())
    else:
        _FORMATS[form](report)
    output.exit_unless(report.ok)


@click.command("review", epilog=options.example("memkit review origin/main --format markdown"))
@click.argument("base", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "github", "gitlab", "sarif"]),
    default="text",
    help="Output; the last three mark lines of files.",
)
@click.option("--strict", is_flag=True, help="Also fail if the change outdates an entry.")
@options.json_flag
def review_command(base: str | None, form: str, strict: bool, as_json: bool) -> None:
    """Show what this branch changes in memory, entry by entry.

    It compares HEAD with where it left BASE, by default the main branch. It also lists the
    entries that its added lines match, those that it outdates, and those that apply to its files.
    """
    # `validate` does without these, which load the search and the history.
    from memkit.reports.review import annotations, markdown, remarks  # noqa: PLC0415
    from memkit.validate.review import review  # noqa: PLC0415

    found = review(options.project(), base)
    if as_json:
        output.as_json(found.as_json())
    elif form == "markdown":
        output.verbatim(markdown(found))
    elif form == "github":
        for row in annotations(found, strict=strict):
            output.verbatim(row)
    elif form == "gitlab":
        output.verbatim(findings.code_quality(remarks(found, strict=strict)))
    elif form == "sarif":
        output.as_json(findings.sarif(remarks(found, strict=strict)))
    else:
        with output.paged():
            _print_review(found)
    output.exit_unless(Report(found.findings).ok and not (strict and found.outdated))


def _print_review(found: "Review") -> None:
    from memkit.reports.review import NO_CHANGES, sections  # noqa: PLC0415 - as above
    from memkit.store.reader import DATA_LABEL  # noqa: PLC0415 - as above

    parts = list(sections(found))
    output.result(DATA_LABEL if parts else NO_CHANGES, dim=True)
    for title, rows in parts:
        output.result(f"\n{title}", bold=True)
        for row in rows:
            output.result(row, indent=4, fg=_COLOURS.get(row[:1]))


@click.command("git-hook", context_settings={"ignore_unknown_options": True})
@click.argument("hook")
@click.argument("arguments", nargs=-1)
def git_hook_command(hook: str, arguments: tuple[str, ...]) -> None:
    """What the installed git hooks and the CI jobs call."""
    project = options.project()
    first = arguments[0] if arguments else ""
    second = arguments[1] if len(arguments) > 1 else ""
    if hook in ("github-actions", "gitlab-ci"):
        from memkit.cli import ci_jobs  # noqa: PLC0415 - a commit needs no review

        if hook == "gitlab-ci":
            output.exit_unless(ci_jobs.on_gitlab(project).ok)
        else:
            output.exit_unless(ci_jobs.on_github(project, of_event=first, chosen=second).ok)
        return
    if hook != "pre-push":
        from memkit.merge.moves import crossings  # noqa: PLC0415 - `validate` does without it.

        found = gates.before_commit(project)
        warnings = crossings(project)
    elif not first and "PRE_COMMIT_REMOTE_NAME" in os.environ:
        found, warnings = _push_under_pre_commit(project)
    else:
        new, old = _read_updates()
        found, warnings = gates.pushed(project, new=new, old=old, url=second)
    output.warnings([*warnings, *hook_scripts.lapse_warnings(project)])
    if found.findings:
        _print_text(found)
    output.exit_unless(found.ok)


def _read_updates() -> tuple[list[str], list[str]]:
    """Read git's line for each pushed ref. Return the new ids and the old ones."""
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise Refused("the list of pushed refs is larger than 8 MiB; push fewer at a time")
    new, old = [], []
    for row in data.decode(errors="replace").split("\n"):
        if not row.strip():
            continue
        update = _UPDATE.fullmatch(row.strip())
        if not update:
            raise Refused(
                "standard input is not what git gives a pre-push hook; pass that on unchanged"
            )
        new.append(update[1])
        old.append(update[2])
    return new, old


def _push_under_pre_commit(project: Project) -> tuple[Report, list[str]]:
    """Check the one ref that pre-commit and prek tell of, in variables."""
    git = gates.repository(project)
    if hook_scripts.runs_legacy_check(git.hooks_folder() / "pre-push"):
        return Report([]), []  # That has checked every ref.
    # Their FROM_REF may come from a stale remote-tracking branch. A whole history has no TO_REF.
    new = _variable("TO_REF") or gates.commit_named(git, _variable("LOCAL_BRANCH"))
    return gates.pushed(project, new=[new], old=[], url=_variable("REMOTE_URL"))


def _variable(name: str) -> str:
    return from_os(os.environ.get(f"PRE_COMMIT_{name}", ""))
