"""The parts from which methods are composed."""

from collections.abc import Mapping

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, empty_csr, pair_keys
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import Descriptions, by_rarity, concept_vectors, describe
from graphrec.engine.kmedoids import (
    Clustering,
    best_medoids,
    cluster_items,
    draw_sample,
    find_medoids,
)
from graphrec.engine.terms import WORDS
from graphrec.errors import InputError
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.settings import Settings

# The paper leaves weights to the domain. What a thing is, and for whom, matter most.
FACET_WEIGHTS = {"type": 8.0, "audience": 4.0}


def rating_rows(given: Csr) -> dict[str, Csr]:
    """The user rows from which ratings are predicted, if there are any."""
    return {} if np.isnan(given.data).all() else {"ratings": given}


def cluster_order(ratings: Csr, item_clusters: Ints) -> Csr:
    """The same rows with each user's items ordered by cluster."""
    place = pair_keys(ratings.row_ids, item_clusters[ratings.indices])
    order = np.argsort(place, kind="stable")
    return Csr(ratings.indptr, ratings.indices[order], ratings.data[order])


def popularity(votes: Csr, item_count: int) -> Floats:
    return np.bincount(votes.indices, votes.data, item_count).astype(np.float32)


def tastes(facts: Facts, votes: Csr) -> Csr:
    return concept_vectors(
        votes, by_rarity(facts.item_concepts).to_scipy(len(facts.concepts.names))
    )


def factor_products(model: Model, users: Ints, items: Ints) -> Floats:
    """NaN for a user who is newer than the factors."""
    of_users, of_items = model.user_rows["factors"], model.overview.extras["rating_factors"]
    known, products = of_users.lengths[users] > 0, np.full(len(users), np.nan)
    width = of_items.shape[1]
    rows = of_users.data.reshape(-1, width)[of_users.indptr[users[known]] // width]
    products[known] = np.einsum("pf,pf->p", rows, of_items[items[known]])
    return products


def cluster(
    facts: Facts, settings: Settings, ratings: Csr, weights: Mapping[str, float], workers: Workers
) -> tuple[Clustering, Descriptions, Descriptions]:
    """k-medoids by Eq 1 with these weights of facets. Also describes the items, and the medoids.

    Medoids that are described by their buyers come back blank: later items cannot be so compared.
    """
    buyers = ratings.transposed(len(facts.item_keys))
    descriptions = describe_items(facts, settings, buyers, weights)
    sample = draw_sample(descriptions, buyers, settings.seed)
    if settings.clusters == "auto":
        medoids = best_medoids(sample, settings.seed)
    else:
        medoids = find_medoids(sample, settings.clusters, settings.seed)
    centres = descriptions.take(sample.items[medoids])
    if descriptions.concepts.indices is buyers.indices:
        unweighted = np.zeros(len(facts.concepts.names), np.int32), np.zeros(1, np.float32)
        centres = describe(empty_csr(len(medoids)), *unweighted)
    return cluster_items(descriptions, buyers, sample, medoids, workers), descriptions, centres


def members_of(clustering: Clustering) -> Csr:
    items = np.arange(len(clustering.of_items))
    return csr_from(clustering.of_items, items, 1, len(clustering.similarity))


def describe_items(
    facts: Facts, settings: Settings, buyers: Csr, fitted: Mapping[str, float] | None = None
) -> Descriptions:
    """Items by their concepts or, where the catalogue gives none, by their buyers."""
    concepts = facts.item_concepts
    used = np.unique(concepts.indices)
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
