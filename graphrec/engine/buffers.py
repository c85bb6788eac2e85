"""Arrays that a thread's requests share, since filling them takes time in line with the shop."""

import threading

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.engine.ranking import Accumulator, new_accumulator


class _Buffers(threading.local):
    """Kernels leave each as they found it."""

    user_slots: Ints = np.empty(0, np.int32)
    accumulator = new_accumulator(0)


_buffers = _Buffers()


def user_slots(n_users: int) -> Ints:
    """A -1 for each user."""
    if len(_buffers.user_slots) < n_users:
        _buffers.user_slots = np.full(n_users, -1, np.int32)
    return _buffers.user_slots[:n_users]


def accumulator(n_items: int) -> Accumulator:
    if len(_buffers.accumulator.sums) < n_items:
        _buffers.accumulator = new_accumulator(n_items)
    return _buffers.accumulator
