"""Each host reads the block once, however its files link to and import each other."""

import pytest

from memkit import hosts
from memkit.base.checkout import Checkout
from memkit.install.setup import remove, setup
from tests.support import Repo, posix_only


def apply(step, repo, *names):
    for name in names:
        report = step(Checkout.find(repo.root), [hosts.load(name)])
    return report


def holders(repo):
    files = (path for path in repo.root.rglob("*.md") if not path.is_symlink())
    counts = {path: path.read_text().count("memkit: begin") for path in files}
    assert max(counts.values(), default=0) <= 1
    return sorted(path.relative_to(repo.root).as_posix() for path, n in counts.items() if n)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("files", "names", "expected"),
    [
        ({"CLAUDE.md": "@AGENTS.md\n"}, "claude codex", "AGENTS.md"),
        ({"CLAUDE.md": "See @a/b.md.\n", "a/b.md": "@../AGENTS.md"}, "claude codex", "AGENTS.md"),
        ({".claude/CLAUDE.md": "@../AGENTS.md\n"}, "claude codex", "AGENTS.md"),
        ({"CLAUDE.md": "Not `@AGENTS.md`\n"}, "claude codex", "AGENTS.md CLAUDE.md"),
        ({"CLAUDE.md": "@CLAUDE.md @../AGENTS.md\n"}, "claude codex", "AGENTS.md CLAUDE.md"),
        ({"GEMINI.md": "@./AGENTS.md\n"}, "gemini codex", "AGENTS.md"),
        ({"CLAUDE.md": "# Ours\n"}, "claude copilot", "CLAUDE.md"),
        ({"CLAUDE.md": "# Ours\n"}, "claude opencode", "CLAUDE.md"),
        ({".claude/CLAUDE.md": "# Ours\n"}, "claude", ".claude/CLAUDE.md"),
        (
            {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'},
            "gemini",
            "AGENTS.md",
        ),
    ],
)
def test_the_block_goes_where_each_host_reads_it_once(repo, files, names, expected, step):
    for name, text in files.items():
        repo.write(name, text)
    before = repo.everything()
    apply(setup, repo, *names.split()[::step])
    assert holders(repo) == expected.split()
    assert [apply(setup, repo, name)["changes"] for name in names.split()] == [[]] * len(
        names.split()
    )
    apply(remove, repo, *names.split())
    assert repo.everything() == before


@pytest.fixture
def linked(repo):
    repo.write("AGENTS.md", "# Ours\n")
    repo.write(".agents/skills/theirs/SKILL.md", "")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../.agents/skills")
    repo.commit()
    return repo


@posix_only
def test_what_lies_behind_a_link_stays_for_the_other_host(linked):
    apply(setup, linked, "claude", "codex")
    apply(remove, linked, "claude")
    assert holders(linked) == ["AGENTS.md"]
    assert (linked.root / "CLAUDE.md").is_symlink()
    assert "memkit recall" in linked.read(".agents/skills/memkit/SKILL.md")


@posix_only
def test_a_link_that_was_checked_out_as_text_is_followed(linked, tmp_path):
    linked.git("clone", "-q", "-c", "core.symlinks=false", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    report = apply(setup, clone, "claude")
    assert (clone.read("CLAUDE.md"), holders(clone)) == ("AGENTS.md", ["AGENTS.md"])
    assert "memkit recall" in clone.read(".agents/skills/memkit/SKILL.md")
    assert any("CLAUDE.md is a link" in note for note in report["notes"])
    apply(remove, clone, "claude")
    assert clone.git("status", "--porcelain") == ""
