"""The commands that read the stores: `recall`, `list` and `show`."""

import re
from collections.abc import Iterator
from itertools import groupby

import click

from memkit.base.layout import ROOT_NAME
from memkit.base.text import count, one_line
from memkit.cli import options, output
from memkit.cli.scanning import scan_ahead
from memkit.guard.screen import Screened
from memkit.hints.situations import MOMENTS
from memkit.learning import mentions
from memkit.recall.hits import Recalled, shown
from memkit.recall.query import Question, recall, seen_from
from memkit.store import lookup
from memkit.store.reader import DATA_LABEL, Reader

_MAX_QUERY_BYTES = 1024 * 1024
#: The key in `click.Context.meta` of the words that look like options.
_DASHED = "memkit.dashed"


class _TakesFlags(click.Command):
    """Lets `recall --no-verify` search for that flag, and notes which words look like options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        unquoted = args[: args.index("--")] if "--" in args else args
        ctx.meta[_DASHED] = [word for word in unquoted if re.fullmatch(r"--?[A-Za-z]\S*", word)]
        # click would find an `-h` inside `-Wshadow` too, so that spelling is handled here.
        return super().parse_args(ctx, ["--help"] if "-h" in unquoted else args)


@click.command(
    "recall",
    cls=_TakesFlags,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
    epilog=options.example(
        "memkit recall vacuum transaction",
        "memkit recall --file src/db.py --budget 500",
        'memkit recall --as command "docker compose down -v"',
    ),
)
@click.argument("query", nargs=-1)
@click.option(
    "--file",
    "files",
    metavar="PATH",
    multiple=True,
    shell_complete=options.complete_path,
    help="Entries about this path.",
)
@click.option("--changed", is_flag=True, help="Entries about the working tree's changes.")
@options.kind_option
@click.option("--scope", metavar="NAME", help="Leave out entries of any other scope.")
@options.store_option("Only this folder's store, or shared/NAME.")
@click.option("--limit", type=click.IntRange(1), default=5, metavar="N", help="At most N (5).")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="Print no more than this.")
@click.option("--strict", is_flag=True, help="Only confident hits.")
@click.option("--semantic/--no-semantic", default=None, help="Also match by meaning, with a model.")
@click.option(
    "--as",
    "moment",
    type=click.Choice(MOMENTS),
    help="What a hook would show, and why, if QUERY were that.",
)
@click.option(
    "--batch",
    metavar="PATH",
    shell_complete=options.complete_path,
    help="With --as: as if this file had been imported.",
)
@options.json_flag
def recall_command(
    query: tuple[str, ...],
    files: tuple[str, ...],
    changed: bool,
    kind: str | None,
    scope: str | None,
    store: str | None,
    limit: int,
    budget: int | None,
    strict: bool,
    semantic: bool | None,
    moment: str | None,
    batch: str | None,
    as_json: bool,
) -> None:
    """Find the entries that answer a query, best first.

    Typos are forgiven. `a|b|c` means any of them, and `-` reads the query from stdin.
    """
    if not (query or files or changed):
        raise click.UsageError("Give a QUERY, --file or --changed.")
    if batch and not moment:
        raise click.UsageError("--batch goes with --as.")
    text = " ".join(query)
    if text == "-":
        text = options.read_text("-", _MAX_QUERY_BYTES, "the query is larger than 1 MiB; trim it")
    question = Question(
        query=text,
        kind=kind,
        limit=limit,
        strict=strict,
        files=[options.path(name).absolute() for name in files],
        changed=changed,
        budget=budget,
        semantic=semantic,
        scopes=seen_from(scope),
        folder=options.folder(),
        store=store,
    )
    project = options.project()
    if batch:
        from memkit.cli import importing  # noqa: PLC0415 - It loads every reader of `import`.

        project = importing.with_batch(project, batch)
    render = _json_text if as_json else Recalled.as_text
    if moment:
        from memkit.hints.trial import trial  # noqa: PLC0415 - A plain recall matches no hints.

        folder = str(options.path(".").absolute())
        found = trial(project, moment, question, folder=folder, render=render)
    else:
        found = recall(project, question, render=render, progress=_with_progress_bar)
        _reject_mistyped_options(query, found)
        found = mentions.with_skills(project, question, found, render)
    output.warnings(found.warnings)
    if as_json:
        output.as_json(found.as_json())
    else:
        _print_recalled(found, question)


def _json_text(found: Recalled) -> str:
    return output.json_text(found.as_json()) + "\n"


def _print_recalled(found: Recalled, question: Question) -> None:
    if found.hits or found.skills:
        output.result(DATA_LABEL, indent=0, dim=True)
    for hit in found.hits:
        output.result()
        if hit.strength == "pointer":
            output.result(hit.as_text())
            continue
        output.entry(hit.entry, hit.terms, hit.label)
        if hit.strength == "hold":
            output.result("(the command would be held once)", dim=True)
        if hit.caveat:
            output.result(hit.caveat, fg="red")
    for mention in found.skills:
        label, _, rest = mentions.as_text(mention).partition("\n")
        output.result(f"\n{label}", fg="cyan")
        output.result(rest)
    if found.remark(question.limit):
        output.message(found.remark(question.limit))


def _with_progress_bar(texts: list[str]) -> Iterator[str]:
    return output.progress(texts, f"Embedding {count(len(texts), 'entry', 'entries')}")


def _reject_mistyped_options(query: tuple[str, ...], found: Recalled) -> None:
    """Refuse a flag that no hit mentions, since it was more likely meant for memkit."""
    context = click.get_current_context()
    for word in context.meta[_DASHED]:
        if word in query and not any(word in hit.entry.text for hit in found.hits):
            message = f"No such option: {word}. To search for it, put `--` before the query."
            raise click.UsageError(message, context)


@click.command(
    "list", epilog=options.example("memkit list --kind gotchas", "memkit list --store packages/api")
)
@options.kind_option
@options.store_option("Only this folder's store, or shared/NAME.")
@click.option("--scope", metavar="NAME", help="Only the entries with this scope.")
@options.json_flag
def list_command(kind: str | None, store: str | None, scope: str | None, as_json: bool) -> None:
    """List every entry, one a line."""
    project = options.project()
    reader = Reader(project, lookup.stores_to_read(project, options.folder(), store))
    if scope is None:
        scan_ahead(project, reader.stores)
    entries = reader.entries(kind, scope)
    output.warnings(reader.warnings)
    if as_json:
        output.as_json({"entries": [e.as_json() for e in entries], "withheld": reader.withheld})
        return
    if not entries:
        output.message("no entry has that scope" if scope else "no entries; `memkit note` adds one")
    elif output.is_terminal():
        with output.paged():
            _list_by_file(entries)
    else:
        _list_in_columns(entries)


def _list_in_columns(entries: list[Screened]) -> None:
    stores = {entry.store for entry in entries}
    width = max(map(len, stores))
    for entry in entries:
        place = "" if stores == {ROOT_NAME} else f"{entry.store:{width}}  "
        start = f"{entry.id}  {entry.kind:9}  {entry.date or '':10}  {place}"
        output.row(start, entry.title, _scope_mark(entry))


def _list_by_file(entries: list[Screened]) -> None:
    """List under headings in place of two columns, which leaves more room for the titles."""
    by_file = groupby(entries, lambda entry: (entry.store, entry.kind))
    for number, ((store, kind), group) in enumerate(by_file):
        found = list(group)
        place = "" if store == ROOT_NAME else f" in {store}"
        if number:
            output.result()
        output.result(f"{kind}{place} ({len(found)})", bold=True)
        for entry in found:
            output.row(f"{entry.id}  {entry.date or '':10}  ", entry.title, _scope_mark(entry))


def _scope_mark(entry: Screened) -> str:
    return f"  (scope: {one_line(entry.scope)})" if entry.scope else ""


@click.command("show", epilog=options.example("memkit show 3f2a"))
@click.argument("name", metavar="ID", shell_complete=options.complete_entry)
@options.json_flag
def show_command(name: str, as_json: bool) -> None:
    """Show one entry, by its id, the start of its id, or its whole title.

    To search by words, use `memkit recall`.
    """
    reader = Reader(options.project())
    hit = shown(reader.project, reader.show(name))
    if reader.redirect:
        output.warnings([reader.redirect])
    if as_json:
        output.as_json(hit.as_shown())
        return
    with output.paged():
        output.result(DATA_LABEL, indent=0, dim=True)
        output.result()
        output.entry(hit.entry)
        if hit.caveat:
            output.result(hit.caveat, fg="red")
