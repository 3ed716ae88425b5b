"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import gc
import io
import os
import sys
from contextlib import suppress


def main() -> None:
    # UTF-8 whatever the locale says, and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is short and makes few cycles. Collecting them would take a tenth of its time.
    gc.set_threshold(200_000)
    try:
        if sys.argv[1:2] == ["hook"]:  # It runs on every prompt and call, so it skips click.
            from memkit.hosts import hook

            hook.run(sys.argv[2:])
        else:
            from memkit import cli

            cli.run()
    except SystemExit as stop:
        _leave(stop.code if isinstance(stop.code, int) else 1)
    _leave(0)


def _leave(code: int) -> None:
    """Exit without taking the interpreter apart, which is a twentieth of a recall."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(code)


if __name__ == "__main__":
    main()
