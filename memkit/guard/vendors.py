"""Vendors' token formats that detect-secrets lacks, or knows only in an older form."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memkit.guard import shapes, values
from memkit.guard.shapes import Alarm, Shape
from memkit.rules import VENDOR_TOKEN

#: Literal prefixes, separated by spaces, and what follows one. `@` is a letter or a digit.
FORMATS = {
    "1Password": ("ops_eyJ", r"[\w+/=-]{60}"),
    "Adobe": ("p8e-", r"@{32}"),
    "age": ("AGE-SECRET-KEY-1", r"[0-9A-Z]{58}"),
    "Airtable": ("pat", r"@{14}\.[0-9a-f]{64}"),
    "Alibaba Cloud": ("LTAI", r"@{12,20}(?!@)"),
    "Anthropic": ("sk-ant-", r"[\w-]{20}"),
    "Apify": ("apify_api_", r"@{30}"),
    "Artifactory": ("AKCp cmVmdGtu", r"@{50}"),
    "Atlassian": ("ATATT3 ATCTT3 ATBB", r"[\w=-]{28}"),
    "AWS Bedrock": ("ABSK bedrock-api-key-", r"[\w+/]{60}"),
    "Brevo": ("xkeysib- xsmtpsib-", r"[0-9a-f]{64}"),
    "Buildkite": ("bkua_ bkct_", r"[\w.-]{38}"),
    "CircleCI": ("CCIPAT_ CCIPRJ_", r"\w{40}"),
    "Clojars": ("CLOJARS_", r"[0-9a-f]{60}"),
    "Cloudflare": ("cfut_ cfat_ cfk_", r"@{40}"),
    "Contentful": ("CFPAT-", r"[\w-]{40}"),
    "crates.io": ("cio", r"(?=@{0,31}\d)(?=@{0,31}[A-Z])@{32}(?!@)"),
    "Databricks": ("dapi dose", r"[0-9a-f]{32}"),
    "DigitalOcean": ("dop_v1_ doo_v1_ dor_v1_", r"[0-9a-f]{64}"),
    "Discord webhook": ("com/api/webhooks/", r"\d{17,20}/[\w-]{60}"),
    "Docker": ("dckr_pat_ dckr_oat_", r"[\w-]{27}"),
    "Doppler": ("dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit.", r"(?:[\w-]{2,35}\.)?@{40}"),
    "Dropbox": ("sl.", r"(?:u\.)?[\w-]{130}"),
    "Duffel": ("duffel_live_ duffel_test_", r"[\w=-]{43}"),
    "Dynatrace": ("dt0c01. dt0s", r"(?:\d\d\.)?@{8,24}\.@{64}"),
    "Facebook": ("EAA", r"@{90}"),
    "Figma": ("figd_", r"[\w-]{38}"),
    "Firecrawl": ("fc-", r"[0-9a-f]{32}(?!@)"),
    "Fly.io": ("fo1_ fm1a_ fm1r_ fm2_", r"[\w+/-]{43}"),
    "GitHub": ("github_pat_", r"\w{36}"),
    "GitHub, any length": ("ghp_ gho_ ghu_ ghs_ ghr_", r"@{20}"),
    "GitLab": ("glpat- glrt- gldt- glffct- glwt-", r"[\w-]{20}"),
    "Google API": ("AIza", r"[\w-]{35}"),
    "Google OAuth": ("GOCSPX- ya29. 1//0", r"[\w.-]{28}"),
    "Grafana": ("glc_ glsa_ eyJrIjoi", r"[\w+/]{32}"),
    "Groq": ("gsk_", r"@{48}"),
    "HashiCorp Vault": ("hvs. hvb. hvr.", r"[\w-]{24}"),
    "Heroku": ("HRKU-", r"[\w-]{36}"),
    "HubSpot": ("pat-na1- pat-eu1-", r"[0-9a-f-]{36}"),
    "Hugging Face": ("hf_ api_org_", r"@{30}"),
    "LangSmith": ("lsv2_pt_ lsv2_sk_", r"[0-9a-f]{32}"),
    "Linear": ("lin_api_ lin_oauth_", r"@{40}"),
    "Mailgun": ("key-", r"[0-9a-f]{32}(?![\w-])"),
    "Mapbox": ("sk.eyJ", r"[\w-]{20}"),
    "Neon": ("napi_ npg_", r"(?=@{0,11}\d|@{0,11}[A-Z])@{12}"),
    "Netlify": ("nfp_ nfc_ nfo_ nfu_", r"@{36}"),
    "New Relic": ("NRAK- NRII- NRAA-", r"[\w-]{27}"),
    "Notion": ("ntn_ secret_", r"@{43}"),
    "npm": ("npm_", r"@{36}"),
    "NuGet": ("oy2", r"[a-z0-9]{43}"),
    "NVIDIA": ("nvapi-", r"[\w-]{60}"),
    "OpenAI, and those who copy it": ("sk-", r"(?:[a-z0-9]{2,8}-){0,2}(?:@{20}|[\w-]{40})"),
    "Perplexity": ("pplx-", r"@{40}"),
    "Pinecone": ("pcsk_", r"\w{50}"),
    "PlanetScale": ("pscale_tkn_ pscale_pw_ pscale_oauth_", r"[\w.=-]{32}"),
    "PostHog": ("phx_", r"@{40}"),
    "Postman": ("PMAK-", r"[0-9a-f]{24}-[0-9a-f]{34}"),
    "Prefect": ("pnu_ pnb_", r"@{36}"),
    "Pulumi": ("pul-", r"[0-9a-f]{40}"),
    "ReadMe": ("rdme_", r"@{70}"),
    "Render": ("rnd_", r"@{26}"),
    "Replicate": ("r8_", r"@{37}"),
    "Resend": ("re_", r"@{8}_@{24}(?!\w)"),
    "RubyGems": ("rubygems_", r"[0-9a-f]{48}"),
    "Sentry": ("sntrys_ sntryu_ sntrya_", r"[\w+/=]{60}"),
    "Shippo": ("shippo_live_ shippo_test_", r"[0-9a-f]{40}"),
    "Shopify": ("shpat_ shpca_ shppa_ shpss_", r"[0-9a-fA-F]{32}"),
    "Slack": ("xapp- xoxe- xoxe.xoxp- xoxe.xoxb- xoxc- xoxd- xoxb- xoxp-", r"[\w%-]{20}"),
    "Slack workflow": ("hooks.slack.com/workflows/ hooks.slack.com/triggers/", r"[\w/]{40}"),
    "SonarQube": ("sqp_ squ_ sqa_", r"[0-9a-f]{40}"),
    "Sourcegraph": ("sgp_", r"\w{40}"),
    "Square": ("sq0atp-", r"[\w-]{22}"),
    "Stripe, and those who copy it": ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[\w+/]{20}"),
    "Supabase": ("sbp_ sb_secret_", r"[\w-]{30}"),
    "Tailscale": ("tskey-", r"[a-z]{3,8}-@{8,20}-@{20}"),
    "Tavily": ("tvly-", r"(?:[a-z]{3,4}-)?@{30}"),
    "Vercel": ("vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_", r"\w{40}"),
    "xAI": ("xai-", r"@{70}"),
    "JSON Web Token": ("eyJ", r"[\w-]{10,2000}+\.eyJ[\w-]{6,8000}+\.[\w-]{16}"),
}  # fmt: skip
#: Formats whose mark is in the middle: a cue, and the whole pattern.
_MARKED_INSIDE = {
    "Azure client secret": ("q~", r"[\w~.]{3}\dQ~[\w~.-]{31}"),
    "Azure service key": ("jqqj99", r"@{52}JQQJ99@{20}"),
    "Teams webhook": ("incomingwebhook/", r"IncomingWebhook/[0-9a-f]{32}/"),
    "Terraform Cloud": (".atlasv1.", r"@{14}\.atlasv1\.[\w=-]{60}"),
}


def check(text: str) -> Iterator[Alarm]:
    runs = " ".join(word for word in text.split() if len(word) > 12)
    for prefix, body in _PREFIXES:
        if prefix in runs and _starts_a_token(prefix, runs):
            yield from shapes.check([_shape(prefix.lower(), re.escape(prefix) + body)], text)
    yield from shapes.check(_OTHERS, text)


def _starts_a_token(prefix: str, runs: str) -> bool:
    """Whether a prefix stands anywhere but in the middle of a word, as `sk-` does in `task-`."""
    return any(not part[-1:].isalnum() for part in runs.split(prefix)[:-1])


def _shape(cues: str, pattern: str) -> Shape:
    spelled = rf"(?a)(?<!@){pattern}[\w-]{{0,200}}".replace("@", "[A-Za-z0-9]")
    return Shape(VENDOR_TOKEN, cues, spelled, lambda match: not values.is_stand_in(match[0]))


_PREFIXES = [(prefix, body) for prefixes, body in FORMATS.values() for prefix in prefixes.split()]
_OTHERS = [_shape(*row) for row in _MARKED_INSIDE.values()]
