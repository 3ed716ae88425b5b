"""`import`: previewing, picking and writing lessons, and taking over Mikey Agent's tasks."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

import click

from memkit.base import tracking
from memkit.base.checkout import TASKS
from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.requests import Request
from memkit.base.text import count, listed, quoted_path, shortened
from memkit.cli import editor, options, output, requests, tasks
from memkit.importers import finding, moving, plan
from memkit.importers.items import Destination, Item
from memkit.importers.moving import Move
from memkit.importers.plan import Imported
from memkit.importers.selection import LEAVE_IN_PLACE, Selection
from memkit.ledger.entry import Entry
from memkit.note.request import on_new_store
from memkit.store import lookup
from memkit.store.project import Project
from memkit.tasks import mikey
from memkit.tasks.mikey import ImportedTasksJson

_RANGE = r"\d{1,5}(?:-\d{1,5})?"
#: Fewer files than this are read before a bar could be.
_MANY_FILES = 20
_INDENT = 7


@click.command(
    "import",
    epilog=options.example(
        "memkit import", "memkit import docs/adr", "memkit import AGENTS.md --approve 1,4-6 --move"
    ),
)
@click.argument("names", metavar="[PATH]...", nargs=-1, shell_complete=options.complete_path)
@click.option(
    "--approve",
    metavar="[N,N-N|fit]",
    is_flag=False,
    flag_value="all",
    help="Write every candidate, these numbers, or as many as fit.",
)
@click.option("--update", is_flag=True, help="Update the entries whose source has changed.")
@click.option("--move", is_flag=True, help="Take what is imported out of its committed files.")
@options.store_option("Write to this folder's store, creating it; with no PATH, search only there.")
@click.option("--input", "source", hidden=True)
@options.dry_run_flag
@options.json_flag
def import_command(
    names: tuple[str, ...],
    approve: str | None,
    update: bool,
    move: bool,
    store: str | None,
    source: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Bring in lessons from files that you already have.

    It reads AGENTS.md and the like, lists of gotchas, decision records, and other tools' memories.
    With no PATH, it finds them. On a terminal you pick from a list; elsewhere it only previews,
    unless you give --approve. PATH may be a batch: entries whose Source names the lines that each
    stands for.
    """
    if approve and not re.fullmatch(rf"all|fit|{_RANGE}(?:, ?{_RANGE})*", approve):
        if not options.path(approve).exists():
            raise click.UsageError(
                "--approve takes numbers, as in 1,4-6, or fit, or nothing for all."
            )
        names, approve = (approve, *names), "all"
    project = options.project()
    target_store = lookup.store_to_write(project, options.folder(), store)
    target = Destination(store=target_store, is_named=store is not None)
    given = [options.path(name).absolute() for name in names]
    if source is not None:
        if names or approve or update or move:
            raise click.UsageError("With --input, the request has `file_path` and `approve`.")
        _answer_request(project, source, target, dry_run=dry_run)
    elif any(map(mikey.holds_tasks, given)):
        is_alone = all(map(mikey.holds_tasks, given)) and not (update or move or store)
        if not is_alone or approve not in (None, "all"):
            raise click.UsageError(
                f"Tasks are imported whole and by themselves: `memkit import {mikey.FOLDER}`,"
                " and then with --approve."
            )
        _import_tasks(project, given, is_approved=bool(approve), dry_run=dry_run, as_json=as_json)
    else:
        paths = [str(path) for path in given] or _find_sources(project, target)
        _import_lessons(
            project,
            paths,
            target,
            approve,
            update=update,
            move=Move() if move else None,
            dry_run=dry_run,
            as_json=as_json,
        )


# Lessons


