"""The default method: a list of signals, with weights that are fitted to the shop."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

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
from graphrec.model.model import Blend, ItemIndex, Model
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.model.specs import CLUSTERS, HISTORY, HOLDERS, POPULARITY, TRUST_CONFIG, WEIGHTING
from graphrec.model.tables import Tables
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import TrustConfig
from graphrec.settings import Settings
from graphrec.signals import registry
from graphrec.signals.base import Fit, Signal
from graphrec.signals.popularity import recent_likes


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
    # The workers are the threads. BLAS's own would fight them, and sum in an order of their own.
    with threadpool_limits(1):
        validation = hold_out(shop, settings)
        content = ItemContent.fit(validation.earlier, settings, workers)
        weights, learned, recalls = _learn(validation, content, settings, workers)
        facet_weights = {
            name: weight * settings.facet_weights.get(name, 1)
            for name, weight in content.facet_weights.items()
        }
        clusters = cluster(shop, settings, facet_weights, workers)
        data = TrainingData(
            customers, shop, content, clusters.of_items, settings, workers, earlier=learned
        )
        model, found = _fit_signals(data, weights, clusters.tables | content.tables())

    def extras() -> GraphExtras:
        labels, similar = clusters.labels(facts), content.nearest.firsts(settings.similar_items)
        if found.trust is None:
            return GraphExtras(labels, empty_csr(len(model.user_keys)), similar)
        return GraphExtras(labels, found.trust.active(), similar, found.trust.passed)

    fitted = {**weights, **found.facts, "facet_weights": content.facet_weights}
    return Fitted(model, extras, fitted, recalls)


def _learn(
    validation: Validation, content: ItemContent, settings: Settings, workers: Workers
) -> tuple[Mapping[str, float], Tables, Floats]:
    """The weights, what the signals have learned, and the recalls that they reach."""
    signals, earlier = chosen_signals(settings), validation.earlier
    weights = {name: w.default for signal in signals for name, w in signal.weights.items()}
    if not len(validation.held.indices):
        return weights, {}, np.empty(0)
    one_cluster = np.zeros(len(earlier.item_keys), np.int32)
    data = TrainingData(
        earlier,
        earlier,
        content,
        one_cluster,
        settings,
        workers,
        validation.held,
        validation.is_future,
    )
    model, _ = _fit_signals(data, weights, {CLUSTERS: CLUSTERS.table(similarity=[[1]])})
    weights = fit_weights(model, validation, settings, workers)
    model = replace(model, blend=model.blend._replace(weights=weights))
    learned = {spec: table for spec, table in model.tables.items() if not spec.for_lists}
    return weights, learned, recalls_of(model, validation, settings, workers)


def _fit_signals(
    data: TrainingData, weights: Mapping[str, float], given: Tables
) -> tuple[Model, Fit]:
    facts, weighting, signals = data.facts, data.weighting, chosen_signals(data.settings)
    config = TrustConfig.of(False, "eq3", weighting.ratings(facts), facts.follows)
    whole = Fit(
        given
        | {
            HISTORY: weighting.history(facts),
            POPULARITY: POPULARITY.table(popularity=recent_likes(data, None)),
            HOLDERS: HOLDERS.table(holders=data.buyers.clip(max=ENOUGH_HOLDERS)),
            WEIGHTING: weighting.table(),
            TRUST_CONFIG: config.table(),
        }
    )
    for signal in signals:
        tables, trust, figures = signal.fit(data)
        whole = Fit(whole.tables | tables, trust or whole.trust, {**whole.facts, **figures})
    graph = whole.trust.graph if whole.trust else no_edges(len(facts.user_keys))
    blend = Blend(tuple(signal.name for signal in signals), weights)
    return Model(ItemIndex(facts.item_keys), facts.user_keys, whole.tables, graph, blend), whole


HYBRID = Method(
    fit,
    ratings.predict,
    {"edges_per_user": 25},
    {"edges_per_user": (15, 25, 50), "links": (100, 200, 400)},
    ratings.fit,
    uses_guests=True,
)
