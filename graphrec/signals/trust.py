"""The votes of a user's neighbours, whom ants find along the TRUSTS edges."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints, empty_csr, index_of
from graphrec.engine import buffers
from graphrec.engine.kernel import kernel, wide
from graphrec.engine.ranking import RowSums
from graphrec.engine.trust import neighbourhood
from graphrec.engine.trust.ants import Colony
from graphrec.engine.trust.credit import EdgeCredit
from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.engine.trust.neighbourhood import Neighbourhood, Search, find_neighbourhoods
from graphrec.model.content import user_profiles
from graphrec.model.delta import Delta, KeyedEdges, NewEdges
from graphrec.model.model import ItemIndex, ModelReader, Subgraph
from graphrec.model.specs import CLUSTERS, HISTORY, ITEM_CLUSTERS
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import (
    TrailFinder,
    TrustBuilder,
    TrustConfig,
    TrustEdges,
    edge_credit,
)
from graphrec.results import ItemName, Path, Step
from graphrec.settings import Settings
from graphrec.signals.base import (
    Change,
    ChangedUsers,
    Explaining,
    Fit,
    Queries,
    Scores,
    Signal,
)

INDIRECT = {
    "none": neighbourhood.NO_INDIRECT,
    "max": neighbourhood.STRONGEST_PATH,
    "mean": neighbourhood.MEAN_PATH,
}
# Added to the neighbours' total weight, so that a few faint ones do not speak as if sure.
SHRINKAGE = 0.01
# The blend is fitted with no feedback, so what that adds to the votes has a weight of its own.
FEEDBACK_WEIGHT = 0.2
# Beyond `pheromone_drift`, for rounding.
DRIFT_MARGIN = 0.02
SHARED_ITEMS_NAMED = 2
LIKE_MINDED = "People whose taste is like yours like this."
SAME_STEPS = "People with choices like yours, such as “{}”, chose this too."


class Neighbours(NamedTuple):
    """Query q, who is `users[q]` in the subgraph, has the entries `indptr[q]:indptr[q + 1]`."""

    subgraph: Subgraph
    users: Ints
    indptr: Ints
    found: Neighbourhood


class Votes(NamedTuple):
    """Who is behind each term of the sums.

    Attributes:
        neighbours: What the search of the stored edges found, if there was one.
        entries: Each term's among those, where that is not simply its number.
        meeting_items: Under trails, the item at which each term's user meets the query, or -1.
    """

    neighbours: Neighbours | None
    entries: Ints | None = None
    meeting_items: Ints | None = None


class Trust(Signal):
    """One search through all clusters. A vote goes by the square of its path's strength, and the
    direct neighbours' votes weigh `direct` in all, and the farther ones' `far`.
    """

    name = "trust"
    by_cluster = False

    def __init__(self, model: ModelReader, settings: Settings) -> None:
        super().__init__(model, settings)
        self.search = search_plan(settings, model.table(CLUSTERS)["similarity"], self.by_cluster)
        self._direct_search = self.search._replace(depth=1)
        # Indirect trust takes two edges, whatever the depth.
        is_indirect = self.search.indirect != neighbourhood.NO_INDIRECT
        self._reach = max(self.search.depth, 2) if is_indirect else self.search.depth

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        return {"direct": 0.1, "far": 0.03}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        return Fit({}, cls.build_edges(data))

    @staticmethod
    def build_edges(data: TrainingData, trails_of: TrailFinder | None = None) -> TrustEdges:
        """Eq 3 over all of a user's items, with stated trust."""
        facts, clusters, settings = data.facts, data.item_clusters, data.settings
        ratings = data.weighting.ratings(facts)
        config = TrustConfig.of(False, "eq3", ratings, facts.follows)
        builder = TrustBuilder(ratings, clusters, config, settings, data.workers)
        if data.held_out is not None:  # affinity and credit have next to no say in the blend
            nobody = empty_csr(len(facts.user_keys))
            return builder.trust(lambda _: nobody, facts.follows, EdgeCredit.none(), trails_of)
        index = ItemIndex(facts.item_keys)
        credit = edge_credit(facts.credit, facts.user_keys, index, clusters, settings)
        votes = data.history.csr()
        return builder.trust(
            lambda _: user_profiles(facts, votes), facts.follows, credit, trails_of
        )

    def neighbours(
        self, model: ModelReader, queries: Queries, ends: Ints | None = None, walks: bool = True
    ) -> Neighbours:
        """Given the keys of `ends`, paths of the full depth to others may be missed. Unless it
        `walks`, only the users' own edges are followed.
        """
        assert queries.user_keys is not None
        search = self.search if walks else self._direct_search
        subgraph = model.subgraph(queries.user_keys, self._reach if walks else 1, ends)
        users = index_of(subgraph.user_keys, queries.user_keys)
        liked = queries.history.csr()
        if self.by_cluster:
            liked = liked._replace(indices=model.table(ITEM_CLUSTERS)["cluster"][liked.indices])
        seeds = queries.user_keys ^ self.settings.seed
        slots = buffers.slots(len(subgraph.user_keys))
        indptr, found = find_neighbourhoods(subgraph.graph, search, users, seeds, liked, slots)
        return Neighbours(subgraph, users, indptr, found)

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        if queries.user_keys is None:
            return Scores()
        has_far_votes = not len(weights) or bool(weights[-1])
        neighbours = self.neighbours(model, queries, walks=has_far_votes)
        subgraph, _, indptr, found = neighbours
        history, rows = model.user_rows(HISTORY, subgraph.user_keys, found.users)
        clusters = model.table(ITEM_CLUSTERS)["cluster"] if self.by_cluster else rows[:0]
        starts, stops = _votes(history.indptr, history["item"], rows, found.clusters, clusters)
        votes = self.vote_weights(neighbours, weights)
        sums = RowSums(indptr, starts, stops, votes, history["item"], history["like"])
        return Scores(sums, Votes(neighbours))

    def vote_weights(self, neighbours: Neighbours, weights: Floats) -> Floats:
        subgraph, _, indptr, found = neighbours
        direct, far = weights.tolist()
        trust, drift = subgraph.graph.trust, self.search.drift
        return _vote_weights(indptr, found.strengths, found.paths, trust, (direct, far, drift))

    def explain(self, model: ModelReader, asked: Explaining) -> Iterator[Path]:
        terms, shares = asked.shares.terms, asked.shares.shares.tolist()
        neighbours, entries, meeting_items = asked.scores.detail
        meetings: list[ItemName | None] = [None] * len(terms)
        if meeting_items is not None:
            met = meeting_items[terms]
            names = zip(asked.names.item(met), met.tolist(), strict=True)
            meetings = [name if item >= 0 else None for name, item in names]
        if asked.for_shoppers or neighbours is None:
            for share, name in zip(shares, meetings, strict=True):
                text = SAME_STEPS.format(name.title or name.id) if name else LIKE_MINDED
                yield Path("trust", share, text, (), None, name and name.id)
        elif len(terms):
            voters = terms if entries is None else entries[terms]
            paths, strengths = neighbours.found.paths[voters], neighbours.found.strengths[voters]
            steps = dict(
                self._steps(model, asked, neighbours.subgraph, np.unique(paths[paths >= 0]))
            )
            rows = zip(shares, meetings, paths.tolist(), strengths.tolist(), strict=True)
            for share, name, edges, strength in rows:
                route = tuple(steps[edge] for edge in edges if edge >= 0)
                text = _in_words(route, name)
                yield Path("trust", share, text, route, strength, name and name.id)

    def _steps(
        self, model: ModelReader, asked: Explaining, subgraph: Subgraph, edges: Ints
    ) -> Iterable[tuple[int, Step]]:
        user_keys, graph = subgraph
        sources = np.searchsorted(graph.indptr, edges, "right") - 1
        users, ends = np.unique([sources, graph.targets[edges]], return_inverse=True)
        history, rows = model.user_rows(HISTORY, user_keys, users.astype(np.int32))
        liked = history.take(rows).csr()
        liked = liked.where(liked.data > 0)
        shared = []
        for source, target, cluster in zip(*ends, graph.clusters[edges], strict=True):
            both = np.intersect1d(liked.indices_of(source), liked.indices_of(target), True)
            if self.by_cluster:
                both = both[model.table(ITEM_CLUSTERS)["cluster"][both] == cluster]
            shared.append(both[:SHARED_ITEMS_NAMED])
        ids, names = (
            asked.names.user(user_keys[users]),
            iter(asked.names.item(np.concatenate(shared))),
        )
        for edge, source, target, both in zip(edges.tolist(), *ends, shared, strict=True):
            cluster = int(graph.clusters[edge])
            titles = tuple(name.title or name.id for name in (next(names) for _ in both))
            label = asked.names.cluster(cluster)
            trust, pheromone = float(graph.trust[edge]), float(graph.pheromone[edge])
            yield edge, Step(ids[source], ids[target], cluster, label, trust, pheromone, titles)

    def update(self, model: ModelReader, change: Change) -> Delta:
        """The changed users' own edges, by the code that built them."""
        if not isinstance(change, ChangedUsers):
            return Delta()
        keys, builder, chosen = change.user_keys, change.builder, change.builder.chosen
        assert chosen is not None
        graph, learned, passed, active = builder.trust(
            change.profiles, change.follows, change.credit, self.trail_finder(model, change)
        )
        ends = keys[graph.sources], keys[graph.targets]
        edges = KeyedEdges(*ends, graph.clusters, graph.trust, graph.affinity, learned, passed)
        return Delta(edges=NewEdges(keys[chosen], edges, active().take(chosen), self.by_cluster))

    def trail_finder(self, model: ModelReader, change: ChangedUsers) -> TrailFinder | None:
        return None


