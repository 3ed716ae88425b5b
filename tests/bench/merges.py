"""Random histories under three merge strategies: `python -m tests.bench.merges [COUNT]`."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.histories import play
from tests.support import Repo

OUTCOMES = ("right", "real conflict", "needless conflict", "wrong")


def main(count=1000):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    print("| |", " | ".join(OUTCOMES), "|")
    for strategy in ("text", "union", "memkit"):
        with tempfile.TemporaryDirectory() as folder:
            repo = Repo.init(Path(folder, "repo"))
            repo.git("checkout", "-qb", "main")
            for key, value in {"user.name": "Bench", "user.email": "b@example.com"}.items():
                repo.git("config", key, value)
            repo.git("config", "gc.auto", "0")
            if strategy == "memkit":
                repo.run("init")
            else:
                repo.write(".gitattributes", f"*.md merge={strategy}\n")
            repo.commit()
            ends = Counter(play(repo, seed) for seed in range(count))
        print(f"| {strategy} |", " | ".join(str(ends[name]) for name in OUTCOMES), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
