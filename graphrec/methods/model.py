"""What `fit` gives, and the slice of it that scoring reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, positions
from graphrec.engine.graph import TrustGraph


class Overview(NamedTuple):
    """The part of a model that is not per user. A process reads it once per build."""

    item_keys: Ints
    popularity: Floats
    item_clusters: Ints
    cluster_similarity: Floats


class Surroundings(NamedTuple):
    """A trust graph that holds every path of one user, who is `user` in it, or -1."""

    user_keys: Ints
    graph: TrustGraph
    user: int


class ModelSlices(Protocol):
    """A model in memory, or one in Neo4j."""

    @property
    def overview(self) -> Overview: ...

    def around(self, user_key: int, depth: int) -> Surroundings: ...

    def preferences_of(self, around: Surroundings, users: Ints) -> Rows:
        """A row for each user of `around`, of which only those of `users` need be filled."""


@dataclass(frozen=True)
class Model:
    """`preferences` holds, per user, the items that they would promote, ordered by cluster."""

    overview: Overview
    user_keys: Ints
    graph: TrustGraph
    preferences: Rows

    def around(self, user_key: int, depth: int) -> Surroundings:
        user = positions(self.user_keys, np.array([user_key]))[0]
        return Surroundings(self.user_keys, self.graph, int(user))

    def preferences_of(self, around: Surroundings, users: Ints) -> Rows:
        return self.preferences


class Exhibits(NamedTuple):
    """What a build stores for people to query, and scoring never reads."""

    cluster_labels: list[str]
    global_trust: Rows
    similar_items: Rows


class Fitted(NamedTuple):
    """Exhibits are made on demand, since only a stored build has a use for them."""

    model: Model
    exhibits: Callable[[], Exhibits]
