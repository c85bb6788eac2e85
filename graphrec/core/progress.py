"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Reports nothing. The command line's subclass draws on standard error."""

    def note(self, message: str) -> None:
        """Tell the user one thing."""

    @contextmanager
    def task(self, description: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yield a function that takes the amount of work just finished."""
        yield lambda amount: None


SILENT = Progress()
