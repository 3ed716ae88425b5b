from tests.support import GOTCHAS

API, WEB, NEW = (f"packages/{name}/{GOTCHAS}" for name in ("api", "web", "new"))


def note(repo, *flags, title="Pin gcc", source="PR #1", cwd="."):
    fields = ("--title", title, "--why", "13 miscompiles.", "--when", "gcc", "--source", source)
    return repo.run("note", "gotchas", *fields, *flags, "--json", cwd=cwd)
