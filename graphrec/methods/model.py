"""What `fit` gives, and the slice of it that scoring reads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, positions
from graphrec.engine.facts import Facts
from graphrec.engine.graph import TrustGraph
from graphrec.engine.workers import Workers
from graphrec.settings import Settings


class Overview(NamedTuple):
    """The part of a model that is not per user. A process reads it once per build.

    `item_clusters` is empty where the clusters are of users. `extras` are a method's own.
    """

    item_keys: Ints
    popularity: Floats
    item_clusters: Ints
    cluster_similarity: Floats
    extras: Mapping[str, Floats] = {}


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
    """`preferences` holds, per user, the items that they would promote, ordered by cluster.

    `user_rows` holds what predicting ratings needs beyond that, by name.
    """

    overview: Overview
    user_keys: Ints
    graph: TrustGraph
    preferences: Rows
    user_rows: Mapping[str, Rows] = field(default_factory=dict)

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


@dataclass(frozen=True)
class Method:
    """`predict` takes positions of users, sorted, and of items. It gives NaN for no opinion.

    `grid` holds the settings that are worth tuning, with values to try.
    """

    fit: Callable[[Facts, Settings, Workers], Fitted]
    predict: Callable[[Model, Settings, Ints, Ints, Workers], Floats]
    defaults: Mapping[str, object] = field(default_factory=dict)
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
