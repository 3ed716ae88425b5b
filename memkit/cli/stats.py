import click

from memkit.cli import options, output
from memkit.reports.stats import stats


@click.command("stats", epilog=options.example("memkit stats"))
@options.json_flag
def command(as_json: bool) -> None:
    """Show how full the store is, and what this clone uses."""
    found = stats(options.checkout())
    output.warnings(found["warnings"])
    if as_json:
        output.as_json(found)
        return
    for size in found["files"]:
        output.result(f"{size['file']}: {size['lines']} of {size['max_lines']} lines")
    entries = [f"{e['shown']:5}  {e['id']}  {e['title']}".rstrip() for e in found["entries"]]
    skills = [f"{s['shown']:5}  {s['id']} ({s['health']})" for s in found["skills"]]
    for heading, rows in (("entries", entries), ("skills", skills)):
        if rows:
            output.result(f"\nshown  {heading}", bold=True)
            output.result("\n".join(rows))
