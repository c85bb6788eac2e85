"""Links between items that are alike or bought together, weighted by a small network."""

from abc import abstractmethod

import numpy as np

from graphrec.core.heap import release_freed
from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.core.workers import Workers
from graphrec.engine import link_candidates as pairs
from graphrec.engine.item_knn import bought_together
from graphrec.engine.link_candidates import CandidatePairs, KnnGraphs
from graphrec.engine.link_mlp import LinkMlp, find_examples, train
from graphrec.engine.linker import Linker
from graphrec.engine.ranking import RowSums
from graphrec.model.delta import Delta
from graphrec.model.history import WEIGHTINGS
from graphrec.model.model import ModelReader
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.tables import Scope, Table, TableSpec, side_by_side
from graphrec.model.training import TrainingData
from graphrec.signals.base import Change, Fit, NewItems, Queries, Scores
from graphrec.signals.item_rows import ItemRows

LINKS = TableSpec("links", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4", "kind": "i1"})
_PAIRS = {"item": "i4", "weight": "f4"}
# The rest is for items that join a build. An item's links are the network's over its `scale`.
TOGETHER = TableSpec("together", Scope.ITEM_ROWS, _PAIRS, for_lists=False, whole=True)
NEAREST = TableSpec("nearest", Scope.ITEM_ROWS, _PAIRS, for_lists=False)
LINK_STATISTICS = TableSpec(
    "link_statistics",
    Scope.ITEM_VALUES,
    {"out_degree": "f8", "in_degree": "f8", "buyers": "f4", "scale": "f8"},
    for_lists=False,
)
MLP = TableSpec(
    "link_mlp", Scope.GLOBAL, {"parameters": "f8", "centre": "f4", "spread": "f4"}, for_lists=False
)
REASONS = {
    pairs.SIMILAR: ("similar", "It is like “{}”."),
    pairs.TOGETHER: ("together", "People who have “{}” have this too."),
    pairs.SIMILAR_THEN_TOGETHER: (
        "similar, together",
        "People who have items like “{}” have this too.",
    ),
    pairs.TOGETHER_THEN_SIMILAR: (
        "together, similar",
        "It is like what people who have “{}” also choose.",
    ),
}
# What a pair that was returned weighs.
RETURNED = 0.05


class Links(ItemRows):
    name = "links"
    table = LINKS
    start = 1.0
    is_essential = True  # nothing else reaches an item that has no buyers yet
    public_kinds = 1 << pairs.SIMILAR | 1 << pairs.SIMILAR_THEN_TOGETHER

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        """The network is trained in the first fit, and applied again in the second."""
        settings, workers, buyers = data.settings, data.workers, data.buyers
        degrees = pairs.degrees_of(data.content.nearest)
        similar, together = pairs.sharpened(data.content.nearest, degrees), _together(data)
        graphs = KnnGraphs(similar, together, data.content.vectors)
        linker = Linker(graphs, pairs.popularity_boost(buyers), settings.links)
        if data.held_out is None:
            mlp = _mlp_of(data.earlier[MLP]) if MLP in data.earlier else LinkMlp.untrained()
        else:
            linker, seed = linker.for_several_passes(workers), settings.seed
            examples = find_examples(linker, data.likings, data.held_out, buyers, seed, workers)
            mlp = train(examples, seed)
        first_steps = TOGETHER.from_csr(together.firsts(pairs.BREADTH))
        release_freed()
        links = _weigh(mlp, linker, buyers, workers)
        del linker, graphs, similar, together
        # They add up to 1 for the item of an average purchase, and for each unsold one.
        totals = links.csr().totals()
        scales = np.where(buyers > 0, np.average(totals, weights=buyers), totals)
        divisors = np.maximum(scales, 1e-30).astype(np.float32)
        for first, stop in links.csr().spans():
            rows = links.csr().between(first, stop)
            rows.data[:] /= np.repeat(divisors[first:stop], rows.lengths)
        statistics = LINK_STATISTICS.table(
            out_degree=degrees[0], in_degree=degrees[1], buyers=buyers, scale=scales
        )
        return Fit(
            {
                LINKS: links,
                TOGETHER: first_steps,
                NEAREST: NEAREST.empty(data.n_items),
                LINK_STATISTICS: statistics,
                MLP: MLP.table(parameters=mlp.parameters, centre=mlp.centre, spread=mlp.spread),
            }
        )

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [REASONS[kind] for kind in rows["kind"][entries].tolist()]

    def update(self, model: ModelReader, change: Change) -> Delta:
        """A new item gets links, and its nearest items get links to it."""
        if not isinstance(change, NewItems):
            return Delta()
        links, statistics = self._link(model, change)
        earlier, rows = model.item_rows(NEAREST, change.items)
        touched = [change.items, change.nearest.indices, earlier.take(rows)["item"]]
        changed = np.unique(np.concatenate(touched)).astype(np.int32)
        old, rows = model.item_rows(LINKS, changed)
        old = old.take(rows).spread(changed, len(model.items))
        merged = _merged(old, links, change.items, model.items.n_built)
        later = np.arange(model.items.n_built, len(model.items))
        return Delta(
            {
                LINKS: (changed, merged.take(changed)),
                NEAREST: (change.items, NEAREST.from_csr(change.nearest)),
                LINK_STATISTICS: (later, statistics),
            }
        )

    def _link(self, model: ModelReader, new: NewItems) -> tuple[Table, Table]:
        """Links from and to the new items, and the statistics of all that the build lacked."""
        n_items, statistics = len(model.items), model.table(LINK_STATISTICS)
        buyers = statistics["buyers"]
        outward = new.nearest.spread(new.items, n_items)
        inward = outward.where(~np.isin(outward.indices, new.items)).transposed(n_items)
        degrees = np.array([statistics["out_degree"], statistics["in_degree"]])
        degrees[:, new.items] = new.nearest.with_data(new.nearest.data**3).totals()
        degrees += inward.with_data(inward.data**3).totals()
        both = side_by_side(NEAREST.from_csr(outward), NEAREST.from_csr(inward)).csr()
        graphs = KnnGraphs(pairs.sharpened(both, degrees), model.table(TOGETHER).csr(), new.vectors)
        sources = np.flatnonzero(both.lengths)
        boost = pairs.popularity_boost(buyers)
        found = pairs.find_candidates(graphs, boost, self.settings.links, sources)
        links = _as_table(_mlp_of(model.table(MLP)), found, sources, buyers).spread(
            sources, n_items
        )
        totals, scales = links.csr().totals(), statistics["scale"].copy()
        scales[new.items] = totals[new.items]
        scales = np.where(scales > 0, scales, totals)
        links["weight"][:] /= scales[links.row_ids]
        later = slice(model.items.n_built, None)
        return links.where(_touches(links, new.items)), LINK_STATISTICS.table(
            out_degree=degrees[0, later],
            in_degree=degrees[1, later],
            buyers=buyers[later],
            scale=scales[later],
        )


def _mlp_of(table: Table) -> LinkMlp:
    return LinkMlp(table["parameters"], table["centre"], table["spread"])


def _together(data: TrainingData) -> Csr:
    baskets = data.likings.with_data(data.shop.pair_weights.clip(RETURNED))
    found = bought_together(baskets, data.n_items, data.settings.links // 2 + 1, data.workers)
    return found.where(np.repeat(data.buyers >= LEAST_OTHERS, found.lengths))


def _as_table(mlp: LinkMlp, found: CandidatePairs, sources: Ints, buyers: Floats) -> Table:
    rows = mlp.weigh(found, sources, buyers)
    return LINKS.table(rows.indptr, item=rows.indices, weight=rows.data, kind=found.kinds)


def _weigh(mlp: LinkMlp, linker: Linker, buyers: Floats, workers: Workers) -> Table:
    def block(first: int, stop: int) -> Table:
        return _as_table(mlp, linker.block(first, stop), np.arange(first, stop), buyers)

    return LINKS.stacked(linker.over_blocks("Weighing links", block, workers))


def _touches(links: Table, items: Ints) -> Mask:
    return np.isin(links.row_ids, items) | np.isin(links["item"], items)


def _merged(old: Table, new: Table, fresh: Ints, n_built: int) -> Table:
    """The fresh items' links, in place of any that they had. So that rows stay bounded, any
    other item keeps only its best links to items that the build lacked.
    """
    links = side_by_side(old.where(~_touches(old, fresh)), new)
    is_capped = (links["item"] >= n_built) & ~np.isin(links.row_ids, fresh)
    capped: Csr = links.csr().where(is_capped)
    kept = ~is_capped
    kept[is_capped] = capped.is_heaviest(capped.data, pairs.NEAREST)
    return links.where(kept)


class ReweighedLinks(Links):
    """The same links for another kind of list, each times a factor. Any history is one basket."""

    weights = np.array([weighting == "all" for weighting in WEIGHTINGS], float)

    @abstractmethod
    def factors(self, model: ModelReader, sources: Ints, links: Table) -> Floats:
        """For each entry of `links`, whose rows are those of the items `sources`."""

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        sums, (table, starts) = super().score(model, queries, weights)
        bounds = np.column_stack([sums.starts, sums.stops]).ravel()
        links = Table(table.columns, bounds).take(np.arange(0, len(bounds), 2))
        data = links["weight"] * self.factors(model, queries.history["item"][starts], links)
        ends = links.indptr[:-1], links.indptr[1:]
        sums = RowSums(sums.indptr, *ends, sums.weights, links["item"], data.astype(np.float32))
        return Scores(sums, (links, starts))
