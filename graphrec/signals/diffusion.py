"""For large graphs without dates, where EASE's block reaches few of the items."""

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.engine.diffusion import diffuse
from graphrec.engine.ease import MOST_ITEMS
from graphrec.model.facts import Facts
from graphrec.model.history import WEIGHTINGS, weightings_of
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.signals.base import Fit, Signal
from graphrec.signals.item_rows import ItemRows

# Its time grows with the square of the items. With fewer items a user, the graph has no shape.
LARGEST_CATALOGUE, LEAST_ITEMS_A_USER = 60_000, 15
SAMPLED_USERS = 500


class Diffusion(ItemRows):
    """It outweighs the fitted signals together. Without dates, held-out items lie among a
    user's others, and favour sharper links than what the user takes later does.
    """

    name = "diffusion"
    table = TableSpec("diffusion", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
    start = 1.5
    is_fitted = False

    @classmethod
    def for_shop(cls, facts: Facts) -> type[Signal] | None:
        sizes = facts.given.lengths
        is_large = MOST_ITEMS < len(facts.item_keys) <= LARGEST_CATALOGUE
        is_dense = sizes[sizes > 0].mean() >= LEAST_ITEMS_A_USER
        return cls if is_large and is_dense and not facts.is_ordered else None

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        return dict.fromkeys(WEIGHTINGS, 0.0) | {"all": cls.start}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        """Scaled so that a list's best score is about 1."""
        settings = data.settings
        links = diffuse(
            data.likings, data.n_items, settings.links * 3 // 2, settings.seed, data.workers
        )
        sample = data.history.take(np.arange(min(SAMPLED_USERS, data.history.n_rows)))
        asked = sample.csr().with_data(weightings_of(sample)[:, WEIGHTINGS.index("all")])
        scores = asked.to_scipy(data.n_items) @ links.to_scipy(data.n_items)
        scores -= scores * asked.pattern(data.n_items)
        best = max(float(scores.max(axis=1).mean()), 1e-9)
        return Fit({cls.table: cls.table.from_csr(links.with_data(links.data / best))})

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [(self.name, "People like those who have “{}” have this too.")] * len(entries)
