"""The ratings from which trust is computed, held for those users whom updates have needed."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import NO_KEYS, Csr, Ints, empty_csr, index_of, renewed_keys, spliced
from graphrec.model.specs import HISTORY
from graphrec.model.tables import Table


class RatingsCache(NamedTuple):
    """It holds every rater of the `covered` items, as at `revision`. A change makes a new one.

    Of those that are `hubs` it holds only the first, by key, who are all that anyone meets.
    """

    user_keys: Ints
    ratings: Csr
    history: Table
    covered: Ints
    hubs: Ints
    revision: int

    @classmethod
    def empty(cls, revision: int) -> RatingsCache:
        return cls(NO_KEYS, empty_csr(0), HISTORY.empty(0), NO_KEYS, NO_KEYS, revision)

    def lacks(self, keys: Ints) -> Ints:
        return np.unique(keys[index_of(self.user_keys, keys) < 0])

    def renewed(self, gone: Ints, fresh: Ints, ratings: Csr, history: Table) -> RatingsCache:
        """`fresh` are sorted keys, and have a row each."""
        keys, picks = renewed_keys(self.user_keys, gone, fresh)
        places = np.flatnonzero(picks < 0)
        return self._replace(
            user_keys=keys,
            ratings=Csr(*spliced(self.ratings, ratings.spread(places, len(keys)), picks)),
            history=self.history.spliced(history.spread(places, len(keys)), picks),
        )
