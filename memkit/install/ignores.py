"""Ignore lists: keeping memkit's files in git, and formatters out of them."""

import fnmatch
import posixpath
import re
from typing import NamedTuple

from memkit.base import files, jsonc
from memkit.base.checkout import DRAFTS, HOME, SETTINGS, SHARED, from_os
from memkit.base.hook_scripts import MANAGERS
from memkit.base.layout import ROOT
from memkit.install import additions, config_text
from memkit.install.additions import Addition
from memkit.store.project import Project
from memkit.store.snapshots import LAYERS
from memkit.store.stores import folders_down_to, packages

#: The committed folders, apart from the stores.
_FOLDERS = (*LAYERS, DRAFTS)
#: A line that keeps a formatter off the memory in its own folder.
_EXCLUDES_MEMORY = re.compile(r"(?m)^[^#!\n]*meowkit|^(\*\*/)?\*\.md\s*$")
#: A line that keeps it off the memory in the folders below too.
_EXCLUDES_ALL_MEMORY = re.compile(
    r"(?m)^[^#!\n]*\*\*/\.meowkit|^\.meowkit/?\s*$|^(\*\*/)?\*\.md\s*$"
)
_DPRINT_EXCLUDE = f"**/{HOME}/**/*"


class _Formatter(NamedTuple):
    name: str
    #: Patterns for the names of its own files.
    configs: tuple[str, ...]
    #: Its list of paths to leave alone, if it has one that we can add to.
    ignore_file: str = ""


class _FormatterInUse(NamedTuple):
    """A formatter that runs in one folder, and reads that folder's files."""

    #: With the folder, unless that is the root.
    name: str
    #: The files which show that it is used.
    signs: list[str]
    ignore_file: str
    has_stores_below: bool

    @property
    def file_to_edit(self) -> str:
        return self.ignore_file or self.signs[0]


_FORMATTERS = (
    _Formatter("prettier", (".prettier*", "prettier.config.*"), ".prettierignore"),
    _Formatter("markdownlint", (".markdownlint.*", ".markdownlint[ri]*"), ".markdownlintignore"),
    _Formatter("markdownlint-cli2", (".markdownlint-cli2.*",)),
    _Formatter("dprint", ("dprint.json*", ".dprint.json*")),
    _Formatter("mdformat", (".mdformat.toml",)),
)


def ignored(project: Project) -> set[str]:
    """Find the files of ours that git would leave out of a commit."""
    names = [SETTINGS] if project.has(SETTINGS) else []
    for folder in _FOLDERS:
        for path in project.path(folder).rglob("*"):
            if path.suffix in (".md", ".json", ".jsonl"):
                names.append(from_os(path.relative_to(project.root).as_posix()))
    for store in project.stores():
        names += store.files
    return project.git.ignored(names)


def allow_list_wiring(project: Project, *, remove: bool) -> list[Addition]:
    """Describe our lines in mewkit's `.gitignore`, which ignores all that it does not list.

    A file with a bare `*` and no such list is the user's own choice, and is left alone.
    """
    file = f"{HOME}/.gitignore"
    text = additions.text_of(project, file)
    has_our_lines = additions.has_block(text)
    has_list = re.search(r"(?m)^/?\*+\s*$", text) and re.search(r"(?m)^!.*memory", text)
    if not has_our_lines and not has_list:
        return []

    folders = [*_FOLDERS, SHARED] if project.has(SHARED) else _FOLDERS
    allowed_folders = [f"{HOME}/memory/"]
    allowed_files = [*ROOT.files, SETTINGS]
    for folder in folders:
        allowed_folders.append(f"{folder}/")
        allowed_files.append(f"{folder}/**")
    if not (remove and has_our_lines) and not project.git.ignored(allowed_files):
        return []
    rows = "".join(f"!{name.removeprefix(HOME)}\n" for name in allowed_folders + allowed_files)
    return [additions.block("allow list", file, rows)]


