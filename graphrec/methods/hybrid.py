"""The default method: links between items and trust between users, blended to fit the shop."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.core.sparse import Csr, csr_from, from_scipy
from graphrec.core.workers import Workers
from graphrec.engine.blending import Weights
from graphrec.engine.item_knn import nearest_by_terms
from graphrec.engine.link_candidates import (
    AGAIN,
    BREADTH,
    NEAREST,
    REGRESSION,
    Links,
    degrees_of,
    sharpened,
    side_by_side,
)
from graphrec.engine.terms import WORDS, gather_terms, loyalties, term_vectors, term_weights
from graphrec.methods import parts
from graphrec.methods import ratings as hybrid_ratings
from graphrec.methods.blend import learn
from graphrec.methods.holdout import hold_out
from graphrec.methods.kits import Linking, make_kits
from graphrec.methods.labels import label_clusters
from graphrec.methods.reviews import with_review_words
from graphrec.methods.scoring import blend_arrays
from graphrec.methods.signals import Signals
from graphrec.model import splits
from graphrec.model.facts import Facts
from graphrec.model.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.model.trust_builder import edge_credit
from graphrec.settings import Settings


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    # The workers are the threads. BLAS's own would fight them, and sum in an order of their own.
    with threadpool_limits(1):
        return _fit(
            with_review_words(facts, settings.review_words * settings.semantics), settings, workers
        )


def _fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    shop = facts.without_bots
    holdout = hold_out(shop, settings.seed)
    earlier = shop.keeping(~splits.events_of(shop.events, shop.pairs, holdout.held))
    owned = earlier.given
    terms = gather_terms(facts.titles, facts.item_concepts, facts.concepts.facets)
    loyalty, facet_weights = loyalties(terms, owned)
    weighting = term_weights(terms, loyalty, settings.facet_weights)
    vectors = term_vectors(from_scipy(terms.of_items), weighting)
    sales = np.bincount(owned.indices, minlength=vectors.n_rows).astype(np.float32)
    nearest = nearest_by_terms(vectors, np.arange(vectors.n_rows), sales, NEAREST, workers)
    degrees = degrees_of(nearest)
    signals = Signals(shop, sharpened(nearest, degrees), vectors, settings, workers)
    network, weights, half_life = learn(replace(signals, facts=earlier), signals, holdout)

    facet_weights = {
        name: round(weight, 4) for name, weight in facet_weights.items() if name != WORDS
    }
    scaled = {
        name: weight * settings.facet_weights.get(name, 1) for name, weight in facet_weights.items()
    }
    clustering, _, centres = parts.cluster(facts, settings, signals.ratings, scaled, workers)
    everyone = signals if shop is facts else replace(signals, facts=facts)
    traits, history = signals.traits(half_life), everyone.history(weights.dislikes)
    extras = {**blend_arrays(traits.blend(weights)), "unsold_factor": traits.unsold_factor(weights)}
    overview = Overview(facts.item_keys, traits.popularity, *clustering, extras)
    builder = everyone.builder(clustering.of_items)
    trust = builder.trust(
        lambda _: parts.tastes(facts, everyone.weighting.votes(facts)),
        facts.follows,
        edge_credit(facts.credit, facts.user_keys, overview, settings),
    )
    learned, scales = signals.weigh(network, signals.candidates(), workers)
    links = _with_others(learned, signals, weights)

    def exhibits() -> Exhibits:
        together = signals.steps.together.firsts(BREADTH)
        linking = Linking(
            *(terms.keys, weighting, vectors, together, degrees),
            *(signals.buyers, network, scales, weights.links),
        )
        return Exhibits(
            label_clusters(parts.members_of(clustering), facts),
            trust.active(),
            nearest.firsts(settings.similar_items),
            {**weights._asdict(), "half_life_days": half_life, "facet_weights": facet_weights},
            make_kits(facts, everyone.weighting, builder.rule, centres, weights.dislikes, linking),
            trust.passed,
        )

    return Fitted(Model(overview, facts.user_keys, trust.graph, history, links=links), exhibits)


def _with_others(learned: Links, signals: Signals, weights: Weights) -> Links:
    def kind(rows: Csr, weight: float, code: int) -> Links:
        return Links(rows.scaled(weight), np.full(len(rows.data), code, np.int8))

    found = [learned._replace(rows=learned.rows.scaled(weights.links))]
    if weights.regression:
        found.append(kind(signals.regression(), weights.regression, REGRESSION))
    pairs, count = signals.facts.pairs, signals.item_count
    if (usual := (pairs.counts > 1).mean()) > 0:
        # An item links to itself by the share of its buyers who came back for it.
        again = (np.bincount(pairs.items, pairs.counts > 1, count) + usual) / (signals.buyers + 1)
        items = np.arange(count)
        found.append(
            kind(csr_from(items, items, again, count), weights.links + weights.regression, AGAIN)
        )
    return side_by_side(found)


HYBRID = Method(
    fit,
    hybrid_ratings.predict,
    {"edges_per_user": 25},
    {"edges_per_user": (15, 25, 50), "links": (100, 200, 400)},
    hybrid_ratings.fit,
)
