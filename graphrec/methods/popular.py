"""The most bought items; recently, where there are dates."""

import numpy as np

from graphrec.core.sparse import Floats, Ints, empty_csr
from graphrec.core.workers import Workers
from graphrec.engine.als import fit_biases
from graphrec.engine.trust.graph import no_edges
from graphrec.methods import parts
from graphrec.model import weighting as votes
from graphrec.model.facts import DAY, Facts
from graphrec.model.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.model.outliers import usual_span
from graphrec.settings import Settings

# Unless a half-life is set, the span of the dates is this many of them.
HALF_LIVES = 10


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    """A model with no edges, whose lists are all filled from popularity."""
    given, user_count = facts.given, len(facts.user_keys)
    shop = facts.without_bots
    usual = 0.0
    if not np.isnan(shop.pairs.at).all():
        first, last = usual_span(shop.pairs.at, shop.pairs.users)
        usual = (last - first) / DAY / HALF_LIVES
    weights = votes.TimeDecay.of(shop, settings.half_life_days or usual or None).of_pairs(shop)
    purchases = shop.given.with_data(weights * (shop.pair_weights > 0))
    none = np.empty(0, np.int32)
    popularity = parts.popularity(purchases, len(facts.item_keys))
    overview = Overview(facts.item_keys, popularity, none, np.empty((0, 0), np.float32))
    graph, nothing = no_edges(user_count), empty_csr(user_count)
    model = Model(overview, facts.user_keys, graph, nothing, parts.rating_rows(given))
    return Fitted(model, lambda: Exhibits([], nothing, empty_csr(len(facts.item_keys))))


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The same for everyone: the item's damped mean."""
    given = model.user_rows["ratings"]
    biases = fit_biases(given.without_nan(), len(model.overview.item_keys))
    return biases.mean + biases.of_items[items]


POPULAR = Method(
    fit,
    predict,
    {"search": "direct", "trust": False},
    {"half_life_days": (7, 30, 90, 365)},
)
