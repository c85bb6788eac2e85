"""Items as vectors of title words and concepts, weighted by what they tell of a basket."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.engine.arrays import Floats, Ints, Rows, codes, rows_of_matrix

WORDS = "title"
# Words also count by their first letters, which joins "sandal" and "sandals", in any language.
STEM = 5
# A term's own evidence counts as much as its prior after this many purchases.
PRIOR_PURCHASES, PRIOR_LOYALTY, LEAST_LOYALTY = 4, 0.05, 0.003


class Terms(NamedTuple):
    """`of_items` is a SciPy array of items by term. Each term has a facet, by position."""

    of_items: Any
    facet_of: Ints
    facets: list[str]


def gather_terms(titles: NDArray[np.object_], concepts: Rows, facets: list[str]) -> Terms:
    """Words, their stems, pairs of adjacent words, and concepts, if two items have them."""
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
    stems = (
        pc.utf8_slice_codeunits(words.dictionary, 0, STEM).dictionary_encode().indices.to_numpy()
    )
    adjacent = items[1:] == items[:-1]
    pairs = np.unique(codes(whole[:-1], whole[1:])[adjacent], return_inverse=True)[1]

    def table(owners: Ints, columns: Ints) -> Any:
        shape = len(titles), int(columns.max(initial=0)) + 1
        return csr_array((np.ones(len(owners), np.float32), (owners, columns)), shape=shape).sign()

    parts = [table(items, whole), table(items, stems[whole]), table(items[1:][adjacent], pairs)]
    word_count = sum(part.shape[1] for part in parts)
    names, facet_of = np.unique([WORDS, *facets], return_inverse=True)
    facet_of = np.concatenate([np.full(word_count, facet_of[0]), facet_of[1:]])
    every = hstack([*parts, concepts.matrix(len(facets))], format="csr")
    shared = np.flatnonzero(np.bincount(every.indices, minlength=every.shape[1]) > 1)
    return Terms(every[:, shared], facet_of[shared], names.tolist())


def loyalties(terms: Terms, owned: Rows) -> tuple[Floats, dict[str, float]]:
    """Per term and per facet: how much likelier than chance a buyer's other item has it too."""
    item_count, sizes = terms.of_items.shape[0], owned.lengths
    uses = owned.pattern(item_count) @ terms.of_items
    purchases, width = uses.sum(axis=0), uses.shape[1]
    others = np.repeat(1 / np.maximum(sizes - 1, 1), np.diff(uses.indptr))
    again = np.bincount(uses.indices, uses.data * (uses.data - 1) * others, width)
    buyers = np.bincount(owned.columns, minlength=item_count).astype(float)
    excess = again - (purchases**2 - terms.of_items.T @ buyers**2) / max(sizes.sum(), 1)

    def shrunk(total: Floats, count: Floats) -> Floats:
        mean = (total + PRIOR_PURCHASES * PRIOR_LOYALTY) / (count + PRIOR_PURCHASES)
        return np.asarray(np.maximum(mean, LEAST_LOYALTY))

    by_facet = shrunk(*(np.bincount(terms.facet_of, v).astype(float) for v in (excess, purchases)))
    facets = {terms.facets[facet]: float(by_facet[facet]) for facet in np.unique(terms.facet_of)}
    return shrunk(excess, purchases), facets


def term_vectors(terms: Terms, loyalty: Floats, facet_weights: dict[str, float]) -> Rows:
    """Unit vectors, in which rare terms and terms that buyers keep to count most."""
    rows = rows_of_matrix(terms.of_items)
    holders = np.bincount(rows.columns, minlength=len(loyalty))
    chosen = np.array([facet_weights.get(facet, 1.0) for facet in terms.facets])[terms.facet_of]
    weights = (np.log(rows.height / (1 + holders)) + 1) * loyalty**0.25 * chosen
    rows = rows.with_values(weights[rows.columns])
    return rows.where(rows.values > 0).unit()
