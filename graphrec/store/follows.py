"""Stated trust, as FOLLOWS edges."""

from collections import Counter
from functools import partial

import pandas as pd

from graphrec.keys import keys_of
from graphrec.store.batches import slices
from graphrec.store.database import Database, Transaction
from graphrec.store.events import create_users


def write_follows(database: Database, trust: pd.DataFrame) -> Counter[str]:
    batches = (trust.iloc[batch] for batch in slices(len(trust)))
    return sum((database.change(partial(_write, rows)) for rows in batches), Counter[str]())


def _write(trust: pd.DataFrame, transaction: Transaction, revision: int) -> Counter[str]:
    ids = [*trust["user_id"], *trust["trusted_id"]]
    keys = keys_of(ids)
    new_users = create_users(transaction, pd.DataFrame({"user": keys, "user_id": ids}), revision)
    sources, targets = keys.reshape(2, -1).tolist()
    found = transaction.run(
        "merge_follows", sources=sources, targets=targets, weights=trust["weight"].tolist()
    )
    return Counter(new_users=new_users, stated_trust=found[0]["changed"])
