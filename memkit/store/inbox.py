"""Drafts and proposals, which wait for a person where `git status` shows them.

One that must not or cannot be committed waits with the rescued text instead. Earlier releases kept
them in `local/`, which may be deleted at any moment, so they are moved out of it. Anyone may have
written these files, so whoever reads one screens it.
"""

import json
import os
import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from memkit.base import files, front_matter, tracking
from memkit.base.checkout import DRAFTS, LOCAL, PROPOSALS
from memkit.base.errors import Refused, Unreadable
from memkit.base.layout import Store
from memkit.base.text import decode_stored, digest, is_text, quoted, with_newlines
from memkit.guard.findings import Finding
from memkit.guard.screen import Screen, shown_name
from memkit.ledger.entry import Document, Entry
from memkit.ledger.pairing import lesson
from memkit.ledger.parse import parse
from memkit.store import rescue
from memkit.store.project import Project
from memkit.store.stores import is_memory_file
from memkit.store.transaction import Draft, transact

_ID = r"[0-9a-f]{8}"
#: In the draft of an update, this line stands between the new entry and the old one.
_BEFORE = "# Before this update"


class Inbox(NamedTuple):
    """A folder of texts that wait for a person. Each has an id, and is one file."""

    folder: str
    suffix: str

    @property
    def kind(self) -> str:
        return posixpath.basename(self.folder)

    def files(self, project: Project) -> dict[str, list[str]]:
        """List the files by id. After a merge, an id may have several."""
        found: dict[str, list[str]] = {}
        for folder in (self.folder, *rescue.folders(project, self.kind)):
            for name in files.names_in(project, folder):
                is_from_old_release = folder != self.folder and re.fullmatch(_ID, name)
                if is_from_old_release or name.endswith(self.suffix):
                    found.setdefault(_id_of(name), []).append(f"{folder}/{name}")
        return found

    def put(self, draft: Draft, name: str, text: str) -> str:
        """Add a file for the id `name`. Return why `git status` will not show it, if so."""
        file = f"{self.folder}/{self._file_name(name, text)}"
        obstacle = self._obstacle(draft.project, file, text)
        if obstacle:
            self.put_aside(draft, name, text.encode())
        else:
            draft.write(file, text.encode())
        return obstacle

    def put_aside(self, draft: Draft, name: str, data: bytes) -> None:
        """Add a file for the id `name` where git cannot commit it."""
        folder = rescue.writable_folder(draft.project, self.kind)
        file_name = self._file_name(name, data.decode(errors="replace"))
        draft.write(f"{folder}/{file_name}", data)

    def findings(self, screen: Screen, text: str, file: str) -> list[Finding]:
        """Scan a file. A draft's entry has the same fingerprints as it would in a store."""
        if self.folder == DRAFTS:
            return list(screen.in_document(parse(text, file)))
        return screen.in_page(text, file)

    def _file_name(self, name: str, text: str) -> str:
        """Name a file for its text, so that two branches never give one name to two texts."""
        return f"{name}-{digest(text)[:8]}{self.suffix}"

    def _obstacle(self, project: Project, file: str, text: str) -> str:
        """Say why the text cannot be left for git to commit; empty if it can."""
        found = self.findings(project.screen, text, file)
        if any(item.level == "error" for item in found):
            return "it quotes text that the guard flags"
        try:
            files.folder_exists(project, self.folder)  # This refuses a symlink or a file.
            tracking.require_present(project)
            if project.in_git and project.git.ignored([file]):
                return f"git ignores {self.folder}/"
        except Refused as error:
            return str(error)
        return ""


OF_DRAFTS = Inbox(DRAFTS, ".md")
OF_PROPOSALS = Inbox(PROPOSALS, ".json")


