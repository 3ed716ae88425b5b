import os
import shutil
import sys

import pytest

from tests.support import CHECKOUT, SETTINGS, Repo, entry, fake_token, posix_only
from tests.tools import tool

LEAK = entry(why=fake_token())
SOURCE = "https://example.com/memkit.git@v1"
WORKFLOW = ".github/workflows/memkit.yml"


def commit(repo, text, env=None):
    repo.store(text)
    repo.git("add", "-A")
    return repo.call("git", "commit", "-m", "Change", env=env)


def test_init_previews_repeats_and_undoes(repo):
    repo.write(".gitattributes", "*.png binary\r\n*.md merge=union")
    repo.write("docs/PULL_REQUEST_TEMPLATE.md", "- [ ] Tests\n")
    repo.write(SETTINGS, "# ours\nmax_lines = 9\n")
    before = repo.everything()
    command = ("init", "--github", "--from", SOURCE)
    assert "+**/.meowkit/memory/gotchas.md merge=memkit" in repo.run(*command, "--dry-run").out
    assert repo.everything() == before
    assert "MISSING  merge driver: memkit init" in repo.run("doctor").out

    assert "spread" in repo.run(*command).out
    assert repo.run("doctor").code == 0
    assert "instruction-like text or secrets" in repo.read("docs/PULL_REQUEST_TEMPLATE.md")
    assert f'"git+{SOURCE}"' in repo.read(WORKFLOW)
    assert repo.run(*command, "--json").json["changes"] == []

    repo.run("init", "--remove")
    assert repo.everything() == before


@pytest.mark.parametrize(
    "name",
    [".github/PULL_REQUEST_TEMPLATE", "pull_request_template.txt", "docs/PULL_REQUEST_TEMPLATE.MD"],
)
def test_the_checklist_joins_the_teams_template_however_it_is_named(repo, name):
    repo.write(name, "- [ ] Tests\n")
    before = repo.everything()
    repo.run("init", "--github", "--from", SOURCE)
    assert "instruction-like text or secrets" in repo.read(name)
    assert ".github/pull_request_template.md" not in repo.everything()
    repo.run("init", "--remove")
    assert repo.everything() == before


def test_the_checklist_stays_in_its_file_beside_other_templates(repo):
    repo.write(".github/PULL_REQUEST_TEMPLATE/release.md", "- [ ] Tag\n")
    command = ("init", "--github", "--from", SOURCE, "--json")
    repo.run(*command)
    assert "instruction-like text or secrets" in repo.read(".github/pull_request_template.md")
    repo.write(".github/PULL_REQUEST_TEMPLATE.txt", "- [ ] Tests\n")
    assert repo.run(*command).json["changes"] == []


@pytest.mark.parametrize(
    "source", [None, "memkit", "https://example.com/m.git", 'https://a/b@"$(x)']
)
def test_the_workflow_never_guesses_where_memkit_is(repo, source):
    result = repo.run("init", "--github", *(["--from", source] if source else []))
    assert result.code == 1
    assert "--from" in result.err
    assert os.listdir(repo.root) == [".git"]


def test_credentials_stay_out_of_the_workflow(repo):
    repo.run("init", "--github", "--from", SOURCE.replace("//", f"//me:{fake_token()}@"))
    assert f'"git+{SOURCE}"' in repo.read(WORKFLOW)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflows_and_the_action(repo):
    repo.run("init", "--github", "--from", SOURCE)
    shutil.copy(CHECKOUT / "action.yml", repo.root)
    shutil.copy(CHECKOUT / ".github/workflows/ci.yml", repo.root / ".github/workflows")
    result = repo.call("actionlint")
    assert result.code == 0, result


def test_zizmor_accepts_the_workflows_and_the_action(repo):
    repo.run("init", "--github", "--from", SOURCE)
    ours = (CHECKOUT / "action.yml", CHECKOUT / ".github/workflows")
    result = repo.call(tool("zizmor"), "--offline", "--strict-collection", WORKFLOW, *ours)
    assert result.code == 0, result


