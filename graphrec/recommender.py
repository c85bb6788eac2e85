"""The Python API."""

from collections.abc import Mapping
from typing import Any

import neo4j

from graphrec.api.changing import Changing
from graphrec.api.evaluating import Evaluating
from graphrec.api.exploring import Exploring
from graphrec.api.listing import Listing
from graphrec.api.loading import Loading
from graphrec.connection import Connection
from graphrec.core.progress import SILENT, Progress
from graphrec.server.choice import PathLike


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
    """
    connection = Connection(home, uri, auth, database, driver, progress)
    return Recommender(connection, settings or {}, progress)


class Recommender(Loading, Changing, Listing, Exploring, Evaluating):
    """A shop's graph. Threads may share one."""
