"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import gc
import io
import sys


def main() -> None:
    # UTF-8 whatever the locale says, and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is short and makes few cycles. Collecting them would take a tenth of its time.
    gc.set_threshold(200_000)
    try:
        from memkit.cli import run

        run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
