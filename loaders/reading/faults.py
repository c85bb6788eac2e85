"""Rows with a fault of their own, which stop the read unless the user asked to skip them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from graphrec.errors import InputError

_REPORTED = 20


@dataclass
class Faults:
    skip: bool = False
    count: int = 0
    _first: list[tuple[int, str]] = field(default_factory=list)

    def add(self, line: int, message: str) -> None:
        self.add_all([line], lambda _: message)

    def add_all(self, lines: Sequence[int], message: Callable[[int], str]) -> None:
        """`lines` ascend, and `message` words the fault of the nth of them."""
        if lines and not self.skip:
            others = f" {len(lines):,} rows have this fault." if len(lines) > 1 else ""
            raise InputError(f"{message(0)}{others} --skip-bad-rows leaves such rows out.")
        self.count += len(lines)
        found = [(line, message(n)) for n, line in enumerate(lines[:_REPORTED])]
        self._first = sorted(self._first + found)[:_REPORTED]

    @property
    def messages(self) -> list[str]:
        return [message for _, message in self._first]
