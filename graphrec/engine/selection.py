"""The best items by their scores, under a list's rules.

Items are taken best first, and one that would break a rule is passed over. So a list is the best
of all that may be offered, and a longer list begins with the shorter one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask, empty_csr
from graphrec.engine.kernel import kernel, replace_least, wide
from graphrec.engine.ranking import (
    NO_SUMS,
    Accumulator,
    ItemWeights,
    RowSums,
    add_sums,
    clear,
    score_of,
)

# Kernels take this many sums, since each other number would be compiled again.
MOST_SUMS = 8
NO_ITEMS = np.empty(0, np.int32)
NO_CAPS = empty_csr(0)

# An item's sort key has its score's bits, and below them its place among the best-sellers. That
# of an item for another audience is negative, so that it comes only when nothing else is left.
_BITS, _LOW, _LAST = 31, 2**31 - 1, 2**62
# Marks: of a group that the list has, of a group that the user has, and of the user's own item.
_LISTED, _OWN_GROUP, _OWN_ITEM = 1, 2, 4


class Candidates(NamedTuple):
    """What may be offered, and under which rules. An empty array is no rule.

    Attributes:
        allowed: For each item.
        order: All items, best-selling first.
        places: Each item's place in `order`.
        fills: Of `order`, at least the allowed items.
        factors: On each item's score.
        groups: A list holds one item of each.
        own_group_gap: Other items of the user's own groups get one rank in so many, or none for 0.
        audiences: Each item's, as bits. It is offered to those whose history has one of them.
        open_audience: The bit that counts for a history that has none.
        cap_indptr: With `cap_values`, each item's values.
        cap_limits: For each value, how many of a list may have it.
    """

    allowed: Mask
    order: Ints
    places: Ints
    fills: Ints
    factors: Floats = np.empty(0, np.float32)
    groups: Ints = NO_ITEMS
    own_group_gap: int = 0
    audiences: Ints = np.empty(0, np.int8)
    open_audience: int = 0
    cap_indptr: Ints = NO_CAPS.indptr
    cap_values: Ints = NO_ITEMS
    cap_limits: Ints = NO_ITEMS

    @classmethod
    def of(cls, allowed: Mask, popularity: Floats) -> Candidates:
        order = np.argsort(-popularity, kind="stable").astype(np.int32)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return cls(allowed, order, places, order[allowed[order]])

    def narrowed(self, passes: Mask) -> Candidates:
        return self._replace(allowed=self.allowed & passes, fills=self.fills[passes[self.fills]])

    def without_default_rules(self) -> Candidates:
        return self._replace(groups=NO_ITEMS, audiences=self.audiences[:0])


class Lists(NamedTuple):
    """One row per query, padded with item -1.

    Attributes:
        scores: They descend, pins aside: an item that a rule has held back takes the score above.
        personal: False where only popularity speaks.
        is_last_resort: Whether it is there only because nothing else was left.
    """

    items: Ints
    scores: Floats
    personal: Mask
    is_last_resort: Mask


_PADDING = (tuple(NO_SUMS),) * MOST_SUMS


def top_n(
    sums: Sequence[RowSums],
    weights: ItemWeights,
    candidates: Candidates,
    rows: tuple[Csr, Csr],
    pinned: Ints,
    accumulator: Accumulator,
) -> Lists:
    """Each query's best candidates.

    Args:
        rows: For each query, the items that it may not be offered, and those of its history.
        pinned: For each rank, an item that takes it whatever the rules, or -1.
    """
    # numba takes plain tuples in a fraction of the time that it needs for named ones.
    parts = (*map(tuple, sums), *_PADDING[len(sums) :])
    hidden, had = rows[0][:2], rows[1][:2]
    return Lists(*_top_n(parts, weights[:], candidates[:], hidden, had, pinned, accumulator[:]))


@kernel
def _top_n(
    parts: tuple[Any, ...],
    item_weights: tuple[Any, ...],
    rules: tuple[Any, ...],
    hidden: tuple[Ints, Ints],
    had: tuple[Ints, Ints],
    pinned: Ints,
    scratch: tuple[Any, ...],
) -> tuple[Ints, Floats, Mask, Mask]:
    accumulator, weights = Accumulator(*scratch), ItemWeights(*item_weights)
    candidates, shape = Candidates(*rules), (len(hidden[0]) - 1, len(pinned))
    items, scores = np.full(shape, -1, np.int32), np.zeros(shape)
    personal, is_last_resort = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    sums = accumulator.sums
    for query in range(len(items)):
        for part in parts:
            if len(part[0]):  # a call would cost more than the test
                add_sums(accumulator, part, query)
        row = Lists(items[query], scores[query], personal[query], is_last_resort[query])
        pins = Lists(pinned, np.zeros(len(pinned)), np.zeros(len(pinned), np.bool_), row.personal)
        for rank, item in enumerate(pinned):
            if item >= 0:
                pins.scores[rank] = _score(item, sums, weights, candidates.factors)
                pins.personal[rank] = sums[item] > 0
        # NaN keeps an item out.
        left_out = hidden[1][hidden[0][query] : hidden[0][query + 1]]
        _set(sums, left_out, np.nan)
        _set(sums, pinned, np.nan)
        history = had[1][had[0][query] : had[0][query + 1]]
        wanted, count = _audiences_of(history, candidates), 2 * len(pinned)
        while count:
            keys = _best_keys(accumulator, weights, candidates, wanted, count)
            is_all = len(keys) < count
            is_full = _fill(keys, is_all, accumulator, candidates, history, pins, row)
            count = 0 if is_full or is_all else 8 * count
        _set(sums, left_out, 0.0)
        _set(sums, pinned, 0.0)
        clear(accumulator)
    return items, scores, personal, is_last_resort


@kernel
def _set(values: Floats, items: Ints, value: float) -> None:
    for item in items:
        if item >= 0:
            values[item] = value


@kernel
def _score(item: int, sums: Floats, weights: ItemWeights, factors: Floats) -> float:
    """An item that is newer than the model has none."""
    boost, prior = weights
    if item >= len(boost):
        return np.float32(0)  # type: ignore[return-value]
    score = score_of(sums[item], boost[item], prior[item])
    return score * factors[item] if len(factors) else score


@kernel
def _audiences_of(history: Ints, candidates: Candidates) -> int:
    """With no history at all, nothing is known, and all are wanted."""
    if not len(history) or not len(candidates.audiences):
        return -1
    wanted = 0
    for item in history:
        wanted |= candidates.audiences[item]
    return wanted or candidates.open_audience


@kernel
def _best_keys(
    accumulator: Accumulator, weights: ItemWeights, candidates: Candidates, wanted: int, count: int
) -> Ints:
    """Of the best `count` among the touched items and the best-sellers, in descending order."""
    sums, touched, items, size, _ = accumulator
    allowed, _, places, fills, factors = candidates[:5]
    audiences, (boost, prior) = candidates.audiences, weights
    least = np.int64(-_LAST - 1)
    heap, n_touched, n_fills = np.full(count, least), size[0], 0
    floor = np.float32(0)
    for place in range(n_touched + len(fills)):
        if n_fills == count:
            break
        is_fill = place >= n_touched
        item = np.uint32(fills[place - n_touched] if is_fill else items[place])
        # As in `_score`, whose call would cost more than all the rest.
        score: Any = np.float32(0)
        if item < len(boost):
            score = score_of(sums[item], boost[item], prior[item])
        if len(factors):
            score *= factors[item]
        if np.float32(score) < floor and not is_fill:  # as most are
            continue
        if np.isnan(sums[item]) or not allowed[item] or (is_fill and touched[item]):
            continue
        key = np.int64(np.float32(score).view(np.int32) & _LOW) << _BITS | _LOW - places[item]
        if wanted != -1 and audiences[item] and not audiences[item] & wanted:
            key -= _LAST
        n_fills += is_fill and key >= 0
        if key > heap[0]:
            replace_least(heap, count, key)
            floor = np.int32(max(heap[0], 0) >> _BITS).view(np.float32)
    for stop in range(count - 1, 0, -1):
        key, heap[stop] = heap[stop], heap[0]
        replace_least(heap, stop, key)
    while count and heap[count - 1] == least:
        count -= 1
    return heap[:count]


@kernel
def _fill(
    keys: Ints,
    is_all: bool,
    accumulator: Accumulator,
    candidates: Candidates,
    history: Ints,
    pins: Lists,
    row: Lists,
) -> bool:
    """Returns whether the keys sufficed. Unless they are all that there is, nothing gives way."""
    marks, groups, gap = accumulator.marks, candidates.groups, candidates.own_group_gap
    counts = np.zeros(len(candidates.cap_limits), np.int32)
    for item in history if len(groups) else history[:0]:
        marks[groups[item]] |= _OWN_GROUP
        marks[item] |= _OWN_ITEM
    for item in pins.items:
        if item >= 0:
            _take(item, candidates, marks, counts)
    waiting, first_waiting, n_waiting = np.empty(len(keys), np.int64), 0, 0
    size = position = n_own = wide(0)
    ceiling = np.inf
    while size < len(row.items):
        if pins.items[size] >= 0:
            _put_pin(pins, size, row, size)
            n_own += _is_own_variant(pins.items[size], groups, marks)
            size += 1
            continue
        is_due = gap > 0 and n_own < (size + 1) // gap
        has_run_out = keys[position] < 0 if position < len(keys) else is_all
        if first_waiting < n_waiting and (is_due or has_run_out):
            key, has_waited = waiting[first_waiting], True
            first_waiting += 1
        elif position < len(keys):
            key, has_waited = keys[position], False
            position += 1
        else:
            break
        item = candidates.order[_LOW - (key & _LOW)]
        is_own = _is_own_variant(item, groups, marks)
        if is_own and not (is_due or has_waited or (gap and key < 0)):
            waiting[n_waiting] = key
            n_waiting += gap > 0
        elif _has_room(item, candidates, marks, counts):
            _take(item, candidates, marks, counts)
            ceiling = min(ceiling, float(np.int32(key >> _BITS & _LOW).view(np.float32)))
            row.items[size], row.scores[size] = item, ceiling
            row.personal[size] = accumulator.sums[item] > 0
            row.is_last_resort[size] = key < 0 or (has_waited and not is_due)
            n_own += is_own
            size += 1
    is_full = size == len(row.items)
    for rank in range(size, len(row.items)):  # in a short list, pins move up
        row.items[rank] = -1
        if pins.items[rank] >= 0:
            _put_pin(pins, rank, row, size)
            size += 1
    for items in (history, row.items[:size]):
        for item in items if len(groups) else items[:0]:
            marks[item] = marks[groups[item]] = 0
    return is_full


@kernel
def _is_own_variant(item: int, groups: Ints, marks: Ints) -> bool:
    if not len(groups) or marks[item] & _OWN_ITEM:
        return False
    return bool(marks[groups[item]] & _OWN_GROUP)


@kernel
def _put_pin(pins: Lists, rank: int, row: Lists, place: int) -> None:
    row.items[place], row.scores[place] = pins.items[rank], pins.scores[rank]
    row.personal[place], row.is_last_resort[place] = pins.personal[rank], False


@kernel
def _has_room(item: int, candidates: Candidates, marks: Ints, counts: Ints) -> bool:
    if len(candidates.groups) and marks[candidates.groups[item]] & _LISTED:
        return False
    if len(counts):
        indptr = candidates.cap_indptr
        for value in candidates.cap_values[indptr[item] : indptr[item + 1]]:
            if counts[value] >= candidates.cap_limits[value]:
                return False
    return True


@kernel
def _take(item: int, candidates: Candidates, marks: Ints, counts: Ints) -> None:
    if len(candidates.groups):
        marks[candidates.groups[item]] |= _LISTED
    if len(counts):
        indptr = candidates.cap_indptr
        for value in candidates.cap_values[indptr[item] : indptr[item + 1]]:
            counts[value] += 1
