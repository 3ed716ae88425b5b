"""Everything that can be done with tasks. Each change is one locked, guarded transaction."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.errors import GitFailed, Refused
from memkit.base.git import Git
from memkit.base.text import decode_stored, one_line, several, with_newlines
from memkit.base.transaction import Draft, transact
from memkit.guard.refusals import screened
from memkit.guard.screen import Screen, redacted, refuse_errors
from memkit.ledger import dates
from memkit.search.query import literal
from memkit.store import faults
from memkit.store.rescue import Rescued, Rescuer
from memkit.tasks import graph
from memkit.tasks import task as tasks
from memkit.tasks.shelf import Shelf
from memkit.tasks.task import BLOCKED, DONE, IN_PROGRESS, PRIORITIES, STATUSES, Task

Json = dict[str, Any]
_NEAR_DAYS = {"today": 0, "tomorrow": 1}


@screened
class Board:
    """A project's tasks. Results have the keys of the command line's JSON."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def add(
        self,
        title: str,
        *,
        description: str = "",
        needs: Sequence[str] = (),
        priority: int = tasks.USUAL_PRIORITY,
        tags: Sequence[str] = (),
        due: str | None = None,
    ) -> Json:
        fields = _checked(
            title=title, description=description, priority=priority, tags=tags, due=due
        )
        fields |= _origin(self._checkout)

        def plan(draft: Draft) -> Task:
            needed = dict.fromkeys(self._id(name) for name in several(needs))
            while draft.read(tasks.file_of(name := _new_id(title))) is not None:
                continue
            created = datetime.now(UTC).isoformat(timespec="microseconds")
            task = Task(name, **fields, needs=tuple(needed), created=created)
            _save(draft, task, tasks.render(task))
            return task

        task = transact(self._checkout, plan)
        return task.as_json() | {"warnings": tracking.ignored_warnings(self._checkout, [task.file])}

    def list(self, *, status: str | None = None, tag: str | None = None) -> Json:
        shelf = Shelf(self._checkout)
        chosen = (
            t for t in shelf.tasks.values() if status in (None, t.status) and tag in (None, *t.tags)
        )
        return _listing(shelf, chosen)

    def ready(self) -> Json:
        """Tasks to do whose dependencies are done, by priority and then age."""
        shelf = Shelf(self._checkout)
        return _listing(shelf, shelf.ready())

    def show(self, name: str) -> Json:
        """A task, what it waits for, and the entries that recall finds for it."""
        from memkit.recall.query import Question, recall

        shelf = Shelf(self._checkout)
        (task,) = shelf.screened([shelf.find(name)])
        query = "\n".join([task.title, task.description, *task.tags])
        hits = recall(self._checkout, Question(literal(query), limit=3)).hits
        added = {"waits_for": shelf.waits_for(task), "entries": [hit.as_json() for hit in hits]}
        return task.as_json() | added

    def graph(self, *, mermaid: bool = False) -> Json:
        shelf = Shelf(self._checkout)
        shown = {task.id: task for task in shelf.screened(shelf.tasks.values())}
        drawing = "\n".join(graph.mermaid(shown) if mermaid else graph.tree(shown))
        listing = {"tasks": [task.as_json() for task in shown.values()], "warnings": shelf.warnings}
        return {"graph": drawing, "summary": graph.summary(shown), **listing}

    def edit(self, name: str, **changes: Any) -> Json:
        """Set any of title, description, status, priority, tags and due. An empty due clears it."""
        fields = _checked(**{key: value for key, value in changes.items() if value is not None})
        return self._change(name, lambda task, _: task._replace(**fields))

    def start(self, name: str) -> Json:
        """Claim a task. Of two callers in one checkout, one wins."""

        def claim(task: Task, _: Shelf) -> Task:
            if task.status in (IN_PROGRESS, DONE):
                raise Refused(f"{task.id} is {task.status} already; `memkit task ready` has others")
            return task._replace(status=IN_PROGRESS)

        return self._change(name, claim)

    def block(self, name: str, reason: str = "") -> Json:
        return self._change(
            name, lambda task, _: task._replace(status=BLOCKED, reason=one_line(reason))
        )

    def done(self, name: str) -> Json:
        return self._change(name, lambda task, _: task._replace(status=DONE))

    def depend(self, name: str, needs: str, *, remove: bool = False) -> Json:
        def link(task: Task, shelf: Shelf) -> Task:
            other = needs if needs in task.needs else shelf.find(needs).id
            if remove:
                return task._replace(needs=tuple(n for n in task.needs if n != other))
            linked = task._replace(needs=(other,))
            for cycle in graph.cycles(shelf.tasks | {task.id: linked}, task.id):
                if task.id in cycle:
                    raise Refused(f"that would make a cycle: {graph.spelled(cycle)}")
            return task._replace(needs=tuple(dict.fromkeys([*task.needs, other])))

        return self._change(name, link)

    def remove(self, name: str) -> Json:
        """Text that git does not hold is saved under `local/`."""
        name = self._id(name)
        file = tasks.file_of(name)

        def plan(draft: Draft) -> Rescued:
            discard(draft, name)
            return Rescuer(draft).file(file)

        saved_to, warnings = transact(self._checkout, plan)
        removal = {"action": "removed", "id": name, "file": file}
        return removal | {"saved_to": saved_to, "warnings": list(warnings)}

    def _id(self, name: str) -> str:
        is_exact = tasks.ID.fullmatch(name) and self._checkout.has(tasks.file_of(name))
        return name if is_exact else Shelf(self._checkout).find(name).id

    def _change(self, name: str, change: Callable[[Task, Shelf], Task]) -> Json:
        def plan(draft: Draft) -> Json:
            shelf = Shelf(self._checkout)
            old = shelf.find(name)
            new = revise(draft, old.id, lambda task: _settled(change(task, shelf)))
            waiting = shelf.waits_for(new) if new.status in (IN_PROGRESS, DONE) else []
            warnings = [f"{new.id} needs {other}, which is not done" for other in waiting]
            if old.reason and new.status == IN_PROGRESS:
                warnings.append(f"{new.id} was blocked: {redacted(old.reason)}")
            return new.as_json() | {"warnings": warnings}

        changed = transact(self._checkout, plan)
        changed["warnings"] += tracking.ignored_warnings(self._checkout, [changed["file"]])
        return changed


