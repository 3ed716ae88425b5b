"""`import --move`, and the batch that an agent writes."""

import os
import shutil

import pytest

from tests.support import DECISIONS, GOTCHAS, entry, fake_token, posix_only

HEAD = "# Gotchas\n\n"
SEED = "- **`make seed` wipes uploads.** It empties the bucket before it loads the fixtures.\n"
CLOCK = "- **The runner's clock lags.** Tokens that it signs look expired for a minute.\n"
LOCKS = "- **Postgres locks on `ALTER TABLE`.** Reads queue up behind that lock all day.\n"
RULES = HEAD + SEED + CLOCK + LOCKS
RECORD = "# 1. Use SQS\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use SQS, because it lasts.\n"
FILE, BATCH = "api/AGENTS.md", ".meowkit/local/batch.md"
TITLE = "Staging shares its data with every laptop"


@pytest.fixture(autouse=True)
def _rules(repo):
    repo.write(FILE, RULES)
    repo.write(".meowkit/local/.gitignore", "*\n")
    repo.commit()


def merged(source=f"{FILE}:3, {FILE}:5", title=TITLE, why="A reset hurts all of us."):
    return entry(title, why, when="`make seed`", source=source)


def number_of(repo, word):
    found = repo.run("import", "--json").json["candidates"]
    return next(str(one["number"]) for one in found if word in one["title"])


def offered(repo):
    return [one["passages"] for one in repo.run("import", "--json").json["candidates"]]


