"""The default method: links between items and trust between users, blended to fit the shop."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.engine import splits
from graphrec.engine.arrays import Floats, Ints, Rows, rows_from, rows_of_matrix
from graphrec.engine.blending import SHORTLIST, Weights, choose_weights, shortlist
from graphrec.engine.facts import Facts
from graphrec.engine.kmedoids import Clustering
from graphrec.engine.link_weights import Network, find_examples, train
from graphrec.engine.links import (
    AGAIN,
    REGRESSION,
    Candidates,
    Links,
    sharpened,
    side_by_side,
    stack_links,
)
from graphrec.engine.nearest import nearest_by_terms
from graphrec.engine.neighbourhood import Voters
from graphrec.engine.terms import WORDS, gather_terms, loyalties, term_vectors
from graphrec.engine.workers import Workers
from graphrec.methods import hybrid_ratings, parts
from graphrec.methods.holdout import Holdout, hold_out
from graphrec.methods.labels import label_clusters
from graphrec.methods.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.methods.reviews import with_review_words
from graphrec.methods.scoring import blend_arrays, search_plan
from graphrec.methods.signals import Signals
from graphrec.settings import Settings

NEAREST, BLOCK, MOST_JUDGES = 40, 256, 10_000


class Lessons(NamedTuple):
    """What the held-out slice taught."""

    network: Network
    weights: Weights
    half_life_days: float | None


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    # The workers are the threads. BLAS's own would fight them, and sum in an order of their own.
    import scipy.linalg  # noqa: F401  (loaded first, so that the limit covers its BLAS too)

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
    network, weights, half_life = _learn(replace(signals, facts=earlier), signals, holdout)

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
        similar = nearest.where(
            np.arange(len(nearest.columns)) - nearest.starts[nearest.owners]
            < settings.similar_items
        )
        fitted = {**weights._asdict(), "half_life_days": half_life, "facet_weights": facet_weights}
        return Exhibits(
            label_clusters(members, facts),
            active.with_values(global_trust[active.owners]),
            similar,
            fitted,
        )

    return Fitted(model, exhibits)


def _learn(trial: Signals, whole: Signals, holdout: Holdout) -> Lessons:
    """Fit the links' weights, and then the blend, to rank the held-out items that users liked."""
    settings, workers = trial.settings, trial.workers
    held = whole.ratings.where(holdout.held & (whole.ratings.values >= parts.LEAST_PREFERENCE))
    if not len(held.columns):
        return Lessons(Network.untrained(), Weights(), settings.half_life_days)
    half_life = settings.half_life_days
    if holdout.is_future and half_life is None:
        half_life = max(
            trial.half_lives(), key=lambda days: _likelihood(trial.traits(days).popularity, held)
        )
    blocks = workers.map_blocks("Linking items", trial.candidates(), trial.item_count, BLOCK)
    network = train(
        find_examples(blocks, trial.ratings, held, trial.buyers, settings.seed), settings.seed
    )
    links = _weighed(trial, network, lambda first, _: blocks[first // BLOCK]).rows
    blocks.clear()

    traits, regression = trial.traits(half_life), trial.regression()
    # Exact search finds what the ants do, and takes no seed.
    plan = search_plan(
        settings.model_copy(update={"search": "exact"}), np.ones((1, 1), np.float32), True
    )
    voters = Voters(trial.trust(None)[0], plan, trial.history(1.0), np.empty(0, np.int32))
    judges = np.flatnonzero((held.lengths > 0) & (trial.ratings.lengths > 0))[:MOST_JUDGES]
    best_sellers = np.argsort(-traits.popularity, kind="stable")[:SHORTLIST].astype(np.int32)
    trials = workers.map_blocks(
        "Fitting the blend",
        lambda first, stop: shortlist(
            voters, links, regression, held, best_sellers, judges[first:stop]
        ),
        len(judges),
    )
    return Lessons(network, choose_weights(trials, traits), half_life)


def _likelihood(popularity: Floats, held: Rows) -> float:
    smoothed = popularity + 0.1 * popularity.mean() + 1e-12
    return float(np.log(smoothed[held.columns] / smoothed.sum()).sum())


def _weighed(
    signals: Signals, network: Network, candidates: Callable[[int, int], Candidates]
) -> Links:
    """Links whose weights add up to 1 for the item of an average purchase."""

    def block(first: int, stop: int) -> Links:
        return network.weigh(candidates(first, stop), np.arange(first, stop), signals.buyers)

    links = stack_links(
        signals.workers.map_blocks("Weighing links", block, signals.item_count, BLOCK)
    )
    rows = links.rows
    usual = np.average(np.nan_to_num(rows.means()) * rows.lengths, weights=signals.buyers)
    return links._replace(rows=rows.with_values(rows.values / np.float32(usual or 1)))


def _links(signals: Signals, network: Network, weights: Weights) -> Links:
    def kind(rows: Rows, weight: float, code: int) -> Links:
        return Links(
            rows.with_values(rows.values * weight), np.full(len(rows.values), code, np.int8)
        )

    learned = _weighed(signals, network, signals.candidates())
    found = [
        learned._replace(
            rows=learned.rows.with_values(learned.rows.values * np.float32(weights.links))
        )
    ]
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
