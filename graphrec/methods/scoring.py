"""Scoring: the same kernels for one user or many, from memory or from Neo4j."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.ants import Colony
from graphrec.engine.arrays import Floats, Ints, Rows, positions
from graphrec.engine.neighbourhood import (
    MEAN_PATH,
    NO_INDIRECT,
    STRONGEST_PATH,
    Neighbourhood,
    Search,
    Voters,
    find_neighbourhood,
)
from graphrec.engine.ranking import Lists, Shelf, add_votes, fill_list, rank_users
from graphrec.engine.workers import Workers
from graphrec.methods.model import Model, ModelSlices, Overview, Surroundings
from graphrec.settings import Settings

INDIRECT = {"none": NO_INDIRECT, "max": STRONGEST_PATH, "mean": MEAN_PATH}


class Ranking(NamedTuple):
    """One user's list, and what it was made from."""

    items: Ints
    scores: Floats
    around: Surroundings
    neighbours: Neighbourhood
    preferences: Rows


def search_plan(settings: Settings, overview: Overview) -> Search:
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
    exact, direct = settings.search == "exact", settings.search == "direct"
    depth, indirect = (1, NO_INDIRECT) if direct else (settings.depth, INDIRECT[settings.indirect])
    crossing = overview.cluster_similarity * np.float32(settings.indirect_weight)
    return Search(settings.neighbours, depth, exact, indirect, colony, crossing)


def voters_of(model: Model, settings: Settings) -> Voters:
    plan = search_plan(settings, model.overview)
    return Voters(model.graph, plan, model.preferences, model.overview.item_clusters)


def neighbourhood_of(model: ModelSlices, around: Surroundings, settings: Settings) -> Neighbourhood:
    if around.user < 0:
        nobody = np.empty(0, np.int32)
        return Neighbourhood(nobody, nobody, np.empty(0), np.empty((0, 2), np.int64))
    seed = int(around.user_keys[around.user]) ^ settings.seed
    scratch = np.full(len(around.user_keys), -1, np.int32)
    plan = search_plan(settings, model.overview)
    own = model.preferences_of(around, np.array([around.user]))
    voters = Voters(around.graph, plan, own, model.overview.item_clusters)
    return find_neighbourhood(voters, around.user, seed, scratch)


def rank_one(
    model: ModelSlices, settings: Settings, user_key: int, hidden: Ints, shelf: Shelf, n: int
) -> Ranking:
    plan = search_plan(settings, model.overview)
    around = model.around(
        user_key, plan.depth if plan.indirect == NO_INDIRECT else max(plan.depth, 2)
    )
    neighbours = neighbourhood_of(model, around, settings)
    preferences = model.preferences_of(around, neighbours.users)
    scores, voted = np.zeros(len(shelf.allowed)), np.empty(len(shelf.allowed) + 1, np.int32)
    count = add_votes(neighbours, preferences, model.overview.item_clusters, scores, voted)
    n = min(n, len(shelf.allowed))
    row = Lists(np.full(n, -1, np.int32), np.zeros(n))
    fill_list(scores, voted[:count], hidden, shelf, row)
    full = row.items >= 0
    return Ranking(row.items[full], row.scores[full], around, neighbours, preferences)


def rank_many(
    model: Model,
    settings: Settings,
    user_keys: Ints,
    hidden: Rows,
    shelf: Shelf,
    n: int,
    workers: Workers,
) -> Lists:
    """`hidden` has a row for each of `user_keys`."""
    voters = voters_of(model, settings)
    users, seeds = positions(model.user_keys, user_keys).astype(np.int64), user_keys ^ settings.seed
    n = min(n, len(shelf.allowed))

    def rank(first: int, stop: int) -> Lists:
        block = hidden._replace(starts=hidden.starts[first : stop + 1])
        return rank_users(voters, users[first:stop], seeds[first:stop], block, shelf, n)

    blocks = workers.map_blocks("Recommending", rank, len(users), 256)
    return Lists(*map(np.concatenate, zip(*blocks, strict=True)))
