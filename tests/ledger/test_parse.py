import random

import pytest

from memkit.base.errors import Refused
from memkit.base.text import lines
from memkit.ledger import dates, edit
from memkit.ledger.parse import parse
from tests.support import GOTCHAS, entry, fake_token

FRAGMENTS = [
    *("## Title", "## Other  <!-- 2026-01-02 -->", "##", "# Section", "---", "", "", " ", "\ufeff"),
    *("Why: a", "**Why:** b", "- Apply-when: c", "Source:", "Owner: d", "Scope: e", "text:"),
    *(
        "```",
        "```py",
        "````",
        "~~~",
        "Why: ```",
        "<<<<<<< a",
        "<!--",
        "-->",
        "é\u2028\x0c\x85",
        "\0",
    ),
]


def random_text(rng):
    rows = rng.choices(FRAGMENTS, k=rng.randrange(30))
    return "".join(row + rng.choice(["\n", "\n", "\n", "\r\n", "\r", ""]) for row in rows)


def titles(text):
    return [item.title for item in parse(text).entries]


def test_parse_then_write_is_byte_exact():
    rng = random.Random(1)
    for _ in range(5000):
        text = random_text(rng)
        assert parse(text).text == text


def test_a_document_counts_the_lines_of_its_text():
    rng = random.Random(4)
    for _ in range(2000):
        text = random_text(rng)
        assert parse(text).line_count == len(lines(text))


def test_an_append_keeps_every_earlier_byte_or_is_refused():
    rng = random.Random(2)
    new = parse(entry("New")).entries[0]
    for _ in range(2000):
        document = parse(random_text(rng))
        try:
            result = edit.insert(document, new, len(document.entries))
        except Refused:
            assert document.open_fences or document.open_comments
            continue
        assert result.text.startswith(document.text)
        assert result.entries[-1].title == "New"


def test_removing_an_entry_leaves_the_others_as_they_were():
    rng = random.Random(3)
    for _ in range(300):
        texts = [entry(f"T{n}", why=rng.choice(["a", "\n```\n## b\n```"])) for n in range(5)]
        document = parse("# Gotchas\n\n" + "\n".join(texts))
        doomed = rng.sample(range(5), rng.randrange(1, 5))
        result = edit.remove(document, [document.entries[at] for at in doomed])
        kept = [text for at, text in enumerate(texts) if at not in doomed]
        assert result.text == "# Gotchas\n\n" + "\n".join(kept)


@pytest.mark.parametrize(
    "text",
    [
        "## T <!-- 2026-11-10 -->\nWhy: w\nApply when: a\nSource: s\n",
        "\ufeff## T<!--2026-11-10-->\r\nwhy: w\r\napply when: a\r\nsource: s",
        "## T\t<!-- 10 Nov 2026 -->\n\n**Why:** w\n\n**Apply when**: a\n\n__Source:__ s\n\n---\n",
        "# N\n\n## T  <!-- 2026/11/10 -->\n- Why: w\n* Apply-when: a\n- **Source:** s\nOwner: x\n",
        "## T  <!-- 2026-11-10 -->\rWHY : w\rApply_when:a\rSources: s\r",
    ],
)
def test_reading_is_forgiving(text):
    (item,) = parse(text).entries
    assert (item.title, item.date) == ("T", "2026-11-10")
    assert (item.why, item.apply_when, item.source) == ("w", "a", "s")


@pytest.mark.parametrize(
    ("opener", "closer"), [("```", "```"), ("~~~md", "~~~"), ("````", "`````")]
)
def test_a_heading_or_label_in_a_fence_is_text(opener, closer):
    inner = "```\n" if opener == "````" else ""
    example = f"like this\n{opener}\n{inner}# Notes\n\n{entry('Inner')}\n{entry('Too')}{closer}"
    text = f"{entry('Outer', why=example)}\n{entry('Next')}"
    assert titles(text) == ["Outer", "Next"]
    assert parse(text).entries[0].why == example


