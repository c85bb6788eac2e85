"""How to read a table, and what each read understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from graphrec.core.progress import Progress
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


@dataclass
class Reading:
    """Options for any number of reads, each of which appends to `findings`."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role to column, or to "none"
    date_order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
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
