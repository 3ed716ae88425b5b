"""What a release offered is still offered. More may appear, but nothing new may be required."""

import re

import pytest

import memkit
from tests.release import probe
from tests.support import INJECTION, posix_only


def broken(was, now):
    """How a step falls short of its record: in its outcome, or by a lost or retyped key."""
    faults = [
        f"{key} was {was[key]} and is {now[key]}"
        for key in ("exit", "is_error")
        if was.get(key) != now.get(key)
    ]
    for place, recorded in was.get("keys", {}).items():
        found = now.get("keys", {}).get(place)
        if found is None:
            holds = place.endswith(("warnings[]", "notes[]", "callouts[]"))  # Advice may go.
        else:
            holds = recorded == "null" or set(found.split("|")) <= set(recorded.split("|"))
        if not holds:
            faults.append(f"{place} was {recorded} and is {found or 'gone'}")
    return [f"{was['run']}: {fault}" for fault in faults]


def all_broken(recorded, replayed):
    return [fault for pair in zip(recorded, replayed, strict=True) for fault in broken(*pair)]


def test_every_command_takes_its_flags_and_offers_its_choices(record, repo):
    for name, command in record["commands"].items():
        # Unknown flags are refused before --help is obeyed, and then the command does not run.
        flags = [
            word
            for flag, facts in command["flags"].items()
            if flag != "--version"
            for word in ([flag, "1"] if facts.get("takes_value") else [flag])
        ]
        result = repo.run(*name.split()[1:], "--help", *flags)
        assert result.code == 0, result
        assert name in result.out, result
        parameters = [*command["flags"].values(), *command["arguments"].values()]
        choices = {choice for facts in parameters for choice in facts.get("choices", ())}
        assert choices <= set(re.findall(r"[\w-]+", result.out)), result
        required = [flag for flag, facts in command["flags"].items() if facts.get("required")]
        assert result.out.count("required]") <= len(required), result


@posix_only
@pytest.mark.parametrize("name", ["entries", "failures", "gates", "conflicts", "learning", "tasks"])
def test_commands_keep_their_exit_codes_and_json_keys(record, old, name):
    steps = record["runs"][name]
    replayed = probe.run_lines(old.root, [step["run"] for step in steps])
    for was, (now, messages) in zip(steps, replayed, strict=True):
        assert "Traceback" not in messages, messages
        assert broken(was, now) == [], messages


def test_every_mcp_tool_keeps_its_parameters_and_result_keys(record, old):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    jsonschema = pytest.importorskip("jsonschema", reason="comes with the mcp extra")
    calls = record["mcp"]["calls"]
    schemas, replayed = probe.call_tools(old.root, [(c["run"], c["arguments"]) for c in calls])
    assert all_broken(calls, replayed) == []
    for name, tool in record["mcp"]["tools"].items():
        schema = schemas[name]
        assert tool["parameters"].keys() <= schema["properties"].keys(), name
        assert set(schema.get("required", ())) <= set(tool["required"]), name
        validator = jsonschema.Draft202012Validator(schema | {"required": []})
        for parameter, was in tool["parameters"].items():
            for value in samples(was):
                assert validator.is_valid({parameter: value}), (name, parameter, value)


def samples(schema):
    """Values that a parameter took: each of its choices, or one of each simple type."""
    by_type = {"null": [None], "boolean": [True], "integer": [1], "array": [["word"]]}
    for option in schema.get("anyOf", [schema]):
        yield from option.get("enum") or by_type.get(option["type"], ())


def test_python_names_and_signatures(record, repo):
    assert set(record["python"]["names"]) <= set(memkit.__all__)
    assert all(getattr(memkit, name) for name in record["python"]["names"])
    signatures = probe.signatures(repo.root)
    for name, parameters in record["python"]["signatures"].items():
        now = signatures[name]
        positional = [key for key, kind in parameters.items() if kind.startswith("positional")]
        required = [key for key, kind in parameters.items() if kind.endswith("required")]
        now.bind(**dict.fromkeys(parameters))
        now.bind(**dict.fromkeys(required))
        assert [*now.bind_partial(*positional).arguments] == positional, name


@posix_only
def test_python_results_keep_their_attributes_and_keys(record, old):
    for line in record["python"]["before"]:
        assert probe.shell(old.root, line).returncode == 0, line
    calls = record["python"]["calls"]
    assert all_broken(calls, probe.evaluate(old.root, [call["run"] for call in calls])) == []


def test_python_results_and_refusals_have_the_public_types(old):
    assert isinstance(old.memory.entries()[0], memkit.Entry)
    assert isinstance(memkit.scan(INJECTION)[0], memkit.Finding)
    with pytest.raises(memkit.Refused):
        old.memory.note("gotchas", "## No fields")
