import json

import pytest

from tests.support import GOTCHAS, INJECTION, SETTINGS, Repo, entry, fake_token, posix_only
from tests.tools import tool

LEAK = entry("Leak", fake_token())


@pytest.fixture
def started(repo):
    repo.store(entry())
    repo.commit()
    repo.git("branch", "start")
    return repo


def test_staged_checks_the_index_and_its_settings(started):
    started.store(LEAK)
    assert started.run("validate", "--staged").code == 0
    started.git("add", "-A")
    (finding,) = started.memory.validate().findings
    started.store(entry())
    started.write(SETTINGS, f'allow = ["{finding.fingerprint}"]')
    assert started.run("validate", "--staged").code == 1
    started.git("add", SETTINGS)
    assert started.run("validate", "--staged").code == 0


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_validate_checks_what_a_sparse_checkout_hides(started, index):
    started.write("src/a.py", "")
    started.store(LEAK, entry("Allowed", fake_token(1)))
    leak, allowed = started.memory.validate().findings
    started.write(SETTINGS, f'allow = ["{allowed.fingerprint}"]')
    started.commit()
    started.git("sparse-checkout", "set", "--cone", index, "src")
    assert not (started.root / ".meowkit").exists()
    assert started.memory.validate().findings == [leak]
    started.store(entry())
    assert started.memory.validate().findings == []


