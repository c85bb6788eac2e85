"""Ctrl-C waits for the end of a call into numba.

numba runs Python code while it converts a kernel's result, and does not check whether that raised.
A `KeyboardInterrupt` there would crash the process.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from signal import SIGINT, SIGTERM, getsignal, signal
from threading import get_ident, main_thread
from typing import Any

_is_holding = False


@contextmanager
def handlers_never_raise() -> Iterator[None]:
    """For a main thread whose handlers only take note, as a server's do. Nothing is held back."""
    global _is_holding
    _is_holding = True
    try:
        yield
    finally:
        _is_holding = False


def uninterrupted[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Hold SIGINT and SIGTERM back until `function` has returned.

    Swapping their handlers takes some microseconds. Only the outermost call does it, so wrap a
    short call that runs several kernels, but none that may wait for the server.
    """

    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        global _is_holding
        if _is_holding or get_ident() != main_thread().ident:  # which alone runs handlers
            return function(*arguments, **keywords)
        handlers, arrived = {}, dict[int, Any]()
        try:
            for number in (SIGINT, SIGTERM):
                if callable(handler := getsignal(number)):
                    handlers[int(number)] = handler
                    signal(number, arrived.__setitem__)
            _is_holding = True
            return function(*arguments, **keywords)
        finally:
            _is_holding = False
            for held in reversed(handlers):
                signal(held, handlers[held])
            for held, frame in arrived.items():
                handlers[held](held, frame)

    return call
