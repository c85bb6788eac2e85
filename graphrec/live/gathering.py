"""Threads that would wait in line for the graph's lock share one transaction instead."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from graphrec.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Sequence[Job]], Sequence[Result]]


class Gathering(Generic[Job, Result]):
    """Jobs that arrive during one call of `work` go into the next, made by one of their threads."""

    def __init__(self) -> None:
        self._waiting: dict[Future[Result], tuple[Hashable, Job]] = {}
        self._is_busy = False
        self._changed = threading.Condition()

    def run(self, owner: Hashable, job: Job, work: Work[Job, Result]) -> Result:
        """No call has two jobs of one owner. `work` gives a result for each job."""
        answer: Future[Result] = Future()
        with self._changed:
            self._waiting[answer] = owner, job
            try:
                self._changed.wait_for(lambda: answer.done() or not self._is_busy)
            finally:
                del self._waiting[answer]
            if answer.done():
                return answer.result()
            group = {owner: (job, answer)}
            for awaited, (other, theirs) in self._waiting.items():
                if not awaited.done():
                    group.setdefault(other, (theirs, awaited))
            self._is_busy = True
        try:
            _serve(list(group.values()), work)
        finally:
            with self._changed:
                self._is_busy = False
                self._changed.notify_all()
        return answer.result()


def _serve(group: Sequence[tuple[Job, Future[Result]]], work: Work[Job, Result]) -> None:
    """Bad input changes nothing, and must fail only the job that has it."""
    try:
        results = work([job for job, _ in group])
    except Exception as error:
        for job, answer in group:
            if isinstance(error, InputError) and len(group) > 1:
                _serve([(job, answer)], work)
            else:
                answer.set_exception(error)
    else:
        for (_, answer), result in zip(group, results, strict=True):
            answer.set_result(result)
