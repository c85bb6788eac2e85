"""The ratings from which trust is computed, held for those users whom updates have needed."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import NO_KEYS, Ints, Rows, empty_rows, positions, renewed_keys, spliced


class Ledger(NamedTuple):
    """It holds every rater of the `covered` items, as at `revision`. A change makes a new one.

    Of those that are `crowded` it holds only the first, by key, who are all that anyone meets.
    """

    user_keys: Ints
    ratings: Rows
    votes: Rows
    covered: Ints
    crowded: Ints
    revision: int

    @classmethod
    def empty(cls, revision: int) -> "Ledger":
        return cls(NO_KEYS, empty_rows(0), empty_rows(0), NO_KEYS, NO_KEYS, revision)

    def lacks(self, keys: Ints) -> Ints:
        return np.unique(keys[positions(self.user_keys, keys) < 0])

    def renewed(self, gone: Ints, fresh: Ints, ratings: Rows, votes: Rows) -> "Ledger":
        """`fresh` are sorted keys, and have a row each."""
        keys, picks = renewed_keys(self.user_keys, gone, fresh)
        places = np.flatnonzero(picks < 0)
        return self._replace(
            user_keys=keys,
            ratings=Rows(*spliced(self.ratings, ratings.spread(places, len(keys)), picks)),
            votes=Rows(*spliced(self.votes, votes.spread(places, len(keys)), picks)),
        )
