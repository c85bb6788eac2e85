"""Links: the short paths from an item to those that its buyers may want, and their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Mask, Rows, empty_rows, stack
from graphrec.engine.kernel import kernel, roughly_largest
from graphrec.engine.nearest import cosines

# The kinds of link. The first four are paths, and are also the first features.
SIMILAR, TOGETHER, SIMILAR_THEN_TOGETHER, TOGETHER_THEN_SIMILAR, REGRESSION, AGAIN = range(6)
COSINE, GUESS, FEATURES = 4, 5, 6

# No step through customers starts at an item that fewer others have: it would tell on them.
LEAST_OTHERS = 3
# An item is similar to this many. A path of two steps takes each from this many of the best.
NEAREST, BREADTH = 40, 30
# The guess by which candidates are chosen, and which stands where there is little to learn from.
GUESS_WEIGHTS, GUESS_POPULARITY = (1.0, 0.5, 0.75, 0.75), 0.4


class Links(NamedTuple):
    """Item by item, with a kind for each entry. Two items may be linked in two ways."""

    rows: Rows
    kinds: Ints

    def take(self, items: Ints) -> "Links":
        starts, entries = self.rows.entries_of(items)
        return Links(
            Rows(starts, self.rows.columns[entries], self.rows.values[entries]), self.kinds[entries]
        )

    def where(self, kept: Mask) -> "Links":
        return Links(self.rows.where(kept), self.kinds[kept])


class Steps(NamedTuple):
    """What paths are made of. `similar` and `together` are item by item, best first."""

    similar: Rows
    together: Rows
    vectors: Rows


class Candidates(NamedTuple):
    """Some items' links. Their values are still the guess; `features` has a column for each."""

    links: Links
    features: Floats


def stack_links(parts: Sequence[Links]) -> Links:
    return Links(stack([part.rows for part in parts]), np.concatenate([p.kinds for p in parts]))


def side_by_side(parts: Sequence[Links]) -> Links:
    """Each item's links of all the parts, in one row."""
    if len(parts) == 1:
        return parts[0]
    rows = np.arange(len(parts) * parts[0].rows.height).reshape(len(parts), -1).T.ravel()
    joined = stack_links(parts).take(rows)
    return joined._replace(
        rows=joined.rows._replace(starts=joined.rows.starts[:: len(parts)].copy())
    )


def no_links() -> Links:
    return Links(empty_rows(0), np.empty(0, np.int8))


def degrees_of(nearest: Rows) -> Floats:
    """Two rows: each item's sum of cubed cosines outward, and inward."""
    ends = nearest.owners, nearest.columns
    return np.array([np.bincount(end, nearest.values**3, nearest.height) for end in ends])


def sharpened(nearest: Rows, degrees: Floats) -> Rows:
    """Cosines cubed, and divided by both ends' degrees, so that no item is near to everything."""
    both = degrees[0, nearest.owners] * degrees[1, nearest.columns]
    scaled = nearest.with_values(nearest.values**3 / np.sqrt(both + 1e-12))
    return scaled.where(scaled.values > 1e-9)


def appeal_of(buyers: Floats) -> Floats:
    return np.asarray((buyers + 1) ** np.float32(GUESS_POPULARITY))


@kernel
def find_candidates(steps: Steps, appeal: Floats, count: int, items: Ints) -> Candidates:
    """`appeal` is each item's factor in the guess."""
    sums, seen = np.zeros((len(appeal), 4), np.float32), np.zeros(len(appeal), np.bool_)
    met = np.empty(len(appeal) + 1, np.int32)
    own = np.zeros(steps.vectors.columns.max() + 1 if len(steps.vectors.columns) else 0, np.float32)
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
            for entry in range(one.starts[item], one.starts[item + 1]):
                via, lead = np.uint32(one.columns[entry]), one.values[entry]
                met[found] = via
                found += not seen[via]
                seen[via] = True
                sums[via, kind] = lead
                if entry - one.starts[item] < BREADTH:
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
            guesses[slot] = guess * appeal[other] * (other != item)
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
    rows = Rows(starts, columns[:size], features[GUESS, :size].copy())
    return Candidates(Links(rows, kinds[:size]), features[:, :size])
