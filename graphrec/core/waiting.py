"""Lets an event loop try a request that as a rule needs no server, and never wait for one."""

from contextvars import ContextVar

MAY_WAIT = ContextVar("MAY_WAIT", default=True)


class WouldWaitError(Exception):
    """The request needs the server after all. Run it again where it may wait."""


def before_waiting() -> None:
    if not MAY_WAIT.get():
        raise WouldWaitError
