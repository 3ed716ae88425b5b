import click

from memkit.cli import completion, options, output, requests
from memkit.hosts import NAMES
from memkit.learning import skill_reader
from memkit.learning.library import Library
from memkit.ledger.entry import Entry
from memkit.store.reader import Reader

name_argument = click.argument("name", shell_complete=completion.skills)


@click.group("skill", epilog=options.example("memkit skill list"))
def command() -> None:
    """Turn repeated proof into a procedure, and track it."""


@command.command(epilog=options.example("memkit skill promote --input skill.json"))
@requests.input_option
@options.always_json
def promote(source: str) -> None:
    """Make a skill from two or more verified entries."""
    confirm = _confirm if options.on_terminal() else None
    output.as_json(Library(options.checkout()).promote(requests.read(source), confirm))


def _confirm(entry: Entry) -> bool:
    output.message(f"\n{entry.text}")
    question = "memkit did not run this check. Do you confirm that it passed? [y/N]"
    return options.ask(question, default="n").lower() in ("y", "yes")


@command.command(
    epilog=options.example('memkit skill new release --step "Tag it" --step "Ship it"')
)
@click.argument("name")
@click.option("--when", "when_to_use", help="When to use it.")
@click.option("--step", "steps", multiple=True, help="A step. Repeatable.")
@click.option("--verify", "verification", multiple=True, help="How to tell that it worked.")
@click.option("--trigger", "triggers", multiple=True, help="Words that bring it up.")
@click.option(
    "--tier", type=click.IntRange(0, 3), help="0 meta, 1 critical, 2 foundation, 3 other."
)
@click.option("--scope", "agent_id", help="The one agent that sees it.")
@options.json_flag
def new(as_json: bool, **request: object) -> None:
    """Start a protocol of the team's own, as unproven."""
    output.record(Library(options.checkout()).new(request), "created {file}", as_json)


@command.command(epilog=options.example("memkit skill suggest"))
@options.json_flag
def suggest(as_json: bool) -> None:
    """Find groups of verified entries that are ready."""
    found = Library(options.checkout()).suggest()
    output.table(found, "suggestions", "{supporting_experience_ids}  {titles}", as_json)


@command.command("list", epilog=options.example("memkit skill list"))
@options.json_flag
def list_them(as_json: bool) -> None:
    """List the skills, with their health."""
    found = Library(options.checkout()).list()
    output.table(found, "skills", "{id}  tier {tier}  {health}  {when_to_use}", as_json)


@command.command(epilog=options.example("memkit skill show release"))
@name_argument
@options.json_flag
def show(name: str, as_json: bool) -> None:
    """Show one skill."""
    checkout = options.checkout()
    output.record(Library(checkout).show(name), "{file} ({health})", as_json)
    if not as_json:
        output.result(skill_reader.show(Reader(checkout), name).text.rstrip())


@command.command(epilog=options.example("memkit skill history release"))
@name_argument
@options.json_flag
def history(name: str, as_json: bool) -> None:
    """List a skill's outcomes."""
    found = Library(options.checkout()).history(name)
    output.table(found, "outcomes", "{at:.10}  {outcome:7}  {task}  {notes}", as_json)


@command.command(epilog=options.example("memkit skill export release claude"))
@name_argument
@click.argument("host", type=click.Choice(NAMES))
@options.json_flag
def export(name: str, host: str, as_json: bool) -> None:
    """Copy a skill to a host's skills folder."""
    output.record(Library(options.checkout()).export(name, host), "exported to {file}", as_json)
