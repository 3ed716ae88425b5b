"""The guard's verdict on a text, without the findings that a person has allowed.

A `Screen` judges entries and files. The functions here apply it to names and messages, and turn
its findings into refusals.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, wraps
from types import FunctionType
from typing import NamedTuple, NewType, ParamSpec, TypeVar

from memkit.base.checkout import HOME, MEMORY, SETTINGS
from memkit.base.errors import Refused
from memkit.base.layout import KINDS, home_of
from memkit.base.text import lines, listed
from memkit.guard import rules
from memkit.guard.findings import Finding, finding
from memkit.ledger.entry import MAX_ENTRY_BYTES, Document, Entry
from memkit.ledger.parse import parse

WITHHELD = "(withheld)"
_ROOT_FILES = ("", *(f"{MEMORY}/{kind}.md" for kind in KINDS))

#: An entry that may be shown. Only the guard makes one, and any other `Entry` may hold a secret.
Screened = NewType("Screened", Entry)

P = ParamSpec("P")
T = TypeVar("T")


class Screen(NamedTuple):
    #: The fingerprints in the `allow` setting.
    allow: frozenset[str]

    def findings(self, about: Entry | str, file: str = "", line: int = 1) -> list[Finding]:
        """Scan an entry or a text, which starts at `line` of `file`."""
        text = about if isinstance(about, str) else about.text
        if not text.strip("\r\n"):
            return []
        from memkit.guard import scanner  # noqa: PLC0415 - A silent hook has nothing to scan.

        found = []
        by_rule = {}  # A fingerprint reads the whole text, so make one for each rule, not line.
        for alarm in scanner.check(text):
            if alarm.rule not in by_rule:
                by_rule[alarm.rule] = finding(alarm.rule, file, about=about)
            found.append(by_rule[alarm.rule]._replace(line=line + alarm.line - 1))
        return self._without_allowed(found)

    def in_document(self, document: Document, committed: str = "") -> Iterator[Finding]:
        """Scan a memory file, entry by entry. Entries inside comments count too.

        An entry is passed over if `committed`, an earlier text of the file, has it word for word.
        """
        known = {f"## {text}".rstrip() for text in f"\n{committed}".split("\n## ")[1:]}
        if document.commented:
            document = parse(document.text, document.file, with_commented=True)
        yield from self.findings(document.preamble, document.file)
        for entry in document.entries:
            if (entry.text + entry.gap).rstrip() in known:
                continue
            yield from self.findings(entry, entry.file, entry.line)
            yield from self.findings(entry.gap, entry.file, entry.line + len(lines(entry.text)))

    def in_page(self, text: str, file: str) -> list[Finding]:
        """Scan a JSON file or one with a YAML header, both as it is stored and as it is read."""
        from memkit.guard import pages  # noqa: PLC0415 - Only the optional layers have pages.

        stored = pages.as_stored(text)
        found = STRICT.findings(stored, file)
        reported = {item.rule for item in found}
        for line, value in pages.as_read(text, file):
            for item in STRICT.findings(value):
                if item.rule not in reported:
                    reported.add(item.rule)
                    found.append(finding(rules.RULES[item.rule], file, line, about=stored))
        return self._without_allowed(found)

    def hazards(self, entry: Entry) -> list[Finding]:
        """List the reasons, if any, why an entry must not be shown."""
        if entry.is_too_large:
            return [finding(rules.ENTRY_TOO_LARGE, entry.file, entry.line, about=entry)]
        found = self.findings(entry, entry.file, entry.line) + in_name(self, entry.file)
        return [item for item in found if item.is_unsafe]

    def entry(self, entry: Entry) -> Screened:
        """Pass the entry, or give a stand-in that has only its id and its place."""
        if not self.hazards(entry):
            return Screened(entry)
        file = shown_name(entry.file) if in_name(self, entry.file) else entry.file
        stand_in = Entry(
            file=file,
            line=entry.line,
            title=WITHHELD,
            date=None,
            stamp="",
            heading=f"{WITHHELD}\n",
            fields=(),
            withheld_id=entry.id,
        )
        return Screened(stand_in)

    def text(self, text: str) -> str:
        """Pass the text, or give `WITHHELD` if it must not be shown."""
        if any(item.is_unsafe for item in self.findings(text)):
            return WITHHELD
        return text

    def require_safe_page(self, text: str, file: str) -> None:
        refuse_errors(self.in_page(text, file), text)

    def _without_allowed(self, found: list[Finding]) -> list[Finding]:
        # A secret that a person allowed stays allowed when a second rule learns to see it.
        secrets = {item for item in found if item.is_secret and item.level == "error"}
        cleared_lines = {item.line for item in secrets if item.fingerprint in self.allow}
        kept = []
        for item in found:
            is_cleared = item in secrets and item.line in cleared_lines
            if not is_cleared and item.fingerprint not in self.allow:
                kept.append(item)
        return kept


#: For names, arguments and messages, which no fingerprint covers.
STRICT = Screen(frozenset())


def scan(text: str) -> list[Finding]:
    """Find the secrets, injected instructions and other unwanted content in `text`."""
    return list(STRICT.in_document(parse(text)))


@lru_cache(8192)
def in_name(screen: Screen, name: str) -> list[Finding]:
    """Scan a file's name, which is shown with each of its entries."""
    if name in _ROOT_FILES:
        return []
    return screen.findings(name, file=name)


