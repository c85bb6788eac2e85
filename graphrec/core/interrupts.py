"""Ctrl-C waits for the end of a call into numba.

numba runs Python code while it converts a kernel's result, and does not check whether that raised.
A `KeyboardInterrupt` there would crash the process.
"""

# The public module wraps these in conversions to enums, which take 8 to 16 microseconds for each
# kernel and so add a tenth to the time of a list. Hence the upper bound on Python's version.
from _signal import SIGINT, SIGTERM, getsignal, signal  # type: ignore[import-not-found]
from collections.abc import Callable
from threading import get_ident, main_thread
from typing import Any


def uninterrupted(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        if get_ident() != main_thread().ident:  # which alone runs handlers
            return function(*arguments, **keywords)
        handlers, arrived = {}, dict[int, object]()
        try:
            for number in (SIGINT, SIGTERM):
                if callable(handler := getsignal(number)):
                    handlers[number] = handler
                    signal(number, arrived.__setitem__)
            return function(*arguments, **keywords)
        finally:
            for number in reversed(handlers):
                signal(number, handlers[number])
            for number, frame in arrived.items():
                handlers[number](number, frame)

    return call
