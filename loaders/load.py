"""A load: read and check everything, and only then write."""

from collections import Counter
from collections.abc import Callable

from graphrec.errors import InputError
from graphrec.keys import check_lengths, keys_of
from graphrec.live.updates import Updates
from graphrec.loaders.alignment import refuse_respelt
from graphrec.loaders.follows import load_follows
from graphrec.loaders.interactions import load_interactions
from graphrec.loaders.items import check_availability, keep_only, load_items
from graphrec.loaders.sources import Sources
from graphrec.progress import Progress
from graphrec.results import LoadReport
from graphrec.store.catalogue import write_group_column
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users
from graphrec.store.lookup import known_keys


def load(
    sources: Sources,
    whole_stock: bool,
    open_database: Callable[[], Database],
    updates: Updates,
    progress: Progress,
) -> LoadReport:
    table, catalogue, trust, group_column = sources
    if whole_stock and catalogue is None:
        raise InputError("The whole stock is a catalogue. Give it with --items.")
    if table is None and catalogue is None and trust is None:
        raise InputError("There is nothing to load. Give interactions, items or stated trust.")
    ids = {
        role: {*(() if table is None else table[f"{role}_id"].unique())}
        for role in ("user", "item")
    }
    ids["item"].update(catalogue or ())
    ids["user"].update(() if trust is None else [*trust["user_id"], *trust["trusted_id"]])
    check_lengths(ids["user"] | ids["item"])
    check_availability(catalogue or {})
    database = open_database()
    for role, read_stored in (("user", read_users), ("item", read_items)):
        numbers = [id for id in ids[role] if id.isdecimal()]
        if len(numbers) > 1 and len(known_keys(database, role, keys_of(numbers))) + 1 < len(
            numbers
        ):
            refuse_respelt(role, numbers, read_stored(database).ids.tolist())
    counts = Counter[str]()
    if group_column and write_group_column(database, group_column):
        progress.note(f"From the next build, a list holds one item of each {group_column}.")
    if catalogue is not None:
        counts += load_items(database, catalogue, updates, progress)
    if table is not None:
        counts += load_interactions(database, table, catalogue or (), updates, progress)
    if whole_stock and catalogue is not None:
        counts += keep_only(database, catalogue)
    if trust is not None:
        counts += load_follows(database, trust, updates)
    return LoadReport(**counts)
