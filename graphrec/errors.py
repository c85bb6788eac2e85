"""The errors that graphrec raises. Each message names the cause and the way out."""

from collections.abc import Collection, Iterable


class GraphrecError(Exception):
    """The base of every error that a user can cause or mend."""


class InputError(GraphrecError):
    """A file, setting or argument is wrong. Nothing was changed."""


class UnknownIdError(InputError):
    """A user, item or concept is not in the graph."""


def unknown(role: str, id: str) -> UnknownIdError:
    return UnknownIdError(f"There is no {role} {id!r}. Ids must match exactly as loaded.")


class NoBuildError(GraphrecError):
    """The request needs a build, and there is none."""

    def __str__(self) -> str:
        return super().__str__() or "There is no build yet. Run `graphrec build`."


class DatabaseError(GraphrecError):
    """Neo4j cannot be installed, started, reached or used."""


class BusyError(DatabaseError):
    """A write waited too long for other writers, and gave up. It can be sent again."""


class ClusterError(GraphrecError):
    """The Dask scheduler or its workers cannot be reached or used."""


def check_choices(kind: str, given: Iterable[str], choices: Collection[str]) -> None:
    for name in given:
        if name not in choices:
            raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(choices)}.")
