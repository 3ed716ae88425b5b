"""The examples in the docs run, and print what the docs say. `...` stands for any text."""

import doctest
import re

import pytest

from tests.generate_docs import pages
from tests.support import CHECKOUT, posix_only

DOCS = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^\$ (.*<<'EOF'\n(?s:.*?)^EOF|(?:.*\\\n)*.*)\n", re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text_of(page))


@posix_only
@pytest.mark.parametrize("page", [p for p in DOCS if blocks(p, "console")], ids=lambda p: p.name)
def test_console_examples(page, repo):
    _, *pairs = COMMAND.split("".join(blocks(page, "console")))
    for command, expected in zip(pairs[::2], pairs[1::2], strict=True):
        printed = repo.call("bash", "-c", f"exec 2>&1\n{command}").out
        pattern = re.escape(expected).replace(r"\.\.\.", ".*")
        assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [p for p in DOCS if blocks(p, "pycon")], ids=lambda p: p.name)
def test_python_examples(page, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, "", "", 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


def test_generated_pages_are_current():
    def plain(text):
        """Versions of click differ on where a usage line has brackets."""
        return re.sub(r"(?m)^Usage: .*", lambda usage: re.sub(r"[\[\]]", "", usage[0]), text)

    for name, text in pages().items():
        assert plain(text_of(CHECKOUT / name)) == plain(text), "run `python -m tests.generate_docs`"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in DOCS:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text_of(page)):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    assert [page.name for page in DOCS[1:] if f"(docs/{page.name})" not in text_of(DOCS[0])] == []
