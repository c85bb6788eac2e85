"""When each worker last acknowledged a change, so that the others know when they are behind."""

import time
from collections.abc import Iterable
from multiprocessing.sharedctypes import RawArray
from zlib import crc32

# Users share so many slots, by a hash. Two in one slot only cause a needless wait.
SLOTS = 2**16
_FOR_EVERYONE = SLOTS


class Acknowledged:
    """Times are those of `time.monotonic`, which a machine's processes have in common.

    In each slot, a worker writes only its own entry, and only from its event loop: so no lock.
    """

    def __init__(self, workers: int) -> None:
        self._workers, self._own = workers, 0
        self._times = RawArray("d", (SLOTS + 1) * workers)

    def belong_to(self, worker: int) -> None:
        self._own = worker

    def note(self, user_ids: Iterable[str] | None) -> None:
        """Between a commit and its answer. None is for a change that bears on everyone's lists."""
        now = time.monotonic()
        for slot in [_FOR_EVERYONE] if user_ids is None else map(_slot, user_ids):
            self._times[slot * self._workers + self._own] = now

    def latest(self, user_id: str | None) -> float:
        """Of the other workers' changes, the last that this user's list must know."""
        found = self._latest_in(_FOR_EVERYONE)
        return found if user_id is None else max(found, self._latest_in(_slot(user_id)))

    def _latest_in(self, slot: int) -> float:
        times: list[float] = self._times[slot * self._workers : (slot + 1) * self._workers]
        times[self._own] = 0
        return max(times)


def _slot(user_id: str) -> int:
    return crc32(user_id.strip().encode(errors="surrogatepass")) % SLOTS
