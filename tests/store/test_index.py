"""The index only saves time: with it, without it or with a damaged one, results are the same."""

import os
import random
import sqlite3
import time
from contextlib import closing

import pytest

from memkit.base.errors import Refused
from memkit.base.layout import ROOT, Store
from memkit.ledger.parse import parse
from memkit.search.corpus import FEW_TEXTS, Texts
from memkit.search.rank import search
from memkit.store import index as index_module
from memkit.store.catalog import Catalog
from memkit.store.index import FILE, Index
from memkit.store.indexing import searchable
from memkit.store.project import Project
from memkit.store.reader import Reader
from tests.hooks.test_hints import Agent
from tests.support import GOTCHAS, INJECTION, entry, posix_only

PIECES = [
    *(entry(f"Lesson {n}", f"It broke in café {n}.", day=n) for n in range(6)),
    entry("Fenced", "Like so:\n```\n## Not a heading\n```"),
    *("\n", "# Section\n", "---\n", "<!--\n", "-->\n", "```\n", "Loose text.\n", "## Bare\n"),
]
SYLLABLES = ["ba", "do", "ki", "lu", "mer", "nos", "pra", "tuv"]
WORDS = [first + second + "x" for first in SYLLABLES for second in SYLLABLES]


@pytest.fixture
def settled(monkeypatch):
    """Trust the times of a file at once, as the index does when the file is two seconds old."""
    monkeypatch.setattr(index_module, "_TICK_NS", 0)


def titles(repo, query):
    return [hit.entry.title for hit in repo.memory.recall(query).hits]


def made_up(chance, number):
    def some(count):
        return " ".join(chance.choices(WORDS, range(len(WORDS), 0, -1), k=count))

    when = f'{some(2)}, `tool{number % 7} {some(1)}`, "{some(3)}"'
    return entry(f"{some(3)} {number}", some(chance.randint(3, 20)), when, f"src/{some(1)}.py")


def tables(repo):
    """What the index says of each entry, without the numbers that depend on its past."""
    catalog = Catalog.of(Index(Project(repo.root), [ROOT]), [ROOT])
    words = [*WORDS, *(f"tool{number}" for number in range(7))]
    return (
        [(catalog.id_of(at), catalog.extent(at), catalog.corpus.row(at)) for at in catalog.every()],
        [catalog.citing(f"src/{word}.py") for word in WORDS],
        catalog.cued_by(" ".join(words), ("command", "error")),
        sorted(catalog.corpus.spelled(words)),
    )


@pytest.mark.parametrize("seed", range(5))
def test_an_entry_read_alone_is_the_one_in_the_whole_file(repo, seed):
    chance = random.Random(seed)
    for _ in range(40):
        text = "".join(chance.choices(PIECES, [5] * 8 + [1] * 7, k=chance.randrange(8)))
        text = chance.choice(["", "\ufeff"]) + text.replace("\n", chance.choice(["\n", "\r\n"]))
        repo.write(GOTCHAS, text)
        for _ in ("made", "read back"):
            found = Reader(Project(repo.root), [ROOT]).search()
            entries = tuple(map(found.entry, found.catalog.every()))
            assert entries == parse(text, GOTCHAS).entries, text


@pytest.mark.usefixtures("settled")
@pytest.mark.parametrize("seed", range(3))
def test_triggers_are_added_when_a_hint_first_needs_them_and_are_then_kept(repo, seed):
    def after_a_search():
        repo.memory.recall("lesson")
        return Index(Project(repo.root), [ROOT], needs_triggers=False).files[GOTCHAS]

    chance = random.Random(seed)
    lessons = [made_up(chance, number) for number in range(9)]
    for size in (3, 6):
        repo.store(*lessons[:size])
        assert not after_a_search().has_triggers
    for size in (6, 9):
        repo.store(*lessons[:size])
        assert after_a_search().has_triggers == (size == 9)
        updated = tables(repo)
        assert updated[2]
        (repo.root / FILE).unlink()
        assert tables(repo) == updated


@pytest.mark.parametrize("seed", range(3))
def test_an_index_that_was_brought_up_to_date_is_as_a_new_one(repo, seed):
    chance, lessons = random.Random(seed), []
    for number in range(25):
        lessons.insert(chance.randint(0, len(lessons)), made_up(chance, number))
        del lessons[: chance.choice([0, 0, 1])]
        repo.store(*lessons)
        updated = tables(repo)
        if number % 6 == 0:
            (repo.root / FILE).unlink()
            assert tables(repo) == updated