class Waiting(NamedTuple):
    """A note that waits for room in a full file. Check its entry before storing it."""

    #: As it would be stored.
    entry: Entry
    #: The time at which it was first refused.
    since: str
    #: For an update: the entry as it stood then.
    was: Entry | None = None
    allow_similar: bool = False
    #: Its id, and the file that holds it. Both are empty until it is kept.
    id: str = ""
    kept_in: str = ""

    @property
    def replaces(self) -> list[str]:
        """List the ids whose place it is yet to take."""
        done = self.was.replaces if self.was else ()
        return [name for name in self.entry.replaces if name not in done]

    @property
    def replaced_names(self) -> set[str]:
        """Give the ids that it is yet to replace, and the identities of those entries."""
        done = self.was.replaced_names if self.was else ()
        return set(self.entry.replaced_names).difference(done)

    @property
    def claims(self) -> set[str]:
        """Give the ids of the entries that it replaces or updates."""
        ids = set(self.replaces)
        if self.was:
            ids.add(self.was.id)
        return ids

    def growth(self, document: Document) -> int:
        """Count the lines that it would add to its file."""
        going = [entry for entry in document.entries if entry.id in self.replaces]
        if self.was:
            going.append(self.was)
        return self.entry.lines_taken - sum(entry.lines_taken for entry in going)

    @property
    def text(self) -> str:
        """Lay out the contents of its file."""
        header: dict[str, object] = {"file": self.entry.file, "since": self.since}
        if self.allow_similar:
            header["allow_similar"] = True
        parts = [self.entry.text]
        if self.was:
            parts += [_BEFORE, self.was.text]
        body = "\n\n".join(with_newlines(part).strip() for part in parts)
        return front_matter.write(header, body)


def json_text(value: object) -> str:
    """Lay out a proposal's JSON for a person to read in a pull request."""
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").decode()


def waiting_id(entry: Entry) -> str:
    """Make a draft's id. One lesson for one file has one id, whatever its date and evidence."""
    return digest(json.dumps([entry.file, lesson(entry), entry.replaces]))[:8]


def waiting_ids(project: Project) -> list[str]:
    """List the ids of the drafts, damaged ones too."""
    return sorted(OF_DRAFTS.files(project))


def every_waiting(project: Project) -> dict[str, Waiting]:
    """Read the drafts that are not damaged, by id, oldest first."""
    found = []
    for name, group in sorted(OF_DRAFTS.files(project).items()):
        found += _readable(project, name, group)[:1]
    found.sort(key=lambda one: one.since)
    return {one.id: one for one in found}


def read_waiting(project: Project, name: str) -> Waiting:
    """Read the draft with this id. If two branches kept one, the older comes first."""
    group = _files_of(project, name)
    if not group:
        raise Refused(f"there is no draft {name}; `memkit proposals` lists those that there are")
    versions = _readable(project, name, group)
    if versions:
        return versions[0]
    try:
        return _read_waiting_file(project, name, group[0])
    except Unreadable as error:
        place = shown_name(rescue.shown(project, group[0]))
        raise Refused(
            f"{place} cannot be read as a draft: it {error.cause}."
            f" `memkit proposals reject {quoted(name)}` discards it"
        ) from None


def waiting_twins(project: Project, name: str, entry: Entry) -> list[Waiting]:
    """Read the drafts with this id that hold the lesson of `entry`, as an edited one may not."""
    versions = _readable(project, name, _files_of(project, name))
    return [one for one in versions if waiting_id(one.entry) == waiting_id(entry)]


def discard_waiting(draft: Draft, name: str) -> None:
    """Delete the draft with this id. If the id has several lessons, only the oldest goes."""
    project = draft.project
    doomed = _files_of(project, name)
    versions = _readable(project, name, doomed)
    if versions:
        doomed = [twin.kept_in for twin in waiting_twins(project, name, versions[0].entry)]
    for file in doomed:
        draft.write(file, None)


def parse_waiting(text: str, file: str) -> Waiting:
    """Parse the contents of a draft's file."""
    page = front_matter.read(text, file)
    target = _checked_target(str(page.fields.get("file")), file)
    document = parse(page.body + "\n", target)
    gaps = [entry.gap.strip() for entry in document.entries]
    if document.preamble.strip() or gaps not in ([""], [_BEFORE, ""]):
        raise Unreadable(file, "needs one entry after its front matter, and no text outside that")
    entries = [entry._replace(gap="") for entry in document.entries]
    return Waiting(
        entry=entries[0],
        since=page.text("since"),
        was=entries[1] if len(entries) > 1 else None,
        allow_similar=page.text("allow_similar").lower() == "true",
    )


