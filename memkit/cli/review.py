import click

from memkit.cli import options, output
from memkit.reports.review import NO_CHANGES, markdown, sections
from memkit.store.reader import DATA_LABEL
from memkit.validate.examine import Report
from memkit.validate.review import Review, review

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
    parts = list(sections(found))
    output.result(DATA_LABEL if parts else NO_CHANGES, dim=True)
    for title, rows in parts:
        output.result(f"\n{title}", bold=True)
        for row in rows:
            output.result(row, fg=_COLOURS.get(row[:1]))