def pick(
    project: Project,
    paths: Sequence[str],
    destination: Destination,
    how: Callable[[set[str]], Move | None],
) -> Imported:
    """Let a person filter, read, edit and pick the candidates, and write those.

    `how` is given the files that could be cut, and says whether to move.
    """
    from memkit.cli.picker import Picker  # noqa: PLC0415 - It loads prompt_toolkit.

    found = _read(project, paths, destination)
    if not found.approvable:
        _print_preview(found)
        return found
    chosen = Selection(found)
    picker = Picker(chosen)
    while True:
        wish = picker.show()
        if wish in ("quit", "interrupt"):
            break
        try:
            if wish == "edit":
                _edit_candidate(project, chosen, picker.number)
                continue
            if not chosen.picked:
                raise Refused("Nothing is picked. Tab picks an item, and Esc leaves.")
            move = how({one.file for number in chosen.picked for one in found.movable(number)})
            done = _write(project, found, chosen.picked, chosen.edited, move=move)
        except Refused as error:
            picker.notice = str(error)
            continue
        _print_written(done)
        _print_moved(done, chosen.picked if move else ())
        _save_edits(project, chosen, written=chosen.picked)
        return done
    output.message("nothing written")
    _save_edits(project, chosen, written=set())
    if wish == "interrupt":
        raise KeyboardInterrupt
    return found


def with_batch(project: Project, path: str) -> Project:
    """Give a view of the project in which a file's candidates are stored, to try their triggers."""
    target = Destination(store=lookup.store_to_write(project, options.folder(), None))
    found = _read(project, [str(options.path(path).absolute())], target)
    left_out = [item for item in found.rejected.values() if not item.is_stored]
    output.warnings(f"left out {item.source}: {item.reason}" for item in left_out)
    output.warnings(f"left out {found.items[one].source}: it is an update" for one in found.changed)
    return plan.as_if_approved(project, found)


def _edit_candidate(project: Project, chosen: Selection, number: int) -> None:
    editor.edit(
        project,
        name=f"import-{number}",
        text=chosen.entries[number].text,
        accept=lambda text: chosen.edit(number, text, project.screen),
        again="`memkit note KIND --file PATH` stores it",
    )


def _save_edits(project: Project, chosen: Selection, written: set[int]) -> None:
    """Keep the text of each candidate that was edited but not written."""
    for number in sorted(chosen.typed - written):
        entry = chosen.entries[number]
        file = editor.keep(project, f"import-{number}", entry.text)
        again = f"`memkit note {entry.kind} --file PATH` stores it"
        output.message(editor.where_kept(project, file, entry.text, again))


