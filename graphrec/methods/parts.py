"""The parts from which methods are composed."""

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, rows_from
from graphrec.engine.facts import Facts
from graphrec.engine.similarity import Descriptions, describe
from graphrec.engine.trust import normalise
from graphrec.errors import InputError
from graphrec.settings import Settings

# A normalised rating below the middle of the scale promotes nothing.
LEAST_PREFERENCE = 0.5
# The paper leaves weights to the domain. What a thing is, and for whom, matter most.
FACET_WEIGHTS = {"type": 8.0, "audience": 4.0}


def rating_scale(facts: Facts, settings: Settings) -> tuple[float, float]:
    given = facts.pairs.ratings[~np.isnan(facts.pairs.ratings)]
    found = (float(given.min()), float(given.max())) if len(given) else (1.0, 1.0)
    return settings.rating_scale or found


def normalised_ratings(facts: Facts, settings: Settings) -> Rows:
    """User by item, by Eq 2."""
    pairs = facts.pairs
    values = normalise(pairs.ratings, rating_scale(facts, settings))
    return rows_from(pairs.users, pairs.items, values, len(facts.user_keys))


def by_cluster(ratings: Rows, item_clusters: Ints) -> Rows:
    """The same rows with each user's items ordered by cluster."""
    place = ratings.owners.astype(np.int64) << 32 | item_clusters[ratings.columns]
    order = np.argsort(place, kind="stable")
    return Rows(ratings.starts, ratings.columns[order], ratings.values[order])


def preferences(ratings: Rows) -> Rows:
    liked = ratings.values >= LEAST_PREFERENCE
    owners = ratings.owners[liked]
    return rows_from(owners, ratings.columns[liked], ratings.values[liked], ratings.height)


def popularity(liked: Rows, item_count: int) -> Floats:
    return np.bincount(liked.columns, minlength=item_count).astype(np.float32)


def describe_items(facts: Facts, settings: Settings, buyers: Rows) -> Descriptions:
    """Items by their concepts or, where the catalogue gives none, by their buyers."""
    concepts = facts.item_concepts
    used = np.unique(concepts.columns)
    facets = sorted({facts.concepts.facets[concept] for concept in used})
    if unknown := sorted(set(settings.facet_weights) - set(facets)):
        raise InputError(
            f"facet_weights names {unknown[0]!r}, which no item has. "
            f"The facets are: {', '.join(facets) or 'none'}."
        )
    given = FACET_WEIGHTS | settings.facet_weights
    weights = np.array([given.get(facet, 1) for facet in facets], np.float32)
    if not weights.any():
        return describe(buyers, np.zeros(len(facts.user_keys), np.int32), np.ones(1, np.float32))
    facet_of = np.zeros(len(facts.concepts.names), np.int32)
    facet_of[used] = [facets.index(facts.concepts.facets[concept]) for concept in used]
    return describe(concepts, facet_of, weights / weights.sum())
