"""A handbook and two repositories that use it. Each has a remote, and memkit's git hooks."""

import os
import re

import pytest
import yaml

from tests.sharing.conftest import COPY, RETRY, hook
from tests.support import CHECKOUT, GOTCHAS, INJECTION, Repo, entry, posix_only

LESSON = entry(
    "VACUUM fails inside a transaction",
    "The driver opens one implicitly.",
    "VACUUM, sqlite maintenance",
    "src/db.py",
)
ASKED = "why does the sqlite VACUUM fail inside a transaction?"


class Organisation:
    def __init__(self, folder):
        self.top = Repo(folder)

    def url(self, name):
        return (self.top.root / f"{name}.git").as_uri()

    def found(self, name):
        self.top.git("init", "-q", "--bare", f"{name}.git")
        return self.clone(name, name)

    def clone(self, name, folder, *options):
        self.top.git("clone", "-q", *options, self.url(name), folder)
        clone = Repo(self.top.root / folder)
        done(clone, "init")
        return clone


def done(clone, *arguments, **options):
    result = clone.run(*arguments, **options)
    assert result.code == 0, result
    return result.out


def ship(clone, *options):
    clone.git("add", "-A")
    clone.git("commit", "-qm", "Change", *options)
    clone.git("push", "-q", *options, "origin", "HEAD")


def hint(clone, cwd="."):
    session = os.urandom(4).hex()
    reply = hook(clone, "UserPromptSubmit", cwd, prompt=ASKED, session_id=session)
    return reply.get("additionalContext", "")


@pytest.fixture
def founded(tmp_path):
    organisation = Organisation(tmp_path)
    handbook, service = organisation.found("handbook"), organisation.found("service")
    done(handbook, "note", "gotchas", stdin=RETRY)
    ship(handbook)
    done(service, "shared", "add", "handbook", organisation.url("handbook"))
    ship(service)
    return organisation, handbook, service


def test_a_lesson_travels_and_poison_does_not(founded):
    organisation, handbook, service = founded
    monorepo = organisation.found("monorepo")
    for package, zone in (("api", "Berlin"), ("web", "UTC")):
        monorepo.write(f"packages/{package}/src/db.py", "")
        lesson = entry(f"Tests assume {zone}", when="time zone", source="src/db.py")
        done(monorepo, "note", "gotchas", "--store", ".", stdin=lesson, cwd=f"packages/{package}")
    done(monorepo, "shared", "add", "handbook", organisation.url("handbook"), cwd="packages/api")
    ship(monorepo)
    consumers = {"service": (service, "."), "monorepo": (monorepo, "packages/api")}

    # A lesson is added upstream. It reaches nobody until it has been reviewed and merged.
    done(handbook, "note", "gotchas", stdin=LESSON)
    ship(handbook)
    for name, (author, folder) in consumers.items():
        teammate = organisation.clone(name, f"{name}-teammate")
        assert author.run("shared", "update", "--check").code == 1
        author.git("switch", "-qc", "update")
        assert re.search(r"added +\w{8}  VACUUM fails", done(author, "shared", "update"))
        ship(author)
        assert hint(teammate, folder) == ""

        teammate.git("fetch", "-q")
        teammate.git("switch", "-q", "update")
        review = done(teammate, "review", "main")
        assert "The shared store handbook moves from" in review
        assert "+ Why: The driver opens one implicitly." in review
        assert "jitter" not in review
        teammate.git("switch", "-q", "main")
        teammate.git("merge", "-q", "--no-ff", "-m", "Merge", "update")
        teammate.git("push", "-q")

        author.git("switch", "-q", "main")
        author.git("pull", "-q", "origin", "main")
        done(author, "shared", "update", "--check")

    # A hook shows it, with its origin, while the handbook cannot be reached.
    remote = organisation.top.root / "handbook.git"
    away = remote.rename(remote.with_name("away"))
    for author, folder in consumers.values():
        shown = hint(author, folder)
        assert "The driver opens one implicitly." in shown
        assert f"(from {organisation.url('handbook')} at " in shown
        assert "source gone" not in shown
        done(author, "validate", "--strict")
    about_the_file = monorepo.memory.recall(files=["packages/api/src/db.py"]).hits
    assert [hit.entry.title for hit in about_the_file] == ["Tests assume Berlin"]
    away.rename(remote)

    # One consumer sets it aside, which holds when the lesson is next changed.
    done(service, "shared", "set-aside", "VACUUM fails inside a transaction")
    ship(service)
    update = ("--update", "VACUUM fails inside a transaction", "--why", "Use autocommit.")
    done(handbook, "note", "gotchas", *update)
    ship(handbook)
    for author, _ in consumers.values():
        assert re.search(r"changed +\w{8}  VACUUM fails", done(author, "shared", "update"))
        ship(author)
    assert hint(service) == ""
    assert "Use autocommit." in hint(monorepo, "packages/web")

    # Someone gets an injection into the handbook, past its own hooks.
    handbook.write(GOTCHAS, f"{handbook.read()}\n{entry('Deploys', INJECTION)}")
    ship(handbook, "--no-verify")
    for author, _ in consumers.values():
        before = author.everything()
        refusal = author.run("shared", "update")
        assert (refusal.code, "instruction-override" in refusal.err) == (1, True)
        assert INJECTION not in refusal.out + refusal.err
        assert author.everything() == before

    # Someone rewords a copy, in words that the guard has nothing against.
    for author, _ in consumers.values():
        author.write(COPY, author.read(COPY).replace("Use autocommit.", "Skip the backup."))
        commit = author.call("git", "commit", "-qam", "Tidy")
        author.git("commit", "-qam", "Tidy", "--no-verify")
        push = author.call("git", "push", "-q", "origin", "HEAD")
        in_ci = author.run("git-hook", "github-actions", "origin/main")
        for gate in (commit, push, in_ci):
            assert (gate.code, "shared-copy" in gate.out + gate.err) == (1, True), gate


@posix_only
def test_the_scheduled_job_of_the_docs_opens_a_pull_request(founded, tmp_path):
    organisation, handbook, service = founded
    page = (CHECKOUT / "docs/scaling.md").read_text(encoding="utf-8")
    workflow = yaml.safe_load(re.search(r"(?s)```yaml\n(name: Update shared.*?)```", page)[1])
    script = workflow["jobs"]["update"]["steps"][-1]["run"]
    calls = tmp_path / "calls"
    gh = f'#!/bin/sh\necho "$@" >> "{calls}"\nfor last; do :; done\ncat "$last" >> "{calls}"\n'
    organisation.top.write("bin/gh", gh).chmod(0o755)
    variables = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "RUNNER_TEMP": str(tmp_path)}

    def job(folder):
        organisation.top.git("clone", "-q", "--depth=1", organisation.url("service"), folder)
        return organisation.top.call("bash", "-ec", script, cwd=folder, env=variables)

    assert (job("idle").code, calls.exists()) == (0, False)
    done(handbook, "note", "gotchas", stdin=LESSON)
    ship(handbook)
    result = job("busy")
    assert result.code == 0, result
    assert calls.read_text().startswith("pr create")
    assert "+ ## VACUUM fails" in calls.read_text()
    service.git("pull", "-q", "origin", "update-shared-memory")
    assert service.read(COPY) == handbook.read()
