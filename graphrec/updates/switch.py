"""A written build becomes the one that serves, with all that changed while it was made."""

from functools import partial

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.core.workers import Workers
from graphrec.errors import DatabaseError
from graphrec.store import removals
from graphrec.store.batches import slices
from graphrec.store.current import find_build, make_current, read_changes, read_revision
from graphrec.store.database import Database, Transaction
from graphrec.store.lookup import known_keys
from graphrec.store.old_builds import abandon
from graphrec.updates.writer import Writer

# Writers wait for the switch, so most of the catching up comes before it, in rounds.
ROUNDS, FEW, BATCH = 5, 50, 250


class OvertakenError(DatabaseError):
    """Two builds ran at once, and the other one serves."""


def switch(database: Database, build: int, built_at: int, workers: Workers) -> None:
    updates, since = Writer({}, workers, build), built_at

    def apply(users: Ints, items: Ints, transaction: Transaction, revision: int) -> None:
        if not len(users) + len(items) or _is_overtaken(transaction, build):
            return
        if update := updates.begin(transaction, revision):
            update.add_items(known_keys(transaction, "item", items))
            update.refresh(known_keys(transaction, "user", users))

    def finish(transaction: Transaction, revision: int) -> bool:
        if not make_current(transaction, build):
            return False
        changed, _, forgotten = read_changes(transaction, built_at, True, False)
        if len(forgotten):
            removals.delete_from_build(transaction, build, forgotten)
        users, items, _ = read_changes(transaction, since, True, False)
        apply(np.union1d(users, forgotten), items, transaction, revision)
        marked = read_changes(transaction, built_at, False, True).items
        if len(marked) and (update := updates.begin(transaction, revision)):
            update.recount_holders(np.union1d(changed, forgotten), marked)
        return True

    for _ in range(ROUNDS):
        now = read_revision(database)
        users, items, _ = read_changes(database, since, True, False)
        if len(users) + len(items) <= FEW:
            break
        with workers.progress.task("Catching up", len(users) + len(items)) as advance:
            parts = [(users[:0], items[batch]) for batch in slices(len(items), BATCH)]
            for part in parts + [(users[batch], items[:0]) for batch in slices(len(users), BATCH)]:
                database.change(partial(apply, *part))
                advance(sum(map(len, part)))
        since = now
    if not database.change(finish):
        abandon(database, build, workers)
        raise OvertakenError("A build that began later has finished first, and serves instead.")


def _is_overtaken(transaction: Transaction, build: int) -> bool:
    """Then its rows are being removed. No switch can come while the transaction holds the lock."""
    return (current := find_build(transaction)) is not None and current.number > build
