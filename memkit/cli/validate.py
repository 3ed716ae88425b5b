from __future__ import annotations

import click

from memkit.cli import options, output
from memkit.lint import Finding
from memkit.project import SETTINGS
from memkit.text import count, one_line
from memkit.upkeep.validate import Report, validate


@click.command("validate", epilog=options.example("memkit validate --memory --strict"))
@click.option("--memory", "memory_only", is_flag=True, help="Check the store alone.")
@click.option("--strict", is_flag=True, help="Treat warnings as errors.")
@options.json_flag
@click.pass_context
def command(context: click.Context, memory_only: bool, strict: bool, as_json: bool) -> None:
    """Fail on secrets, injection and damage in what is stored."""
    report = validate(options.project(), memory_only=memory_only, strict=strict)
    if as_json:
        output.as_json(report.as_json())
    else:
        _print(report)
    context.exit(0 if report.ok else 1)


def _print(report: Report) -> None:
    for item in report.findings:
        output.result(line(item), fg="red" if item.level == "error" else "yellow")
    errors = sum(item.level == "error" for item in report.findings)
    tally = f"{count(errors, 'error')}, {count(len(report.findings) - errors, 'warning')}"
    output.message(f"{'ok' if report.ok else 'failed'}: {tally}")
    if any(item.is_unsafe for item in report.findings):
        output.message(
            "Reword what was flagged. Allowing a false alarm is a person's decision:"
            f" they add its fingerprint to `allow` in {SETTINGS}."
        )


def line(item: Finding) -> str:
    notes = ["warning"] if item.level == "warning" else []
    notes += [f"fingerprint {item.fingerprint}"] if item.is_unsafe else []
    suffix = f" [{', '.join(notes)}]" if notes else ""
    return one_line(f"{item.file}:{item.line}: {item.rule} {item.message}{suffix}")
