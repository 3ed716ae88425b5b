from __future__ import annotations

import re

import click

from memkit.cli import options, output
from memkit.recall import Recalled, recall
from memkit.text import count

_MAX_QUERY_BYTES = 1024 * 1024
_DASHED = "memkit.dashed"


class _TakesFlags(click.Command):
    """Lets `recall --no-verify` search for that flag, and notes which words look like options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        unquoted = args[: args.index("--")] if "--" in args else args
        ctx.meta[_DASHED] = [word for word in unquoted if re.fullmatch(r"--?[A-Za-z]\S*", word)]
        return super().parse_args(ctx, args)


@click.command(
    "recall",
    cls=_TakesFlags,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
    epilog=options.example("memkit recall vacuum transaction", "memkit recall 'redis|cache'"),
)
@click.argument("query", nargs=-1, required=True)
@options.kind_option
@click.option("--limit", type=click.IntRange(1), default=5, metavar="N", help="At most N (5).")
@options.json_flag
def command(query: tuple[str, ...], kind: str | None, limit: int, as_json: bool) -> None:
    """Find the entries that answer a query, best first.

    Typos are forgiven. `a|b|c` means any of them, and `-` reads the query from stdin.
    """
    text = " ".join(query)
    if text == "-":
        text = options.read_text("-", _MAX_QUERY_BYTES, "the query is larger than 1 MiB; trim it")
    found = recall(options.project(), text, kind=kind, limit=limit)
    _reject_mistyped_options(query, found)
    output.warnings(found.warnings)
    if as_json:
        output.as_json(found.as_json())
        return
    if not found.hits:
        output.message("no match")
        return
    output.result(output.DATA_LABEL, dim=True)
    for hit in found.hits:
        output.result()
        output.entry(hit.entry)
    if found.omitted:
        output.message(f"{count(found.omitted, 'more match', 'more matches')}; raise --limit")


def _reject_mistyped_options(query: tuple[str, ...], found: Recalled) -> None:
    """A flag that no hit mentions was more likely meant for memkit."""
    context = click.get_current_context()
    for word in context.meta[_DASHED]:
        if word in query and not any(word in hit.entry.text for hit in found.hits):
            message = f"No such option: {word}. To search for it, put `--` before the query."
            raise click.UsageError(message, context)
