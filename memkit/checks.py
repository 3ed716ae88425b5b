"""Running a check that the caller gave. A command stored in memory never comes here."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress

from memkit.project import Project, to_os

DEFAULT_SECONDS = 600


def failure(project: Project, command: str, seconds: float = DEFAULT_SECONDS) -> str:
    """How a shell command failed at the root; empty if it passed. Its output is never read."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        to_os(command),
        shell=True,
        cwd=project.root,
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    ) as process:
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return f"timed out after {seconds:g} s"
        finally:
            if process.returncode is None:
                _kill_with_children(process.pid)
    return f"failed with exit code {code}" if code else ""


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        # By its bare name, Windows would look for it in the current folder first.
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
