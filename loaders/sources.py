"""Everything that one load or evaluation reads, checked."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from graphrec.loaders.alignment import align
from graphrec.loaders.columns import column_named
from graphrec.loaders.reading import (
    Attributes,
    Reading,
    Source,
    read_catalogue,
    read_interactions_with_items,
    read_trust,
)
from graphrec.loaders.reading.options import Destination
from graphrec.loaders.reading.roles import GROUP
from graphrec.loaders.semantics.concepts import Concept

# Groups that are larger on average are departments, not the colours and sizes of one product.
LARGEST_MEAN_GROUP = 30


class Sources(NamedTuple):
    """`group_column` names the catalogue's column of product groups, and `roles` what the user
    wants of its columns. `embedded` holds the items' attributes that the interactions gave.
    """

    interactions: pd.DataFrame | None = None
    items: dict[str, Attributes] | None = None
    trust: pd.DataFrame | None = None
    group_column: str | None = None
    embedded: Mapping[str, Attributes] = {}
    roles: Mapping[str, str] = {}
    ontology: list[Concept] | None = None


def read_sources(
    interactions: Source | None,
    items: Source | None = None,
    trust: Source | None = None,
    group_by: str | None = None,
    reading: Reading | None = None,
    destination: Destination | None = None,
) -> Sources:
    table, embedded = (
        (None, {})
        if interactions is None
        else read_interactions_with_items(interactions, reading, destination)
    )
    catalogue = None if items is None else read_catalogue(items, reading)
    if table is not None and catalogue is not None:
        spelling, catalogue = align(table["item_id"].unique().tolist(), catalogue)
        if spelling:
            table = table.assign(item_id=table["item_id"].map(spelling))
            embedded = {spelling[id]: attributes for id, attributes in embedded.items()}
    stated = None if trust is None else read_trust(trust, reading)
    return Sources(
        table, catalogue, stated, _group_column(catalogue or embedded, group_by), embedded
    )


def _group_column(items: Mapping[str, Attributes], chosen: str | None) -> str | None:
    columns = list(next(iter(items.values()), ()))
    if chosen is not None:
        return column_named(chosen, columns, "to group by")
    for name in (columns[position] for position in GROUP.candidates(columns)):
        values = [value for item in items.values() if isinstance(value := item.get(name), str)]
        if values and len(values) <= LARGEST_MEAN_GROUP * len(set(values)):
            return name
    return None
