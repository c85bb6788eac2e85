"""What a catalogue says of the stock."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from graphrec.core.availability import SOLD_OUT, in_stock, is_available, withheld_after
from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.core.sparse import NO_KEYS
from graphrec.errors import InputError
from graphrec.loaders.reading import Attributes
from graphrec.store.catalogue import Description, read_descriptions
from graphrec.store.database import Database
from graphrec.store.facts import read_items
from graphrec.store.stock import read_withdrawn, set_withheld


def check_availability(items: Mapping[str, Attributes]) -> None:
    for id, attributes in items.items():
        if is_available(value := attributes.get("available")) is None:
            raise InputError(f"Item {id!r} is available {value!r}. Write true, false or a count.")


def note_withheld(items: Iterable[Description], progress: Progress) -> None:
    counts = Counter(reason for item in items for reason in item.withheld)
    for reason, count in sorted(counts.items()):
        progress.note(f"New or changed items that are {reason}, and so in no list: {count:,}.")


def keep_only(
    database: Database | None,
    items: Mapping[str, Attributes],
    bought: Collection[str],
    dry_run: bool,
) -> Counter[str]:
    """Take a catalogue for the whole stock. Its own columns of stock have had their say."""
    every, withdrawn, back = keys_of(bought), NO_KEYS, {}
    if database:
        every = np.union1d(every, read_items(database).keys)
        withdrawn = read_withdrawn(database)
        off = np.array(list(items), object)[np.isin(keys_of(items), withdrawn)]
        back = read_descriptions(database, [id for id in off if in_stock({}, items[id]) is None])
    gone = np.setdiff1d(every, keys_of(items))
    if database and not dry_run:
        set_withheld(database, keys_of(back), SOLD_OUT, False)
        set_withheld(database, gone, SOLD_OUT, True)
    restored = sum(
        withheld_after(item.withheld, item.attributes, items[id]) == (SOLD_OUT,)
        for id, item in back.items()
        if not item.withdrawn
    )
    return Counter(restored_items=restored, withdrawn_items=len(np.setdiff1d(gone, withdrawn)))
