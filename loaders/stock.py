"""What a catalogue says of the stock."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS
from graphrec.errors import InputError
from graphrec.loaders.reading import Attributes
from graphrec.store.catalogue import is_available
from graphrec.store.database import Database
from graphrec.store.facts import read_items
from graphrec.store.stock import read_withdrawn, set_available


def check_availability(items: Mapping[str, Attributes]) -> None:
    for id, attributes in items.items():
        if is_available(value := attributes.get("available")) is None:
            raise InputError(f"Item {id!r} is available {value!r}. Write true, false or a count.")


def keep_only(
    database: Database | None,
    items: Mapping[str, Attributes],
    bought: Collection[str],
    dry_run: bool,
) -> Counter[str]:
    """Take a catalogue for the whole stock. Its own `available` column has had its say."""
    every, withdrawn = keys_of(bought), NO_KEYS
    if database:
        every, withdrawn = (
            np.union1d(every, read_items(database).keys),
            read_withdrawn(database),
        )
    listed = keys_of(id for id, attributes in items.items() if "available" not in attributes)
    back, gone = (
        np.intersect1d(listed, withdrawn),
        np.setdiff1d(every, np.append(withdrawn, keys_of(items))),
    )
    if database and not dry_run:
        set_available(database, back, True)
        set_available(database, gone, False)
    return Counter(restored_items=len(back), withdrawn_items=len(gone))
