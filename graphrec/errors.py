"""The errors that graphrec raises. Each message names the cause and the way out."""


class GraphrecError(Exception):
    """The base of every error that a user can cause or mend."""


class InputError(GraphrecError):
    """A file, setting or argument is wrong. Nothing was changed."""


class UnknownIdError(InputError):
    """A user, item or concept is not in the graph."""


class NoBuildError(GraphrecError):
    """The request needs a build, and there is none."""


class DatabaseError(GraphrecError):
    """Neo4j cannot be installed, started, reached or used."""
