"""Items as vectors of title words and concepts, weighted by what they tell of a basket."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Floats, Ints, pair_keys
from graphrec.core.workers import Workers

WORDS = "title"
# Words also count by their first letters, which joins "sandal" and "sandals", in any language.
STEM = 5
# A term's own evidence counts as much as its prior after this many purchases.
PRIOR_PURCHASES, PRIOR_LIFT, LEAST_LIFT = 4, 0.05, 0.003


class Terms(NamedTuple):
    """`of_items` is a SciPy array of items by term. Each term has a facet, by position, and a
    key that does not depend on the other items.
    """

    of_items: Any
    keys: Ints
    facet_of: Ints
    facets: list[str]


def gather_terms(titles: NDArray[np.object_], concepts: Csr, facets: list[str]) -> Terms:
    """The terms that two items or more have."""
    every, keys = all_terms(titles, concepts, len(facets))
    names, facet_of = np.unique([WORDS, *facets], return_inverse=True)
    facet_of = np.concatenate([np.full(len(keys) - len(facets), facet_of[0]), facet_of[1:]])
    shared = np.flatnonzero(np.bincount(every.indices, minlength=every.shape[1]) > 1)
    return Terms(every[:, shared], keys[shared], facet_of[shared], names.tolist())


def all_terms(titles: NDArray[np.object_], concepts: Csr, concept_count: int) -> tuple[Any, Ints]:
    """Words, their stems, pairs of adjacent words, and concepts: item by term, and their keys."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from scipy.sparse import csr_array, hstack

    texts = pc.replace_substring_regex(
        pc.utf8_lower(pa.array(titles, pa.string())), "['\u2019]", ""
    )
    lists = pc.split_pattern_regex(texts, r"[^\pL\pN\pM]+")
    words = lists.flatten()
    real = pc.not_equal(words, "")
    items = pc.list_parent_indices(lists).filter(real).to_numpy()
    words = words.filter(real).dictionary_encode()
    whole = words.indices.to_numpy()
    stems = pc.utf8_slice_codeunits(words.dictionary, 0, STEM).dictionary_encode()
    adjacent = items[1:] == items[:-1]
    pairs, pair_of = np.unique(pair_keys(whole[:-1], whole[1:])[adjacent], return_inverse=True)
    word_keys = keys_of(words.dictionary.to_pylist())
    # These keys are part of the stored format. The factors keep the three kinds apart.
    kinds = [
        (items, whole, word_keys),
        (items, stems.indices.to_numpy()[whole], keys_of(stems.dictionary.to_pylist()) * 3),
        (items[1:][adjacent], pair_of, word_keys[pairs >> 32] * 5 + word_keys[pairs % 2**32] * 7),
    ]
    parts = [
        csr_array((np.ones(len(owners), "f4"), (owners, terms)), (len(titles), len(keys))).sign()
        for owners, terms, keys in kinds
    ]
    keys = np.concatenate([*(keys for *_, keys in kinds), np.arange(concept_count)])
    return hstack([*parts, concepts.to_scipy(concept_count)], format="csr"), keys


def term_lifts(terms: Terms, owned: Csr, workers: Workers) -> tuple[Floats, dict[str, float]]:
    """Per term and per facet: how much likelier than chance a buyer's other item has it too."""
    of_items, sizes = terms.of_items, owned.lengths
    item_count, width = of_items.shape

    def block(first: int, stop: int) -> Floats:
        uses = owned.between(first, stop).pattern(item_count) @ of_items
        others = np.repeat(1 / np.maximum(sizes[first:stop] - 1, 1), np.diff(uses.indptr))
        counts = uses.data, uses.data * (uses.data - 1) * others
        return np.array([np.bincount(uses.indices, count, width) for count in counts], float)

    blocks = workers.stream_blocks("Weighing terms", block, owned.n_rows, 8192)
    purchases, again = reduce(np.add, blocks)
    purchases = purchases.astype(np.float32)
    buyers = np.bincount(owned.indices, minlength=item_count).astype(float)
    excess = again - (purchases**2 - terms.of_items.T @ buyers**2) / max(sizes.sum(), 1)

    def shrunk(total: Floats, count: Floats) -> Floats:
        mean = (total + PRIOR_PURCHASES * PRIOR_LIFT) / (count + PRIOR_PURCHASES)
        return np.asarray(np.maximum(mean, LEAST_LIFT))

    by_facet = shrunk(*(np.bincount(terms.facet_of, v).astype(float) for v in (excess, purchases)))
    facets = {terms.facets[facet]: float(by_facet[facet]) for facet in np.unique(terms.facet_of)}
    return shrunk(excess, purchases), facets


def term_weights(terms: Terms, lifts: Floats, facet_weights: dict[str, float]) -> Floats:
    """Rare terms, and terms that buyers keep to, count most."""
    holders = np.bincount(terms.of_items.indices, minlength=len(lifts))
    chosen = np.array([facet_weights.get(facet, 1.0) for facet in terms.facets])[terms.facet_of]
    rarity = np.log(terms.of_items.shape[0] / (1 + holders)) + 1
    return np.asarray(rarity * lifts**0.25 * chosen, np.float32)


def term_vectors(terms: Csr, weights: Floats) -> Csr:
    rows = terms.with_data(weights[terms.indices])
    return rows.where(rows.data > 0).unit()
