"""Commands that take one JSON request and print one JSON reply."""

import json
from typing import TYPE_CHECKING

import click

from memkit.base.errors import BadRequest, Refused
from memkit.cli import options, output

if TYPE_CHECKING:
    from memkit.learning.evidence import VerdictJson

_MAX_BYTES = 1024 * 1024
_EXIT_CODES = {"approved": 0, "rejected": 1, "insufficient_evidence": 3}

input_option = click.option(
    "--input",
    "source",
    metavar="FILE",
    default="-",
    shell_complete=options.complete_path,
    help="The request, as JSON; - is stdin.",
)
run_flag = click.option("--run", is_flag=True, help="Run the checks, and believe only that.")


def read(source: str) -> object:
    click.get_current_context().meta[output.WANTS_JSON] = True
    if source == "-" and options.on_terminal():
        raise BadRequest("input", "is missing; give --input FILE, or pipe the request in")
    try:
        text = options.read_text(source, _MAX_BYTES, "it is larger than 1 MiB").strip()
        # Models like to wrap JSON in a code fence.
        return json.loads(text.strip("`").removeprefix("json") if text[:3] == "```" else text)
    except json.JSONDecodeError as error:
        raise BadRequest("input", f"is not JSON at line {error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError, Refused) as error:
        raise BadRequest("input", f"cannot be used: {error}") from None


def print_verdict(reply: "VerdictJson") -> None:
    output.as_json(reply)
    click.get_current_context().exit(_EXIT_CODES[reply["verdict"]])
