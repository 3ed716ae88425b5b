"""Score the guard beside plain detect-secrets.

    python -m tests.bench.guard [FILE.jsonl ...]

Each line of a file is an object with a `text`. The default files are those in data/guard.
"""

import json
import sys
import tempfile
from pathlib import Path

from detect_secrets import SecretsCollection
from detect_secrets.settings import default_settings

from memkit import scan


def memkit_refuses(text):
    return any(finding.level == "error" for finding in scan(text))


def detect_secrets_refuses(text, scratch):
    scratch.write_text(text + "\n", encoding="utf-8", errors="replace")
    found = SecretsCollection()
    found.scan_file(str(scratch))
    return any(True for _ in found)


def main(paths):
    print("| Lines | Count | memkit refuses | detect-secrets refuses |\n|---|---|---|---|")
    # These settings leave out the filter that would verify candidates over the network.
    with tempfile.TemporaryDirectory() as folder, default_settings():
        for path in paths:
            texts = [json.loads(row)["text"] for row in path.read_bytes().splitlines()]
            theirs = sum(detect_secrets_refuses(text, Path(folder, "entry.md")) for text in texts)
            print(f"| {path.stem} | {len(texts)} | {sum(map(memkit_refuses, texts))} | {theirs} |")


if __name__ == "__main__":
    default = sorted((Path(__file__).parent / "data" / "guard").glob("*.jsonl"))
    main([Path(name) for name in sys.argv[1:]] or default)
