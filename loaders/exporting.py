"""All of a graph's facts as a folder of open files. `importing` reads it back."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.errors import InputError
from graphrec.store import catalogue, exports
from graphrec.store.baskets import read_basket_ids, read_lines
from graphrec.store.batches import NODES, slices
from graphrec.store.current import find_build
from graphrec.store.database import Database
from graphrec.store.events import read_events, read_first_format
from graphrec.store.facts import read_follows, read_items, read_users
from graphrec.store.list_counts import read_list_counts

EXPORT_FORMAT = 2
MANIFEST = "graphrec-export.json"
EVENTS = pa.schema(
    {"user_id": pa.string(), "item_id": pa.string(), "rating": pa.float64()}
    | {"at": pa.timestamp("ms", "UTC")}
    | dict.fromkeys(["kind", "event_id", "review", "order_id"], pa.string())
    | dict.fromkeys(["quantity", "price"], pa.float64())
    | {"list_id": pa.string()}
)


def export_facts(database: Database, folder: Path, progress: Progress) -> dict[str, int]:
    """The folder appears whole or not at all, and only its owner can read it."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is not empty. Name a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(".part", f".{folder.name}.", folder.parent))
        try:
            counts = _write(database, draft, progress)
            draft.replace(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror or error}.") from error
    return counts


def _write(database: Database, folder: Path, progress: Progress) -> dict[str, int]:
    """Facts of users and items that are newer than these lists are left for the next export."""
    users, items = read_users(database), read_items(database)
    user_ids, item_ids = (dict(zip(n.keys.tolist(), n.ids, strict=True)) for n in (users, items))
    state = catalogue.read_state(database)
    whole = exports.read_graph_state(database)
    counts = {}

    def lines(name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            counts[name] = sum(file.write(json.dumps(row) + "\n") > 0 for row in rows)

    counts["interactions"] = _write_events(database, folder, user_ids, item_ids, progress)
    lines("users", ({"user_id": id} for id in sorted(users.ids)))
    described = catalogue.read_descriptions(database, sorted(items.ids))
    states = list(exports.read_item_states(database, sorted(items.ids)))
    lines("items", (item.attributes | {"item_id": id} for id, item in described.items()))
    lines("item_states", states)
    lines(
        "item_concepts",
        ({"item_id": id, "concepts": item.concepts} for id, item in described.items() if any(item)),
    )
    lines("concepts", exports.read_all_concepts(database))
    lines(
        "trust",
        (
            {"user_id": user_ids[source], "trusted_id": user_ids[target], "weight": weight}
            for source, target, weight in zip(*read_follows(database, users.keys), strict=True)
            if target in user_ids
        ),
    )
    lines("feedback", _feedback(database, user_ids, item_ids))
    lines("tombstones", whole.tombstones)
    lines("list_counts", (count._asdict() for count in read_list_counts(database)))
    build = find_build(database)
    manifest = {
        "format": EXPORT_FORMAT,
        "id": uuid4().hex,
        "first_format": read_first_format(database),
        "columns": state.columns._asdict(),
        "own_ontology": state.has_own_ontology,
        "group_column": whole.group_column,
        "settings": build and build.settings,
        "rows": counts,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return counts


def _write_events(
    database: Database,
    folder: Path,
    user_ids: Mapping[int, str],
    item_ids: Mapping[int, str],
    progress: Progress,
) -> int:
    """Guests' lines have no user. Their baskets follow from their orders and times."""
    rows = 0
    user_keys = np.array(list(user_ids), np.int64)
    basket_keys = keys_of(read_basket_ids(database))
    with (
        progress.task("Exporting", len(user_keys) + len(basket_keys)) as advance,
        pq.ParquetWriter(folder / "interactions.parquet", EVENTS) as writer,
    ):
        for read, keys, ids in ((read_events, user_keys, user_ids), (read_lines, basket_keys, {})):
            for batch in slices(len(keys), NODES):
                events = read(database, keys[batch])
                named = events.assign(
                    user_id=events["user"].map(ids).astype("str"),
                    item_id=events["item"].map(item_ids),
                    at=events["at"].astype("Int64"),
                ).dropna(subset="item_id")
                if len(named):
                    writer.write_table(pa.Table.from_pandas(named, EVENTS, preserve_index=False))
                rows += len(named)
                advance(batch.stop - batch.start)
    return rows


def _feedback(
    database: Database, user_ids: Mapping[int, str], item_ids: Mapping[int, str]
) -> Iterator[dict[str, Any]]:
    given = exports.read_feedback_with_credit(database, list(user_ids))
    for user, item, liked, id, at, _, list_id, credit in given:
        if item in item_ids:
            yield {
                "user_id": user_ids[user],
                "item_id": item_ids[item],
                "liked": liked,
                "event_id": id,
                "at": at,
                "list_id": list_id,
                "credit": [
                    {"from": user_ids[source], "to": user_ids[target], "amount": amount}
                    for source, targets, amounts in credit
                    for target, amount in zip(targets, amounts, strict=True)
                    if source in user_ids and target in user_ids
                ],
            }
