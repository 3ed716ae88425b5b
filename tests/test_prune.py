import pytest

from memkit import Refused
from memkit.project import Project
from memkit.upkeep import prune
from tests.support import GOTCHAS, SETTINGS, Repo, days_ago, entry, posix_only

CODE = "def compact():\n    pass\n\n\ndef vacuum_all():\n    pass\n" + "# padding\n" * 20


@pytest.fixture
def project(repo):
    repo.write("src/db.py", CODE)
    repo.write("src/old.py", "def retired(): ...\n")
    repo.write("docs/guide.md", "# Back up first\n")
    repo.write(".gitignore", "build/\n")
    repo.commit("Start", age=500)
    return repo


def reasons(repo):
    return {item.title: item.reason for item in repo.memory.prune_candidates()}


@pytest.mark.parametrize(
    "source",
    [
        *("src/old.py", "old.py", "src/old.py:40", "PR #4, `src/old.py`.", "[it](src/old.py)"),
        *("src/db.py#compact", "src/db.py::Db::compact", "`retired()`"),
        *("src/never.py", "docs/guide.md#other-title"),
    ],
)
def test_source_gone(project, source):
    project.git("rm", "-q", "src/old.py")
    project.write("src/db.py", CODE.replace("compact", "compacted"))
    project.commit()
    project.store(entry("A", source=source))
    assert reasons(project) == {"A": "source-gone"}


@pytest.mark.parametrize(
    "source",
    [
        *("https://example.com/a/b.md", "example.com/a/b.md", "org/repo#12", "../other/x.md"),
        *("src/db.py:40", "src/db.py#L3-L9", "db.py", "./src/db.py#compact", "src\\db.py", "src/"),
        *("src/*.py", "`vacuum_all`", "`pip install x`", "`os.path`", "Node.js and/or CI/CD"),
        *("/etc/hosts.conf", "build/out.js", "django/db/query.py", "docs/guide.md#back-up-first"),
        *("PR #412, commit 86f7e43", "(see src/db.py)", "src/db.py::compact[a-b]", "v1.2.3"),
        *("src/db.py, found with `strace`", "src/db.py:line 40", "other-repo: src/main.py"),
        *("src/db.py、docs/guide.md", "src/db.py->src/old.py"),
    ],
)
def test_a_good_or_uncheckable_source_is_never_gone(project, source):
    project.store(entry("A", source=source))
    assert reasons(project) == {}


def test_a_file_on_another_branch_or_outside_a_sparse_checkout_is_not_gone(project):
    project.git("switch", "-qc", "feature")
    project.write("src/new.py", "new")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("sparse-checkout", "set", "src")
    project.store(entry("A", source="src/new.py, docs/guide.md"))
    assert reasons(project) == {}


@pytest.mark.parametrize("committed", [True, False])
def test_a_rename_is_followed(project, committed):
    project.git("mv", "src/db.py", "src/store.py")
    project.commit()
    project.git("mv", "src", "lib")
    if committed:
        project.commit()
    project.store(entry("A", source="src/db.py#compact, PR #4"), entry("B", source="src/"))
    moves = [(item.reason, item.new_source) for item in project.memory.prune_candidates()]
    assert moves == [("source-moved", "lib/store.py#compact, PR #4"), ("source-moved", "lib/")]


def test_age_alone_is_no_reason(project, tmp_path):
    project.store(
        entry("Forgotten", when="zebra", day=200),
        entry("Young", when="zebra", day=170),
        entry("Talked about", when="zebra, connection pool", day=200),
        entry("Touched", when="zebra", source="src/db.py", day=200),
        entry("Recalled elsewhere", when="zebra", day=200),
    )
    project.commit("Note the zebra lessons")
    project.write("src/db.py", "changed")
    project.commit("Pool the connections", age=5)
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert Repo(tmp_path / "linked").memory.recall("elsewhere").hits
    assert reasons(project) == {"Forgotten": "unused"}
    project.write(SETTINGS, "stale_days = 365")
    assert reasons(project) == {}


def test_an_undated_entry_takes_its_age_from_git(project):
    project.store(entry("Old", day=None))
    project.commit(age=300)
    project.store(entry("Old", day=None), entry("New", day=None))
    (item,) = project.run("prune", "--json").json["candidates"]
    assert (item["title"], item["reason"]) == ("Old", "unused")
    assert item["detail"].startswith("300 days old by git")


def test_a_shallow_clone_calls_nothing_unused(project, tmp_path):
    project.store(entry(day=300))
    project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    result = Repo(tmp_path / "shallow").run("prune", "--json")
    assert result.json == {"candidates": []}
    assert "shallow" in result.err


def test_a_full_file_offers_its_least_used_entries(project):
    project.write(SETTINGS, "max_lines = 15")
    project.store(entry("Wanted", day=30), entry("Idle", day=20), entry("New"))
    project.memory.recall("wanted")
    assert reasons(project) == {"Idle": "over-cap"}
    project.memory.note("gotchas", source="src/never.py", update="New")
    assert reasons(project) == {"New": "source-gone"}


