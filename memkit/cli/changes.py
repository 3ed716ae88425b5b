"""Showing what a piece of wiring changed."""

from memkit.cli import output
from memkit.install.pieces import Outcome


def show(outcome: Outcome, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        output.as_json(outcome.as_json() | {"dry_run": dry_run})
        return
    for change in outcome.changes:
        action = f"would be {change.action}" if dry_run else change.action
        output.result(f"{change.file}: {action} ({change.what})")
        for row in change.diff.splitlines() if dry_run else ():
            output.result(f"    {row}", fg="green" if row.startswith("+") else "red")
    if not outcome.changes:
        output.result("nothing to change")
    for note in outcome.notes:
        output.result(f"note: {note}")
