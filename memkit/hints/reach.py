"""Which stores have a say in a situation, and which of their entries are worth a look.

Most events bring nothing. This module finds that out from the index alone, so such a hook loads
neither the parser nor the guard.
"""

from collections.abc import Sequence
from functools import cached_property

from memkit.base import files
from memkit.base.checkout import SETTINGS, Checkout
from memkit.base.layout import Store
from memkit.hints import guessing
from memkit.hints.situations import Situation
from memkit.search.rank import Match
from memkit.shell import effects
from memkit.store import stores
from memkit.store.catalog import Catalog
from memkit.store.index import COMMAND, ERROR, FAILURE, NAME, Index

#: The kinds of trigger that each kind of situation can meet.
_SOUGHT = {
    "prompt": (NAME, ERROR),
    "read": (),
    "edit": (COMMAND, NAME),
    "command": (COMMAND, NAME),
    "output": (ERROR,),
    "failure": (NAME, FAILURE),
}


class Reach:
    """The stores for one situation."""

    def __init__(self, checkout: Checkout, situation: Situation) -> None:
        self._checkout = checkout
        places = _places(checkout, situation)
        #: Any of these may hold an entry's successor.
        self.every_store = stores.known(checkout, places)
        self._near = _above(self.every_store, places)
        if situation.kind != "read":
            self._near += [store for store in self.every_store if store.read_only]
        #: Those above the work, the nearest first, or all of them at the root.
        self.stores = self.every_store if "." in places else self._near

    def catalog(self, deadline: float) -> Catalog:
        """List the stores' entries. If the index takes too long, those of the nearest are there."""
        index = Index(self._checkout, self._near + self.stores, deadline=deadline)
        return Catalog.of(index, self.stores)

    def hides_some(self, catalog: Catalog) -> bool:
        """Tell whether any of the catalog's entries may be replaced or set aside."""
        has_copies = any(store.read_only for store in self.stores)
        if has_copies and b"set_aside" in (files.read(self._checkout, SETTINGS) or b""):
            return True
        return bool(catalog.maybe_replaced())


class Leads:
    """The entries that a situation may bring. `matching` reads them, and decides."""

    def __init__(self, catalog: Catalog, situation: Situation) -> None:
        self.catalog = catalog
        self._situation = situation
        said = [" ".join([*one.wrappers, *effects.words(one)]) for one in situation.commands]
        text = "\n".join([situation.text, situation.printed, *said])
        self.cued = catalog.cued_by(text, _SOUGHT[situation.kind])
        self.limited = catalog.limited_to(situation.edited)
        #: For each file of the situation, the entries that may cite it, with all that each cites.
        self.citing = {
            name: catalog.citing(name, or_around=name in situation.edited)
            for name in situation.files
        }

    def are_there(self, *, may_guess: bool) -> bool:
        if self.cued or self.limited or any(self.citing.values()):
            return True
        if not may_guess or not self.has_words:
            return False
        if self._situation.kind == "prompt":
            return bool(self.for_the_prompt)
        return bool(guessing.from_a_call(self.catalog.corpus, self._situation))

    @property
    def has_words(self) -> bool:
        """Tell whether there is a text to guess from. A command that only reports has none."""
        situation = self._situation
        only_reports = situation.kind == "command" and all(
            map(effects.inspects, situation.commands)
        )
        return bool(situation.text) and not only_reports

    @cached_property
    def for_the_prompt(self) -> list[Match]:
        return guessing.for_a_prompt(self.catalog.corpus, self._situation.text)


def _places(checkout: Checkout, situation: Situation) -> list[str]:
    if situation.kind == "read":
        return list(situation.read)
    places = [*situation.files, *situation.operands]
    if situation.kind != "edit" or not situation.edited:
        folders = [checkout.name(command.folder) or "." for command in situation.commands]
        places += [situation.folder, *folders]
    return list(dict.fromkeys(places))


def _above(every: Sequence[Store], names: Sequence[str]) -> list[Store]:
    around: set[Store] = set()
    for name in names:
        pieces = name.split("/")
        around.update(Store.at("/".join(pieces[:depth])) for depth in range(len(pieces) + 1))
    return sorted(around.intersection(every), key=lambda store: (-store.folder.count("/"), store))
