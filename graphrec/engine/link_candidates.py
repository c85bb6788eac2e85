"""Links: the short paths from an item to those that its buyers may want, and their features."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.engine.item_knn import cosines
from graphrec.engine.kernel import highest, kernel, roughly_largest, wide

# The kinds of link, which are also the first features.
SIMILAR, TOGETHER, SIMILAR_THEN_TOGETHER, TOGETHER_THEN_SIMILAR = range(4)
COSINE, GUESS, FEATURES = 4, 5, 6

# An item is similar to this many. A path of two steps takes each from this many of the best.
NEAREST, BREADTH = 40, 30
# The guess by which candidates are chosen, and which stands where there is little to learn from.
GUESS_WEIGHTS, GUESS_POPULARITY = (1.0, 0.5, 0.75, 0.75), 0.4


class KnnGraphs(NamedTuple):
    """What paths are made of. `similar` and `together` are item by item, best first."""

    similar: Csr
    together: Csr
    vectors: Csr


class CandidatePairs(NamedTuple):
    """Some items' links, whose values are still the guess. Each has a kind, and a column of
    `features`.
    """

    links: Csr
    kinds: Ints
    features: Floats


def degrees_of(nearest: Csr) -> Floats:
    """Two rows: each item's sum of cubed cosines outward, and inward."""
    ends = nearest.row_ids, nearest.indices
    return np.array([np.bincount(end, nearest.data**3, nearest.n_rows) for end in ends])


def sharpened(nearest: Csr, degrees: Floats) -> Csr:
    """Cosines cubed, and divided by both ends' degrees, so that no item is near to everything."""
    both = degrees[0, nearest.row_ids] * degrees[1, nearest.indices]
    scaled = nearest.with_data(nearest.data**3 / np.sqrt(both + 1e-12))
    return scaled.where(scaled.data > 1e-9)


def popularity_boost(buyers: Floats) -> Floats:
    return np.asarray((buyers + 1) ** np.float32(GUESS_POPULARITY))


@kernel
def find_candidates(steps: KnnGraphs, boost: Floats, count: int, items: Ints) -> CandidatePairs:
    """`boost` is each item's factor in the guess."""
    sums, seen = np.zeros((len(boost), 4), np.float32), np.zeros(len(boost), np.bool_)
    met = np.empty(len(boost) + 1, np.int32)
    own = np.zeros(highest(steps.vectors.indices, wide(-1)) + 1, np.float32)
    room = len(items) * count
    starts, columns = np.zeros(len(items) + 1, np.int64), np.empty(room, np.int32)
    features, kinds = np.empty((FEATURES, room), np.float32), np.empty(room, np.int8)
    size = 0
    for row, item in enumerate(items):
        found = 0
        for kind in (SIMILAR, TOGETHER):
            one = steps.similar if kind == SIMILAR else steps.together
            two_starts, two_columns, two_values = (
                steps.together if kind == SIMILAR else steps.similar
            )
            for entry in range(one.indptr[item], one.indptr[item + 1]):
                via, lead = np.uint32(one.indices[entry]), one.data[entry]
                met[found] = via
                found += not seen[via]
                seen[via] = True
                sums[via, kind] = lead
                if entry - one.indptr[item] < BREADTH:
                    low = two_starts[via]
                    for second in range(
                        np.uint64(low), np.uint64(min(two_starts[via + 1], low + BREADTH))
                    ):
                        other = np.uint32(two_columns[second])
                        met[found] = other
                        found += not seen[other]
                        seen[other] = True
                        sums[other, np.uint32(kind + 2)] += lead * two_values[second]
        guesses = np.empty(found, np.float32)
        for slot in range(found):
            other, guess = np.uint32(met[slot]), 0.0
            for kind in range(4):
                guess += GUESS_WEIGHTS[kind] * sums[other, kind]
            guesses[slot] = guess * boost[other] * (other != item)
        best = roughly_largest(guesses, count)
        near = cosines(steps.vectors, item, met[best], own)
        for place, slot in enumerate(best):
            other = np.uint32(met[slot])
            columns[size], features[COSINE, size], features[GUESS, size] = (
                other,
                near[place],
                guesses[slot],
            )
            for kind in range(4):
                features[kind, size] = sums[other, kind]
            # A link is named for its single step where it has one, and else for its stronger path.
            if sums[other, SIMILAR] > 0 or sums[other, TOGETHER] > 0:
                kinds[size] = sums[other, TOGETHER] * GUESS_WEIGHTS[TOGETHER] > sums[other, SIMILAR]
            else:
                kinds[size] = 2 + (sums[other, 3] > sums[other, 2])
            size += 1
        for slot in range(found):
            other = np.uint32(met[slot])
            seen[other] = False
            for kind in range(4):
                sums[other, kind] = 0
        starts[row + 1] = size
    rows = Csr(starts, columns[:size], features[GUESS, :size].copy())
    return CandidatePairs(rows, kinds[:size], features[:, :size])
