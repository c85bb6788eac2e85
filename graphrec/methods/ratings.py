"""How `hybrid` predicts ratings."""

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.core.sparse import Floats, Ints, from_dense
from graphrec.core.workers import Workers
from graphrec.engine.bpmf import leading_traits, sample_factors
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.model.specs import ITEM_FACTORS, USER_FACTORS
from graphrec.model.tables import Tables
from graphrec.settings import Settings


def fit(facts: Facts, settings: Settings, workers: Workers) -> Tables:
    """Users are also known by what they chose to rate and whom they follow; items by who rated
    them and by their concepts.
    """
    given, item_count, seed = facts.given, len(facts.item_keys), settings.seed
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
    return factor_tables(users, items)


def _activity(counts: Ints) -> Floats:
    logs = np.log1p(counts)[:, None]
    return np.asarray((logs - logs.mean()) / (logs.std() or 1))


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The products of their factors; NaN for a user who is newer than those."""
    of_users, of_items = model.table(USER_FACTORS).csr(), model.table(ITEM_FACTORS)["factors"]
    known, products = of_users.lengths[users] > 0, np.full(len(users), np.nan)
    width = of_items.shape[1]
    rows = of_users.data.reshape(-1, width)[of_users.indptr[users[known]] // width]
    products[known] = np.einsum("pf,pf->p", rows, of_items[items[known]])
    return products


def factor_tables(of_users: Floats, of_items: Floats) -> Tables:
    return {
        USER_FACTORS: USER_FACTORS.from_csr(from_dense(of_users)),
        ITEM_FACTORS: ITEM_FACTORS.table(factors=of_items),
    }