def _import_lessons(
    project: Project,
    paths: list[str],
    target: Destination,
    approve: str | None,
    *,
    update: bool,
    move: Move | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    is_decided = approve or update
    can_pick = options.on_terminal() and output.is_terminal() and os.environ.get("TERM") != "dumb"
    if can_pick and not (is_decided or as_json or dry_run):
        done = pick(project, paths, target, lambda _: move)
        files = sorted({entry.file for entry in done.written}.union(done.moved))
        if files:
            output.message(f"look them over, and commit {listed(files)}")
        return
    found = _read(project, paths, target)
    numbers = _approved_numbers(found, approve if is_decided else "fit")
    if update:
        numbers.update(found.changed)
    if move and (approve == "all" or not is_decided):
        numbers.update(found.stored)
    output.warnings(plan.trigger_warnings(project, found, numbers if is_decided else found.items))
    if is_decided:
        found = _write(project, found, numbers, move=move, dry_run=dry_run)
    elif move:
        output.warnings(plan.copy_warnings(project, found, numbers, move))
        moved = plan.approve(project, found, numbers, move=move, dry_run=True).moved
        found = found._replace(moved=moved)
    if as_json:
        output.as_json({**found.as_json(), "dry_run": dry_run})
        return
    if is_decided:
        _print_written(found, dry_run=dry_run)
    else:
        _print_preview(found)
    _print_moved(found, numbers if move else (), dry_run=dry_run or not is_decided)


def _answer_request(project: Project, source: str, target: Destination, *, dry_run: bool) -> None:
    """Take memcoder's request, and add its keys to the reply.

    A request can approve the new candidates, but neither a rejected one nor an update.
    """
    with requests.given(source, {}) as given:
        request = Request(given)
    path = options.path(request.text("file_path", required=True)).absolute()
    is_approved = request.switch("approve", False)
    found = _read(project, [str(path)], target._replace(scope=request.text("agent_id")))
    if is_approved:
        found = _write(project, found, found.candidates, dry_run=dry_run)
    reply = found.as_json()
    recorded = reply["candidates"] if is_approved and not dry_run else []
    output.as_json({**reply, "dry_run": dry_run, "approved": is_approved, "recorded": recorded})


def _find_sources(project: Project, target: Destination) -> list[str]:
    package = target.store.package if target.is_named else ""
    names = finding.sources(project, package or "")
    if not names:
        output.message(
            "found no AGENTS.md, decision record or list of lessons; name a file or a folder"
        )
    if project.has(mikey.FOLDER):
        folder = options.as_typed(project, mikey.FOLDER)
        output.message(
            f"Mikey Agent's tasks are here; `memkit import {quoted_path(folder)}` previews them"
        )
    return [str(project.path(name)) for name in names]


def _approved_numbers(found: Imported, approve: str | None) -> set[int]:
    if not approve:
        return set()
    if approve == "all":
        return set(found.candidates)
    if approve == "fit":
        return set(found.space.fitting(found.candidates))
    numbers: set[int] = set()
    for span in approve.split(","):
        ends = [int(end) for end in span.split("-")]
        numbers.update(range(min(ends), max(ends) + 1))
    return numbers


def _read(project: Project, paths: Sequence[str], destination: Destination) -> Imported:
    found = plan.preview(project, paths, destination, _with_progress)
    output.warnings(item.reason for item in found.failures)
    return found


def _with_progress(names: list[str]) -> Iterator[str]:
    label = f"Reading {count(len(names), 'file')}"
    return output.progress(names, label, hidden=len(names) < _MANY_FILES)


def _write(
    project: Project,
    found: Imported,
    numbers: Collection[int],
    edited: Mapping[int, Entry] = {},
    *,
    move: Move | None = None,
    dry_run: bool = False,
) -> Imported:
    entries = {**found.approvable, **edited}
    stores = {Store.of(entries[number].file) for number in numbers if number in entries}
    for store in stores:
        output.warnings(on_new_store(project, store))
    copies = plan.copy_warnings(project, found, numbers, move) if move else []
    found = plan.approve(project, found, numbers, edited, move=move, dry_run=dry_run)
    output.warnings(copies)
    output.warnings(tracking.ignored_warnings(project, {entry.file for entry in found.written}))
    return found


def _print_written(found: Imported, *, dry_run: bool = False) -> None:
    updated = len(found.updated)
    added = count(len(found.written) - updated, "entry", "entries")
    summary = f"would import {added}" if dry_run else f"imported {added}"
    if updated:
        summary += f" and update {updated}" if dry_run else f" and updated {updated}"
    output.result(summary)
    left = [number for number in found.changed if number not in found.updated]
    for number in left:
        output.message(_changed_line(number, found.items[number]).strip())
    if left:
        output.message("--update brings those changes in")
    written = {entry.id for entry in found.written}
    for item in found.items.values():
        if item.is_left_alone and item.entry and item.entry.id not in written:
            output.message(f"left out {item.source}: {item.reason}")


def _print_moved(found: Imported, numbers: Collection[int], *, dry_run: bool = False) -> None:
    """Say how much context a move of these items saves, and which of them it only copies."""
    verb = "would take" if dry_run else "took"
    for one in found.moved.values():
        size = f"{one['bytes']:,} of {one['bytes'] + one['bytes_left']:,} bytes"
        output.result(f"{verb} {count(one['lines'], 'line')} out of {one['file']}: {size}")
    if found.moved:
        saved = count(sum(one["tokens"] for one in found.moved.values()), "token")
        files = "that file" if len(found.moved) == 1 else "those files"
        output.result(f"that saves about {saved} of context for an agent that loads {files}")
    copied = [found.items[number].source for number in sorted(numbers) if not found.movable(number)]
    if copied:
        output.message(
            f"copied only, as a decision record or with no lines of its own: {listed(copied)}"
        )


def _print_preview(found: Imported) -> None:
    candidates = found.candidates
    fitting = set(found.space.fitting(candidates))
    with output.paged():
        _print_items(found, fitting)
    summary = count(len(candidates), "candidate")
    if candidates:
        summary += f", of which {len(fitting)} will fit"
    stored = sum(item.is_stored for item in found.items.values())
    if stored:
        summary += f"; {stored} already stored"
    summary += "; nothing written"
    if candidates and len(fitting) == len(candidates):
        summary += "; --approve writes them"
    if found.approvable:
        summary += "; --approve N,N writes those numbers, even if rejected"
    if found.changed:
        summary += "; --update takes the changes"
    if found.stored or (found.batches and candidates):
        summary += "; --approve --move also takes the passages out of their files"
    output.message(summary)
    if any(moving.holds_instructions(file) for file in found.seen) and candidates:
        output.message(LEAVE_IN_PLACE)
    ways = found.ways_to_fit(candidates.values())
    if ways:
        output.message(f"With all of them, {ways}.")


def _print_items(found: Imported, fitting: Collection[int]) -> None:
    approvable = found.approvable
    for number, entry in found.candidates.items():
        room = "" if number in fitting else " [no room]"
        row = f"{number:3}. {entry.kind}: {entry.title} ({found.items[number].source}){room}"
        output.result(row, indent=_INDENT)
        if found.items[number].file in found.batches:
            for quotation in found.quotations(number):
                output.result(" " * _INDENT + quotation, indent=_INDENT, dim=True)
    for number in found.changed:
        row = _changed_line(number, found.items[number])
        output.result(row, indent=_INDENT, fg="yellow")
    for number, item in found.rejected.items():
        if item.is_stored:
            continue
        mark = f"{number:3}." if number in approvable else "    "
        verdict = "question" if item.is_question else "rejected"
        row = f"{mark} {verdict} {item.source}: {item.reason}"
        output.result(row, indent=_INDENT, dim=not item.is_question)
        if item.text:
            output.result(" " * _INDENT + shortened(item.text, 160), indent=_INDENT, dim=True)


def _changed_line(number: int, item: Item) -> str:
    name = item.stored.id if item.stored else ""
    title = item.entry.title if item.entry else ""
    return f"{number:3}. changed since it was imported as {name}: {title} ({item.source})"


# Tasks


def _import_tasks(
    project: Project, paths: Sequence[Path], *, is_approved: bool, dry_run: bool, as_json: bool
) -> None:
    found = mikey.import_tasks(project, paths, dry_run=dry_run or not is_approved)
    output.warnings(found["warnings"])
    if as_json:
        written = found["written"] if is_approved else []
        output.as_json({**found, "written": written, "dry_run": dry_run})
        return
    summary = _count_tasks(found)
    if is_approved:
        _print_rejected_tasks(found)
        output.result(f"{'would import' if dry_run else 'imported'} {summary}")
        return
    with output.paged():
        tasks.print_rows(found["tasks"])
        _print_rejected_tasks(found)
    if dry_run or not found["tasks"] or not options.on_terminal():
        advice = "; --approve writes them" if found["tasks"] else ""
        output.message(f"{summary}; nothing written{advice}")
    elif output.confirm(f"Import {summary}?"):
        written = mikey.import_tasks(project, paths, dry_run=False)["written"]
        output.result(f"imported {count(len(written), 'task')}")
        output.message(f"look them over, and commit {TASKS}")


def _print_rejected_tasks(found: ImportedTasksJson) -> None:
    for line in found["rejected"]:
        output.result(f"rejected {line['source']}: {line['reason']}")


def _count_tasks(found: ImportedTasksJson) -> str:
    others = {"already stored": len(found["already_stored"]), "rejected": len(found["rejected"])}
    aside = ", ".join(f"{number} {fate}" for fate, number in others.items() if number)
    return count(len(found["tasks"]), "task") + (f" ({aside})" if aside else "")
