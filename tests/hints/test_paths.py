"""A `Paths:` line says where a lesson applies."""

import random

import pytest

from memkit import Refused
from memkit.ledger.entry import as_glob_list, globs_in
from tests.hints.test_strengths import brought
from tests.hooks.test_hints import Agent
from tests.support import GOTCHAS, entry

FIELDS = ("--why", "It broke.", "--when", "npm install, useEffect", "--source", "PR 1")


@pytest.fixture
def repo(repo):
    for name in ("web/src/App.tsx", "web/README.md", "api/main.go", "my app/a.py"):
        repo.write(name, "")
    return repo


def note(repo, *globs, title="Rule", cwd="."):
    options = [f"--paths={glob}" for glob in globs]
    return repo.run(
        "note", "gotchas", "--title", title, *FIELDS, *options, "--json", "--allow-similar", cwd=cwd
    )


@pytest.mark.parametrize(
    ("cwd", "typed", "stored"),
    [
        (".", ["web/**/*.tsx", "*_test.go"], ["web/**/*.tsx", "*_test.go"]),
        (".", ["web,api/"], ["web/", "api/"]),
        (".", ["web/**/*.{ts,tsx}"], ["web/**/*.{ts,tsx}"]),
        (".", ["my app/**"], ["my app/**"]),
        (".", ["web\\src\\*.tsx"], ["web/src/*.tsx"]),
        (".", ["new/**"], ["new/**"]),
        ("web", ["src/**", ".", "api/*.go"], ["web/src/**", "web/", "api/*.go"]),
    ],
)
def test_globs_are_stored_from_the_stores_folder(repo, cwd, typed, stored):
    noted = note(repo, *typed, cwd=cwd).json
    assert (noted["paths"], "other" in noted) == (stored, False)
    assert f"\nPaths: {as_glob_list(stored)}\n" in repo.read()


@pytest.mark.parametrize(
    ("glob", "cause"), [("../other/**", "outside"), ("!web/**", "leave files out")]
)
def test_a_glob_that_could_not_work_is_refused(repo, glob, cause):
    refused = note(repo, glob)
    assert (refused.code, cause in refused.err) == (1, True)


def test_an_update_changes_or_removes_the_line(repo):
    name = note(repo, "web/**").json["id"]
    assert repo.run("note", "--update", name, "--paths", "api/**", "--json").json["paths"] == [
        "api/**"
    ]
    assert repo.memory.note(update=name, why="It broke twice.").paths == ["api/**"]
    assert "paths" not in repo.run("note", "--update", name, "--paths", "", "--json").json
    assert "Paths" not in repo.read()


def test_a_move_keeps_what_the_globs_mean(repo):
    name = note(repo, "web/src/**", "*.tsx").json["id"]
    with pytest.raises(Refused, match="outside"):
        repo.memory.move(name, "api")
    moved = repo.memory.move(name, "web")
    assert moved.paths == ["src/**", "**/*.tsx"]
    assert brought(repo, "edit", "x", "web/src/App.tsx") == {"Rule": "whole"}
    assert repo.memory.move(moved.id, ".").paths == ["web/src/**", "web/**/*.tsx"]


def test_it_comes_at_the_first_edit_there_however_broad_the_glob(repo):
    note(repo, "**/*")
    agent = Agent(repo)
    assert agent.call("Read", file_path="api/main.go") == ""
    assert "It broke" in agent.run("cat > api/new.go <<END\npackage main\nEND")
    assert agent.call("Write", file_path="web/README.md", content="Hello") == ""


def test_it_brings_nothing_elsewhere(repo):
    note(repo, "web/**")
    assert brought(repo, "edit", "useEffect()", "api/main.go") == {}
    assert brought(repo, "prompt", "Why is useEffect slow?") == {}
    assert brought(repo, "prompt", "Why is useEffect slow in web/src/App.tsx?") == {"Rule": "whole"}
    lines = ("npm install", "cd api && npm install", "cd web && npm install", "npm install web/")
    assert [bool(brought(repo, "command", line)) for line in lines] == [False, False, True, True]
    assert [hit.entry.title for hit in repo.memory.recall(files=["web/README.md"]).hits] == ["Rule"]


