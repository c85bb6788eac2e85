"""graphrec: a recommender whose model is a trust graph in Neo4j."""

from typing import TYPE_CHECKING, Any

from graphrec.errors import DatabaseError, GraphrecError, InputError, NoBuildError, UnknownIdError

if TYPE_CHECKING:
    from graphrec.recommender import Recommender, connect

__all__ = [
    "DatabaseError",
    "GraphrecError",
    "InputError",
    "NoBuildError",
    "Recommender",
    "UnknownIdError",
    "connect",
]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `graphrec --help` need not wait for the driver."""
    if name in __all__:
        from graphrec import recommender

        return getattr(recommender, name)
    raise AttributeError(f"module 'graphrec' has no attribute {name!r}")
