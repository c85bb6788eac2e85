"""The way into an update. It imports no kernel unless there is a build to update."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graphrec.core.workers import Workers
from graphrec.store.current import Build, find_build
from graphrec.store.database import Database, Transaction

if TYPE_CHECKING:
    from graphrec.updates.derivation import Derivation
    from graphrec.updates.update import Update

# A row that updates a build writes many edges, so transactions hold this many times fewer.
FEWER_ROWS = 10


class Writer:
    """Of the current build, or of the one with this `number`. Keeps what the last one read."""

    def __init__(
        self, settings: Mapping[str, Any], workers: Workers, number: int | None = None
    ) -> None:
        self.settings, self._workers, self._number = settings, Workers(workers.threads), number
        self._last: Derivation | None = None

    def batch_size(self, database: Database, usual: int) -> int:
        build = find_build(database, self._number)
        return usual // FEWER_ROWS if build and build.is_live else usual

    def begin(self, transaction: Transaction, revision: int) -> Update | None:
        """None where there is no build that takes updates."""
        if (build := find_build(transaction, self._number)) is None or not build.is_live:
            return None
        from graphrec.updates.update import Update

        last = self._last_of(build, revision - 1)
        update = Update(transaction, build, self.settings, self._workers, last)
        # What it learns of the transaction's own writes holds only once they are committed.
        transaction.on_commit.append(lambda: self.keep(update))
        return update

    def derivation(self, database: Database, revision: int) -> Derivation | None:
        """The same outside a transaction. All changes up to `revision` must be whole."""
        if (build := find_build(database, self._number)) is None or not build.is_live:
            return None
        from graphrec.updates.derivation import Derivation

        build = build._replace(revision=revision)
        last = self._last_of(build, revision)
        return Derivation(database, build, self.settings, self._workers, last)

    def keep(self, derivation: Derivation) -> None:
        self._last = derivation

    def _last_of(self, build: Build, revision: int) -> Derivation | None:
        """A graph that was restored may go back in its revisions."""
        last = self._last
        is_same = last is not None and last.stored.build.identity == build.identity
        return last if last and is_same and last.revision <= revision else None
