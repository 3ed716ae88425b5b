"""Expected failures. Each message is one line that names the cause and the way out."""


class Refused(Exception):
    """memkit declined or was unable to do what was asked, and changed nothing."""


class Unreadable(Refused):
    """A file cannot be taken as text."""

    def __init__(self, file: str, cause: str, line: int = 1) -> None:
        super().__init__(f"{file} {cause}")
        self.file = file
        self.cause = cause
        self.line = line


class GitFailed(Refused):
    """git is missing, or could not answer."""


class BadRequest(Refused):
    """A JSON request is malformed."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field} {problem}")
        self.field = field
