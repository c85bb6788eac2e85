"""Intervals and tests, with shoppers as the independent units.

A total over shoppers is taken as a gamma variable with its mean and variance. Each bound allows
for one more shopper like the greatest, which keeps it honest with few shoppers and heavy tails.
These are the gamma and F intervals for weighted sums of Poisson counts. Where each shopper counts
1, they are the exact Poisson and binomial ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtr, fdtri, gammaincinv

from graphrec.core.list_ids import GROUPS
from graphrec.core.sparse import Floats, Ints
from graphrec.results import Lift, Rate

TAIL = 0.025
# In a comparison, no shopper counts for more than this many times that quantile of those with any.
CAP_FACTOR, CAP_QUANTILE = 3, 0.9


class _Total(NamedTuple):
    mean: float
    variance: float

    def plus(self, value: float) -> _Total:
        return _Total(self.mean + value, self.variance + value**2)

    @property
    def shape(self) -> float:
        return self.mean**2 / self.variance

    def quantile(self, share: float) -> float:
        if not (self.mean and self.variance):
            return self.mean
        return float(gammaincinv(self.shape, share) * self.variance / self.mean)


def rate_per_list(values: Floats, shoppers: Ints, lists: Ints, least: float) -> Rate | None:
    """`values` are the shoppers' totals, and `lists` the counts of their groups. The one more
    shopper of the upper bound has at least the value `least`.

    The variance is a jackknife's, over the groups.
    """
    if not (n_lists := int(lists.sum())):
        return None
    total = float(values.sum())
    sums = np.bincount(shoppers % GROUPS, values, GROUPS)
    others = n_lists - lists
    left_out = (total - sums)[others > 0] / others[others > 0] * n_lists
    variance = float(((left_out - total) ** 2).sum()) if others.all() else total**2
    found = _Total(total, variance)
    high = found.plus(float(values.max(initial=least))).quantile(1 - TAIL)
    return Rate(total / n_lists, found.quantile(TAIL) / n_lists, high / n_lists)


def lift(values: Floats, share: float, control: Floats, control_share: float) -> Lift | None:
    """`values` and `control` are the totals of two variants' shoppers.

    Shoppers fall to the variants by the shares, so those who did nothing need not be known. The cap
    is taken from both variants, and so favours neither.
    """
    both = np.concatenate([values, control])
    if not (both := both[both > 0]).size:
        return None
    cap = float(min(both.max(), CAP_FACTOR * np.quantile(both, CAP_QUANTILE, method="lower")))
    own, other = (_capped_total(totals, cap) for totals in (values, control))
    expected = share / control_share
    least, p_more = _least_ratio(own, other, expected)
    least_inverse, p_less = _least_ratio(other, own, 1 / expected)
    return Lift(
        own.mean / other.mean / expected - 1 if other.mean else None,
        least - 1,
        1 / least_inverse - 1 if least_inverse else None,
        min(1.0, 2 * p_more, 2 * p_less),
    )


def _capped_total(values: Floats, cap: float) -> _Total:
    """In units of the cap."""
    capped = np.minimum(values / cap, 1)
    return _Total(float(capped.sum()), float((capped**2).sum()))


def _least_ratio(top: _Total, bottom: _Total, expected: float) -> tuple[float, float]:
    """The lower bound of their ratio over the `expected`, and the one-sided p of its being 1."""
    if not top.variance:
        return 0.0, 1.0
    bottom = bottom.plus(1)
    ratio, freedom = top.mean / bottom.mean / expected, (2 * top.shape, 2 * bottom.shape)
    return float(ratio * fdtri(*freedom, TAIL)), float(fdtr(*freedom, 1 / ratio))
