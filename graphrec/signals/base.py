"""What a signal is: something that speaks for items, with a path behind each part of its score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.ranking import NO_SUMS, ItemWeights, RowSums, Shares
from graphrec.engine.trust.credit import EdgeCredit
from graphrec.model.delta import Delta
from graphrec.model.facts import Facts
from graphrec.model.history import weightings_of
from graphrec.model.model import ModelReader
from graphrec.model.privacy import ENOUGH_HOLDERS, LEAST_OTHERS
from graphrec.model.tables import Table, Tables
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import TrustBuilder, TrustEdges
from graphrec.results import ItemName, Path
from graphrec.settings import Settings


class Fit(NamedTuple):
    """`facts` are figures for `build` to print."""

    tables: Tables
    trust: TrustEdges | None = None
    facts: Mapping[str, Any] = {}


@dataclass
class Queries:
    """What signals are asked, for one list or a block of them.

    Attributes:
        history: A row for each query, with the columns of HISTORY.
        user_keys: Whose each is, or None for visitors.
        allow_repeats: Whether what they have had may be offered.
        is_stored: Whether each history is just its user's stored one, with no session on top.
    """

    history: Table
    user_keys: Ints | None = None
    allow_repeats: bool = False
    is_stored: bool = True

    @cached_property
    def weightings(self) -> Floats:
        return weightings_of(self.history)

    @property
    def least_holders(self) -> int:
        """Of an item, for a step through its buyers. A stored user may be one of them."""
        return LEAST_OTHERS if self.user_keys is None else ENOUGH_HOLDERS


class Scores(NamedTuple):
    """`detail` is whatever the signal needs in order to explain its `sums`."""

    sums: RowSums = NO_SUMS
    detail: Any = None


class Names(Protocol):
    """For reasons in words. Users are keys, and items indices."""

    def item(self, items: Ints) -> list[ItemName]: ...

    def user(self, user_keys: Ints) -> list[str]: ...

    def cluster(self, cluster: int) -> str: ...


class Explaining(NamedTuple):
    """Some paths of one scorer, for one list. Shoppers see no other user's name."""

    queries: Queries
    scores: Scores
    shares: Shares
    names: Names
    for_shoppers: bool


class NewItems(NamedTuple):
    """They ascend. `nearest` has a row for each of them, and `vectors` one for every item."""

    items: Ints
    nearest: Csr
    vectors: Csr


class ChangedUsers(NamedTuple):
    """They are the builder's chosen. It and `history` have rows for all of `user_keys`."""

    user_keys: Ints
    builder: TrustBuilder
    profiles: Callable[[Mask], Csr]
    follows: Csr
    credit: EdgeCredit
    history: Table


class LostHolders(NamedTuple):
    """Some of these users may have lost some of these items. Their histories are up to date."""

    user_keys: Ints
    items: Ints


type Change = NewItems | ChangedUsers | LostHolders


class Scorer(ABC):
    """Whatever gives paths to items. Its calls get the model's latest revision."""

    @abstractmethod
    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        """Every path from each query to an item. `weights` are those of its parts."""

    @abstractmethod
    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        """Each of the paths that are asked for, in words."""

    def starts(self, scores: Scores, shares: Shares) -> Ints | None:
        """For each path, the entry of the history that it starts at. With None, the paths to an
        item are one reason.
        """
        return None


class Scoring(NamedTuple):
    """How a kind of list is scored: its scorers, each with its weights, and the items' weights."""

    scorers: Sequence[tuple[Scorer, Floats]]
    item_weights: ItemWeights


class Signal(Scorer):
    """A scorer that a build fits. It is made once for a build and some settings."""

    name: ClassVar[str]
    # Whether some lists depend on it even where the validation set does not.
    is_essential: ClassVar[bool] = False
    # If not, it keeps its start weights, and is derived only once.
    is_fitted: ClassVar[bool] = True

    def __init__(self, model: ModelReader, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def for_shop(cls, facts: Facts) -> type[Signal] | None:
        """The signal that stands for this one in a shop, or None if it has nothing to say there."""
        return cls

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        """The parts that `score` is linear in. The blend fits those that start above 0."""
        return {}

    @classmethod
    @abstractmethod
    def fit(cls, data: TrainingData) -> Fit:
        """Derive its tables. They hold no weight of the blend."""

    def update(self, model: ModelReader, change: Change) -> Delta:
        """What must not wait for the next build."""
        return Delta()
