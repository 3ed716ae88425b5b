"""Which programs a command line runs, and which files they write.

It is a guard rail for an agent that means well. Variables and scripts get past it.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from memkit.base.files import MAX_FILE_BYTES
from memkit.shell.syntax import Step, parse

#: What runs a short program that is given in the line, as `python -c` does.
INTERPRETER = r"python[\d.]*|node|ruby|perl"
_RUNS_TEXT = r"(?i)exec|eval|system|subprocess|spawn|popen|query|`|%x"
_LITERAL = r"""(?<!\\)(["'])(?:(?!\1)[^\\\n]|\\.)*+\1"""
_QUOTED = r"""(?:(?:\w+\.)?Path\()?["'][^"'\n]{1,300}["']\)?"""
_FILE = rf"({_QUOTED}|\b\w+)"
_WRITES = (
    rf"""\bopen\(\s*{_FILE}\s*,\s*(?:mode=)?["'](?:[wax]|r\+)""",
    rf"""{_FILE}\.(?:write_text\(|write_bytes\(|unlink\(|open\(["'][wax])""",
    rf"\b(?:(?:write|append)File(?:Sync)?|unlink(?:Sync)?|os\.remove|File\.write)\(\s*{_FILE}",
)


def files_written(code: str) -> list[str]:
    """Name the files that it writes or deletes by a quoted name, or a variable that holds one."""
    if not code:  # Most commands have none, and the patterns take long to compile.
        return []
    variables: dict[str, list[str]] = {}
    for name, value in re.findall(rf"\b(\w+) *= *({_QUOTED})", code):
        variables.setdefault(name, []).append(value)
    targets = set()
    for pattern in _WRITES:
        targets.update(re.findall(pattern, code))
    quoted: list[str] = []
    for target in sorted(targets):
        quoted += variables.get(target, [target])
    return re.findall(r"""["'](.+)["']""", "\n".join(quoted))


def may_write(code: str) -> bool:
    """Tell whether it writes any file, even one whose name cannot be worked out."""
    signs = r"""write_text|write_bytes|[wW]riteFile|, *["'][wa]b?["']\)"""
    return bool(code and re.search(signs, code))


def quoted_names(code: str) -> list[str]:
    """List the quoted texts that could be a file's name."""
    return re.findall(r"""["']([\w./@\[\]-]{1,200}\.\w{1,8})["']""", code)


def without_file_names(code: str) -> str:
    """Take out the names of the files that it opens."""
    return re.sub(rf"\b(?:open|Path|readFile(?:Sync)?)\({_QUOTED}", "", code)


def without_sentences(code: str) -> str:
    """Empty the quoted texts that have a space, unless the program may run one as a command."""
    if re.search(_RUNS_TEXT, code):
        return code
    return re.sub(_LITERAL, lambda text: "''" if " " in text[0] else text[0], code)


#: How far scripts inside scripts are followed.
DEEPEST = 5
PRINTERS = ("echo", "printf", "write-output", "write-host")
FIND_RUNS = ("-exec", "-execdir")
#: In a patch of the kind that `apply_patch` takes.
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
_DIFFED_FILE = r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\r\n]+)"
_WRAPPERS = frozenset(
    """sudo doas env time command builtin exec nohup nice setsid stdbuf timeout xargs uv uvx poetry
    pipx pdm run if then else elif do while until ! {""".split()
)
#: For each wrapper, the options that are followed by a value, and not by the program.
_TOOL_OPTIONS = (
    "--with --from --python -p --extra --group --package --project --directory -C --spec"
)
_WRAPPER_OPTIONS = {
    "sudo": "-u -g -C -D -p -h --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-s -k --signal",
    "xargs": "-I -d -a -E",
    **dict.fromkeys(("uv", "uvx", "poetry", "pipx", "pdm"), f"{_TOOL_OPTIONS} --env-file"),
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "su", "pwsh", "powershell", "cmd")
_TAKES_A_SCRIPT = ("ssh", "watch", "parallel")
_WRITES_ALL = frozenset(
    """tee rm mv truncate touch sponge unlink shred ed ex set-content add-content out-file
    clear-content remove-item move-item new-item""".split()
)
_COPIES = ("cp", "mv", "install", "ln", "rsync", "copy-item")
_OUTPUT_OPTIONS = {
    "curl": ("-o", "--output"),
    "wget": ("-O", "--output-document"),
    "sort": ("-o", "--output"),
}
_GIT_WRITES = ("rm", "mv", "checkout", "restore", "checkout-index", "clean")
_EDITS_IN_PLACE = ("sed", "gsed", "perl", "ruby", "awk", "gawk")


