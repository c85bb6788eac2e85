"""How to read a table, and what each read understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol

import numpy as np

from graphrec.core.arguments import as_ids
from graphrec.core.progress import Progress
from graphrec.core.sparse import NO_KEYS, Floats, Ints
from graphrec.errors import InputError, check_choices
from graphrec.loaders.reading.roles import NAMEABLE

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Understood:
    source: str
    format: str
    rows: int  # the good ones
    columns: dict[str, str]  # role to column
    unused: list[str]
    skipped: int
    faults: list[str]  # the first few, each with its line
    notes: list[str] = field(default_factory=list)  # what was made of doubtful values


class KnownRatings(NamedTuple):
    """The scale, if the shop has set one, or else some stored ratings with their users' keys."""

    scale: tuple[float, float] | None = None
    ratings: Floats = np.empty(0)
    users: Ints = NO_KEYS


class Destination(Protocol):
    """The graph that interactions are read for."""

    def known_ratings(self) -> KnownRatings: ...

    def has_customer(self, id: str) -> bool:
        """Whether it has this user, and did not merely take a stand-in for one."""

    def predates_orders(self) -> bool:
        """Whether it may hold events as 0.3.0 read them."""


@dataclass
class Reading:
    """Options for any number of reads, each of which appends to `findings`."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role to column, or to "none"
    date_order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    guests: Sequence[str] | None = None  # the user ids that stand for a guest, if not the usual
    findings: list[Understood] = field(default_factory=list, init=False)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Reading:
        """Remove its own from a call's keywords."""
        return cls(
            **{own.name: options.pop(own.name) for own in fields(cls) if own.name in options}
        )

    def note_skipped(self, progress: Progress) -> None:
        for found in self.findings:
            for fault in found.faults:
                progress.note(f"Skipped: {fault}")
            if more := found.skipped - len(found.faults):
                progress.note(f"Skipped: {more:,} more rows of {found.source}.")

    def __post_init__(self) -> None:
        check_choices("column role", self.columns, NAMEABLE)
        if self.guests is not None:
            self.guests = as_ids(self.guests)
        if self.date_order is not None:
            check_choices("date order", [self.date_order], DATE_ORDERS)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except LookupError, ValueError:
                raise InputError(
                    f"There is no encoding {self.encoding!r}. "
                    "Give --encoding a name such as cp1252, latin-1 or utf-16."
                ) from None
