"""Which entries a situation brings, and how strongly. docs/agents.md has this as a table."""

import os
from collections import Counter
from collections.abc import Container, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from memkit.base.text import shortened
from memkit.drift import remembered
from memkit.guard.screen import Screened
from memkit.hints import guessing, muting, outputs
from memkit.hints.reach import Leads
from memkit.hints.situations import Situation
from memkit.ledger import commands, triggers
from memkit.ledger.citations import covers
from memkit.ledger.entry import Entry
from memkit.recall.hits import Hit
from memkit.search import words
from memkit.store import breadth, cited_paths
from memkit.store.project import Project
from memkit.store.reader import Reader, StoreSearch

#: So many entries may come whole at once. Evidence that fits more singles none of them out.
FEW = 3
#: A trigger that more entries share brings only pointers.
_MOST_SHARERS = 2
#: How many pointers may come at once: for folders in Apply when, for `Paths:`, and otherwise.
_MOST_FOR_FOLDERS, _MOST_FOR_PATHS, _MOST_POINTERS = 4, 30, 6


class Strength(IntEnum):
    POINTER = 1
    WHOLE = 2
    HOLD = 3


class Hint(NamedTuple):
    entry: Screened
    strength: Strength
    #: What matched, in the entry's own words.
    reason: str
    #: Whether it was guessed from words in common.
    is_from_words: bool = False


class _Evidence(NamedTuple):
    #: The entry's number in the catalog.
    at: int
    strength: Strength
    reason: str
    is_from_words: bool = False


class _Cited(NamedTuple):
    #: The number of the entry that cites it.
    at: int
    path: str
    #: The file of the situation that it covers.
    name: str
    #: False for a folder or a glob that only takes the file in.
    is_the_file: bool


def find(
    reader: Reader,
    situation: Situation,
    *,
    told: Container[str] = (),
    may_guess: bool = True,
    leads: Leads | None = None,
) -> list[Hint]:
    """List what a situation brings, the strongest first.

    `told` has the ids that the agent has been given. Those come again only for a trigger, and no
    other entry comes in their place. `leads` spares looking up again what the caller has found.
    """
    search = reader.search(whole=leads.catalog if leads else None)
    if not leads or leads.catalog is not search.catalog:
        leads = Leads(search.catalog, situation)
    matcher = _Matcher(reader.project, search, leads, situation)
    found = matcher.by_triggers()
    is_exact = bool(found)
    found += matcher.by_paths_lines(told) + matcher.by_folders(told)
    if not is_exact:
        guesses = matcher.by_guess(uses_words=may_guess)
        # Scanning an entry costs more than finding it, so what will not be said is left out here.
        for guess in guesses:
            if guess.strength > Strength.POINTER or search.entry(guess.at).id not in told:
                found.append(guess)
    hints: dict[int, Hint] = {}
    for at, strength, reason, is_from_words in sorted(
        found, key=lambda evidence: -evidence.strength
    ):
        entry = search.served(search.entry(at))
        if entry and muting.is_muted(reader.project, entry):
            reader.warn(f"{entry.id} is muted here; `memkit stats --unmute {entry.id}` undoes that")
        elif entry:
            hints.setdefault(at, Hint(entry, strength, in_brief(reason), is_from_words))
    return list(hints.values())


def sought_in_an_edit(entry: Entry) -> dict[str, bool]:
    """List the names and commands that bring an entry when they are written. A name maps to True.

    A name still brings nothing if it is all over the repository.
    """
    sought = dict.fromkeys(commands.written_triggers(entry), False)
    for name in sorted(triggers.names(entry.apply_when), key=len, reverse=True):
        if not commands.advises_name(entry, name):
            sought[name] = True
    return sought


def is_written(entry: Entry, trigger: str, text: str, *, is_a_name: bool) -> bool:
    if is_a_name:
        return triggers.has_name(text, trigger)
    return commands.is_written(entry, trigger, text)


def as_written(trigger: str) -> str:
    """Quote a trigger, as what matched."""
    return f'"{trigger})"' if trigger.endswith("(") else f'"{trigger}"'


def in_brief(reason: str) -> str:
    return shortened(reason, 80)[:100]


def as_hits(
    project: Project, hints: Sequence[Hint], patience: remembered.Patience = remembered.COMMAND
) -> list[Hit]:
    """Add to each whole entry what the code has lost."""
    whole = [hint.entry for hint in hints if hint.strength > Strength.POINTER]
    losses = remembered.losses(project, whole, patience)
    hits = []
    for entry, strength, reason, _ in hints:
        hit = Hit(entry, score=float(strength), reason=reason, strength=strength.name.lower())
        if entry in losses:
            hit = hit._replace(source_gone=losses[entry].sources, names_gone=losses[entry].names)
        hits.append(hit)
    return hits


