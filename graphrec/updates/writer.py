"""The way into an update. It imports no kernel unless there is a build to update."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graphrec.core.workers import Workers
from graphrec.store.current import find_build
from graphrec.store.database import Database, Transaction

if TYPE_CHECKING:
    from graphrec.updates.update import Update

# A row that updates a build writes many edges, so transactions hold this many times fewer.
FEWER_ROWS = 10


class Writer:
    """Of the current build, or of the one with this `number`. Keeps what the last one read."""

    def __init__(
        self, settings: Mapping[str, Any], workers: Workers, number: int | None = None
    ) -> None:
        self._settings, self._workers, self._number = settings, Workers(workers.threads), number
        self._last: Update | None = None

    def batch_size(self, database: Database, usual: int) -> int:
        build = find_build(database, self._number)
        return usual // FEWER_ROWS if build and build.is_live else usual

    def begin(self, transaction: Transaction, revision: int) -> Update | None:
        """None where there is no build that takes updates."""
        if (build := find_build(transaction, self._number)) is None or not build.is_live:
            return None
        from graphrec.updates.update import Update

        last = self._last
        if last and last.stored.build.identity == build.identity and last.revision < revision:
            update = last.continued(transaction, build)
        else:
            update = Update(transaction, build, self._settings, self._workers)
        # What it learns of the transaction's own writes holds only once they are committed.
        transaction.on_commit.append(lambda: setattr(self, "_last", update))
        return update
