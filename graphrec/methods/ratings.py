"""How `hybrid` predicts ratings."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.core.sparse import Floats, Ints, from_dense
from graphrec.core.workers import Workers
from graphrec.engine.bpmf import leading_traits, sample_factors
from graphrec.methods import parts
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.settings import Settings


def fit(facts: Facts, model: Model, settings: Settings, workers: Workers) -> Model:
    """Users are also known by what they chose to rate and whom they follow; items by who rated
    them and by their concepts.
    """
    given, item_count, seed = facts.given, len(facts.item_keys), settings.seed
    if not parts.rating_rows(given):
        return model
    chose = given.pattern(item_count)
    concepts = facts.item_concepts.to_scipy(len(facts.concepts.names))
    weights = facts.follows.data * settings.trust
    totals = np.bincount(facts.follows.row_ids, facts.follows.data)[facts.follows.row_ids]
    follows = facts.follows.with_data(weights / (totals + facts.follows.data.max(initial=0)))
    with threadpool_limits(1):
        of_users = [leading_traits(chose, seed), _activity(given.lengths)]
        of_items = [leading_traits(chose.T.tocsr(), seed), leading_traits(concepts, seed)]
        of_items.append(_activity(np.bincount(given.indices, minlength=item_count)))
        users, items = sample_factors(
            given.without_nan(),
            (np.hstack(of_users), np.hstack(of_items)),
            follows.where(weights > 0).to_scipy(given.n_rows),
            seed,
            workers,
        )
    overview = model.overview._replace(extras={**model.overview.extras, "rating_factors": items})
    return replace(
        model, overview=overview, user_rows={"ratings": given, "factors": from_dense(users)}
    )


def _activity(counts: Ints) -> Floats:
    logs = np.log1p(counts)[:, None]
    return np.asarray((logs - logs.mean()) / (logs.std() or 1))


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    return parts.factor_products(model, users, items)
