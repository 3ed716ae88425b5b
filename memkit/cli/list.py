import click

from memkit.base.layout import ROOT_NAME
from memkit.base.text import one_line
from memkit.cli import options, output
from memkit.store import choice
from memkit.store.reader import Reader


@click.command(
    "list", epilog=options.example("memkit list --kind gotchas", "memkit list --store packages/api")
)
@options.kind_option
@options.store_option("Only this folder's store, or shared/NAME.")
@click.option("--scope", metavar="NAME", help="Only the entries with this scope.")
@options.json_flag
def command(kind: str | None, store: str | None, scope: str | None, as_json: bool) -> None:
    """List every entry, one a line."""
    checkout = options.checkout()
    reader = Reader(checkout, choice.to_read(checkout, options.folder(), store))
    entries = reader.entries(kind, scope)
    output.warnings(reader.warnings)
    if as_json:
        output.as_json({"entries": [e.as_json() for e in entries], "withheld": reader.withheld})
        return
    if not entries:
        output.message("no entry has that scope" if scope else "no entries; `memkit note` adds one")
    names = {entry.store for entry in entries}
    width = 0 if names <= {ROOT_NAME} else max(map(len, names))
    for entry in entries:
        place = f"{entry.store:{width}}  " if width else ""
        mark = f"  (scope: {one_line(entry.scope)})" if entry.scope else ""
        output.result(
            f"{entry.id}  {entry.kind:9}  {entry.date or '':10}  {place}{entry.title}{mark}"
        )