@pytest.mark.parametrize(("number", "whole"), [(3, 3), (4, 0), (35, 0)])
def test_several_come_together_and_many_as_pointers(repo, number, whole):
    repo.store(*(entry(f"Rule {n}") + "Paths: web/\n" for n in range(number)))
    agent = Agent(repo)
    told = "".join(agent.call("Write", file_path="web/a.ts", content="x") for _ in range(3))
    assert (told.count("(matched: web/)"), told.count("Why:")) == (number, whole)


@pytest.mark.parametrize(
    "line", ["paths: web/", "PATHS: web/", "**paths:** web/", "- Paths: web/", "paths:\n- web/"]
)
@pytest.mark.parametrize("is_noted", [False, True])
def test_the_label_is_read_in_the_spellings_of_any_other(repo, line, is_noted):
    text = f"{entry('Rule', when='flush_queue', source='PR #1')}{line}\n"
    if is_noted:
        assert repo.run("note", "gotchas", stdin=text).code == 0
    else:
        repo.write(GOTCHAS, text)
    (rule,) = repo.memory.entries()
    assert (rule.paths, rule.source, rule.other) == (["web/"], "PR #1", "")
    assert brought(repo, "edit", "flush_queue()", "api/main.go") == {}
    repo.run("note", "--update", "Rule", "--paths", "api/")
    assert repo.memory.show("Rule").paths == ["api/"]
    assert "web/" not in repo.read()


def test_a_key_that_a_why_quotes_limits_nothing(repo):
    why = "The workflow had this.\npaths: web/**"
    repo.write(GOTCHAS, entry("Rule", why))
    (rule,) = repo.memory.entries()
    assert (rule.paths, rule.why) == ([], why)


def test_a_sentence_under_that_label_limits_nothing(repo):
    repo.write(GOTCHAS, entry("Old", when="flush_queue") + "Paths: always use pathlib\n")
    (old,) = repo.memory.entries()
    assert (old.paths, old.as_json()["other"]) == ([], "Paths: always use pathlib")
    assert brought(repo, "edit", "flush_queue()", "api/main.go") == {"Old": "whole"}


@pytest.mark.parametrize(
    "typed",
    [
        "a/**,*.go",
        " `a/**` , `*.go` ",
        '"a/**", "*.go"',
        "\n- a/**\n- *.go",
        "a/** *.go",
        "a/**; *.go",
        '["a/**", "*.go"]',
    ],
)
def test_a_list_as_people_type_it(typed):
    assert globs_in(typed) == ["a/**", "*.go"]


def test_any_globs_read_back_as_they_were_written():
    rng = random.Random(7)
    pieces = ["a", "b c", "/", "*", "**", "{x,y}", ",", "[id]", ".", "é"]
    for _ in range(500):
        globs = [
            "".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(rng.randint(1, 3))
        ]
        assert globs_in(as_glob_list(globs)) == globs


@pytest.mark.parametrize(
    "line",
    [
        "jq . a.json > web/README.md",
        "python3 gen.py > web/new.tsx",
        "cp api/main.go web/copy.go",
        "cd web && apply_patch <<E\n*** Begin Patch\n*** Add File: a.ts\n+x\nE",
        "python3 - <<E\nfor f in ['web/README.md']:\n    Path(f).write_text('x')\nE",
    ],
)
def test_any_way_to_write_a_file_from_the_shell_is_an_edit(repo, line):
    note(repo, "web/")
    assert "It broke" in Agent(repo).run(line)


def test_the_files_that_work_names_decide(repo):
    note(repo, "*.g[o]")
    assert brought(repo, "prompt", "Is useEffect in web/README.md?") == {}
    assert brought(repo, "command", "npm install web/*.md") == {}
    assert brought(repo, "command", "npm install api/*.go") == {"Rule": "hold"}