@pytest.mark.parametrize(
    "later", ["plain", "\n```\ncode\n```", "\n```sh\ncode\n```", "\n```\nalso"]
)
def test_an_unclosed_fence_hides_no_later_entry(later):
    text = "\n".join([entry("A", why="\n```\noops"), entry("B"), entry("C", why=later), entry("D")])
    assert titles(text) == ["A", "B", "C", "D"]
    assert parse(text).open_fences[0] == 3


def test_a_traceback_line_is_no_field():
    (item,) = parse(entry(why="it died\nValueError: bad") + "Owner: storage\n").entries
    assert item.why == "it died\nValueError: bad"
    assert item.as_json()["other"] == "Owner: storage"


@pytest.mark.parametrize(
    ("scope", "title", "expected"),
    [
        ("", "VACUUM fails inside a transaction", "44c715b7"),
        ("", "  vacuum  FAILS inside\ta transaction", "44c715b7"),
        ("db", "VACUUM fails inside a transaction", "527362ee"),
        ("", "C", "a4efb7fd"),
        ("", "C++", "aa569710"),
        ("", "Caf\u00e9", "719d9557"),
        ("", "CAFE\u0301", "719d9557"),
    ],
)
def test_id_vectors(scope, title, expected):
    assert parse(f"## {title}\nScope: {scope}\n").entries[0].id == expected


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-11-25", "2026/11/25", "20261125", "25.11.2026", "11/25/2026", "25 Nov 2026"),
        *("November 25th, 2026", "2026-11-25T09:30:00Z", "Wed, 25 Nov 2026", "2026年11月25日"),
    ],
)
def test_unambiguous_dates(spelling):
    assert str(dates.read(spelling)) == "2026-11-25"


def test_an_ambiguous_or_impossible_date_is_not_guessed():
    assert dates.read("01/02/2026") is None
    assert "2026-01-02 or 2026-02-01" in dates.complaint("01/02/2026")
    assert dates.read("2026-02-30") is None


def test_two_unclosed_fences_do_not_pair_up_across_entries():
    text = "\n".join([entry("A") + "```\ncode\n", entry("B"), entry("C") + "```\ncode\n"])
    assert titles(text) == ["A", "B", "C"]


@pytest.mark.parametrize(
    "wrapped",
    ["\n<!--\n{}-->\n", "<!--\n{}-->\n", "\n<!-- old\n\n{0}\n{0}\n-->\n", "\n<!-- {} -->\n"],
)
@pytest.mark.parametrize("place", range(3))
def test_an_entry_that_is_commented_out_is_text_that_stays(repo, wrapped, place):
    comment = wrapped.format(entry("Hidden", "a --> b"))
    texts = [entry("A"), entry("B")]
    repo.write(GOTCHAS, "".join([*texts[:place], comment, *texts[place:]]))
    assert [item.text for item in repo.memory.entries()] == texts
    assert repo.memory.validate().findings == []
    repo.memory.prune(remove=["A", "B"])
    repo.memory.note("gotchas", entry("C"))
    assert repo.read().split() == (comment + entry("C")).split()
    assert titles(repo.read()) == ["C"]


def test_a_secret_in_a_commented_entry_still_fails(repo):
    repo.store("<!--", entry(why=fake_token()), "-->")
    assert [item.rule for item in repo.memory.validate().findings] == ["vendor-token"]


def test_a_comment_that_never_closes_hides_nothing_and_is_named(repo):
    repo.store("<!--", entry("A", "a --> b"), entry("B"), "<!--", entry("C"), "-->")
    assert titles(repo.read()) == ["A", "B"]
    assert "gotchas.md:1: unclosed-comment" in repo.run("list").err


@pytest.mark.parametrize(
    ("heading", "title", "day"),
    [
        ("## T <!-- 2026-11-10 --> (old)", "T (old)", "2026-11-10"),
        ("## <!-- 2026-11-10 --> T", "T", "2026-11-10"),
        ("## T <!-- 2026-11-10 --> ##", "T", "2026-11-10"),
        ("## Write `<!-- 2026-11-10 -->` so", "Write `<!-- 2026-11-10 -->` so", None),
    ],
)
def test_a_date_anywhere_in_the_heading(heading, title, day):
    (item,) = parse(heading).entries
    assert (item.title, item.date) == (title, day)
