"""graphrec: a recommender whose model is a trust graph in Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphrec.errors import (
    BusyError,
    ClusterError,
    DatabaseError,
    GraphrecError,
    InputError,
    NoBuildError,
    UnknownIdError,
)

if TYPE_CHECKING:
    from graphrec.explore.cypher_source import from_cypher
    from graphrec.recommender import Recommender, connect

__all__ = [
    "BusyError",
    "ClusterError",
    "DatabaseError",
    "GraphrecError",
    "InputError",
    "NoBuildError",
    "Recommender",
    "UnknownIdError",
    "connect",
    "from_cypher",
]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `graphrec --help` need not wait for the driver."""
    if name in __all__:
        module = "explore.cypher_source" if name == "from_cypher" else "recommender"
        return getattr(import_module(f"graphrec.{module}"), name)
    raise AttributeError(f"module 'graphrec' has no attribute {name!r}")
