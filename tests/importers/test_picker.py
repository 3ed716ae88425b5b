import pytest

from tests.support import DECISIONS, GOTCHAS, INJECTION, SETTINGS

pytest.importorskip("termios", reason="needs POSIX")
from tests.terminal import Terminal

LESSONS = """# Gotchas

- **`seed` wipes uploads.** It truncates the bucket first, and we lost a day of files that way.
- **The runner's clock lags.** Tokens that it signs look expired for a minute after they are made.
- **Postgres locks on `ALTER TABLE`.** Run it at night, since reads queue up behind that lock.
"""
DOWN, ESCAPE = "\x1b[B", "\x1b"


@pytest.fixture(autouse=True)
def lessons(repo):
    repo.write("docs/gotchas.md", LESSONS)


def titles(repo):
    return [entry.title for entry in repo.memory.entries()]


def test_a_person_reads_filters_and_picks(repo):
    with Terminal(repo, "import") as terminal:
        assert "truncates the bucket" in terminal.shows("0 of 3 picked")
        terminal.shows("Nothing is picked", after="\r")
        screen = terminal.shows("look expired", after="tokens minute")
        assert "seed" not in screen
        terminal.shows("1 of 3 picked", after="\t")
        assert terminal.ends(after="\r") == 0
        assert "imported 1 entry" in terminal.text
    assert titles(repo) == ["The runner's clock lags"]


def test_the_filter_puts_a_matching_title_first(repo):
    repo.write("docs/gotchas.md", LESSONS.replace("the bucket", "the bucket and Postgres"))
    with Terminal(repo, "import") as terminal:
        terminal.shows("0 of 3 picked")
        terminal.shows("1 of 3 picked", after="postgres\t")
        assert terminal.ends(after="\r") == 0
    assert titles(repo) == ["Postgres locks on `ALTER TABLE`"]


def test_leaving_writes_nothing(repo):
    with Terminal(repo, "import", env={"NO_COLOR": "1"}) as terminal:
        terminal.shows("0 of 3 picked")
        terminal.shows("Nothing matches", after="zzz\t\x05")
        assert terminal.ends(after=ESCAPE) == 0
        assert "nothing written" in terminal.text
    assert not (repo.root / ".meowkit").exists()


def test_an_edit_and_another_kind_are_what_gets_stored(repo):
    with Terminal(repo, "import", env={"VISUAL": "sed -i s/uploads/avatars/"}) as terminal:
        terminal.shows("0 of 3 picked")
        terminal.shows("3 of 3 picked", after="\x01")
        terminal.shows("wipes avatars", after="\x05")
        terminal.shows("[x] decision", after="\x0b")
        assert terminal.ends(after="\r") == 0
    assert "wipes avatars" in repo.read(DECISIONS)
    assert "wipes" not in repo.read(GOTCHAS)


def test_an_edit_is_kept_when_the_person_leaves_and_when_the_lint_refuses_it(repo):
    editor = f"sed -i -e s/uploads/avatars/ -e 's/^Why: .*Tokens.*/Why: {INJECTION}/'"
    with Terminal(repo, "import", env={"VISUAL": editor}) as terminal:
        terminal.shows("0 of 3 picked")
        terminal.shows("wipes avatars", after="\x05")
        terminal.shows("look expired", after="clock")
        assert INJECTION not in terminal.shows("Your text is kept", after="\x05")
        assert terminal.ends(after="\x03") == 1
    kept = sorted(path.read_text() for path in (repo.root / ".git/memkit/edits").iterdir())
    assert ["avatars" in text for text in kept].count(True) == 1
    assert [INJECTION in text for text in kept].count(True) == 1
    assert titles(repo) == []


def test_an_update_shows_and_keeps_what_a_person_wrote(repo):
    repo.run("import", "--approve")
    repo.memory.note(update="`seed` wipes uploads", when="make seed")
    repo.memory.note(update="The runner's clock lags", why="Ask ops.")
    repo.write("docs/gotchas.md", LESSONS.replace("a day", "a week").replace("a minute", "an hour"))
    with Terminal(repo, "import", env={"VISUAL": "sed -i s/truncates/empties/"}) as terminal:
        assert "Apply when: make seed" in terminal.shows("0 of 1 picked")
        terminal.shows("empties the bucket", after="\x05")
        assert terminal.ends(after="\r") == 0
        assert "Why changed both" in terminal.text
    seed, clock = map(repo.memory.show, ("`seed` wipes uploads", "The runner's clock lags"))
    assert ("empties" in seed.why, "a week" in seed.why) == (True, True)
    assert (seed.apply_when, clock.why) == ("make seed", "Ask ops.")
    assert repo.run("import", "--update").out == "imported 0 entries\n"


def test_an_entry_that_changes_while_the_list_is_open_is_not_overwritten(repo):
    repo.run("import", "--approve")
    repo.write("docs/gotchas.md", LESSONS.replace("a day", "a week"))
    with Terminal(repo, "import") as terminal:
        terminal.shows("0 of 1 picked")
        terminal.shows("1 of 1 picked", after="\t")
        repo.memory.note(update="`seed` wipes uploads", why="Ask ops.")
        terminal.shows("has changed since", after="\r")
        assert terminal.ends(after=ESCAPE) == 0
    assert repo.memory.show("`seed` wipes uploads").why == "Ask ops."


def test_too_many_are_refused_and_the_list_stays_open(repo):
    repo.write(SETTINGS, "max_lines = 10")
    with Terminal(repo, "import") as terminal:
        terminal.shows("0 of 3 picked")
        terminal.shows("too many", after=f"\t{DOWN}\t\x01\x01")
        terminal.shows("nothing was written", after="\r")
        terminal.shows("2 of 3 picked", after="\t")
        assert terminal.ends(after="\r") == 0
    assert len(titles(repo)) == 2


def test_a_long_run_shows_progress_and_a_dry_run_asks_nothing(repo):
    for number in range(25):
        repo.write(f"lessons/{number}.md", LESSONS.replace("seed", f"seed{number}"))
    with Terminal(repo, "import", "--dry-run", env={"PAGER": "cat"}) as terminal:
        assert terminal.ends() == 0
    assert b"Reading 26 files" in terminal.raw


def test_a_row_names_its_file_and_folder_and_nothing_is_picked(repo):
    repo.run("import", "--approve", "1")
    rule = "- Never edit an applied migration, because each replica has already run the old one.\n"
    repo.write("packages/backend/src/server/database/AGENTS.md", rule)
    repo.write("LESSONS.md", "- **Tags are cached.** A moved tag breaks the deploy silently.\n")
    with Terminal(repo, "import") as terminal:
        screen = terminal.shows("0 of 4 picked")
        assert "server/database/AGENTS.md)" in screen
        assert "better left in AGENTS.md" in screen
        assert "[ ] gotcha    Tags are cached  (LESSONS.md)" in screen
        assert "[ ] gotcha    The runner's clock lags  (docs/gotchas.md)" in screen
        terminal.shows("no trigger but its title", after="cached")
    preview = repo.run("import")
    assert ("already stored" in preview.out, "1 already stored" in preview.err) == (False, True)
