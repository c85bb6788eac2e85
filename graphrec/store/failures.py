"""Which of the driver's errors another attempt may cure, and how the rest are told."""

import time
from collections.abc import Callable

from neo4j import exceptions

RETRY_PAUSES = [0.01 * 2**attempt for attempt in range(11)]
DELETED = "Neo.ClientError.Statement.EntityNotFound"
TERMINATED = (
    "Neo.ClientError.Transaction.Terminated",
    "Neo.ClientError.Transaction.LockClientStopped",
)
# The driver calls these transient, but waiting does not cure them.
LASTING = ("DatabaseUnavailable", "OutOfMemoryError")
# After a failed write to its log, Neo4j refuses all work until it is started again.
HALTED = (
    "Neo.DatabaseError.Transaction.TransactionLogError",
    "Neo.DatabaseError.Transaction.TransactionStartFailed",
)
# A cluster that is choosing another leader.
REROUTING = (
    exceptions.SessionExpired,
    exceptions.ReadServiceUnavailable,
    exceptions.WriteServiceUnavailable,
)


def with_retries[Result](attempt: Callable[[], Result]) -> Result:
    """Try again for a while after a conflict, and once after a lost connection or transaction.

    The driver's own retry would wait a second after each deadlock between bulk writers, and half
    a minute before it reported a server that is down.
    """
    was_lost = False
    for pause in RETRY_PAUSES:
        try:
            return attempt()
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if _is_conflict(error):
                time.sleep(pause)
            elif _is_loss(error) and not was_lost:
                was_lost = True
            else:
                raise
    return attempt()


def has_halted(error: Exception) -> bool:
    return _code(error) in HALTED


def is_wrong_password(error: BaseException | None) -> bool:
    return isinstance(error, exceptions.AuthError)


def in_words(error: Exception, where: str) -> str:
    if has_halted(error):
        return (
            f"{where} could not write to its disk, which may be full. Make room, and try again. "
            "A server of your own must be restarted first."
        )
    if is_wrong_password(error):
        advice = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        return f"{where} refused the user name or password. {advice}"
    if isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
        return f"{where} does not answer. Check that it is running there, and try again."
    if isinstance(error, exceptions.Neo4jError):
        return f"{where} reports: {error.message}"
    return f"The connection to {where} failed: {error}"


def _is_conflict(error: Exception) -> bool:
    """Such as a deadlock, or the deletion of what the attempt had just found."""
    if isinstance(error, exceptions.Neo4jError):
        return (error.is_retryable() or _code(error) == DELETED) and not _code(error).endswith(
            LASTING
        )
    return isinstance(error, REROUTING)


def _is_loss(error: Exception) -> bool:
    """Not a commit that went unanswered, which may have taken effect."""
    if isinstance(error, exceptions.DriverError):
        return error.is_retryable() or isinstance(error, exceptions.ConnectionPoolError)
    return _code(error) in TERMINATED


def _code(error: Exception) -> str:
    return (error.code or "") if isinstance(error, exceptions.Neo4jError) else ""