@pytest.mark.parametrize("seed", range(2))
def test_a_large_store_ranks_as_it_would_if_it_were_read_whole(repo, seed):
    chance = random.Random(seed)
    repo.store(*(made_up(chance, number) for number in range(FEW_TEXTS + 50)))
    repo.store(*(made_up(chance, n) for n in range(50)), name=f"other/{GOTCHAS}")
    indexed = Catalog.of(Index(Project(repo.root), [ROOT, Store.at("other")]), [ROOT]).corpus
    whole = Texts.of([searchable(one) for one in parse(repo.read(), GOTCHAS).entries])
    assert not isinstance(indexed, Texts)
    for _ in range(30):
        query = " ".join(chance.sample(WORDS, chance.randint(1, 4)))
        query = chance.choice([query, query, query[:-2] + query[-1], query[:-1]])
        assert search(indexed, query)[:5] == search(whole, query)[:5], query


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"\xff{",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole.replace(b"compil", b"linker"),
        lambda whole: whole[:4096] + bytes(len(whole) - 4096),
    ],
    ids=["empty", "not a database", "cut short", "altered", "zeroed"],
)
@pytest.mark.usefixtures("settled")
def test_a_damaged_index_is_made_again(repo, damage):
    repo.store(entry(), entry("Pin the compiler"))
    expected = repo.memory.recall("compiler")
    repo.write(FILE, damage((repo.root / FILE).read_bytes()))
    assert repo.memory.recall("compiler") == expected
    with closing(sqlite3.connect(repo.root / FILE)) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (2,)


@pytest.mark.usefixtures("settled")
def test_damage_that_leaves_the_files_time_is_mended_too(repo):
    repo.store(entry("Pin the compiler"))
    titles(repo, "compiler")
    whole = (repo.root / FILE).read_bytes()
    for page in range(0, len(whole), 4096):
        saved = (repo.root / FILE).stat().st_mtime
        repo.write(FILE, whole[:page] + bytes(4096) + whole[page + 4096 :])
        os.utime(repo.root / FILE, (saved, saved))
        assert "Pin the compiler" in repo.run("recall", "compiler").out, page


