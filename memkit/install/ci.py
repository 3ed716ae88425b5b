"""memkit's checks in CI: the services, where their jobs get memkit, and the files that they need.

GitHub takes a workflow of our own. GitLab's job must fit into the user's pipeline: see `gitlab`.
"""

import re
import tomllib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memkit.base import installation
from memkit.base.checkout import SETTINGS, template
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.install import additions, gitlab
from memkit.install.additions import HTML_COMMENT, Addition, ChangeReport
from memkit.store.project import Project

_URL_AT_REF = (
    r"(?P<scheme>(?:https?|ssh|git|file)://)(?:(?P<user>[^/]*)@)?(?P<rest>[\w.:/~%+-]+@[\w./+-]+)"
)
_HOST_IN_URL = r"(?:[\w+]+://)?(?:[^/\s]*@)?([\w.-]+)[:/]"
_PLACEMENT_LINE = r"""(?m)^[ \t]*["']?placement["']?[ \t]*="""
#: Turns the user's own `placement` into a comment, until an undo brings it back.
_BEFORE = "# Before memkit: "

_WORKFLOW = ".github/workflows/memkit.yml"
#: The folders and the names, in any case, under which GitHub finds a pull request's template.
_TEMPLATE_FOLDERS = (".github", ".", "docs")
_TEMPLATE_NAMES = ("pull_request_template.md", "pull_request_template.txt", "pull_request_template")
_CHECKLIST = "- [ ] I checked whether the memory diff adds instruction-like text or secrets.\n"


class Service(NamedTuple):
    name: str
    #: The file or folder which shows that a repository uses it.
    sign: str
    #: What it calls a change that waits to be merged.
    requests: str
    is_set_up: Callable[[Project], bool]
    #: Its own files, for a job that installs memkit from the given source.
    wiring: Callable[[Project, str], list[Addition]]

    @property
    def flag(self) -> str:
        return f"--{self.name.lower()}"


def _has_github_workflow(project: Project) -> bool:
    return project.has(_WORKFLOW)


def _github_wiring(project: Project, source: str) -> list[Addition]:
    workflow = template("github-workflow.yml").replace("@SOURCE@", source)
    first_line = workflow.partition("\n")[0]
    checklist_file = _pull_request_template(project)
    return [
        additions.whole_file("workflow", _WORKFLOW, workflow, mark=first_line),
        additions.block("pull request checklist", checklist_file, _CHECKLIST, HTML_COMMENT),
    ]


GITHUB = Service(
    name="GitHub",
    sign=".github/workflows",
    requests="pull requests",
    is_set_up=_has_github_workflow,
    wiring=_github_wiring,
)
GITLAB = Service(
    name="GitLab",
    sign=gitlab.PIPELINE,
    requests="merge requests",
    is_set_up=gitlab.is_set_up,
    wiring=gitlab.wiring,
)
SERVICES = (GITHUB, GITLAB)


def found(project: Project) -> list[Service]:
    """List the services that the remotes name, or failing that, those whose files are here."""
    hosts = ""
    for url in project.git.remote_urls():
        match = re.match(_HOST_IN_URL, url)
        if match:
            hosts += f" {match[1].lower()}"
    named = [service for service in SERVICES if service.name.lower() in hosts]
    return named or [service for service in SERVICES if project.has(service.sign)]


def add(project: Project, service: Service, given: str | None) -> ChangeReport:
    """Add one service's job, without the rest of `init`. `given` is the value of `--from`."""
    source = requirement(given)
    remarks = notes(project, [service], source)
    changes = additions.apply(project, put_in=wiring(project, [service], source), dry_run=False)
    return ChangeReport(changes=changes, notes=remarks)


def wiring(project: Project, services: Sequence[Service], source: str) -> list[Addition]:
    """List what these services need. An undo gives no `source`."""
    wanted = []
    for service in services:
        wanted += service.wiring(project, source)
        wanted.append(_spread_placement(service))
    return wanted


def notes(project: Project, services: Sequence[Service], source: str) -> list[str]:
    """Say what the user should know. Call this before writing the files, since it reads them."""
    remarks = []
    for service in services:
        remarks.append(
            f'placement = "spread" is on: {service.name} runs no merge driver, so `note` will put'
            f" each entry at a place chosen by its id, where {service.requests} seldom collide"
        )
        if "file://" in source:
            remarks.append(f"{service.name} cannot reach a file:// URL; give --from a public one")
    if GITLAB in services:
        remarks += gitlab.notes(project)
    return remarks


def requirement(given: str | None, installer: str = "CI") -> str:
    """Make what the job gives pip. It is never a name: that would install a stranger's package."""
    source = (given or installed_from()).removeprefix("git+")
    if not source:
        raise Refused(
            f"this copy was not installed from a git URL, so {installer} has nowhere to get memkit;"
            " add --from URL@REF"
        )
    if "://" not in source:
        source = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", source)  # As in git@host:path.
    match = re.fullmatch(_URL_AT_REF, source, re.ASCII)
    if not match:
        raise Refused("--from needs a git URL and a ref, as in https://example.com/memkit.git@main")
    # The job is committed, so credentials stay out. The `git@` of ssh is not one.
    user = "git@" if match["scheme"] == "ssh://" and match["user"] == "git" else ""
    return f"git+{match['scheme']}{user}{match['rest']}"


def installed_from() -> str:
    """Give the git URL and commit that this copy came from, or "" if it came from a path."""
    origin = installation.origin()
    try:
        return f"{origin['url']}@{origin['vcs_info']['commit_id']}"
    except KeyError:
        return ""


def _spread_placement(service: Service) -> Addition:
    """Describe the line that turns on spread placement.

    tomlkit would not give back every byte: it regroups `[[rules]]` and adds line breaks.
    """
    line = f'placement = "spread"  # Set by `memkit init {service.flag}`.\n'

    def install(text: str) -> str:
        if Settings.parse(text.encode()).placement == "spread":
            return text
        theirs = re.search(_PLACEMENT_LINE, text)
        if theirs and "placement" in tomllib.loads(text):
            return text[: theirs.start()] + line + _BEFORE + text[theirs.start() :]
        return line + text

    def remove(text: str) -> str:
        with_any_spacing = r"\s*".join(re.escape(word) for word in line.split())
        return re.sub(rf"(?m)^{with_any_spacing}\r?(?:\n|\Z)(?:{_BEFORE})?", "", text)

    return Addition("spread placement", SETTINGS, install, remove)


def _pull_request_template(project: Project) -> str:
    """Name the template that GitHub would use, or the usual one if there is none yet."""
    paths = []
    for folder in _TEMPLATE_FOLDERS:
        paths += sorted(project.path(folder).glob("*"))
    for name in _TEMPLATE_NAMES:
        for path in paths:
            if path.name.lower() == name and not path.is_dir():
                return project.name(path) or name
    return f".github/{_TEMPLATE_NAMES[0]}"
