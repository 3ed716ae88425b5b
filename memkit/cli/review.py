import difflib
from collections.abc import Iterator

import click

from memkit.base.text import fenced, one_line, printable
from memkit.cli import findings, options, output
from memkit.ledger.pairing import substance
from memkit.store.reader import DATA_LABEL
from memkit.validate.examine import Report
from memkit.validate.review import Item, Review, review

#: GitHub drops a job summary of more than 1 MiB.
_MOST_CHARACTERS_A_SECTION = 40_000
_COLOURS = {"+": "green", "-": "red", "[": "cyan"}


@click.command("review", epilog=options.example("memkit review origin/main --format markdown"))
@click.argument("base", required=False)
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown"]), default="text", help="Output."
)
@options.json_flag
def command(base: str | None, form: str, as_json: bool) -> None:
    """Show what this branch changes in memory, entry by entry.

    It compares HEAD with where it left BASE, by default the main branch. It also lists the
    entries that apply to the files which the branch changes.
    """
    found = review(options.checkout(), base)
    if as_json:
        output.as_json(found.as_json())
    elif form == "markdown":
        output.result(markdown(found))
    else:
        _print(found)
    output.exit_unless(Report(found.findings).ok)


def _print(found: Review) -> None:
    sections = list(_sections(found))
    output.result(DATA_LABEL if sections else "No changes to memory.", dim=True)
    for title, rows in sections:
        output.result(f"\n{title}", bold=True)
        for row in rows:
            output.result(row, fg=_COLOURS.get(row[:1]))


def markdown(found: Review) -> str:
    """All stored text stands in fences that it cannot close, so none of it is rendered."""
    parts = []
    for title, rows in _sections(found):
        body = printable("\n".join(rows))
        if len(body) > _MOST_CHARACTERS_A_SECTION:
            body = body[:_MOST_CHARACTERS_A_SECTION] + "\n[cut: run `memkit review` for the rest]"
        parts.append(f"### {title}\n\n{fenced(body, 'diff')}")
    return "\n\n".join(
        ["## Memory review", DATA_LABEL if parts else "No changes to memory.", *parts]
    )


def _sections(found: Review) -> Iterator[tuple[str, list[str]]]:
    for title, blocks in {
        "Findings": [[findings.line(item)] for item in found.findings],
        "Settings and other files": [[one_line(callout)] for callout in found.callouts],
        "Added": [_marked("+", item) for item in found.added],
        "Edited": [_edit(item) for item in found.edited],
        "Removed": [_marked("-", item) for item in found.removed],
        "Applies to the changed files": [_marked(" ", item) for item in found.relevant],
    }.items():
        if blocks:
            yield f"{title} ({len(blocks)})", [row for block in blocks for row in block]


def _place(item: Item) -> str:
    covered = f" covers {', '.join(item.files[:5])}" if item.files else ""
    return one_line(f"[{item.entry.id}] {item.entry.place}{covered}")


def _rows(item: Item) -> list[str]:
    return (item.text if item.withheld else substance(item.entry)).rstrip().split("\n")


def _marked(mark: str, item: Item) -> list[str]:
    return [_place(item), *(f"{mark} {row}" for row in _rows(item))]


def _edit(item: Item) -> list[str]:
    rows = difflib.ndiff(_rows(item.before or item), _rows(item))
    return [_place(item), *(row for row in rows if not row.startswith("?"))]
