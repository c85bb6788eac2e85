"""The methods by name, and the two calls through which every one is fitted and predicts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.heap import release_freed
from graphrec.core.sparse import NO_KEYS, Floats, Ints, index_of
from graphrec.core.workers import Workers
from graphrec.engine.als import fit_biases
from graphrec.errors import InputError, check_choices
from graphrec.methods import counting, hybrid, popular
from graphrec.methods.base import Fitted, Method
from graphrec.methods.papers import atsrs, baselines, stubcf, ucmf
from graphrec.methods.validation import hold_out, recalls_of
from graphrec.model import weighting as votes
from graphrec.model.facts import Concepts, Facts
from graphrec.model.model import Model
from graphrec.model.specs import GROUPS, RATINGS
from graphrec.results import HeldOutScore
from graphrec.settings import Settings, make_settings
from graphrec.settings_text import parse_assignments

METHODS: dict[str, Method] = {
    "hybrid": hybrid.HYBRID,
    "atsrs": atsrs.ATSRS,
    "stubcf": stubcf.STUBCF,
    "popular": popular.POPULAR,
    "markov": counting.MARKOV,
    "buy-again": counting.BUY_AGAIN,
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
    """The layers, over the defaults of their method, which may be `name:key=value:key=value`."""
    values = {key: value for layer in layers for key, value in layer.items()}
    name, *assignments = make_settings(values).method.split(":")
    check_choices("method", [name], METHODS)
    values = parse_assignments(assignments, values) | {"method": name}
    settings = make_settings(METHODS[name].defaults, values)
    if name == "hybrid":
        hybrid.chosen_signals(settings)
    return settings


def fit(facts: Facts, settings: Settings, workers: Workers, ratings: bool = True) -> Fitted:
    """Without `ratings`, the model may be one that can only rank."""
    facts, method = admitted(facts, settings), METHODS[settings.method]
    fitted = method.fit(facts, settings, workers)
    customers, tables = facts.without_guests, fitted.model.tables
    if ratings and not np.isnan(customers.given.data).all():
        tables[RATINGS] = RATINGS.from_csr(customers.given)
        if method.fit_ratings:
            tables |= method.fit_ratings(customers, settings, workers)
    if facts.has_variants:
        tables[GROUPS] = GROUPS.table(group=facts.groups)
    return fitted


def held_out_score(
    facts: Facts, fitted: Fitted, settings: Settings, workers: Workers
) -> HeldOutScore | None:
    """How well the method finds the validation set, from the events before it."""
    release_freed()
    validation = hold_out(admitted(facts, settings).without_bots, settings)
    if not validation.new.lengths[validation.users].any():
        return None

    def recalls_under(method: Method) -> Floats:
        earlier = validation.earlier
        if len(earlier.guest_keys):
            earlier = replace(earlier, guest_keys=NO_KEYS)
        return recalls_of(
            method.fit(earlier, settings, workers).model, validation, settings, workers
        )

    recalls = recalls_under(METHODS[settings.method]) if fitted.recalls is None else fitted.recalls
    return HeldOutScore(
        recall=round(float(recalls.mean()), 4),
        error=round(float(recalls.std() / np.sqrt(len(recalls))), 4),
        best_sellers=round(float(recalls_under(popular.POPULAR).mean()), 4),
        users=len(recalls),
    )


def admitted(facts: Facts, settings: Settings) -> Facts:
    """The facts that a method learns from, under these settings."""
    if not METHODS[settings.method].uses_guests:
        facts = facts.without_guests
    events = len(facts.events.users)
    if settings.until and np.isnan(facts.events.at).all():
        raise InputError("A cut-off time needs dates, and the interactions have none.")
    facts = votes.on_one_scale(votes.passing(facts, settings), settings)
    if not len(facts.events.users):
        raise InputError(
            "No interaction passes until, require_rating, min_interactions and event_weights."
        )
    if len(facts.events.users) < events:
        # An event of weight 0 teaches nothing, but its item is still one of the shop's.
        is_filtered = settings.until or settings.require_rating or settings.min_interactions > 1
        facts = facts.narrowed() if is_filtered else facts.without_idle_users()
    if not settings.semantics:
        untitled = np.full(len(facts.item_keys), "", object)
        facts = replace(facts, concepts=Concepts.none(len(untitled)), titles=untitled)
    return facts


def predict(
    model: Model, settings: Settings, user_keys: Ints, item_keys: Ints, workers: Workers
) -> Predictions:
    if not model.has(RATINGS):
        raise InputError("There are no ratings to predict from: the interactions have none.")
    given, item_count = model.table(RATINGS).csr(), len(model.items)
    rated = given.without_nan()
    users = index_of(model.user_keys, user_keys).astype(np.int64)
    items = index_of(model.items.keys[: model.items.n_built], item_keys).astype(np.int64)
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
