"""Small shops for tests that need no database."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphrec.core.keys import keys_of
from graphrec.core.sparse import csr_from, index_of
from graphrec.core.workers import Workers
from graphrec.engine.trust.graph import trust_graph
from graphrec.loaders.sources import read_sources
from graphrec.loaders.tables import facts_of
from graphrec.methods import registry
from graphrec.model.history import history_of_votes
from graphrec.model.model import Blend, ItemIndex, Model
from graphrec.model.specs import CLUSTERS, HISTORY, ITEM_CLUSTERS, POPULARITY
from graphrec.settings import make_settings
from graphrec.signals.ranker import Ranker
from graphrec.signals.trust import Trust

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


def in_hours(hours):
    """A time after any `forget` of a test, yet not so late that it is refused."""
    return datetime.now(UTC).replace(microsecond=0) + timedelta(hours=hours)


def orders(*rows, columns=("user_id", "item_id", "rating", "date")):
    return pd.DataFrame(rows, columns=columns[: len(rows[0])])


def facts_from(*sources):
    return facts_of(read_sources(*sources))


def fit(facts, **settings):
    chosen = registry.settings_for({"method": "atsrs"}, settings)
    return registry.fit(facts, chosen, Workers(chosen.threads))


def place(keys, id):
    return int(index_of(keys, keys_of([id]))[0])


def rows(*lists):
    """Sparse rows from lists of columns, or from dicts of column to value."""
    dicts = [row if isinstance(row, dict) else dict.fromkeys(row, 1) for row in lists]
    owners = np.array([number for number, row in enumerate(dicts) for _ in row], np.int32)
    columns = np.array([column for row in dicts for column in row], np.int32)
    return csr_from(owners, columns, [v for row in dicts for v in row.values()], len(dicts))


def graph_of(user_count, edges, first=None, pheromone=None):
    """A trust graph from (source, target, cluster, trust) tuples."""
    sources, targets, clusters, trust = map(np.array, zip(*edges, strict=True))
    first = np.full(len(edges), 0.5) if first is None else np.array(first)
    pheromone = first if pheromone is None else np.array(pheromone)
    ones = np.ones(len(edges))
    return trust_graph(user_count, sources, targets, clusters, trust, ones, first, pheromone)


def ranker_of(graph, liked, settings, signal="plain trust", **tables):
    """For a model that is made by hand. `tables` has clusters, similarity or popularity."""
    clusters = tables.get("clusters", np.zeros(20))
    model = Model(
        ItemIndex(np.arange(len(clusters))),
        np.arange(len(graph.indptr) - 1),
        {
            HISTORY: history_of_votes(liked),
            POPULARITY: POPULARITY.table(popularity=tables.get("popularity", clusters * 0)),
            ITEM_CLUSTERS: ITEM_CLUSTERS.table(cluster=clusters),
            CLUSTERS: CLUSTERS.table(similarity=tables.get("similarity", [[1]])),
        },
        graph,
        Blend({signal: {}}),
    )
    return Ranker(model, make_settings(settings))


def neighbours_of(ranker, user_key):
    (trust,) = (signal for signal in ranker.signals if isinstance(signal, Trust))
    return trust.neighbours(ranker.model, ranker.queries(np.array([user_key]))).found


def edge_values(facts, graph, source, target):
    """An edge's trust and pheromone."""
    source, target = place(facts.user_keys, source), place(facts.user_keys, target)
    (edge,) = np.flatnonzero((graph.sources == source) & (graph.targets == target))
    return graph.trust[edge], graph.pheromone[edge]


def random_orders(seed, users=25, items=45, count=220, rated=True):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "user_id": [f"u{n}" for n in random.integers(users, size=count)],
            "item_id": [f"i{n}" for n in random.integers(items, size=count)],
            "rating": random.integers(1, 6, count),
        }
    ).drop_duplicates(["user_id", "item_id"])
    return table if rated else table.drop(columns="rating")


def listed(shop, user, n=200, **options):
    return [row.item_id for row in shop.recommend(user, n, learn=False, **options)]


def edges_of(cypher, user=None):
    """The current build's edges from one user or all, by (source, target, cluster)."""
    found = cypher(
        """MATCH (build:Build {current: true}), (a)-[t:TRUSTS {build: build.number}]->(b)
        WHERE a.id = coalesce($user, a.id)
        RETURN a.id AS a, b.id AS b, t {.*, moved: t.pheromone / t.firstPheromone} AS edge""",
        user=user,
    )
    return {(row["a"], row["b"], row["edge"]["cluster"]): row["edge"] for row in found}


def moved(cypher, user=None):
    """Pheromone over its first value, where that is not 1."""
    ratios = {ends: edge["moved"] for ends, edge in edges_of(cypher, user).items()}
    return {ends: ratio for ends, ratio in ratios.items() if ratio != pytest.approx(1)}


def failure(result):
    """The one message of a command that failed cleanly."""
    assert result.exit_code != 0
    assert result.stdout == ""
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    return message


def verdicts(*rows, columns=("user_id", "item_id", "liked", "event_id")):
    return orders(*rows, columns=columns)


def with_returners(table):
    """Three more customers for each item, so that it is not private. They returned it, and so vote
    for nothing.
    """
    items = table["item_id"].unique()
    returns = [(f"returner-{item}-{n}", item, "return") for item in items for n in range(3)]
    more = orders(*returns, columns=("user_id", "item_id", "kind"))
    return pd.concat([table, more], ignore_index=True)


# Of those who like anything, Ann's only neighbours are Bob and Di. Cy is two edges away, by Bob.
CHAIN = with_returners(
    orders(
        *[("ann", "a"), ("ann", "e"), ("bob", "a"), ("bob", "b"), ("bob", "x")],
        *[("cy", "b"), ("cy", "c"), ("di", "e"), ("di", "d")],
    )
)
