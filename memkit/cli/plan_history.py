import click

from memkit.cli import options, output
from memkit.learning.reflection import plan_history


@click.command("plan-history", epilog=options.example("memkit plan-history"))
@click.argument("plan_id", metavar="[ID]", default="")
@options.json_flag
def command(plan_id: str, as_json: bool) -> None:
    """List the outcomes of one plan, or of all work."""
    found = plan_history(options.checkout(), plan_id)
    output.table(found, "outcomes", "{at:.10}  {outcome:7}  {plan_id}  {task}  {notes}", as_json)
