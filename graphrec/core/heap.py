"""Memory that has been freed, handed back to the system."""

import ctypes
import sys


def release_freed() -> None:
    """glibc's `malloc` keeps the holes that mid-sized arrays leave, which large ones cannot use."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
