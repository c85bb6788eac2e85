"""Users, items and RATED edges as the CSV files that Neo4j's offline importer reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from graphrec.core.sparse import Ints
from graphrec.store.events import edges_of
from graphrec.store.rated import Edges
from graphrec.store.schema import FORMAT

# The importer has no way to escape this in a list, and takes the other two for the end of a file.
_SEPARATOR = "\x1f"
UNWRITABLE = f"[{_SEPARATOR}\x00\uffff]"

_REVISION = 1
# The importer makes no index. Whoever opens the graph first does: see `schema.holds_graph`.
_ROOT = {
    "name": "graphrec",
    "revision:long": _REVISION,
    "builds:long": 0,
    "format:long": FORMAT,
    "firstFormat:long": FORMAT,
    "lacksSchema:boolean": True,
}
_BARE_ITEM = {"available:boolean": True, "inCatalogue:boolean": False}


class Nodes(NamedTuple):
    """In the order of their keys."""

    keys: Ints
    ids: pd.Index


def write_import_files(
    users: Nodes, items: Nodes, parts: Iterable[pd.DataFrame], folder: Path, named_as: Path
) -> list[str]:
    """Each of `parts` has all the events of its users. Returns the importer's options."""
    options = ["--id-type=actual", "--multiline-fields=true", "--bad-tolerance=0"]
    options.append(f"--array-delimiter=U+{ord(_SEPARATOR):04X}")

    def write(option: str, label: str, columns: Mapping[str, Any]) -> None:
        name = f"{len(options)}.csv"
        csv.write_csv(pa.table(columns), folder / name)
        options.append(f"--{option}={label}={named_as / name}")

    # Nodes are numbered as they are stored, which spares the importer a map of ids.
    first_item, first_user = 1, 1 + len(items.keys)
    write("nodes", "Graphrec", {":ID": [0], **_repeated(_ROOT, 1)})
    write("nodes", "Item", _nodes(items, first_item) | _repeated(_BARE_ITEM, len(items.keys)))
    names_lists = np.zeros(len(users.keys), bool)
    for edges in map(edges_of, parts):
        ends = {
            ":START_ID": first_user + np.searchsorted(users.keys, edges.pairs.users),
            ":END_ID": first_item + np.searchsorted(items.keys, edges.pairs.items),
        }
        write("relationships", "RATED", ends | _properties(edges))
        names_lists[np.searchsorted(users.keys, edges.list_namers)] = True
    mark = {"namesLists:boolean": pa.array(names_lists, mask=~names_lists)}
    write("nodes", "User", _nodes(users, first_user) | mark)
    return options


def _nodes(nodes: Nodes, first: int) -> dict[str, Any]:
    count = len(nodes.keys)
    own = {":ID": first + np.arange(count), "key:long": nodes.keys, "id": pa.array(nodes.ids)}
    return own | _repeated({"revision:long": _REVISION}, count)


def _repeated(values: Mapping[str, Any], count: int) -> dict[str, pa.Array]:
    return {name: pa.repeat(value, count) for name, value in values.items()}


def _properties(edges: Edges) -> dict[str, pa.Array]:
    pairs, starts, lists = edges
    times = pa.array(pairs.at, from_pandas=True).cast(pa.int64()).cast(pa.timestamp("ms"))
    columns = {
        "count:long": pa.array(pairs.counts),
        "rating:double": pa.array(pairs.ratings, from_pandas=True),
        "at:datetime{timezone:Z}": pc.replace_substring(times.cast(pa.string()), " ", "T"),
    }
    for name, (values, kept) in lists.items():
        if kept.any():
            kind = "double" if values.dtype == np.float64 else "string"
            columns[f"{name}:{kind}[]"] = _joined(values, starts, kept)
    return columns


def _joined(values: pd.Series, starts: Ints, kept: NDArray[np.bool_]) -> pa.Array:
    texts = pa.chunked_array(pa.array(values)).combine_chunks().cast(pa.large_string())
    lists = pa.LargeListArray.from_arrays(starts, texts.fill_null("NaN"), mask=pa.array(~kept))
    return pc.binary_join(lists, pa.scalar(_SEPARATOR, pa.large_string()))