class _Matcher:
    """Compares one situation with the entries whose `Paths:` lines, if any, take it in."""

    def __init__(
        self, project: Project, search: StoreSearch, leads: Leads, situation: Situation
    ) -> None:
        self._project = project
        self._search = search
        self._leads = leads
        self._situation = situation
        self._cited: list[_Cited] = []
        for name, candidates in leads.citing.items():
            for at, paths in candidates.items():
                self._cited += self._citations(at, paths, name)

    def by_triggers(self) -> list[_Evidence]:
        """Find what entries spell out. The rarest trigger brings its entry whole."""
        found = []
        for at in self._leads.cued:
            evidence = None if self._is_barred(at) else self._spelled_out(at)
            if evidence:
                found.append(evidence)
        for cited in self._cited if self._situation.kind != "prompt" else ():
            if cited.is_the_file and self._is_a_trigger(cited):
                found.append(_Evidence(cited.at, Strength.WHOLE, cited.path))
        holds = [evidence for evidence in found if evidence.strength == Strength.HOLD]
        others = [evidence for evidence in found if evidence.strength != Strength.HOLD]
        return sorted(holds, key=lambda evidence: -len(evidence.reason)) + _rarest_whole(others)

    def by_paths_lines(self, told: Container[str]) -> list[_Evidence]:
        """At an edit, find the new entries whose `Paths:` line takes the file in."""
        found = []
        for at in self._leads.limited:
            entry = self._search.entry(at)
            glob = cited_paths.glob_around(entry, self._situation.edited)
            if glob and entry.id not in told:
                found.append(_Evidence(at, Strength.WHOLE, glob))
        return found if len(found) <= FEW else _as_pointers(found[:_MOST_FOR_PATHS])

    def by_folders(self, told: Container[str]) -> list[_Evidence]:
        """At an edit, find the folders and globs in Apply when that take the file in."""
        paths: dict[int, str] = {}
        for cited in sorted(self._cited, key=lambda cited: -len(cited.path)):
            is_around = cited.name in self._situation.edited and not cited.is_the_file
            if is_around and self._is_a_trigger(cited):
                paths.setdefault(cited.at, cited.path)
        found = []
        for at, path in list(paths.items())[:_MOST_FOR_FOLDERS]:
            if self._search.entry(at).id in told:
                continue
            store = self._search.catalog.store(at)
            is_weak = len(paths) > FEW or breadth.is_broad(
                self._project, store, path, may_walk=False
            )
            found.append(_Evidence(at, Strength.POINTER if is_weak else Strength.WHOLE, path))
        return found

    def by_guess(self, *, uses_words: bool) -> list[_Evidence]:
        """Point to the entry that the words fit, or else to the few that cite the file."""
        citing = {cited.at: cited.path for cited in self._cited if cited.is_the_file}
        by_words = self._by_words(citing) if uses_words and self._leads.has_words else None
        if by_words:
            return [by_words]
        # A file is mostly read before it is edited, and has then brought its pointers.
        most = 1 if self._situation.edited else _MOST_POINTERS
        crowds = Counter(citing.values())
        found = []
        for at, path in citing.items():
            if crowds[path] <= most:
                found.append(_Evidence(at, Strength.POINTER, path))
        return found[:_MOST_POINTERS]

    def _by_words(self, citing: dict[int, str]) -> _Evidence | None:
        situation = self._situation
        corpus = self._search.catalog.corpus
        if situation.kind == "prompt":
            found = guessing.from_a_prompt(
                self._leads.for_the_prompt, situation.text, self._is_barred
            )
        else:
            found = guessing.from_a_call(corpus, situation, citing, self._is_barred)
        if not found:
            return None
        entry = self._search.entry(found.at)
        if situation.kind == "command" and commands.is_another_command(entry, situation.commands):
            return None
        if situation.kind == "edit" and _follows_the_advice(entry, situation.text):
            return None
        strength = Strength.WHOLE if found.is_plain else Strength.POINTER
        reason = citing.get(found.at) or guessing.as_spelled(corpus, entry.text, found.terms)
        return _Evidence(found.at, strength, reason, is_from_words=True)

    def _spelled_out(self, at: int) -> _Evidence | None:
        entry, situation = self._search.entry(at), self._situation
        if situation.commands and not situation.is_output:
            command = commands.spelled_out(entry, situation.commands)
            if command:
                strength = Strength.HOLD if entry.kind == "gotchas" else Strength.WHOLE
                return _Evidence(at, strength, f'"{command}"')
        if situation.kind == "edit":
            trigger = self._written(entry)
        else:
            trigger = self._error(entry) or self._name(entry)
        return _Evidence(at, Strength.WHOLE, as_written(trigger)) if trigger else None

    def _written(self, entry: Entry) -> str:
        for trigger, is_a_name in sought_in_an_edit(entry).items():
            if not is_written(entry, trigger, self._situation.text, is_a_name=is_a_name):
                continue
            if not is_a_name or not breadth.is_everywhere(self._project, trigger):
                return trigger
        return ""

    def _error(self, entry: Entry) -> str:
        """Find an error of the entry's in some output, or pasted into a prompt."""
        for error in sorted(
            triggers.errors(entry, unquoted=self._situation.kind == "failure"),
            key=len,
            reverse=True,
        ):
            sought = " ".join(words.bare(error))
            if not words.is_unspaced(sought):
                sought = f" {sought} "
            if sought in self._reported and not commands.advises(entry, error):
                return error
        return ""

    @cached_property
    def _reported(self) -> str:
        situation = self._situation
        text = situation.text if situation.kind == "prompt" else situation.printed
        return f" {' '.join(words.bare(text))} "

    @cached_property
    def _with_names(self) -> str:
        """The text in which a name counts."""
        situation = self._situation
        return outputs.reported_lines(situation.text) if situation.is_output else situation.text

    def _name(self, entry: Entry) -> str:
        """Find a name of the entry's that is run, asked about or reported, unless it is advised."""
        situation = self._situation
        text = self._with_names
        programs = {command.program for command in situation.commands}
        for name in sorted(triggers.names(entry.apply_when), key=len, reverse=True):
            if name.lower() in programs or not triggers.has_name(text, name):
                continue
            if situation.kind == "command":
                if commands.advises_name(entry, name):
                    continue
            elif name.isalpha() and name.islower():  # Outside code, it is an ordinary word.
                continue
            if not breadth.is_everywhere(self._project, name):
                return name
        return ""

    def _citations(self, at: int, paths: list[str], name: str) -> list[_Cited]:
        """List those of an entry's paths that mean the file `name`, or a folder around it."""
        store = self._search.catalog.store(at)
        found = []
        # The first test rules out most paths, and needs no look at the disk.
        for path in [] if store.read_only else [one for one in paths if covers(one, name)]:
            meaning = cited_paths.meaning(self._project, store, path)
            if meaning.covers(name) and not self._is_barred(at):
                found.append(_Cited(at, path, name, is_the_file=meaning.is_the_file(name)))
        return found

    def _is_barred(self, at: int) -> bool:
        return bool(self._search.entry(at).paths) and not self._is_within_its_paths(at)

    def _is_a_trigger(self, cited: _Cited) -> bool:
        return cited.path in triggers.paths(self._search.entry(cited.at).apply_when)

    def _is_within_its_paths(self, at: int) -> bool:
        entry, situation = self._search.entry(at), self._situation
        if cited_paths.glob_around(entry, [*situation.files, *situation.operands]):
            return True
        if situation.kind in ("read", "edit"):
            return False
        folders = [name for name in situation.operands if self._is_a_folder(name)]
        is_about_files = situation.files or len(folders) < len(situation.operands)
        # Standing in the root says nothing beside the files that the work names.
        if situation.folder != "." or not is_about_files:
            folders.append(situation.folder)
        return any(
            cited_paths.applies_in(cited_paths.globs_of(entry), folder) for folder in folders
        )

    def _is_a_folder(self, name: str) -> bool:
        return os.path.isdir(self._project.os_path(name))


def _rarest_whole(found: list[_Evidence]) -> list[_Evidence]:
    """Keep whole the few entries whose trigger the fewest others share. Point to the rest."""
    found = list(dict.fromkeys(found))
    sharers = Counter(evidence.reason for evidence in found)
    found.sort(key=lambda evidence: (sharers[evidence.reason], -len(evidence.reason)))
    fewest = min([_MOST_SHARERS, *sharers.values()])
    whole = [evidence for evidence in found if sharers[evidence.reason] == fewest][:FEW]
    rest = [evidence for evidence in found if evidence not in whole]
    return whole + _as_pointers(rest[:_MOST_POINTERS])


def _as_pointers(found: list[_Evidence]) -> list[_Evidence]:
    return [evidence._replace(strength=Strength.POINTER) for evidence in found]


def _follows_the_advice(entry: Entry, written: str) -> bool:
    for advice in commands.advised(entry):
        if any(triggers.has_name(written, name) for name in triggers.names(advice)):
            return True
    return False
