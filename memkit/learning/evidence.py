"""The gate: whether a request's checks show that the work was verified."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, TypedDict

from memkit.base import checkout
from memkit.base.errors import BadRequest, GitFailed
from memkit.base.processes import CHECK_SECONDS, check_failure
from memkit.base.requests import Request
from memkit.guard.screen import safe_message
from memkit.ledger.entry import fold
from memkit.store.project import Project

APPROVED, REJECTED, INSUFFICIENT = "approved", "rejected", "insufficient_evidence"

#: For each kind of check, the keys that a claim must fill in.
_PROOF = {
    "test": ("command", "output"),
    # A build or a linter that has nothing to say prints nothing.
    "build": ("command",),
    "lint": ("command",),
    "assertion": ("assertion", "actual"),
    "manual_review": ("reviewer", "notes"),
}
_MEMCODER_KINDS = {"diagnostic": "test", "review": "manual_review", "manual": "manual_review"}

# What the claimed output of a test runner, compiler or linter says about its result.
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


class Check(NamedTuple):
    #: What a message calls it, such as "check 2".
    label: str
    name: str
    kind: str
    status: str
    proof: dict[str, str]

    @property
    def command(self) -> str:
        return self.proof.get("command", "")


class VerdictJson(TypedDict):
    verdict: str
    approved: bool
    reasons: list[str]
    evidence: Literal["run", "claimed"]


class Verdict(NamedTuple):
    verdict: str
    reasons: list[str]
    #: Whether memkit ran the checks.
    was_run: bool = False
    #: The commands, or other proofs, that passed.
    proofs: tuple[str, ...] = ()

    def as_json(self) -> VerdictJson:
        return {
            "verdict": self.verdict,
            "approved": self.verdict == APPROVED,
            "reasons": [safe_message(reason) for reason in self.reasons],
            "evidence": "run" if self.was_run else "claimed",
        }


class RunOptions(NamedTuple):
    """What the caller lets memkit run. No key of a request can ask for that."""

    #: Whether to run the commands of the request's checks.
    run: bool = False
    timeout: float = CHECK_SECONDS
    #: Commands to run, for a request that has no checks.
    commands: Sequence[str] = ()


def judge(project: Project, request: Request, run_options: RunOptions) -> Verdict:
    """Judge a request's checks: by running them if the caller allows it, or else as claims."""
    faults = _unknown_files(project, request.texts("files"))
    checks = _typed_checks(run_options.commands)
    listed = _listed_checks(request)
    if checks and listed:
        raise BadRequest("evidence", "cannot be mixed with --check; to run its checks, use --run")
    for number, item in enumerate(listed, 1):
        try:
            checks.append(_read_check(f"check {number}", item))
        except BadRequest as error:
            faults.append(f"check {number} is malformed: {error}")
    if faults:
        return Verdict(REJECTED, faults)
    if run_options.run or run_options.commands:
        return _judge_by_running(project, checks, run_options.timeout)
    return _judge_claims(checks)


def file_names(project: Project, paths: list[str]) -> list[str]:
    """Give the project's name for each path. One that lies outside has an empty name."""
    return [checkout.real_name(project, path.replace("\\", "/")) or "" for path in paths]


def _unknown_files(project: Project, paths: list[str]) -> list[str]:
    """List a fault for each path that is neither in the working tree nor in the history."""
    names = file_names(project, paths)
    absent = {name for name in names if name and not project.has(name)}
    with suppress(GitFailed):
        if absent and project.in_git and project.git.commit():
            absent -= project.git.paths_in_history("--all")
    faults = []
    for path, name in zip(paths, names, strict=True):
        if not name or name in absent:
            faults.append(f"this repository never had the file {path}")
    return faults


def _typed_checks(commands: Sequence[str]) -> list[Check]:
    """Make checks of bare commands. Nothing is claimed for them, so only a run makes them count."""
    checks = []
    for number, command in enumerate(commands, 1):
        if not command.strip():
            raise BadRequest("checks", "is empty, so it would prove nothing; give a command")
        label = f"check {number}"
        proof = {"command": command, "output": ""}
        checks.append(Check(label, name=command, kind="test", status="skipped", proof=proof))
    return checks


def _listed_checks(request: Request) -> list[object]:
    evidence = request.data.get("evidence", {})
    if not isinstance(evidence, dict):
        raise BadRequest("evidence", "must be an object with a list of checks")
    checks = evidence.get("checks") or []
    if not isinstance(checks, list):
        raise BadRequest("evidence.checks", "must be a list")
    return checks


