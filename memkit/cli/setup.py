"""The commands that wire memkit into git and agents: `init`, `setup` and `doctor`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from memkit import hosts
from memkit.cli import options, output
from memkit.install import ci, cloud, init, setup
from memkit.install.additions import ChangeReport
from memkit.install.host_files import SERVERS
from memkit.install.setup import FoundHost

if TYPE_CHECKING:
    from memkit.install.doctor import Diagnosis

#: The column in which `doctor` names its checks.
_MARGIN = len("MISSING  ")


@click.command(
    "init",
    epilog=options.example(
        "memkit init", "memkit init --gitlab --from https://example.com/memkit.git@main"
    ),
)
@click.option("--github", is_flag=True, help="Add a workflow and a checklist too.")
@click.option("--gitlab", is_flag=True, help="Add a job to .gitlab-ci.yml too.")
@click.option("--from", "source", metavar="URL@REF", help="Where CI gets memkit.")
@click.option("--remove", is_flag=True, help="Take memkit out of git and CI, but not agents.")
@click.option("--no-input", is_flag=True, help="Set up git, and ask nothing.")
@options.dry_run_flag
@options.json_flag
def init_command(
    github: bool,
    gitlab: bool,
    source: str | None,
    remove: bool,
    no_input: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Set up the merge driver and the commit, merge and push hooks.

    On a terminal and with no options, it goes on to your agents, CI, importing and a first hint,
    and asks before each.
    """
    services = []
    if github:
        services.append(ci.GITHUB)
    if gitlab:
        services.append(ci.GITLAB)
    if source and not services:
        raise click.UsageError("--from goes with --github or --gitlab.")
    project = options.project()
    if not (services or remove or no_input or dry_run or as_json) and _has_a_person():
        from memkit.cli import walkthrough  # noqa: PLC0415 - it loads most of memkit

        output.exit_unless(walkthrough.Walkthrough(project).run())
        return
    report = init.init(project, services=services, source=source, remove=remove, dry_run=dry_run)
    _print_changes(report, dry_run=dry_run, as_json=as_json)


def _has_a_person() -> bool:
    """Tell whether to ask questions. Some CI services give a job a terminal that nobody sees."""
    is_seen = all(stream is not None and stream.isatty() for stream in (sys.stdout, sys.stderr))
    return options.on_terminal() and is_seen and not os.environ.get("CI")


