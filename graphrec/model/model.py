"""What `fit` gives, and the slice of it that scoring reads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, index_of
from graphrec.core.workers import Workers
from graphrec.engine.link_candidates import Links, no_links
from graphrec.engine.trust.graph import TrustGraph
from graphrec.model.facts import Facts
from graphrec.settings import Settings


class Overview(NamedTuple):
    """The part of a model that is not per user. A process reads it once per build.

    `item_clusters` is empty where the clusters are of users. `extras` are a method's own.
    The build's items are in the order of their keys, and newcomers follow in the order they came.
    """

    item_keys: Ints
    popularity: Floats
    item_clusters: Ints
    cluster_similarity: Floats
    extras: Mapping[str, Any] = {}

    @property
    def is_blended(self) -> bool:
        """Whether links between items count beside the neighbours' votes."""
        return "blend" in self.extras

    @property
    def built(self) -> int:
        """How many of the items the build itself had."""
        return len(self.item_keys) - len(self.extras.get("newcomers_by_key", ()))

    def find(self, keys: Ints) -> Ints:
        """Each item's position, or -1."""
        found = index_of(self.item_keys[: self.built], keys)
        if len(order := self.extras.get("newcomers_by_key", ())):
            later = index_of(self.item_keys[order], keys)
            found[later >= 0] = order[later[later >= 0]]
        return found

    def with_newcomers(self, newcomers: Newcomers) -> Overview:
        """In place of any that it has. Until the next build, they count as unsold."""
        built, count = self.built, len(newcomers.keys)

        def extended(values: Any, more: Any) -> Any:
            return np.concatenate(
                [values[:built], np.broadcast_to(more, count)], dtype=values.dtype
            )

        extras = {**self.extras, "newcomers_by_key": np.argsort(newcomers.keys) + built}
        if "groups" in extras:
            extras["groups"] = extended(extras["groups"], newcomers.groups)
        if self.is_blended:
            extras["item_factors"] = extended(extras["item_factors"], extras["unsold_factor"])
        return Overview(
            extended(self.item_keys, newcomers.keys),
            extended(self.popularity, np.float32(0)),
            extended(self.item_clusters, newcomers.clusters),
            self.cluster_similarity,
            extras,
        )


class Newcomers(NamedTuple):
    """Items that have joined a build, each at some revision. The last two serve their links."""

    keys: Ints
    clusters: Ints
    groups: Ints
    revisions: Ints
    degrees: Floats
    scales: Floats

    @classmethod
    def blank(cls, keys: Ints) -> Newcomers:
        kinds = (np.int32, np.int32, np.int64, float, float)
        return cls._make([keys, *(np.zeros(len(keys), kind) for kind in kinds)])


class Subgraph(NamedTuple):
    """A trust graph that holds every path of one user, who is `user` in it, or -1."""

    user_keys: Ints
    graph: TrustGraph
    user: int

    @classmethod
    def of(cls, user_key: int, user_keys: Ints, graph: TrustGraph) -> Subgraph:
        user = int(user_keys.searchsorted(user_key))
        is_known = user < len(user_keys) and user_keys[user] == user_key
        return cls(user_keys, graph, user if is_known else -1)


class ModelSlices(Protocol):
    """A model in memory, or one in Neo4j."""

    @property
    def overview(self) -> Overview: ...

    def around(self, user_key: int, depth: int, ends: Ints | None) -> Subgraph:
        """Given the keys of `ends`, paths of the full depth to other users may be left out."""

    def preferences_of(self, around: Subgraph, users: Ints) -> Csr:
        """A row for each user of `around`, of which only those of `users` need be filled."""

    def links_of(self, items: Ints) -> tuple[Links, Ints]:
        """Links, if the method has any, and which of their rows is each item's."""


@dataclass(frozen=True)
class Model:
    """`preferences` holds, per user, the items that they would promote, ordered by cluster.

    `user_rows` holds what predicting ratings needs beyond that, by name.
    """

    overview: Overview
    user_keys: Ints
    graph: TrustGraph
    preferences: Csr
    user_rows: Mapping[str, Csr] = field(default_factory=dict)
    links: Links = field(default_factory=no_links)

    def around(self, user_key: int, depth: int, ends: Ints | None) -> Subgraph:
        return Subgraph.of(user_key, self.user_keys, self.graph)

    def preferences_of(self, around: Subgraph, users: Ints) -> Csr:
        return self.preferences

    def links_of(self, items: Ints) -> tuple[Links, Ints]:
        return self.links, items


class Exhibits(NamedTuple):
    """What a build stores for people to query and for updates, and scoring never reads.

    `passed` holds each edge's credit from other users' feedback, if there is any.
    """

    cluster_labels: list[str]
    global_trust: Csr
    similar_items: Csr
    fitted: Mapping[str, Any] = {}
    kits: Mapping[str, Any] = {}
    passed: Floats | None = None


class Fitted(NamedTuple):
    """Exhibits are made on demand, since only a stored build has a use for them."""

    model: Model
    exhibits: Callable[[], Exhibits]


@dataclass(frozen=True)
class Method:
    """`predict` takes positions of users, sorted, and of items. It gives NaN for no opinion.

    `grid` holds the settings that are worth tuning, with values to try. `fit_ratings`
    completes a model for `predict`, where that is work that lists can do without. Unless
    `predicts_by_edges`, `predict` may be given a model without its TRUSTS edges and links.
    """

    fit: Callable[[Facts, Settings, Workers], Fitted]
    predict: Callable[[Model, Settings, Ints, Ints, Workers], Floats]
    defaults: Mapping[str, object] = field(default_factory=dict)
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
    fit_ratings: Callable[[Facts, Model, Settings, Workers], Model] | None = None
    predicts_by_edges: bool = False
