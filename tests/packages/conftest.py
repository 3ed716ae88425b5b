"""A monorepo with a store at the root and in two of its three packages."""

import pytest

from tests.packages.layout import API, WEB
from tests.support import entry


@pytest.fixture
def mono(repo):
    for folder in ("", "packages/api/", "packages/web/", "packages/new/"):
        repo.write(f"{folder}package.json", f'{{"name": "{folder}"}}\n')
    for package in ("api", "web", "new"):
        repo.write(f"packages/{package}/src/index.ts", f"export const {package} = 1\n")
    repo.write("tools/build.sh", "make\n")
    repo.store(entry("Releases are tagged by hand", when="release"))
    repo.store(entry("Tests assume Berlin", when="timezone", source="src/index.ts"), name=API)
    repo.store(entry("Tests assume UTC", when="timezone", source="src/index.ts"), name=WEB)
    repo.commit()
    return repo
