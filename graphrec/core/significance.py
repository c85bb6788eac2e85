"""When a difference counts as found."""

import numpy as np

from graphrec.core.sparse import Floats

SIGNIFICANCE = 0.05


def holm(p_values: Floats) -> Floats:
    """P-values corrected for there being several of them."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
