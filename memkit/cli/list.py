from __future__ import annotations

import click

from memkit.cli import options, output
from memkit.reading import Reader


@click.command("list", epilog=options.example("memkit list --kind gotchas"))
@options.kind_option
@options.json_flag
def command(kind: str | None, as_json: bool) -> None:
    """List every entry, one a line."""
    reader = Reader(options.project())
    listing = reader.screened(reader.entries(kind))
    output.warnings(listing.warnings)
    if as_json:
        output.as_json(listing.as_json())
        return
    if not listing.entries:
        output.message("no entries; `memkit note` adds one")
    for entry in listing.entries:
        output.result(f"{entry.id}  {entry.kind:9}  {entry.date or '':10}  {entry.title}")
