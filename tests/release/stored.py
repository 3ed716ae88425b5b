"""Keep a repository that a release wrote as test data, and bring it back.

To pin a release, write a `write.sh` in a folder named after its version. Then, with that release
first on PATH, run `python -m tests.release.stored VERSION`. A pinned folder never changes again.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import Repo

HERE = Path(__file__).parent
#: Stored names are disguised, so that no tool takes their `.meowkit` for this repository's own.
DOT, SUFFIX = "dot-", ".stored"
#: What a release can work out again.
CACHES = tuple(f".meowkit/local/{name}" for name in ("index", "names", "drift", "git", "settings"))
#: The commands that read what is stored, and the key of each one's result.
READERS = {
    "list": "entries",
    "shared list": "stores",
    "skill list": "skills",
    "plan-history": "outcomes",
    "proposals list": "proposals",
    "task list": "tasks",
    "state list": "state",
}


def restore(version, folder):
    """Rebuild a release's repository in `folder`, with its history and any handbook beside it."""
    for history in (HERE / version).glob(f"*.history{SUFFIX}"):
        repo = Repo.init(folder / history.name.partition(".")[0])
        repo.git("fast-import", "--quiet", stdin=history.read_bytes())
        repo.git("reset", "-q", "--hard")
    repo = Repo(folder / "repository")
    source = HERE / version / "repository"
    for path in source.rglob(f"*{SUFFIX}"):
        name = path.relative_to(source).as_posix().removesuffix(SUFFIX).replace(DOT, ".")
        repo.write(name, path.read_bytes())
    repo.git("init", "-q")
    repo.commit("Store the rest")
    return repo


def values_of(version):
    """Return what the release itself read from its repository, by command."""
    return json.loads((HERE / version / "values.json").read_bytes())


def pin(version, scratch):
    release = HERE / version
    settings = scratch / "gitconfig"
    settings.write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    os.environ["GIT_CONFIG_GLOBAL"] = str(settings)
    assert Repo(scratch).call("memkit", "--version").out == f"memkit {version}\n"
    subprocess.run(["bash", "-e", release / "write.sh"], cwd=scratch, input=b"", check=True)
    for git_folder in scratch.glob("*/.git"):
        history = Repo(git_folder.parent).git("fast-export", "main")
        (release / f"{git_folder.parent.name}.history{SUFFIX}").write_bytes(history.encode())
    repo = Repo(scratch / "repository")
    saved = [
        path.relative_to(repo.root).as_posix() for path in repo.root.glob(".git/memkit/**/*.md")
    ]
    for name in repo.git("ls-files", "--cached", "--others").splitlines() + saved:
        if not name.startswith(CACHES):
            path = release / "repository" / (f"/{name}".replace("/.", f"/{DOT}")[1:] + SUFFIX)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((repo.root / name).read_bytes())
    values = {}
    for command, key in READERS.items():
        values[command] = {key: repo.call("memkit", *command.split(), "--json").json[key]}
    for proposal in values["proposals list"]["proposals"]:
        del proposal["diff"]  # It holds the time at which it is shown.
        del proposal["reason"]  # It can be a message, whose wording may change.
    (release / "values.json").write_text(one_item_a_line(values), encoding="utf-8")


def one_item_a_line(values):
    parts = []
    for command, result in values.items():
        ((key, items),) = result.items()
        rows = ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in items)
        parts.append(f'  "{command}": {{"{key}": [\n{rows}\n  ]}}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pin(sys.argv[1], Path(temporary))
