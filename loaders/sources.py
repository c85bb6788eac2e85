"""Everything that one load or evaluation reads, checked."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.alignment import align
from graphrec.loaders.reading import (
    Attributes,
    Source,
    read_catalogue,
    read_interactions,
    read_trust,
)
from graphrec.loaders.reading.roles import GROUP, TITLE

# Groups that are larger on average are departments, not the colours and sizes of one product.
LARGEST_MEAN_GROUP = 30


class Sources(NamedTuple):
    """`group_column` names the catalogue's column of product groups."""

    interactions: pd.DataFrame | None
    items: dict[str, Attributes] | None = None
    trust: pd.DataFrame | None = None
    group_column: str | None = None


def read_sources(
    interactions: Source | None,
    items: Source | None = None,
    trust: Source | None = None,
    group_by: str | None = None,
) -> Sources:
    table = None if interactions is None else read_interactions(interactions)
    catalogue = None if items is None else read_catalogue(items)
    if table is not None and catalogue is not None:
        table, catalogue = align(table, catalogue)
    stated = None if trust is None else read_trust(trust)
    return Sources(table, catalogue, stated, _group_column(catalogue or {}, group_by))


def _group_column(items: Mapping[str, Attributes], chosen: str | None) -> str | None:
    columns = list(next(iter(items.values()), ()))
    if chosen is not None:
        name = chosen.strip().lower()
        if name not in columns and TITLE.candidates([name]):
            name = "title"
        if name not in columns:
            raise InputError(
                f"The catalogue has no column {chosen!r} to group by. "
                f"It has: {', '.join(columns) or 'none'}."
            )
        return name
    for name in (columns[position] for position in GROUP.candidates(columns)):
        values = [value for item in items.values() if isinstance(value := item.get(name), str)]
        if values and len(values) <= LARGEST_MEAN_GROUP * len(set(values)):
            return name
    return None