def redacted(text: str) -> str:
    """Pass a name or a detail that comes from outside, or give `WITHHELD` if it is flagged."""
    return STRICT.text(text)


def shown_name(name: str) -> str:
    """Return a stored file's name, with the part of it that is flagged withheld."""
    if name in _ROOT_FILES or redacted(name) == name:
        return name
    home = home_of(name) or HOME
    if home == HOME:
        folders = name.split("/")[:2]
        return "/".join([*folders, WITHHELD])
    package = home.removesuffix(f"/{HOME}")
    return redacted(WITHHELD + name.removeprefix(package))


def safe_message(message: str) -> str:
    """Pass a message, or give another if it quotes something that the guard flags."""
    if redacted(message) == message:
        return message
    return "an argument is wrong, and is not repeated because the guard flags it"


def refuse_errors(found: Iterable[Finding], text: str) -> None:
    """Refuse to store a text that has errors, or that is too large to scan again later."""
    if len(text.encode(errors="replace")) > MAX_ENTRY_BYTES:
        raise Refused("the text is larger than 16 KiB; cite a file for the detail")
    errors = [item for item in found if item.level == "error"]
    if errors:
        places = dict.fromkeys(f"{item.rule} on line {item.line}" for item in errors[:5])
        raise Refused(f"{', '.join(places)}: {errors[0].message}. {how_to_allow(errors)}")


def how_to_allow(found: Iterable[Finding]) -> str:
    """Word the advice that ends a refusal."""
    fingerprints = list(dict.fromkeys(item.fingerprint for item in found))
    return (
        "If this is a false alarm, allowing it is a person's decision:"
        f" ask one to add fingerprint {listed(fingerprints)} to `allow` in {SETTINGS}"
    )


def screens_refusals(api: type[T]) -> type[T]:
    """Decorate a class of the Python API, whose refusals could quote a secret in an argument."""
    for name, method in list(vars(api).items()):
        is_public = name == "__init__" or not name.startswith("_")
        if is_public and isinstance(method, FunctionType):
            setattr(api, name, _with_safe_refusals(method))
    return api


def _with_safe_refusals(method: Callable[P, T]) -> Callable[P, T]:
    @wraps(method)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return method(*arguments, **options)
        except Refused as refusal:
            message = safe_message(str(refusal))
            if message == str(refusal):
                raise
        raise Refused(message)  # Out here, a traceback does not show the first one.

    return call
