import click

from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.layout import package_of
from memkit.base.text import count
from memkit.cli import completion, options, output
from memkit.prune.candidates import Candidate, EntryCandidate
from memkit.prune.decisions import Decision, Pruned, by_name, decide
from memkit.prune.survey import survey
from memkit.store import choice

_WOULD = {Decision.REMOVE: "would remove", Decision.KEEP: "would keep"}


@click.command(
    "prune", epilog=options.example("memkit prune --dry-run", "memkit prune --remove 3f2a9c1e")
)
@click.option("--dry-run", is_flag=True, help="Only list; change nothing.")
@click.option(
    "--remove",
    metavar="ID",
    multiple=True,
    shell_complete=completion.entries,
    help="Remove this entry. Repeatable.",
)
@click.option(
    "--keep",
    metavar="ID",
    multiple=True,
    shell_complete=completion.entries,
    help="Keep it, and stop asking for 180 days.",
)
@options.store_option("Propose only the entries of this folder's store.")
@options.json_flag
def command(
    dry_run: bool, remove: tuple[str, ...], keep: tuple[str, ...], store: str | None, as_json: bool
) -> None:
    """Propose entries to remove, for a person to approve.

    On a terminal, prune shows each candidate and asks. Elsewhere it changes nothing unless it
    is given --remove or --keep.
    """
    checkout = options.checkout()
    if store is not None and (remove or keep):
        raise click.UsageError("An id names its store already; leave --store out.")
    if remove or keep:
        done = by_name(checkout, remove, keep, dry_run=dry_run)
        if as_json:
            output.warnings(text for item in done for text in item.warnings)
            output.as_json({"decisions": [item.as_json() for item in done], "dry_run": dry_run})
        else:
            _report(done, dry_run)
        return
    found = survey(checkout, choice.to_read(checkout, options.folder(), store))
    output.warnings([*tracking.hidden_warnings(checkout), *found.warnings])
    if as_json:
        output.as_json(found.as_json())
    elif not found.candidates:
        output.message("nothing to prune")
    elif dry_run or not options.on_terminal():
        _list(found.candidates)
    else:
        _interview(checkout, found.candidates)


def _list(candidates: list[Candidate]) -> None:
    for item in candidates:
        place = f"  [{package}]" if (package := package_of(item.file)) else ""
        output.result(f"{item.id}  {item.reason}  {item.title}{place}")
        output.result(f"          {item.detail}", dim=True)
    output.message(
        f"{count(len(candidates), 'candidate')}; nothing changed. A person decides:"
        " `memkit prune` on a terminal, or --remove ID, or --keep ID."
    )


def _interview(checkout: Checkout, candidates: list[Candidate]) -> None:
    for number, item in enumerate(candidates, 1):
        output.result(f"\n{number} of {len(candidates)}, {item.reason}: {item.detail}", fg="yellow")
        if not isinstance(item, EntryCandidate):
            output.result(f"[{item.id}] {item.file} {item.title}")
        elif item.withheld:
            output.result(f"[{item.entry.id}] {item.entry.place} {item.title}")
        else:
            output.entry(item.entry)
        actions = {"remove": Decision.REMOVE, "keep": Decision.KEEP}
        question = "[r]emove, [k]eep, [s]kip or [q]uit"
        if isinstance(item, EntryCandidate) and item.new_source:
            actions["point"] = Decision.REPOINT
            question = f"re-[p]oint, {question}"
        answer = _choice(question, [*actions, "skip", "quit"])
        if answer == "quit":
            return
        if answer in actions:
            _report(decide(checkout, {item: actions[answer]}), dry_run=False)


def _choice(question: str, choices: list[str]) -> str:
    while True:
        answer = options.ask(question, default="skip").lower().replace("-", "")
        for word in choices:
            if answer.replace("repoint", "point") in (word, word[0]):
                return word


def _report(done: list[Pruned], dry_run: bool) -> None:
    output.warnings(text for item in done for text in item.warnings)
    for item in done:
        verb = _WOULD[item.decision] if dry_run else item.action
        where = "from" if item.decision is Decision.REMOVE else "in"
        output.result(f"{verb} {item.id} {where} {item.file}")
        if item.saved_to and not dry_run:
            output.message(f"git does not hold its text, so that is saved in {item.saved_to}")