class Command(NamedTuple):
    program: str
    arguments: list[str]
    #: Where it runs, and the files that its output is redirected to.
    folder: str
    redirects: list[str]
    #: The words before the program, such as `sudo` or `uv run`.
    wrappers: tuple[str, ...] = ()
    #: The text that the line feeds it, through a here-document or a pipe.
    input: str = ""
    #: The files that the line feeds it.
    sources: tuple[str, ...] = ()
    #: The program as it was typed, with any folder.
    path: str = ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def code(self) -> str:
        """Give the program that the line hands to an interpreter such as `python`, if any."""
        if not re.fullmatch(INTERPRETER, self.program):
            return ""
        return "\n".join([*self.values(["-c", "-e", "--eval"]), self.input])

    def paths(self, words: Sequence[str]) -> list[str]:
        return [os.path.join(self.folder, os.path.expanduser(word)) for word in words]

    def values(self, options: Sequence[str]) -> list[str]:
        """Find what is given to these options, as the next word or after `=`."""
        found = []
        for word, following in pairwise([*self.arguments, ""]):
            option, equals, value = word.partition("=")
            if option in options:
                found.append(value if equals else following)
        return found

    def subcommand(self) -> "Command":
        """Give the command after git's or memkit's own options, in the folder that -C names."""
        folder, words = self.folder, list(self.arguments)
        while words and words[0].startswith("-"):
            option = words.pop(0)
            if words and option in ("-C", "-c", "--git-dir", "--work-tree", "--namespace"):
                value = words.pop(0)
                folder = os.path.join(folder, value) if option == "-C" else folder
        program = words[0] if words else ""
        return self._replace(program=program, arguments=words[1:], folder=folder, redirects=[])

    def scripts(self) -> list[str]:
        """Find the texts that it has a shell run, as `sh -c`, `eval` and `ssh` do."""
        if self.program in ("eval", "invoke-expression", "iex"):
            return [" ".join(self.arguments) or self.input]
        if self.program in PRINTERS:
            return []
        words = [self.program, *self.arguments]
        for at, word in enumerate(words):
            if name_of(word) in _SHELLS and (at == 0 or self.program not in ("grep", "rg", "git")):
                return [_script_of(name_of(word), words[at + 1 :], self.input)]
        if self.program in _TAKES_A_SCRIPT:
            return [*(word for word in self.operands if " " in word), self.input]
        return []

    def written(self) -> list[str]:
        """List the paths that it writes, moves or deletes."""
        if self.program == "git":
            paths = self.subcommand()._written_by_git()
        else:
            paths = self.paths(self._targets())
        paths += self.paths([*files_written(self.code), *self.redirects])
        return [path for path in paths if not re.match(r"/dev/(?!shm/)", path)]

    def _targets(self) -> list[str]:
        if self.program in _COPIES:
            return self._copied() + (self.operands if self.program == "mv" else [])
        if self.program in _WRITES_ALL:
            return self.operands
        if self.program in _EDITS_IN_PLACE:
            flags = (re.match(r"-[a-zE0-9]*i|--in-place", word) for word in self.arguments)
            return self._after_the_script() if any(flags) else []
        if self.program in ("apply_patch", "applypatch"):
            return re.findall(PATCHED_FILE, "\n".join([*self.arguments, self.input]))
        if self.program == "patch":
            patches = self.values(["-i", "--input"]) + self.operands[1:]
            return [word for word in self.operands if word not in patches] + self._diffed(patches)
        if self.program == "find":
            return _searched(self) if "-delete" in self.arguments else []
        return self.values(
            ["of"] if self.program == "dd" else _OUTPUT_OPTIONS.get(self.program, ())
        )

    def _after_the_script(self) -> list[str]:
        """For `sed` and its like: list the operands that are files, and not the edit to make."""
        operands = list(filter(None, self.operands))
        scripts = self.values(["-e", "--expression", "-f", "--file"]) or operands[:1]
        return [word for word in operands if word not in scripts]

    def _copied(self) -> list[str]:
        """Name the copies that it makes. One that goes into a folder keeps its name."""
        named = self.values(["--target-directory", *([] if self.program == "rsync" else ["-t"])])
        targets = named or self.operands[-1:]
        if not targets or not os.path.isdir(self.paths(targets)[0]):
            return targets
        originals = [word for word in self.operands if word != targets[0]]
        return [os.path.join(targets[0], os.path.basename(word)) for word in originals]

    def _written_by_git(self) -> list[str]:
        """For a subcommand of git: list the paths that it is told to overwrite or delete."""
        flags = set(self.arguments)
        only_unstages = flags & {"--staged", "-S"} and not flags & {"--worktree", "-W"}
        if only_unstages or flags & {"-n", "--dry-run", "--check", "--stat", "--numstat"}:
            return []
        if self.program == "apply":
            return self.paths(self._diffed(self.operands))
        if self.program in _GIT_WRITES:
            return self.paths([word.removeprefix(":/") for word in self.operands])
        return []

    def _diffed(self, patches: list[str]) -> list[str]:
        """Name the files that a diff changes. It is in the input, or in one of these files."""
        texts = [self.input]
        for path in filter(os.path.isfile, self.paths([*patches, *self.sources])):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as stream:
                texts.append(stream.read(MAX_FILE_BYTES))
        return re.findall(_DIFFED_FILE, "\n".join(texts))


