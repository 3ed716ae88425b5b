import random

import pytest

from memkit.search import words
from memkit.search.corpus import Text, Texts
from tests.support import CHECKOUT, entry

LESSONS = {
    "Shutdown drops writes": ("Call flush_write_queue before exit.", "shutdown"),
    "Queue names are global": ("Two services read one queue.", "naming"),
    "Sessions live in Redis": ("ADR-0042 chose it for expiry.", "sessions"),
    "Invoices are immutable": ("ADR-0043 requires a credit note.", "billing"),
    "Hooks can be skipped": ("Committing with --no-verify bypasses them.", "git"),
    "Verify backups monthly": ("A restore failed once.", "backup"),
    "HAVING runs late": ("Filter first.", "sql"),
    "The parser is C++": ("It needs templates.", "parser"),
    "The driver is C": ("The kernel needs it.", "driver"),
    "数据库迁移必须先备份": ("上次丢了数据。", "运维"),
    "キャッシュを消す": ("古い設定が残る。", "ビルド"),
    "Миграции запускаются дважды": ("Нет блокировки.", "деплой"),
    "La sécurité du café": ("Le réseau est ouvert.", "wifi"),
    "डेटाबेस बैकअप ज़रूरी है": ("पिछली बार डेटा खो गया।", "संचालन"),
    "Thumbnails lose their colour profile": ("The image resizer strips ICC data.", "resizer"),
    "VACUUM fails inside a transaction": (
        'The nightly job died with "cannot VACUUM from within a transaction".',
        "VACUUM, sqlite maintenance",
    ),
}
VACUUM = "VACUUM fails inside a transaction"
CHATTER = (
    "Morning! The demo went well and everyone liked the new onboarding screens. Marketing wants "
    "different wording on the pricing page, and somebody should order more coffee. {} After that "
    "I would like to go over the roadmap, book the retrospective and tidy up my inbox."
)
TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/jobs/runner.py", line 88, in <module>
    main(arguments)
  File "/srv/app/jobs/runner.py", line 61, in main
    results = [step.perform(context) for step in steps]
  File "/srv/app/jobs/steps.py", line 12, in perform
    connection.execute(statement)
{}"""


@pytest.fixture(params=[3, len(LESSONS), 120], ids="{} entries".format)
def memory_of_any_size(repo, request):
    filler = {f"Widget {n} needs care": (f"Part {n} wore out.", "widgets") for n in range(120)}
    chosen = list((dict(reversed(LESSONS.items())) | filler).items())[: request.param]
    repo.store(*(entry(title, *fields) for title, fields in chosen))
    return repo.memory


def titles(memory, query, **options):
    return [hit.entry.title for hit in memory.recall(query, **options).hits]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        *[
            (q, "Shutdown drops writes")
            for q in ("flush_write_queue", "flushWriteQueue", "write queue")
        ],
        ("ADR-0042", "Sessions live in Redis"),
        ("--no-verify", "Hooks can be skipped"),
        ("C++", "The parser is C++"),
        ("C", "The driver is C"),
        *[(query, "数据库迁移必须先备份") for query in ("迁移", "如何迁移数据库", "库")],
        ("キャッシュ", "キャッシュを消す"),
        ("МИГРАЦИЯ", "Миграции запускаются дважды"),
        *[(query, "La sécurité du café") for query in ("securite", "cafe\u0301")],
        ("बैकअप", "डेटाबेस बैकअप ज़रूरी है"),
        *[
            (query, VACUUM)
            for query in ("vacum", "vaccuum", "avcuum", "transacitons", "trnsactoin")
        ],
        ("shut down", "Shutdown drops writes"),
        ("creditnote", "Invoices are immutable"),
        ("HAVING", "HAVING runs late"),
        ("immut", "Invoices are immutable"),
        ("pictures", "Thumbnails lose their colour profile"),
    ],
)
def test_the_right_entry_is_first(repo, query, title):
    repo.store(*(entry(name, *fields) for name, fields in LESSONS.items()))
    assert titles(repo.memory, query)[0] == title


@pytest.mark.parametrize(
    "query",
    [
        "vacuum",
        "why does the sqlite vacuum fail?",
        CHATTER.format("Also the nightly VACUUM dies inside its transaction again."),
        TRACEBACK.format("sqlite3.OperationalError: cannot VACUUM from within a transaction"),
    ],
    ids=["word", "question", "chat", "traceback"],
)
def test_strict_offers_the_one_relevant_entry(memory_of_any_size, query):
    assert titles(memory_of_any_size, query, strict=True) == [VACUUM]


@pytest.mark.parametrize(
    "query",
    [
        "ok, go ahead",
        "something fails",
        "add a dark theme to the settings page",
        CHATTER.format(""),
        TRACEBACK.format("ZeroDivisionError: division by zero"),
    ],
    ids=["assent", "vague", "task", "chat", "traceback"],
)
def test_strict_is_silent_otherwise(memory_of_any_size, query):
    assert titles(memory_of_any_size, query, strict=True) == []


@pytest.mark.parametrize(
    "query", ["kubernetes", "PR #999", "why source apply when", "|", "?!", "\ud800", ""]
)
def test_labels_and_unknown_words_match_nothing(memory_of_any_size, query):
    assert titles(memory_of_any_size, query) == []


def test_a_phrase_beats_the_same_words_apart(repo):
    repo.store(
        entry("A", "pool size, then connection limit"),
        entry("B", "size limit, then connection pool"),
    )
    assert titles(repo.memory, "connection pool") == ["B", "A"]


def test_every_term_of_a_text_can_be_looked_up():
    prose = " ".join(path.read_text(encoding="utf-8") for path in (CHECKOUT / "docs").glob("*.md"))
    tokens = sorted({*prose.split(), *" ".join(LESSONS).split()})
    texts = [" ".join(random.Random(n).sample(tokens, 150)) for n in range(10)]
    corpus = Texts.of([Text("", "", text) for text in texts])
    for at, text in enumerate(texts):
        for token in text.split():
            for term in (term for group in words.terms(token) for term in group):
                assert at in corpus.occurrences(term), (token, term)
