"""What is bought with an item: by the orders that have it, and else by those that have its type."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphrec.core.sparse import (
    Csr,
    Floats,
    Ints,
    Mask,
    csr_from,
    from_scipy,
    index_of,
    pair_keys,
    row_ids_of,
    run_starts,
)
from graphrec.engine import link_candidates as links
from graphrec.engine.item_knn import bought_together
from graphrec.engine.kernel import find_entries
from graphrec.engine.ranking import RowSums, Shares
from graphrec.model.facts import DAY, Facts
from graphrec.model.model import ModelReader
from graphrec.model.outliers import usual_span
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.model.specs import AUDIENCES, TYPES
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.results import Path
from graphrec.settings import Settings
from graphrec.signals.base import Explaining, Fit, Queries, Scorer, Scores, Scoring
from graphrec.signals.item_rows import ItemRows
from graphrec.signals.links import LINKS, ReweighedLinks
from graphrec.signals.popularity import ITEM_STATISTICS, ItemFeatures

COMPLEMENTS = TableSpec("complements", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
# A row of items for each `section`: a type, for one audience.
SECTION_COMPLEMENTS = TableSpec(
    "section_complements",
    Scope.GLOBAL,
    {"section": "i8", "indptr": "i8", "item": "i4", "weight": "f4"},
)
# An item's own orders count as much as its section's once it has this many buyers.
PRIOR_BUYERS = 5
# Clothes of one type are often ordered together to be tried on, and so count this much.
SAME_TYPE = 0.3
# The span of the dates is this many half-lives of an order.
HALF_LIVES = 2
# A section keeps this many others, and this many best-sellers of each.
SECTIONS_KEPT, ITEMS_KEPT = 12, 25
# Of the links through customers' whole histories, which fill in where orders are few.
LINKS_WEIGHT = 0.3
# On recent over all-time sales.
TREND_POWER = 0.3
# A larger basket is a stock-taking or a wholesaler's, and says nothing of what goes together.
LARGEST_BASKET = 200


def scoring(model: ModelReader, settings: Settings, features: ItemFeatures) -> Scoring:
    scorers: list[tuple[Scorer, Floats]] = []
    if model.has(COMPLEMENTS):
        scorers.append((Complements(model, settings), ReweighedLinks.weights))
        scorers.append((SectionComplements(), np.ones(1)))
    if model.has(LINKS):
        scorers.append((CustomerLinks(model, settings), ReweighedLinks.weights * LINKS_WEIGHT))
    return Scoring(scorers, features.weighted(trend=TREND_POWER))


class Complements(ItemRows):
    name = "complements"
    table = COMPLEMENTS

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        shop, types = data.shop, data.type_tables[TYPES]["type"]
        baskets, buyers_of = _baskets(shop)
        found = bought_together(baskets, data.n_items, data.settings.links // 2, data.workers)
        orders = np.bincount(baskets.indices, minlength=data.n_items).clip(1)
        has_types = any(shop.concepts.labels[concept] for concept in np.unique(types[types >= 0]))
        for first, stop in found.spans():
            rows = found.between(first, stop)
            sources, targets = rows.row_ids + first, rows.indices
            # From cosines back to counts, and then to a chance of the one item given the other.
            counts = rows.data * np.sqrt(orders[sources] * orders[targets])
            chances = counts / (data.buyers[sources] + PRIOR_BUYERS)
            if has_types:
                chances[_are_of_one_type(shop, types, sources, targets)] *= SAME_TYPE
            rows.data[:] = chances
        sections = _sections_of(types, data.type_tables[AUDIENCES]["audiences"])
        return Fit(
            {
                COMPLEMENTS: COMPLEMENTS.from_csr(found),
                SECTION_COMPLEMENTS: _by_section(data, baskets, buyers_of, types, sections),
            }
        )

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [("together", "People buy it with “{}”.")] * len(entries)


class SectionComplements(Scorer):
    """These jeans have few orders, but jeans go with belts."""

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        table, items = model.table(SECTION_COMPLEMENTS), queries.history["item"]
        types, audiences = model.table(TYPES)["type"], model.table(AUDIENCES)["audiences"]
        rows = index_of(table["section"], _sections_of(types[items], audiences[items]))
        entries = np.flatnonzero(rows >= 0)
        buyers = model.table(ITEM_STATISTICS)["buyers"][items] if model.has(ITEM_STATISTICS) else 0
        doubt = PRIOR_BUYERS / (PRIOR_BUYERS + buyers)
        worth = queries.weightings @ ReweighedLinks.weights * doubt
        ends = table["indptr"][rows[entries]], table["indptr"][rows[entries] + 1]
        indptr = np.searchsorted(entries, queries.history.indptr)
        sums = RowSums(indptr, *ends, worth[entries], table["item"], table["weight"])
        return Scores(sums, entries)

    def starts(self, scores: Scores, shares: Shares) -> Ints:
        entries: Ints = scores.detail[shares.terms]
        return entries

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        sources = asked.queries.history["item"][self.starts(asked.scores, asked.shares)]
        names = asked.names.item(sources)
        for share, name in zip(asked.shares.shares.tolist(), names, strict=True):
            text = f"People buy things like it with things like “{name.title or name.id}”."
            yield Path("similar, together", share, text, item_id=name.id)


class CustomerLinks(ReweighedLinks):
    """The links that end with a step through customers."""

    def factors(self, model: ModelReader, sources: Ints, rows: Table) -> Floats:
        is_wanted = (rows["kind"] == links.TOGETHER) | (rows["kind"] == links.SIMILAR_THEN_TOGETHER)
        types = model.table(TYPES)["type"]
        own = types[sources[rows.row_ids]]
        is_same = (own >= 0) & (own == types[rows["item"]])
        return np.asarray(is_wanted * np.where(is_same, SAME_TYPE, 1))


def _sections_of(types: Ints, audiences: Ints) -> Ints:
    """Negative for an item of no type."""
    return pair_keys(types, audiences)


def _baskets(shop: Facts) -> tuple[Csr, Ints]:
    """Basket by item, and whose each is. A basket is an order or else a user's day, or all of their
    undated items. A customer's weights for an item are a unit vector, so they count once at most.
    """
    events = shop.events
    lines, rows, buyers_of = _lines(shop)
    pairs, at = shop.pair_of_events[lines], events.at[lines]
    worth = 1 / np.bincount(pairs)[pairs]
    if not np.isnan(events.at).all():
        first, last = usual_span(events.at, events.users)
        ages = np.nan_to_num((last - at) / max(last - first, DAY), nan=0.5).clip(0, 1)
        recency = np.exp2(-HALF_LIVES * ages)
        worth *= recency / recency.mean() if len(lines) else 1
    return csr_from(rows, events.items[lines], np.sqrt(worth), len(buyers_of)), buyers_of


def _lines(shop: Facts) -> tuple[Ints, Ints, Ints]:
    """One event for each basket and item, in that order; their baskets; and each basket's user."""
    weights = shop.event_weights
    is_bought = weights >= weights.max().clip(max=1)
    is_bought &= (shop.pair_weights > 0)[shop.pair_of_events]
    lines = np.flatnonzero(is_bought).astype(np.int32)
    keys, items = _basket_keys(shop)[lines], shop.events.items[lines]
    order = np.lexsort((items, keys))
    order = order[run_starts(keys[order], items[order])[:-1]]
    lines, keys = lines[order], keys[order]
    bounds = run_starts(keys)
    rows = row_ids_of(bounds)
    is_kept = (np.diff(bounds) <= LARGEST_BASKET)[rows]
    return lines[is_kept], rows[is_kept], keys[bounds[:-1]] >> 32


