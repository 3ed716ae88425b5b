"""The entry point of `memkit`, `mewkit` and `python -m memkit`."""

import gc
import io
import os
import sys
from contextlib import suppress


def start() -> None:
    """Run as a program. Taking every object apart afterwards would add a tenth to a hook."""
    try:
        main()
    except SystemExit as ending:
        if ending.code:
            raise
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(BrokenPipeError):
            stream.flush()
    os._exit(0)


def main() -> None:
    # UTF-8 whatever the locale says, and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is short and makes few cycles. Collecting them would take a tenth of its time.
    gc.set_threshold(200_000)
    # A hook runs on every prompt and call, so it does without click.
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["hook"] and not _wants_help(arguments):
        from memkit.hooks import run as hook  # noqa: PLC0415

        hook.run()
    elif not (command == ["recall"] and _has_recalled(arguments)):
        from memkit import cli  # noqa: PLC0415

        cli.run()


def _has_recalled(arguments: list[str]) -> bool:
    if not all(stream and not stream.isatty() for stream in (sys.stdout, sys.stderr)):
        return False
    from memkit import plain_recall  # noqa: PLC0415

    return plain_recall.answer(arguments)


def _wants_help(arguments: list[str]) -> bool:
    """Tell whether a person is asking about `hook`.

    A host gives no terminal, and must get exit code 0 even for a call that makes no sense.
    """
    is_typed = len(arguments) < 2 and os.isatty(0) and os.isatty(1)
    return is_typed or "--help" in arguments or "-h" in arguments


if __name__ == "__main__":
    main()
