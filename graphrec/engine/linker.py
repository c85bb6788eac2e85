"""A whole catalogue's candidate links, a block of items at a time.

With their features they are four times the size of the links, so a large catalogue's are found
again for each pass over them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphrec.core.sparse import Floats, Ints, Mask
from graphrec.core.workers import Workers
from graphrec.engine.link_candidates import CandidatePairs, KnnGraphs, find_candidates

# So many candidates take about 250 MB.
MOST_KEPT = 8_000_000


@dataclass(frozen=True)
class Linker:
    """Each item has up to `count` candidates. `boost` is its factor in the guess."""

    graphs: KnnGraphs
    boost: Floats
    count: int
    kept: list[CandidatePairs] | None = None

    @property
    def block_size(self) -> int:
        """Each block has scratch for all items, so the number of blocks must not grow."""
        return max(256, len(self.boost) // 100)

    def for_several_passes(self, workers: Workers) -> Linker:
        if len(self.boost) * self.count > MOST_KEPT:
            return self
        return replace(self, kept=list(self.over_blocks("Linking items", self.block, workers)))

    def over_blocks[Result](
        self, description: str, work: Callable[[int, int], Result], workers: Workers
    ) -> Iterator[Result]:
        workers = workers.here if self.kept else workers
        return workers.stream_blocks(description, work, len(self.boost), self.block_size)

    def block(self, first: int, stop: int) -> CandidatePairs:
        if self.kept:
            return self.kept[first // self.block_size]
        return find_candidates(self.graphs, self.boost, self.count, np.arange(first, stop))

    def some(self, first: int, stop: int, is_wanted: Mask) -> tuple[Ints, CandidatePairs]:
        """A block's wanted items and their candidates, with the others' if those are at hand."""
        if self.kept:
            return np.arange(first, stop), self.block(first, stop)
        items = first + np.flatnonzero(is_wanted[first:stop])
        return items, find_candidates(self.graphs, self.boost, self.count, items)