def revise(draft: Draft, name: str, change: Callable[[Task], Task]) -> Task:
    file = tasks.file_of(name)
    text = decode_stored(draft.read(file) or b"", file)
    old = tasks.parse(text, file)
    new = change(old)
    _save(draft, new, tasks.edited(text, old, new))
    return new


def discard(draft: Draft, name: str) -> None:
    """Remove a task, and take it out of the needs of the others."""
    draft.write(tasks.file_of(name), None)
    for task in Shelf(draft.checkout).tasks.values():
        if name in task.needs and draft.read(task.file) is not None:
            revise(
                draft, task.id, lambda t: t._replace(needs=tuple(n for n in t.needs if n != name))
            )


def _save(draft: Draft, task: Task, text: str) -> None:
    found = Screen.of(draft.checkout).in_page(text, task.file)
    refuse_errors([*found, *faults.conflicts_in(text, task.file)], text)
    if tasks.parse(text, task.file) != task:
        raise Refused(f"{task.file} would not read back as written; edit it by hand")
    draft.write(task.file, text.encode())


def _settled(task: Task) -> Task:
    """Drop or fill in what belongs to one status only."""
    finished = (task.finished or date.today().isoformat()) if task.status == DONE else ""
    return task._replace(finished=finished, reason=task.reason if task.status == BLOCKED else "")


def _checked(**fields: Any) -> dict[str, Any]:
    for key in fields.keys() - {"title", "description", "status", "priority", "tags", "due"}:
        raise Refused(f"a task has no {key} to edit")
    if "title" in fields and not one_line(fields["title"]):
        raise Refused("a task needs a title")
    if fields.get("priority", 1) not in PRIORITIES:
        raise Refused("the priority must be from 1 to 10")
    if fields.get("status", DONE) not in STATUSES:
        raise Refused(f"the status must be one of {', '.join(STATUSES)}")
    if (days := _NEAR_DAYS.get(str(fields.get("due")).lower())) is not None:
        fields["due"] = str(date.today() + timedelta(days))
    if fields.get("due") and not dates.read(fields["due"]):
        raise Refused("the due date is ambiguous or no date; write it as YYYY-MM-DD")
    tidy: dict[str, Callable[[Any], Any]] = {
        "title": one_line,
        "description": lambda text: with_newlines(text).strip(),
        "tags": lambda tags: tuple(
            dict.fromkeys(filter(None, map(one_line, ",".join(several(tags)).split(","))))
        ),
        "due": lambda due: str(dates.read(due)) if due else None,
    }
    return {key: tidy[key](value) if key in tidy else value for key, value in fields.items()}


def _origin(checkout: Checkout) -> dict[str, str]:
    git = Git(checkout)
    with suppress(GitFailed):
        if checkout.in_git:
            return {"branch": git.branch(), "commit": (git.commit() or "")[:12]}
    return {}


def _new_id(title: str) -> str:
    """With chance in it, so that the same title on two branches gives two ids."""
    return "m-" + hashlib.sha256(title.encode(errors="replace") + os.urandom(16)).hexdigest()[:6]


def _listing(shelf: Shelf, chosen: Iterable[Task]) -> Json:
    return {
        "tasks": [task.as_json() for task in shelf.screened(chosen)],
        "warnings": shelf.warnings,
    }
