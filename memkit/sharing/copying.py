"""Putting another repository's store in its place here, and saying what that changes."""

from contextlib import suppress
from typing import NamedTuple, TypedDict

from memkit.base.checkout import SETTINGS
from memkit.base.errors import GitFailed, Refused
from memkit.base.git import Git
from memkit.base.layout import KINDS
from memkit.base.settings import Pin, Settings
from memkit.base.text import decode_loosely, in_style_of, is_text, one_line, printable
from memkit.guard import addresses
from memkit.guard.screen import STRICT, Screen
from memkit.ledger import edit, identity, pairing
from memkit.ledger.entry import Entry
from memkit.ledger.parse import parse
from memkit.note.replacing import follow_new_ids
from memkit.sharing import pinning
from memkit.sharing.upstream import Upstream
from memkit.store import copies
from memkit.store.copies import Copy, store_named
from memkit.store.project import Project
from memkit.store.rescue import Rescuer
from memkit.store.successors import Successors
from memkit.store.transaction import Draft


class PinJson(TypedDict):
    name: str
    url: str
    ref: str
    path: str
    commit: str
    hash: str


class NamedJson(TypedDict):
    id: str
    kind: str
    title: str
    set_aside: bool


class CopiedJson(PinJson):
    #: "added", "updated", "restored", "unchanged" or "removed".
    action: str
    added: list[NamedJson]
    changed: list[NamedJson]
    removed: list[NamedJson]
    warnings: list[str]


class _EarlierCopy(NamedTuple):
    """What the last copy held. What was set aside or replaced in it must stay so in the next."""

    entries: list[Entry]
    set_aside: tuple[str, ...]

    def identified(self, new: Copy) -> Copy:
        """Add an `Identity:` line to each entry that its owners retitled or redated by hand."""
        revised = {}
        for was, now in self._heirs(new).items():
            if not set(identity.lasting(was)) <= set(identity.of(now)):
                revised[now] = identity.given(now, identity.lasting(was) + identity.lasting(now))
        texts = dict(new.texts)
        for kind in {entry.kind for entry in revised}:
            document = parse(texts[kind], new.store.file_of(kind))
            texts[kind] = edit.revise(document, revised).text
        return Copy(new.store, texts)

    def set_aside_in(self, new: Copy) -> tuple[str, ...]:
        """List what is set aside, each entry by its id in `new` and by its identity."""
        names = list(self.set_aside)
        heirs = self._heirs(new)
        for was, now in heirs.items():
            if was.id != now.id and was.id in names:  # Another entry may take the old title.
                names.remove(was.id)
        for was, now in heirs.items():
            if not set(identity.names(was)).isdisjoint(self.set_aside):
                names += [now.id, *identity.lasting(now)]
        return tuple(dict.fromkeys(names))

    def keep_replaced(self, draft: Draft, new: Copy) -> list[str]:
        """Add the identity to each `Replaces:` line that has only the id. List those files."""
        successors = Successors.in_draft(draft)
        names = {}
        for was, now in self._heirs(new).items():
            if successors.is_known(was.id):
                names[was.id] = successors.lasting_identity(now) or (now.id,)
        return follow_new_ids(draft, names)

    def _heirs(self, new: Copy) -> dict[Entry, Entry]:
        """Map each entry to what it has become in the new copy."""
        later = new.entries
        pairs = pairing.pair(self.entries, later)
        return {self.entries[at]: later[place] for at, place in pairs.items()}


def install(draft: Draft, old: Pin | None, wanted: Pin, upstream: Upstream) -> CopiedJson:
    """Put a fetched store in its place, and pin it. `old` is its last pin, if it has one."""
    before = Copy.read(draft, wanted.name)
    earlier = _pinned_copy(draft, old, before) if old else _copy_of_same_source(draft, wanted)
    after = Copy(before.store, upstream.texts)
    if not old or old.hash != after.hash:
        after = earlier.identified(after)
    pin = wanted._replace(commit=upstream.commit, hash=after.hash)
    if old and old.commit and (old.source, old.hash) == (pin.source, pin.hash):
        pin = old  # A commit that left the store alone is not worth a pull request.
    action = _action(old, pin)
    is_new_copy = not old or before.hash != after.hash
    if is_new_copy:
        pin = pin._replace(set_aside=earlier.set_aside_in(after))

    entries = after.entries
    warnings = []
    if not old and any(copies.is_set_aside(entry, pin) for entry in entries):
        warnings.append("what was set aside in an earlier copy of this store stays set aside")
    is_legible = all(is_text(draft.read(file) or b"") for file in before.store.files)
    if before.hash != after.hash or not is_legible:
        warnings += _overwrite(draft, before, old, after.texts)
    elif pin == old:
        action = "unchanged"
    pinning.put(draft, pin, titles(entries, pin))
    if is_new_copy:
        for file in earlier.keep_replaced(draft, after):
            warnings.append(
                f"{file} replaces one of its entries, and now lists that entry's identity"
            )

    added, changed, removed = _differences(before.entries, entries)
    screen = draft.project.screen
    return CopiedJson(
        **pin_json(pin),
        action=action,
        added=named(added, pin, screen),
        changed=named(changed, pin, screen),
        removed=named(removed, pin, screen),
        warnings=warnings,
    )


