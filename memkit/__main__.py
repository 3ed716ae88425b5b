"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import io
import sys


def main() -> None:
    # UTF-8 whatever the locale says, and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    from memkit.cli import run

    run()


if __name__ == "__main__":
    main()
