"""Finding what has replaced an entry, in any store, without parsing the stores that cannot say."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memkit.base.errors import Refused
from memkit.base.layout import Store
from memkit.base.text import listed
from memkit.ledger import identity
from memkit.ledger.entry import ID_PATTERN, NAME_PATTERN, Entry, Key, fold
from memkit.ledger.parse import parse
from memkit.ledger.succession import Succession, names_of
from memkit.store.project import load_files
from memkit.store.stores import in_reach, is_memory_file

if TYPE_CHECKING:  # A reader has no need of the writer.
    from memkit.store.transaction import Draft

#: A `Replaces:` line, with the rest of its paragraph. A pattern that starts with fixed letters is
#: far quicker to find than one that ignores case.
_REPLACES = (
    rf"eplaces\W+{ID_PATTERN}.*(?:\n.*\S.*)*",
    rf"EPLACES\W+{ID_PATTERN}.*(?:\n.*\S.*)*",
)


class Successors:
    """Follows the `Replaces:` lines of some memory files. Only a file that has one is parsed."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        """`texts` has each memory file, by its name."""
        self._texts = texts

    @staticmethod
    def in_draft(draft: "Draft") -> "Successors":
        """Follow the lines of every store, as it will be once the draft is stored."""
        return _DraftedSuccessors(draft)

    def of(self, entry: Entry) -> list[Entry]:
        """List what is served in place of an entry. That is nothing, unless it was replaced."""
        if not self.mentioned:
            return []
        if self.mentioned.isdisjoint(name for _, name in names_of(entry)):
            return []
        return self._succession.successors(entry)

    def of_name(self, name: str) -> list[Entry]:
        """List the successors of an entry that is gone, given its title, its id or its start."""
        wanted = fold(name)
        with_that_title = self._ids_in_every_store(Key("", wanted))
        meant = []
        for old in self._succession.names():
            is_abbreviated = wanted != "" and old.startswith(wanted)
            if re.fullmatch(ID_PATTERN, old) and (old in with_that_title or is_abbreviated):
                meant.append(old)
        return self._succession.successors_of_id(meant[0]) if len(meant) == 1 else []

    def of_namesakes(self, entry: Entry) -> dict[str, list[Entry]]:
        """Find the successors of entries that had this one's title in other stores, by old id."""
        if not self.mentioned:
            return {}
        namesakes = self._ids_in_every_store(entry.key) - {entry.id}
        found = {}
        for name in namesakes & self.mentioned:
            successors = self._succession.successors_of_id(name)
            if successors:
                found[name] = successors
        return found

    def require_current(self, entry: Entry) -> None:
        """Refuse an entry that was replaced. Stored again, it would never be served."""
        successors = self.of(entry)
        if successors:
            first = successors[0]
            raise Refused(
                f"{first.id} at {first.place} replaced the entry with this title; going"
                f" back is a person's decision, made with `note --replaces {first.id}`"
            )

    def lasting_identity(self, entry: Entry) -> tuple[str, ...]:
        """Choose what identifies `entry`, and no namesake in another store, wherever it goes."""
        namesakes: list[Entry] = []
        for file, text in self._texts.items():
            if entry.key.title in fold(text) or any(name in text for name in identity.of(entry)):
                namesakes += parse(text, file).entries
        return identity.lasting(entry, namesakes)

    def is_known(self, name: str) -> bool:
        """Tell whether any store mentions an id or an identity."""
        return any(name in text for text in self._texts.values())

    @cached_property
    def stored_names(self) -> set[str]:
        """Collect each id and identity in any store, all of which a `Replaces:` line could hide."""
        names: set[str] = set()
        for file, text in self._texts.items():
            for entry in parse(text, file).entries:
                names.update(identity.names(entry))
        return names

    def _ids_in_every_store(self, key: Key) -> set[str]:
        return {key.id_in(Store.of(file).name) for file in self._texts}

    @cached_property
    def _replaces_lines(self) -> dict[str, list[str]]:
        """Find whatever looks like a `Replaces:` line, by file. A file with none is left out."""
        found = {}
        for file, text in self._texts.items():
            rows = []
            for pattern in _REPLACES:
                rows += re.findall(pattern, text)
            if rows:
                found[file] = rows
        return found

    @cached_property
    def mentioned(self) -> set[str]:
        """Collect the ids and identities that may have been replaced."""
        names = set()
        for rows in self._replaces_lines.values():
            names.update(re.findall(NAME_PATTERN, " ".join(rows)))
        return names

    @cached_property
    def _succession(self) -> Succession:
        entries: list[Entry] = []
        for file in self._replaces_lines:
            entries += parse(self._texts[file], file).entries
        return Succession(entries)


class _DraftedSuccessors(Successors):
    """Reads the stores at the first question, since many a change asks none."""

    def __init__(self, draft: "Draft") -> None:
        self._draft = draft

    @cached_property
    def _texts(self) -> Mapping[str, str]:  # type: ignore[override]
        drafted = [name for name in self._draft.after if is_memory_file(name)]
        project = self._draft.project
        stored = project.load(in_reach(project, self._draft.before))
        return stored.texts | load_files(self._draft, drafted).texts


def in_words(successors: Sequence[Entry]) -> str:
    """Finish a sentence about an entry: "was replaced by a and b"."""
    ids = [entry.id for entry in successors]
    return f"was replaced by {listed(ids)}"
