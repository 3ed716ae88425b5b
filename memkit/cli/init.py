from typing import Any

import click

from memkit.cli import changes, options
from memkit.install.init import init


@click.command(
    "init",
    epilog=options.example(
        "memkit init", "memkit init --github --from https://example.com/m.git@v1"
    ),
)
@click.option("--github", "for_github", is_flag=True, help="Add a workflow and a checklist too.")
@click.option("--from", "source", metavar="URL@REF", help="Where the workflow gets memkit.")
@click.option("--remove", is_flag=True, help="Take out everything that init put in.")
@options.dry_run_flag
@options.json_flag
def command(as_json: bool, **choices: Any) -> None:
    """Set up the merge driver and the commit, merge and push hooks."""
    if choices["source"] and not choices["for_github"]:
        raise click.UsageError("--from goes with --github.")
    changes.show(init(options.checkout(), **choices), dry_run=choices["dry_run"], as_json=as_json)
