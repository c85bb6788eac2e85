"""A search of settings on validation data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphrec.errors import InputError
from graphrec.evaluation.experiment import Experiment
from graphrec.evaluation.folds import sampled, split
from graphrec.evaluation.protocol import RATING_METRICS
from graphrec.methods.registry import METHODS

Grid = Mapping[str, Sequence[Any]]

MOST_TRIALS = 2000


@dataclass(frozen=True)
class Tuning:
    """`table` has a row per trial, best first. `settings` are the best trial's."""

    settings: dict[str, Any]
    table: pd.DataFrame
    notes: Sequence[str]


def on_validation(experiment: Experiment) -> Experiment:
    """Split the training facts once more, so that what `evaluate` would test on stays unseen."""
    protocol = replace(experiment.protocol, cut_off=None)
    if experiment.protocol.cut_off:
        protocol = replace(protocol, split="time")
    if protocol.split == "k-fold" or protocol.given_folds:
        raise InputError("Folds test on every row, leaving none for tuning. Use another split.")
    (fold,) = split(experiment.folds[0].train, protocol)
    description = f"{fold.description}, within the training rows that evaluate would use"
    return replace(experiment, folds=[sampled(fold._replace(description=description), protocol)])


def tune(
    experiment: Experiment, method: str, grid: Grid, trials: int | None, metric: str
) -> Tuning:
    """Try the whole grid, or `trials` random points of it. The present settings compete too."""
    present = experiment.method(method)
    grid = grid or METHODS[present.method].grid
    points = [{}, *_points(grid, trials, experiment.protocol.split_seed)]
    candidates = {str(n): experiment.method(method, **point) for n, point in enumerate(points)}
    first_uses = {settings.model_dump_json(): n for n, settings in reversed(candidates.items())}
    candidates = {n: settings for n, settings in candidates.items() if n in first_uses.values()}
    evaluation = experiment.compare(candidates, metrics=[metric], paired=False)
    scores = evaluation.main.sort_values(metric, ascending=metric in RATING_METRICS, kind="stable")
    tried = [
        candidates[name].model_dump(mode="json", include=set(grid)) for name in scores["method"]
    ]
    measured = scores.filter([metric, f"{metric}_low", f"{metric}_high"]).reset_index(drop=True)
    table = pd.concat([pd.DataFrame(tried, columns=list(grid), dtype=object), measured], axis=1)
    best = {key: value for key, value in tried[0].items() if value is not None}
    return Tuning({"method": present.method, **best}, table, evaluation.notes)


def _points(grid: Grid, trials: int | None, seed: int) -> list[dict[str, Any]]:
    sizes = [len(values) for values in grid.values()]
    if not all(sizes) or "method" in grid:
        raise InputError("A grid gives one or more values for each setting but the method.")
    total = math.prod(sizes)
    count = min(trials or total, total)
    if not 0 < count <= MOST_TRIALS:
        raise InputError(
            f"{count:,} trials are asked for. Give from 1 to {MOST_TRIALS:,} as trials."
        )
    # In the grid's order, so that neighbouring trials can share a model.
    chosen = np.sort(np.random.default_rng(seed).choice(total, count, replace=False))
    places = zip(*np.unravel_index(chosen, sizes), strict=True)
    return [{key: grid[key][at] for key, at in zip(grid, place, strict=True)} for place in places]
