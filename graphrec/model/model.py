"""A model, and how scoring reads one: the same from memory and through Cypher."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from graphrec.core.sparse import NO_KEYS, Ints, index_of
from graphrec.engine.trust.graph import TrustGraph
from graphrec.model.tables import Table, Tables, TableSpec


class ItemIndex:
    """The build's items in the order of their keys, and then later ones in the order they came."""

    def __init__(self, built: Ints, later: Ints = NO_KEYS) -> None:
        self.keys = np.concatenate([built, later]) if len(later) else built
        self.n_built = len(built)
        self._later_by_key = np.argsort(later) + len(built)
        self._later_keys = np.sort(later)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Ints) -> Ints:
        """Each item's index, or -1."""
        found = index_of(self.keys[: self.n_built], keys)
        if len(self._later_keys):
            later = index_of(self._later_keys, keys)
            found[later >= 0] = self._later_by_key[later[later >= 0]]
        return found

    def extended(self, keys: Ints) -> ItemIndex:
        return ItemIndex(self.keys[: self.n_built], np.append(self.keys[self.n_built :], keys))


type Weights = Mapping[str, Mapping[str, float]]


class Blend(NamedTuple):
    """The signals that a score adds up, and the fitted weights of each one's parts.

    Lists that may offer what a user has had use `repeat_weights`, if there are any.
    """

    weights: Weights = {}  # noqa: RUF012
    repeat_weights: Weights = {}  # noqa: RUF012

    @property
    def signals(self) -> list[str]:
        return list(self.weights)


class Subgraph(NamedTuple):
    """Part or all of the trust graph, whose users are `user_keys`, sorted."""

    user_keys: Ints
    graph: TrustGraph


class ModelReader(Protocol):
    @property
    def items(self) -> ItemIndex: ...

    @property
    def blend(self) -> Blend: ...

    def has(self, spec: TableSpec) -> bool: ...

    def table(self, spec: TableSpec) -> Table:
        """One that is not sliced."""

    def item_rows(self, spec: TableSpec, items: Ints) -> tuple[Table, Ints]:
        """A table that has these items' rows, and which row is each one's."""

    def user_rows(self, spec: TableSpec, user_keys: Ints, chosen: Ints) -> tuple[Table, Ints]:
        """The same for `user_keys[chosen]`. An unknown user may have the row -1."""

    def subgraph(self, user_keys: Ints, depth: int, ends: Ints | None = None) -> Subgraph:
        """It holds every path of up to `depth` edges from these users.

        Given the keys of `ends`, paths of the full depth to other users may be left out.
        """


@dataclass(frozen=True)
class Model:
    """All of a model, in memory. Users are in the order of their keys."""

    items: ItemIndex
    user_keys: Ints
    tables: Tables
    graph: TrustGraph
    blend: Blend

    def has(self, spec: TableSpec) -> bool:
        return spec in self.tables

    def table(self, spec: TableSpec) -> Table:
        return self.tables[spec]

    def item_rows(self, spec: TableSpec, items: Ints) -> tuple[Table, Ints]:
        return self.tables[spec], items

    def user_rows(self, spec: TableSpec, user_keys: Ints, chosen: Ints) -> tuple[Table, Ints]:
        if user_keys is self.user_keys:
            return self.tables[spec], chosen
        return self.tables[spec], index_of(self.user_keys, user_keys[chosen])

    def subgraph(self, user_keys: Ints, depth: int, ends: Ints | None = None) -> Subgraph:
        return Subgraph(self.user_keys, self.graph)
