"""The MCP tools for tasks and state. None removes a task."""

from typing import TYPE_CHECKING, Literal

from memkit.api import Memory
from memkit.mcp import results

if TYPE_CHECKING:
    from memkit.mcp.server import Server

Status = Literal["todo", "in_progress", "blocked", "done"]


def offer_reading(server: "Server", memory: Memory) -> None:
    @server.offer()
    def task_ready() -> results.Tasks:
        """The tasks that can be started now, most urgent first."""
        return results.Tasks(**memory.tasks.ready())

    @server.offer()
    def task_list(status: Status | None = None, tag: str | None = None) -> results.Tasks:
        """Tasks, by priority and then age."""
        return results.Tasks(**memory.tasks.list(status=status, tag=tag))

    @server.offer()
    def task_show(id: str) -> results.Task:
        """A task, and the entries that bear on it."""
        return results.Task(**memory.tasks.show(id))

    @server.offer()
    def task_graph(mermaid: bool = False) -> results.Tasks:
        """The dependencies as a tree or as Mermaid, with a summary by status."""
        return results.Tasks(**memory.tasks.graph(mermaid=mermaid))


def offer_changes(server: "Server", memory: Memory) -> None:
    @server.offer(writes=True)
    def task_add(
        title: str,
        description: str = "",
        needs: tuple[str, ...] = (),
        priority: int = 5,
        tags: tuple[str, ...] = (),
        due: str | None = None,
    ) -> results.Task:
        """Add a task. Priority 10 comes first. With a due date, it is a reminder."""
        added = memory.tasks.add(
            title, description=description, needs=needs, priority=priority, tags=tags, due=due
        )
        return results.Task(**added)

    @server.offer(writes=True)
    def task_edit(
        id: str,
        title: str | None = None,
        description: str | None = None,
        status: Status | None = None,
        priority: int | None = None,
        tags: list[str] | None = None,
        due: str | None = None,
    ) -> results.Task:
        """Change the given fields of a task."""
        words = {"title": title, "description": description, "tags": tags}
        return results.Task(
            **memory.tasks.edit(id, status=status, priority=priority, due=due, **words)
        )

    @server.offer(writes=True)
    def task_start(id: str) -> results.Task:
        """Claim a task. It fails if someone already has."""
        return results.Task(**memory.tasks.start(id))

    @server.offer(writes=True)
    def task_block(id: str, reason: str = "") -> results.Task:
        """Mark a task as blocked."""
        return results.Task(**memory.tasks.block(id, reason))

    @server.offer(writes=True)
    def task_done(id: str) -> results.Task:
        """Mark a task as done."""
        return results.Task(**memory.tasks.done(id))

    @server.offer(writes=True)
    def task_depend(id: str, needs: str, undo: bool = False) -> results.Task:
        """Make one task wait for another, or undo that."""
        return results.Task(**memory.tasks.depend(id, needs, remove=undo))


def offer_state(server: "Server", memory: Memory) -> None:
    @server.offer()
    def state_list() -> results.Result:
        """The small, disposable values kept in this checkout."""
        return results.Result(**memory.state.list())

    @server.offer()
    def state_get(key: str) -> results.Value:
        """One value."""
        return results.Value(**memory.state.get(key))

    @server.offer(writes=True)
    def state_set(key: str, value: str) -> results.Value:
        """Set a value. It is never committed."""
        return results.Value(**memory.state.set(key, value))

    @server.offer(writes=True)
    def state_unset(key: str) -> results.Value:
        """Forget a value."""
        return results.Value(**memory.state.unset(key))
