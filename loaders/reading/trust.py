"""Tables of stated trust: who follows whom."""

import numpy as np
import pandas as pd

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import ids, numbers
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.sources import Source, open_table


def read_trust(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """One row per pair of different users, as `user_id, trusted_id, weight`.

    An absent weight is 1, and a pair that is given twice has the greater.
    """
    table = open_table(source, reading, (roles.TRUSTER, roles.TRUSTED), (roles.WEIGHT,))
    users, trusted = ids(table.require(roles.TRUSTER)), ids(table.require(roles.TRUSTED))
    frame = pd.DataFrame({"user_id": users.array, "trusted_id": trusted.array, "weight": 1.0})
    if column := table.use(roles.WEIGHT):
        frame["weight"] = np.nan_to_num(numbers(column), nan=1.0)
        column.refuse(
            frame["weight"] < 0, "is negative. Give 0 for no trust, or leave the row out."
        )
    table.report()
    frame = table.kept(frame)
    others = frame[frame["user_id"] != frame["trusted_id"]]
    return others.groupby(["user_id", "trusted_id"]).max().reset_index()
