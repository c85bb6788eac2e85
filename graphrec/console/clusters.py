"""The pages of all clusters and communities, and of one cluster."""

from typing import NamedTuple

import numpy as np

from graphrec.console.communities import communities
from graphrec.console.trust import edges_by_cluster, most_trusted
from graphrec.console.visit import Page, Visit, part
from graphrec.errors import UnknownIdError
from graphrec.model.specs import ITEM_CLUSTERS, POPULARITY

SHOWN = 12


class Cluster(NamedTuple):
    """`best_sellers` are keys. A cluster of users has no items."""

    number: int
    label: str
    items: int
    edges: int
    best_sellers: list[int]


def show_all(visit: Visit) -> Page:
    values = {
        "clusters": part(lambda: sorted(_clusters(visit), key=lambda own: -own.edges)),
        "trusted": part(lambda: most_trusted(visit, 10)),
        "communities": part(lambda: communities(visit)),
    }
    return Page("clusters", values)


def show_one(visit: Visit) -> Page:
    labels, given = visit.snapshot.stored.cluster_labels, visit.address.get("id")
    if given not in map(str, range(len(labels))):
        raise UnknownIdError(f"There is no cluster {given[:100]!r}. Each build numbers them anew.")
    number = int(given)
    values = {
        "number": number,
        "label": labels[number],
        "cluster": part(lambda: _clusters(visit)[number]),
        "cards": part(lambda: list(visit.cards(_clusters(visit)[number].best_sellers).values())),
        "trusted": part(lambda: most_trusted(visit, 10, number)),
    }
    return Page("cluster", values)


def _clusters(visit: Visit) -> list[Cluster]:
    model, labels = visit.model.base, visit.snapshot.stored.cluster_labels

    def work() -> list[Cluster]:
        edges, found = edges_by_cluster(model.graph, len(labels)).tolist(), []
        order = np.argsort(-model.table(POPULARITY)["popularity"], kind="stable")
        has_items = model.has(ITEM_CLUSTERS)
        own = model.table(ITEM_CLUSTERS)["cluster"][order] if has_items else np.full(len(order), -1)
        for number, label in enumerate(labels):
            keys = model.items.keys[order[own == number]]
            found.append(Cluster(number, label, len(keys), edges[number], keys[:SHOWN].tolist()))
        return found

    return visit.kept("clusters", work, version=visit.snapshot.build.patched)
