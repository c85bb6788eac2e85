"""What a method is, and what its `fit` gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.core.workers import Workers
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.model.specs import POPULARITY
from graphrec.model.tables import Table, Tables
from graphrec.settings import Settings


class GraphExtras(NamedTuple):
    """What a build stores for people to query, and scoring never reads.

    `passed` holds each edge's credit from other users' feedback, if there is any.
    """

    cluster_labels: list[str]
    global_trust: Csr
    similar_items: Csr
    passed: Floats | None = None


class Fitted(NamedTuple):
    """The extras are made on demand, since only a stored build has a use for them.

    `fitted` is for `build` to print. `recalls` are those of the validation users, if the method
    has measured them on its way.
    """

    model: Model
    extras: Callable[[], GraphExtras]
    fitted: Mapping[str, Any] = {}
    recalls: Floats | None = None


@dataclass(frozen=True)
class Method:
    """A way to fit a model, and to predict ratings from it.

    Attributes:
        predict: Takes indices of users, sorted, and of items. It gives NaN for no opinion.
        defaults: Its settings, where they differ from the usual ones.
        grid: The settings that are worth tuning, with values to try.
        fit_ratings: More tables for `predict`, where that is work that lists can do without.
        predicts_by_edges: Otherwise `predict` may be given a model without its TRUSTS edges.
        uses_guests: Whether `fit` is given guests' baskets too.
    """

    fit: Callable[[Facts, Settings, Workers], Fitted]
    predict: Callable[[Model, Settings, Ints, Ints, Workers], Floats]
    defaults: Mapping[str, object] = field(default_factory=dict)
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
    fit_ratings: Callable[[Facts, Settings, Workers], Tables] | None = None
    predicts_by_edges: bool = False
    uses_guests: bool = False


def popularity_table(votes: Csr, n_items: int) -> Table:
    return POPULARITY.table(popularity=np.bincount(votes.indices, votes.data, n_items))
