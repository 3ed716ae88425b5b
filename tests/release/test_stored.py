"""What a release stored still opens, whole, and can be written to.

These tests use only documented commands, and never say where uncommitted text has to lie.
"""

import difflib
import json
import re

import pytest

from tests.release import stored
from tests.support import DECISIONS, GOTCHAS, SETTINGS, entry

#: By release, each fingerprint on its `allow` list, and the file in which that is found.
ALLOWED = {
    "0.1.0": {
        "dfd1322fd4d1db43": DECISIONS,
        "3c9cbbafa17a3dce": ".meowkit/skills/test-the-filter/SKILL.md",
        "01759b551840c9d7": ".meowkit/tasks/m-9c16e0.md",
    },
    "0.2.0": {"1b069a167e023963": "packages/web/.meowkit/memory/gotchas.md"},
    "0.3.0": {"1b069a167e023963": "packages/web/.meowkit/memory/gotchas.md"},
}
#: Entries that were replaced, as their id, their title and the id of their successor.
REPLACED = [
    ("c3817f6d", "Use Redis for the job queue", "cc03467c"),  # It is still in its file.
    ("e2168bf0", "Use SQS for the job queue", "cc03467c"),  # It had replaced the one above.
    ("11240e68", "The cart needs cookies", "1729235f"),  # Its successor is in a package.
    ("ded60219", "Deploy on Tuesdays", "169e0920"),  # It is in the shared store.
]
SET_ASIDE = "Logs are kept for a week"
HIDDEN = [SET_ASIDE, *(title for _, title, _ in REPLACED)]
DRAFTS = NEW_DRAFT, UPDATE_DRAFT, REPLACING_DRAFT = "e6856dc0", "514cd0ea", "d458a7d8"
PROPOSALS = FAILURE, NEW_STEP, PROMOTION = "9ca93204", "fec54f5e", "cd35c9c5"
WAITING = re.compile("|".join([*DRAFTS, *PROPOSALS]))

every_release = pytest.mark.parametrize("version", ALLOWED)


@pytest.fixture(params=["0.2.0", "0.3.0"])
def version(request):
    return request.param


@pytest.fixture
def old(version, tmp_path):
    return stored.restore(version, tmp_path)


def reply(repo, *arguments, stdin=""):
    result = repo.run(*arguments, "--json", stdin=stdin)
    assert result.code == 0, result
    return result.json


