import re

import click

from memkit.base import tracking
from memkit.base.text import count
from memkit.cli import options, output
from memkit.guard.screen import Screen
from memkit.importers import plan
from memkit.note import placing
from memkit.store import choice

_RANGE = r"\d{1,5}(?:-\d{1,5})?"


@click.command(
    "import",
    epilog=options.example("memkit import AGENTS.md", "memkit import AGENTS.md --approve 1,4-6"),
)
@click.argument("names", metavar="FILE...", nargs=-1, shell_complete=options.complete_path)
@click.option(
    "--approve", metavar="[N,N-N]", is_flag=False, flag_value="all", help="Write all, or these."
)
@options.store_option("Write to this folder's store, creating it (the nearest).")
@options.json_flag
def command(names: tuple[str, ...], approve: str | None, store: str | None, as_json: bool) -> None:
    """Bring in rules and decisions from files that you already have.

    It reads AGENTS.md and the like, runbooks, decision records, lessons with front matter, and
    mulch's JSONL. Without --approve it only previews.
    """
    if approve and not re.fullmatch(rf"all|{_RANGE}(?:, ?{_RANGE})*", approve):
        if not options.path(approve).exists():
            raise click.UsageError("--approve takes numbers, as in 1,4-6, or nothing for all.")
        names, approve = (approve, *names), "all"
    if not names:
        raise click.UsageError("Give at least one FILE.")
    checkout = options.checkout()
    target = choice.to_write(checkout, options.folder(), store)
    found = plan.preview(checkout, [options.path(name).absolute() for name in names], target)
    if approve:
        output.warnings(list(placing.on_new_store(checkout, target, Screen.of(checkout))))
        found = plan.approve(checkout, found, None if approve == "all" else _numbers(approve))
    output.warnings(tracking.ignored_warnings(checkout, {entry.file for entry in found.written}))
    if as_json:
        output.as_json(found.as_json())
    elif approve:
        output.result(f"imported {count(len(found.written), 'entry', 'entries')}")
    else:
        _preview(found)


def _numbers(selection: str) -> set[int]:
    spans = (sorted(map(int, span.split("-"))) for span in selection.split(","))
    return {number for span in spans for number in range(span[0], span[-1] + 1)}


def _preview(found: plan.Imported) -> None:
    for number, entry in found.candidates.items():
        output.result(f"{number:3}. {entry.kind}: {entry.title} ({entry.source})")
    for item in found.rejected:
        output.result(f"     rejected {item['source']}: {item['reason']}", dim=True)
    advice = "; --approve writes them, or --approve 1,3 some" if found.candidates else ""
    output.message(f"{count(len(found.candidates), 'candidate')}, nothing written{advice}")
