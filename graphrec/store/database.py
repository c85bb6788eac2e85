"""A connection to Neo4j: sessions, transactions, the revision counter and clear errors."""

import sys
import threading
import time
from abc import ABC, abstractmethod
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import neo4j
from neo4j import exceptions

from graphrec.core.waiting import before_waiting
from graphrec.errors import DatabaseError
from graphrec.store.failures import RETRY_PAUSES, has_halted, in_words, with_retries
from graphrec.store.queries import chained, query
from graphrec.store.watchdog import LOCK_WAIT_SECONDS, Watchdog, lock_not_granted

DRIVER_SETTINGS: dict[str, Any] = {
    "connection_timeout": 10,
    "connection_acquisition_timeout": 10,
    # Proxies drop idle connections without a word, as a rule after four minutes or more.
    "max_connection_lifetime": 180,
    "liveness_check_timeout": 5,
    "telemetry_disabled": True,
}

# Queries of one row each, by name and with their parameters.
type Queries = Mapping[str, dict[str, Any]]


class Reader(ABC):
    """A database, or a transaction that also sees its own writes."""

    @abstractmethod
    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]: ...

    def read_one(self, name: str, /, **parameters: Any) -> neo4j.Record:
        return self.read(name, **parameters)[0]

    def read_columns(self, name: str, /, **parameters: Any) -> neo4j.Record:
        """Lists of one length. `collect` skips the values of what is deleted during the read."""
        for pause in RETRY_PAUSES:
            if len(set(map(len, found := self.read_one(name, **parameters)))) == 1:
                return found
            time.sleep(pause / 10)
        raise DatabaseError("Some of the graph's edges lack a property. Was it edited by hand?")