@pytest.mark.parametrize("is_settled", [False, True])
def test_an_edit_that_keeps_the_size_and_the_time_is_seen_at_once(repo, request, is_settled):
    if is_settled:
        request.getfixturevalue("settled")
    path = repo.store(entry("Pin the compiler"))
    before = path.stat()
    assert titles(repo, "compiler")
    if is_settled:
        time.sleep(0.02)  # The time of the change is the one that no program can set back.
    repo.store(entry("Pin the debugger"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (titles(repo, "compiler"), titles(repo, "debugger")) == ([], ["Pin the debugger"])


def test_an_edit_within_one_tick_of_a_coarse_clock_is_seen(repo, monkeypatch):
    tick = time.time_ns()
    monkeypatch.setattr(index_module, "stamp", lambda _: f"100 {tick} {tick} 7")
    monkeypatch.setattr(index_module.time, "time_ns", lambda: tick + 1)
    for tool in ("compiler", "debugger"):
        repo.store(entry(f"Pin the {tool}"))
        assert titles(repo, tool) == [f"Pin the {tool}"]


@pytest.mark.usefixtures("settled")
def test_a_file_that_has_not_changed_is_not_read_again(repo):
    repo.store(entry())
    Index(Project(repo.root), [ROOT])
    written = (repo.root / FILE).stat().st_ino
    index = Index(Project(repo.root), [ROOT])
    repo.store(entry("Later"))
    assert b"Later" in index.read(GOTCHAS)
    assert (repo.root / FILE).stat().st_ino == written


@pytest.mark.parametrize("blocked", [".meowkit/local", f"{FILE}/in the way"])
def test_where_it_cannot_be_saved_the_answers_are_the_same(repo, blocked):
    repo.store(entry(), entry("Pin the compiler", when="cargo build"))
    repo.write(blocked, "")
    assert [titles(repo, "compiler") for _ in range(2)] == [["Pin the compiler"]] * 2


@posix_only
def test_a_read_only_checkout_is_answered_from_its_markdown(repo):
    repo.store(entry("Pin the compiler"))
    titles(repo, "compiler")
    repo.store(entry("Pin the debugger"))
    for path in [repo.root, *repo.root.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    assert (titles(repo, "compiler"), titles(repo, "debugger")) == ([], ["Pin the debugger"])


@posix_only
def test_a_link_in_its_place_is_not_written_through(repo, tmp_path):
    repo.store(entry("Pin the compiler"))
    (tmp_path / "precious").write_text("mine")
    (repo.root / FILE).parent.mkdir()
    (repo.root / FILE).symlink_to(tmp_path / "precious")
    assert titles(repo, "compiler") == ["Pin the compiler"]
    assert (tmp_path / "precious").read_text() == "mine"


def test_readers_and_writers_at_once_leave_it_true(repo):
    repo.store(entry("Pin the compiler"))
    fields = ["--why", "It broke.", "--when", "builds", "--source", "PR #4"]
    commands = []
    for word in WORDS[:5]:
        commands += [
            ["note", "gotchas", "--title", f"Mind {word}", *fields],
            ["recall", "compiler"],
        ]
    results = repo.run_together(commands)
    assert [result.code for result in results] == [0] * 10
    assert all("Pin the compiler" in result.out for result in results[1::2])
    assert [titles(repo, word)[0] for word in WORDS[:5]] == [f"Mind {word}" for word in WORDS[:5]]


def test_what_is_shown_is_screened_whatever_the_index_says(repo):
    repo.store(entry("Pin the compiler", INJECTION))
    assert [repo.memory.recall("compiler").withheld for _ in range(2)] == [1, 1]


@pytest.mark.usefixtures("settled")
def test_another_versions_index_is_not_used(repo):
    repo.store(entry("Pin the compiler"))
    titles(repo, "compiler")
    saved = (repo.root / FILE).stat().st_mtime
    with closing(sqlite3.connect(repo.root / FILE)) as database, database:
        database.execute("UPDATE texts SET row = replace(row, 'compil', 'other')")
        database.execute("UPDATE about SET version = '0.0'")
    os.utime(repo.root / FILE, (saved, saved))
    assert titles(repo, "compiler") == ["Pin the compiler"]


def test_a_sqlite_without_full_text_search_is_named(repo, monkeypatch):
    monkeypatch.setattr(index_module, "_SCHEMA", index_module._SCHEMA.replace("fts5", "absent"))
    with pytest.raises(Refused, match="SQLite has FTS5: no such module"):
        Index(Project(repo.root), [ROOT])


@pytest.mark.usefixtures("settled")
def test_faults_are_reported_on_every_read(repo):
    repo.store(entry(), "## No fields\n")
    assert all("missing-field" in repo.memory.recall("vacuum").warnings[0] for _ in range(2))


@pytest.mark.usefixtures("settled")
def test_an_entry_that_another_store_replaces_brings_no_hint(repo):
    old = entry("Old", when="pnpm dedupe")
    repo.store(old)
    repo.store(entry("Unrelated"), name=f"api/{GOTCHAS}")
    repo.commit()
    assert "Old" in Agent(repo).run("pnpm dedupe")
    successor = entry("Newer", "It is mended.") + f"Replaces: {repo.id_of('Old')}\n"
    repo.store(successor, name=f"api/{GOTCHAS}")
    repo.write("web/a.js", "")
    for name in ("two", "three"):
        call = {"tool_name": "Bash", "tool_input": {"command": "pnpm dedupe"}}
        assert Agent(repo, name).send("PreToolUse", **call, cwd=str(repo.root / "web")) == ""
        assert "Old" not in titles(repo, "pnpm dedupe")


def test_out_of_time_the_first_stores_are_indexed_and_the_work_is_kept(repo):
    chance = random.Random(0)
    stores = [Store.at(name) for name in ("near", "middle", "far")]
    for store in stores:
        repo.store(made_up(chance, 1), made_up(chance, 2), name=store.file_of("gotchas"))
    sizes = []
    for _ in range(6):
        index = Index(Project(repo.root), stores, deadline=0)
        sizes.append([len(Catalog.of(index, [store])) for store in stores])
    assert sizes[:3] == [[1, 0, 0], [2, 0, 0], [2, 1, 0]]
    assert (sizes[-1], index.unfinished) == ([2, 2, 2], [])
