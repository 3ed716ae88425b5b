"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import gc
import io
import os
import sys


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
            os._exit(0)  # Nothing is buffered, and tidying up would add a twentieth.
        else:
            from memkit import cli

            cli.run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
