import click

from memkit.cli import options, output, requests
from memkit.learning.briefs import start


@click.command("start", epilog=options.example("memkit start --input request.json"))
@requests.input_option
@options.always_json
def command(source: str) -> None:
    """Get a brief and a plan for a problem."""
    output.as_json(start(options.checkout(), requests.read(source)))
