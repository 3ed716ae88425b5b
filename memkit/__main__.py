"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import atexit
import gc
import io
import sys
from importlib import import_module


def main() -> None:
    # UTF-8 whatever the locale says, and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is short and makes few cycles. Collecting them would take a tenth of its time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # The last collection would take a twentieth of a recall.
    # A hook runs on every prompt and call, so it does without click.
    is_hook = sys.argv[1:2] == ["hook"]
    import_module("memkit.hooks.run" if is_hook else "memkit.cli").run()


if __name__ == "__main__":
    main()
