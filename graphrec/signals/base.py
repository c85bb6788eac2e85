"""What a signal is: something that speaks for items, with a path behind each part of its score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from graphrec.core.sparse import Csr, Ints, Mask
from graphrec.engine.ranking import NO_SUMS, RowSums, Shares
from graphrec.engine.trust.credit import EdgeCredit
from graphrec.model.delta import Delta
from graphrec.model.model import ModelReader
from graphrec.model.tables import Table, Tables
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import Trust, TrustBuilder
from graphrec.results import ItemName, Path
from graphrec.settings import Settings


class Weight(NamedTuple):
    """The default stands where the validation set gives no clear reason for another choice."""

    default: float
    choices: Sequence[float]


class Fit(NamedTuple):
    """`facts` are figures for `build` to print."""

    tables: Tables
    trust: Trust | None = None
    facts: Mapping[str, Any] = {}


class Queries(NamedTuple):
    """What signals are asked, for one list or a block of them.

    Attributes:
        history: A row for each query, with the columns of HISTORY.
        user_keys: Whose each is, or None for visitors.
        allow_repeats: Whether what they have had may be offered.
    """

    history: Table
    user_keys: Ints | None = None
    allow_repeats: bool = False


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
    """One list's items, and the paths of one signal to them. Shoppers see no other user's name."""

    queries: Queries
    items: Ints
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
    """`builder` has their ratings and their co-raters'. Its users are `user_keys`."""

    user_keys: Ints
    builder: TrustBuilder
    profiles: Callable[[Mask], Csr]
    follows: Csr
    credit: EdgeCredit


class Signal(ABC):
    """It is made once for a build and some settings. Its calls get the model's latest revision."""

    name: ClassVar[str]
    # What the blend fits. Signals may share a weight.
    weights: ClassVar[Mapping[str, Weight]] = {}

    def __init__(self, model: ModelReader, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    @abstractmethod
    def fit(cls, data: TrainingData) -> Fit:
        """Derive its tables. They hold no weight of the blend."""

    def coefficients(self, weights: Mapping[str, float]) -> Sequence[float]:
        """What `score` is linear in."""
        return [weights[name] for name in self.weights]

    @abstractmethod
    def score(self, model: ModelReader, queries: Queries, coefficients: Sequence[float]) -> Scores:
        """Every path from each query to an item."""

    @abstractmethod
    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[tuple[int, Path]]:
        """Each path in words, with its item."""

    def update(self, model: ModelReader, change: NewItems | ChangedUsers) -> Delta:
        """What must not wait for the next build."""
        return Delta()
