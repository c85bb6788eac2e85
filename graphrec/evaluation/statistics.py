"""Confidence intervals and paired tests, with users as the independent units."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from graphrec.core.sparse import Floats, Mask
from graphrec.evaluation.metrics import Ratio

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A metric, and each user's pull on it by the delta method. For a mean, this is Student's t."""

    value: float
    pulls: Floats
    counted: Mask

    def __sub__(self, other: Estimate) -> Estimate:
        counted = self.counted | other.counted
        return Estimate(self.value - other.value, self.pulls - other.pulls, counted)

    @property
    def users(self) -> int:
        return int(self.counted.sum())

    @property
    def error(self) -> float:
        if self.users < 2:
            return np.nan
        return float(np.sqrt((self.pulls**2).sum() * self.users / (self.users - 1)))

    @property
    def interval(self) -> tuple[float, float]:
        reach = self.error * stdtrit(self.users - 1, (1 + CONFIDENCE) / 2)
        return self.value - reach, self.value + reach

    @property
    def p_value(self) -> float:
        """Two-sided, of the value being zero."""
        if self.error == 0:
            return float(self.value == 0)
        return float(2 * stdtr(self.users - 1, -abs(self.value) / self.error))


def estimate(ratio: Ratio) -> Estimate:
    counted, total = ratio.bottoms > 0, ratio.bottoms.sum()
    if not total:
        return Estimate(np.nan, np.zeros(len(counted)), counted)
    value = float(ratio.tops.sum() / total)
    pulls = (ratio.tops - value * ratio.bottoms) / total
    if ratio.root and value > 0:
        return Estimate(value**0.5, pulls / (2 * value**0.5), counted)
    return Estimate(value, pulls, counted)