@posix_only
@pytest.mark.parametrize("kind", ["shell", "python", "symlink"])
def test_existing_hooks_keep_running_and_come_back(repo, tmp_path, kind):
    scripts = {
        "python": f"#!{sys.executable}\nopen('seen', 'a').write(open(0).read() + '.')",
    }
    script = scripts.get(
        kind, '#!/bin/sh\ncat >> seen; echo "$0." | sed s/.*pre-// >> seen\nexit 0\n'
    )
    repo.write(".gitignore", "seen")
    for hook in ("pre-commit", "pre-push"):
        path = repo.write(f".git/hooks/{hook}", script)
        path.chmod(0o755)
        if kind == "symlink":
            path.symlink_to(path.rename(repo.root / f".git/{hook}.sh"))
    before = repo.everything()
    repo.run("init")
    assert repo.run("init").out == "nothing to change\n"
    assert commit(repo, LEAK).code == 1
    assert commit(repo, entry()).code == 0
    repo.git("init", "-q", "--bare", str(tmp_path / "remote"))
    repo.git("push", "-q", str(tmp_path / "remote"), "main")
    assert repo.read("seen").count(".") == 2
    assert "refs/heads/main" in repo.read("seen")
    repo.run("init", "--remove")
    assert before.items() <= repo.everything().items()


@pytest.mark.parametrize("layout", ["worktree", "hooksPath", "husky"])
def test_hooks_go_where_git_will_run_them(repo, tmp_path, layout):
    repo.commit()
    if layout == "worktree":
        repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
        repo = Repo(tmp_path / "linked")
    else:
        repo.git("config", "core.hooksPath", ".husky/_" if layout == "husky" else "tools/hooks")
    if layout == "husky":
        for hook in ("pre-commit", "pre-merge-commit", "pre-push"):
            repo.write(f".husky/_/{hook}", f"#!/bin/sh\nsh -e .husky/{hook}\n").chmod(0o755)
        repo.write(".husky/pre-commit", "echo theirs\n")
    repo.run("init")
    assert commit(repo, LEAK).code == 1
    assert commit(repo, entry()).code == 0
    assert repo.run("doctor").code == 0
    if layout == "husky":
        assert "memkit" not in repo.read(".husky/_/pre-commit")
        shutil.rmtree(repo.root / ".husky/_")
        assert "MISSING  pre-commit hook: npx husky" in repo.run("doctor").out


@posix_only
def test_hooks_that_are_switched_off_or_never_reached_are_reported(repo):
    repo.run("init")
    hook = repo.read(".git/hooks/pre-commit")
    repo.write(".git/hooks/pre-commit", hook.replace("\n", "\nexit 0\n", 1))
    assert "MISSING  pre-commit hook: move memkit's block" in repo.run("doctor").out
    repo.git("config", "core.hooksPath", "/dev/null")
    assert "MISSING  pre-push hook" in repo.run("doctor").out
    assert "turns hooks off" in repo.run("init").err
    assert repo.run("init", "--remove").code == 0
    assert not (repo.root / ".git/hooks/pre-push").exists()


def test_the_merge_hook_blocks_what_a_branch_brings(repo):
    repo.commit()
    repo.git("switch", "-qc", "other")
    commit(repo, LEAK)
    repo.git("switch", "-q", "main")
    repo.run("init")
    assert "vendor-token" in repo.call("git", "merge", "--no-ff", "other").err


@posix_only
def test_a_crash_of_memkit_blocks(repo, tmp_path):
    repo.run("init")
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    (tools / "memkit").write_text("#!/bin/sh\nexit 70\n")
    (tools / "memkit").chmod(0o755)
    assert commit(repo, entry("New"), {"PATH": str(tools)}).code == 1


def test_the_docs_pre_commit_example_becomes_a_fixed_revision(repo, published, tmp_path):
    example = (CHECKOUT / "docs/git.md").read_text("utf-8").partition("```yaml\n- repo")[2]
    url = published.root.as_uri()
    example = example.partition("```")[0].replace("https://example.com/memkit.git", url)
    repo.write(".pre-commit-config.yaml", f"repos:\n- repo{example}")
    published.git("rev-parse", "--verify", example.partition("rev: ")[2].split()[0])
    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    assert repo.call(tool("pre-commit"), "autoupdate", "--repo", url, env=env).code == 0
    assert published.git("rev-parse", "HEAD").strip() in repo.read(".pre-commit-config.yaml")


def test_removing_says_what_is_the_teams_and_what_is_left(repo):
    repo.run("init")
    assert repo.run("init", "--remove", "--dry-run", "--json").json["notes"] == []
    repo.run("setup", "claude")
    repo.commit()
    of_the_team, left = repo.run("init", "--remove", "--json").json["notes"]
    assert "the team's .gitattributes;" in of_the_team
    assert left == "`memkit setup --remove` takes out what is set up for claude"
