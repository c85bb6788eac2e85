"""Changes to a stored build, within one transaction."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.store.batches import as_lists
from graphrec.store.database import Transaction


class KeyedEdges(NamedTuple):
    """TRUSTS edges between keys. `learned` is feedback's factor on their pheromone."""

    sources: Ints
    targets: Ints
    clusters: Ints
    trust: Floats
    affinity: Floats
    learned: Floats
    passed: Floats

    def take(self, chosen: NDArray[Any]) -> KeyedEdges:
        return KeyedEdges._make(column[chosen] for column in self)

    def columns(self) -> dict[str, list[Any]]:
        return {name: column.tolist() for name, column in self._asdict().items()}


def read_edges(
    transaction: Transaction, build: int, sources: Ints, targets: Ints | None = None
) -> tuple[NDArray[np.object_], KeyedEdges]:
    """The edges from some users, to all or to some, and the server's ids for them."""
    ends = {"users": sources.tolist(), "targets": None if targets is None else targets.tolist()}
    ids, *found = transaction.read_one("read_own_trusts", build=build, **ends)
    kinds = (np.int64, np.int64, np.int32, float, float, float, float)
    return np.array(ids, object), KeyedEdges._make(map(np.array, found, kinds, strict=True))


def replace_edges(
    transaction: Transaction,
    build: int,
    ids: NDArray[np.object_],
    old: KeyedEdges,
    new: KeyedEdges,
    by_cluster: bool,
) -> None:
    """Write only what differs. Unless `by_cluster`, a pair's one edge may change its cluster."""

    def identities(edges: KeyedEdges) -> list[tuple[int, ...]]:
        return list(zip(*(column.tolist() for column in edges[: 2 + by_cluster]), strict=True))

    place = {identity: row for row, identity in enumerate(identities(old))}
    before = np.array([place.get(identity, -1) for identity in identities(new)], np.int64)
    stays, gone = np.flatnonzero(before >= 0), np.ones(len(ids), np.bool_)
    gone[before[stays]] = False
    differs = np.array(old.take(before[stays])[2:]) != np.array(new.take(stays)[2:])
    changed = stays[differs.any(axis=0)]
    if gone.any() or len(changed) or len(stays) < len(before):
        transaction.defer(
            "edit_trusts",
            build=build,
            users=np.union1d(old.sources[gone], new.sources[changed]).tolist(),
            rows=dict.fromkeys(ids[gone], -1)
            | {id: n for n, id in enumerate(ids[before[changed]])},
            more=len(before) - len(ids),
            changed=new.take(changed).columns(),
            added=new.take(before < 0).columns(),
        )


def join_clusters(transaction: Transaction, build: int, user_keys: Ints, active: Csr) -> None:
    """`active` has a row for each of `user_keys`: their global trust by cluster."""
    clusters, values = as_lists(active, active.indices), as_lists(active, active.data)
    transaction.defer(
        "join_clusters", build=build, users=user_keys.tolist(), clusters=clusters, values=values
    )


def replace_packed(
    transaction: Transaction, build: int, name: str, keys: Ints, packed: list[bytes]
) -> None:
    transaction.defer("replace_packed", build=build, name=name, keys=keys.tolist(), bytes=packed)