class PlainTrust(Trust):
    """As in the papers, a vote is its path's strength. Their methods fit the edges themselves."""

    name = "plain trust"

    def vote_weights(self, neighbours: Neighbours, weights: Floats) -> Floats:
        return neighbours.found.strengths


class ClusterTrust(PlainTrust):
    """ATSRS: a search in each cluster, whose neighbours vote for that cluster's items."""

    name = "cluster trust"
    by_cluster = True


def search_plan(settings: Settings, cluster_similarity: Floats, by_cluster: bool) -> Search:
    colony = Colony(
        settings.ants,
        settings.alpha,
        settings.beta,
        settings.rho,
        settings.deposit,
        settings.iterations,
        settings.patience,
        settings.eta == "local",
        settings.prune,
    )
    walks = settings.search in ("ants", "exact")
    return Search(
        size=0 if settings.search == "none" else settings.neighbours,
        depth=settings.depth if walks else 1,
        exact=settings.search == "exact",
        across=not by_cluster,
        indirect=INDIRECT[settings.indirect if walks and by_cluster else "none"],
        colony=colony,
        crossing=cluster_similarity * np.float32(settings.indirect_weight),
        drift=settings.pheromone_drift + DRIFT_MARGIN,
    )


@kernel
def _vote_weights(
    indptr: Ints, strengths: Floats, paths: Ints, trust: Floats, config: tuple[float, float, float]
) -> Floats:
    """The direct neighbours' votes weigh more in all as feedback raises their pheromone."""
    direct_weight, far_weight, drift = config
    weights = strengths**2
    for query in range(len(indptr) - 1):
        entries = range(indptr[query], indptr[query + 1])
        direct, at_first, far = SHRINKAGE, SHRINKAGE, SHRINKAGE**2
        for entry in entries:
            if paths[entry, 1] < 0:
                direct += weights[entry]
                at_first += float(trust[paths[entry, 0]]) ** 2
            else:
                far += weights[entry]
        rise = direct / at_first
        total = direct_weight * min(rise * drift**2, 1) + FEEDBACK_WEIGHT * max(rise - drift**2, 0)
        for entry in entries:
            weights[entry] *= total / direct if paths[entry, 1] < 0 else far_weight / far
    return weights


