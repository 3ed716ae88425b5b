import click

from memkit.cli import changes, options
from memkit.hosts import NAMES
from memkit.install.setup import setup


@click.command("setup", epilog=options.example("memkit setup claude", "memkit setup codex --mcp"))
@click.argument("host", type=click.Choice(NAMES))
@click.option("--mcp", is_flag=True, help="Register the MCP server too.")
@click.option("--remove", is_flag=True, help="Take out everything that setup put in.")
@options.dry_run_flag
@options.json_flag
def command(host: str, mcp: bool, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Give a coding agent memkit's hooks, skill and instructions."""
    outcome = setup(options.checkout(), host, mcp=mcp, remove=remove, dry_run=dry_run)
    changes.show(outcome, dry_run=dry_run, as_json=as_json)
