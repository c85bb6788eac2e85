"""Clusters of items, as `hybrid` and `atsrs` find them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Ints, csr_from, empty_csr
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import Descriptions, describe
from graphrec.engine.kmedoids import best_medoids, cluster_items, draw_sample, find_medoids
from graphrec.engine.terms import WORDS
from graphrec.errors import InputError
from graphrec.methods.labels import label_clusters
from graphrec.model.content import concept_tables
from graphrec.model.facts import Facts
from graphrec.model.specs import CLUSTERS, ITEM_CLUSTERS, MEDOIDS
from graphrec.model.tables import Table, Tables
from graphrec.settings import Settings

# The paper leaves weights to the domain. What a thing is, and for whom, matter most.
FACET_WEIGHTS = {"type": 8.0, "audience": 4.0}


class ItemClusters(NamedTuple):
    of_items: Ints
    descriptions: Descriptions
    tables: Tables

    def labels(self, facts: Facts) -> list[str]:
        count = len(self.tables[CLUSTERS]["similarity"])
        members = csr_from(self.of_items, np.arange(len(self.of_items)), 1, count)
        return label_clusters(members, facts)


def cluster(
    facts: Facts, settings: Settings, weights: Mapping[str, float], workers: Workers
) -> ItemClusters:
    """k-medoids by Eq 1 with these weights of facets, or else with the usual ones."""
    buyers = facts.given.transposed(len(facts.item_keys))
    descriptions = describe_items(facts, settings, buyers, weights)
    sample = draw_sample(descriptions, buyers, settings.seed)
    if settings.clusters == "auto":
        medoids = best_medoids(sample, settings.seed)
    else:
        medoids = find_medoids(sample, settings.clusters, settings.seed)
    centres = descriptions.take(sample.items[medoids])
    if descriptions.concepts.indices is buyers.indices:  # later items cannot be compared by buyers
        unweighted = np.zeros(len(facts.concepts.names), np.int32), np.zeros(1, np.float32)
        centres = describe(empty_csr(len(medoids)), *unweighted)
    of_items, similarity = cluster_items(descriptions, buyers, sample, medoids, workers)
    tables = {
        ITEM_CLUSTERS: ITEM_CLUSTERS.table(cluster=of_items),
        CLUSTERS: CLUSTERS.table(similarity=similarity),
        MEDOIDS: MEDOIDS.table(
            indptr=centres.concepts.indptr,
            concept=centres.concepts.indices,
            facet_of=centres.facet_of,
            facet_weights=centres.weights,
            eq13=centres.eq13,
        ),
    }
    return ItemClusters(of_items, descriptions, tables | concept_tables(facts))


def described_as_medoids(concepts: Csr, medoids: Table) -> Descriptions:
    return describe(concepts, medoids["facet_of"], medoids["facet_weights"], bool(medoids["eq13"]))


def medoids_of(medoids: Table) -> Descriptions:
    concepts = Csr(medoids["indptr"], medoids["concept"], np.ones(len(medoids["concept"]), "f4"))
    return described_as_medoids(concepts, medoids)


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
