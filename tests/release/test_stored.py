"""What a release stored still opens, whole, and can be written to."""

import difflib
import json

from tests.support import DECISIONS, GOTCHAS, SETTINGS, entry


def as_recorded(found, recorded):
    """`found`, without the keys that have been added since."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_recorded(found[key], recorded[key]) for key in recorded if key in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return [as_recorded(*pair) for pair in zip(found, recorded, strict=True)]
    return found


def test_everything_reads_back_with_the_same_ids_and_values(record, old):
    before = old.everything()
    for command, recorded in record["stored"].items():
        assert as_recorded(old.run(*command.split(), "--json").json, recorded) == recorded
    assert old.everything() == before


def test_it_validates_because_the_same_fingerprints_are_allowed(record, old):
    result = old.run("validate", "--json")
    assert result.code == 0, result
    assert SETTINGS not in {finding["file"] for finding in result.json["findings"]}

    old.write(SETTINGS, old.read(SETTINGS).replace(json.dumps([*record["allowed"]]), "[]"))
    result = old.run("validate", "--json")
    assert result.code == 1, result
    found = {finding["fingerprint"]: finding["file"] for finding in result.json["findings"]}
    assert record["allowed"].items() <= found.items()


def changes(repo, *arguments, stdin=""):
    """Run a command, and give the lines that each changed file lost (-) and gained (+)."""

    def lines():
        files = {name: held for name, held in repo.everything().items() if name != "settings"}
        return {name: data.decode().splitlines(keepends=True) for name, (data, _) in files.items()}

    before = lines()
    result = repo.run(*arguments, stdin=stdin)
    assert result.code == 0, result
    after = lines()
    return {
        name: [row for row in difflib.ndiff(was, now) if row[0] in "+-"]
        for name in before | after
        if (was := before.get(name, [])) != (now := after.get(name, []))
    }


def test_a_write_changes_no_other_bytes(record, old):
    new = entry("Pin gcc", when="gcc", day="2026-01-02")
    ((file, rows),) = changes(old, "note", "gotchas", stdin=new).items()
    assert file == GOTCHAS
    assert sorted(rows) == sorted(f"+ {row}" for row in f"{new}\n".splitlines(keepends=True))

    update = ("note", "decisions", "--update", "Prices are kept in cents", "--source", "PR #8")
    assert changes(old, *update) == {DECISIONS: ["- Source: PR #7\n", "+ Source: PR #8\n"]}

    task = record["stored"]["task list"]["tasks"][0]
    edited = changes(old, "task", "edit", task["id"], "--priority", "2")
    assert edited == {task["file"]: [f"- priority: {task['priority']}\n", "+ priority: 2\n"]}

    reflect = ("reflect", "--outcome", "success", "--skill", "fix-timezone-tests")
    ((file, rows),) = changes(old, *reflect).items()
    assert file.startswith(".meowkit/skills/fix-timezone-tests/outcomes/")
    assert {row[0] for row in rows} == {"+"}

    assert changes(old, "state", "set", "area", "search") == {}
    assert old.memory.state.get("focus")["value"] == "billing"
