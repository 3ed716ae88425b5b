"""The commands of the learning loop, from a brief on a problem to the outcome of the work."""

from collections.abc import Mapping
from typing import Any

import click

from memkit.base import checkout
from memkit.base.requests import Request
from memkit.base.text import count, quoted
from memkit.cli import options, output, requests
from memkit.learning import outcomes
from memkit.learning.briefs import CardJson, PlanJson, PreparedJson, prepare, start
from memkit.learning.evidence import APPROVED, INSUFFICIENT, REJECTED, RunOptions, VerdictJson
from memkit.learning.outcomes import Outcome
from memkit.learning.reflection import plan_history, reflect

# Briefs: `prepare` and `start`

_PROBLEM_KEYS = {
    "problem": "As PROBLEM.",
    "agent_id": "As --scope.",
    "include_shared": "false leaves out what has no scope.",
    "detail_level": "As --detail.",
    "budget": "As --budget.",
}
_EVIDENCE = {"run": "verified by a run", "claimed": "only claimed to be verified"}


def _joined(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> str | None:
    return " ".join(words) or None


_problem_parameters = options.stacked(
    click.argument("problem", nargs=-1, callback=_joined),
    click.option("--scope", "agent_id", metavar="NAME", help="Also see what has this scope."),
    click.option(
        "--detail",
        "detail_level",
        type=click.Choice(["brief", "full"]),
        help="Summaries, or whole entries (brief).",
    ),
    click.option(
        "--budget", type=int, metavar="TOKENS", help="The brief's size (600; 2000 if full)."
    ),
    requests.input_option,
    requests.json_flag,
)


@click.command(
    "prepare",
    epilog=requests.keys(_PROBLEM_KEYS)
    + options.example('memkit prepare "the billing test fails at midnight"'),
)
@_problem_parameters
def prepare_command(source: str | None, as_json: bool, **flags: object) -> None:
    """Get a brief on a problem from entries and skills."""
    with requests.given(source, flags) as request:
        reply = prepare(options.project(), request)
    if as_json:
        output.as_json(reply)
    else:
        _print_brief(reply)


@click.command(
    "start",
    epilog=requests.keys(_PROBLEM_KEYS)
    + options.example('memkit start "the billing test fails at midnight"'),
)
@_problem_parameters
def start_command(source: str | None, as_json: bool, **flags: object) -> None:
    """Get a brief and a plan for a problem."""
    with requests.given(source, flags) as request:
        reply = start(options.project(), request)
    if as_json:
        output.as_json(reply)
    else:
        _print_brief(reply)
        _print_plan(reply["plan"])


def _print_brief(reply: PreparedJson) -> None:
    output.warnings(reply["warnings"])
    brief = reply["brief"]
    if brief["evidence"]:
        output.result(brief["notice"], indent=0, dim=True)
        output.result()
    for card in brief["evidence"]:
        _print_card(card)
        output.result()
    omitted = brief["budget"]["omitted"]
    if omitted:
        left_out = count(omitted, "more match", "more matches")
        output.message(f"{left_out} left out; raise --budget, or use `memkit recall`")
    output.result(brief["recommended_next_action"], indent=0)


def _print_card(card: CardJson) -> None:
    standing = card.get("health") or _EVIDENCE.get(card.get("verified", ""))
    facts = [fact for fact in (card["type"], card.get("origin"), standing) if fact]
    output.result(f"{card['id']}  {', '.join(facts)}", fg="cyan")
    if card["title"] != card["id"]:
        output.result(card["title"], indent=0, bold=True)
    output.result(card["summary"], indent=0)
    for label, text in (("Apply when", card.get("apply_when")), ("Source", card.get("source"))):
        if text:
            output.result(f"{label}: {text}")
    _print_steps(card.get("steps", []))
    if "caveat" in card:
        output.result(card["caveat"], indent=0, fg="red")


def _print_plan(plan: PlanJson) -> None:
    output.result()
    output.result(plan["id"], fg="cyan")
    output.result(plan["note"], indent=0)
    _print_steps(plan["steps"])
    output.result("\nWhen it works, keep the lesson:")
    output.verbatim(
        f"  memkit record --plan {quoted(plan['id'])} \\\n"
        "    --title LESSON --when WORDS --summary CAUSE \\\n"
        "    --solution FIX --check COMMAND"
    )


def _print_steps(steps: list[str]) -> None:
    for number, step in enumerate(steps, 1):
        output.result(f"{number:>3}. {step}", indent=5)


# Evidence: `verify` and `record`

_WORK_KEYS = {
    "task": "As --task.",
    "summary": "As --summary.",
    "solution": "As --solution.",
    "files": "A list, as --source, but from the root.",
    "evidence.checks": "A list of claims. Each has a name, a status (passed, failed or skipped)"
    " and a kind, with its proof: test (command, output), build or lint (command), assertion"
    " (assertion, actual) or manual_review (reviewer, notes).",
}
_RECORD_KEYS = {
    "title": "As --title.",
    "apply_when": "As --when.",
    **_WORK_KEYS,
    "agent_id": "As --scope.",
    "store": "As --store.",
    "plan_id": "As --plan.",
    "applied_skill_id": "As --skill.",
    "reflection": "A text that is added to Why.",
    "principles": "A list of texts that are added to Why.",
}
_EXIT_CODES = {APPROVED: 0, REJECTED: 1, INSUFFICIENT: 3}
_VERDICT_COLOURS = {APPROVED: "green", REJECTED: "red", INSUFFICIENT: "yellow"}


def _from_the_root(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> object:
    places = [options.path(path).absolute() for path in paths]
    return tuple(checkout.real_name(options.project(), place) or str(place) for place in places)


_work_parameters = options.stacked(
    click.option("--task", help="What was to be done."),
    click.option("--summary", help="What was wrong."),
    click.option("--solution", help="What mended it."),
    click.option(
        "--source",
        "files",
        metavar="PATH",
        multiple=True,
        callback=_from_the_root,
        shell_complete=options.complete_path,
        help="A file that the work touched. Repeatable.",
    ),
    click.option(
        "--check", "checks", metavar="CMD", multiple=True, help="Run this as evidence. Repeatable."
    ),
    options.timeout_option,
    requests.input_option,
    click.option("--run", is_flag=True, help="Run the JSON's checks, and believe only that."),
    requests.json_flag,
)


@click.command(
    "verify",
    epilog=requests.keys(_WORK_KEYS)
    + options.example('memkit verify --check "make test"', "memkit verify --input work.json --run"),
)
@_work_parameters
def verify_command(
    source: str | None, run: bool, timeout: float, as_json: bool, **flags: Any
) -> None:
    """Judge whether evidence shows that some work was verified.

    It writes nothing, and exits 0 for approved, 1 for rejected and 3 for too little evidence.
    With --check, the other flags can be left out.
    """
    from memkit.learning.record import verify  # noqa: PLC0415 - A brief does without the writer.

    if source is None and options.on_terminal() and not any(flags.values()):
        raise click.UsageError("Give a command with --check, or a request with --input.")
    run_options = RunOptions(run=run, timeout=timeout, commands=flags["checks"])
    with requests.given(source, flags) as request:
        reply = verify(options.project(), request, run_options)
    if as_json:
        output.as_json(reply)
    else:
        _print_verdict(reply)
    click.get_current_context().exit(_EXIT_CODES[reply["verdict"]])


@click.command(
    "record",
    epilog=requests.keys(_RECORD_KEYS)
    + options.example(
        'memkit record --title "Billing tests need TZ=UTC" --when "billing tests" \\',
        '  --summary "They used local time" --solution "Set TZ" --check "make test"',
    ),
)
@click.option("--title", help="The lesson in one line.")
@click.option("--when", "apply_when", help="Words, commands or paths that should bring it back.")
@click.option("--scope", "agent_id", metavar="NAME", help="The one agent or area that it is for.")
@options.store_option("Write to this folder's store (the nearest).")
@click.option("--plan", "plan_id", metavar="ID", help="The plan that was followed.")
@click.option("--skill", "applied_skill_id", metavar="NAME", help="The skill that was followed.")
@_work_parameters
def record_command(
    source: str | None, run: bool, timeout: float, as_json: bool, **flags: Any
) -> None:
    """Write a gotcha about some work, if `verify` approves it.

    It needs a title or a task, a summary, a solution, and a check.
    """
    from memkit.learning.record import record  # noqa: PLC0415 - A brief does without the writer.

    project = options.project()
    run_options = RunOptions(run=run, timeout=timeout, commands=flags["checks"])
    with requests.given(source, flags) as request:
        recording = record(project, request, run_options, folder=options.folder())
        reply = recording.reply
        if recording.no_room:
            from memkit.prune.survey import with_candidates  # noqa: PLC0415 - It is seldom needed.

            reply = recording.explained(with_candidates(project, recording.no_room))
    if as_json:
        output.as_json(reply)
    else:
        _print_verdict(reply)
        if reply["id"]:
            output.result(f"stored as {reply['id']} in {reply['file']}")
        else:
            output.result("nothing was stored")
        output.warnings(reply.get("warnings", ()))
    click.get_current_context().exit(_EXIT_CODES[reply["verdict"]])


def _print_verdict(reply: VerdictJson) -> None:
    verdict = reply["verdict"]
    heading = verdict.replace("_", " ")
    if reply["approved"] and reply["evidence"] == "claimed":
        output.result(f"{heading} on a claim; memkit ran nothing", fg="yellow", bold=True)
    else:
        output.result(heading, fg=_VERDICT_COLOURS[verdict], bold=True)
    for reason in reply["reasons"]:
        output.result(f"  {reason}", indent=4)
    if verdict == INSUFFICIENT:
        output.message("to have memkit run a command as evidence, give --check CMD")


# Outcomes: `reflect` and `plan-history`

_OUTCOME_KEYS = {
    "outcome": "Required. As --outcome.",
    "task, notes": "As --task and --notes.",
    "applied_skill_id": "As --skill.",
    "plan_id": "As --plan.",
    "agent_id": "The scope whose gotchas a failure may have repeated.",
}
_OUTCOME_COLOURS = {"success": "green", "partial": "yellow", "failure": "red"}


@click.command(
    "reflect",
    epilog=requests.keys(_OUTCOME_KEYS)
    + options.example('memkit reflect --outcome failure --skill fix-flaky --task "CI"'),
)
@click.option(
    "--outcome",
    type=click.Choice(outcomes.RESULTS),
    metavar="RESULT",
    help="success, partial or failure.",
)
@click.option("--task", help="What was being done.")
@click.option(
    "--skill",
    "applied_skill_id",
    metavar="NAME",
    shell_complete=options.complete_skill,
    help="The skill that was followed.",
)
@click.option("--plan", "plan_id", metavar="ID", help="The plan that was followed.")
@click.option("--notes", help="What happened.")
@requests.input_option
@options.json_flag
def reflect_command(source: str | None, as_json: bool, **flags: object) -> None:
    """Record how a task or a skill turned out."""
    with requests.given(source, flags) as request:
        reply = reflect(options.project(), request)
    output.warnings(reply["warnings"])
    # Flags are answered in text, even in a pipe. A JSON request is answered in JSON there.
    if as_json or click.get_current_context().meta[output.WANTS_JSON]:
        output.as_json(reply)
        return
    said = f"recorded {reply['outcome']}"
    if reply["health"]:
        health = outcomes.in_words(reply["health"], reply["on_claims"])
        said += f"; {reply['skill']} is now {health}"
    output.result(said)
    for name in reply["proposals"]:
        output.result(f"drafted a proposal: memkit proposals show {quoted(name)}")


@click.command("plan-history", epilog=options.example("memkit plan-history"))
@click.argument("plan_id", metavar="[ID]", required=False)
@click.option("--input", "source", hidden=True, help="memcoder's request.")
@options.json_flag
def plan_history_command(plan_id: str | None, source: str | None, as_json: bool) -> None:
    """List the outcomes of one plan, or of all work."""
    if source is not None:
        with requests.given(source, {"plan_id": plan_id}) as request:
            plan_id = Request(request).text("plan_id")
        as_json = as_json or not output.is_terminal()
    found = plan_history(options.project(), plan_id or "")
    print_outcomes(found, "{at:.10}  {outcome:7}  {plan_id}  {task}  {notes}", as_json)


def print_outcomes(found: Mapping[str, Any], row: str, as_json: bool) -> None:
    """Print `found["outcomes"]`. A pipe gets each on one line, by the pattern `row`."""
    if as_json or not (output.is_terminal() and found["outcomes"]):
        output.table(found, "outcomes", row, as_json)
        return
    output.warnings(found.get("warnings", ()))
    with output.paged():
        for outcome in found["outcomes"]:
            _print_outcome(outcome)


def _print_outcome(outcome: Outcome) -> None:
    result = outcome["outcome"]
    is_claim = result == "success" and outcome["evidence"] == "claimed"
    output.cells(
        (outcome["at"][:10], None),
        (f"{result:7}", _OUTCOME_COLOURS[result]),
        (outcome["plan_id"] or outcome["skill"], "cyan"),
        ("(only claimed)" if is_claim else "", None),
    )
    for text in (outcome["task"], outcome["notes"]):
        if text:
            output.result(f"  {text}")
