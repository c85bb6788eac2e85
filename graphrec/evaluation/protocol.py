"""What an evaluation holds out, and what it measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graphrec.errors import InputError, check_choices

if TYPE_CHECKING:
    from graphrec.loaders.reading import Reading, Source

SPLITS = ("time", "random", "leave-one-out", "last-basket", "sessions", "k-fold")
LIST_METRICS = (
    "recall",
    "precision",
    "ndcg",
    "hit_rate",
    "mrr",
    "coverage",
    "novelty",
    "pooled_recall",
    "pooled_precision",
)
RATING_METRICS = ("mae", "rmse")
METRICS = LIST_METRICS + RATING_METRICS


@dataclass(frozen=True)
class Protocol:
    """With no `interactions` or `given_folds`, the graph's facts are used."""

    interactions: Source | None = None
    items: Source | None = None
    trust: Source | None = None
    group_by: str | None = None
    test: Source | None = None
    given_folds: Sequence[tuple[Source, Source]] = ()
    split: str | None = None
    test_share: float = 0.2
    folds: int = 5
    cut_off: str | None = None
    split_seed: int = 0
    sample: int | None = None
    min_rating: float | None = None
    allow_repeats: bool = False
    n: int = 20
    metrics: Sequence[str] = ()
    concepts: Sequence[str] = ()
    reading: Reading | None = None

    def __post_init__(self) -> None:
        check_choices("metric", self.metrics, METRICS)
        check_choices("split", [self.split] if self.split else [], SPLITS)
        has_folds, has_file = bool(self.given_folds), self.interactions is not None
        if (self.test is not None) + has_folds + bool(self.split or self.cut_off) > 1:
            raise InputError("Give only one of a test file, given folds and a split.")
        if has_folds and has_file:
            raise InputError("Given folds bring their own interactions.")
        if (self.items is not None or self.trust is not None) and not (has_file or has_folds):
            raise InputError("A catalogue and stated trust go with a file of interactions.")
        if self.cut_off and self.split not in (None, "time"):
            raise InputError("A cut-off goes with the split by time.")
        if not 0 < self.test_share < 1:
            raise InputError("The test share must lie between 0 and 1.")
        for name, least in {"folds": 2, "n": 1, "sample": 1, "split_seed": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be {least} or more, not {value}.")
