"""Arrays that a thread's requests share, since filling them takes time in line with the shop."""

import threading

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.engine.ranking import Tally, new_tally


class _Scratch(threading.local):
    """Kernels leave it as they found it."""

    _places: Ints = np.empty(0, np.int32)
    _tally: Tally | None = None

    def places(self, user_count: int) -> Ints:
        if len(self._places) < user_count:
            self._places = np.full(user_count, -1, np.int32)
        return self._places[:user_count]

    def tally(self, item_count: int) -> Tally:
        if self._tally is None or len(self._tally.scores) < item_count:
            self._tally = new_tally(item_count)
        return self._tally


scratch = _Scratch()