@posix_only
def test_a_staged_symlink_fails(started):
    (started.root / ".meowkit/memory/link").symlink_to("gotchas.md")
    started.git("add", "-A")
    assert [item.rule for item in started.memory.validate(staged=True).findings] == ["unscannable"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_secret_added_and_removed_on_a_side_branch_still_fails(started, codec):
    started.git("switch", "-qc", "side")
    for text in (LEAK.encode(codec), entry()):
        started.write(GOTCHAS, text)
        started.commit()
    started.git("switch", "-q", "main")
    started.git("merge", "--no-ff", "side")
    result = started.run("validate", "--range", "start..HEAD", "--json")
    (finding,) = result.json["findings"]
    assert finding["commit"] == started.git("rev-parse", "side~").strip()
    assert "rotate it, and rewrite" in finding["message"]
    assert fake_token() not in result.out


def test_a_range_ignores_what_it_inherited_or_mended(started):
    for entries in ([LEAK], ["<<<<<<< x\n", LEAK], [LEAK, entry()]):
        started.store(*entries)
        started.commit()
    assert started.memory.validate(commits="HEAD~2..").findings == []


def test_the_cap_fails_only_a_change_that_grows_the_file(started):
    def verdicts(*titles):
        started.store(*map(entry, titles))
        started.git("add", "-A")
        staged = started.memory.validate(staged=True).ok
        started.commit()
        return staged, started.memory.validate(commits="HEAD~..HEAD").ok

    started.write(SETTINGS, "max_lines = 5")
    assert verdicts(*"ABC") == (False, False)
    assert verdicts(*"ABD") == (True, True)
    assert verdicts(*"AB") == (True, True)
    assert not started.memory.validate(commits="start..").ok
    verdicts("A")
    assert started.memory.validate(commits="start..").ok


def test_a_missing_base_or_a_shallow_clone_is_named(started, tmp_path):
    started.commit()
    assert "no commit called nope" in started.run("validate", "--range", "nope..HEAD").err
    assert "no commit called" in started.run("validate", "--range=--all").err
    started.git(
        "clone", "-q", "--depth=1", "--no-single-branch", started.root.as_uri(), str(tmp_path / "s")
    )
    shallow = Repo(tmp_path / "s")
    for command in (
        ["validate", "--range", "origin/start.."],
        ["review", "origin/start"],
        ["review", "HEAD~"],
    ):
        result = shallow.run(*command)
        assert result.code == 1
        assert "shallow" in result.err


@posix_only
def test_annotations_and_sarif_are_escaped(repo):
    repo.write(".meowkit/memory/a,b:100%\n::x y.md", INJECTION)
    (line,) = repo.run("validate", "--format", "github").out.splitlines()
    place = "file=.meowkit/memory/a%2Cb%3A100%25%0A%3A%3Ax y.md,line=1"
    assert line.startswith(f"::error {place},title=instruction-override::an injection")
    (run,) = json.loads(repo.run("validate", "--format", "sarif").out)["runs"]
    (result,) = run["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == ".meowkit/memory/a%2Cb%3A100%25%0A%3A%3Ax%20y.md"
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


def test_the_push_hook_scans_only_what_the_remote_lacks(started, tmp_path):
    def push(*arguments):
        return started.call("git", "push", "origin", *arguments).code

    def commit(*entries):
        started.store(*entries)
        started.git("commit", "-qnam", "Change")

    started.git("init", "-q", "--bare", str(tmp_path / "remote"))
    started.git("remote", "add", "origin", str(tmp_path / "remote"))
    commit(LEAK)
    assert push("main") == 0
    started.run("init")
    commit(LEAK, entry("Fine"))
    assert push("main:new-branch") == 0
    commit(entry("Another", fake_token(1)))
    commit(entry())
    assert push("main") == push("main:newer") == push("--force", "main:new-branch") == 1
    started.git("reset", "-q", "--hard", "start")
    commit(entry("Rewritten"))
    assert push("--force", "main") == push(":new-branch") == 0


def test_the_real_pre_commit(started, published, tmp_path):
    def run():
        command = (tool("pre-commit"), "try-repo", str(published.root), "memkit-validate")
        return started.call(*command, env={"PRE_COMMIT_HOME": str(tmp_path / "cache")})

    started.store(LEAK)
    started.git("add", "-A")
    result = run()
    assert result.code == 1
    assert f"{GOTCHAS}:2: vendor-token" in result.out


def test_a_secret_in_broken_settings_stays_in_history(started):
    for settings in (f"token = {fake_token()}", ""):
        started.write(SETTINGS, settings)
        started.commit()
    found = started.memory.validate(commits="start..HEAD").findings
    assert (SETTINGS, "vendor-token") in [(item.file, item.rule) for item in found]


def test_a_later_commit_can_allow_a_false_alarm_in_the_settings(started):
    comment = f"# {fake_token()}\n"
    started.write(SETTINGS, comment)
    started.commit()
    (item,) = started.memory.validate(commits="start..HEAD").findings
    started.write(SETTINGS, f'{comment}allow = ["{item.fingerprint}"]\n')
    started.commit()
    assert started.memory.validate(commits="start..HEAD").ok


def test_an_empty_range_is_named_as_such(started):
    result = started.run("validate", "--range", "")
    assert (result.code, "the range is empty" in result.err) == (1, True)


def test_a_push_that_cannot_be_read_is_refused(started):
    result = started.run("git-hook", "pre-push", "origin", stdin="main origin\n")
    assert (result.code, "standard input" in result.err) == (1, True)


def commit_check(repo):
    repo.git("add", "-A")
    return repo.run("git-hook", "pre-commit").code


def test_the_commit_hook_scans_only_what_the_commit_adds(started):
    started.store(entry(), LEAK)
    started.commit("Past the hook")
    started.store(entry(), LEAK, entry("Sound"))
    assert commit_check(started) == 0
    assert started.run("validate", "--staged").code == 1
    for text in (entry("Another leak", fake_token(1)), LEAK + "More: words\n", INJECTION):
        started.store(entry(), text)
        assert commit_check(started) == 1


def test_the_commit_hook_scans_everything_when_the_settings_change(started):
    started.store(LEAK)
    (finding,) = started.memory.validate().findings
    started.write(SETTINGS, f'allow = ["{finding.fingerprint}"]')
    started.commit()
    started.write(SETTINGS, "allow = []")
    assert commit_check(started) == 1


def test_an_entry_that_is_copied_to_another_file_is_scanned(started):
    started.store(LEAK)
    started.commit("Past the hook")
    started.store(LEAK, name=f"api/{GOTCHAS}")
    assert commit_check(started) == 1
