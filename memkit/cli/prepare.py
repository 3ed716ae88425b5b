import click

from memkit.cli import options, output, requests
from memkit.learning.briefs import prepare


@click.command("prepare", epilog=options.example("memkit prepare --input request.json"))
@requests.input_option
@options.always_json
def command(source: str) -> None:
    """Get a brief on a problem from entries and skills."""
    output.as_json(prepare(options.checkout(), requests.read(source)))
