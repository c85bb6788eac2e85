"""The parts from which methods are composed."""

from collections.abc import Mapping

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, codes, rows_from
from graphrec.engine.facts import DAY, Facts
from graphrec.engine.kmedoids import (
    Clustering,
    best_medoids,
    cluster_items,
    draw_sample,
    find_medoids,
)
from graphrec.engine.similarity import Descriptions, concept_vectors, describe
from graphrec.engine.terms import WORDS
from graphrec.engine.trust import normalise
from graphrec.engine.workers import Workers
from graphrec.errors import InputError
from graphrec.methods.model import Model
from graphrec.settings import Settings

# A normalised rating below the middle of the scale promotes nothing.
LEAST_PREFERENCE = 0.5
# With fewer likes than this, the highest rating is taken for a slip, such as 55 for 5.
LEAST_LIKED_SHARE = 0.1
# However old, a vote stays above zero, which means no vote.
LEAST_WEIGHT = 1e-9
# The paper leaves weights to the domain. What a thing is, and for whom, matter most.
FACET_WEIGHTS = {"type": 8.0, "audience": 4.0}


def given_ratings(facts: Facts) -> Rows:
    """User by item, as given, with NaN for an interaction that has no rating."""
    pairs = facts.pairs
    return rows_from(pairs.users, pairs.items, pairs.ratings, len(facts.user_keys))


def rating_rows(given: Rows) -> dict[str, Rows]:
    """The user rows from which ratings are predicted, if there are any."""
    return {} if np.isnan(given.values).all() else {"ratings": given}


def rating_scale(given: Rows, settings: Settings) -> tuple[float, float]:
    rated = given.values[~np.isnan(given.values)]
    found = (float(rated.min()), float(rated.max())) if len(rated) else (1.0, 1.0)
    return settings.rating_scale or found


def normalised(given: Rows, settings: Settings) -> Rows:
    return given.with_values(normalise(given.values, rating_scale(given, settings)))


def likings(given: Rows, settings: Settings) -> Rows:
    """Ratings on a scale that reaches down to 1, so that 4 stars is no dislike among only 4s
    and 5s. An interaction with no rating is never a dislike.
    """
    low, high = rating_scale(given, settings)
    values = normalise(
        given.values, settings.rating_scale or (min(low, 1) if low < high else low, high)
    )
    rated = ~np.isnan(given.values)
    liked = np.count_nonzero(values[rated] >= LEAST_PREFERENCE)
    if not settings.rating_scale and liked < LEAST_LIKED_SHARE * rated.sum():
        raise InputError(
            f"The ratings run from {low:g} to {high:g}, but only {liked:,} of {rated.sum():,} are "
            "in the upper half, so nearly all would count as dislikes. Correct the highest ones, "
            "or give the scale, as in --set 'rating_scale=[1, 5]'."
        )
    return given.with_values(np.where(rated, values, np.maximum(values, LEAST_PREFERENCE)))


def cluster_order(ratings: Rows, item_clusters: Ints) -> Rows:
    """The same rows with each user's items ordered by cluster."""
    place = codes(ratings.owners, item_clusters[ratings.columns])
    order = np.argsort(place, kind="stable")
    return Rows(ratings.starts, ratings.columns[order], ratings.values[order])


def recency(facts: Facts, half_life_days: float | None) -> Floats:
    """A weight for each pair, which halves with its age. An undated pair takes the mean."""
    times = facts.pairs.at
    if half_life_days is None:
        return np.ones(len(times))
    if np.isnan(times).all():
        raise InputError("half_life_days needs dates, and the interactions have none.")
    weights = 0.5 ** ((np.nanmax(times) - times) / (half_life_days * DAY))
    return np.where(np.isnan(weights), np.nanmean(weights), weights).clip(LEAST_WEIGHT)


def preferences(facts: Facts, settings: Settings) -> Rows:
    """What each user's items are worth as votes."""
    ratings = likings(given_ratings(facts), settings)
    weighted = ratings.with_values(ratings.values * recency(facts, settings.half_life_days))
    return weighted.where(ratings.values >= LEAST_PREFERENCE)


def popularity(votes: Rows, item_count: int) -> Floats:
    return np.bincount(votes.columns, votes.values, item_count).astype(np.float32)


def tastes(facts: Facts, votes: Rows) -> Rows:
    return concept_vectors(votes, facts.item_concepts, len(facts.concepts.names))


def factor_products(model: Model, users: Ints, items: Ints) -> Floats:
    of_users = model.user_rows["factors"].values.reshape(len(model.user_keys), -1)
    of_items = model.overview.extras["rating_factors"]
    return np.asarray(np.einsum("pf,pf->p", of_users[users], of_items[items]))


def cluster(
    facts: Facts, settings: Settings, ratings: Rows, weights: Mapping[str, float], workers: Workers
) -> tuple[Clustering, Descriptions]:
    """k-medoids over the items, by Eq 1 with these weights of facets."""
    buyers = ratings.transposed(len(facts.item_keys))
    descriptions = describe_items(facts, settings, buyers, weights)
    sample = draw_sample(descriptions, buyers, settings.seed)
    if settings.clusters == "auto":
        medoids = best_medoids(sample, settings.seed)
    else:
        medoids = find_medoids(sample, settings.clusters, settings.seed)
    return cluster_items(descriptions, buyers, sample, medoids, workers), descriptions


def members_of(clustering: Clustering) -> Rows:
    items = np.arange(len(clustering.of_items))
    return rows_from(clustering.of_items, items, 1, len(clustering.similarity))


def describe_items(
    facts: Facts, settings: Settings, buyers: Rows, fitted: Mapping[str, float] | None = None
) -> Descriptions:
    """Items by their concepts or, where the catalogue gives none, by their buyers."""
    concepts = facts.item_concepts
    used = np.unique(concepts.columns)
    facets = sorted({facts.concepts.facets[concept] for concept in used})
    if settings.semantics and (unknown := sorted(set(settings.facet_weights) - {*facets, WORDS})):
        raise InputError(
            f"facet_weights names {unknown[0]!r}, which no item has. "
            f"The facets are: {', '.join(facets) or 'none'}."
        )
    given, usual = (fitted, 0) if fitted else (FACET_WEIGHTS | settings.facet_weights, 1)
    weights = np.array([given.get(facet, usual) for facet in facets], np.float32)
    if not weights.any():
        return describe(buyers, np.zeros(len(facts.user_keys), np.int32), np.ones(1, np.float32))
    facet_of = np.zeros(len(facts.concepts.names), np.int32)
    facet_of[used] = [facets.index(facts.concepts.facets[concept]) for concept in used]
    return describe(concepts, facet_of, weights / weights.sum(), settings.similarity == "eq13")
