"""What the claimed output of a test runner, compiler or linter says about its result."""

import re

_COLOUR = r"\x1b\[[0-9;]*m"
#: Lines and asides that mention a failure without reporting one.
_HARMLESS = (
    r"(?m)^\s*(?:[✓✔√]|ok \d|--- PASS|PASS ).*|^\S+ PASSED\b.*|^test .* \.\.\. ok$"
    r"|.*\bfixed, 0 remaining.*|\((?:was|previously)\b[^()]*\)|.*\bretrying\b.*"
)
_BEFORE_AND_AFTER = r"(?ims)^\W*before\b.{0,5000}?\bafter\b(?=.{0,200}?\b(?:pass|ok\b|0 fail))"
_FAILURES = (
    r"(?i:\b[1-9]\d* (?:tests? |checks? |specs? )?(?:failed|failing|failures?|errors?)\b)",
    r"(?i:\b(?:fail(?:ed|ures?)?|errors?) ?[=:] ?[1-9]|\bexit(?:ed with)? (?:code|status):? [1-9])",
    r"(?i:(?<!no )(?<!0 )\b(?:build|tests?|compilation) failed|segmentation fault)",
    r"(?<!0 )(?<![\w-])FAIL(?:ED|URE)?\b(?![=:] ?0)|^not ok\b",
    r"^Traceback \(most|^\w*Error:|^panic:|^ERROR:|^npm (?:ERR!|error)|^make: \*\*\*",
    r"(?:^|[\d)]: )(?:fatal )?error(?:\[\w+\]| TS\d+)?:",
    r"^\S+\.go:\d+:\d+: |^\S+:\d+:\d+: [A-Z]+\d{3}|^Would reformat",
    r"(?:command|: \S+:) not found$|No module named",
)
_NOTHING_RAN = (
    r"(?i)no tests? (?:ran|found|were|files|to run)|collected 0|\b(?:ran|running) 0 tests"
    r"|\b0 passed|\d (?:deselected|skipped)"
)
_SOMETHING_RAN = r"(?im)\b[1-9]\d* (?:tests? )?pass|^ok\s+\S+\s+\S+$|^ran [1-9]"


def shows_failure(output: str) -> bool:
    latest = re.split(_BEFORE_AND_AFTER, re.sub(_COLOUR, "", output[-100_000:]))[-1]
    rows = (re.sub(_HARMLESS, "", row[:500]) for row in latest.splitlines())
    return any(re.search(pattern, row) for row in rows for pattern in _FAILURES)


def ran_no_test(output: str) -> bool:
    plain = re.sub(_COLOUR, "", output)
    return bool(re.search(_NOTHING_RAN, plain)) and not re.search(_SOMETHING_RAN, plain)
