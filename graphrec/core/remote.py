"""Blocks of work on a Dask cluster, whose workers need graphrec and share no files with us."""

import asyncio
import io
import pickle
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from typing import Any

import cloudpickle
import numpy as np
from distributed import Client, KilledWorker, Security
from distributed.comm import connect
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from graphrec.core.workers import Span, Workers
from graphrec.errors import ClusterError

CONNECT_SECONDS = 10


def map_on_dask[Result](
    address: str, work: Callable[[int, int], Result], spans: Sequence[Span]
) -> Generator[Result]:
    """The scheduler keeps the work and its arrays, so a lost worker's blocks are run again."""
    packed, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
    _Packer(packed, protocol=5, buffer_callback=buffers.append).dump(work)
    # Dask sends arrays from where they lie, and would make copies of bytes.
    arrays = [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]
    try:
        with ThreadPoolExecutor(1) as pool:  # in a notebook, this thread has an event loop already
            pool.submit(asyncio.run, _check_scheduler(address)).result()
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            _check_workers(client, address)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                shared = client.submit(_unpack, packed.getvalue(), *arrays, pure=False)
            blocks = client.map(_run, spans, work=shared, pure=False)[::-1]
            while blocks:
                yield pickle.loads(blocks.pop().result())
    except (OSError, CancelledError, KilledWorker, ValueError) as error:
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise ClusterError(
            f"The work on the Dask scheduler at {address} failed: {cause}"
        ) from error


async def _check_scheduler(address: str) -> None:
    """Dask's client would wait without end for the greeting of a server of another kind."""
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            (await connect(address, **Security().get_connection_args("client"))).abort()
    except TimeoutError, MemoryError:  # Dask takes the first bytes of any answer for a length
        raise ClusterError(
            f"No Dask scheduler at {address} answers. Give the address that `dask scheduler` "
            "prints, not its dashboard's."
        ) from None


def _check_workers(client: Client, address: str) -> None:
    ours, theirs = version("graphrec"), client.run(version, "graphrec", on_error="return")
    if not theirs:
        raise ClusterError(f"The Dask scheduler at {address} has no workers. Start some.")
    for worker, found in theirs.items():
        if found != ours:
            raise ClusterError(
                f"The Dask worker at {worker} lacks graphrec {ours}. Install that there."
            )


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Workers):
            return Workers, (1,)
        return super().reducer_override(value)


def _unpack(packed: bytes, *arrays: NDArray[np.uint8]) -> Any:
    """Copies can be written to, as kernels expect."""
    return pickle.loads(packed, buffers=[array.copy() for array in arrays])


def _run(span: Span, work: Callable[[int, int], Any]) -> bytes:
    """Results travel as bytes, since Dask's own arrays arrive read-only."""
    _use_one_blas_thread()
    return pickle.dumps(work(*span), protocol=5)


@cache
def _use_one_blas_thread() -> None:
    """Several would sum in an order of their own."""
    threadpool_limits(1)
