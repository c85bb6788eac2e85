"""ATSRS (He et al. 2025): item clusters, a trust graph in each, and ants that search it."""

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.core.workers import Workers
from graphrec.engine.kmedoids import closest_items
from graphrec.engine.prediction import deviations, predict_by_trust
from graphrec.methods import parts
from graphrec.methods.kits import make_kits
from graphrec.methods.labels import label_clusters
from graphrec.methods.reviews import with_review_words
from graphrec.methods.scoring import Ranker
from graphrec.model import weighting as votes
from graphrec.model.facts import Facts
from graphrec.model.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.model.trust_builder import Rule, TrustBuilder, edge_credit
from graphrec.settings import Settings


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    facts = with_review_words(facts, settings.review_words if settings.semantics else 0)
    item_count, weighting = len(facts.item_keys), votes.EventWeighting.of(facts, settings)
    ratings = weighting.ratings(facts)
    clustering, descriptions, centres = parts.cluster(facts, settings, ratings, {}, workers)
    clusters = clustering.of_items

    liked = parts.cluster_order(weighting.votes(facts), clusters)
    overview = Overview(facts.item_keys, parts.popularity(liked, item_count), *clustering)
    rule = Rule.of(True, settings.trust_formula, ratings, facts.follows)
    trust = TrustBuilder(
        parts.cluster_order(ratings, clusters), clusters, rule, settings, workers
    ).trust(
        lambda _: parts.tastes(facts, liked),
        facts.follows,
        edge_credit(facts.credit, facts.user_keys, overview, settings),
    )

    def exhibits() -> Exhibits:
        items, count = np.arange(item_count), settings.similar_items
        return Exhibits(
            label_clusters(parts.members_of(clustering), facts),
            trust.active(),
            closest_items(descriptions, items, clusters, overview.popularity, count, workers),
            kits=make_kits(facts, weighting, rule, centres),
            passed=trust.passed,
        )

    rated = parts.rating_rows(facts.given)
    return Fitted(Model(overview, facts.user_keys, trust.graph, liked, rated), exhibits)


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The user's mean, plus the deviations of the neighbourhood in the item's cluster."""
    means, raters = deviations(model.user_rows["ratings"], len(model.overview.item_keys))
    voters, seeds = (
        Ranker(model, settings).voters(model.graph, model.preferences),
        model.user_keys[users] ^ settings.seed,
    )

    def block(first: int, stop: int) -> Floats:
        return predict_by_trust(
            voters, raters, users[first:stop], seeds[first:stop], items[first:stop]
        )

    blocks = workers.map_blocks("Predicting", block, len(users), 4096)
    return np.asarray(means[users] + np.concatenate(blocks))


# Its votes are plain strengths, which pheromone as free as under `hybrid` would swamp.
ATSRS = Method(
    fit,
    predict,
    {"feedback_step": 0.15, "feedback_bound": 2.0},
    {"clusters": (5, 20, 50, 100), "neighbours": (25, 50, 100)},
    predicts_by_edges=True,
)
