"""How long a request may wait. One that runs out of time is answered 503."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future

from anyio import to_thread

from graphrec.core.interrupts import uninterrupted
from graphrec.core.waiting import MAY_WAIT, WouldWaitError
from graphrec.errors import BusyError, DatabaseError
from graphrec.store.watchdog import LOCK_WAIT_SECONDS

READ_SECONDS = 20
# A write waits so long for its turn: in a queue that has stalled, and in one that moves.
QUEUE_SECONDS, MOVING_QUEUE_SECONDS = 15, 120
# And then so long for writers in other processes, which outlasts a stalled one's lease.
LOCK_SECONDS = 14


async def read_in_thread[Result](read: Callable[[], Result]) -> Result:
    """For any read that may need the server."""
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await to_thread.run_sync(read, abandon_on_cancel=True)
    except TimeoutError:
        raise DatabaseError(
            f"Neo4j did not answer within {READ_SECONDS} seconds. Try again."
        ) from None


async def read_at_once[Result](read: Callable[[], Result]) -> Result:
    """A list takes less time than handing it to a thread would, unless it needs the server."""
    try:
        return without_waiting(read)
    except WouldWaitError:
        return await read_in_thread(read)


def without_waiting[Result](read: Callable[[], Result]) -> Result:
    token = MAY_WAIT.set(False)
    try:
        return uninterrupted(read)()  # once, and not for each kernel
    finally:
        MAY_WAIT.reset(token)


async def write_in_turn[Result](
    submit: Callable[[], Future[Result]], is_stalled: Callable[[], bool]
) -> Result:
    """A waiting write takes no thread from the reads. One that has begun is left to finish."""
    LOCK_WAIT_SECONDS.set(LOCK_SECONDS)  # for this request's task, and what that submits
    loop, deadline = asyncio.get_running_loop(), time.monotonic() + MOVING_QUEUE_SECONDS
    future, gave_up = submit(), False
    timer: asyncio.TimerHandle

    def give_up_if_due() -> None:
        nonlocal timer, gave_up
        if is_stalled() or time.monotonic() > deadline:
            gave_up = future.cancel()
        else:
            timer = loop.call_later(1, give_up_if_due)

    timer = loop.call_later(QUEUE_SECONDS, give_up_if_due)
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        if gave_up:
            raise BusyError("This write waited too long for its turn. Send it again.") from None
        raise
    finally:
        timer.cancel()
