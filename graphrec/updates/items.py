"""Items join a stored build: their concepts, cluster, product group and nearest items."""

import numpy as np

from graphrec.core.sparse import Csr, Ints, csr_from
from graphrec.core.workers import Workers
from graphrec.engine.item_knn import nearest_by_terms
from graphrec.engine.kmedoids import closest_items, join_clusters
from graphrec.engine.link_candidates import NEAREST
from graphrec.methods.clustering import described_as_medoids, medoids_of
from graphrec.model import content
from graphrec.model.delta import Delta
from graphrec.model.facts import Facts
from graphrec.model.item_types import types_of
from graphrec.model.specs import (
    CONCEPT_KEYS,
    CONCEPT_ROLES,
    CONCEPTS,
    GROUPS,
    ITEM_CLUSTERS,
    MEDOIDS,
    POPULARITY,
    STYLES,
    TERMS,
    TYPES,
    VOCABULARY,
)
from graphrec.model.styles import styles_of
from graphrec.settings import Settings
from graphrec.signals.base import NewItems
from graphrec.signals.registry import SIGNALS
from graphrec.store.database import Transaction
from graphrec.store.edits import apply_delta, replace_placing
from graphrec.store.facts import read_group_members, read_new_items
from graphrec.store.models import StoredModel


def place_items(
    transaction: Transaction,
    model: StoredModel,
    keys: Ints,
    facts: Facts,
    settings: Settings,
    workers: Workers,
) -> None:
    """Add items that the build lacks, or place them again. `facts` tell who has them."""
    known_concepts, concept_keys = model.table(CONCEPTS).csr(), model.table(CONCEPT_KEYS)["key"]
    model.patch_with(model.patch.joined_by(np.sort(keys[model.items.find(keys) < 0])))
    items = np.sort(model.items.find(keys))
    described = read_new_items(transaction, model.items.keys[items])
    concepts = content.concepts_of([i.concepts for i in described], concept_keys, known_concepts)
    tables = {
        CONCEPTS: CONCEPTS.from_csr(concepts),
        ITEM_CLUSTERS: ITEM_CLUSTERS.table(
            cluster=_clusters(model, items, concepts, facts, workers)
        ),
    }
    if model.has(STYLES):
        styles = styles_of([i.words for i in described], [i.concepts for i in described])
        tables[STYLES] = STYLES.table(style=styles)
        tables[GROUPS] = GROUPS.table(group=_style_groups(model, items, styles))
    elif model.has(GROUPS):
        tables[GROUPS] = GROUPS.table(group=_groups(model, items, [i.group for i in described]))
    if model.has(TYPES):
        tables |= types_of(concepts, model.table(CONCEPT_ROLES))
    if model.has(TERMS):
        titles = np.array([item.words for item in described], object)
        vectors = content.vectors_of(titles, concepts, len(concept_keys), model.table(VOCABULARY))
        tables[TERMS] = TERMS.from_csr(vectors)
    apply_delta(transaction, model, Delta({spec: (items, table) for spec, table in tables.items()}))

    popularity, count = model.table(POPULARITY)["popularity"], settings.similar_items
    if model.has(TERMS):
        vectors = model.table(TERMS).csr()
        nearest = nearest_by_terms(vectors, items, popularity, NEAREST, workers)
        for name in model.blend.signals:
            delta = SIGNALS[name](model, settings).update(model, NewItems(items, nearest, vectors))
            apply_delta(transaction, model, delta)
    else:
        every = described_as_medoids(model.table(CONCEPTS).csr(), model.table(MEDOIDS))
        clusters = model.table(ITEM_CLUSTERS)["cluster"]
        nearest = closest_items(every, items, clusters, popularity, count, workers)
    replace_placing(transaction, model, items, nearest.firsts(count))


def _clusters(
    model: StoredModel, items: Ints, concepts: Csr, facts: Facts, workers: Workers
) -> Ints:
    had = model.items.find(facts.item_keys)[facts.pairs.items]
    buyers = csr_from(had[had >= 0], facts.pairs.users[had >= 0], 1, len(model.items))
    known, medoids = model.table(ITEM_CLUSTERS)["cluster"].copy(), model.table(MEDOIDS)
    known[items] = -1
    described = described_as_medoids(concepts, medoids)
    return join_clusters(known, described, medoids_of(medoids), buyers, workers)[items]


def _groups(model: StoredModel, items: Ints, names: list[str | None]) -> list[int]:
    """The number of each one's product group: a placed sibling's, or else a new one."""
    numbers = {}
    for name, keys in read_group_members(model.reader, [n for n in set(names) if n]).items():
        siblings = np.setdiff1d(model.items.find(keys), [-1, *items])
        if len(siblings):
            numbers[name] = int(model.table(GROUPS)["group"][siblings[0]])
    named = zip(items.tolist(), names, strict=True)
    return [numbers.setdefault(group, item) if group else item for item, group in named]


def _style_groups(model: StoredModel, items: Ints, styles: Ints) -> list[int]:
    """The same, where groups were found from titles."""
    known, groups = model.table(STYLES)["style"], model.table(GROUPS)["group"]
    siblings = np.setdiff1d(np.flatnonzero(np.isin(known, styles)), items)
    numbers = {int(known[sibling]): int(groups[sibling]) for sibling in siblings}
    named = zip(items.tolist(), styles.tolist(), strict=True)
    return [numbers.setdefault(style, item) if style else item for item, style in named]
