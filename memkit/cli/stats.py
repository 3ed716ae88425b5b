"""`stats`: how full the store is, what agents were told, and muting or replaying hints."""

from collections import Counter
from itertools import groupby

import click

from memkit.base.layout import ROOT_NAME, SHARED_PREFIX
from memkit.base.text import count
from memkit.cli import options, output
from memkit.hints import muting
from memkit.learning.outcomes import in_words
from memkit.reports.stats import MOST_COMMITS, NOISY_DAYS, ReplayJson, StatsJson, replay, stats


@click.command(
    "stats",
    epilog=options.example("memkit stats", "memkit stats --replay 50", "memkit stats --mute 3f2a"),
)
@click.option(
    "--replay",
    "commits",
    type=click.IntRange(1, MOST_COMMITS),
    metavar="N",
    help="What the last N commits would have brought.",
)
@click.option(
    "--mute", metavar="ID", shell_complete=options.complete_entry, help="Stop its hints here."
)
@click.option("--unmute", metavar="ID", shell_complete=options.complete_entry, help="Undo that.")
@options.json_flag
def stats_command(commits: int | None, mute: str | None, unmute: str | None, as_json: bool) -> None:
    """Show how full the store is, and which entries get used.

    "shown" is the number of times that this clone showed an entry to a person or an agent.
    """
    if [commits, mute, unmute].count(None) < 2:
        raise click.UsageError("Give only one of --replay, --mute and --unmute.")
    project = options.project()
    if commits:
        _print_replay(replay(project, commits), as_json=as_json)
    elif mute is not None:
        form = "{id} brings no hints in this clone; `memkit stats --unmute {id}` undoes that"
        output.record(muting.mute(project, mute), form, as_json)
    elif unmute is not None:
        output.record(muting.mute(project, unmute, undo=True), "{id} brings hints again", as_json)
    else:
        _print_stats(stats(project), as_json=as_json)


def _print_stats(found: StatsJson, *, as_json: bool) -> None:
    output.warnings(found["warnings"])
    if as_json:
        output.as_json(found)
        return
    with output.paged():
        _print_sizes(found)
        _print_drafts(found)
        _print_hints(found)
        _print_use(found)


def _print_replay(found: ReplayJson, *, as_json: bool) -> None:
    output.warnings(found["warnings"])
    if as_json:
        output.as_json(found)
        return
    hints = found["hints"]
    by_entry = Counter((hint["id"], hint["title"]) for hint in hints)
    with output.paged():
        for (commit, subject), its_own in groupby(hints, lambda h: (h["commit"], h["subject"])):
            output.row(f"{commit:.10} ", subject, fg="cyan")
            for hint in its_own:
                output.row(f"  {hint['id']}  ", hint["title"])
                place = f"{hint['file']}:{hint['line']}"
                output.result(f"{'':12}{hint['reason']} at {place}", indent=14, dim=True)
        if hints:
            output.result("\ncommits  entries", bold=True)
            for (name, title), times in by_entry.most_common():
                output.row(f"{times:7}  {name}  ", title)
            output.result()
        with_hints = {hint["commit"] for hint in hints}
        commits = f"{len(with_hints)} of {count(found['commits'], 'commit')}"
        output.result(f"{commits} would have brought {count(len(hints), 'hint')}.")
        output.result("Only edits were played: git keeps no prompts, commands or errors.", dim=True)


def _print_hints(found: StatsJson) -> None:
    if found["recent"]:
        output.result("\nrecent hints", bold=True)
    for hint in found["recent"]:
        when = hint["time"][:16].replace("T", " ")
        output.row(f"{when}  {hint['strength']:7}  {hint['id']}  ", hint["title"])
        output.result(f"{'':18}matched: {hint['reason']}", indent=20, dim=True)
    if found["noisy"]:
        output.result(f"\nhints  noisiest triggers in {NOISY_DAYS} days", bold=True)
        output.result("Only if one comes when it should not, drop or narrow it as shown.")
    for noisy in found["noisy"]:
        output.row(f"{noisy['hints']:5}  {noisy['reason']} in {noisy['id']}  ", noisy["title"])
        output.verbatim(f"{'':7}{noisy['fix']}", dim=True)
    if found["noisy"]:
        output.result("To stop an entry's hints in this clone alone: `memkit stats --mute ID`")


def _print_sizes(found: StatsJson) -> None:
    for size in found["files"]:
        cap = "" if size["store"].startswith(SHARED_PREFIX) else f" of {size['max_lines']}"
        if size["lines"] or size["store"] == ROOT_NAME:
            output.result(f"{size['file']}: {size['lines']}{cap} lines")


def _print_drafts(found: StatsJson) -> None:
    if found["drafts"]:
        output.result("\ndrafts; see `memkit proposals`", bold=True)
    for draft in found["drafts"]:
        if draft.get("obstacle"):
            state = "needs a decision, for"
        else:
            state = "fits in" if draft["fits"] else "waits for room in"
        output.result(f"{draft['id']}  {draft['title']}  ({state} {draft['file']})", indent=10)


def _print_use(found: StatsJson) -> None:
    """Print how often each entry and skill was shown. A terminal only counts the unused entries."""
    entries = found["entries"]
    if output.is_terminal():
        entries = [entry for entry in entries if entry["shown"] or entry["muted"]]
    if entries:
        output.result("\nshown  entries", bold=True)
    for entry in entries:
        place = "" if entry["store"] == ROOT_NAME else f"  [{entry['store']}]"
        mark = "  (muted)" if entry["muted"] else ""
        output.row(f"{entry['shown']:5}  {entry['id']}  ", entry["title"], place + mark)
    if found["skills"]:
        output.result("\nshown  skills", bold=True)
    for skill in found["skills"]:
        health = in_words(skill["health"], skill["on_claims"])
        output.row(f"{skill['shown']:5}  ", skill["id"], f" ({health})")
    unused = len(found["entries"]) - len(entries)
    if unused:
        output.result(f"\nThis clone has not yet shown {count(unused, 'entry', 'entries')}.")