def as_recorded(found, recorded):
    """Return `found` without the keys that have been added since."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_recorded(found[key], recorded[key]) for key in recorded if key in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return [as_recorded(*pair) for pair in zip(found, recorded, strict=True)]
    return found


def files_of(repo):
    """Return all but what waits for a person, which any command may move to a safer place."""
    return {name: held for name, held in repo.everything().items() if not WAITING.search(name)}


def changes(repo, *arguments, stdin=""):
    """Run a command, and return the lines that each changed file lost (-) and gained (+)."""

    def lines():
        files = {name: held for name, held in files_of(repo).items() if name != "settings"}
        return {name: data.decode().splitlines(keepends=True) for name, (data, _) in files.items()}

    before = lines()
    reply(repo, *arguments, stdin=stdin)
    after = lines()
    changed = {}
    for name in before | after:
        rows = difflib.ndiff(before.get(name, []), after.get(name, []))
        if before.get(name) != after.get(name):
            changed[name] = [row for row in rows if row[0] in "+-"]
    return changed


def served(repo):
    """Return the titles that a list, a search or a hint gives, when the hidden ones are sought."""
    titles = {item["title"] for item in reply(repo, "list")["entries"]}
    for title in HIDDEN:
        hits = reply(repo, "recall", title)["hits"]
        hits += reply(repo, "recall", "--as", "prompt", title)["hits"]
        titles |= {hit["title"] for hit in hits}
    return titles


@every_release
def test_everything_reads_back_with_the_same_ids_and_values(version, old):
    before = files_of(old)
    for command, recorded in stored.values_of(version).items():
        assert as_recorded(reply(old, *command.split()), recorded) == recorded
    assert files_of(old) == before


@every_release
def test_it_validates_because_the_same_fingerprints_are_allowed(version, old):
    assert SETTINGS not in {finding["file"] for finding in reply(old, "validate")["findings"]}

    old.write(SETTINGS, old.read(SETTINGS).replace(json.dumps([*ALLOWED[version]]), "[]"))
    result = old.run("validate", "--json")
    assert result.code == 1, result
    found = {finding["fingerprint"]: finding["file"] for finding in result.json["findings"]}
    assert ALLOWED[version].items() <= found.items()


@every_release
def test_its_rules_still_deny(old):
    event = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    answer = old.run("hook", "claude", "PreToolUse", stdin=json.dumps(event)).json
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "This repository uses pnpm." in answer["hookSpecificOutput"]["permissionDecisionReason"]


@every_release
def test_a_write_changes_no_other_bytes(version, old):
    new = entry("Pin gcc", when="gcc", day="2026-01-02")
    ((file, rows),) = changes(old, "note", "gotchas", stdin=new).items()
    assert file == GOTCHAS
    assert sorted(rows) == sorted(f"+ {row}" for row in f"{new}\n".splitlines(keepends=True))

    update = ("note", "decisions", "--update", "Prices are kept in cents", "--source", "PR #8")
    assert changes(old, *update) == {DECISIONS: ["- Source: PR #7\n", "+ Source: PR #8\n"]}

    task = stored.values_of(version)["task list"]["tasks"][0]
    edited = changes(old, "task", "edit", task["id"], "--priority", "2")
    assert edited == {task["file"]: [f"- priority: {task['priority']}\n", "+ priority: 2\n"]}

    reflect = ("reflect", "--outcome", "success", "--skill", "fix-timezone-tests")
    ((file, rows),) = changes(old, *reflect).items()
    assert file.startswith(".meowkit/skills/fix-timezone-tests/outcomes/")
    assert {row[0] for row in rows} == {"+"}

    assert changes(old, "state", "set", "area", "search") == {}
    assert old.memory.state.get("focus")["value"] == "billing"


@every_release
def test_what_waits_for_a_person_outlasts_a_write(version, old):
    reply(old, "note", "gotchas", stdin=entry("Pin gcc", when="gcc"))
    recorded = stored.values_of(version)["proposals list"]
    assert as_recorded(reply(old, "proposals"), recorded) == recorded
    reply(old, "proposals", "apply", FAILURE)
    assert "- Containers ignore it\n" in old.read(".meowkit/skills/fix-timezone-tests/SKILL.md")
    assert len(reply(old, "proposals")["proposals"]) == len(recorded["proposals"]) - 1


def test_old_ids_and_titles_lead_to_the_entry_of_today(old):
    for name, title, successor in REPLACED:
        assert reply(old, "show", name)["id"] == successor
        assert reply(old, "show", title)["id"] == successor
    moved = reply(old, "log", "06789203")["events"][0]
    assert (moved["action"], moved["old_id"], moved["id"]) == ("moved", "06789203", "04b5fdfe")
    findings = reply(old, "validate")["findings"]
    assert [(finding["rule"], finding["id"]) for finding in findings] == [
        ("replaced", "c3817f6d"),
        ("replaced", "11240e68"),
    ]


def test_what_was_hidden_stays_hidden_as_its_successors_change(old):
    assert served(old).isdisjoint(HIDDEN)
    reply(old, "note", "--update", "cc03467c", "--title", "Jobs live in the orders database")
    reply(old, "move", "1729235f", "packages/api")
    newer = entry("Release on demand", when="deploy day")
    assert "169e0920" in reply(old, "note", "--replaces", "169e0920", stdin=newer)["replaces"]
    titles = served(old)
    assert titles.isdisjoint([*HIDDEN, "Ship whenever the build is green"])
    assert titles >= {"Jobs live in the orders database", "The cart lives in IndexedDB"}
    assert old.run("note", "decisions", stdin=entry("Use SQS for the job queue")).code == 1
    assert reply(old, "validate")["ok"]


def test_a_shared_copy_is_updated_and_keeps_its_exceptions(old):
    assert not reply(old, "shared", "update", "--check")["changed"]
    reply(old, "-C", "../handbook", "note", "gotchas", stdin=entry("Pin gcc", when="gcc"))
    old.git("-C", "../handbook", "commit", "-qam", "Add a lesson")
    (update,) = reply(old, "shared", "update")["stores"]
    assert [added["title"] for added in update["added"]] == ["Pin gcc"]
    assert (update["changed"], update["removed"]) == ([], [])
    assert served(old).isdisjoint(HIDDEN)
    assert old.read(SETTINGS).startswith("# The team's own comment.\n")
    reply(old, "shared", "set-aside", "--undo", "a18d576a")
    assert reply(old, "show", SET_ASIDE)["id"] == "a18d576a"


def test_drafts_and_proposals_are_stored_as_they_were_written(old):
    for name in (*DRAFTS, NEW_STEP, PROMOTION):
        reply(old, "proposals", "apply", name)
    new = reply(old, "show", "651c4d97")
    assert (new["title"], new["store"]) == ("Close the pool before a fork", "packages/api")
    assert (new["why"], new["date"]) == ("Workers shared one socket.", "2026-12-31")
    revised = old.git("log", "--format=%H", "--grep=Revise the lessons")[:10]
    assert new["verified"] == f"run 2026-12-31 at {revised}: `git --version`"
    assert reply(old, "show", "04b5fdfe")["why"].endswith("\nSet TZ first.\nCI runs in UTC.")
    successor = reply(old, "show", "Prices are kept in cents")
    assert (successor["id"], successor["title"]) == ("2fb8da95", "Prices are kept as decimals")
    steps = reply(old, "skill", "show", "fix-timezone-tests")["steps"]
    assert steps[-1] == "Set TZ in the container too"
    promoted = reply(old, "skill", "show", "rebuild-an-index")
    assert promoted["supporting_experience_ids"] == ["a80c33e2", "2b4991f6"]
    assert [item["id"] for item in reply(old, "proposals")["proposals"]] == [FAILURE]


def test_a_draft_of_an_update_keeps_a_later_change(old):
    reply(old, "note", "--update", "04b5fdfe", "--when", "timezone, Berlin")
    reply(old, "proposals", "apply", UPDATE_DRAFT)
    updated = reply(old, "show", "04b5fdfe")
    assert updated["apply_when"] == "timezone, Berlin"
    assert updated["why"].endswith("CI runs in UTC.")


def test_pruned_entries_are_restored_whether_git_held_them_or_not(old):
    for name, store, why in [
        ("23eb0abc", ".", "Pillow ran out of memory."),
        ("4f1fee20", "packages/api", "The export lost its place."),
        ("57813d02", ".", "It is a jar."),
    ]:
        assert old.run("show", name).code == 1
        reply(old, "restore", name)
        back = reply(old, "show", name)
        assert (back["store"], back["why"], back["date"]) == (store, why, "2026-12-31")


def test_a_kept_edit_outlasts_a_write_and_can_be_finished(old):
    reply(old, "note", "gotchas", stdin=entry("Pin gcc", when="gcc"))
    why = "The bank rounds half to even."
    files = [path for path in old.root.rglob("*") if path.is_file()]
    (kept,) = [path for path in files if why.encode() in path.read_bytes()]
    kept.write_bytes(kept.read_bytes() + b"Source: PR #7\n")
    assert reply(old, "edit", "cd5756c1", "--file", kept)["why"] == why


def test_an_imported_entry_is_known_again_and_follows_its_file(old):
    preview = reply(old, "import", "LESSONS.md")
    assert (preview["candidates"], preview["changed"]) == ([], [])
    old.write("LESSONS.md", old.read("LESSONS.md").replace("long connections", "idle connections"))
    reply(old, "import", "LESSONS.md", "--update")
    assert "idle connections" in reply(old, "show", "0a009887")["why"]


def test_what_a_person_kept_is_not_reported_again(old):
    assert reply(old, "show", "7169a9d9")["names_gone"] == []
    old.write(GOTCHAS, old.read().replace("Reviewed: 2026-12-31 (name-gone: round_cents)\n", ""))
    assert reply(old, "show", "7169a9d9")["names_gone"] == ["round_cents"]


@pytest.mark.parametrize("version", ["0.3.0"])
def test_paths_identities_and_imported_passages_keep_their_meaning(old):
    def brought(file):
        return [hit["id"] for hit in reply(old, "recall", "--as", "edit", "--file", file)["hits"]]

    assert brought("old pages/cart.js") == ["3e34c683"]
    assert brought("src/cart.js") == ["f609707c"]  # It was moved out of src/AGENTS.md.
    assert brought("cart.js") == []

    as_it_was = entry("Components fetch through useQuery", day="2026-12-31")
    old.write(GOTCHAS, f"{old.read()}\n{as_it_was}")
    assert "doubled" in {finding["rule"] for finding in reply(old, "validate")["findings"]}

    reasons = {candidate["reason"] for candidate in reply(old, "prune")["candidates"]}
    assert reasons.isdisjoint(["outdated", "source-gone"])
    old.write("RULES.md", "- **Never deploy on a Friday.** The auditors forbid it.\n")
    proposed = {(one["id"], one["reason"]) for one in reply(old, "prune")["candidates"]}
    assert ("9509b6a7", "outdated") in proposed
