"""The pinned hash, in each mode of validate, and in a review."""

import pytest

from memkit.store.copies import content_hash
from tests.sharing.conftest import COPY, RETRY, VACUUM, head, publish
from tests.support import INJECTION, SETTINGS, Repo, entry
from tests.tools import tool

TAMPERING = {
    "a word": lambda repo: repo.store(VACUUM, RETRY.replace("fleet", "herd"), name=COPY),
    "an indent": lambda repo: repo.store(VACUUM, f"    {RETRY}", name=COPY),
    "a file gone": lambda repo: repo.git("rm", "-q", COPY),
    "the copy gone": lambda repo: repo.git("rm", "-qr", ".meowkit/shared"),
    "the pin gone": lambda repo: repo.git("rm", "-q", SETTINGS),
    "the hash": lambda repo: repo.write(SETTINGS, repo.read(SETTINGS).replace("sha256:", "")),
    "a third file": lambda repo: repo.write(".meowkit/shared/handbook/more.md", "Hello"),
    "a loose file": lambda repo: repo.write(".meowkit/shared/more.md", "Hello"),
    "another copy": lambda repo: repo.store(VACUUM, name=".meowkit/shared/other/gotchas.md"),
}


def rules(repo, **mode):
    return [item.rule for item in repo.memory.validate(**mode).findings]


@pytest.mark.parametrize("name", TAMPERING)
def test_every_mode_fails_on_a_copy_that_is_not_the_pinned_one(consumer, handbook, name):
    handbook.root.rename(handbook.root.with_name("unreachable"))
    TAMPERING[name](consumer)
    consumer.git("add", "-A")
    for mode in ({}, {"memory_only": True}, {"staged": True}):
        assert rules(consumer, **mode)[:1] == ["shared-copy"]
    assert consumer.run("git-hook", "pre-commit").code == 1
    consumer.commit()
    assert "shared-copy" in rules(consumer, commits="HEAD~..HEAD")
    consumer.git("revert", "--no-edit", "HEAD")
    assert rules(consumer, commits="HEAD") == []


def test_a_stray_that_git_ignores_only_warns(consumer):
    consumer.write(".gitignore", ".DS_Store")
    for folder in (".meowkit/shared", ".meowkit/shared/handbook"):
        consumer.write(f"{folder}/.DS_Store", b"\0")
    assert {item.level for item in consumer.memory.validate().findings} == {"warning"}


def test_a_range_passes_updates_and_changes_to_the_settings_alone(consumer, handbook):
    publish(handbook, RETRY)
    consumer.memory.shared.update()
    consumer.git("add", SETTINGS)
    assert rules(consumer, staged=True) == ["shared-copy"]
    consumer.commit()
    consumer.memory.shared.set_aside("We use Postgres")
    consumer.commit()
    assert rules(consumer, commits="HEAD~..HEAD") == rules(consumer, commits="HEAD") == []


def test_a_forged_hash_does_not_get_a_copy_past_the_guard_or_a_review(consumer):
    old = consumer.memory.shared.list()["stores"][0]["hash"]
    consumer.store(entry("Hello", INJECTION), name=COPY)
    texts = {k: consumer.read(COPY.replace("gotchas", k)) for k in ("decisions", "gotchas")}
    consumer.write(SETTINGS, consumer.read(SETTINGS).replace(old, content_hash(texts)))
    consumer.commit()
    assert rules(consumer) == ["instruction-override"]
    assert "a new hash at the same commit" in consumer.memory.review("HEAD~").callouts[0]
    assert consumer.run("shared", "update", "--check").code == 1


def test_the_hash_holds_in_a_clone_with_crlf(consumer, handbook, tmp_path):
    consumer.git("clone", "-qc", "core.autocrlf=true", ".", "../windows")
    clone = Repo(tmp_path / "windows")
    assert "\r\n" in clone.read(COPY)
    assert rules(clone, strict=True) == rules(clone, staged=True) == []
    assert not clone.memory.shared.update()["changed"]
    publish(handbook, RETRY.replace("\n", "\r\n"))
    clone.memory.shared.update()
    assert clone.read(COPY) == RETRY.replace("\n", "\r\n")
    clone.commit()
    consumer.git("pull", "-q", "../windows")
    assert (consumer.read(COPY), rules(consumer)) == (RETRY, [])