def _read_check(label: str, item: object) -> Check:
    fields = _in_our_spelling(Request(item))
    kind = fields.choice("kind", list(_PROOF))
    proof = {key: str(fields.data.get(key, "")).strip() for key in (*_PROOF[kind], "output")}
    if "command" in proof:
        proof["command"] = fields.passage("command")  # It may be run, so it must be text.
    exit_code = fields.data.get("exit_code")
    if exit_code:
        proof["output"] += f"\nexit code {str(exit_code).lstrip('-')}"
    status = fields.choice("status", ("passed", "failed", "skipped"))
    name = fields.text("name", required=True)
    return Check(label, name=name, kind=kind, status=status, proof=proof)


def _in_our_spelling(check: Request) -> Request:
    """Translate the kinds and the `passed` key that memcoder has."""
    data = dict(check.data)
    kind = fold(check.text("kind"))
    if kind == "assertion" and not data.get("assertion") and {"command", "output"} <= data.keys():
        kind = "test"
    data["kind"] = _MEMCODER_KINDS.get(kind, kind)
    if "status" not in data and "passed" in data:
        data["status"] = "passed" if check.switch("passed", False) else "failed"
    return Request(data)


def _judge_by_running(project: Project, checks: list[Check], timeout: float) -> Verdict:
    # A run cannot overrule a failure that it has no way to repeat.
    faults = [fault for check, fault in _faults(checks) if not check.command]
    if faults:
        return Verdict(REJECTED, faults, was_run=True)
    passed: list[str] = []
    reasons = []
    for check in checks:
        if not check.command or check.command in passed:
            continue
        failure = check_failure(project, check.command, timeout)
        if failure:
            return Verdict(REJECTED, [f"{check.label} {failure}"], was_run=True)
        passed.append(check.command)
        reasons.append(f"{check.label} was run, and passed")
    if not passed:
        return Verdict(INSUFFICIENT, ["no check has a command to run"], was_run=True)
    return Verdict(APPROVED, reasons, was_run=True, proofs=tuple(passed))


def _judge_claims(checks: list[Check]) -> Verdict:
    faults = [fault for _, fault in _faults(checks)]
    if faults:
        return Verdict(REJECTED, faults)
    gaps = []
    reasons = []
    proofs = []
    for check in checks:
        missing = _missing_proof(check)
        if missing:
            gaps.append(f"{check.label} lacks {missing}")
        elif check.status == "passed":
            reasons.append(f"{check.label} is claimed to have passed, with its proof")
            proofs.append(check.command or f"{check.kind}: {check.name}")
    if not proofs:
        return Verdict(INSUFFICIENT, ["no passed check has its proof", *gaps])
    return Verdict(APPROVED, reasons, proofs=tuple(dict.fromkeys(proofs)))


def _faults(checks: list[Check]) -> list[tuple[Check, str]]:
    """List the checks that count against the work, each with the reason."""
    faults = []
    for at, check in enumerate(checks):
        shown = check.proof["output"] or check.proof.get("actual", "")
        if check.status == "failed" and not _passes_later(check, checks[at + 1 :]):
            faults.append((check, f"{check.label} failed"))
        elif check.status == "passed" and _shows_failure(shown):
            faults.append((check, f"{check.label} says passed, but its output shows a failure"))
    return faults


def _passes_later(check: Check, later: list[Check]) -> bool:
    """Look for a repeat that passed. Failing before and passing after is the best evidence."""
    passed = [other.command or other.name for other in later if other.status == "passed"]
    return (check.command or check.name) in passed


def _missing_proof(check: Check) -> str:
    if check.kind == "test" and _ran_no_test(check.proof["output"]):
        return "output in which a test ran"
    return " and ".join(key for key in _PROOF[check.kind] if not check.proof[key])


def _shows_failure(output: str) -> bool:
    plain = re.sub(_COLOUR, "", output[-100_000:])
    latest_run = re.split(_BEFORE_AND_AFTER, plain)[-1]
    for row in latest_run.splitlines():
        report = re.sub(_HARMLESS, "", row[:500])
        if any(re.search(pattern, report) for pattern in _FAILURES):
            return True
    return False


def _ran_no_test(output: str) -> bool:
    plain = re.sub(_COLOUR, "", output)
    return bool(re.search(_NOTHING_RAN, plain)) and not re.search(_SOMETHING_RAN, plain)
