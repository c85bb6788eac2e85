"""Stated trust, as FOLLOWS edges."""

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
from graphrec.store.database import Transaction


def write_follows(transaction: Transaction, trust: pd.DataFrame) -> Ints:
    """Returns the follower's key for each edge that is new or has another weight."""
    sources, targets = (keys_of(trust[column]).tolist() for column in ("user_id", "trusted_id"))
    weights = trust["weight"].tolist()
    found = transaction.run("merge_follows", sources=sources, targets=targets, weights=weights)
    return np.array(found[0]["changed"], np.int64)