def test_the_hash_holds_after_an_editor_has_tidied_line_ends(consumer):
    consumer.write(COPY, "\ufeff" + consumer.read(COPY).replace("-->\n", "--> \n\n").rstrip())
    assert rules(consumer) == []


def test_the_hash_holds_after_prettier_has_respaced_a_copy(consumer):
    before = consumer.read(COPY)
    assert consumer.call(tool("prettier"), "--write", ".").code == 0
    assert consumer.read(COPY) != before
    assert rules(consumer) == []


def test_add_warns_of_a_formatter_until_init_keeps_it_off(repo, handbook):
    repo.write(".prettierrc", "{}")
    assert "prettier can change" in repo.run("shared", "add", "a", "../handbook").err
    repo.run("init")
    assert "prettier" not in repo.run("shared", "add", "b", "../handbook").err


@pytest.mark.parametrize("is_wired", [False, True])
def test_init_lets_a_copy_through_the_ignore_list_of_mewkit(repo, handbook, is_wired):
    theirs = "*\n!.gitignore\n!memory/\n!memory/*.md\n"
    repo.write(".meowkit/.gitignore", theirs)
    if is_wired:
        repo.run("init")
    assert "is ignored by git" in repo.run("shared", "add", "handbook", "../handbook").err
    checks = {check["name"]: check for check in repo.run("doctor", "--json").json["checks"]}
    assert (checks["store not ignored"]["ok"], checks["store not ignored"]["fix"]) == (
        False,
        "memkit init",
    )
    repo.run("init")
    repo.commit()
    assert COPY in repo.git("ls-files")
    repo.run("init", "--remove")
    assert repo.read(".meowkit/.gitignore") == theirs


def test_a_review_shows_an_update_entry_by_entry(consumer, handbook):
    old = head(handbook)
    publish(handbook, RETRY.replace("fleet", "herd"), entry("Pin it", "x", "pip"))
    consumer.memory.shared.update()
    (aside,) = consumer.memory.shared.set_aside("We use Postgres")["entries"]
    consumer.commit()
    review = consumer.memory.review("HEAD~")
    assert [
        [i.entry.title for i in part] for part in (review.added, review.edited, review.removed)
    ] == [
        ["Pin it"],
        ["Retries need jitter"],
        ["VACUUM fails inside a transaction"],
    ]
    origin = f"{handbook.root.as_uri()} at {head(handbook)[:10]} (following HEAD)"
    assert review.callouts[:2] == [
        f"The shared store handbook moves from {old[:10]} to {origin}",
        f"{aside['id']} of shared/handbook is set aside: We use Postgres",
    ]
    consumer.memory.shared.update(ref="main")
    consumer.memory.shared.set_aside(aside["id"], undo=True)
    consumer.commit()
    source, back, *_ = consumer.memory.review("HEAD~").callouts
    assert ("changes its source" in source, "is brought back" in back) == (True, True)
    consumer.memory.shared.remove("handbook")
    consumer.memory.shared.add("book", "../handbook")
    consumer.commit()
    added, removed, *_ = consumer.memory.review("HEAD~").callouts
    assert added.startswith("The shared store book is added, from ../handbook at ")
    assert removed == "The shared store handbook is removed"


def test_two_updates_that_conflict_are_settled_by_a_third(consumer, handbook):
    consumer.git("branch", "other")
    for branch, why in (("other", "herd"), ("main", "flock")):
        consumer.git("switch", "-q", branch)
        publish(handbook, VACUUM, RETRY.replace("fleet", why))
        consumer.memory.shared.update()
        consumer.commit()
    assert consumer.call("git", "merge", "other").code == 1
    assert "memkit shared update" in consumer.run("resolve").err
    consumer.git("checkout", "--theirs", SETTINGS)
    consumer.memory.shared.update()
    consumer.commit()
    assert (consumer.read(COPY), rules(consumer, commits="HEAD")) == (handbook.read(), [])