def uninstall(draft: Draft, name: str, pin: Pin | None) -> CopiedJson:
    """Delete a copy, and its pin if it has one."""
    before = Copy.read(draft, name)
    warnings = _overwrite(draft, before, pin, dict.fromkeys(KINDS, ""))
    pinning.drop(draft, name)
    pin = pin or Pin(name, url=".")
    removed = named(before.entries, pin, draft.project.screen)
    return CopiedJson(
        **pin_json(pin), action="removed", added=[], changed=[], removed=removed, warnings=warnings
    )


def titles(entries: list[Entry], pin: Pin) -> dict[str, str]:
    """Give the title of each entry that is set aside, by id and identity, fit for a comment."""
    found = {}
    for entry in entries:
        if copies.is_set_aside(entry, pin):
            title = printable(one_line(STRICT.entry(entry).title))
            for name in identity.names(entry):
                found[name] = title
    return found


def named(entries: list[Entry], pin: Pin, screen: Screen) -> list[NamedJson]:
    """Describe entries for a result, without any title that the guard flags."""
    found = []
    for entry in entries:
        title = screen.entry(entry).title
        is_aside = copies.is_set_aside(entry, pin)
        found.append(NamedJson(id=entry.id, kind=entry.kind, title=title, set_aside=is_aside))
    return found


def pin_json(pin: Pin) -> PinJson:
    pin = addresses.shown(pin)
    return PinJson(
        name=pin.name, url=pin.url, ref=pin.ref, path=pin.path, commit=pin.commit, hash=pin.hash
    )


def _action(old: Pin | None, new: Pin) -> str:
    if old is None:
        return "added"
    return "restored" if new == old else "updated"


def _differences(old: list[Entry], new: list[Entry]) -> tuple[list[Entry], ...]:
    """List the entries that were added, changed and removed."""
    pairs = pairing.pair(old, new)
    paired = set(pairs.values())
    added = [entry for place, entry in enumerate(new) if place not in paired]
    changed = []
    removed = []
    for at, was in enumerate(old):
        if at not in pairs:
            removed.append(was)
            continue
        now = new[pairs[at]]
        if was.kind != now.kind or pairing.substance(was) != pairing.substance(now):
            changed.append(now)
    return added, changed, removed


def _overwrite(draft: Draft, before: Copy, pin: Pin | None, texts: dict[str, str]) -> list[str]:
    """Write `texts` over a copy, and return the warnings. An empty text deletes its file.

    Whatever someone typed into the copy is saved first.
    """
    warnings = []
    is_edited = pin is None or pin.hash != before.hash
    for kind, old in before.texts.items():
        file = before.store.file_of(kind)
        new = texts[kind]
        is_replaced = copies.content_hash({kind: old}) != copies.content_hash({kind: new})
        if old and is_edited and is_replaced:
            saved = Rescuer(draft).text(file, old)
            if saved.saved_to:
                place = saved.saved_to
                warnings.append(f"{file} may have been edited here, so it is saved in {place}")
                warnings += saved.warnings
        draft.write(file, in_style_of(old, new).encode() if new else None)
    return warnings


def _pinned_copy(draft: Draft, pin: Pin, working: Copy) -> _EarlierCopy:
    """Take the working copy. If it is damaged, or half of an update, take the committed one."""
    committed = [] if working.hash == pin.hash else _entries_at(draft.project, "HEAD", pin)
    return _EarlierCopy(committed or working.entries, pin.set_aside)


def _copy_of_same_source(draft: Draft, new: Pin) -> _EarlierCopy:
    """Look for a copy of the same store in the settings, and then in their history."""
    for pin in Settings.parse(draft.read(SETTINGS)).shared:
        if _is_same_store(pin, new):
            return _pinned_copy(draft, pin, Copy.read(draft, pin.name))
    git = draft.project.git
    with suppress(Refused):  # Outside git, before the first commit, or in a partial clone.
        for commit, *_ in reversed(git.commits_touching([SETTINGS], "HEAD", [])):
            for pin in _pins_at(git, commit):
                if _is_same_store(pin, new):
                    return _EarlierCopy(_entries_at(draft.project, commit, pin), pin.set_aside)
    return _EarlierCopy(entries=[], set_aside=())


def _is_same_store(old: Pin, new: Pin) -> bool:
    return old.path == new.path and (old.url == new.url or old.name == new.name)


def _pins_at(git: Git, commit: str) -> tuple[Pin, ...]:
    try:
        return Settings.parse(git.blob(commit, SETTINGS)).shared
    except Refused:
        return ()


def _entries_at(project: Project, revision: str, pin: Pin) -> list[Entry]:
    store = store_named(pin.name)
    texts = {}
    with suppress(GitFailed):
        for kind in KINDS:
            texts[kind] = decode_loosely(project.git.blob(revision, store.file_of(kind)) or b"")
    return Copy(store, texts).entries
