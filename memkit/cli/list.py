import click

from memkit.cli import options, output
from memkit.store.reader import Reader


@click.command("list", epilog=options.example("memkit list --kind gotchas"))
@options.kind_option
@options.json_flag
def command(kind: str | None, as_json: bool) -> None:
    """List every entry, one a line."""
    reader = Reader(options.checkout())
    entries = reader.entries(kind)
    output.warnings(reader.warnings)
    if as_json:
        output.as_json({"entries": [e.as_json() for e in entries], "withheld": reader.withheld})
        return
    if not entries:
        output.message("no entries; `memkit note` adds one")
    for entry in entries:
        output.result(f"{entry.id}  {entry.kind:9}  {entry.date or '':10}  {entry.title}")
