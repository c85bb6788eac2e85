"""What a change does to a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Floats, Ints, index_of
from graphrec.model.tables import Table, TableSpec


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

    def as_lists(self) -> dict[str, list[Any]]:
        return {name: column.tolist() for name, column in self._asdict().items()}


class NewEdges(NamedTuple):
    """All edges of some users, and a row for each of them of their global trust by cluster."""

    user_keys: Ints
    edges: KeyedEdges
    global_trust: Csr
    by_cluster: bool


class Delta(NamedTuple):
    """`tables` has, for each table that changes, which users (by key) or items (by index), and
    their new rows or values.
    """

    tables: Mapping[TableSpec, tuple[Ints, Table]] = {}
    edges: NewEdges | None = None

    def of_users(self, user_keys: Ints) -> Delta:
        """Of a change to users alone, the part for some of them."""
        tables = {
            spec: (user_keys, table.take(index_of(keys, user_keys)))
            for spec, (keys, table) in self.tables.items()
        }
        if self.edges is None:
            return Delta(tables)
        keys, edges, global_trust, by_cluster = self.edges
        own = edges.take(index_of(user_keys, edges.sources) >= 0)
        active = global_trust.take(index_of(keys, user_keys))
        return Delta(tables, NewEdges(user_keys, own, active, by_cluster))
