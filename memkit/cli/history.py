"""The commands that read git's history of the entries: `log` and `restore`."""

from itertools import groupby

import click

from memkit.base.layout import ROOT_NAME, kind_of, store_name
from memkit.base.text import count, listed
from memkit.cli import options, output
from memkit.history.log import LIMIT, EventJson, Query, log
from memkit.store import lookup
from memkit.store.reader import DATA_LABEL

_COLOURS = {"added": "green", "restored": "green", "removed": "red", "replaced": "red"}
_MARKS = {"+": "green", "-": "red"}
_INDENT = 22


@click.command("log", epilog=options.example("memkit log", "memkit log 3f2a --patch"))
@click.argument("name", metavar="[ID]", required=False, shell_complete=options.complete_entry)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most changes to show ({LIMIT}; with an ID, all).",
)
@click.option("--removed", is_flag=True, help="Only the removals of entries that are still gone.")
@click.option("-p", "--patch", is_flag=True, help="Show the text, and how it changed.")
@options.store_option("Only this folder's store.")
@click.option("--fetch", is_flag=True, help="In a partial clone, let git download old versions.")
@options.json_flag
def log_command(
    name: str | None,
    limit: int | None,
    removed: bool,
    patch: bool,
    store: str | None,
    fetch: bool,
    as_json: bool,
) -> None:
    """Show who added, changed, moved, replaced or removed entries, newest first.

    ID is an id, a prefix or a title that an entry has or once had. With none, log shows the
    recent changes to all entries.
    """
    project = options.project()
    stores = lookup.stores_to_read(project, options.folder(), store)
    query = Query(name=name, limit=limit, stores=stores, removed=removed, patch=patch, fetch=fetch)
    found = log(project, query)
    output.warnings(found["warnings"])
    if as_json:
        output.as_json(found)
        return
    if not found["events"]:
        output.message("no changes to show")
        return
    with output.paged():
        output.result(DATA_LABEL, indent=0, dim=True)
        for heading, events in groupby(found["events"], _heading):
            output.result()
            output.result(heading, indent=4, fg="yellow")
            for event in events:
                _print_event(event)
    if found["more"]:
        changes = count(len(found["events"]), "change")
        output.message(f"these are the last {changes}; raise --limit for more")


def _heading(event: EventJson) -> str:
    day = event["date"][:10]
    if not event["commit"]:
        return f"uncommitted  {day}"
    authors = listed([event["author"] or "", *event.get("co_authors", ())])
    return f"{event['commit'][:10]}  {day}  {authors}  {event['subject']}"


def _print_event(event: EventJson) -> None:
    place = "" if event["store"] == ROOT_NAME else f"  [{event['store']}]"
    row = f"  {event['action']:<8}  {event['id']}  {event['title']}{place}"
    output.result(row, indent=_INDENT, fg=_COLOURS.get(event["action"]))
    details = _details(event)
    if details:
        output.result(" " * _INDENT + "; ".join(details), indent=_INDENT, dim=True)
    for line in event.get("patch", ()):
        output.result(f"    {line}".rstrip(), indent=7, fg=_MARKS.get(line[0]))


def _details(event: EventJson) -> list[str]:
    """Say where the entry came from, what changed in it, and what it replaces."""
    details = []
    old_file = event.get("old_file")
    if old_file:
        store = store_name(old_file)
        kind = kind_of(old_file)
        if store != event["store"]:
            details.append("from the root's store" if store == ROOT_NAME else f"from {store}")
        if kind != event["kind"]:
            details.append(f"from {kind} to {event['kind']}")
    fields = event.get("fields") or []
    if fields:
        details.append(", ".join(fields))
    if "old_id" in event:
        details.append(f"was {event['old_id']} {event.get('old_title', '')}".strip())
    if "replaced_by" in event:
        details.append(f"by {event['replaced_by']}")
    elif "replaces" in event and (event["action"] == "added" or "Replaces" in fields):
        details.append(f"replaces {listed(event['replaces'])}")
    return details


@click.command("restore", epilog=options.example("memkit log --removed", "memkit restore 3f2a"))
@click.argument("name", metavar="ID")
@options.store_option("Put it in this folder's store (the one that it left).")
@click.option("--allow-similar", is_flag=True, help="Restore it even if it resembles another.")
@click.option("--fetch", is_flag=True, help="In a partial clone, let git download old versions.")
@options.dry_run_flag
@options.json_flag
def restore_command(
    name: str, store: str | None, allow_similar: bool, fetch: bool, dry_run: bool, as_json: bool
) -> None:
    """Bring back a removed entry as it last stood, unless `note` would refuse it.

    ID may be a prefix or a title. The entry returns to its old place, with its date and evidence.
    """
    from memkit.prune.restore import Restore  # noqa: PLC0415 - `log` does without the writer.

    request = Restore(
        name=name,
        store=store,
        allow_similar=allow_similar,
        dry_run=dry_run,
        fetch=fetch,
        folder=options.folder(),
    )
    restored = request.write(options.project())
    form = ("would restore" if dry_run else "restored") + " {id} to {file}"
    output.record(restored.as_json() | {"dry_run": dry_run}, form, as_json)
