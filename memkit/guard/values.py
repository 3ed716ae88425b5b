"""Whether a value could be a real credential, or only stands for one."""

from __future__ import annotations

from memkit.guard.shapes import compiled

_STAND_IN = (
    r"(?i)x{6}|0{12}|\*\*\*|\.\.\.|•|example|placeholder|redacted|change[-_]?(?:me|it|this)"
    r"|replace[-_]?(?:me|with)|(?<![a-z0-9])your[-_]?(?:[a-z]{2,12}[-_]|api|token|key|pass|secret)"
    r"|[-_]here$|^(?:dummy|fake|sample)[-_]|^x+$"
)
_REFERENCE = (
    r"[<{\[(]|[#@][{(.~/]|@[a-z_.]+$|\$(?:[{(]|[A-Z_][A-Z\d_]*+\b|[a-z_][A-Za-z_]*+\d?\b)(?![!#%@])"
    r"|%[({sA-Z]|[~.]{0,2}/[\w.-]++(?:/[a-z._]|$)|[A-Z]:\\"
    r"|[a-z][a-z0-9+]{1,12}://|(?:arn|vault|env|file|ref|secret|sha\d+|md5|ENC)[:\[(]|sha\d+-"
    r"|[A-Za-z_][\w.:]*+(?:[(\[<]|->)(?:[\"'$)\]]|$|[A-Za-z_][\w.]*+(?:[)\]>,(\[]|$))"
    r"|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w*+)++!?$|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$|\^"
)
_TECHNICAL = (
    r"(?i)(?:sha|md|argon|pbkdf|utf|base|aes|rsa|ed|hs|rs|es|x|oauth|tls|ssl|ipv|v|http|pkcs|fido"
    r"|scram|hmac|cve|rfc|iso|latin|cl|int|uint|win|log|ec|s|auth|ntlmv|py|python|node|pg|postgres)"
    r"-?\d(?:[\d.-]|[a-z]{1,3}(?![a-z]))*+$|1password|(?:\d++[-.:/]?)++[a-z]{0,10}$|k8s|i18n"
)
_WORD = r"[A-Z]?[a-z]{2,15}|[A-Z]{2,15}|\d{1,4}|[A-Za-z]{1,8}\d{1,3}|[A-Za-z]|"
_CAMEL_CASE = (
    r"[A-Za-z][a-z]{1,15}(?:[A-Z][a-z]{2,15}|[A-Z]{2,4}(?![a-z])|Id|To|Of|V\d|\d{2,3}(?=[A-Z]))+"
)
#: Words that make a slug the name of a secret, or a remark about one.
_NAMES_ONE = (
    r"(?i)pass|secret|token|key|cred|vault|env|from|see|ask|not|set|auto|^my|^the|^some|[./:]"
)
_ENDS_AS_A_NAME = r"[a-z](?:Secret|Password|Token|Key)$"
#: What examples and throwaway containers use.
_DEFAULTS = frozenset(
    """password passwd pass pwd pw secret token postgres postgresql mysql root admin guest test
    testing user username default required optional string undefined null none true false
    minioadmin rabbitmq redis localhost mypassword mysecret mysecretpassword mypass apikey
    disabled enabled encrypted hashed plaintext filtered hidden masked removed development dev foo
    bar abc xyz sample dummy""".split()
)


def unwrapped(value: str) -> str:
    """A value without the quotes and the sentence punctuation around it."""
    return value if "..." in value else value.rstrip(".,;:)]}\"'`").lstrip("\"'`")


def is_stand_in(token: str) -> bool:
    """Whether something in a vendor's format is plainly made up, or is a name made of words."""
    return bool(compiled(_STAND_IN).search(token)) or _is_slug(token, least=4)


def is_literal(value: str, *, even_if_words: bool = False) -> bool:
    """Whether a value is given outright: no placeholder, reference or well-known default."""
    is_a_name = _is_slug(value, least=2) and (
        not even_if_words or compiled(_NAMES_ONE).search(value)
    )
    return not (
        not value
        or value.lower() in _DEFAULTS
        or compiled(_STAND_IN).search(value)
        or compiled(_REFERENCE).match(value)
        or is_a_name
    )


def is_password(value: str) -> bool:
    """Whether a value is a literal that no sentence would hold as a word."""
    has_year = compiled(r"^[A-Z].*[-_]\d{4}$").search(value) is not None
    if len(value) < 6 or not value.isascii() or not is_literal(value, even_if_words=has_year):
        return False
    has_digit = any(char.isdigit() for char in value)
    is_a_name = compiled(_CAMEL_CASE).fullmatch(value) and not has_digit
    if is_a_name or compiled(_TECHNICAL).match(value) or compiled(_ENDS_AS_A_NAME).search(value):
        return False
    has_symbol = any(char in "!#$%&*@^+" for char in value.rstrip("!*").lstrip("*"))
    return any(map(str.isalpha, value)) and (has_digit or has_symbol or is_key(value, least=10))


def is_key(value: str, least: int = 16) -> bool:
    """Whether a value looks machine-generated."""
    if len(value) < least or not compiled(r"[\w+/=.~:|-]+").fullmatch(value):
        return False
    is_a_name = compiled(_CAMEL_CASE).fullmatch(value) or compiled(_ENDS_AS_A_NAME).search(value)
    if is_a_name or not value.isascii() or not is_literal(value):
        return False
    kinds = sum(any(map(test, value)) for test in (str.islower, str.isupper, str.isdigit))
    return kinds >= 2 and not value.istitle() if value.isalpha() else kinds >= 2


def _is_slug(value: str, least: int) -> bool:
    """Whether a value is words joined by punctuation, as in `task-runner-retry-policy`."""
    pieces = compiled(r"[-_./:=]").split(value.strip())
    words = sum(piece.isalpha() and len(piece) > 1 for piece in pieces)
    fitting = (compiled(f"{_WORD}|{_CAMEL_CASE}").fullmatch(piece) for piece in pieces)
    return words >= least and all(fitting)
