"""`shared`: read-only copies of other repositories' stores."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from memkit.base.checkout import HOME
from memkit.base.remote import Progress
from memkit.base.settings import DEFAULT_REF, Pin
from memkit.base.text import count
from memkit.cli import options, output
from memkit.install import ignores
from memkit.sharing.copying import CopiedJson, NamedJson
from memkit.sharing.shared_stores import ChangesJson, SharedStores
from memkit.sharing.upstream import FETCH_SECONDS

_EXAMPLE = "memkit shared add handbook https://example.com/team/handbook.git"
_NONE = "no shared stores; `memkit shared add` adds one"

_timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=FETCH_SECONDS,
    metavar="SECONDS",
    help=f"For each fetch ({FETCH_SECONDS}).",
)


@click.group("shared", epilog=options.example(_EXAMPLE))
def shared_command() -> None:
    """Keep a read-only copy of another repository's store."""


@shared_command.command("add", epilog=options.example(_EXAMPLE))
@click.argument("name")
@click.argument("url")
@click.option(
    "--ref", default=DEFAULT_REF, metavar="REF", help="A branch, tag or commit to follow."
)
@click.option("--path", default=".", metavar="DIR", help="The store of this folder there.")
@_timeout_option
@options.dry_run_flag
@options.json_flag
def shared_add(
    name: str, url: str, ref: str, path: str, timeout: float, dry_run: bool, as_json: bool
) -> None:
    """Copy a repository's store here, and pin it."""
    with _fetching() as shared:
        changes = shared.add(name, url, ref=ref, path=path, timeout=timeout, dry_run=dry_run)
    for formatter, fix in ignores.formatters(options.project()):
        if fix:
            changes["warnings"] += [f"{formatter} can change the copy, and fail `validate`: {fix}"]
    _print_changes(changes, as_json)


@shared_command.command(
    "update", epilog=options.example("memkit shared update", "memkit shared update --check")
)
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=options.complete_shared)
@click.option("--ref", metavar="REF", help="Follow this branch, tag or commit from now on.")
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if something is newer.")
@_timeout_option
@options.dry_run_flag
@options.json_flag
def shared_update(
    names: tuple[str, ...],
    ref: str | None,
    check: bool,
    timeout: float,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Bring the copies up to date, and say what changed."""
    with _fetching() as shared:
        changes = shared.update(names, ref=ref, timeout=timeout, dry_run=dry_run or check)
    _print_changes(changes, as_json)
    output.exit_unless(not (check and changes["changed"]))


@shared_command.command("list", epilog=options.example("memkit shared list"))
@options.json_flag
def shared_list(as_json: bool) -> None:
    """List the shared stores, without the network."""
    found = SharedStores(options.project()).list()
    output.warnings(found["warnings"])
    if as_json:
        output.as_json(found)
        return
    if not found["stores"]:
        output.message(_NONE)
    for item in found["stores"]:
        pin = Pin(name=item["name"], url=item["url"], path=item["path"], commit=item["commit"])
        size = count(item["entries"], "entry", "entries")
        row = f"{item['name']}  {size}  {pin.origin}, following {item['ref']}"
        output.result(row, indent=4)
        for entry in item["set_aside"]:
            output.row(f"  set aside  {entry['id']}  ", entry["title"])


@shared_command.command("remove", epilog=options.example("memkit shared remove handbook"))
@click.argument("name", shell_complete=options.complete_shared)
@options.dry_run_flag
@options.json_flag
def shared_remove(name: str, dry_run: bool, as_json: bool) -> None:
    """Delete a copy and its pin."""
    _print_changes(SharedStores(options.project()).remove(name, dry_run=dry_run), as_json)


@shared_command.command("set-aside", epilog=options.example("memkit shared set-aside 3f2a"))
@click.argument(
    "names", metavar="ID...", nargs=-1, required=True, shell_complete=options.complete_entry
)
@click.option("--undo", is_flag=True, help="Have them back.")
@options.dry_run_flag
@options.json_flag
def shared_set_aside(names: tuple[str, ...], undo: bool, dry_run: bool, as_json: bool) -> None:
    """Do without some shared entries in this repository."""
    result = SharedStores(options.project()).set_aside(names, undo=undo, dry_run=dry_run)
    output.warnings(result["warnings"])
    if as_json:
        output.as_json(result)
        return
    action = "brought back" if undo else "set aside"
    if dry_run:
        action = f"would be {action}"
    for entry in result["entries"]:
        output.row(f"{action}  {entry['id']}  ", entry["title"])


@contextmanager
def _fetching() -> Iterator[SharedStores]:
    """Yield the shared stores. On a terminal, git's progress takes one line until the end."""
    is_attended = options.on_terminal() and sys.stderr.isatty()

    with output.status_line() as progress:

        def watch(pin: Pin) -> Progress | None:
            progress("")
            output.message(f"fetching {pin.name} from {pin.url}")
            return progress if is_attended else None

        yield SharedStores(options.project(), options.path("."), watch)


def _print_changes(changes: ChangesJson, as_json: bool) -> None:
    for item in changes["stores"]:
        output.warnings(item["warnings"])
    output.warnings(changes["warnings"])
    if as_json:
        output.as_json(changes)
        return
    if not changes["stores"]:
        output.message(_NONE)
    for item in changes["stores"]:
        output.result(_headline(item, changes["dry_run"]))
        _print_entries("added", item["added"], "green")
        _print_entries("changed", item["changed"], "yellow")
        _print_entries("removed", item["removed"], "red")
    if changes["changed"] and not changes["dry_run"]:
        output.message(f"read the changes under {HOME}/, and commit them")


def _headline(item: CopiedJson, dry_run: bool) -> str:
    if item["action"] == "unchanged":
        return f"{item['name']}: up to date"
    action = f"would be {item['action']}" if dry_run else item["action"]
    at = "" if item["action"] == "removed" else f" at {item['commit']:.10}"
    return f"{item['name']}: {action}{at}"


def _print_entries(verb: str, entries: list[NamedJson], colour: str) -> None:
    for entry in entries:
        aside = " (set aside)" if entry["set_aside"] else ""
        output.row(f"  {verb:7}  {entry['id']}  ", entry["title"], aside, fg=colour)
