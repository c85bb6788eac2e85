"""The default method: a list of signals, with weights that are fitted to the shop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.core.heap import release_freed
from graphrec.core.sparse import Floats, empty_csr
from graphrec.core.workers import Workers
from graphrec.engine.trust.graph import no_edges
from graphrec.errors import InputError, check_choices
from graphrec.methods import ratings
from graphrec.methods.base import Fitted, GraphExtras, Method
from graphrec.methods.blend import fit_weights
from graphrec.methods.clustering import cluster
from graphrec.methods.reviews import with_review_words
from graphrec.methods.validation import Validation, hold_out, recalls_of
from graphrec.model.content import ItemContent
from graphrec.model.facts import Facts
from graphrec.model.model import Blend, ItemIndex, Model, Weights
from graphrec.model.outliers import usual_span
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.model.specs import (
    CLOCK,
    CLUSTERS,
    FIRST_EVENTS,
    HISTORY,
    HOLDERS,
    POPULARITY,
    TRUST_CONFIG,
    WEIGHTING,
)
from graphrec.model.styles import style_tables
from graphrec.model.tables import Scope, Tables
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import TrustConfig
from graphrec.settings import Settings
from graphrec.signals import registry
from graphrec.signals.base import Fit, Signal
from graphrec.signals.complements import Complements
from graphrec.signals.popularity import recent_likes
from graphrec.signals.repeats import Repeats
from graphrec.signals.trails import Trails
from graphrec.signals.trust import Trust


def chosen_signals(settings: Settings) -> list[type[Signal]]:
    """Those that `signals` names, or else all. A name after a minus sign is left out."""
    named = {name.removeprefix("-") for name in settings.signals}
    check_choices("signal", sorted(named), [signal.name for signal in registry.HYBRID])
    wanted = named.intersection(settings.signals)
    chosen = [
        signal
        for signal in registry.HYBRID
        if (not wanted or signal.name in wanted) and f"-{signal.name}" not in settings.signals
    ]
    if not chosen:
        raise InputError("The setting signals leaves no signal.")
    return chosen


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    """Fit the signals without the validation set, weigh them on it, and fit them again on all."""
    if settings.semantics:
        facts = with_review_words(facts, settings.review_words)
    shop, customers = facts.without_bots, facts.without_guests
    signals = [own for signal in chosen_signals(settings) if (own := _for_shop(signal, shop))]
    # The workers are the threads. BLAS's own would fight them, and sum in an order of their own.
    with threadpool_limits(1):
        validation = hold_out(shop, settings)
        content = ItemContent.fit(validation.earlier, settings, workers)
        weighed = [signal for signal in signals if signal.is_fitted]
        blend, learned, recalls = _learn(weighed, validation, content, settings, workers)
        del validation  # it is a second copy of the events
        facet_weights = {
            name: weight * settings.facet_weights.get(name, 1)
            for name, weight in content.facet_weights.items()
        }
        clusters = cluster(shop, settings, facet_weights, workers)
        data = TrainingData(
            customers, shop, content, clusters.of_items, settings, workers, earlier=learned
        )
        given = clusters.tables | content.tables() | _for_other_lists(data)
        model, found = _fit_signals(signals, data, blend, given)

    def extras() -> GraphExtras:
        labels, similar = clusters.labels(facts), content.nearest.firsts(settings.similar_items)
        if found.trust is None:
            return GraphExtras(labels, empty_csr(len(model.user_keys)), similar)
        return GraphExtras(labels, found.trust.active(), similar, found.trust.passed)

    fitted = {**_in_use(model.blend.weights), **found.facts, "facet_weights": content.facet_weights}
    if model.blend.repeat_weights:
        fitted["with_repeats"] = _in_use(model.blend.repeat_weights)
    return Fitted(model, extras, fitted, recalls)


def _for_other_lists(data: TrainingData) -> Tables:
    """What the kinds of list other than a user's, and the default rules, need."""
    shop, (users, items, _, at, _) = data.shop, data.shop.events
    firsts = np.full(data.n_items, np.nan)
    if not np.isnan(at).all():
        # A stray date makes no item older than the shop.
        np.fmin.at(firsts, items, at.clip(usual_span(at, users)[0]))
    tables = data.type_tables | style_tables(shop) | Complements.fit(data).tables
    return tables | {FIRST_EVENTS: FIRST_EVENTS.table(at=firsts)}


def _in_use(weights: Weights) -> dict[str, Any]:
    used = {name: {part: w for part, w in own.items() if w} for name, own in weights.items()}
    return {name: own for name, own in used.items() if own}


def _for_shop(signal: type[Signal], shop: Facts) -> type[Signal] | None:
    return Trails if signal is Trust and shop.is_ordered else signal.for_shop(shop)


def _learn(
    signals: Sequence[type[Signal]],
    validation: Validation,
    content: ItemContent,
    settings: Settings,
    workers: Workers,
) -> tuple[Blend, Tables, Floats | None]:
    """The weights, what the signals have learned, and the recalls that they reach."""
    earlier, _, _, users, future = validation
    if not len(users) or not signals:
        return Blend(), {}, None
    one_cluster, new = np.zeros(len(earlier.item_keys), np.int32), validation.new
    data = TrainingData(earlier, earlier, content, one_cluster, settings, workers, new, future)
    model = _fit_signals(signals, data, Blend(), {CLUSTERS: CLUSTERS.table(similarity=[[1]])})[0]
    blend = Blend(fit_weights(model, validation, False, settings, workers))
    if Repeats in signals:
        blend = blend._replace(
            repeat_weights=fit_weights(model, validation, True, settings, workers)
        )
    learned = {spec: table for spec, table in model.tables.items() if spec.scope is Scope.GLOBAL}
    return blend, learned, recalls_of(replace(model, blend=blend), validation, settings, workers)


def _fit_signals(
    signals: Sequence[type[Signal]], data: TrainingData, blend: Blend, given: Tables
) -> tuple[Model, Fit]:
    """A signal that `blend` lacks has its start weights."""
    facts, weighting, pairs = data.facts, data.weighting, data.shop.pairs
    config = TrustConfig.of(False, "eq3", weighting.ratings(facts), facts.follows)
    now = np.nan if np.isnan(pairs.at).all() else usual_span(pairs.at, pairs.users)[1]
    common = {
        HISTORY: data.history,
        CLOCK: CLOCK.table(now=now),
        POPULARITY: POPULARITY.table(popularity=recent_likes(data, None)),
        HOLDERS: HOLDERS.table(holders=data.buyers.clip(max=ENOUGH_HOLDERS)),
        WEIGHTING: weighting.table(),
        TRUST_CONFIG: config.table(),
    }
    whole = Fit(given | common)
    for signal in signals:
        release_freed()
        tables, trust, figures = signal.fit(data)
        whole = Fit(whole.tables | tables, trust or whole.trust, {**whole.facts, **figures})
    graph = whole.trust.graph if whole.trust else no_edges(len(facts.user_keys))
    start = {signal.name: signal.start_weights(data) for signal in signals}
    for_repeats = blend.repeat_weights and start | dict(blend.repeat_weights)
    blend = Blend(start | dict(blend.weights), for_repeats)
    return Model(ItemIndex(facts.item_keys), facts.user_keys, whole.tables, graph, blend), whole


HYBRID = Method(
    fit,
    ratings.predict,
    {"edges_per_user": 25},
    {"edges_per_user": (15, 25, 50), "links": (100, 200, 400)},
    ratings.fit,
    uses_guests=True,
)
