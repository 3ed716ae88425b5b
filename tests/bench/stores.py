"""Repositories and stores for the benchmarks, from files with one JSON entry a line."""

import json
import subprocess

from memkit.tasks.task import Task, render


def git(folder, *arguments, stdin=""):
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0")
    command = ["git", *settings, "-C", folder, *arguments]
    done = subprocess.run(command, input=stdin.encode(), stdout=subprocess.PIPE, check=True)
    return done.stdout.decode(errors="replace")


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def as_markdown(row):
    form = "## {title}  <!-- {date} -->\nWhy: {why}\nApply when: {apply_when}\nSource: {source}\n"
    return form.format(**row)


def make_room(root):
    """Lift the cap on the length of a file."""
    (root / ".meowkit").mkdir(exist_ok=True)
    (root / ".meowkit/memkit.toml").write_text("max_lines = 100000\n")


def lay_out(root, entries):
    subprocess.run(["git", "init", "-q", root], check=True)
    write_store(root, entries)


def write_store(root, entries):
    """Each entry has a kind, title, date, why, apply_when and source."""
    (root / ".meowkit/memory").mkdir(parents=True)
    for kind in ("decisions", "gotchas"):
        text = "\n".join(as_markdown(row) for row in entries if row["kind"] == kind)
        (root / f".meowkit/memory/{kind}.md").write_bytes(text.encode())


def lay_out_tasks(root, count):
    """Half of them wait for another."""
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / ".meowkit/tasks").mkdir(parents=True)
    for number in range(count):
        task = Task(
            id=f"m-{number:06x}",
            title=f"Move service {number} to the new queue",
            description="Drain it first, then switch the consumers over.",
            priority=number % 10 + 1,
            needs=(f"m-{number - 1:06x}",) * (number % 2),
            created="2026-01-02T03:04:05.000006+00:00",
            branch="main",
            commit="0123456789ab",
        )
        (root / task.file).write_bytes(render(task).encode())


def stage_one_more(root, package):
    """Commit what there is, and stage one new entry in the store of `package`."""
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    with (package / ".meowkit/memory/gotchas.md").open("a") as store:
        store.write("\n## One more\nWhy: To commit.\nApply when: benchmark\nSource: PR 1\n")
    git(root, "add", "-A")
