"""Find the header among the first rows of a text table or a sheet, or find that there is none."""

import re
from collections.abc import Sequence

from graphrec.errors import InputError
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.wording import listed

HEADER_WITHIN = 30  # rows
_DIGITS = re.compile(r"\d+")
_NUMBER_OR_TIME = re.compile(r"[-+]?\d[-+.,:/\d TZ]*")
_SHORTEST_HASH = 10


def best_row(request: Request, rows: Sequence[Sequence[str]], widths: Sequence[int]) -> int:
    """The first row that names the required columns, or else comes closest.

    A row's width is the number of its cells that could be names.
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
        # A title such as "Product list" names a column too, so a line of several cells beats it.
        fitness.append((named, width > 1, any(cells)))
        widest = max(widest, width)
    return fitness.index(max(fitness))


def is_header(request: Request, row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the row holds names, and not values like those below it."""
    usual = [bool(role.candidates(row)) for role in request.required]
    if usual and all(usual):
        return True
    names = values = 0
    for n, cell in enumerate(row):
        column = [other[n] for other in below if other != row and n < len(other) and other[n]]
        if _NUMBER_OR_TIME.fullmatch(cell) or any(_alike(cell, other) for other in column):
            values += 1
        elif cell and column and all(map(_NUMBER_OR_TIME.fullmatch, column)):
            names += 1
    if names or values:
        return names > values
    # Words above words. To give a position is to say that the columns have no names.
    return any(usual) or not any(map(request.place, request.required))


def _alike(cell: str, other: str) -> bool:
    """The same text, the same but for its numbers, or two codes of one length."""
    if len(cell) == len(other) >= _SHORTEST_HASH and _DIGITS.search(cell) and " " not in cell:
        return bool(_DIGITS.search(other))
    return _DIGITS.sub("0", cell) == _DIGITS.sub("0", other)


def positions(request: Request, first: Sequence[str]) -> list[str]:
    """The names 1, 2, 3 and so on, for a table with no header whose first row is `first`."""
    for role in request.required:
        if not 0 < request.place(role) <= len(first):
            example = (f"--column {own.key}={n}" for n, own in enumerate(request.required, 1))
            raise InputError(
                f"{request.source} has no header, so no column is known to be the {role.meaning}. "
                f"Its first row is {listed(first)}. Give the columns by position, from 1 to "
                f"{len(first)}, as in {' '.join(example)}, or add a header."
            )
    return [str(n) for n in range(1, len(first) + 1)]
