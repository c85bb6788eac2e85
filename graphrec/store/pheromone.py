"""Pheromone written back after a request."""

import numpy as np

from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranking
from graphrec.signals.trust import Votes
from graphrec.store.database import Database


def write_back(database: Database, build: int, ranking: Ranking, settings: Settings) -> None:
    """Step the user's edges: up if they lead to a neighbour chosen in their cluster, else down.

    The step is relative and taken under the counter's lock, so no concurrent one is lost.
    """
    details = [scores.detail for scores in ranking.scores.values()]
    searches = [own.neighbours for own in details if isinstance(own, Votes) and own.neighbours]
    if settings.search in ("direct", "none") or not searches or not len(searches[0].found.users):
        return
    (user_keys, graph), (user,), _, neighbours = searches[0]
    edges = neighbours.paths[:, 0]
    chosen: dict[str, list[int]] = {}
    direct = (neighbours.clusters == EVERY_CLUSTER) | (neighbours.clusters == graph.clusters[edges])
    for edge in np.unique(edges[direct]):
        chosen.setdefault(str(graph.clusters[edge]), []).append(int(user_keys[graph.targets[edge]]))
    database.change(
        lambda change, revision: change.run(
            "step_pheromone",
            user=int(user_keys[user]),
            build=build,
            chosen=chosen,
            step=settings.pheromone_step,
            drift=settings.pheromone_drift,
            revision=revision,
        )
    )
