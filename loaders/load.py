"""A load: read and check everything, and only then write."""

from collections import Counter
from collections.abc import Callable

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.alignment import align, refuse_respelt
from graphrec.loaders.interactions import load_interactions
from graphrec.loaders.items import check_availability, load_items
from graphrec.loaders.reading import Attributes, Source, read_catalogue, read_interactions
from graphrec.progress import Progress
from graphrec.results import LoadReport
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users
from graphrec.store.lookup import count_known

LONGEST_ID = 1000


def read_sources(
    interactions: Source | None, items: Source | None
) -> tuple[pd.DataFrame | None, dict[str, Attributes] | None]:
    table = None if interactions is None else read_interactions(interactions)
    catalogue = None if items is None else read_catalogue(items)
    if table is not None and catalogue is not None:
        return align(table, catalogue)
    return table, catalogue


def load(
    interactions: Source | None,
    items: Source | None,
    open_database: Callable[[], Database],
    progress: Progress,
) -> LoadReport:
    if interactions is None and items is None:
        raise InputError("There is nothing to load. Give interactions, items or both.")
    table, catalogue = read_sources(interactions, items)
    ids = {
        role: {*(() if table is None else table[f"{role}_id"].unique())}
        for role in ("user", "item")
    }
    ids["item"].update(catalogue or ())
    if len(longest := max(ids["user"] | ids["item"], key=len)) > LONGEST_ID:
        raise InputError(f"The id {longest[:30]!r}... is longer than {LONGEST_ID:,} characters.")
    check_availability(catalogue or {})
    database = open_database()
    for role, read_stored in (("user", read_users), ("item", read_items)):
        numbers = [id for id in ids[role] if id.isdecimal()]
        if count_known(database, role, numbers) < len(numbers):
            refuse_respelt(role, numbers, read_stored(database).ids.tolist())
    counts = Counter[str]()
    if catalogue is not None:
        counts += load_items(database, catalogue, progress)
    if table is not None:
        counts += load_interactions(database, table, progress)
    return LoadReport(**counts)
