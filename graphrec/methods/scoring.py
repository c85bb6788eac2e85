"""Scoring: the same kernels for one user or many, from memory or from Neo4j."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import NO_KEYS, Csr, Floats, Ints, Mask, empty_csr, index_of
from graphrec.core.workers import Workers
from graphrec.engine.buffers import scratch
from graphrec.engine.link_candidates import Links
from graphrec.engine.ranking import (
    Blend,
    Lists,
    Scorer,
    Shelf,
    rank_one,
    rank_users,
)
from graphrec.engine.trust.ants import Colony
from graphrec.engine.trust.graph import TrustGraph, no_edges
from graphrec.engine.trust.neighbourhood import (
    MEAN_PATH,
    NO_INDIRECT,
    STRONGEST_PATH,
    Neighbourhood,
    Search,
    Voters,
    find_neighbourhood,
)
from graphrec.model.model import Model, ModelSlices, Overview, Subgraph
from graphrec.settings import Settings

INDIRECT = {"none": NO_INDIRECT, "max": STRONGEST_PATH, "mean": MEAN_PATH}


class Ranking(NamedTuple):
    """One list, and what it was made from. `link_rows` says which row is each of `history`'s."""

    row: Lists
    around: Subgraph
    neighbours: Neighbourhood
    history: Csr
    scorer: Scorer
    links: Links
    link_rows: Ints


def search_plan(settings: Settings, cluster_similarity: Floats, across: bool) -> Search:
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
        0 if settings.search == "none" else settings.neighbours,
        settings.depth if walks else 1,
        settings.search == "exact",
        across,
        INDIRECT[settings.indirect] if walks and not across else NO_INDIRECT,
        colony,
        cluster_similarity * np.float32(settings.indirect_weight),
    )


def blend_arrays(blend: Blend) -> dict[str, Floats]:
    return {"blend": np.array(blend[:3]), "item_factors": blend.item_factors}


def make_shelf(overview: Overview, settings: Settings, allowed: Mask) -> Shelf:
    """`allowed` may run on past the build's items, to newer ones."""
    newer = len(allowed) - len(overview.item_keys)
    popularity = np.pad(overview.popularity, (0, newer))
    order = np.argsort(-popularity, kind="stable").astype(np.int32)
    groups = np.empty(0, np.int32)
    if settings.one_per_group and "groups" in overview.extras:
        own = np.arange(len(allowed) - newer, len(allowed), dtype=np.int32)
        groups = np.concatenate([overview.extras["groups"], own])
    return Shelf(allowed, popularity, order[allowed[order]], groups)


class Ranker:
    """A model under some settings."""

    def __init__(self, model: ModelSlices, settings: Settings) -> None:
        self.model, self.settings = model, settings
        overview = model.overview
        across = overview.is_blended or not len(overview.item_clusters)
        self.search = search_plan(settings, overview.cluster_similarity, across)
        direct, far, prior = overview.extras.get("blend", np.zeros(3)).tolist()
        self.blend = Blend(
            direct, far, prior, overview.extras.get("item_factors", np.empty(0, np.float32))
        )

    def voters(self, graph: TrustGraph, preferences: Csr) -> Voters:
        return Voters(graph, self.search, preferences, self.model.overview.item_clusters)

    def neighbourhood(
        self, user_key: int, ends: Ints | None = None
    ) -> tuple[Subgraph, Neighbourhood]:
        search = self.search
        around = self.model.around(
            user_key, max(search.depth, 2 * (search.indirect != NO_INDIRECT)), ends
        )
        # Only a search by cluster asks what the user likes.
        asked = [] if search.across or around.user < 0 else [around.user]
        voters = self.voters(
            around.graph, self.model.preferences_of(around, np.array(asked, np.int64))
        )
        places = scratch.places(len(around.user_keys))
        return around, find_neighbourhood(
            voters, around.user, user_key ^ self.settings.seed, places
        )

    def rank_user(self, user_key: int, hidden: Ints, shelf: Shelf, n: int) -> Ranking:
        around, neighbours = self.neighbourhood(user_key)
        users = np.append(neighbours.users, around.user) if around.user >= 0 else neighbours.users
        preferences = self.model.preferences_of(around, users)
        starts, columns, values = preferences
        own = slice(starts[around.user], starts[around.user + 1]) if around.user >= 0 else slice(0)
        history = Csr(starts, columns[own], values[own])
        return self._rank(around, neighbours, preferences, history, self.blend, hidden, shelf, n)

    def rank_history(self, items: Ints, hidden: Ints, shelf: Shelf, n: int, prior: bool) -> Ranking:
        """For someone who is not in the graph, and so trusts no one yet."""
        around, nobody = Subgraph(NO_KEYS, no_edges(0), -1), empty_csr(0)
        neighbours = find_neighbourhood(self.voters(around.graph, nobody), -1, 0, nobody.indices)
        history = Csr(nobody.indptr, items, np.ones(len(items), np.float32))
        blend = self.blend._replace(prior=self.blend.prior * prior)
        return self._rank(around, neighbours, nobody, history, blend, hidden, shelf, n)

    def _rank(
        self,
        around: Subgraph,
        neighbours: Neighbourhood,
        preferences: Csr,
        history: Csr,
        blend: Blend,
        hidden: Ints,
        shelf: Shelf,
        n: int,
    ) -> Ranking:
        links, rows = self.model.links_of(history.indices)
        scorer = Scorer(self.voters(around.graph, preferences), links.rows, blend)
        tally, n = scratch.tally(len(shelf.allowed)), min(n, len(shelf.allowed))
        row = rank_one(scorer, neighbours, history._replace(indices=rows), hidden, shelf, tally, n)
        return Ranking(row, around, neighbours, history, scorer, links, rows)


def rank_many(
    model: Model,
    settings: Settings,
    user_keys: Ints,
    hidden: Csr,
    shelf: Shelf,
    n: int,
    workers: Workers,
) -> Lists:
    """`hidden` has a row for each of `user_keys`."""
    ranker = Ranker(model, settings)
    scorer = Scorer(ranker.voters(model.graph, model.preferences), model.links.rows, ranker.blend)
    users, seeds = index_of(model.user_keys, user_keys).astype(np.int64), user_keys ^ settings.seed
    n = min(n, len(shelf.allowed))

    def rank(first: int, stop: int) -> Lists:
        block = hidden._replace(indptr=hidden.indptr[first : stop + 1])
        return rank_users(scorer, users[first:stop], seeds[first:stop], block, shelf, n)

    blocks = workers.map_blocks("Recommending", rank, len(users), 256)
    return Lists(*map(np.concatenate, zip(*blocks, strict=True)))
