"""Which of a team's `[[rules]]` apply to a tool call."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from memkit import hosts
from memkit.base.checkout import Checkout
from memkit.base.settings import CallRule
from memkit.hosts.events import EDIT, READ, SHELL, Event
from memkit.shell.cmdline import Command
from memkit.shell.effects import files_shown, text_written
from memkit.shell.mentions import WithoutMentions

_MOST_FILES = 1000


class RuleMatcher:
    """Compares rules with one call. A shell command is also the edits and reads that it makes."""

    def __init__(self, checkout: Checkout, event: Event) -> None:
        self._checkout = checkout
        self._call = event.call
        self._cwd = event.cwd
        self._commands = event.call.commands

    def applies(self, rule: CallRule) -> bool:
        """Test one rule. A rule on `Bash` or `shell` covers every host's shell, and so on."""
        call = self._call
        kinds = set(map(hosts.kind_of, rule.tool.split("|")))
        is_named = rule.tool == "*" or re.fullmatch(rule.tool, call.tool, re.I)
        is_its_tool = is_named or (call.kind and call.kind in kinds)
        subjects = []
        if is_its_tool and call.kind != SHELL:
            paths = [os.path.join(self._cwd, path) for path in call.paths]
            subjects = [*call.paths, *self._names(paths), *_strings(call.arguments)] or [""]
        elif is_its_tool and self._runs(rule.match):
            return True
        for command in self._commands:
            if EDIT in kinds or rule.tool == "*":
                subjects += self._names(command.written())
            text = text_written(command) if EDIT in kinds else ""
            if text:
                subjects.append(text)
            if READ in kinds:
                subjects += self._names(_read_by(command))
        return any(re.search(rule.match, subject) for subject in subjects)

    def _runs(self, pattern: str) -> bool:
        """Look for the pattern in what runs.

        A pattern that names a command, as `git commit.*WIP` does, also sees that command's text.
        """
        if any(re.search(pattern, text) for text in self._running.texts):
            return True
        for remark in self._running.remarks:
            is_named = remark.name in pattern and re.search(pattern, remark.whole)
            if is_named and not any(re.search(pattern, text) for text in remark.mentions):
                return True
        return False

    @cached_property
    def _running(self) -> WithoutMentions:
        return WithoutMentions(self._call.command)

    def _names(self, paths: list[str]) -> list[str]:
        """Spell each path in full and from the project's root, with globs expanded."""
        names = []
        for path in paths:
            for found in (path, *islice(glob.iglob(path), _MOST_FILES)):
                end = "/" if found.endswith("/") or os.path.isdir(found) else ""
                full = os.path.normpath(found).replace(os.sep, "/")
                names += [full + end, (self._checkout.name(full) or full) + end]
        return names


def _read_by(command: Command) -> list[str]:
    return [*filter(os.path.exists, files_shown(command)), *command.paths(command.sources)]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
