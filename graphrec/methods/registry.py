"""The methods by name, and the two calls through which every one is fitted and predicts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints, index_of
from graphrec.core.workers import Workers
from graphrec.engine.als import fit_biases
from graphrec.errors import InputError, check_choices
from graphrec.methods import hybrid, popular
from graphrec.methods.papers import atsrs, baselines, stubcf, ucmf
from graphrec.model import weighting as votes
from graphrec.model.facts import Concepts, Facts
from graphrec.model.model import Fitted, Method, Model
from graphrec.settings import Settings, make_settings

METHODS: dict[str, Method] = {
    "hybrid": hybrid.HYBRID,
    "atsrs": atsrs.ATSRS,
    "stubcf": stubcf.STUBCF,
    "popular": popular.POPULAR,
    "cfrs": baselines.CFRS,
    "s-cfrs": baselines.S_CFRS,
    "t-cfrs": baselines.T_CFRS,
    "ubcf": baselines.UBCF,
    "k-ubcf": baselines.K_UBCF,
    "ucmf": ucmf.UCMF,
    "subcf": stubcf.SUBCF,
    "tubcf": stubcf.TUBCF,
}

# Where a predicted rating came from. Each stands in when the one before has nothing to go on.
SOURCES = ("method", "user mean", "item mean", "overall mean")


class Predictions(NamedTuple):
    """`sources` are positions in SOURCES."""

    ratings: Floats
    sources: Ints


def settings_for(*layers: Mapping[str, Any]) -> Settings:
    """The layers, over the defaults of the method that they name."""
    name = make_settings(*layers).method
    check_choices("method", [name], METHODS)
    return make_settings(METHODS[name].defaults, *layers)


def fit(facts: Facts, settings: Settings, workers: Workers, ratings: bool = True) -> Fitted:
    """Without `ratings`, the model may be one that can only rank."""
    facts, method = admitted(facts, settings), METHODS[settings.method]
    model, exhibits = method.fit(facts, settings, workers)
    if ratings and method.fit_ratings:
        model = method.fit_ratings(facts, model, settings, workers)
    if facts.groups.max() + 1 < len(facts.groups):
        extras = {**model.overview.extras, "groups": facts.groups}
        model = replace(model, overview=model.overview._replace(extras=extras))
    return Fitted(model, exhibits)


def admitted(facts: Facts, settings: Settings) -> Facts:
    events = len(facts.events.users)
    if settings.until and np.isnan(facts.events.at).all():
        raise InputError("A cut-off time needs dates, and the interactions have none.")
    facts = votes.on_one_scale(votes.passing(facts, settings), settings)
    if not len(facts.events.users):
        raise InputError(
            "No interaction passes until, require_rating, min_interactions and event_weights."
        )
    if len(facts.events.users) < events:
        facts = facts.narrowed()
    if not settings.semantics:
        untitled = np.full(len(facts.item_keys), "", object)
        facts = replace(facts, concepts=Concepts.none(len(untitled)), titles=untitled)
    return facts


def predict(
    model: Model, settings: Settings, user_keys: Ints, item_keys: Ints, workers: Workers
) -> Predictions:
    if "ratings" not in model.user_rows:
        raise InputError("There are no ratings to predict from: the interactions have none.")
    given, item_count = model.user_rows["ratings"], len(model.overview.item_keys)
    rated = given.without_nan()
    users = index_of(model.user_keys, user_keys).astype(np.int64)
    items = index_of(model.overview.item_keys[: model.overview.built], item_keys).astype(np.int64)
    known = np.flatnonzero((users >= 0) & (items >= 0))
    known = known[np.argsort(users[known], kind="stable")]
    options = np.full((len(SOURCES), len(users)), np.nan)
    if len(known):
        method = METHODS[settings.method]
        options[0, known] = method.predict(model, settings, users[known], items[known], workers)
    biases = fit_biases(rated, item_count)
    was_rated = (items >= 0) & (np.bincount(rated.indices, minlength=item_count)[items] > 0)
    options[1] = np.where(users >= 0, rated.means()[users], np.nan)
    options[2] = np.where(was_rated, biases.mean + biases.of_items[items], np.nan)
    options[3] = biases.mean
    sources = np.isnan(options).argmin(axis=0)
    ratings = options[sources, np.arange(len(users))]
    return Predictions(np.clip(ratings, *votes.rating_scale(given, settings)), sources)
