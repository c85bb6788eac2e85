"""A load: read and check everything, and only then write."""

from collections import Counter
from collections.abc import Callable

from graphrec.errors import InputError
from graphrec.loaders.alignment import refuse_respelt
from graphrec.loaders.interactions import load_interactions
from graphrec.loaders.items import check_availability, load_items
from graphrec.loaders.sources import Sources
from graphrec.progress import Progress
from graphrec.results import LoadReport
from graphrec.store.catalogue import write_group_column
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users
from graphrec.store.follows import write_follows
from graphrec.store.lookup import count_known

LONGEST_ID = 1000


def load(sources: Sources, open_database: Callable[[], Database], progress: Progress) -> LoadReport:
    table, catalogue, trust, group_column = sources
    if table is None and catalogue is None and trust is None:
        raise InputError("There is nothing to load. Give interactions, items or stated trust.")
    ids = {
        role: {*(() if table is None else table[f"{role}_id"].unique())}
        for role in ("user", "item")
    }
    ids["item"].update(catalogue or ())
    ids["user"].update(() if trust is None else [*trust["user_id"], *trust["trusted_id"]])
    if len(longest := max(ids["user"] | ids["item"], key=len, default="")) > LONGEST_ID:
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
        counts += load_interactions(database, table, catalogue or (), progress)
    if group_column:
        write_group_column(database, group_column)
        progress.note(f"From the next build, a list holds one item of each {group_column}.")
    if trust is not None:
        counts += write_follows(database, trust)
    return LoadReport(**counts)