class Transaction(Reader):
    """A write transaction that knows whether it has changed anything."""

    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction
        self.changed = False
        self.nodes_created = self.edges_created = 0
        self.on_commit: list[Callable[[], None]] = []
        self._deferred: list[tuple[str, dict[str, Any]]] = []

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        names, earlier = self._take_deferred()
        return self.run_text(chained(names) + query(name), **earlier, **parameters)

    def run(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        self.flush()
        return self.run_text(query(name), **parameters)

    def read_together(self, queries: Queries) -> neo4j.Record:
        """In one round trip, and in this order."""
        self._deferred.extend(queries.items())
        names, parameters = self._take_deferred()
        return self.run_text(chained(names) + "RETURN *", **parameters)[0]

    def defer(self, name: str, /, **parameters: Any) -> None:
        """Send a write that returns nothing along with the next read, which saves a round trip."""
        self._deferred.append((name, parameters))

    def flush(self) -> None:
        names, parameters = self._take_deferred()
        if names:
            self.run_text(chained(names), **parameters)

    def finish(self, commit: Callable[[], None]) -> None:
        self.flush()
        commit()
        while self.on_commit:  # left there, they would hold their arrays in a cycle
            self.on_commit.pop(0)()

    def _take_deferred(self) -> tuple[tuple[str, ...], dict[str, Any]]:
        deferred, self._deferred = self._deferred, []
        merged = {f"q{number}": own for number, (_, own) in enumerate(deferred)}
        return tuple(name for name, _ in deferred), merged

    def run_text(self, text: str, /, **parameters: Any) -> list[neo4j.Record]:
        result = self._transaction.run(text, parameters)
        records = list(result)
        counters = result.consume().counters
        self.changed |= counters.contains_updates
        self.nodes_created += counters.nodes_created
        self.edges_created += counters.relationships_created
        return records


class Database(Reader):
    def __init__(self, driver: neo4j.Driver, name: str | None, uri: str | None) -> None:
        self.driver, self.name, self.uri = driver, name, uri
        self.auth: tuple[str, str] | None = None
        self.last_change, self.has_halted = 0, False
        self._change_lock = threading.RLock()

    @classmethod
    def open(cls, uri: str, auth: tuple[str, str] | None, name: str | None) -> Database:
        try:
            driver = neo4j.GraphDatabase.driver(uri, auth=auth, **DRIVER_SETTINGS)
        except exceptions.ConfigurationError, ValueError:
            # The address is not repeated, since it may hold a password.
            raise DatabaseError(
                "The Neo4j address is not valid. Write it as bolt://HOST:PORT or neo4j://HOST:PORT,"
                " and give the user name and password apart."
            ) from None
        database = cls(driver, name, uri)
        database.auth = auth
        return database

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """One round trip. A server that is down is reported at once."""
        before_waiting()

        def attempt() -> list[neo4j.Record]:
            with self._session(neo4j.READ_ACCESS) as session:
                return list(session.run(query(name), parameters))

        with self.explaining_errors():
            return with_retries(attempt)

    def transact[Result](
        self, work: Callable[[Transaction], Result], alone: bool = False
    ) -> Result:
        """Run `work` in one transaction, and again if that met a conflict or was lost.

        Those that run `alone` queue in this process. Many that wait for one lock on the server
        are taken for a deadlock there.
        """

        def attempt() -> Result:
            with self._begun() as begun:
                transaction = Transaction(begun)
                result = work(transaction)
                transaction.finish(begun.commit)
            return result

        with self._queued() if alone else nullcontext(), self.explaining_errors():
            return with_retries(attempt)

    @contextmanager
    def rolled_back(self) -> Iterator[Database]:
        """This database within one transaction, which is never committed."""
        with self._queued(), self.explaining_errors(), self._begun() as begun:
            yield _Uncommitted(self, begun)

    def write(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Write what no reader sees yet, or any longer, and so takes no revision."""
        return self.transact(lambda transaction: transaction.run(name, **parameters))

    def change[Result](self, work: Callable[[Transaction, int], Result]) -> Result:
        """Run `work` with the next revision, alone among changes. A no-op gives the number back."""
        return self.read_and_change(
            {}, lambda transaction, revision, _: work(transaction, revision)
        )

    def read_and_change[Result](
        self, queries: Queries, work: Callable[[Transaction, int, neo4j.Record], Result]
    ) -> Result:
        """The same, with what `queries` find in the round trip that takes the lock."""

        def numbered(transaction: Transaction) -> Result:
            found = transaction.read_together({"step_revision": {"step": 1}, **queries})
            revision = found["revision"]
            transaction.changed = False
            result = work(transaction, revision, found)
            transaction.flush()
            if transaction.changed:
                transaction.on_commit.append(lambda: setattr(self, "last_change", revision))
            else:
                transaction.on_commit.clear()
                transaction.run("step_revision", step=-1)
            return result

        return self.transact(numbered, alone=True)

    @contextmanager
    def session(self, access: str) -> Iterator[neo4j.Session]:
        with self.explaining_errors(), self._session(access) as session:
            yield session

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            self.has_halted |= has_halted(error)
            where = f"Neo4j at {self.uri}" if self.uri else "Neo4j"
            raise DatabaseError(in_words(error, where)) from error

    @contextmanager
    def _session(self, access: str) -> Iterator[neo4j.Session]:
        with (
            self.driver.session(
                database=self.name,
                default_access_mode=access,
                fetch_size=-1,
                bookmark_manager=self.driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
            ) as session,
            _dropped_if_interrupted(session),
        ):
            yield session

    @contextmanager
    def _begun(self) -> Iterator[neo4j.Transaction]:
        """Only the session may roll the transaction back.

        When a query fails, the driver returns the connection to its pool at once. The
        transaction's own `close` would still use it, though another thread may have it by then.
        """
        open_session = partial(self._session, neo4j.WRITE_ACCESS)
        with Watchdog(open_session) as watchdog:
            try:
                with open_session() as session:
                    yield session.begin_transaction(watchdog.metadata)
            except exceptions.Neo4jError as error:
                if watchdog.gave_up:
                    raise lock_not_granted() from error
                raise

    @contextmanager
    def _queued(self) -> Iterator[None]:
        if not self._change_lock.acquire(timeout=LOCK_WAIT_SECONDS.get()):
            raise lock_not_granted()
        try:
            yield
        finally:
            self._change_lock.release()


class _Uncommitted(Database):
    def __init__(self, database: Database, begun: neo4j.Transaction) -> None:
        super().__init__(database.driver, database.name, database.uri)
        self._open = begun

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        return Transaction(self._open).read(name, **parameters)

    def transact[Result](
        self, work: Callable[[Transaction], Result], alone: bool = False
    ) -> Result:
        transaction = Transaction(self._open)
        result = work(transaction)
        transaction.finish(lambda: None)
        return result


@contextmanager
def _dropped_if_interrupted(session: neo4j.Session) -> Iterator[None]:
    """Ctrl-C can cut a message short. The driver would read on, to wait or to fail in any way, and
    use the connection again. It closes it only for a cancellation, and the server then rolls back.
    That is documented only for its async twin, hence the driver's bounds among the dependencies.
    """
    handled_by_caller = sys.exception()
    try:
        yield
    except BaseException as error:
        cause: BaseException | None = error
        while cause and cause is not handled_by_caller and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__context__
        if cause is None or cause is handled_by_caller:
            raise
        session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
        raise cause from None
