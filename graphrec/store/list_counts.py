"""How many lists each variant of a placement has given, and the events that name one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Reader
from graphrec.store.rated import StoredEvent

# So many of the latest batches are known again, if one is sent twice.
BATCHES_REMEMBERED = 200


class ListCount(NamedTuple):
    """`split` stands for the names and shares of the placement's variants, and `place` orders
    those. `lists` has a count for each group of shoppers. Times are epoch milliseconds.
    """

    key: int
    placement: str
    split: int
    place: int
    variant: str
    share: float
    lists: Sequence[int] = ()
    first: int = 0
    last: int = 0


def add_list_counts(database: Database, batch: int, counts: Sequence[ListCount]) -> None:
    # In the order of their keys, so that processes lock them in one order.
    rows = [count._asdict() for count in sorted(counts)]
    database.write("add_list_counts", counts=rows, batch=batch, remembered=BATCHES_REMEMBERED)


def read_list_counts(reader: Reader) -> list[ListCount]:
    return list(map(ListCount._make, reader.read("read_list_counts")))


def read_listed_pairs(reader: Reader) -> Iterator[list[StoredEvent]]:
    """For each user or guest's basket, and item, with an event that names a list: all events."""
    users, baskets = reader.read_one("find_list_namers")
    for name, keys in (("read_listed_events", users), ("read_listed_lines", baskets)):
        for batch in slices(len(keys), NODES):
            for user, item, events in reader.read(name, keys=keys[batch]):
                yield [StoredEvent(user, item, **event) for event in events]
