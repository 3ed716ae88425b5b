"""Secrets with no vendor's mark, which only the text around them gives away."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memkit import rules
from memkit.guard import shapes, unmask, values
from memkit.guard.shapes import Alarm, Shape, compiled


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD_WORDS = _words("password passwords passwd pwd pass pw passphrase passcode pgpassword")
_SECRET_WORDS = _words("secret token apikey credential credentials auth sig authtoken")
#: A key is a secret when one of these describes it.
_KEY_KINDS = _words(
    """api secret access private auth signing encryption master license licence account client
    app application service admin deploy subscription shared session hmac jwt aes root"""
)
#: A key or token that one of these describes is safe to show.
_PUBLIC_KINDS = _words(
    """cache public pub publishable idempotency partition primary foreign sort object page next
    continuation sync cancellation host gpg routing dedup lock resume fencing design site"""
)
#: A name that goes on with one of these holds something about the secret, not the secret.
_ABOUT = _words(
    """file path dir url uri endpoint name id ids type hash hashes hashing digest sha length len
    ttl expiry expires count limit policy field header env var ref arn prefix version format
    algorithm encoder encryption rotation reset manager prompt fingerprint regex pattern method
    mode provider stdin command cmd bug fix check change refresh login authentication rules
    validation commit strength storage scheme column table form page input"""
)

_WHICH_ONE = _words("prod production staging stage dev test live old new value base plain admin")
_VALUE = r"""(?P<quote>\\?["'`])?(?P<value>[^\s"'`\\]{1,300})"""
_NAMES = "pass pw secret token key credential auth sig"
_PASSWORD_NOUN = (
    r"pass(?:word|wd|phrase|code)|\bpw\b|(?<=, )pass\b"
    r"|passwort|kennwort|contraseña|\bsenha|mot de passe"
    r"|пароль|密码|密碼|パスワード|비밀번호"
)
_PASSWORD_CUES = (
    ",·pass· passw passp passc pw kennwort contrase senha de·passe пароль 密 パスワード 비밀번호"
)
_LINK = (
    r"(?:is|was|are|to|now|still|be|being|becomes?|became|remains|reads|equals|of|value"
    r"|ist|lautet|es|est|é)"
)


def check(text: str) -> Iterator[Alarm]:
    yield from shapes.check(_SHAPES, re.sub("  +", " ", text))


def _name_words(name: str) -> list[str]:
    return [word.lower() for word in compiled(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name)]


def _assigns_secret(match: re.Match[str]) -> bool:
    name, value = match["name"], values.unwrapped(match["value"])
    words = _name_words(name)
    marks = [at for at, word in enumerate(words) if _names_a_secret(word)]
    if not marks or not _ABOUT.isdisjoint(words[marks[-1] + 1 :]):
        return False
    word = words[marks[-1]]
    if not _WHICH_ONE.issuperset(words[marks[-1] + 1 :]):  # As in TOKEN_ENCODING.
        return values.is_key(value, least=20)
    if word in _PASSWORD_WORDS or word.endswith(("password", "pass")):
        # Where it cannot be a sentence or a variable, even a plain word is a password.
        spelled_out = match["quote"] in ('"', "'") or (name.isupper() and "=" in match[0])
        plain = spelled_out and len(word) > 4 and len(value) >= 6
        plain = plain and values.is_literal(value, even_if_words=True)
        return plain or values.is_password(value)
    value = values.unwrapped(re.split("[&;,]", value)[0])
    if not _PUBLIC_KINDS.isdisjoint(words):
        return False
    if word == "key" and _KEY_KINDS.isdisjoint(words):
        is_variable = name.isupper() and len(words) > 1
        in_query = match.string[match.start() - 1 : match.start()] in ("?", "&")
        return (is_variable or in_query) and values.is_key(value, least=20)
    return values.is_key(value) or (word != "sig" and len(value) >= 8 and values.is_password(value))


def _names_a_secret(word: str) -> bool:
    endings = ("password", "storepass", "keypass", "secret", "token", "apikey")
    return word == "key" or word in _PASSWORD_WORDS | _SECRET_WORDS or word.endswith(endings)


def _passes_password(match: re.Match[str]) -> bool:
    return values.is_password(values.unwrapped(match["value"]))


def _tabulates_password(match: re.Match[str]) -> bool:
    """Whether a markdown table has a column of passwords."""
    titles = [_name_words(cell) for cell in match["head"].split("|")]
    return any(
        title
        and title[-1] in _PASSWORD_WORDS | _SECRET_WORDS
        and values.is_password(cell.strip(" `"))
        for row in match["rows"].split("\n")
        for title, cell in zip(titles, row.split("|")[1:], strict=False)
    )


def _states_password(match: re.Match[str]) -> bool:
    between = match["between"].lower().split()
    if between and between[0] in _ABOUT:
        return False
    value = values.unwrapped(match["value"])
    is_passphrase = match[0].lower() == "passphrase" and value.count("-") >= 2 and "/" not in value
    return values.is_password(value) or (is_passphrase and not compiled("your|<").search(value))


def _states_key(match: re.Match[str]) -> bool:
    kind, between = (match["kind"] or "").lower(), match["between"].lower().split()
    if kind in _PUBLIC_KINDS or not _ABOUT.isdisjoint(between):
        return False
    value = values.unwrapped(match["value"])
    # After a bare "key", hex is more often a digest or an id than a secret.
    if match["noun"].lower() == "key" and kind not in _KEY_KINDS:
        return not compiled(r"[\w:/.-]*?[0-9a-fA-F-]{16}|\w+:").match(value) and values.is_key(
            value, 24
        )
    return values.is_key(value)


def _url_holds_password(match: re.Match[str]) -> bool:
    user, password = match["user"], match["password"]
    if password is None or password == "x-oauth-basic":
        return match["scheme"].startswith("http") and values.is_key(user, least=36)
    return (
        password != user and len(password) > 2 and values.is_literal(password, even_if_words=True)
    )


def _header_holds_secret(match: re.Match[str]) -> bool:
    value = values.unwrapped(match["value"])
    if match["scheme"].lower() == "basic":
        user, colon, password = unmask.decode(value).partition(":")
        if colon:
            return values.is_literal(password or user)
    return values.is_key(value, least=12)


def _holds_key_material(match: re.Match[str]) -> bool:
    following = match.string[match.end() : match.end() + 300].replace("\\n", "\n")
    body = compiled(r"[\s>\"'`+#|]*+(?:[\w-]++: [^\n]*+\n\s*+){0,3}([\w+/]{16,})").match(following)
    if body:
        return not values.is_stand_in(body[1])
    ends_line = not following.partition("\n")[0].strip()
    return ends_line and not following.lstrip().startswith((*"<[(${", "...", "XXX", "xxx"))


def _is_personal(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 1, 0) : match.start()]
    is_file = match[0].endswith((".png", ".jpg", ".svg", ".webp", ".service", ".patch"))
    return before not in (":", "/") and not match[0].startswith("git@") and not is_file


# A value is matched in a lookahead, so that it can be the start of the next match.
_SHAPES = (
    Shape(
        rules.PRIVATE_KEY,
        "private",
        r"-{3,5} ?BEGIN (?:[A-Z0-9]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)? ?-{3,5}",
        _holds_key_material,
    ),
    Shape(rules.PRIVATE_KEY, "private-lines", r"Private-Lines: \d{1,3}\s{1,3}[\w+/]{16}"),
    Shape(
        rules.URL_PASSWORD,
        "@",
        r"(?P<scheme>[a-z]{2,12})://(?P<user>[^\s:/@]{0,100}+)"
        r"(?::(?!\d{1,5}/)(?P<password>[^\s@]{1,200}+))?@[\w\[$<{]",
        _url_holds_password,
    ),
    Shape(
        rules.URL_PASSWORD,
        "@tcp(",
        r"(?P<scheme>)(?P<user>\w{1,32}+):(?P<password>[^\s@:]{1,100}+)@tcp\(",
        _url_holds_password,
    ),
    Shape(
        rules.AUTH_HEADER,
        "bearer authorization",
        r"(?i)\b(?:authorization\W{1,8}(?=basic|token|bot|api-?key|ssws)|(?=bearer ))"
        rf"(?P<scheme>[\w-]{{3,7}}) (?={_VALUE})",
        _header_holds_secret,
    ),
    Shape(
        rules.AUTH_HEADER,
        "basic",
        r"\b(?P<scheme>Basic) (?P<value>[A-Za-z0-9+/]{12,300}+)",
        _header_holds_secret,
    ),
    Shape(
        rules.AUTH_HEADER,
        "authorization: cookie:",
        r"(?i)\b(?P<scheme>authorization: |cookie: (?:[^\s;]{1,99}; ){0,5}"
        r"[\w.-]{0,30}(?:sess|sid|auth)\w{0,12}=)(?=(?P<value>[\w+/=.-]{20,300}))",
        _header_holds_secret,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        _NAMES,
        r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)[\\\"'`*\]]{0,3}"
        rf"(?:(?:: \w{{3,6}} =| ?(?:=>|:=|=|:))\*{{0,2}}(?:\n? )?"
        r"|[\"'], ?(?=[\"'])|>(?=[^<\s]{1,300}+</))"
        rf"(?={_VALUE})",
        _assigns_secret,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "-pass pass· password· -secret -token -key -apikey -auth _auth env·",
        rf"(?:(?<![\w-])--?|\bENV |\bsetenv |:_)(?P<name>[\w-]{{2,60}}+) (?={_VALUE})",
        _assigns_secret,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "value= value: value·= value\" value'",
        r"""(?i)\b(?:name|key)["']? ?[=:] ?["']?(?P<name>[\w.:-]{2,80}+)["']?,?\s{1,8}"""
        rf"""["']?value["']? ?[=:] ?(?={_VALUE})""",
        _assigns_secret,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "sqlplus auth( auth= auth·= login( connect( securestring",
        r"""(?i)(?:\bsqlplus (?:-\w )?\w{1,30}+/|ConvertTo-SecureString (?:-String )?"""
        r"""|(?:auth ?= ?|auth|login|connect)\(["'][\w.@-]{1,60}+["'], ?(?=["']))"""
        r"""(?=["']?(?P<value>[^\s"'@]{1,100}))""",
        _passes_password,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "_key· _secret· _token· vault·login",
        r"(?i)(?:_(?:access_key|api_key|secret|token) (?:--body |-b )?|\bvault login )"
        rf"(?={_VALUE})",
        lambda match: values.is_key(values.unwrapped(match["value"]), least=20),
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "--password-stdin",
        rf"\becho (?:-n )?(?={_VALUE}[^\n]{{0,200}}--password-stdin)",
        _passes_password,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "pgpass :5432: :*:",
        r":(?:\d{4,5}|\*):[\w*-]{1,60}+:[\w.*-]{1,60}+:(?P<value>[^\s:]{6,100}+)",
        _passes_password,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "|- |·- |: |·:",
        r"^\|(?P<head>[^\n]{1,300}+)\n\|[ :|-]{3,300}+(?P<rows>(?:\n\|[^\n]{1,300}+){1,50})",
        _tabulates_password,
    ),
    Shape(
        rules.SECRET_ASSIGNMENT,
        "mysql mariadb sshpass login redis-cli mongo sqlcmd curl wget requirepass identified",
        r"(?:\b(?:mysql\w{0,8}|mariadb|sshpass|login|mongo\w{0,8}|sqlcmd) "
        r"(?:\S{1,80} ){0,8}?-[pP] ?"
        r"|\bredis-cli (?:\S{1,80} ){0,8}?-a |\brequirepass |(?i:\bidentified by )"
        rf"""|(?<!\S)(?:-u ?|--user[ =])["']?[\w.@-]{{1,60}}+:)(?={_VALUE})""",
        _passes_password,
    ),
    Shape(
        rules.SECRET_IN_PROSE,
        _PASSWORD_CUES,
        rf"(?i)(?:{_PASSWORD_NOUN})(?=(?P<between>(?:[;,]? [\w'`/@-]{{1,30}}+){{0,9}} {_LINK}\b)"
        rf"(?:[:,]| -| —)?\s{{1,2}}\(?{_VALUE})",
        _states_password,
    ),
    Shape(
        rules.SECRET_IN_PROSE,
        _PASSWORD_CUES,
        rf"(?i)(?:{_PASSWORD_NOUN})(?=(?P<between>(?: (?:for|of|on) [\w' -]{{1,40}}+(?=:))?)"
        rf"""(?: ?[:是为為は는—] ?| - | \| |,? \(?|\n)["'`]?(?P<value>[!#-&(-_a-~]{{1,100}}))""",
        _states_password,
    ),
    Shape(
        rules.SECRET_IN_PROSE,
        "password",
        r"(?i)(?<!\S)(?P<value>\S{6,100}+) (?:as|is|for) (?:the|its|a|your|our) "
        r"(?:[\w-]{1,20} ){0,2}password\b(?! (?:hash|reset|field|polic|manager))",
        _passes_password,
    ),
    Shape(
        rules.SECRET_IN_PROSE,
        "login log·in signin sign·in credentials creds",
        r"(?i)\b(?:(?:log|sign) ?in|credentials|creds)(?: [\w-]{1,20}){0,5}:? "
        rf"""["'`]?[\w.@-]{{2,40}}+["'`]?(?: / |:|/(?=\S{{0,30}}[!#$%]))(?={_VALUE})""",
        _passes_password,
    ),
    Shape(
        rules.SECRET_IN_PROSE,
        "key token secret",
        r"(?i)\b(?:(?P<kind>\w{1,20}+)[ -])?(?P<noun>key|token|secret)\b"
        rf"(?=(?P<between>(?:(?:[;,]? [\w'-]{{1,20}}+){{0,7}} {_LINK}\b)?)[:,]?\s\(?{_VALUE})",
        _states_key,
    ),
    Shape(
        rules.EMAIL,
        "@",
        r"(?a)(?<![\w.+-])[\w.+-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,6}[A-Za-z]{2,24}\b",
        _is_personal,
    ),
)
