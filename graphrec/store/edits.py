"""Changes to a stored build, within one transaction."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Ints
from graphrec.model.delta import Delta, KeyedEdges
from graphrec.model.specs import CLUSTERS, ITEM_CLUSTERS
from graphrec.model.tables import Scope
from graphrec.store import nodes
from graphrec.store.batches import NODES, as_lists, slices
from graphrec.store.builds import write_placing, write_similar
from graphrec.store.database import Transaction
from graphrec.store.manifest import PATCH
from graphrec.store.models import StoredModel
from graphrec.store.packing import NODE_NAMES, pack_arrays, pack_rows


def apply_delta(transaction: Transaction, model: StoredModel, delta: Delta) -> None:
    """Store a change, whatever tables it has. `model` reads through `transaction`, and follows."""
    build, patch = model.build, model.patch
    for spec, (which, table) in delta.tables.items():
        if spec.scope == Scope.ITEM_VALUES:
            patch = patch.with_values(spec, which, table)
            continue
        keys = which if spec.scope == Scope.USER_ROWS else model.items.keys[which]
        for batch in slices(len(keys), NODES):
            rows = pack_rows({spec: table.take(np.arange(batch.start, batch.stop))})
            _replace_packed(transaction, build.number, NODE_NAMES[spec.scope], keys[batch], rows)
        if spec.whole:
            patch = patch.with_new_rows(which - model.items.n_built)
        elif spec.scope == Scope.ITEM_ROWS and spec.for_lists:
            nodes.mark("item", transaction, keys, build.revision)
    model.forget_rows()
    if patch is not model.patch:
        record = [{"bytes": pack_arrays(patch.arrays)}]
        _replace_packed(transaction, build.number, PATCH, np.zeros(1, np.int64), record)
        transaction.defer("mark_patched", build=build.number, revision=build.revision)
        model.build = build._replace(patched=build.revision)
        model.patch_with(patch)
    if delta.edges:
        user_keys, new, global_trust, by_cluster = delta.edges
        ids, old = read_edges(transaction, build.number, user_keys)
        _join_clusters(transaction, build.number, user_keys, global_trust)
        replace_edges(transaction, build.number, ids, old, new, by_cluster)


def replace_placing(
    transaction: Transaction, model: StoredModel, items: Ints, similar: Csr
) -> None:
    """The IN_CLUSTER and SIMILAR_TO edges of some items. `similar` has a row for each."""
    write, keys = partial(transaction.run, build=model.build.number), model.items.keys
    write("unplace_items", keys=keys[items].tolist())
    clusters = model.table(ITEM_CLUSTERS)["cluster"][items]
    write_placing(write, keys, items, clusters, len(model.table(CLUSTERS)["similarity"]))
    write_similar(write, keys, items, similar)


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
            changed=new.take(changed).as_lists(),
            added=new.take(before < 0).as_lists(),
        )


def _join_clusters(transaction: Transaction, build: int, user_keys: Ints, active: Csr) -> None:
    """`active` has a row for each of `user_keys`: their global trust by cluster."""
    clusters, values = as_lists(active, active.indices), as_lists(active, active.data)
    transaction.defer(
        "join_clusters", build=build, users=user_keys.tolist(), clusters=clusters, values=values
    )


def _replace_packed(
    transaction: Transaction, build: int, name: str, keys: Ints, rows: Sequence[object]
) -> None:
    transaction.defer("replace_packed", build=build, name=name, keys=keys.tolist(), rows=rows)
