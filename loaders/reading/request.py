"""One read: its source, its options, and the columns that it looks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from graphrec.errors import InputError
from graphrec.loaders.reading.faults import Faults
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.roles import Role, name_key
from graphrec.loaders.reading.wording import listed, shown

_POSITION = re.compile(r"([0-9]{1,9})-?")


@dataclass(frozen=True)
class Request:
    source: str
    reading: Reading
    required: Sequence[Role] = ()
    optional: Sequence[Role] = ()

    @cached_property
    def faults(self) -> Faults:
        return Faults(self.reading.skip_bad_rows)

    def place(self, role: Role) -> int:
        """The position, from 1, that was given for the role's column; 0 if none was."""
        given = _POSITION.fullmatch(self.reading.columns.get(role.key, ""))
        return int(given[1]) if given else 0

    def list_start(self) -> int:
        """The position given as in `item=2-`, from which each cell makes a row; 0 if none was."""
        given = self.reading.columns
        return max(
            (self.place(r) for r in self.required if given.get(r.key, "").endswith("-")), default=0
        )

    def candidates(self, role: Role, columns: Sequence[str]) -> list[int]:
        """The positions of the columns with the best claim to a role."""
        given = self.reading.columns
        if role.key in given:
            return self._given(role, columns)
        # A position says nothing of another file.
        kin = given.get(role.kin, "")
        if not _POSITION.fullmatch(kin) and (same := _named(kin, columns)):
            return same
        taken = {
            n for other in (*self.required, *self.optional) for n in self._given(other, columns)
        }
        return role.candidates(["" if n in taken else name for n, name in enumerate(columns)])

    def _given(self, role: Role, columns: Sequence[str]) -> list[int]:
        name, place = self.reading.columns.get(role.key, ""), self.place(role)
        if 0 < place <= len(columns) and name not in columns:
            return [place - 1]
        return [] if _is_off(name) else _named(name, columns)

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
