import click

from memkit.cli import options, output, requests
from memkit.learning.outcomes import RESULTS
from memkit.learning.reflection import reflect


@click.command(
    "reflect",
    epilog=options.example('memkit reflect --outcome failure --skill fix-flaky --task "CI"'),
)
@requests.input_option
@click.option("--outcome", type=click.Choice(RESULTS), help="How it went, in place of --input.")
@click.option("--task", help="What was being done.")
@click.option("--skill", metavar="NAME", help="The skill that was followed.")
@click.option("--plan", "plan_id", metavar="ID", help="The plan that was followed.")
@click.option("--notes", help="What happened.")
@options.json_flag
def command(source: str, as_json: bool, **fields: str | None) -> None:
    """Record how a task or a skill turned out."""
    has_fields = any(fields.values())
    reply = reflect(options.checkout(), fields if has_fields else requests.read(source))
    output.warnings(reply["warnings"])
    if as_json or not has_fields:
        output.as_json(reply)
        return
    health = f"; {reply['skill']} is now {reply['health']}" if reply["health"] else ""
    output.result(f"recorded {reply['outcome']}{health}")
    for name in reply["proposals"]:
        output.result(f"drafted a proposal: memkit proposals show {name}")
