"""Which stores a checkout has, what they are called, and what their entries' paths mean."""

import pytest

from memkit.base.layout import ROOT, Store
from memkit.store import stores
from memkit.store.project import Project
from tests.support import GOTCHAS, Repo, entry, posix_only


def names(found):
    return [store.name for store in found]


@pytest.fixture
def checkout(repo):
    for folder in ("", "apps/", "apps/web/", "shared/ui/", "vendor/kept/"):
        repo.store(entry(), name=folder + GOTCHAS)
    repo.commit()
    repo.write(".gitignore", "vendor/\n")
    for folder in ("new/", "vendor/lib/", ".meowkit/skills/"):
        repo.store(entry(), name=folder + GOTCHAS)
    repo.store(entry(), name=".meowkit/shared/ui/gotchas.md")
    Repo.init(repo.root / "apps/inner").store(entry())
    return Project(repo.root)


def test_every_store_that_git_lists_is_found(checkout):
    expected = [".", "apps", "apps/web", "new", "./shared/ui", "vendor/kept", "shared/ui"]
    assert names(stores.every(checkout)) == expected
    assert names(s for s in stores.every(checkout) if s.read_only) == ["shared/ui"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("apps/web/src/a.ts", ["apps/web", "apps", "."]),
        ("apps/web", ["apps/web", "apps", "."]),
        ("apps/inner/a.ts", ["apps", "."]),
        ("vendor/lib/a.ts", ["."]),
        ("vendor/kept/a.ts", ["vendor/kept", "."]),
        (".meowkit/skills/a.md", ["."]),
        (".", ["."]),
    ],
)
def test_the_stores_above_a_path(checkout, path, expected):
    assert names(stores.above(checkout, path)) == expected


def test_one_title_has_an_id_for_each_store_and_keeps_it_at_the_root(repo):
    repo.store(entry())
    (alone,) = repo.run("list", "--json").json["entries"]
    repo.store(entry(), name=f"api/{GOTCHAS}")
    root, api = repo.run("list", "--json").json["entries"]
    assert (root, root["store"], api["store"]) == (alone, ".", "api")
    assert api["id"] != root["id"]


@pytest.mark.parametrize(
    ("cited", "meant"),
    [
        ("src/a.ts", "api/src/a.ts"),
        ("src/gone.ts", "api/src/gone.ts"),
        ("src/root.ts", "src/root.ts"),
        ("src/**/*.ts", "api/src/**/*.ts"),
        ("api/src/gone.ts", "api/src/gone.ts"),
        ("nowhere/a.ts", "api/nowhere/a.ts"),
    ],
)
def test_a_cited_path_is_read_from_the_package_first(repo, cited, meant):
    for name in ("api/src/a.ts", "src/a.ts", "src/root.ts"):
        repo.write(name, "")
    checkout = Project(repo.root)
    assert stores.path_meant(checkout, Store.at("api"), cited) == meant
    assert stores.path_meant(checkout, ROOT, cited) == cited
    assert stores.path_meant(checkout, Store(".meowkit/shared/org"), cited) is None


@posix_only
def test_a_store_behind_a_loop_of_links_is_refused(repo):
    (repo.root / "loop").symlink_to("loop")
    assert "has no store" in repo.run("list", "--store", "loop").err
    assert repo.run("note", "gotchas", "--store", "loop", stdin=entry()).code == 1


def test_a_trigger_may_name_a_path_that_is_too_long_for_a_file(repo):
    repo.write("src/a.py", "")
    assert repo.run("note", "gotchas", stdin=entry(when=f"src/{'ab' * 150}.py")).code == 0


def test_the_search_for_the_root_stops_where_git_stops(repo):
    repo.store(entry("Outer"))
    repo.write("deep/er/file", "")
    assert "Outer" in repo.run("list", cwd="deep/er").out
    ceiling = {"GIT_CEILING_DIRECTORIES": str(repo.root)}
    assert "Outer" not in repo.run("list", cwd="deep/er", env=ceiling).out
    assert "Outer" in repo.run("list", env=ceiling).out
