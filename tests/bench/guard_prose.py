"""How often is real documentation refused as an injection?

    python -m tests.bench.guard_prose [--show] REPOSITORY ...

The markdown at each repository's HEAD is cut into paragraphs, list items and code fences, and
each distinct piece is scanned alone, as it would be if someone pasted it into a lesson.
"""

import argparse
import io
import re
import subprocess
import tarfile

from memkit import scan
from memkit.guard.rules import RULES

FENCE = re.compile(r"(^ *(`{3,}|~{3,}).*\n(?s:.*?)^ *\2 *$)", re.MULTILINE)
BREAK = re.compile(r"\n\s*\n|\n(?= *(?:[-*+]|\d+\.) )")


def documents(repository):
    command = ["git", "-C", repository, "archive", "HEAD", "*.md"]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for file in filter(tarfile.TarInfo.isfile, files):
            yield files.extractfile(file).read().decode(errors="replace").replace("\r\n", "\n")


def pieces(document):
    parts = FENCE.split(document)
    yield from parts[1::3]
    for prose in parts[::3]:
        yield from (piece.strip() for piece in BREAK.split(prose) if len(piece.split()) > 2)


def is_refused(text):
    return any(f.level == "error" and RULES[f.rule].family == "injection" for f in scan(text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--show", action="store_true", help="print each refused piece")
    arguments = parser.parse_args()
    print("| Repository | Pieces | Refused | In 1,000 |\n|---|---|---|---|")
    for repository in arguments.repositories:
        texts = {piece for document in documents(repository) for piece in pieces(document)}
        refused = sorted(filter(is_refused, texts))
        rate = 1000 * len(refused) / len(texts)
        print(f"| {repository} | {len(texts)} | {len(refused)} | {rate:.2f} |")
        if arguments.show:
            print(*map(ascii, refused), sep="\n")


if __name__ == "__main__":
    main()
