"""Which database a recommender uses, and getting to it when it is first needed."""

import os
import threading
import time
import weakref
from collections.abc import Callable

import neo4j

from graphrec.core.arguments import PathLike
from graphrec.core.progress import SILENT, Progress
from graphrec.errors import DatabaseError, InputError
from graphrec.server import Home
from graphrec.server.choice import choose_home
from graphrec.server.folder import Record
from graphrec.store.database import Database
from graphrec.store.schema import create_graph, holds_graph

LOOK_SECONDS = 0.5


class Connection:
    """Nothing is downloaded, started or reached until a call with good input needs it."""

    def __init__(
        self,
        home: PathLike | None,
        uri: str | None,
        auth: tuple[str, str] | None,
        database: str | None,
        driver: neo4j.Driver | None,
        progress: Progress,
    ) -> None:
        if sum(choice is not None for choice in (home, uri, driver)) > 1:
            raise InputError("Give only one of home, uri and driver.")
        self.home = None if uri is not None or driver else choose_home(home)
        self.browser: str | None = None
        self.starts_server = True
        self.on_open: Callable[[Database], None] = lambda database: None
        self._progress = progress
        self._owns_driver = driver is None
        self._database: Database | None = None
        self._holds_graph = False
        self._next_look = 0.0
        self._start: Record | None = None
        self._lock = threading.RLock()
        self._open: Callable[[], Database]
        if (managed := self.home) is not None:
            self._open = lambda: self._open_home(managed)
        elif driver is not None:
            self._open = lambda: Database(driver, database, None)
        elif uri is not None:
            self._open = lambda: Database.open(uri, auth, database)
        else:
            self._open = _open_from_environment

    @classmethod
    def to(cls, database: Database) -> Connection:
        connection = cls(None, None, None, database.name, database.driver, SILENT)
        connection._database = database
        return connection

    def existing(self) -> Database | None:
        """The database, if graphrec has written to it. Creates no home."""
        with self._lock:
            if not self._holds_graph:
                if self.home and not self.home.exists():
                    return None
                self._holds_graph = self._look()
            return self.database if self._holds_graph else None

    def loaded(self) -> Database:
        if (database := self.existing()) is None:
            raise InputError(f"Nothing is loaded yet. {self.way_to_data}")
        return database

    @property
    def way_to_data(self) -> str:
        """The data may well be in another folder's home, or in the demo's."""
        other = f", or name another home than {self.home.path}" if self.home else ""
        return f"Run `graphrec load FILE` first{other}."

    def created(self) -> Database:
        with self._lock:
            if not self._holds_graph and not self._look():
                create_graph(self.database)
            self._holds_graph = True
            return self.database

    @property
    def database(self) -> Database:
        with self._lock:
            if self.home and self._database and self._database.has_halted:
                self.home.stop(self._progress)
                self._let_go()
                self.home.start(self._progress)
            if self.home and self._database and time.monotonic() > self._next_look:
                # The home's server may have been stopped, or started again on other ports or on
                # other data. There the driver would wait for transactions that it saw in the old.
                self._next_look = time.monotonic() + LOOK_SECONDS
                if self.home.running() is None or self.home._last_start() != self._start:
                    self._let_go()
            self._database = self._database or self._open()
            return self._database

    @property
    def uri(self) -> str | None:
        return self._database.uri if self._database else None

    def close(self) -> None:
        with self._lock:
            if self._database and self._owns_driver:
                self._database.driver.close()
            self._database = None

    def revive(self) -> None:
        """Begin afresh after an outage. A home's server is started unless someone stopped it."""
        with self._lock:
            self._let_go()
            self._holds_graph = False
        if self.home and self.home.has_crashed():
            self.home.start(self._progress)

    def _let_go(self) -> None:
        """Its last user closes the driver. Closed under a thread, it can leave that one hanging."""
        if self._database and self._owns_driver:
            weakref.finalize(self._database, self._database.driver.close)
        self._database = None

    def _look(self) -> bool:
        """Whether the graph is there, in which case it is made ready for use."""
        found = self._find_graph()
        if found:
            self.on_open(self.database)
        return found

    def _find_graph(self) -> bool:
        """A home's server that a failure has halted is restarted."""
        database = self.database
        try:
            return holds_graph(database)
        except DatabaseError:
            if self.home and database.has_halted:
                return holds_graph(self.database)
            raise

    def _open_home(self, home: Home) -> Database:
        address = home.start(self._progress) if self.starts_server else home.running()
        if address is None:
            raise DatabaseError(f"Neo4j is not running in {home.path}. Run `graphrec db start`.")
        self.browser, self._start = address.browser, home._last_start()
        return Database.open(address.uri, (address.user, address.password), "neo4j")


def _open_from_environment() -> Database:
    password = os.environ.get("NEO4J_PASSWORD")
    auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    return Database.open(os.environ["NEO4J_URI"], auth, os.environ.get("NEO4J_DATABASE") or None)