class _Folders:
    """Follows a script from folder to folder."""

    def __init__(self, start: str) -> None:
        self._previous = start
        self._pushed: list[str] = []

    def after(self, command: Command) -> str:
        """Give the folder in which the next command runs."""
        here = target = command.folder
        if command.program == "pushd":
            self._pushed.append(here)
        if command.program == "popd" and self._pushed:
            target = self._pushed.pop()
        elif command.program == "cd" and command.arguments == ["-"]:
            target = self._previous
        elif command.program in ("cd", "pushd", "set-location") and command.operands:
            is_computed = re.fullmatch(r"\$\(.*\)|`.*`", command.operands[0])
            target = here if is_computed else command.paths(command.operands)[0]
        if target != here:
            self._previous = here
        return target


def commands(line: str, folder: str, depth: int = DEEPEST) -> Iterator[Command]:
    """Yield the commands in `line`, with those in substitutions and in scripts for a shell."""
    return _commands(parse(line), folder, depth)


def _commands(steps: list[Step], folder: str, depth: int) -> Iterator[Command]:
    feeder = None
    folders = _Folders(folder)
    for step in steps:
        for word in (*step.words, *step.outputs, *step.sources, *step.inputs):
            for script in word.scripts:
                yield from _commands(script, folder, depth)
        command = command_of(step, folder)
        if feeder:
            command = _fed(command, feeder)
        feeder = command if step.is_piped else None
        if command.program or command.redirects:
            yield command
        folder = folders.after(command)
        for one in (command, *_run_by_find(command)):
            if one is not command:
                yield one
            for text in one.scripts() if depth else ():
                yield from commands(text, folder, depth - 1)


def command_of(step: Step, folder: str) -> Command:
    """Read one step on its own, without what a pipe feeds it."""
    return _behind_wrappers([word.text for word in step.words], folder)._replace(
        redirects=[word.text for word in step.outputs],
        input="\n".join(word.text for word in step.inputs),
        sources=tuple(word.text for word in step.sources),
    )


def name_of(program: str) -> str:
    """Give a program's name without its folder, in the form that is the same on every system."""
    return program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _behind_wrappers(words: list[str], folder: str) -> Command:
    """Find the program behind any variables, wrappers and their options."""
    takes_a_value: list[str] = []
    for at, word in enumerate(words):
        name = name_of(word)
        runs_module = re.fullmatch(r"py(?:thon|py)?[\d.]*", name) and words[at + 1 : at + 2] == [
            "-m"
        ]
        is_a_value = at > 0 and words[at - 1] in takes_a_value
        is_defined = words[at + 1 : at + 3] == ["", "{"]  # As in `name() { … }`.
        is_no_name = "=" in word or re.fullmatch(r"|-.*|[\d.]+[smhd]?", word, re.DOTALL)
        if not (is_a_value or is_defined or is_no_name or runs_module or name in _WRAPPERS):
            return Command(name, words[at + 1 :], folder, [], wrappers=tuple(words[:at]), path=word)
        if name in _WRAPPER_OPTIONS and not is_a_value:
            takes_a_value = _WRAPPER_OPTIONS[name].split()
    return Command("", [], folder, [])


def _fed(command: Command, feeder: Command) -> Command:
    """Give a command what the one before it in a pipeline prints, as far as the line tells."""
    text, files = feeder.input, feeder.sources
    if feeder.program in PRINTERS:
        text = " ".join(feeder.arguments).replace("\\n", "\n")
    if feeder.program == "cat":
        files = (*files, *feeder.operands)
    if "xargs" not in command.wrappers:
        return command._replace(input=command.input or text, sources=command.sources or files)
    listed = {"ls": feeder.operands, "find": _searched(feeder)}.get(feeder.program, text.split())
    return command._replace(arguments=_with_items(command.arguments, listed))


def _run_by_find(command: Command) -> list[Command]:
    """Read the commands after `-exec`. The folders and names sought stand for what is found."""
    found = []
    rest = iter(command.arguments if command.program == "find" else ())
    for word in rest:
        if word in FIND_RUNS:
            words = list(takewhile(lambda word: word not in (";", "+"), rest))
            items = _searched(command) + command.values(["-name"])
            found.append(_behind_wrappers(_with_items(words, items), command.folder))
    return found


def _searched(find: Command) -> list[str]:
    return list(takewhile(lambda word: word[:1] not in "-!(", find.arguments))


def _with_items(words: list[str], items: list[str]) -> list[str]:
    """Put the items in place of `{}`, or else at the end."""
    at = words.index("{}") if "{}" in words else len(words)
    return [*words[:at], *items, *words[at + 1 :]]


def _script_of(shell: str, arguments: list[str], given: str) -> str:
    """Find the script that a shell gets after `-c`, or else on its input."""
    for at, word in enumerate(arguments):
        if re.fullmatch(r"-[a-z]{0,3}c[a-z]{0,3}|(?i:--?command|/c)", word):
            rest = [word for word in arguments[at + 1 :] if word != "--"]
            return " ".join(rest if shell in ("pwsh", "powershell", "cmd") else rest[:1])
    return given
