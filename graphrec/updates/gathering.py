"""Threads that would wait in line for the graph's lock share one transaction instead."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from graphrec.errors import InputError

type Work[Job, Result] = Callable[[Sequence[Job]], Sequence[Result]]


@dataclass(eq=False)
class _Ticket[Job, Result]:
    job: Job
    outcome: Result | Exception | None = None


class Gathering[Job, Result]:
    """Jobs that arrive during one call of `work` go into the next, made by one of their threads.

    The turn is a lock of the thread that has it, so Ctrl-C at any point gives it up.
    """

    def __init__(self) -> None:
        self._waiting: dict[_Ticket[Job, Result], Hashable] = {}
        self._turn, self._choosing = threading.Lock(), threading.Lock()

    def run(self, owner: Hashable, job: Job, work: Work[Job, Result]) -> Result:
        """No call has two jobs of one owner. `work` gives a result for each job."""
        ticket, own_turn = _Ticket[Job, Result](job), threading.Lock()
        try:
            self._waiting[ticket] = owner
            with own_turn:
                while ticket.outcome is None:
                    with self._choosing:
                        turn = self._turn = self._turn if self._turn.locked() else own_turn
                    if turn is not own_turn:
                        with turn:
                            pass
                    elif ticket.outcome is None:
                        _serve(self._group_of(owner, ticket), work)
        finally:
            self._waiting.pop(ticket, None)
        if isinstance(ticket.outcome, Exception):
            raise ticket.outcome
        return ticket.outcome

    def _group_of(self, owner: Hashable, first: _Ticket[Job, Result]) -> list[_Ticket[Job, Result]]:
        group = {owner: first}
        for ticket, other in self._waiting.copy().items():
            if ticket.outcome is None:
                group.setdefault(other, ticket)
        return list(group.values())


def _serve[Job, Result](group: Sequence[_Ticket[Job, Result]], work: Work[Job, Result]) -> None:
    """Bad input changes nothing, and must fail only the job that has it."""
    try:
        results = work([ticket.job for ticket in group])
    except Exception as error:
        for ticket in group:
            if isinstance(error, InputError) and len(group) > 1:
                _serve([ticket], work)
            else:
                ticket.outcome = error
    else:
        for ticket, result in zip(group, results, strict=True):
            ticket.outcome = result
