"""Which column of a table of interactions has each role."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from graphrec.core.event_kinds import is_usual
from graphrec.errors import InputError
from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import COLLECTIONS, cell_text, spelled_numbers, spellings, texts
from graphrec.loaders.reading.customers import without_point_zero
from graphrec.loaders.reading.platforms import Platform, positions_of
from graphrec.loaders.reading.roles import Role, name_words
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.wording import shown

_SAMPLED_ROWS = 1000
_MOST = 0.9
_DAY = (
    r"(?i)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    r"|(?:[a-z]+, )?(?:\d\d?[- ][a-z]{3,9}|[a-z]{3,9}\.? \d\d?),?[- ](?:\d{4}|\d\d))(?:[ t,].*)?"
)
_DIGITS_OF_A_TIME = r"(?:19|20)\d{6}|\d{9,19}(?:\.\d+)?"
_SPREADSHEET_DAY = r"[34]\d{4}(?:\.\d+)?"  # which is then refused, and not passed over
_TIME_NAME = re.compile(r"date|time|\b(day|when|dt|ts|at|on|created)\b")
# The dates of a customer, of an item, or of what became of an order.
_OTHER_TIME_NAME = re.compile(
    r"birth|sign ?up|regist|join|since|releas|launch|publish|expir|ship|deliver|fulfil|cancel"
    r"|refund|return|updat|modif|\b(dob|due|size|version|code|id|user|customer|account)\b"
)
_RATING_NAME = re.compile(r"rating|\bstars?\b|review score")
_SUMMARY_NAME = re.compile(r"\b(avg|average|mean|count|number|num|total|id|age|content|seller)\b")
_KIND_NAME = re.compile(r"event|action|activity|behaviou?r|type|kind")


@dataclass
class Chooser:
    """The user's choice comes first, then the platform's, a usual name, and the plain look."""

    table: Table
    platform: Platform
    fallbacks: list[str] = field(default_factory=list)  # columns that fill a chosen one's gaps

    def use(self, role: Role) -> Column | None:
        table = self.table
        if self.is_given(role):
            return table.use(role)
        if columns := self.columns(self.platform.columns.get(role, ())):
            table.used[role.key] = columns[0].name
            self.fallbacks += [column.name for column in columns[1:]]
            return self.joined(columns)
        return table.use(role)

    def use_or_recognise(self, role: Role) -> Column | None:
        """For the time, the rating and the kind, which are too telling to pass over."""
        if column := self.use(role):
            return column
        if self.is_given(role) or self.platform.attributes is not None:
            return None
        taken = self.table.used.values()
        free = (column for column in self.table.columns() if column.name not in taken)
        found = [column for column in free if _LOOKS[role](name_words(column.name), column)]
        if len(found) > 1:
            rivals = " and ".join(shown(column.name) for column in found)
            raise InputError(
                f"{self.table.request.source}: the columns {rivals} could each be the "
                f"{role.meaning}. Choose with --column {role.key}=NAME, or {role.key}=none."
            )
        if not found:
            return None
        self.table.used[role.key] = found[0].name
        return found[0]

    def is_given(self, role: Role) -> bool:
        return role.key in self.table.request.reading.columns

    def columns(self, groups: Sequence[str]) -> list[Column]:
        positions = positions_of(groups, list(self.table.frame.columns)) if groups else []
        every = self.table.columns() if positions else []
        return [every[position] for position in positions]

    def joined(self, columns: Sequence[Column]) -> Column:
        """The first column, with its gaps filled from the others."""
        if len(columns) == 1 and not self.platform.absent:
            return columns[0]
        values = pd.Series("", self.table.frame.index, dtype="str")
        for column in columns:
            own = without_point_zero(texts(column))
            own = own.mask(own.str.fullmatch(self.platform.absent), "")
            values = values.mask(values.isin(["", self.platform.no_id]), own)
        return replace(columns[0], cells=values)


def has_numbers(column: Column) -> bool:
    values = _sample(column)
    return bool(len(values) and pd.notna(spelled_numbers(values)).mean() > _MOST)


def _is_time(name: str, column: Column) -> bool:
    if _OTHER_TIME_NAME.search(name):
        return False
    form = f"{_DAY}|{_DIGITS_OF_A_TIME}" if _TIME_NAME.search(name) else _DAY
    if "date" in name:
        form += f"|{_SPREADSHEET_DAY}"
    return bool(_sample(column).str.fullmatch(form).mean() > _MOST)


def _is_rating(name: str, column: Column) -> bool:
    return bool(_RATING_NAME.search(name) and not _SUMMARY_NAME.search(name)) and has_numbers(
        column
    )


def _is_kind(name: str, column: Column) -> bool:
    """Under a name that gives no hint, it takes several usual kinds and little else."""
    shares = _sample(column).value_counts(normalize=True)
    usual = shares[[is_usual(str(kind)) for kind in shares.index]]
    if _KIND_NAME.search(name):
        return bool(usual.sum() > 0.5)
    return bool(len(usual) > 1 and usual.sum() > _MOST and "status" not in name)


def _sample(column: Column) -> pd.Series[str]:
    """Some of the values that are present, from all over the table."""
    cells = column.cells.iloc[:: max(1, len(column.cells) // _SAMPLED_ROWS)]
    found = (cell_text(cell) for cell in cells if not isinstance(cell, (*COLLECTIONS, bytes)))
    printable = pd.Series([text for text in found if text.isprintable()], dtype="str")
    values, rows = spellings(printable)
    return values.iloc[rows][lambda own: own != ""]


_LOOKS: dict[Role, Callable[[str, Column], bool]] = {
    roles.TIME: _is_time,
    roles.RATING: _is_rating,
    roles.KIND: _is_kind,
}
