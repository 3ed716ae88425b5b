from typing import Any

import click

from memkit.cli import findings, options, output
from memkit.validate import gates

_FORMATS = {
    "text": findings.print_text,
    "github": findings.print_annotations,
    "sarif": findings.print_sarif,
}


@click.command(
    "validate",
    epilog=options.example("memkit validate --staged", "memkit validate --range origin/main..HEAD"),
)
@click.option("--memory", "memory_only", is_flag=True, help="Check the store alone.")
@click.option("--staged", is_flag=True, help="Check what will be committed.")
@click.option("--range", "commits", metavar="A..B", help="Check what each commit added.")
@click.option("--strict", is_flag=True, help="Treat warnings as errors.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS)), default="text", help="Output.")
@options.json_flag
def command(form: str, as_json: bool, **scope: Any) -> None:
    """Fail on secrets, injection and damage in what is stored."""
    report = gates.check(options.checkout(), **scope)
    if as_json:
        output.as_json(report.as_json())
    else:
        _FORMATS[form](report)
    output.exit_unless(report.ok)
