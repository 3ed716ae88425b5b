"""A secret given to a name, in the syntax of configuration files, code and command lines."""

import re
from collections.abc import Callable

from memkit.guard import names, unmask, values
from memkit.guard.rules import PRIVATE_KEY, SECRET_ASSIGNMENT
from memkit.guard.shapes import Shape, compiled
from memkit.guard.values import VALUE

_NAME = r"(?P<name>[\w.-]{2,80}+)"
_OPERATOR = r"(?::? (?!is )\w{3,6} =| ?(?:=>|:=|\?=|:-|=|:(?!:)|\|\||\?\?))"
#: What YAML, TOML and code put before a value: a tag, an anchor, a block, a list or a prefix.
_LEAD_IN = r"""(?:!!\w{3,6} |&\w{1,30}+ |[|>][+-]?\n ?|- |(?:\[\s{0,2}|[br]|""|'')(?=["']))?"""
#: What stands around a value in XML.
_CONTENT = r"\s{0,3}(?:<!\[CDATA\[)?(?P<value>[^\s<\]]{1,300}+)(?:\]\]>)?\s{0,3}</"


def _spells_out_secret(match: re.Match[str]) -> bool:
    return names.holds_secret(match["name"], values.unwrapped(match["value"]), spelled_out=True)


def _is_password(match: re.Match[str]) -> bool:
    """For a place where only a password stands, so that a plain word is one too."""
    value = values.unwrapped(match["value"])
    return len(value) >= 6 and values.is_literal(value, even_if_words=True)


def _is_passphrase(match: re.Match[str]) -> bool:
    is_a_remark = compiled(r"(?i)\b(?:pass\w*|your?|the|an?|to|for|is|of|in|if|my)\b").search
    return not is_a_remark(match["value"])


def _fills_kubernetes_secret(match: re.Match[str]) -> bool:
    """A Secret's fields have any name, and are as often a host or a user as a password."""
    nearby = match.string[max(match.start() - 500, 0) : match.end() + 500]
    fields = compiled(r"""([\w.-]++): ["']?([^\s"']++)""").findall(match["fields"])
    return bool(compiled(r"kind: Secret\b").search(nearby)) and any(
        _is_secret_field(name, unmask.decode(value) or value) for name, value in fields
    )


def _is_secret_field(name: str, value: str) -> bool:
    words = names.words_in(name)
    is_public = words and (words[-1] in names.ABOUT or words[-1] in ("crt", "cert", "uid", "ca"))
    return not is_public and len(value) >= 10 and values.is_random(value.strip())


def _assignment(
    cues: str, pattern: str, confirm: Callable[[re.Match[str]], bool] = names.assigns_secret
) -> Shape:
    return Shape(SECRET_ASSIGNMENT, cues, pattern, confirm)


SHAPES = (
    _assignment(
        names.CUES,
        rf"""(?<![\w.-]){_NAME}[\\"'`*\]]{{0,3}}"""
        rf"""(?:{_OPERATOR}\*{{0,2}}(?:\n? )?{_LEAD_IN}|["'], ?(?=["']))(?={VALUE})""",
    ),
    _assignment(
        "-pass pass· password· -secret -token -key -apikey -auth _auth env· #define bindpw rootpw",
        r"(?:(?<![\w-])--?|\bENV |\bsetenv |:_|#define |_header |^ ?(?=(?:bind|root)pw ))"
        rf"(?P<name>[\w-]{{2,60}}+) (?={VALUE})",
    ),
    _assignment(
        "key(\" token(\" secret(\" password(\" key(' token(' secret(' password('",
        rf"""\b(?:set|with)_?(?P<name>\w{{3,40}}+)\((?=["'])(?={VALUE})""",
    ),
    _assignment(
        "value= value: value·= value\" value'",
        r"""(?i)\b(?:name|key)["']? ?[=:] ?["']?(?P<name>[\w.:-]{2,80}+)["']?,?\s{1,8}"""
        rf"""["']?value["']? ?[=:] ?(?={VALUE})""",
    ),
    # Terraform
    _assignment(
        'variable·"',
        rf'variable "{_NAME}" \{{[^{{}}]{{0,300}}?\bdefault ?= ?(?={VALUE})',
    ),
    # XML: the name is the element, an attribute of it, or the element before.
    _assignment(
        "</", rf"<(?:\w{{1,20}}+:)?{_NAME}(?: [^<>]{{1,200}}+)?>(?={_CONTENT})", _spells_out_secret
    ),
    _assignment(
        "</",
        rf"""\b(?:name|key)(?:=["']|>){_NAME}(?:["']|</\w{{3,4}})>(?:\s{{0,3}}<(?:value|string)>)?"""
        rf"(?={_CONTENT})",
        _spells_out_secret,
    ),
    # ODBC, libpq and git's credential protocol
    _assignment(
        "password= pwd=",
        r"(?i)\b(?:user(?: ?id|name)?|uid)=[^\s;]{1,60}+(?:; ?|\s)(?:password|pwd)="
        r"""(?:\{(?=\w{1,40}+[;!#%&=]))?(?P<value>(?<=\{)[^\s}]{1,100}+|[^\s"'`,;]{1,100}+)""",
        _is_password,
    ),
    # .netrc, .pypirc, Redis and SQL
    _assignment(
        "machine· default·login",
        rf"\b(?:machine \S{{1,99}}+|default)\s{{1,2}}login \S{{1,99}}+\s{{1,2}}password {VALUE}",
        _is_password,
    ),
    _assignment(
        "password·=",
        r"\[[\w. -]{1,40}+\]\n(?:[\w-]{1,30}+ ?= ?\S{1,200}+\n){0,6}"
        r"password = (?P<value>\S{1,99}+)$",
        _is_password,
    ),
    _assignment(
        "requirepass masterauth",
        rf"\b(?:requirepass|masterauth) {VALUE}",
        values.passes_password,
    ),
    _assignment("password·'", r"\bPASSWORD '(?P<value>[^\s']{1,100}+)'", _is_password),
    _assignment(
        "pgpass :5432: :*:",
        r":(?:\d{4,5}|\*):[\w*-]{1,60}+:[\w.*-]{1,60}+:(?P<value>[^\s:]{6,100}+)",
        values.passes_password,
    ),
    _assignment(
        "passphrase",
        r"""(?i)passphrase["']? ?[=:] ?["'](?P<value>(?:\w{2,20}+ ){2,23}\w{2,20}+)["']""",
        _is_passphrase,
    ),
    # Kubernetes
    _assignment(
        "kind:·secret",
        r"^ ?(?:data|stringData):(?P<fields>(?:\n [\w.-]{1,80}+: [^\n]{1,400}+){1,30})",
        _fills_kubernetes_secret,
    ),
    _assignment(
        "--from-literal",
        rf"\bsecret generic [^\n]{{0,300}}?--from-literal[= ]{_NAME}={VALUE}",
        lambda match: _is_secret_field(match["name"], match["value"]),
    ),
    # A JSON Web Key
    Shape(
        PRIVATE_KEY,
        '"kty"',
        r'"[dk]": ?"(?P<value>[\w-]{22,300})',
        lambda match: values.is_random(match["value"]),
    ),
)
