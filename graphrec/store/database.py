"""A connection to Neo4j: sessions, transactions, the revision counter and clear errors."""

import re
import sys
import time
from abc import ABC, abstractmethod
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from graphrec.errors import DatabaseError
from graphrec.store.queries import chained, query

CONNECT_SECONDS = 10
RETRY_PAUSES = [0.01 * 2**attempt for attempt in range(11)]
DELETED = "Neo.ClientError.Statement.EntityNotFound"
# The driver calls these transient, but waiting does not cure them.
LASTING = re.compile("DatabaseUnavailable|OutOfMemory")
# After a failed write to its log, Neo4j refuses all work until it is started again.
HALTED = re.compile("needs to be restarted|Could not append transaction")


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

    def defer(self, name: str, /, **parameters: Any) -> None:
        """Send a write that returns nothing along with the next read, which saves a round trip."""
        self._deferred.append((name, parameters))

    def flush(self) -> None:
        names, parameters = self._take_deferred()
        if names:
            self.run_text(chained(names), **parameters)

    def _take_deferred(self) -> tuple[tuple[str, ...], dict[str, Any]]:
        deferred, self._deferred = self._deferred, []
        numbered = enumerate(parameters for _, parameters in deferred)
        merged = {f"q{n}_{key}": value for n, own in numbered for key, value in own.items()}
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

    @classmethod
    def open(cls, uri: str, auth: tuple[str, str] | None, name: str | None) -> Database:
        try:
            driver = neo4j.GraphDatabase.driver(
                uri, auth=auth, connection_timeout=CONNECT_SECONDS, telemetry_disabled=True
            )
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
        with self.session(neo4j.READ_ACCESS) as session:
            return _despite_rivals(lambda: list(session.run(query(name), parameters)))

    def transact[Result](self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work` in one transaction, and again if the server rolled it back for a rival."""

        def attempt() -> Result:
            begun = session.begin_transaction()
            try:
                result = work(transaction := Transaction(begun))
                transaction.flush()
            except Exception:  # not Ctrl-C, after which a rollback would wait for the query
                begun.close()
                raise
            begun.commit()
            while transaction.on_commit:  # left there, they would hold their arrays in a cycle
                transaction.on_commit.pop(0)()
            return result

        with self.session(neo4j.WRITE_ACCESS) as session:
            return _despite_rivals(attempt)

    def write(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Write what no reader sees yet, or any longer, and so takes no revision."""
        return self.transact(lambda transaction: transaction.run(name, **parameters))

    def change[Result](self, work: Callable[[Transaction, int], Result]) -> Result:
        """Run `work` with the next revision, alone among changes. A no-op gives the number back."""

        def numbered(transaction: Transaction) -> Result:
            revision = transaction.run("step_revision", step=1)[0]["revision"]
            transaction.changed = False
            result = work(transaction, revision)
            transaction.flush()
            if transaction.changed:
                transaction.on_commit.append(lambda: setattr(self, "last_change", revision))
            else:
                transaction.on_commit.clear()
                transaction.run("step_revision", step=-1)
            return result

        return self.transact(numbered)

    @contextmanager
    def session(self, access: str) -> Iterator[neo4j.Session]:
        where = f"Neo4j at {self.uri}" if self.uri else "Neo4j"
        try:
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
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            self.has_halted |= bool(HALTED.search(str(error)))
            raise DatabaseError(_in_words(error, where)) from error


@contextmanager
def _dropped_if_interrupted(session: neo4j.Session) -> Iterator[None]:
    """Ctrl-C can cut a message short. The driver would read on, to wait or to fail in any way, and
    use the connection again. It closes it only for a cancellation, and the server then rolls back.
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


def _despite_rivals[Result](attempt: Callable[[], Result]) -> Result:
    """Try again after a deadlock, or when someone deleted what the attempt had just found.

    The driver's own retry would wait a second after each deadlock between bulk writers, and half
    a minute before it reported a server that is down.
    """
    for pause in RETRY_PAUSES:
        try:
            return attempt()
        except exceptions.Neo4jError as error:
            if LASTING.search(error.code or "") or not (
                error.is_retryable() or error.code == DELETED
            ):
                raise
            time.sleep(pause)
    return attempt()


def _in_words(error: Exception, where: str) -> str:
    if HALTED.search(str(error)):
        return (
            f"{where} could not write to its disk, which may be full. Make room, and try again. "
            "A server of your own must be restarted first."
        )
    if isinstance(error, exceptions.AuthError):
        advice = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        return f"{where} refused the user name or password. {advice}"
    if isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
        return f"{where} does not answer. Check that it is running there, and try again."
    if isinstance(error, exceptions.Neo4jError):
        return f"{where} reports: {error.message}"
    return f"The connection to {where} failed: {error}"
