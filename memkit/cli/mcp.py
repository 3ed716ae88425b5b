import click

from memkit.base.errors import Refused
from memkit.cli import options


@click.command("mcp", epilog=options.example("memkit -C path/to/repository mcp"))
def command() -> None:
    """Serve memory to an agent over MCP, on stdin and stdout."""
    try:
        from memkit.mcp.server import build
    except ImportError as error:
        raise Refused(
            'the server needs the `mcp` extra: run pip install ".[mcp]" in a clone of memkit'
        ) from error
    build(options.checkout()).run()
