"""Notes and progress bars on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from graphrec.cli.output import printable
from graphrec.core.progress import Progress


class Notes(Progress):
    """Notes and log messages, and no word of tasks."""

    def __init__(self) -> None:
        log = logging.getLogger("graphrec")
        log.handlers, log.level = [logging.StreamHandler()], logging.INFO

    def note(self, message: str) -> None:
        click.echo(printable(message), err=True)


class TerminalProgress(Notes):
    """A bar on a terminal, and one line in a log. Only the outermost task is shown."""

    _busy = False

    @contextmanager
    def task(self, description: str, total: int) -> Iterator[Callable[[int], None]]:
        outer, self._busy = self._busy, True
        try:
            if outer or not total:
                yield lambda amount: None
            elif sys.stderr.isatty():
                with _bar(description, total) as advance:
                    yield advance
            else:
                self.note(description)
                yield lambda amount: None
        finally:
            self._busy = outer


@contextmanager
def _bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(description, total=total)
        yield lambda amount: bars.advance(task, amount)
