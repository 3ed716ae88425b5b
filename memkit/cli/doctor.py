import click

from memkit.cli import options, output
from memkit.install.doctor import diagnose


@click.command("doctor", epilog=options.example("memkit doctor"))
@options.json_flag
def command(as_json: bool) -> None:
    """Report what is wired up in this clone, and how to fix the rest."""
    found = list(diagnose(options.checkout()))
    ok = all(check["ok"] or check["optional"] for check in found)
    if as_json:
        output.as_json({"ok": ok, "checks": found})
    for check in () if as_json else found:
        if check["ok"]:
            output.result(f"ok       {check['name']}", fg="green")
        elif check["optional"]:
            output.result(f"off      {check['name']}: {check['fix']}", dim=True)
        else:
            output.result(f"MISSING  {check['name']}: {check['fix']}", fg="red")
    output.exit_unless(ok)
