"""The most bought items; recently, where there are dates."""

import numpy as np

from graphrec.core.sparse import Floats, Ints, empty_csr
from graphrec.core.workers import Workers
from graphrec.engine.als import fit_biases
from graphrec.engine.trust.graph import no_edges
from graphrec.methods.base import Fitted, GraphExtras, Method, popularity_table
from graphrec.model.facts import DAY, Facts
from graphrec.model.model import Blend, ItemIndex, Model
from graphrec.model.outliers import usual_span
from graphrec.model.specs import HISTORY, POPULARITY, RATINGS
from graphrec.model.weighting import TimeDecay
from graphrec.settings import Settings

# Unless a half-life is set, the span of the dates is this many of them.
HALF_LIVES = 10


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    """A model with no signals, whose lists are all filled from popularity."""
    shop, user_keys = facts.without_bots, facts.without_guests.user_keys
    half_life = settings.half_life_days
    if half_life is None and not np.isnan(shop.pairs.at).all():
        first, last = usual_span(shop.pairs.at, shop.pairs.users)
        half_life = (last - first) / DAY / HALF_LIVES or None
    weights = TimeDecay.of(shop, half_life).of_pairs(shop)
    purchases = shop.given.with_data(weights * (shop.pair_weights > 0))
    n_users, n_items = len(user_keys), len(facts.item_keys)
    tables = {POPULARITY: popularity_table(purchases, n_items), HISTORY: HISTORY.empty(n_users)}
    model = Model(ItemIndex(facts.item_keys), user_keys, tables, no_edges(n_users), Blend())
    return Fitted(model, lambda: GraphExtras([], empty_csr(n_users), empty_csr(n_items)))


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The same for everyone: the item's damped mean."""
    biases = fit_biases(model.table(RATINGS).csr().without_nan(), len(model.items))
    return biases.mean + biases.of_items[items]


POPULAR = Method(
    fit,
    predict,
    {"search": "direct", "trust": False},
    {"half_life_days": (7, 30, 90, 365)},
    uses_guests=True,
)