@click.command(
    "setup",
    epilog=options.example("memkit setup", "memkit setup claude", "memkit setup codex --mcp"),
)
@click.argument("host", type=click.Choice(hosts.NAMES), required=False)
@click.option("--mcp", is_flag=True, help="Register the MCP server too.")
@click.option("--tools", type=click.Choice(list(SERVERS)), help="Which tools it serves (core).")
@click.option("--allow-recall", is_flag=True, help="Let Claude read memory without an approval.")
@click.option("--cloud", "in_the_cloud", is_flag=True, help="Have its cloud agent install memkit.")
@click.option("--from", "source", metavar="URL@REF", help="Where that agent gets memkit.")
@click.option("--yes", is_flag=True, help="With no host: take the ones found, without asking.")
@click.option("--remove", is_flag=True, help="Take out everything that setup put in.")
@options.dry_run_flag
@options.json_flag
def setup_command(
    host: str | None,
    mcp: bool,
    tools: str | None,
    allow_recall: bool,
    in_the_cloud: bool,
    source: str | None,
    yes: bool,
    remove: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Give a coding agent memkit's hooks, skill and instructions.

    With no host, find the ones that this repository and you have, and propose them.
    """
    if tools and not mcp:
        raise click.UsageError("--tools goes with --mcp.")
    if allow_recall and host and not hosts.load(host).recall_rules:
        able = ", ".join(other.name for other in hosts.every() if other.recall_rules)
        raise click.UsageError(f"--allow-recall is only for {able}.")
    if source and not in_the_cloud:
        raise click.UsageError("--from goes with --cloud.")
    if in_the_cloud and host and not cloud.has_cloud(hosts.load(host)):
        able = ", ".join(other.name for other in hosts.every() if cloud.has_cloud(other))
        raise click.UsageError(f"--cloud is only for {able}.")
    project = options.project()
    if host:
        names = [host]
    else:
        found = [item for item in setup.found(project) if item["is_set_up"] or not remove]
        names = _propose(found, is_agreed=yes or dry_run, remove=remove, as_json=as_json)
    if not names:
        return
    chosen = [hosts.load(name) for name in names]
    if remove:
        report = setup.remove(project, chosen, dry_run=dry_run)
    else:
        mcp_tools = (tools or "core") if mcp else None
        report = setup.setup(
            project,
            chosen,
            mcp_tools=mcp_tools,
            allow_recall=allow_recall,
            in_the_cloud=in_the_cloud,
            source=source,
            dry_run=dry_run,
        )
    _print_changes(report, dry_run=dry_run, as_json=as_json)


def _propose(found: list[FoundHost], *, is_agreed: bool, remove: bool, as_json: bool) -> list[str]:
    """Offer the hosts that were found. Return those to go on with; if none, all has been said."""
    names = [item["host"] for item in found]
    if names and is_agreed:
        return names
    if as_json:
        output.as_json({"found": found, "changes": [], "notes": [], "dry_run": False})
        return []
    if not found:
        choices = ", ".join(hosts.NAMES)
        said = "nothing to change" if remove else f"found no host; name one of {choices}"
        output.result(said)
        return []
    for item in found:
        _print_host(item, remove=remove)
    if not options.on_terminal():
        output.message("nothing was changed; run one of these, or add --yes for all of them")
        return []
    agreed = []
    for item in found:
        if output.confirm(_question(item, remove=remove)):
            agreed.append(item["host"])
    return agreed


def _print_host(item: FoundHost, *, remove: bool) -> None:
    if remove:
        output.result(f"memkit setup {item['host']} --remove  ({item['sign']})")
        return
    if item["is_set_up"]:
        output.result(f"{item['host']} is set up; running setup again brings it up to date")
    else:
        output.result(f"memkit setup {item['host']}  ({item['sign']})")
    for need in item["needs"]:
        output.result(f"    {need}", indent=6, dim=True)


def _question(item: FoundHost, *, remove: bool) -> str:
    if remove:
        return f"Take memkit out of {item['host']}?"
    return f"Set up {item['host']} again?" if item["is_set_up"] else f"Set up {item['host']}?"


@click.command("setup-agy", epilog=options.example("memkit setup-agy"))
@click.option("--config", hidden=True)
@options.dry_run_flag
@options.json_flag
def setup_agy_command(config: str | None, dry_run: bool, as_json: bool) -> None:
    """Do what `memkit setup agy --mcp --tools memcoder` does."""
    host = hosts.load("agy")
    if config is not None:
        raise click.UsageError(f"Leave --config out: memkit uses the project's {host.mcp_file}.")
    report = setup.setup(options.project(), [host], mcp_tools="memcoder", dry_run=dry_run)
    report["notes"].append("take memcoder's own server out of AGY, since the tools share its names")
    _print_changes(report, dry_run=dry_run, as_json=as_json)


def _print_changes(report: ChangeReport, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        output.as_json({**report, "dry_run": dry_run})
        return
    for change in report["changes"]:
        action = f"would be {change['action']}" if dry_run else change["action"]
        output.result(f"{change['file']}: {action} ({change['what']})")
        if dry_run:
            for row in change["diff"].splitlines():
                output.verbatim(f"    {row}", fg="green" if row.startswith("+") else "red")
    if not report["changes"]:
        output.result("nothing to change")
    for note in report["notes"]:
        said, _, to_copy = note.partition("\n")
        output.result(f"note: {said}")
        if to_copy:
            output.verbatim(to_copy)


@click.command("doctor", epilog=options.example("memkit doctor"))
@options.json_flag
def doctor_command(as_json: bool) -> None:
    """Report what is wired up in this clone, and how to fix the rest."""
    from memkit.install.doctor import diagnose, worth_showing  # noqa: PLC0415 - It loads the gates.

    project = options.project()
    checks = list(diagnose(project))
    ok = all(check["ok"] or check["optional"] for check in checks)
    if as_json:
        output.as_json({"ok": ok, "checks": checks})
    else:
        for check in worth_showing(project, checks):
            _print_check(check)
    output.exit_unless(ok)


def _print_check(check: "Diagnosis") -> None:
    if check["ok"]:
        output.result(f"ok       {check['name']}", indent=_MARGIN, fg="green")
        return
    state, colour = ("off", None) if check["optional"] else ("MISSING", "red")
    heading = f"{state:{_MARGIN}}{check['name']}:"
    text = f"{heading} {check['fix']}"
    if output.is_terminal() and output.columns(text) > output.width():
        # There is no room for both, so the fix stands below its heading.
        text = f"{heading}\n{' ' * _MARGIN}{check['fix']}"
    output.result(text, indent=_MARGIN, fg=colour, dim=check["optional"])
