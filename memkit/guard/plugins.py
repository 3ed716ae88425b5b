"""The vendor plugins of detect-secrets, behind a prefilter.

Only their patterns are used, so none of its pragmas, filters, process-wide settings or network
checks apply. Its entropy and keyword plugins cry wolf. Those that look for a URL password, a key
block or an assignment (Cloudant, IBM, SoftLayer) are left to `secrets`, which knows placeholders.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from memkit.guard import values
from memkit.guard.rules import VENDOR_TOKEN
from memkit.guard.shapes import Alarm

#: Each plugin, and something that a long word of each of its matches holds.
_PLUGINS = {
    "artifactory.ArtifactoryDetector": r"AKC\w{10}|AP[\dA-F]\w{8}",
    "aws.AWSKeyDetector": r"""A(?:3T.|BIA|CCA|KIA|SIA)\w{16}|['"][\w/+]{40}['"]""",
    "azure_storage_key.AzureStorageKeyDetector": r"AccountKey=\S{88}",
    "discord.DiscordBotTokenDetector": r"\.[\w-]{6}\.[\w-]{27}",
    "github_token.GitHubTokenDetector": r"gh[pousr]_\w{36}",
    "gitlab_token.GitLabTokenDetector": r"gl[a-z]{2,5}-[\w-]{20}|GR1348941",
    "mailchimp.MailchimpDetector": r"-us\d",
    "npm.NpmDetector": r":_authToken=",
    "openai.OpenAIDetector": r"T3BlbkFJ",
    "pypi_token.PypiTokenDetector": r"pypi-AgE",
    "sendgrid.SendGridDetector": r"SG\.\S{22}\.",
    "slack.SlackDetector": r"(?i:xox.-\d|slack\.com/services/)",
    "square_oauth.SquareOAuthDetector": r"sq0csp-",
    "stripe.StripeDetector": r"k_live_\w{24}",
    "telegram_token.TelegramBotTokenDetector": r"\d{8}:[\w-]{35}",
    "twilio.TwilioKeyDetector": r"(?:AC|SK)[a-z\d]{32}",
}
_PREFILTER = re.compile("|".join(_PLUGINS.values()))
_WINDOW = 512


def check(text: str) -> Iterator[Alarm]:
    """Importing detect-secrets takes longer than a whole recall, so most text never gets there."""
    for number, line in enumerate(text.split("\n"), 1):
        runs = " ".join([word for word in line.split() if len(word) > 7])
        if _PREFILTER.search(runs) and holds_token(line):
            yield Alarm(VENDOR_TOKEN, number)


def holds_token(line: str) -> bool:
    # Some patterns backtrack badly, so none sees a run of spaces or more than a window at once.
    line = " ".join(line.replace("`", " ").split())
    return any(
        _is_real(match[0])
        for start in range(0, max(len(line) - _WINDOW // 2, 1), _WINDOW // 2)
        for pattern in patterns()
        for match in pattern.finditer(line, start, start + _WINDOW)
    )


def _is_real(found: str) -> bool:
    token = found.rpartition("_authToken=")[2].strip(' ":=').partition(" ")[0]
    if token.startswith(("AP", "AKC")):  # Artifactory's patterns also fit APACHEKAFKA.
        return values.is_key(token, least=11)
    return not values.is_stand_in(token)


@cache
def patterns() -> list[re.Pattern[str]]:
    found = []
    for plugin in _PLUGINS:
        module, _, name = plugin.partition(".")
        found += getattr(import_module(f"detect_secrets.plugins.{module}"), name)().denylist
    return found