def move_from_local(project: Project) -> list[str]:
    """Move drafts and proposals out of `local/`. Return a message for each folder that gained.

    They can be read where they lie, so a move that fails is left for the next chance.
    """
    with suppress(Refused):
        if _left_in_local(project):
            return transact(project, _plan_moves)
    return []


def _id_of(name: str) -> str:
    """Read the id from a file's name, or make one for a name that a person chose."""
    match = re.fullmatch(rf"({_ID})(?:-{_ID}\.\w+)?", name)
    return match[1] if match else digest(name)[:8]


def _read_waiting_file(project: Project, name: str, file: str) -> Waiting:
    """Read one file of the draft with the id `name`."""
    text = decode_stored(project.read(file) or b"", file)
    is_json = text.startswith("{") and not file.startswith(f"{DRAFTS}/")
    found = _from_json(text, file) if is_json else parse_waiting(text, file)
    return found._replace(id=name, kept_in=file)


def _files_of(project: Project, name: str) -> list[str]:
    return OF_DRAFTS.files(project).get(name, [])


def _readable(project: Project, name: str, group: list[str]) -> list[Waiting]:
    """Read those files of one draft that are not damaged, oldest first."""
    found = []
    for file in group:
        with suppress(Unreadable):
            found.append(_read_waiting_file(project, name, file))
    return sorted(found, key=lambda version: version.since)


def _from_json(text: str, file: str) -> Waiting:
    """Parse a draft as 0.2.0 kept it."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        stored = json.loads(text)
        target = _checked_target(str(stored["file"]), file)
        new_text = decode_stored(str(stored["text"]).encode(), file)
        old_text = decode_stored(str(stored["was"]).encode(), file)
        (entry,) = parse(new_text, target).entries
        was = None
        if old_text:
            (was,) = parse(old_text, target).entries
        allow_similar = stored["allow_similar"] is True
        return Waiting(entry, since=str(stored["since"]), was=was, allow_similar=allow_similar)
    raise Unreadable(file, "is damaged")


def _checked_target(target: str, file: str) -> str:
    """Return the file that a draft is for, if that is a memory file of this repository."""
    parts = target.replace("\\", "/").split("/")
    is_inside = {"", ".", ".."}.isdisjoint(parts) and not os.path.splitdrive(target)[0]
    is_a_name = is_text(target.encode(errors="surrogatepass"))
    if is_inside and is_a_name and is_memory_file(target) and not Store.of(target).read_only:
        return target
    raise Unreadable(file, "needs a `file:` line that names a store's gotchas.md or decisions.md")


def _left_in_local(project: Project) -> list[tuple[Inbox, str, str]]:
    """List the inbox, the id and the file of each item that lies under `local/`."""
    found = []
    for box in (OF_DRAFTS, OF_PROPOSALS):
        if not project.has(f"{LOCAL}/{box.kind}"):
            continue
        for name, group in box.files(project).items():
            found += [(box, name, file) for file in group if file.startswith(f"{LOCAL}/")]
    return found


def _plan_moves(draft: Draft) -> list[str]:
    for box, name, file in _left_in_local(draft.project):
        with suppress(Refused):
            _plan_move(draft, box, name, file)
    gained = set()
    for file in draft.changed:
        if draft.after[file] and not file.startswith(f"{LOCAL}/"):
            gained.add(posixpath.dirname(file))
    return [rescue.describe_move(draft.project, folder) for folder in sorted(gained)]


def _plan_move(draft: Draft, box: Inbox, name: str, file: str) -> None:
    """Draft the move of one item. A transaction deletes last, so a crash leaves both files."""
    data = draft.read(file) or b""
    try:
        if box is OF_PROPOSALS:
            text = json_text(json.loads(data))
        else:
            text = _read_waiting_file(draft.project, name, file).text
            parse_waiting(text, file)  # This refuses a text that would not read back.
    except (Refused, ValueError, RecursionError):
        box.put_aside(draft, name, data)
    else:
        box.put(draft, name, text)
    if file not in draft.after:  # Otherwise it has no better place.
        draft.write(file, None)
