"""Find the header among the first rows of a text table or a sheet, and the data under it."""

from collections.abc import Iterable, Sequence

import pandas as pd

from graphrec.loaders.reading.cells import trimmed
from graphrec.loaders.reading.request import Request

HEADER_WITHIN = 30  # rows


def header_row(request: Request, rows: Iterable[tuple[Sequence[str], int]]) -> int:
    """The first row that names the required columns, or else comes closest.

    Each row comes with its width, the number of its cells that could be names.
    """
    fitness, widest = [], 0
    for cells, width in rows:
        named = sum(bool(request.candidates(role, cells)) for role in request.required)
        # One cell such as "Movie" does not make a header of a row under a line as wide as itself.
        if named == 1 and widest >= max(width, 2):
            named = 0
        # A title such as "Product list" names a column too, so a line of several cells beats it.
        fitness.append((named, width > 1))
        widest = max(widest, width)
        if fitness[-1] == (len(request.required), True):
            break
    return fitness.index(max(fitness))


def data_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """All but the empty rows, and the header where files were joined end to end."""
    header, first = list(frame.columns), trimmed(frame.iloc[:, 0])
    # Joined files may each bring their byte-order mark.
    suspects = (first == "") | (first == header[0]) | (first == "\ufeff" + header[0])
    if not suspects.any():
        return frame
    cells = frame[suspects].apply(lambda cells: trimmed(cells).str.removeprefix("\ufeff"))
    idle = (cells == "").all(axis=1) | (cells == header).all(axis=1)
    return frame.drop(cells.index[idle])
