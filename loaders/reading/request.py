"""One read: its source, its options, and the columns that it looks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from graphrec.errors import InputError
from graphrec.loaders.reading.faults import Faults
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.roles import Role, name_key
from graphrec.loaders.reading.wording import listed, shown


@dataclass(frozen=True)
class Request:
    source: str
    reading: Reading
    required: Sequence[Role] = ()
    optional: Sequence[Role] = ()

    @cached_property
    def faults(self) -> Faults:
        return Faults(self.reading.skip_bad_rows)

    def candidates(self, role: Role, columns: Sequence[str]) -> list[int]:
        """The positions of the columns with the best claim to a role."""
        given = self.reading.columns
        if role.key in given:
            return [] if _is_off(given[role.key]) else _named(given[role.key], columns)
        if same := _named(given.get(role.kin, ""), columns):
            return same
        others = (given.get(other.key, "") for other in (*self.required, *self.optional))
        taken = {position for name in others for position in _named(name, columns)}
        return role.candidates(["" if n in taken else name for n, name in enumerate(columns)])

    def position(self, role: Role, columns: Sequence[str]) -> int | None:
        """Where the role's column is. Only an optional one that nobody named may be absent."""
        positions, name = self.candidates(role, columns), self.reading.columns.get(role.key)
        option = f"--column {role.key}=NAME"
        if len(positions) > 1:
            rivals = " and ".join(shown(columns[position]) for position in positions)
            raise InputError(
                f"{self.source}: the columns {rivals} could each be the {role.meaning}. "
                f"Rename one{f', or choose with {option}' if role.nameable else ''}."
            )
        if positions:
            return positions[0]
        if name is not None and (role in self.required or not _is_off(name)):
            raise InputError(
                f"{self.source} has no column {shown(name)} to be the {role.meaning}. "
                f"Columns found: {listed(columns)}. Give one of them as {option}."
            )
        if role in self.required:
            raise InputError(
                f"{self.source} has no {role.meaning} column. Columns found: {listed(columns)}. "
                f"Give {option}, or name it in the header as one of: {', '.join(role.names)}."
            )
        return None

    def check_header(self, columns: Sequence[str]) -> None:
        for role in self.required:
            self.position(role, columns)


def _is_off(name: str) -> bool:
    return name.lower() == "none"


def _named(name: str, columns: Sequence[str]) -> list[int]:
    """An exact spelling wins, so that `Rating` can be told from `rating`."""
    if not name:
        return []
    exact = [n for n, column in enumerate(columns) if column == name]
    return exact or [n for n, column in enumerate(columns) if name_key(column) == name_key(name)]
