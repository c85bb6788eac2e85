"""How often one item follows another in users' events."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, pair_keys, run_starts
from graphrec.engine.kernel import kernel, roughly_largest

# A later basket counts if it begins within this many events, and only so many of its items do.
WINDOW, WIDEST = 20, 200


class Sequences(NamedTuple):
    """All events, by user and then in time order.

    Attributes:
        items: Each event's.
        basket_stops: Where each event's basket ends.
        basket_sizes: How many events that basket has.
        user_stops: Where its user's events end.
        events_of_items: Item by event.
    """

    items: Ints
    basket_stops: Ints
    basket_sizes: Ints
    user_stops: Ints
    events_of_items: Csr

    @classmethod
    def of(cls, users: Ints, items: Ints, times: Ints, n_items: int) -> Sequences:
        """A user's events at one time are a basket."""
        order = np.lexsort((items, pair_keys(users, times - times.min(initial=0))))
        baskets, of_users = run_starts(users[order], times[order]), run_starts(users[order])
        baskets, of_users = baskets.astype(np.int32), of_users.astype(np.int32)
        sizes, items = np.diff(baskets), items[order].astype(np.int32, copy=False)
        del order
        events_of_items = csr_from(items, np.arange(len(items), dtype=np.int32), 1, n_items)
        return cls(
            items,
            np.repeat(baskets[1:], sizes),
            np.repeat(sizes, sizes),
            np.repeat(of_users[1:], np.diff(of_users)),
            events_of_items,
        )


@kernel
def following_items(
    sequences: Sequences, factors: Floats, count: int, first: int, stop: int
) -> Csr:
    """For some items, the `count` others that follow them most, each times its factor.

    An item that comes d baskets later counts 1 / d, and less in or after a large basket.
    """
    items, basket_stops, sizes, user_stops, events = sequences
    sums, met = np.zeros(len(factors), np.float32), np.empty(len(factors) + 1, np.int32)
    indptr = np.zeros(stop - first + 1, np.int64)
    indices = np.empty((stop - first) * count, np.int32)
    data = np.empty(len(indices), np.float32)
    for item in range(first, stop):
        n_met = 0
        for event in events.indices[events.indptr[item] : events.indptr[item + 1]]:
            basket, distance = basket_stops[event], 1
            while basket < min(user_stops[event], basket_stops[event] + WINDOW):
                weight = 1 / (distance * np.sqrt(sizes[event] * sizes[basket]))
                for later in range(basket, min(basket_stops[basket], basket + WIDEST)):
                    other = np.uint32(items[later])
                    met[n_met] = other
                    n_met += sums[other] == 0
                    sums[other] += weight
                basket = basket_stops[basket]
                distance += 1
        values = np.empty(n_met, np.float32)
        for slot in range(n_met):
            values[slot] = sums[met[slot]] * factors[met[slot]] * (met[slot] != item)
            sums[met[slot]] = 0
        size = indptr[item - first]
        for slot in roughly_largest(values, count):
            indices[size], data[size] = met[slot], values[slot]
            size += 1
        indptr[item - first + 1] = size
    return Csr(indptr, indices[: indptr[-1]].copy(), data[: indptr[-1]].copy())
