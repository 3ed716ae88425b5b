"""What happened in a host, and what memkit has to say, in terms that fit every host."""

from typing import Any, NamedTuple

START, COMPACT, PROMPT, BEFORE, AFTER, FAILED, STOP = (
    *("start", "compact", "prompt"),
    *("before", "after", "failed", "stop"),
)
SHELL, READ, EDIT = "shell", "read", "edit"

_TOOL_KINDS = {
    SHELL: "bash powershell shell run_shell_command run_in_terminal run_command exec_command",
    READ: "read read_file read_many_files view view_file",
    EDIT: """edit write multiedit notebookedit apply_patch write_file replace delete create
        str_replace_editor strreplace create_file replace_string_in_file insert_edit_into_file
        multi_replace_string_in_file write_to_file replace_file_content
        multi_replace_file_content""",
}


def kind_of(tool: str) -> str:
    """SHELL, READ or EDIT, for any host's name of such a tool; else empty."""
    name = tool.lower()
    return next((kind for kind, names in _TOOL_KINDS.items() if name in names.split()), "")


class Call(NamedTuple):
    tool: str = ""
    kind: str = ""
    command: str = ""
    paths: tuple[str, ...] = ()
    arguments: Any = None
    #: Where the command runs, if the call says.
    folder: str = ""
    #: The files that it changes, as far as its arguments tell.
    edits: tuple[str, ...] = ()
    #: The lines that it adds to them.
    written: str = ""


class Event(NamedTuple):
    moment: str
    conversation: str
    cwd: str
    call: Call = Call()
    #: The prompt, or what a shell command printed.
    text: str = ""
    #: At STOP: the agent is already answering a reminder.
    is_repeat: bool = False


class Reply(NamedTuple):
    context: str = ""
    deny: str = ""
    ask: str = ""
    remind: str = ""
