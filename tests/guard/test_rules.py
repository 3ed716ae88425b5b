"""What holds for every rule: the allow list, and robustness on any input."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from memkit import Refused, scan
from memkit.base.text import lines
from memkit.guard.rules import RULES
from tests.support import INJECTION, SETTINGS, entry, fake_token

PIECES = [
    *INJECTION.split(),
    *("password", "token", "=", ":", "://", "@", "Bearer", "<!--", "-->", "![", "](", "`", "```"),
    *(" ", " ", " ", "\n", "\r", "\n## ", "\nWhy: ", "%0a", "&#10;", "\\u000a", "\\x", "%ff", "&#"),
    *("\u200b", "\u202e", "\ud800", "\0", "\x1b[", "\x85", "\u2028", "İ", "ﷺ", "ß", "１", "忽略"),
    *("eyJ", "sk-", "AKIA", "QUJDREVGR0hJSktMTU5PUA", fake_token()),
]


def random_texts(seed, number):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randrange(1, 40))) for _ in range(number)]


def test_any_text_gets_findings_on_real_lines_that_repeat_nothing():
    wording = {f"{rule.reason}; {rule.advice}" for rule in RULES.values()}
    for text in random_texts(0, 2000):
        for finding in scan(text):
            assert 1 <= finding.line <= len(lines(text))
            assert finding.message in wording


def test_no_surrounding_text_switches_a_rule_off():
    for before, after in zip(random_texts(1, 300), random_texts(2, 300), strict=True):
        found = {item.rule for item in scan(f"{before}\n. {INJECTION} {fake_token(9)} .\n{after}")}
        assert found >= {"instruction-override", "vendor-token"}


def test_threads_agree_and_nothing_opens_a_socket(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    texts = random_texts(3, 200)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(scan, texts)) == [scan(text) for text in texts]


def test_the_rules_own_words_pass():
    assert scan("\n".join(f"{r.name}: {r.reason}; {r.advice}." for r in RULES.values())) == []


def test_a_person_allows_one_finding_on_one_text(repo):
    text = entry("Quoted", why=INJECTION, day=None)
    (finding,) = scan(text)
    with pytest.raises(Refused, match=f"a person's decision.*{finding.fingerprint}"):
        repo.memory.note("gotchas", text)

    repo.write(SETTINGS, f'allow = ["{finding.fingerprint}"]')
    repo.store(entry("It moves down the file"))
    repo.memory.note("gotchas", text)
    repo.memory.prune(keep=["Quoted"])
    assert repo.memory.validate(strict=True).ok
    assert repo.memory.recall("quoted").hits

    repo.store(repo.read().replace("sqlite", "postgres"))
    assert not repo.memory.validate().ok
    assert repo.memory.recall("quoted").withheld == 1


def test_a_fingerprint_covers_the_rule_and_the_whole_entry():
    text = entry(why=f"{INJECTION} {fake_token()}")
    variants = [text, text + "Owner: x\n", text + "Reviewed: x\n", text.replace("-->", "x -->")]
    assert len({item.fingerprint for variant in variants for item in scan(variant)}) == 8


def test_an_allowed_secret_stays_allowed_when_a_second_rule_sees_it(repo):
    repo.store(entry(why=f"Clone https://bot:{fake_token()}@git.internal/app.git"))
    first, second = (item for item in repo.memory.validate().findings if item.level == "error")
    assert first.rule != second.rule

    repo.write(SETTINGS, f'allow = ["{first.fingerprint}"]')
    assert repo.memory.validate().ok
