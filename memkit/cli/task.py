import click

from memkit.cli import completion, options, output
from memkit.store.reader import DATA_LABEL
from memkit.tasks.board import Board, TasksJson
from memkit.tasks.task import STATUSES, USUAL_PRIORITY, Status

_ROW = "{id}  {status:11}  {priority:2}  {title}"
_DETAILS = ("tags", "needs", "waits_for", "due", "reason", "branch", "commit", "finished")
_PRIORITY = click.IntRange(1, 10)

name_argument = click.argument("name", metavar="ID", shell_complete=completion.tasks)
description_option = click.option("--description", help="What it takes, in markdown.")
tag_option = click.option("--tag", "tags", metavar="TAG", multiple=True, help="Repeatable.")
due_option = click.option("--due", metavar="DATE", help="From then on, agents are reminded.")


def _board() -> Board:
    return Board(options.checkout())


def _listed(listing: TasksJson, as_json: bool) -> None:
    for task in () if as_json else listing["tasks"]:
        notes = [f"due {task['due']}" if task["due"] else "", task["reason"], *task["tags"]]
        if any(notes):
            task["title"] += f"  ({', '.join(filter(None, notes))})"
    output.table(listing, "tasks", _ROW, as_json)


@click.group("task", epilog=options.example("memkit task ready"))
def command() -> None:
    """Track work that outlasts a conversation."""


@command.command(epilog=options.example('memkit task add "Ship it" --needs m-a1b2c3 --priority 8'))
@click.argument("title")
@description_option
@click.option(
    "--needs", metavar="ID", multiple=True, shell_complete=completion.tasks, help="Repeatable."
)
@click.option("--priority", type=_PRIORITY, default=USUAL_PRIORITY, help="10 comes first (5).")
@tag_option
@due_option
@options.json_flag
def add(
    title: str,
    description: str | None,
    needs: tuple[str, ...],
    priority: int,
    tags: tuple[str, ...],
    due: str | None,
    as_json: bool,
) -> None:
    """Add a task. With --due, it is a reminder."""
    added = _board().add(
        title, description=description or "", needs=needs, priority=priority, tags=tags, due=due
    )
    output.record(added, _ROW, as_json)


@command.command("list", epilog=options.example("memkit task list --status blocked"))
@click.option("--status", type=click.Choice(STATUSES), help="Only these.")
@click.option("--tag", help="Only those with this tag.")
@options.json_flag
def list_them(status: Status | None, tag: str | None, as_json: bool) -> None:
    """List tasks, by priority and then age."""
    _listed(_board().list(status=status, tag=tag), as_json)


@command.command(epilog=options.example("memkit task ready --json"))
@options.json_flag
def ready(as_json: bool) -> None:
    """List the tasks that can be started now."""
    _listed(_board().ready(), as_json)


@command.command(epilog=options.example("memkit task show a1b2"))
@name_argument
@options.json_flag
def show(name: str, as_json: bool) -> None:
    """Show a task, and the entries that bear on it."""
    task = _board().show(name)
    details = [f"{key.replace('_', ' ')}: {{{key}}}" for key in _DETAILS if task.get(key)]
    output.record(task, "\n".join([_ROW, *details, "", "{description}"]), as_json)
    if task["entries"] and not as_json:
        output.result(f"\n{DATA_LABEL}", dim=True)
        output.table(task, "entries", "\n[{id}] {file}:{line}\n## {title}\nWhy: {why}", as_json)


@command.command(epilog=options.example('memkit task edit a1b2 --priority 9 --due ""'))
@name_argument
@click.option("--title", help="A new title.")
@description_option
@click.option("--status", type=click.Choice(STATUSES), help="todo gives up a claim.")
@click.option("--priority", type=_PRIORITY, help="10 comes first.")
@tag_option
@due_option
@options.json_flag
def edit(
    name: str,
    title: str | None,
    description: str | None,
    status: Status | None,
    priority: int | None,
    tags: tuple[str, ...],
    due: str | None,
    as_json: bool,
) -> None:
    """Change the given fields. --tag replaces all tags; an empty --tag or --due clears."""
    if not tags and {title, description, status, priority, due} == {None}:
        raise click.UsageError("Give a field to change.")
    edited = _board().edit(
        name,
        title=title,
        description=description,
        status=status,
        priority=priority,
        tags=tags or None,
        due=due,
    )
    output.record(edited, _ROW, as_json)


@command.command(epilog=options.example("memkit task start a1b2"))
@name_argument
@options.json_flag
def start(name: str, as_json: bool) -> None:
    """Claim a task. It fails if someone already has."""
    output.record(_board().start(name), _ROW, as_json)


@command.command(epilog=options.example('memkit task block a1b2 --reason "No test data"'))
@name_argument
@click.option("--reason", default="", help="What it is waiting for.")
@options.json_flag
def block(name: str, reason: str, as_json: bool) -> None:
    """Mark a task as blocked."""
    output.record(_board().block(name, reason), _ROW, as_json)


@command.command(epilog=options.example("memkit task done a1b2"))
@name_argument
@options.json_flag
def done(name: str, as_json: bool) -> None:
    """Mark a task as done."""
    output.record(_board().done(name), _ROW, as_json)


@command.command(epilog=options.example("memkit task depend a1b2 c3d4"))
@name_argument
@click.argument("needs", shell_complete=completion.tasks)
@click.option("--remove", is_flag=True, help="Undo it.")
@options.json_flag
def depend(name: str, needs: str, remove: bool, as_json: bool) -> None:
    """Make one task wait for another."""
    output.record(_board().depend(name, needs, remove=remove), _ROW, as_json)


@command.command(epilog=options.example("memkit task rm a1b2"))
@name_argument
@options.json_flag
def rm(name: str, as_json: bool) -> None:
    """Remove a task. Those that needed it no longer do."""
    removed = _board().remove(name)
    saved = "; its text is saved in {saved_to}" if removed["saved_to"] else ""
    output.record(removed, "removed {id}" + saved, as_json)


@command.command(epilog=options.example("memkit task graph --format mermaid"))
@click.option(
    "--format", "form", type=click.Choice(["text", "mermaid"]), default="text", help="Output."
)
@options.json_flag
def graph(form: str, as_json: bool) -> None:
    """Draw the dependencies, with a summary by status."""
    drawn = _board().graph(mermaid=form == "mermaid")
    summary = ", ".join(f"{number} {status}" for status, number in drawn["summary"].items())
    footer = f"  %% {summary}" if form == "mermaid" else summary
    output.record(drawn, "{graph}\n" + footer, as_json)
