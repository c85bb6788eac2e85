"""What items are, by their words and concepts: in a build, and for an item that joins it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Floats, Ints, csr_from, from_scipy, index_of, stack
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import by_rarity, concept_vectors
from graphrec.engine.item_knn import nearest_by_terms
from graphrec.engine.link_candidates import NEAREST
from graphrec.engine.terms import (
    WORDS,
    all_terms,
    gather_terms,
    term_lifts,
    term_vectors,
    term_weights,
)
from graphrec.model.facts import Facts
from graphrec.model.specs import CONCEPT_KEYS, CONCEPTS, TERMS, VOCABULARY
from graphrec.model.tables import Table, Tables
from graphrec.settings import Settings


class ItemContent(NamedTuple):
    """`vectors` is item by term. `nearest` is item by item: their cosines, best first."""

    term_keys: Ints
    term_weights: Floats
    vectors: Csr
    nearest: Csr
    facet_weights: dict[str, float]

    @classmethod
    def fit(cls, facts: Facts, settings: Settings, workers: Workers) -> ItemContent:
        """Terms weigh by how much the buyers in `facts` keep to them."""
        terms = gather_terms(facts.titles, facts.item_concepts, facts.concepts.facets)
        lifts, of_facets = term_lifts(terms, facts.given, workers)
        weights = term_weights(terms, lifts, settings.facet_weights)
        vectors = term_vectors(from_scipy(terms.of_items), weights)
        sales = np.bincount(facts.given.indices, minlength=vectors.n_rows).astype(np.float32)
        nearest = nearest_by_terms(vectors, np.arange(vectors.n_rows), sales, NEAREST, workers)
        facet_weights = {name: round(lift, 4) for name, lift in of_facets.items() if name != WORDS}
        return cls(terms.keys, weights, vectors, nearest, facet_weights)

    def tables(self) -> Tables:
        return {
            TERMS: TERMS.from_csr(self.vectors),
            VOCABULARY: VOCABULARY.table(key=self.term_keys, weight=self.term_weights),
        }


def concept_tables(facts: Facts) -> Tables:
    keys = _concept_keys(list(zip(facts.concepts.facets, facts.concepts.names, strict=True)))
    # A concept that no item has yet has no weights, so later items do without it.
    is_used = np.bincount(facts.item_concepts.indices, minlength=len(keys)) > 0
    return {
        CONCEPTS: CONCEPTS.from_csr(by_rarity(facts.item_concepts)),
        CONCEPT_KEYS: CONCEPT_KEYS.table(key=keys * is_used),
    }


def user_profiles(facts: Facts, votes: Csr) -> Csr:
    """User by concept, as unit vectors."""
    concepts = by_rarity(facts.item_concepts).to_scipy(len(facts.concepts.names))
    blocks = Workers(1).stream_blocks(
        "", lambda *span: concept_vectors(votes.between(*span), concepts), votes.n_rows, 8192
    )
    return stack(blocks)


def concepts_of(named: Sequence[Sequence[Sequence[str]]], known_keys: Ints, known: Csr) -> Csr:
    """From each new item's pairs of facet and name: those of its concepts that the build knows.

    They weigh as in `known`, which has the concepts of the build's items.
    """
    keys = _concept_keys([pair for concepts in named for pair in concepts])
    row_ids = np.repeat(np.arange(len(named)), list(map(len, named)))
    rows = _renumbered(csr_from(row_ids, np.arange(len(keys)), 1, len(named)), keys, known_keys)
    rarity = np.zeros(len(known_keys))
    rarity[known.indices] = known.data
    return rows.with_data(rarity[rows.indices])


def vectors_of(
    titles: NDArray[np.object_], concepts: Csr, n_concepts: int, vocabulary: Table
) -> Csr:
    """New items by the terms that the build knows."""
    terms, keys = all_terms(titles, concepts, n_concepts)
    known = _renumbered(from_scipy(terms), keys, vocabulary["key"])
    return term_vectors(known, vocabulary["weight"])


def _concept_keys(facets_and_names: Sequence[Sequence[str]]) -> Ints:
    return keys_of(f"{facet}\n{name}" for facet, name in facets_and_names)


def _renumbered(rows: Csr, keys: Ints, known: Ints) -> Csr:
    """Indices into `keys` become indices into `known`. Others are dropped."""
    order = np.argsort(known)
    found = index_of(known[order], keys[rows.indices])
    kept = rows.where(found >= 0)
    return from_scipy(kept._replace(indices=order[found[found >= 0]]).to_scipy(len(known)))