@kernel
def _votes(
    indptr: Ints, items: Ints, rows: Ints, clusters: Ints, item_clusters: Ints
) -> tuple[Ints, Ints]:
    """The range of each neighbour's row that lies in their path's cluster."""
    starts, stops = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64)
    for voter, row in enumerate(rows):
        if row < 0:
            continue
        first, stop = indptr[row], indptr[row + 1]
        if clusters[voter] != EVERY_CLUSTER:
            first = _first_from(items, item_clusters, first, stop, wide(clusters[voter]))
            stop = _first_from(items, item_clusters, first, stop, clusters[voter] + 1)
        starts[voter], stops[voter] = first, stop
    return starts, stops


@kernel
def _first_from(items: Ints, item_clusters: Ints, low: int, high: int, cluster: int) -> int:
    """Bisect a range of items that is ordered by cluster."""
    while low < high:
        middle = (low + high) >> 1
        if item_clusters[items[middle]] < cluster:
            low = middle + 1
        else:
            high = middle
    return low


def _in_words(steps: tuple[Step, ...], meeting: ItemName | None) -> str:
    def clause(step: Step) -> str:
        reason = f"; both like “{step.shared[0]}”" if step.shared else ""
        return f"trusts {step.target} in {step.cluster_label} ({step.trust:.2f}{reason})"

    last = (
        f"took this around the time of “{meeting.title or meeting.id}”" if meeting else "likes this"
    )
    return f"{steps[0].source} {', who '.join(map(clause, steps))}, who {last}."
