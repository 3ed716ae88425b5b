import click

from memkit.cli import options, requests
from memkit.learning.record import verify


@click.command("verify", epilog=options.example("memkit verify --input request.json --run"))
@requests.input_option
@requests.run_flag
@options.timeout_option
@options.always_json
def command(source: str, run: bool, timeout: float) -> None:
    """Judge whether a request's evidence shows verified work."""
    requests.print_verdict(
        verify(options.checkout(), requests.read(source), run=run, timeout=timeout)
    )
