"""Starting other programs. Nothing else in memkit does.

`run` waits for a program, and `piped` lets the caller read its output meanwhile. A silent hook
loads this module and starts nothing, so `subprocess` is imported only where it is used.
"""

import errno
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

from memkit.base.checkout import Checkout, to_os

if TYPE_CHECKING:
    from subprocess import Popen
    from threading import Thread

CHECK_SECONDS = 600
_MOST_CORES, _WORKER_SECONDS = 8, 60

#: Changes to the environment. None removes a variable.
Variables = Mapping[str, str | None]
T = TypeVar("T")


class Finished(NamedTuple):
    code: int
    output: bytes
    errors: bytes


class Failed(Exception):
    """A program exited with a code other than 0."""

    def __init__(self, errors: bytes) -> None:
        super().__init__()
        self.errors = errors


def search_path() -> list[str]:
    """List PATH without its empty and relative items, which would lead into a clone's files."""
    items = [item.strip('"') for item in os.get_exec_path()]
    return [item for item in items if os.path.isabs(item)]


def locate(name: str) -> str:
    """Find a program's full path. Windows and `shutil.which` would try the current folder first."""
    file = f"{name}.exe" if os.name == "nt" else name
    for folder in search_path():
        path = os.path.join(folder, file)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def run(
    checkout: Checkout,
    command: Sequence[str] | str,
    variables: Variables,
    stdin: bytes = b"",
    deadline: float | None = None,
    *,
    output: IO[bytes] | None = None,
    errors: IO[bytes] | None = None,
    detached: bool = False,
) -> Finished:
    """Run a program at the root, and wait for it. A single text is a command for the shell.

    Once `time.monotonic` passes `deadline`, end it with its children and raise TimeoutError.
    What it prints is returned, unless `output` or `errors` is a file to take it.
    A `detached` program cannot use the terminal.
    """
    import subprocess  # noqa: PLC0415

    seconds = None if deadline is None else deadline - time.monotonic()
    with _start(
        checkout,
        command,
        variables,
        stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
        stdout=output or subprocess.PIPE,
        stderr=errors or subprocess.PIPE,
        start_new_session=detached,
    ) as process:
        try:
            printed, complaint = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.returncode is None:
                _end_with_children(process)
    return Finished(process.returncode, printed or b"", complaint or b"")


