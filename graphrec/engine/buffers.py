"""Arrays that a thread's requests share, since filling them takes time in line with the shop."""

import threading

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.engine.ranking import Accumulator, new_accumulator


class _Buffers(threading.local):
    """Kernels leave each as they found it."""

    slots: Ints = np.empty(0, np.int32)
    accumulator = new_accumulator(0)


_buffers = _Buffers()


def slots(size: int) -> Ints:
    """A -1 for each user, or for each item."""
    if len(_buffers.slots) < size:
        _buffers.slots = np.full(size, -1, np.int32)
    return _buffers.slots[:size]


def accumulator(n_items: int) -> Accumulator:
    if len(_buffers.accumulator.sums) != n_items:
        _buffers.accumulator = new_accumulator(n_items)
    return _buffers.accumulator