def test_without_a_terminal_nothing_changes(project):
    project.store(entry(day=300))
    for flags in ([], ["--dry-run"], ["--dry-run", "--remove", "44c7"]):
        assert "44c715b7" in project.run("prune", *flags, stdin="r\ny\n").out
    assert project.read() == entry(day=300)


def test_removal_saves_only_what_git_does_not_hold(project):
    project.store(entry("A"), entry("B"), entry("C"))
    project.commit()
    project.memory.note("gotchas", why="edited since", update="C")
    done = project.run("prune", "--remove", "A", "--remove", "C", "--json").json["decisions"]
    assert project.read() == entry("B")
    assert done[0]["saved_to"] is None
    assert project.read(done[1]["saved_to"]) == entry("C", why="edited since")
    assert project.git("status", "--porcelain") == f" M {GOTCHAS}\n"


def test_one_unknown_name_stops_every_removal(project):
    project.store(entry("A"))
    assert project.run("prune", "--remove", "A", "--remove", "unknown").code == 1
    assert project.read() == entry("A")


def test_a_decision_does_not_apply_to_text_that_changed_meanwhile(project):
    project.store(entry(day=300))
    (seen,) = project.memory.prune_candidates()
    project.store(entry(why="much improved", day=300))
    with pytest.raises(Refused, match="changed since"):
        prune.decide(Project(project.root), [("removed", seen)])


def test_keep_quiets_that_reason_for_180_days(project):
    text = entry("A", source="src/old.py", day=400)
    project.store(text)
    assert project.run("prune", "--keep", "A").code == 0
    assert project.read() == f"{text}Reviewed: {days_ago(0)} (unused)\n"
    assert reasons(project) == {}
    (project.root / "src/old.py").unlink()
    assert reasons(project) == {"A": "source-gone"}
    project.store(f"{text}Reviewed: {days_ago(179)} (source-gone)\n")
    assert reasons(project) == {}
    project.store(f"{text}Reviewed: {days_ago(181)} (source-gone)\n")
    assert reasons(project) == {"A": "source-gone"}


@posix_only
def test_a_terminal_asks_about_each(project):
    project.git("mv", "src/db.py", "src/store.py")
    old = [entry(title, day=300) for title in "ABC"]
    project.store(*old, entry("D", source="src/db.py:3"))
    code, screen = project.on_terminal("prune", typed="r\nall\nk\n\np\n")
    assert code == 0
    assert "4 of 4, source-moved" in screen
    kept = f"{old[1]}Reviewed: {days_ago(0)} (unused)\n"
    assert project.read() == "\n".join([kept, old[2], entry("D", source="src/store.py:3")])


def test_a_file_that_stays_full_is_never_passed_over_in_silence(project):
    project.write(SETTINGS, "max_lines = 9")
    project.store(entry("A"), entry("B"))
    assert "past its cap" in project.run("prune", "--keep", "A").err
    project.memory.prune(keep=["B"])
    assert "is full" in project.run("prune").err


def test_removal_leaves_what_is_not_the_entry(project):
    project.write(GOTCHAS, f"{entry('A')}\n{entry('B')}\n<!-- footer -->\nThe end.\n")
    project.memory.prune(remove=["B"])
    assert project.read() == f"{entry('A')}\n<!-- footer -->\nThe end.\n"


def test_a_conflicted_file_is_not_pruned(project):
    project.write(GOTCHAS, f"<<<<<<< a\n{entry('A')}=======\n{entry('B')}>>>>>>> b\n")
    with pytest.raises(Refused, match="conflict"):
        project.memory.prune(remove=["B"])


def test_one_name_is_not_a_list_of_letters(repo):
    repo.store(*(entry(f"Lesson {number}") for number in range(40)))
    before = repo.memory.entries()
    (removed,) = repo.memory.prune(remove=before[0].id)
    (kept,) = repo.memory.prune(keep=before[1].id)
    assert (removed.id, kept.id, len(repo.memory.entries())) == (before[0].id, before[1].id, 39)


@pytest.mark.parametrize("given", [".meowkit/skills/release/SKILL.md", "skills/release"])
def test_a_name_that_fits_an_entry_and_a_skill_removes_neither(repo, given):
    repo.store(entry("Release"), entry("m-0001"))
    repo.memory.skills.new({"name": "release"})
    repo.write(".meowkit/tasks/m-0001.md", "---\ntitle: T\n---\n")
    for name in ("release", "m-0001"):
        assert "ambiguous" in repo.run("prune", "--remove", name).err
    repo.memory.prune(remove=[given])
    repo.memory.tasks.remove("m-0001")
    assert len(repo.memory.entries()) == 2
    assert sorted(path.name for path in (repo.root / ".meowkit").iterdir()) == ["local", "memory"]