@contextmanager
def piped(
    checkout: Checkout,
    command: Sequence[str],
    variables: Variables,
    stdin: bytes,
    deadline: float | None,
) -> Iterator[IO[bytes]]:
    """Give a program's output while it works. The program ends when the reader leaves.

    If the reader got to the end of the output, raise `Failed` for an exit code other than 0, or
    TimeoutError if `deadline` cut the output short.
    """
    import subprocess  # noqa: PLC0415
    import threading  # noqa: PLC0415

    pipe = subprocess.PIPE
    process = _start(checkout, command, variables, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
    assert process.stdin
    assert process.stdout
    assert process.stderr
    output = _Output(process.stdout)
    errors = bytearray()
    # A pipe that nobody serves could fill up, and stop the program.
    _in_background(_feed, process.stdin, stdin)
    collector = _in_background(_collect, process.stderr, errors)
    timer = None
    if deadline is not None:
        timer = threading.Timer(deadline - time.monotonic(), process.kill)
        timer.daemon = True
        timer.start()
    try:
        yield io.BufferedReader(output, buffer_size=1 << 16)
        if output.has_ended and process.wait() != 0:
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError
            collector.join(timeout=1)  # A child of the program may keep the pipe open.
            raise Failed(bytes(errors))
    finally:
        if timer:
            timer.cancel()
        process.kill()
        process.stdout.close()  # On Windows, a wrapper's child lives on until it cannot write.
        process.wait()


def check_failure(checkout: Checkout, command: str, seconds: float = CHECK_SECONDS) -> str:
    """Run a shell command, and say how it failed; empty if it passed. Its output is never read.

    The command is one that the caller gave. A command stored in memory never comes here.
    """
    deadline = time.monotonic() + seconds
    with open(os.devnull, "wb") as nowhere:
        try:
            done = run(
                checkout, command, {}, b"", deadline, output=nowhere, errors=nowhere, detached=True
            )
        except TimeoutError:
            return f"timed out after {seconds:g} s"
    return f"failed with exit code {done.code}" if done.code else ""


def on_every_core(work: Callable[[str], T], items: Sequence[str]) -> Iterator[T]:
    """Yield the result for each item, in any order. It ends early if the system cannot do that."""
    import multiprocessing  # noqa: PLC0415

    cores = min(os.cpu_count() or 1, len(items), _MOST_CORES)
    with (
        suppress(OSError, ImportError, multiprocessing.TimeoutError),
        _safe_python_path(),
        multiprocessing.Pool(cores, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool,
    ):
        results = pool.imap_unordered(work, items)
        for _ in items:
            yield results.next(timeout=_WORKER_SECONDS)  # A worker may have been killed.


@contextmanager
def _safe_python_path() -> Iterator[None]:
    """Keep a new Python from importing the modules that a clone has in the current folder."""
    was_set = bool(os.environ.get("PYTHONSAFEPATH"))
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]


def _start(
    checkout: Checkout, command: Sequence[str] | str, variables: Variables, **options: Any
) -> "Popen[bytes]":
    import subprocess  # noqa: PLC0415

    changed = {**os.environ, **variables}
    environment = {name: value for name, value in changed.items() if value is not None}
    if isinstance(command, str):  # A person's own command keeps their whole PATH.
        return subprocess.Popen(
            to_os(command), shell=True, cwd=checkout.location, env=environment, **options
        )
    environment["PATH"] = os.pathsep.join(search_path())
    arguments = [locate(command[0]), *map(to_os, command[1:])]
    return subprocess.Popen(arguments, cwd=checkout.location, env=environment, **options)


def _end_with_children(process: "Popen[bytes]") -> None:
    """End a process and all that it started. psutil would take a plain install past 35 MB."""
    if sys.platform == "win32":
        _end_tree_on_windows(process.pid)
    else:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            # It is not detached. This signal lets a password prompt turn the echo back on.
            for child in _descendants(process.pid):
                with suppress(OSError):
                    os.kill(child, signal.SIGTERM)
    process.kill()
    process.wait()


def _end_tree_on_windows(pid: int) -> None:
    import subprocess  # noqa: PLC0415

    # By its bare name, Windows would look for it in the current folder first.
    taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
    command = [taskkill, "/F", "/T", "/PID", str(pid)]
    quiet = subprocess.DEVNULL
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=5)


def _descendants(ancestor: int) -> list[int]:
    import subprocess  # noqa: PLC0415

    try:
        listing = subprocess.check_output([locate("ps"), "-A", "-o", "pid=", "-o", "ppid="])
    except (OSError, subprocess.SubprocessError):
        return []
    children: dict[int, list[int]] = {}
    for row in listing.splitlines():
        child, parent = map(int, row.split())
        children.setdefault(parent, []).append(child)
    found = children.pop(ancestor, [])
    for pid in found:  # The list grows as it is read.
        found += children.pop(pid, [])
    return found


class _Output(io.RawIOBase):
    """A pipe that notes whether its reader has come to the end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self.has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(len(buffer))
        buffer[: len(data)] = data
        self.has_ended = not data
        return len(data)


def _in_background(work: Callable[..., None], *arguments: object) -> "Thread":
    import threading  # noqa: PLC0415

    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        while data:
            data = data[pipe.write(data) :]


def _collect(pipe: IO[bytes], collected: bytearray) -> None:
    with pipe:
        while chunk := pipe.read(1 << 16):
            collected.extend(chunk)
