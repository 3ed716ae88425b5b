"""Where `note` and `import` write, and how they store paths."""

import pytest

from memkit import Memory, Refused
from tests.packages.layout import API, NEW, WEB, note
from tests.support import GOTCHAS, INJECTION, SETTINGS, Repo, entry


@pytest.mark.parametrize(
    ("cwd", "flags", "file"),
    [
        (".", [], GOTCHAS),
        ("packages/api/src", [], API),
        ("packages/new", [], GOTCHAS),
        ("packages/new", ["--store", "."], NEW),
        (".", ["--store", "packages/new/"], NEW),
        ("packages/api", ["--store", "../web"], WEB),
        ("packages/api", ["--store", "packages/web"], WEB),
        ("packages/api", ["--store", "../.."], GOTCHAS),
        (".", ["--store", "packages/web/.meowkit/memory"], WEB),
    ],
)
def test_the_store_is_the_named_one_or_the_nearest(mono, cwd, flags, file):
    result = note(mono, *flags, cwd=cwd)
    assert (result.json["file"], result.err) == (file, "")
    assert mono.git("status", "--porcelain", "-uall")[3:] == f"{file}\n"


@pytest.mark.parametrize(
    ("cwd", "store", "given", "stored"),
    [
        ("packages/api", ".", "src/index.ts:3, PR #4", "src/index.ts:3, PR #4"),
        ("packages/api/src", "..", "`index.ts#api`", "`src/index.ts#api`"),
        (".", "packages/api", "packages/api/src/index.ts", "src/index.ts"),
        (".", "packages/api", "packages/api/src/**/*.ts", "src/**/*.ts"),
        (".", "packages/api", "src/index.ts", "src/index.ts"),
        ("packages/api", ".", "tools/build.sh", "tools/build.sh"),
        ("packages/api", ".", "../web/src/index.ts", "packages/web/src/index.ts"),
        (".", "packages/api", "package.json", "../../package.json"),
        ("packages/new", "../..", "src/index.ts and/or Node.js", None),
        (".", ".", "./tools/build.sh", "./tools/build.sh"),
    ],
)
def test_a_path_is_read_from_here_and_stored_relative_to_its_store(mono, cwd, store, given, stored):
    result = note(mono, "--store", store, source=given, cwd=cwd)
    expected = stored or f"packages/new/{given}"
    assert (result.json["source"], result.err) == (expected, "")
    assert mono.memory.prune_candidates() == []


def test_a_folder_with_a_space_stays_one_path(mono):
    mono.write("my app/src/a.ts", "")
    assert note(mono, source="src/a.ts", cwd="my app").err == ""
    assert [hit.entry.title for hit in mono.memory.recall(files=["my app/src/a.ts"]).hits] == [
        "Pin gcc"
    ]


def test_a_missing_path_is_named_in_full(mono):
    result = note(mono, source="src/nope.ts", cwd="packages/api")
    assert result.json["warnings"] == ["Source path packages/api/src/nope.ts does not exist"]


@pytest.mark.parametrize(
    ("source", "is_mentioned"),
    [
        ("packages/api/src/index.ts, packages/api/package.json, PR #3", True),
        ("packages/api/src/index.ts, packages/web/src/index.ts", False),
        ("packages/new/src/index.ts", False),
    ],
)
def test_a_nearer_store_is_mentioned(mono, source, is_mentioned):
    result = note(mono, source=source)
    assert (result.json["store"], "--store packages/api" in result.err) == (".", is_mentioned)


def test_each_store_has_its_own_titles_and_its_own_cap(mono):
    mono.write(SETTINGS, "max_lines = 12\n")
    first, second = (note(mono, "--store", f"packages/{name}").json for name in ("api", "web"))
    assert first["id"] != second["id"]
    full = note(mono, "--allow-similar", title="Another", cwd="packages/api")
    assert f"{API} would have 14 lines" in full.err
    assert note(mono, title="Another").code == 0
    assert "ambiguous" in mono.run("show", "Pin gcc").err
    assert mono.run("show", second["id"], "--json").json["store"] == "packages/web"


def test_update_finds_the_entry_in_any_store(mono):
    name = mono.id_of("Tests assume UTC")
    moved = ("--source", "packages/web/package.json")
    assert mono.run("note", "gotchas", "--update", name, *moved).code == 0
    assert mono.memory.show(name).source == "package.json"
    # Handed back as it was shown, it is still the package's and not the root's.
    mono.memory.note("gotchas", update=name, why="CI does.", source="package.json")
    assert mono.memory.show(name).source == "package.json"
    for package in ("api", "web"):
        note(mono, "--store", f"packages/{package}")
    near = Memory(mono.root / "packages/web").note("gotchas", update="Pin gcc", why="14 too.")
    assert near.store == "packages/web"
    with pytest.raises(Refused, match="ambiguous"):
        mono.memory.note("gotchas", update="Pin gcc", why="15 too.")


@pytest.mark.parametrize(
    ("store", "cause"),
    [
        ("..", "outside the project"),
        ("build/out", "git ignores"),
        ("inner", "submodule"),
        (".meowkit/skills", "cannot have a store"),
        (".git", "cannot have a store"),
        ("package.json", "is a file"),
        ("shared/org", "read-only"),
        (INJECTION[:-1], "fingerprint"),
    ],
)
def test_no_store_is_made_where_none_would_be_read(mono, store, cause):
    mono.write(".gitignore", "build/\n")
    mono.store(entry(), name=".meowkit/shared/org/gotchas.md")
    Repo.init(mono.root / "inner")
    before = mono.everything()
    result = note(mono, "--store", store)
    assert (result.code, cause in result.err) == (1, True), result
    assert mono.everything() == before


def test_a_new_folder_is_pointed_out(mono):
    assert "packages/apj is new" in note(mono, "--store", "packages/apj").err


def test_import_writes_to_the_nearest_store(mono):
    rules = "- Never run migrations on Fridays, because nobody is on call.\n"
    rules += "- Always pin the protobuf compiler, because the output changes.\n"
    mono.write("packages/api/AGENTS.md", rules)
    assert mono.run("import", "AGENTS.md", "--approve", cwd="packages/api").code == 0
    assert mono.run("import", "packages/api/AGENTS.md", "--approve", "--store", "tools").code == 0
    sources = {(e.store, e.source) for e in mono.memory.entries() if "AGENTS" in e.source}
    assert sources == {
        (store, f"{start}AGENTS.md:{line}")
        for store, start in (("packages/api", ""), ("tools", "packages/api/"))
        for line in (1, 2)
    }
