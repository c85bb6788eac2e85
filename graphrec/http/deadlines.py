"""How long a request may wait. One that runs out of time is answered 503."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future

from anyio import to_thread

from graphrec.errors import BusyError, DatabaseError
from graphrec.store.watchdog import LOCK_WAIT_SECONDS

READ_SECONDS = 20
# A write waits so long for its turn, and then so long for writers in other processes.
QUEUE_SECONDS = 15
LOCK_SECONDS = 14  # longer than the lease of a writer that has stalled


async def read_in_thread[Result](read: Callable[[], Result]) -> Result:
    """For any read that may need the server."""
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await to_thread.run_sync(read, abandon_on_cancel=True)
    except TimeoutError:
        raise DatabaseError(
            f"Neo4j did not answer within {READ_SECONDS} seconds. Try again."
        ) from None


async def write_in_turn[Result](submit: Callable[[], Future[Result]]) -> Result:
    """A waiting write takes no thread from the reads. One that has begun is left to finish."""
    LOCK_WAIT_SECONDS.set(LOCK_SECONDS)  # for this request's task, and what that submits
    future = submit()
    outcome = asyncio.wrap_future(future)
    await asyncio.wait([outcome], timeout=QUEUE_SECONDS)
    if future.cancel():
        raise BusyError(f"This write waited {QUEUE_SECONDS} seconds for its turn. Send it again.")
    return await outcome
