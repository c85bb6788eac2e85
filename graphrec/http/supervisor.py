"""Several worker processes on one socket. One that dies is replaced, and none outlives this one."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, MutableSequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from graphrec.core.exchange import Exchange
from graphrec.errors import GraphrecError, InputError
from graphrec.http.acknowledged import Acknowledged

# A worker that is told to stop has so long for its requests, and is killed a little later.
GRACE_SECONDS, KILL_SECONDS = 30, 40
# Before a worker that could not start is tried again.
RETRY_SECONDS = 3

log = logging.getLogger("graphrec")
_spawn = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Worker:
    """What a worker shares with the others. `pids` are theirs, by number."""

    number: int
    pids: MutableSequence[int]
    models: Exchange
    acknowledged: Acknowledged
    is_replacement: bool = False


# It runs in each worker, and calls its second argument once it is about to answer.
type Serve = Callable[[Worker, Callable[[], None]], None]


class _Child(NamedTuple):
    """`report` gets None once it serves, or else its error."""

    process: BaseProcess
    report: Connection


def supervise(count: int, serve: Serve, on_ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM. `serve` must be fit for pickling."""
    if os.name != "posix":
        raise InputError("Several workers need Linux or macOS. Run several services instead.")
    children: list[_Child] = []
    # The folder has the metrics and locks, and nothing of the shop's.
    with (
        TemporaryDirectory(prefix="graphrec-") as folder,
        closing(Exchange(Path(folder))) as models,
    ):
        pids = cast(MutableSequence[int], _spawn.RawArray("q", count))
        shared = Worker(0, pids, models, Acknowledged(count))

        def start(number: int, is_replacement: bool = False) -> _Child:
            worker = replace(shared, number=number, is_replacement=is_replacement)
            report, reporter = _spawn.Pipe(duplex=False)
            arguments = serve, worker, folder, reporter, gc.get_threshold()
            process = _spawn.Process(target=_work, args=arguments)
            with reporter:
                process.start()
            return _Child(process, report)

        try:
            # The first starts Neo4j and compiles the kernels, for all.
            for numbers in ([0], range(1, count)):
                children.extend(map(start, numbers))
                for number in numbers:
                    if error := _outcome(children[number]):
                        raise error
            on_ready()
            _replace_the_dead(children, start)
        except KeyboardInterrupt:
            pass
        finally:
            _stop([child.process for child in children])


def _outcome(child: _Child) -> GraphrecError | None:
    """Waits until it serves, or has failed."""
    with child.report:
        try:
            error: GraphrecError | None = child.report.recv()
        except EOFError:
            child.process.join()
            return GraphrecError(f"A worker ended as it began, with code {child.process.exitcode}.")
        return error


def _replace_the_dead(children: list[_Child], start: Callable[[int, bool], _Child]) -> None:
    while True:
        wait([child.process.sentinel for child in children])
        for number, (process, _) in enumerate(children):
            if process.is_alive():
                continue
            log.warning("Worker %d ended with code %s, and is replaced.", number, process.exitcode)
            children[number] = start(number, True)
            if error := _outcome(children[number]):
                log.warning("%s", error)
                time.sleep(RETRY_SECONDS)


def _stop(processes: list[BaseProcess]) -> None:
    """A second Ctrl-C kills them at once."""
    deadline = time.monotonic() + KILL_SECONDS
    try:
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(max(deadline - time.monotonic(), 0))
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(
    serve: Serve, worker: Worker, folder: str, reporter: Connection, thresholds: tuple[int, ...]
) -> None:
    gc.set_threshold(*thresholds)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder  # which is read as the library is imported
    worker.pids[worker.number] = os.getpid()
    worker.acknowledged.belong_to(worker.number)
    supervisor = multiprocessing.parent_process()
    assert supervisor
    try:
        with suppress(KeyboardInterrupt, BrokenPipeError):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, _interrupt_once)
            threading.Thread(target=_end_with, args=[supervisor], daemon=True).start()
            try:
                serve(worker, lambda: reporter.send(None))
            except GraphrecError as error:
                reporter.send(GraphrecError(str(error)))
    finally:
        if not supervisor.is_alive():
            shutil.rmtree(folder, ignore_errors=True)


def _interrupt_once(*_: object) -> None:
    """Ctrl-C reaches a worker twice: from the terminal, and through the supervisor."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _end_with(supervisor: BaseProcess) -> None:
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(KILL_SECONDS)
    os._exit(1)