def formatters(project: Project) -> list[tuple[str, str]]:
    """List each formatter in use, with what would keep it off memory: "" if it is kept off."""
    found = []
    for formatter in _formatters_in_use(project):
        if _is_kept_off(project, formatter):
            fix = ""
        elif _exclusion(project, formatter):
            fix = "memkit init"
        else:
            fix = f"exclude {HOME}/ in {formatter.file_to_edit}"
        found.append((formatter.name, fix))
    return found


def formatter_wiring(project: Project, *, remove: bool) -> list[Addition]:
    """Describe the lines that keep the formatters in use off memory."""
    wanted = []
    for formatter in _formatters_in_use(project):
        if remove or not _is_kept_off(project, formatter):
            exclusion = _exclusion(project, formatter)
            if exclusion:
                wanted.append(exclusion)
    return wanted


def _formatters_in_use(project: Project) -> list[_FormatterInUse]:
    """Look for formatters at the root, and in each folder on the way to a package's store."""
    folders = {""}
    above_a_store = set()
    for store in packages(project):
        way = ["", *folders_down_to(project, store.package or "")]
        folders.update(way)
        above_a_store.update(["", *way[:-1]])
    found = []
    for folder in sorted(folders):
        found += _formatters_in(project, folder, has_stores_below=folder in above_a_store)
    return found


def _formatters_in(
    project: Project, folder: str, *, has_stores_below: bool
) -> list[_FormatterInUse]:
    prefix = f"{folder}/" if folder else ""
    names = files.names_in(project, folder)
    runners = _runner_texts(project, prefix)
    found = []
    for formatter in _FORMATTERS:
        signs = []
        for pattern in formatter.configs:
            signs += [prefix + name for name in fnmatch.filter(names, pattern)]
        mention = re.compile(rf"\b{formatter.name}\b(?!-cli2)")
        signs += [file for file, text in runners.items() if mention.search(text)]
        if signs:
            in_use = _FormatterInUse(
                name=f"{formatter.name} in {folder}" if folder else formatter.name,
                signs=signs,
                ignore_file=prefix + formatter.ignore_file if formatter.ignore_file else "",
                has_stores_below=has_stores_below,
            )
            found.append(in_use)
    return found


def _runner_texts(project: Project, prefix: str) -> dict[str, str]:
    """Read the files of one folder that may name a formatter which has no file of its own."""
    names = {"package.json"}
    for manager in MANAGERS:
        names.update(manager.configs)
    present = [prefix + name for name in sorted(names) if project.has(prefix + name)]
    return {file: additions.text_of(project, file) for file in present}


def _is_kept_off(project: Project, formatter: _FormatterInUse) -> bool:
    if not formatter.ignore_file:
        texts = [additions.text_of(project, file) for file in formatter.signs]
        return any(_EXCLUDES_MEMORY.search(text) for text in texts)
    exclusion = _EXCLUDES_ALL_MEMORY if formatter.has_stores_below else _EXCLUDES_MEMORY
    return bool(exclusion.search(additions.text_of(project, formatter.ignore_file)))


def _exclusion(project: Project, formatter: _FormatterInUse) -> Addition | None:
    """Describe the edit that keeps a formatter off memory, or None if a person has to make it."""
    what = f"keep {formatter.name} off memory"
    file = formatter.file_to_edit
    if project.has(file) and not additions.is_editable(project, file):
        return None
    if formatter.ignore_file:
        return additions.block(what, file, f"{HOME}/\n")
    if "dprint" in posixpath.basename(file) and _can_take_exclude(additions.text_of(project, file)):
        return Addition(what, file, _add_dprint_exclude, _drop_dprint_exclude)
    return None


def _can_take_exclude(text: str) -> bool:
    try:
        return isinstance(jsonc.loads(text).get("excludes", []), list)
    except (ValueError, AttributeError):
        return False


def _add_dprint_exclude(text: str) -> str:
    return config_text.add_json(text, ("excludes", config_text.APPEND), _DPRINT_EXCLUDE)


def _drop_dprint_exclude(text: str) -> str:
    excludes = jsonc.loads(text).get("excludes", [])
    if _DPRINT_EXCLUDE not in excludes:
        return text
    return config_text.drop_json(text, ("excludes", excludes.index(_DPRINT_EXCLUDE)))
