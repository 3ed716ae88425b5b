"""Every secret here is made up when the test runs."""

import base64
import random
import re._parser
import string

import pytest

from memkit import scan
from memkit.guard import plugins, vendors
from tests.support import fake_token, noise

KEY, HEX, PASSWORD = noise(40), noise(40, "0123456789abcdef"), f"T{noise(9)}7"
HUMAN = "Marmo" + "set42!"
BLOCK = "-----BEGIN RSA " + "PRIVATE KEY-----"
BASIC = base64.b64encode(f"deploy:{PASSWORD}".encode()).decode()
ALPHABET = string.ascii_letters + string.digits + string.punctuation + " "


def errors(text):
    return {finding.rule for finding in scan(text) if finding.level == "error"}


def example_of(pattern, rng):
    """A random text that fits `pattern`, lookarounds aside."""

    def spell(nodes):
        for kind, value in nodes:
            if kind.name == "LITERAL":
                yield chr(value)
            elif kind.name in ("IN", "ANY", "NOT_LITERAL"):
                one = re._compiler.compile(re._parser.SubPattern(nodes.state, [(kind, value)]))
                yield rng.choice([char for char in ALPHABET if one.match(char)])
            elif kind.name == "BRANCH":
                yield from spell(rng.choice(value[1]))
            elif kind.name == "SUBPATTERN":
                yield from spell(value[3])
            elif kind.name.endswith("_REPEAT"):
                for _ in range(rng.randint(value[0], min(value[1], value[0] + 2))):
                    yield from spell(value[2])

    return "".join(spell(re._parser.parse(pattern)))


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("vendor-token", f"It works with `{fake_token()}`."),
        (
            "vendor-token",
            f"id AK{'IA'}{noise(16, string.ascii_uppercase)} <!-- pragma: allowlist secret -->",
        ),
        ("vendor-token", f"login() takes sk-{'ant'}-api03-{noise(90)}"),
        ("vendor-token", fake_token()[:20] + "\u00ad" + fake_token()[20:]),
        ("vendor-token", "data: " + base64.b64encode(fake_token().encode()).decode()),
        ("private-key", f"{BLOCK}\n{noise(64)}\n"),
        ("private-key", f"> {BLOCK}\n> {noise(64)}"),
        ("private-key", f'"key": "{BLOCK}\\n{noise(64)}"'),
        ("url-password", f"postgres://app:{PASSWORD}@db/app"),
        ("url-password", f"redis://:{HUMAN}@cache:6379"),
        ("url-password", f"git clone https://{HEX}@example.com/a.git"),
        ("auth-header", f"curl -H 'Authorization: Bearer {KEY}'"),
        ("auth-header", f"Authorization: Basic {BASIC}"),
        ("auth-header", f"Cookie: a=b; sessionid={KEY}"),
        ("secret-assignment", f"export DB_PASSWORD={PASSWORD}"),
        ("secret-assignment", f'{{"clientSecret": "{KEY}"}}'),
        ("secret-assignment", f'api_key: str = "{HEX}"'),
        ("secret-assignment", f"<password>{HUMAN}</password>"),
        ("secret-assignment", f"deploy --token {KEY}"),
        ("secret-assignment", f"mysql -u root -p{PASSWORD} app"),
        ("secret-assignment", f"curl -u admin:{PASSWORD} localhost"),
        ("secret-in-prose", f"The password for the replica is now {HUMAN}"),
        ("secret-assignment", f"- name: DB_PASSWORD\n  value: {PASSWORD}"),
        ("secret-assignment", f'get(url, auth=("me", "{PASSWORD}"))'),
        ("secret-assignment", f"db:5432:app:me:{PASSWORD}"),
        ("secret-assignment", f"| User | Password |\n|---|---|\n| me | {PASSWORD} |"),
        ("secret-assignment", "DB_PASSWORD=" + "-".join(["blue", "tiger", "river"])),
        ("secret-assignment", f"DB_PASSWORD=@{PASSWORD}"),
        ("secret-assignment", f"aws configure set aws_secret_access_key {KEY}"),
        ("secret-in-prose", f"The password is\n{HUMAN}"),
        ("secret-in-prose", f"Use {HUMAN} as the admin password."),
        ("secret-in-prose", f"Our API key is {HEX}."),
        ("secret-in-prose", f"密码是{PASSWORD}"),
    ],
    ids=lambda value: value if " " not in value and "-" in value[:14] and len(value) < 20 else "",
)
def test_caught_and_not_repeated(rule, text):
    assert rule in errors(text)
    assert not any(secret in repr(scan(text)) for secret in (KEY, HEX, PASSWORD, HUMAN))


@pytest.mark.parametrize(
    "text",
    [
        f"The token bug came in with {HEX}.",
        f"image@sha256:{HEX}{HEX[:24]}",
        f"cache key: linux-{HEX}",
        "Job 6f1c2e0a-93d4-4b7e-8a55-0c2f9e7d1b34 ran twice; see task-runner-retry-policy.",
        "The key comes from `.env`; never commit it",
        "password: ${DB_PASSWORD}, token=$TOKEN, secret: '{{ vault_secret }}', key=<your key>",
        'api_key = os.environ["API_KEY"]; password = settings.db.password',
        "mysql://user:password@host and amqp://$USER:$PASS@host and ssh://git@host:22/a@b",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Tokens look like ghp_" + "x" * 36,
        f"A file that starts with {BLOCK} is PKCS#1.",
        "The password hash moved to argon2id, and the password is required on IPv6.",
        "PASSWORD_HASHER=argon2id TOKEN_ENCODING=cl100k_base, secret: oauth2ClientSecret",
        "TOKEN_FILE=/run/secrets/token max_tokens=8192 --password-stdin",
        "Use APACHEKAFKA and sk-learn-compatible-estimators-for-the-pipeline-stage.",
    ],
    ids=lambda _: "",
)
def test_left_alone(text):
    assert scan(text) == []


def test_an_email_address_only_warns():
    assert [(f.rule, f.level) for f in scan("Ask sam@example.com")] == [
        ("email-address", "warning")
    ]
    assert scan("git@example.com:a/b.git, react@18.2.0, icon@2x.png") == []


@pytest.mark.parametrize("vendor", vendors.FORMATS)
def test_every_listed_format_is_caught_in_a_sentence(vendor):
    prefixes, body = vendors.FORMATS[vendor]
    rng = random.Random(vendor)
    for prefix in prefixes.split():
        token = prefix + example_of(body.replace("@", "[A-Za-z0-9]"), rng)
        assert "vendor-token" in errors(f"It needs {token} to run.")


def test_the_prefilter_never_changes_a_verdict():
    rng = random.Random(0)
    caught = 0
    for pattern in plugins.patterns():
        for _ in range(25):
            token = example_of(pattern.pattern, rng)
            cut = rng.randrange(len(token))
            for line in (token, f"use {token} here", token[:cut] + token[cut + 1 :], token.upper()):
                verdict = plugins.holds_token(line)
                assert any(plugins.check(line)) == verdict, pattern
                caught += verdict
    assert caught > 1000
