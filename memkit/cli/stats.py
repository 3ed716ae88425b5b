import click

from memkit.cli import options, output
from memkit.reports.stats import stats


@click.command("stats", epilog=options.example("memkit stats"))
@options.json_flag
def command(as_json: bool) -> None:
    """Show how full the store is, and what this clone uses."""
    found = stats(options.checkout())
    output.table(found, "files", "{file}: {lines} of {max_lines} lines", as_json)
    for key, row in (("entries", "{id}  {title}"), ("skills", "{id} ({health})")):
        if found[key] and not as_json:
            output.result(f"\nshown  {key}", bold=True)
            output.table({key: found[key]}, key, "{shown:5}  " + row, as_json)
