"""Transaction logs that a full disk has left in a state that Neo4j cannot recover from.

A write that runs out of space stops at the end of a block, and is never acknowledged. If the server
is then stopped once there is room, it writes those same bytes again. It recovers from a log that
breaks off, but not from one that goes on like that.
"""

import os
from pathlib import Path

BLOCK = 512
# A sound log ends in a time and a checksum, so it never ends in the same 16 bytes twice.
# Neo4j writes at most 4 MiB at once.
SHORTEST, LONGEST = 16, 2**22


def mend_logs(transactions: Path) -> None:
    """The server must be stopped."""
    for database in transactions.glob("*/"):
        for kind in ("neostore.transaction.db", "checkpoint"):
            logs = [log for log in database.glob(f"{kind}.*") if log.suffix[1:].isdecimal()]
            if logs:
                _drop_repeat(max(logs, key=lambda log: int(log.suffix[1:])))


def _drop_repeat(log: Path) -> None:
    size = log.stat().st_size
    with log.open("rb") as file:
        file.seek(max(size - 2 * LONGEST, 0))
        tail = file.read()
    # The longest repeat comes first, as data that repeats itself has shorter ones too.
    for length in reversed(range(size % BLOCK, len(tail) // 2 + 1, BLOCK)):
        if length >= SHORTEST and tail.endswith(memoryview(tail)[-length:], 0, -length):
            os.truncate(log, size - length)
            return
