"""The Python API."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graphrec.api.changing import Changing
from graphrec.api.evaluating import Evaluating
from graphrec.api.exploring import Exploring
from graphrec.api.listing import Listing
from graphrec.api.loading import Loading
from graphrec.api.reporting import Reporting
from graphrec.connection import Connection
from graphrec.core.arguments import PathLike
from graphrec.core.progress import SILENT, Progress

if TYPE_CHECKING:
    import neo4j


def connect(
    home: PathLike | None = None,
    *,
    uri: str | None = None,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    driver: neo4j.Driver | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Recommender:
    """Open the graph in a home, on the server at `uri`, or behind a driver of yours.

    With none of these: GRAPHREC_HOME, else NEO4J_URI, else the home `.graphrec`.

    Args:
        home: The folder of a managed Neo4j, which is created and started when it is first needed.
        uri: The address of a server of your own.
        auth: Its user name and password.
        database: The database's name there, if it is not the default one.
        driver: A driver of yours, which stays open.
        settings: For all builds and lists. See docs/settings.md.
        progress: Where notes and the progress of long steps go.
    """
    connection = Connection(home, uri, auth, database, driver, progress)
    return Recommender(connection, settings or {}, progress)


class Recommender(Loading, Changing, Listing, Reporting, Exploring, Evaluating):
    """A shop's graph. Threads may share one."""
