"""A load: read and check everything, and only then write."""

from collections import Counter
from collections.abc import Callable

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.alignment import align, refuse_respelt
from graphrec.loaders.interactions import load_interactions
from graphrec.loaders.items import load_items
from graphrec.loaders.reading import Attributes, Source, read_catalogue, read_interactions
from graphrec.progress import Progress
from graphrec.results import LoadReport
from graphrec.store.database import Database
from graphrec.store.facts import read_items
from graphrec.store.lookup import count_known_items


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
    database = open_database()
    ids = {*(catalogue or ()), *(() if table is None else table["item_id"].unique())}
    numbers = [id for id in ids if id.isdecimal()]
    if count_known_items(database, numbers) < len(numbers):
        refuse_respelt(numbers, read_items(database).ids.tolist())
    counts = Counter[str]()
    if catalogue is not None:
        counts += load_items(database, catalogue, progress)
    if table is not None:
        counts += load_interactions(database, table, progress)
    return LoadReport(**counts)