@pytest.mark.parametrize(
    ("mark", "newline", "encoding"),
    [("", "\n", "utf-8"), ("\ufeff", "\r\n", "utf-8"), ("\ufeff", "\r\n", "utf-16-be")],
)
def test_every_other_byte_stays_and_the_source_leads_to_the_commit(repo, mark, newline, encoding):
    def data(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    path = repo.write(FILE, data(SEED + CLOCK + LOCKS.rstrip()))
    repo.commit()
    commit = repo.git("rev-parse", "HEAD").strip()
    repo.commit("Later")
    done = repo.run("import", "--approve", number_of(repo, "seed"), "--move", "--json").json
    assert path.read_bytes() == data(CLOCK + LOCKS.rstrip())
    assert done["moved"][0]["bytes"] == len(data(SEED)) - len(data(""))
    assert repo.memory.entries()[0].source == f"{commit[:12]}:{FILE}:1"


def test_a_moved_source_is_never_gone(repo):
    repo.git("mv", "api", "my api")
    repo.commit()
    assert "tokens of context" in repo.run("import", "--approve", "--move").out
    repo.commit()
    repo.git("rm", "my api/AGENTS.md")
    repo.write("my api/app.py", "")
    repo.commit()
    said = repo.run("prune", "--dry-run")
    assert "AGENTS" not in said.out + said.err
    assert repo.run("validate").code == 0


@pytest.mark.parametrize("how", ["changed", "staged", "untracked", "hidden"])
def test_a_file_with_uncommitted_changes_is_refused(repo, how):
    name = "AGENTS.md" if how == "untracked" else FILE
    if how == "hidden":
        repo.git("update-index", "--assume-unchanged", FILE)
    repo.write(name, RULES.replace("a minute", "an hour"))
    if how == "staged":
        repo.git("add", FILE)
    before = repo.everything()
    result = repo.run("import", name, "--approve", "--move")
    assert (result.code, "uncommitted" in result.err, repo.everything()) == (1, True, before)


@pytest.mark.parametrize("options", [(), ("--dry-run",), ("--approve", "--dry-run")])
def test_a_preview_says_what_it_would_save(repo, options):
    before = repo.everything()
    assert "would take 3 lines" in repo.run("import", "--move", *options).out
    assert repo.everything() == before


def test_a_record_is_only_copied(repo):
    repo.write("docs/adr/0001-sqs.md", RECORD)
    repo.commit()
    repo.write(BATCH, merged("docs/adr/0001-sqs.md:9"))
    assert "copied only" in repo.run("import", "docs/adr", "--approve", "--move").err
    assert "copied only" in repo.run("import", BATCH, "--approve", "--move").err
    assert repo.read("docs/adr/0001-sqs.md") == RECORD


@pytest.mark.parametrize(("name", "left"), [(FILE, HEAD), (BATCH, HEAD + CLOCK)])
def test_an_earlier_copy_can_be_moved_but_only_once(repo, name, left):
    repo.write(BATCH, merged())
    repo.run("import", name, "--approve")
    for _ in range(2):
        assert repo.run("import", name, "--approve", "--move").code == 0
        assert repo.read(FILE) == left
        repo.commit()
    assert all(f":{FILE}:" in one.source for one in repo.memory.entries())


@pytest.mark.parametrize("name", [BATCH, "../batch.md", "batch.md"])
def test_a_batch_is_previewed_tried_and_moved(repo, name):
    repo.write("api/seed.py", "one\ntwo\n")
    repo.commit()
    decision = entry("Sign tokens early", "Clocks differ.", source=f"{FILE}:4") + "Paths: api/\n"
    source = f"{FILE}:1-3, 5, api/seed.py:2, PR #4"
    repo.write(name, f"# Gotchas\n\n{merged(source)}\n# Decisions\n\n{decision}")
    before = repo.everything()
    assert f"{FILE}:4: - **The runner's" in repo.run("import", name).out
    trial = ("recall", "--as", "command", "make seed")
    assert TITLE in repo.run(*trial, "--batch", name).out
    assert TITLE not in repo.run(*trial).out
    assert repo.everything() == before
    assert repo.run("import", name, "--approve", "--move").code == 0
    assert (repo.read(FILE), repo.read("api/seed.py")) == ("", "one\ntwo\n")
    assert f":{FILE}:5, api/seed.py:2, PR #4\n" in repo.read(GOTCHAS)
    assert "Paths: api/" in repo.read(DECISIONS)


def test_the_writer_of_a_batch_is_told_which_triggers_would_bring_nothing(repo):
    for number in range(12):
        repo.write(f"api/{number}.py", "from shop import the_logger\nthe_logger.flush()\n")
    repo.commit()
    repo.git("config", "grep.lineNumber", "true")
    written = [
        entry("Logs are buffered", "They wait.", when="the_logger, flush(), rare_name"),
        entry("Columns ignore a limit", "Enable with `canResize`.", when="`canResize`"),
        entry("Invoices round oddly", "Banks insist.", when="rounding a quarterly invoice"),
        merged(),
    ]
    repo.write(BATCH, "\n".join(written))
    warnings = [row for row in repo.run("import", BATCH).err.splitlines() if "Apply when" in row]
    expected = ["the_logger, which", "flush(, which", "own remedy", "spells out no"]
    assert [text in row for text, row in zip(expected, warnings, strict=True)] == [True] * 4
    assert f"2 ({BATCH}:" in warnings[2]
    approved = repo.run("import", BATCH, "--approve", "2,4")
    assert [row for row in approved.err.splitlines() if "Apply when" in row] == [warnings[2]]


@pytest.mark.parametrize("options", [[], ["--approve"]])
def test_a_move_names_the_files_that_keep_a_copy(repo, options):
    repo.write(".github/copilot-instructions.md", f"# Generated\r\n{SEED.strip()}  \r\n")
    repo.write("CLAUDE.md", LOCKS)
    repo.write("GEMINI.md", HEAD + CLOCK)
    repo.commit()
    repo.write(BATCH, merged(f"{FILE}:1-3, {FILE}:5, CLAUDE.md:1"))
    result = repo.run("import", BATCH, "--move", *options)
    (warning,) = [row for row in result.err.splitlines() if "keeps a copy" in row]
    assert f".github/copilot-instructions.md keeps a copy of {FILE}:1-3;" in warning


@posix_only
def test_a_batch_follows_a_link_and_goes_to_the_store_of_its_passages(repo):
    (repo.root / "api/CLAUDE.md").symlink_to("AGENTS.md")
    repo.write("api/db/schema.sql", "")
    repo.store(entry(), name=f"api/{GOTCHAS}")
    repo.commit()
    repo.write(BATCH, merged("api/CLAUDE.md:3") + "Paths: api/db/\n")
    repo.run("import", BATCH, "--approve", "--move")
    stored = repo.memory.show(TITLE)
    assert (stored.store, stored.paths, stored.source[12:]) == ("api", ["db/"], f":{FILE}:3")
    assert repo.read(FILE) == HEAD + CLOCK + LOCKS


@pytest.mark.parametrize("source", [f"{FILE}:9", f"{FILE}:4-3", "no.md:1", "../x.md:1"])
def test_a_batch_must_cite_lines_that_exist(repo, source):
    outside = repo.write("../x.md", RULES)
    repo.write(BATCH, merged(source))
    result = repo.run("import", BATCH, "--approve", "1", "--move")
    assert (result.code, "no such lines" in result.err, outside.read_text()) == (1, True, RULES)


def test_a_line_stays_while_a_refused_or_unapproved_entry_needs_it(repo):
    other = merged(f"{FILE}:4-5", "Sign tokens early", "Clocks differ.")
    secret = merged(f"{FILE}:4", "Log in first", f"Use {fake_token()}.")
    repo.write(BATCH, f"{merged()}\n{other}\n{secret}")
    preview = repo.run("import", BATCH)
    assert ("rejected" in preview.out, fake_token() in preview.out + preview.err) == (True, False)
    repo.run("import", BATCH, "--approve", "1", "--move")
    assert repo.read(FILE) == HEAD + CLOCK + LOCKS


def test_a_batch_that_is_older_than_its_file_cuts_nothing(repo):
    os.utime(repo.write(BATCH, merged()), (1, 1))
    result = repo.run("import", BATCH, "--approve", "--move")
    assert (result.code, "save it again" in result.err, repo.read(FILE)) == (1, True, RULES)


@pytest.mark.parametrize("fate", ["pruned", "replaced", "reworded"])
@pytest.mark.parametrize("how", [(FILE, "--move"), (BATCH, "--move"), (BATCH,)])
def test_importing_again_brings_nothing_back(repo, how, fate):
    repo.write(BATCH, merged(f"{FILE}:3-5"))
    repo.run("import", *how, "--approve")
    repo.commit()
    first = repo.memory.entries()[0].id
    new = ("--title", "Ask ops first", "--why", "They know.", "--when", "ops", "--source", "PR #2")
    command = {
        "pruned": ("prune", "--remove", first),
        "replaced": ("note", "gotchas", "--replaces", first, *new),
        "reworded": ("note", "--update", first, *new),
    }[fate]
    assert repo.run(*command).code == 0
    fresh = "- **Tags are cached.** A moved tag breaks the deploy silently.\n"
    repo.write(FILE, HEAD + fresh + SEED + CLOCK + LOCKS)
    repo.commit()
    shutil.rmtree(repo.root / ".meowkit/local")
    assert offered(repo) == [[f"{FILE}:3"]]
    if BATCH in how:
        repo.write(BATCH, merged(f"{FILE}:3-5"))
        assert repo.run("import", BATCH, "--json").json["candidates"] == []
