"""The default method: links between items and trust between users, blended to fit the shop."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.engine import splits
from graphrec.engine.arrays import Ints, Rows, rows_from, rows_of_matrix
from graphrec.engine.blending import Weights
from graphrec.engine.facts import Facts
from graphrec.engine.kmedoids import Clustering
from graphrec.engine.link_weights import Network
from graphrec.engine.links import (
    AGAIN,
    REGRESSION,
    Links,
    sharpened,
    side_by_side,
)
from graphrec.engine.nearest import nearest_by_terms
from graphrec.engine.terms import WORDS, gather_terms, loyalties, term_vectors
from graphrec.engine.workers import Workers
from graphrec.methods import hybrid_ratings, parts
from graphrec.methods.holdout import hold_out
from graphrec.methods.labels import label_clusters
from graphrec.methods.lessons import learn
from graphrec.methods.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.methods.reviews import with_review_words
from graphrec.methods.scoring import blend_arrays
from graphrec.methods.signals import Signals
from graphrec.settings import Settings

NEAREST = 40


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    # The workers are the threads. BLAS's own would fight them, and sum in an order of their own.
    with threadpool_limits(1):
        return _fit(
            with_review_words(facts, settings.review_words * settings.semantics), settings, workers
        )


def _fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    holdout = hold_out(facts, settings.seed)
    earlier = facts.keeping(~splits.events_of(facts.events, facts.pairs, holdout.held))
    owned = parts.given_ratings(earlier)
    terms = gather_terms(facts.titles, facts.item_concepts, facts.concepts.facets)
    loyalty, facet_weights = loyalties(terms, owned)
    vectors = term_vectors(terms, loyalty, settings.facet_weights)
    sales = np.bincount(owned.columns, minlength=vectors.height).astype(np.float32)
    nearest = nearest_by_terms(vectors, sales, NEAREST, workers)
    signals = Signals(facts, sharpened(nearest), vectors, settings, workers)
    network, weights, half_life = learn(replace(signals, facts=earlier), signals, holdout)

    facet_weights = {
        name: round(weight, 4) for name, weight in facet_weights.items() if name != WORDS
    }
    scaled = {
        name: weight * settings.facet_weights.get(name, 1) for name, weight in facet_weights.items()
    }
    clustering, _ = parts.cluster(facts, settings, signals.ratings, scaled, workers)
    graph, global_trust = signals.trust(clustering.of_items)
    traits, history = signals.traits(half_life), signals.history(weights.dislikes)
    overview = Overview(
        facts.item_keys, traits.popularity, *clustering, blend_arrays(traits.blend(weights))
    )
    model = Model(
        overview, facts.user_keys, graph, history, links=_links(signals, network, weights)
    )

    def exhibits() -> Exhibits:
        members = parts.members_of(clustering)
        active = _active_in(signals.ratings, clustering, graph.clusters, graph.targets)
        similar = nearest.firsts(settings.similar_items)
        fitted = {**weights._asdict(), "half_life_days": half_life, "facet_weights": facet_weights}
        return Exhibits(
            label_clusters(members, facts),
            active.with_values(global_trust[active.owners]),
            similar,
            fitted,
        )

    return Fitted(model, exhibits)


def _links(signals: Signals, network: Network, weights: Weights) -> Links:
    def kind(rows: Rows, weight: float, code: int) -> Links:
        return Links(rows.scaled(weight), np.full(len(rows.values), code, np.int8))

    learned = signals.weigh(network, signals.candidates())
    found = [learned._replace(rows=learned.rows.scaled(weights.links))]
    if weights.regression:
        found.append(kind(signals.regression(), weights.regression, REGRESSION))
    pairs, count = signals.facts.pairs, signals.item_count
    if (usual := (pairs.counts > 1).mean()) > 0:
        # An item links to itself by the share of its buyers who came back for it.
        again = (np.bincount(pairs.items, pairs.counts > 1, count) + usual) / (signals.buyers + 1)
        items = np.arange(count)
        found.append(
            kind(rows_from(items, items, again, count), weights.links + weights.regression, AGAIN)
        )
    return side_by_side(found)


def _active_in(ratings: Rows, clustering: Clustering, edge_clusters: Ints, targets: Ints) -> Rows:
    """User by cluster: where they have an item, or are trusted."""
    users = np.concatenate([ratings.owners, targets])
    clusters = np.concatenate([clustering.of_items[ratings.columns], edge_clusters])
    return rows_of_matrix(
        rows_from(users, clusters, 1, ratings.height).matrix(len(clustering.similarity))
    )


HYBRID = Method(
    fit,
    hybrid_ratings.predict,
    {"edges_per_user": 25},
    {"edges_per_user": (15, 25, 50), "links": (100, 200, 400)},
    hybrid_ratings.fit,
)
