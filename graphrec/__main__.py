"""The `graphrec` program, and `python -m graphrec`."""

import gc
import io
import sys


def run() -> None:
    # Full collections, among the imports and at the exit, would take a fifth of a short command.
    # Young ones stay as frequent, since the driver leaves each query's parameters in a cycle.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    from graphrec.cli import main

    if isinstance(sys.stdout, io.TextIOWrapper):  # spell out what the locale's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="graphrec")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