def _basket_keys(shop: Facts) -> Ints:
    days = np.nan_to_num(shop.events.at // DAY, nan=-1).clip(-1).astype(np.int64) + 1
    numbers = np.where(shop.orders > 0, 2**20 + shop.orders, days) if len(shop.orders) else days
    return pair_keys(shop.events.users, numbers)


def _are_of_one_type(shop: Facts, types: Ints, firsts: Ints, seconds: Ints) -> Mask:
    """Also where one's type lies above the other's."""
    if (types < 0).all():
        return np.zeros(len(firsts), np.bool_)
    concepts = shop.item_concepts
    is_below = find_entries(concepts, firsts, types[seconds]) >= 0
    return np.asarray(is_below | (find_entries(concepts, seconds, types[firsts]) >= 0))


def _by_section(
    data: TrainingData, baskets: Csr, buyers_of: Ints, types: Ints, sections: Ints
) -> Table:
    """The chance of another section given this one, times each item's share of that section."""
    typed = np.flatnonzero(sections >= 0)
    names, firsts, numbers = np.unique(sections[typed], return_index=True, return_inverse=True)
    placing = csr_from(typed, numbers, 1, data.n_items).to_scipy(len(names))
    held = from_scipy((baskets.pattern(data.n_items) @ placing).sign())
    # However many orders a customer has, they count as one.
    worth = np.bincount(buyers_of)[buyers_of] ** -0.5 * held.lengths.clip(1) ** -0.3
    weighted: Any = held.with_data(worth[held.row_ids]).to_scipy(len(names))
    by_customer = csr_from(buyers_of[held.row_ids], held.indices, 1, len(data.shop.user_keys))
    customers = from_scipy(by_customer.to_scipy(len(names))).pattern(len(names))
    pairs = from_scipy((weighted.T @ weighted) * (customers.T @ customers >= ENOUGH_HOLDERS))
    totals = np.bincount(held.indices, worth[held.row_ids] ** 2, len(names))
    pairs = pairs.with_data(pairs.data / totals[pairs.row_ids])
    examples = typed[firsts].astype(np.int32)
    is_same = _are_of_one_type(data.shop, types, examples[pairs.row_ids], examples[pairs.indices])
    pairs = _best(pairs.where(~is_same), SECTIONS_KEPT)
    sales = data.buyers[typed] + 0.1
    members = csr_from(numbers, typed, sales, len(names))
    members = _best(members, ITEMS_KEPT)
    members = members.with_data(members.data / members.totals()[members.row_ids])
    rows = from_scipy(pairs.to_scipy(len(names)) @ members.to_scipy(data.n_items))
    return SECTION_COMPLEMENTS.table(
        section=names, indptr=rows.indptr, item=rows.indices, weight=rows.data
    )


def _best(rows: Csr, count: int) -> Csr:
    return rows.where(rows.is_heaviest(rows.data, count))
