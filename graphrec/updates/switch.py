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
from graphrec.store.pending import mark_pending
from graphrec.updates.deriver import Deriver
from graphrec.updates.writer import Writer

# Writers wait for the switch, so most of the catching up comes before it, in rounds.
ROUNDS, FEW, BATCH = 5, 50, 250


class OvertakenError(DatabaseError):
    """Two builds ran at once, and the other one serves."""


def switch(database: Database, build: int, built_at: int, workers: Workers) -> None:
    """Events can come faster than edges are derived. So where more than a few users have changed,
    the build takes over with their histories, and their edges follow as after any event.
    """
    updates, since = Writer({}, workers, build), built_at

    def apply(
        users: Ints, items: Ints, with_edges: bool, transaction: Transaction, revision: int
    ) -> None:
        if not len(users) + len(items) or _is_overtaken(transaction, build):
            return
        if update := updates.begin(transaction, revision):
            update.add_items(known_keys(transaction, "item", items))
            renew = update.refresh if with_edges else update.renew_histories
            renew(known_keys(transaction, "user", users))

    def finish(transaction: Transaction, revision: int) -> bool:
        """Returns whether edges were left to follow."""
        if not make_current(transaction, build):
            raise OvertakenError("A build that began later has finished first, and serves instead.")
        changed, _, forgotten = read_changes(transaction, built_at, True, False)
        if len(forgotten):
            removals.delete_from_build(transaction, build, forgotten)
        # A few are simply done again, whatever the rounds have done for them.
        are_few = len(changed) <= FEW
        users, items, _ = read_changes(transaction, since, True, False)
        users = np.union1d(changed if are_few else users, forgotten)
        apply(users, items, are_few, transaction, revision)
        marked = read_changes(transaction, built_at, False, True).items
        if len(marked) and (update := updates.begin(transaction, revision)):
            update.recount_holders(np.union1d(changed, forgotten), marked)
        if not are_few:
            mark_pending(transaction, changed)
        return not are_few

    for _ in range(ROUNDS):
        now = read_revision(database)
        users, items, _ = read_changes(database, since, True, False)
        if len(users) + len(items) <= FEW:
            break
        with workers.progress.task("Catching up", len(users) + len(items)) as advance:
            parts = [(users[:0], items[batch]) for batch in slices(len(items), BATCH)]
            for part in parts + [(users[batch], items[:0]) for batch in slices(len(users), BATCH)]:
                database.change(partial(apply, *part, False))
                advance(sum(map(len, part)))
        since = now
    try:
        has_pending = database.change(finish)
    except OvertakenError:
        abandon(database, build, workers)
        raise
    if has_pending:
        Deriver(Writer({}, workers), lambda _: None, lambda: False).finish(database)


def _is_overtaken(transaction: Transaction, build: int) -> bool:
    """Then its rows are being removed. No switch can come while the transaction holds the lock."""
    return (current := find_build(transaction)) is not None and current.number > build
