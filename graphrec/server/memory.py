"""How much memory a server may use."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import psutil

from graphrec.errors import InputError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Memory(NamedTuple):
    """Ceilings, written as Java and Neo4j read them: `512m`, `4g`."""

    heap: str
    page_cache: str


def memory_limits() -> Memory:
    """A quarter of the machine in all, leaving room for the build and for other homes."""
    megabytes = _machine_bytes() // 2**20
    heap = min(max(megabytes // 6, 512), 31 * 1024)  # above that, Java's pointers double in size
    page_cache = max(megabytes // 12, 128)
    return Memory(_size("GRAPHREC_HEAP", heap), _size("GRAPHREC_PAGE_CACHE", page_cache))


def _machine_bytes() -> int:
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        try:
            limits.append(int(Path(path).read_text()))
        except OSError, ValueError:  # no container, or no limit
            continue
    return min(limits)


def _size(variable: str, default_megabytes: int) -> str:
    size = os.environ.get(variable) or f"{default_megabytes}m"
    if not re.fullmatch("[1-9][0-9]*[mgMG]", size):
        raise InputError(f"{variable} is {size!r}, which is not a size. Write it as 512m or 4g.")
    return size
