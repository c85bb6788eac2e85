"""The named queries on the best-connected user, and the analyses."""

from functools import partial
from pathlib import Path

from measuring import median_seconds, print_time, seconds

import graphrec
from graphrec.store.named_queries import named_queries

LARGEST = "MATCH (n:{}) RETURN n.id AS id ORDER BY COUNT {{ (n)-[:{}]-() }} DESC LIMIT 2"


def time_exploring(home: Path) -> None:
    with graphrec.connect(home) as shop:

        def largest(label: str, edge: str) -> list[object]:
            return shop.query(LARGEST.format(label, edge))["id"].tolist()

        user, other = largest("User", "TRUSTS")
        given = {"user": user, "other": other, "item": largest("Item", "RATED")[0]}
        given["cluster"] = largest("Cluster", "ACTIVE_IN")[0]
        for name, query in named_queries().items():
            own = {key: given[key] for key in query.defaults if key in given}
            print_time(f"`query {name}`", median_seconds(partial(shop.query, name), [own] * 5))
        for kind in ("influence", "communities", "components"):
            print_time(f"`analyze {kind}`", seconds(partial(shop.analyze, kind)))
        print_time("`graphml`", seconds(partial(shop.to_graphml, home.parent / "trust.graphml")))
