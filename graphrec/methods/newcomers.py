"""An item that is newer than the build: its concepts, cluster, closest items and links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.engine.arrays import Ints, Rows, positions, rows_from, rows_of_matrix
from graphrec.engine.kmedoids import closest_items, join_clusters
from graphrec.engine.links import (
    NEAREST,
    Links,
    Steps,
    appeal_of,
    find_candidates,
    sharpened,
    side_by_side,
)
from graphrec.engine.nearest import nearest_by_terms
from graphrec.engine.similarity import Descriptions, describe
from graphrec.engine.terms import all_terms, term_vectors
from graphrec.engine.workers import Workers
from graphrec.methods.kits import ItemKit, Linking, UserKit, concept_keys
from graphrec.methods.model import Newcomers, Overview
from graphrec.settings import Settings


class Linked(NamedTuple):
    """`nearest` has a row for each fresh item. `links` has one for every item, filled with the
    fresh items' own links, and with their nearest items' links to them.
    """

    nearest: Rows
    links: Links
    newcomers: Newcomers


def _renumbered(rows: Rows, keys: Ints, known: Ints) -> Rows:
    """Columns are positions in `keys`, and become positions in `known`. Others are dropped."""
    order = np.argsort(known)
    found = positions(known[order], keys[rows.columns])
    kept = rows.where(found >= 0)
    return rows_of_matrix(kept._replace(columns=order[found[found >= 0]]).matrix(len(known)))


def concepts_of(named: Sequence[Sequence[Sequence[str]]], items: ItemKit, users: UserKit) -> Rows:
    """From each item's facets and names: its concepts that the build knows, weighted by rarity."""
    pairs = [pair for concepts in named for pair in concepts]
    keys = concept_keys([facet for facet, _ in pairs], [name for _, name in pairs])
    owners = np.repeat(np.arange(len(named)), list(map(len, named)))
    rows = rows_from(owners, np.arange(len(keys)), 1, len(named))
    rows, rarity = _renumbered(rows, keys, items.concept_keys), np.zeros(len(items.concept_keys))
    rarity[users.concepts.columns] = users.concepts.values
    return rows.with_values(rarity[rows.columns])


def vectors_of(titles: NDArray[np.object_], concepts: Rows, count: int, linking: Linking) -> Rows:
    """`count` is the number of the build's concepts."""
    terms, keys = all_terms(titles, concepts, count)
    return term_vectors(
        _renumbered(rows_of_matrix(terms), keys, linking.term_keys), linking.term_weights
    )


def _described(concepts: Rows, kit: ItemKit) -> Descriptions:
    return describe(concepts, kit.centres.facet_of, kit.centres.weights, kit.centres.eq13)


def clusters_of(
    fresh: Ints, concepts: Rows, buyers: Rows, overview: Overview, kit: ItemKit, workers: Workers
) -> Ints:
    """`concepts` has a row for each of `fresh`, which ascend, and `buyers` for every item."""
    known = overview.item_clusters.copy()
    known[fresh] = -1
    return join_clusters(known, _described(concepts, kit), kit.centres, buyers, workers)[fresh]


def closest_by_concepts(
    fresh: Ints, concepts: Rows, overview: Overview, kit: ItemKit, count: int, workers: Workers
) -> Rows:
    """`concepts` has a row for every item."""
    clusters, popularity = overview.item_clusters, overview.popularity
    return closest_items(_described(concepts, kit), fresh, clusters, popularity, count, workers)


def link(
    fresh: Ints,
    vectors: Rows,
    newcomers: Newcomers,
    linking: Linking,
    settings: Settings,
    workers: Workers,
) -> Linked:
    """`vectors` has a row for every item. A fresh item counts as among its nearest's nearest."""
    height, built = vectors.height, linking.vectors.height
    buyers = np.pad(linking.buyers, (0, height - built))
    nearest = nearest_by_terms(vectors, fresh, buyers, NEAREST, workers)
    degrees = np.hstack([linking.degrees, [newcomers.degrees] * 2])
    degrees[:, fresh] = nearest.with_values(nearest.values**3).totals()
    outward = nearest.spread(fresh, height)
    inward = outward.where(~np.isin(outward.columns, fresh)).transposed(height)
    degrees += inward.with_values(inward.values**3).totals()
    both = side_by_side([Links(rows, rows.columns) for rows in (outward, inward)]).rows
    together = linking.together.spread(np.arange(built), height)
    steps, sources = (
        Steps(sharpened(both, degrees), together, vectors),
        np.flatnonzero(both.lengths),
    )
    candidates = find_candidates(steps, appeal_of(buyers), settings.links, sources)
    links = linking.network.weigh(candidates, sources, buyers)
    rows = links.rows.spread(sources, height)

    scales, totals = np.append(linking.scales, newcomers.scales), rows.totals()
    scales[fresh] = totals[fresh]
    scales = np.where(scales > 0, scales, totals)
    rows = rows.with_values(rows.values * linking.weight / scales[rows.owners])
    links = Links(rows, links.kinds).where(
        np.isin(rows.owners, fresh) | np.isin(rows.columns, fresh)
    )
    return Linked(
        nearest, links, newcomers._replace(degrees=degrees[0, built:], scales=scales[built:])
    )


def merged_links(old: Links, new: Links, fresh: Ints, built: int) -> Links:
    """The fresh items' links, in place of any that they had. So that rows stay bounded, any
    other item keeps only its best links to newcomers.
    """
    stale = np.isin(old.rows.owners, fresh) | np.isin(old.rows.columns, fresh)
    links = side_by_side([old.where(~stale), new])
    rows = links.rows
    later = np.flatnonzero((rows.columns >= built) & ~np.isin(rows.owners, fresh))
    kept = np.ones(len(rows.columns), np.bool_)
    kept[later] = False
    rivals = rows.where(~kept)
    kept[later[rivals.heaviest(rivals.values, NEAREST)]] = True
    return links.where(kept)
