"""Start-up is most of a run, so each command may load only the heavy modules that it needs."""

import sys

import pytest

from tests.support import INJECTION, entry, fake_token

HEAVY = {
    *("click", "rapidfuzz", "filelock", "detect_secrets", "subprocess", "tomllib", "tomlkit"),
    *("frontmatter", "yaml", "numpy", "onnxruntime", "mcp"),
    *("prompt_toolkit", "markdown_it", "wcwidth"),
}


def heavy_imports(repo, *arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "memkit", *arguments]
    # Measuring coverage would load some of these.
    result = repo.call(*command, stdin=stdin, env={"COVERAGE_PROCESS_CONFIG": ""})
    return HEAVY & {
        line.rpartition("|")[2].strip().split(".")[0] for line in result.err.splitlines()
    }


@pytest.mark.parametrize(
    ("arguments", "stdin", "allowed"),
    [
        (["recall", "vacum"], "", {"subprocess"}),
        (["recall", "trnsactoin"], "", {"rapidfuzz", "subprocess"}),
        (["list"], "", {"click", "subprocess"}),
        (["validate", "--memory"], "", {"click", "subprocess"}),
        (["note", "gotchas"], entry("New"), {"click", "filelock", "rapidfuzz", "subprocess"}),
        (["git-hook", "pre-commit"], "", {"click", "rapidfuzz", "subprocess"}),
        (["merge-driver", "--help"], "", {"click", "rapidfuzz"}),
    ],
    ids=["recall", "two slips", "list", "validate", "note", "git-hook", "merge-driver"],
)
def test_heavy_imports(repo, arguments, stdin, allowed):
    repo.store(entry())
    assert heavy_imports(repo, *arguments, stdin=stdin) == allowed


def test_detect_secrets_loads_only_for_suspect_text(repo):
    assert "detect_secrets" in heavy_imports(repo, "note", "gotchas", stdin=entry(why=fake_token()))


@pytest.mark.parametrize(
    ("event", "payload"), [("UserPromptSubmit", '{"prompt": "vacuum"}'), ("PreToolUse", "{}")]
)
def test_a_hook_whose_answers_are_known_loads_nothing_heavy(repo, event, payload):
    repo.store(entry())
    repo.commit()
    heavy_imports(repo, "hook", "claude", event, stdin=payload)
    assert heavy_imports(repo, "hook", "claude", event, stdin=payload) == set()


@pytest.mark.parametrize(
    "arguments",
    [["vacuum"], ["vacuum", "--json"], ["nothing"], ["lesson"], ["naïve", "$(x)"], [""]],
)
def test_recall_without_click_prints_what_it_would_with_it(repo, arguments):
    many = [entry(f"Lesson {number}") for number in range(7)]
    repo.store(entry(), entry("Lesson on naïve dates", INJECTION), *many, "## No fields\n")
    plain, full = repo.run("recall", *arguments), repo.run("recall", "--limit", "5", *arguments)
    assert (plain.code, plain.out, plain.err) == (full.code, full.out, full.err)
