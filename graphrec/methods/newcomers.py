"""An item that is newer than the build: its concepts, cluster, closest items and links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Ints, csr_from, from_scipy, index_of
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import Descriptions, describe
from graphrec.engine.item_knn import nearest_by_terms
from graphrec.engine.kmedoids import closest_items, join_clusters
from graphrec.engine.link_candidates import (
    NEAREST,
    KnnGraphs,
    Links,
    find_candidates,
    popularity_boost,
    sharpened,
    side_by_side,
)
from graphrec.engine.terms import all_terms, term_vectors
from graphrec.methods.kits import ItemKit, Linking, UserKit, concept_keys
from graphrec.model.model import Newcomers, Overview
from graphrec.settings import Settings


class Linked(NamedTuple):
    """`nearest` has a row for each fresh item. `links` has one for every item, filled with the
    fresh items' own links, and with their nearest items' links to them.
    """

    nearest: Csr
    links: Links
    newcomers: Newcomers


def _renumbered(rows: Csr, keys: Ints, known: Ints) -> Csr:
    """Columns are positions in `keys`, and become positions in `known`. Others are dropped."""
    order = np.argsort(known)
    found = index_of(known[order], keys[rows.indices])
    kept = rows.where(found >= 0)
    return from_scipy(kept._replace(indices=order[found[found >= 0]]).to_scipy(len(known)))


def concepts_of(named: Sequence[Sequence[Sequence[str]]], items: ItemKit, users: UserKit) -> Csr:
    """From each item's facets and names: its concepts that the build knows, weighted by rarity."""
    pairs = [pair for concepts in named for pair in concepts]
    keys = concept_keys([facet for facet, _ in pairs], [name for _, name in pairs])
    owners = np.repeat(np.arange(len(named)), list(map(len, named)))
    rows = csr_from(owners, np.arange(len(keys)), 1, len(named))
    rows, rarity = _renumbered(rows, keys, items.concept_keys), np.zeros(len(items.concept_keys))
    rarity[users.concepts.indices] = users.concepts.data
    return rows.with_data(rarity[rows.indices])


def vectors_of(titles: NDArray[np.object_], concepts: Csr, count: int, linking: Linking) -> Csr:
    """`count` is the number of the build's concepts."""
    terms, keys = all_terms(titles, concepts, count)
    return term_vectors(
        _renumbered(from_scipy(terms), keys, linking.term_keys), linking.term_weights
    )


def _described(concepts: Csr, kit: ItemKit) -> Descriptions:
    return describe(concepts, kit.centres.facet_of, kit.centres.weights, kit.centres.eq13)


def clusters_of(
    fresh: Ints, concepts: Csr, buyers: Csr, overview: Overview, kit: ItemKit, workers: Workers
) -> Ints:
    """`concepts` has a row for each of `fresh`, which ascend, and `buyers` for every item."""
    known = overview.item_clusters.copy()
    known[fresh] = -1
    return join_clusters(known, _described(concepts, kit), kit.centres, buyers, workers)[fresh]


def closest_by_concepts(
    fresh: Ints, concepts: Csr, overview: Overview, kit: ItemKit, count: int, workers: Workers
) -> Csr:
    """`concepts` has a row for every item."""
    clusters, popularity = overview.item_clusters, overview.popularity
    return closest_items(_described(concepts, kit), fresh, clusters, popularity, count, workers)


def link(
    fresh: Ints,
    vectors: Csr,
    newcomers: Newcomers,
    linking: Linking,
    settings: Settings,
    workers: Workers,
) -> Linked:
    """`vectors` has a row for every item. A fresh item counts as among its nearest's nearest."""
    height, built = vectors.n_rows, linking.vectors.n_rows
    buyers = np.pad(linking.buyers, (0, height - built))
    nearest = nearest_by_terms(vectors, fresh, buyers, NEAREST, workers)
    degrees = np.hstack([linking.degrees, [newcomers.degrees] * 2])
    degrees[:, fresh] = nearest.with_data(nearest.data**3).totals()
    outward = nearest.spread(fresh, height)
    inward = outward.where(~np.isin(outward.indices, fresh)).transposed(height)
    degrees += inward.with_data(inward.data**3).totals()
    both = side_by_side([Links(rows, rows.indices) for rows in (outward, inward)]).rows
    together = linking.together.spread(np.arange(built), height)
    steps, sources = (
        KnnGraphs(sharpened(both, degrees), together, vectors),
        np.flatnonzero(both.lengths),
    )
    candidates = find_candidates(steps, popularity_boost(buyers), settings.links, sources)
    links = linking.network.weigh(candidates, sources, buyers)
    rows = links.rows.spread(sources, height)

    scales, totals = np.append(linking.scales, newcomers.scales), rows.totals()
    scales[fresh] = totals[fresh]
    scales = np.where(scales > 0, scales, totals)
    rows = rows.with_data(rows.data * linking.weight / scales[rows.row_ids])
    links = Links(rows, links.kinds).where(
        np.isin(rows.row_ids, fresh) | np.isin(rows.indices, fresh)
    )
    return Linked(
        nearest, links, newcomers._replace(degrees=degrees[0, built:], scales=scales[built:])
    )


def merged_links(old: Links, new: Links, fresh: Ints, built: int) -> Links:
    """The fresh items' links, in place of any that they had. So that rows stay bounded, any
    other item keeps only its best links to newcomers.
    """
    stale = np.isin(old.rows.row_ids, fresh) | np.isin(old.rows.indices, fresh)
    links = side_by_side([old.where(~stale), new])
    rows = links.rows
    later = np.flatnonzero((rows.indices >= built) & ~np.isin(rows.row_ids, fresh))
    kept = np.ones(len(rows.indices), np.bool_)
    kept[later] = False
    rivals = rows.where(~kept)
    kept[later[rivals.heaviest(rivals.data, NEAREST)]] = True
    return links.where(kept)
