"""Which items may be offered."""

from functools import partial

import numpy as np

from graphrec.core.sparse import NO_KEYS, Ints
from graphrec.store.batches import slices
from graphrec.store.current import Build
from graphrec.store.database import Database, Transaction

NEVER = 2**62


def read_stock(database: Database, build: Build) -> tuple[Ints, Ints]:
    """The keys of the items that the build may lack, and of those that may not be offered."""
    since = NEVER if build.is_live else build.built_at
    later, withdrawn = database.read_one("read_stock", since=since, builtAt=build.built_at)
    unlisted = read_unlisted(database) if build.listed_only else NO_KEYS
    return np.array(later, np.int64), np.append(np.array(withdrawn, np.int64), unlisted)


def read_unlisted(database: Database) -> Ints:
    """The items that only interactions have told of."""
    return np.array(database.read_one("read_unlisted")["keys"], np.int64)


def has_changes(database: Database, since: int) -> bool:
    """Whether the stock may have changed after a revision."""
    return bool(database.read_one("has_stock_changes", since=since)["found"])


def read_withdrawn(database: Database) -> Ints:
    found = database.read_one("read_stock", since=NEVER, builtAt=NEVER)
    return np.array(found["withdrawn"], np.int64)


def set_available(database: Database, keys: Ints, available: bool) -> int:
    """Withdraw or restore items by hand. Returns how many were not so before."""
    keys = np.unique(keys)

    def write(some: list[int], transaction: Transaction, revision: int) -> int:
        found = transaction.run("set_available", keys=some, available=available, revision=revision)
        return int(found[0]["changed"])

    return sum(database.change(partial(write, keys[b].tolist())) for b in slices(len(keys)))


def set_withheld(database: Database, keys: Ints, reason: str, holds: bool) -> None:
    """Give items one of the catalogue's reasons to withhold them, or take it away."""

    def write(some: list[int], transaction: Transaction, revision: int) -> None:
        transaction.run("set_withheld", keys=some, reason=reason, holds=holds, revision=revision)

    for batch in slices(len(keys)):
        database.change(partial(write, keys[batch].tolist()))
