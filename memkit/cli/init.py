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
def command(
    for_github: bool, source: str | None, remove: bool, dry_run: bool, as_json: bool
) -> None:
    """Set up the merge driver and the commit, merge and push hooks."""
    if source and not for_github:
        raise click.UsageError("--from goes with --github.")
    checkout = options.checkout()
    report = init(checkout, for_github=for_github, source=source, remove=remove, dry_run=dry_run)
    changes.show(report, dry_run=dry_run, as_json=as_json)
