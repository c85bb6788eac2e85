"""Transaction logs that a full disk has left in a state that Neo4j cannot recover from.

A write that runs out of space stops at the end of a block, and is never acknowledged. If the server
is then stopped once there is room, it writes those same bytes again. It recovers from a log that
breaks off, but not from one that goes on like that.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from graphrec.server.jars import locked_jars

# The release in which this was seen. Another may write its logs in another way.
NEO4J_VERSION = "5.26.30"
BLOCK = 512
# A sound log ends in a time and a checksum, so it never ends in the same 16 bytes twice.
# Neo4j writes at most 4 MiB at once.
SHORTEST, LONGEST = 16, 2**22


def repair_logs(transactions: Path, keep_in: Path) -> list[Path]:
    """Only after a failed start, with the server stopped. Returns the files of the bytes cut."""
    if not any(jar.name == f"neo4j-{NEO4J_VERSION}.jar" for jar in locked_jars()):
        return []
    kept = []
    for log in _latest_logs(transactions):
        if length := _repeat_length(log):
            kept.append(_cut(log, length, keep_in))
    return kept


def _latest_logs(transactions: Path) -> Iterator[Path]:
    for database in transactions.glob("*/"):
        for kind in ("neostore.transaction.db", "checkpoint"):
            logs = [log for log in database.glob(f"{kind}.*") if log.suffix[1:].isdecimal()]
            if logs:
                yield max(logs, key=lambda log: int(log.suffix[1:]))


def _repeat_length(log: Path) -> int:
    tail = _tail(log, 2 * LONGEST)
    # The longest repeat comes first, as data that repeats itself has shorter ones too.
    for length in reversed(range(log.stat().st_size % BLOCK, len(tail) // 2 + 1, BLOCK)):
        if length >= SHORTEST and tail.endswith(memoryview(tail)[-length:], 0, -length):
            return length
    return 0


def _cut(log: Path, length: int, keep_in: Path) -> Path:
    """Appending the file that is returned gives the log back as it was."""
    end = log.stat().st_size - length
    kept = keep_in / f"{log.parent.name}-{log.name}-from-{end}"
    keep_in.mkdir(exist_ok=True)
    with kept.open("wb") as file:
        file.write(_tail(log, length))
        file.flush()
        os.fsync(file.fileno())
    os.truncate(log, end)
    return kept


def _tail(log: Path, length: int) -> bytes:
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - length, 0))
        return file.read()
