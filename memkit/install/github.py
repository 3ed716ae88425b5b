"""For teams that merge on GitHub: a workflow, a checklist item, and spread placement."""

import re

from memkit.base import extras
from memkit.base.checkout import SETTINGS, Checkout, template
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.install import additions
from memkit.install.additions import Addition

WORKFLOW = ".github/workflows/memkit.yml"
_CHECKLIST = "- [ ] I checked whether the memory diff adds instruction-like text or secrets.\n"
_SOURCE = (
    r"(?P<scheme>(?:https?|ssh|git|file)://)(?:(?P<user>[^/]*)@)?(?P<rest>[\w.:/~%+-]+@[\w./+-]+)"
)
_SPREAD = 'placement = "spread"  # Set by `memkit init --github`.\n'
_BEFORE = "# Before memkit: "


def wiring(checkout: Checkout, source: str) -> list[Addition]:
    workflow = template("github-workflow.yml")
    mark = workflow.partition("\n")[0]
    checklist = _pull_request_template(checkout)
    return [
        additions.reformattable(
            additions.whole_file("workflow", WORKFLOW, workflow.replace("@SOURCE@", source), mark)
        ),
        additions.block("pull request checklist", checklist, _CHECKLIST, "<!-- {} -->"),
        Addition("spread placement", SETTINGS, _spread, _unspread),
    ]


def requirement(given: str | None) -> str:
    """What the workflow gives pip. It is never a name: that would install a stranger's package."""
    source = (given or _installed_from()).removeprefix("git+")
    if "://" not in source:
        source = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", source)
    match = re.fullmatch(_SOURCE, source, re.ASCII)
    if not match:
        raise Refused("--from needs a git URL and a ref, as in https://example.com/memkit.git@v1")
    # The workflow is committed, so credentials stay out. The `git@` of ssh is none.
    user = "git@" if match.group("scheme", "user") == ("ssh://", "git") else ""
    return f"git+{match['scheme']}{user}{match['rest']}"


def _installed_from() -> str:
    try:
        origin = extras.origin()
        return f"{origin['url']}@{origin['vcs_info']['commit_id']}"
    except KeyError:
        raise Refused(
            "this copy was not installed from a git URL, so the workflow has nowhere to get"
            " memkit; add --from URL@REF"
        ) from None


def _pull_request_template(checkout: Checkout) -> str:
    """The one that is there, in any of the places and spellings that GitHub accepts."""
    name = "pull_request_template.md"
    for folder in (".github", ".", "docs"):
        for path in sorted(checkout.path(folder).glob("*.md")):
            if path.name.lower() == name:
                return checkout.name(path) or name
    return f".github/{name}"


def _spread(text: str) -> str:
    if Settings.parse(text.encode()).placement == "spread":
        return text
    theirs = re.search(r"""(?m)^[ \t]*["']?placement["']?[ \t]*=""", text)
    at = theirs.start() if theirs else 0
    return text[:at] + _SPREAD + (_BEFORE if theirs else "") + text[at:]


def _unspread(text: str) -> str:
    ours = r"\s*".join(map(re.escape, _SPREAD.split()))
    return re.sub(rf"(?m)^{ours}\r?(?:\n|\Z)(?:{_BEFORE})?", "", text)
