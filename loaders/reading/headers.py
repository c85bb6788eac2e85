"""Find the header among the first rows of a text table or a sheet, or find that there is none."""

import re
from collections.abc import Sequence

from graphrec.errors import InputError
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.wording import listed

HEADER_WITHIN = 30  # rows
_DIGITS = re.compile(r"\d+")
_VALUE = re.compile(r"[-+]?\d[-+.,:/\d TZ]*|[^@\s]+@\S+")  # a number, a time or an address
_SHORTEST_HASH = 10


def best_row(request: Request, rows: Sequence[Sequence[str]], widths: Sequence[int]) -> int:
    """The first row that names the required columns, or else comes closest.

    A row's width is the number of its cells that could be names, and 0 for a comment.
    """
    fitness, widest = [], 0
    for cells, width in zip(rows, widths, strict=True):
        named = sum(
            bool(role.candidates(cells) if request.place(role) else request.candidates(role, cells))
            for role in request.required
        )
        # One cell such as "Movie" does not make a header of a row under a line as wide as itself.
        if named == 1 and widest >= max(width, 2):
            named = 0
        if not width and named < len(request.required):
            named = 0
        # A title such as "Product list" names a column too, so a line of several cells beats it.
        fitness.append((named, min(width, 2)))
        widest = max(widest, width)
    return fitness.index(max(fitness))


def is_header(request: Request, row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the row holds names, and not values like those below it."""
    usual = [bool(role.candidates(row)) for role in request.required]
    columns = [
        [other[n] for other in below if other != row and n < len(other) and other[n]]
        for n in range(len(row))
    ]
    values = list(map(_is_value, row, columns, strict=True))
    # A single name, such as "Movie", could also be one of a row's values.
    if usual and all(usual) and (len(usual) > 1 or not values[0]):
        return True
    names = sum(
        bool(cell and column) and not is_value and all(map(_VALUE.fullmatch, column))
        for cell, column, is_value in zip(row, columns, values, strict=True)
    )
    if names or any(values):
        return names > sum(values)
    # Words above words. To give a position is to say that the columns have no names.
    return any(usual) or not any(map(request.place, request.required))


def _is_value(cell: str, column: Sequence[str]) -> bool:
    return bool(_VALUE.fullmatch(cell)) or any(_alike(cell, other) for other in column)


def _alike(cell: str, other: str) -> bool:
    """The same text, the same but for its numbers, or two codes of one length."""
    if len(cell) == len(other) >= _SHORTEST_HASH and _DIGITS.search(cell) and " " not in cell:
        return bool(_DIGITS.search(other))
    return _DIGITS.sub("0", cell) == _DIGITS.sub("0", other)


def positions(request: Request, first: Sequence[str]) -> list[str]:
    """The names 1, 2, 3 and so on, for a table with no header whose first row is `first`."""
    width = max(len(first), request.list_start())
    for role in request.required:
        if not 0 < request.place(role) <= width:
            example = (f"--column {own.key}={n}" for n, own in enumerate(request.required, 1))
            raise InputError(
                f"{request.source} has no header, so no column is known to be the {role.meaning}. "
                f"Its first row is {listed(first)}. Give the columns by position, from 1 to "
                f"{len(first)}, as in {' '.join(example)}, or add a header. "
                "A position such as 2- makes a row of each cell from the second on."
            )
    return [str(n) for n in range(1, width + 1)]
