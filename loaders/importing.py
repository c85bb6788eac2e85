"""An exported folder into an empty graph, exactly as it was."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphrec.connection import Connection
from graphrec.core.keys import key_of, keys_of
from graphrec.core.list_ids import GROUPS, as_list_id
from graphrec.core.progress import Progress
from graphrec.errors import InputError
from graphrec.loaders.exporting import EVENTS, EXPORT_FORMAT, MANIFEST
from graphrec.loaders.follows import load_follows
from graphrec.loaders.interactions import load_interactions
from graphrec.loaders.items import write_descriptions
from graphrec.loaders.reading import GUEST
from graphrec.loaders.reading.list_ids import only_list_ids
from graphrec.loaders.report import LoadReport
from graphrec.model.facts import Credit
from graphrec.store import catalogue, exports
from graphrec.store.batches import NODES, slices
from graphrec.store.catalogue import Columns, Description
from graphrec.store.concepts import (
    replace_ontology,
    write_concepts,
)
from graphrec.store.current import read_counts
from graphrec.store.database import Transaction
from graphrec.store.feedback import StoredFeedback, Uncredited, create_feedback, give_credit
from graphrec.store.list_counts import ListCount, add_list_counts
from graphrec.store.nodes import create_missing, touch_users
from graphrec.store.old_catalogues import upgrade_catalogue
from graphrec.updates.writer import Writer

Event = tuple[int, int, StoredFeedback, Credit]

CONCEPT_FIELDS = ["iri", "name", "facet", "parents", "labels", "always", "in_ontology"]
TRUST_FIELDS = ["user_id", "trusted_id", "weight"]


def is_export(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and (Path(source) / MANIFEST).is_file()


class Export:
    """Read and checked whole."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._place = folder, MANIFEST
        try:
            self._read()
        except KeyError as error:
            raise self._damaged(f"it lacks {error}") from error
        except (OSError, ValueError, TypeError, RecursionError, pa.ArrowException) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise self._damaged(f"{type(error).__name__}: {cause}") from error

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"The export {self._folder} is damaged at {self._place} ({cause}). Copy it again."
        )

    def _read(self) -> None:
        self.manifest = json.loads((self._folder / MANIFEST).read_bytes())
        if self.manifest["format"] > EXPORT_FORMAT:
            raise InputError(f"A newer graphrec wrote {self._folder}. Upgrade graphrec.")
        self.id = str(self.manifest["id"])
        self.columns = Columns(**self.manifest["columns"])
        self.has_own_ontology = bool(self.manifest["own_ontology"])
        self.group_column = self.manifest["group_column"]
        self.first_format = int(self.manifest["first_format"]) if self.manifest["format"] > 1 else 2
        self._place = "interactions.parquet"
        events = pq.read_table(self._folder / self._place)
        if self.manifest["format"] == 1:
            for name, blank in (("order_id", ""), ("quantity", np.nan), ("price", np.nan)):
                events = events.append_column(name, pa.repeat(blank, len(events)))
            events = events.append_column("list_id", pa.repeat("", len(events)))
        events = events.cast(EVENTS)
        times = events["at"].cast(pa.int64()).to_numpy().astype(float)
        self.events = events.drop_columns("at").to_pandas().assign(at=times)
        self.events["list_id"] = only_list_ids(self.events["list_id"])
        self.events["user_id"] = self.events["user_id"].fillna(GUEST)
        self.item_states, self.list_counts = [], []
        if self.manifest["format"] > 1:
            self.item_states = list(self._rows("item_states", exports.ITEM_STATE_FIELDS))
            self.list_counts = list(map(_list_count, self._rows("list_counts", ListCount._fields)))
        self.users = [row["user_id"] for row in self._rows("users")]
        self.items = {row.pop("item_id"): row for row in self._rows("items")}
        self.described = {
            row["item_id"]: Description(self.items[row["item_id"]], row["concepts"])
            for row in self._rows("item_concepts")
        }
        self.concepts = list(self._rows("concepts", CONCEPT_FIELDS))
        self.tombstones = list(self._rows("tombstones", ["of", "key"]))
        self.trust = pd.DataFrame(self._rows("trust", TRUST_FIELDS), columns=TRUST_FIELDS)
        self.feedback = [
            [_event(number, row) for number, row in enumerate(rows)]
            for _, rows in groupby(self._rows("feedback"), lambda row: row["user_id"])
        ]

    def _rows(self, name: str, fields: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
        self._place = MANIFEST
        expected = self.manifest["rows"][name]
        count = 0
        self._place = file_name = f"{name}.jsonl"
        with (self._folder / file_name).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    count, self._place = count + 1, f"{file_name}, line {number}"
                    row = dict(json.loads(line))
                    if missing := [field for field in fields if field not in row]:
                        raise ValueError(f"it lacks {', '.join(missing)}")
                    yield row
        if count != expected:
            self._place = file_name
            raise ValueError(f"it has {count:,} rows, not {expected:,}")

    def load(self, connection: Connection, updates: Writer, progress: Progress) -> LoadReport:
        """One that was cut short can be run again."""
        database = connection.created()
        counts = read_counts(database)
        begun = exports.read_graph_state(database).import_of
        if begun != self.id and (begun or counts["users"] or counts["items"]):
            raise InputError("An export goes into an empty graph. Name a new home with --home.")
        if counts["build"] is not None:
            raise InputError("This export is loaded already, and built on.")
        exports.begin_import(database, self.id, self.group_column, self.first_format)
        catalogue.write_columns(database, self.columns)
        ontology = [row for row in self.concepts if row["in_ontology"]]
        if self.has_own_ontology:
            replace_ontology(database, ontology)
        write_concepts(database, ontology, True)
        write_concepts(database, [c for c in self.concepts if not c["in_ontology"]], False)
        found = Counter(described_items=len(self.described))
        found["new_items"] = write_descriptions(database, self.described, updates, progress)
        for role, ids in (("item", list(self.items)), ("user", self.users)):
            for batch in slices(len(ids)):
                found[f"new_{role}s"] += database.change(partial(create_missing, role, ids[batch]))
        exports.write_item_states(database, self.item_states)
        if not self.item_states:  # as in format 1
            upgrade_catalogue(database)
        found += load_interactions(database, self.events, self.items, updates, progress)
        found += load_follows(database, self.trust, updates)
        for batch in slices(len(self.feedback), NODES // 10):
            database.change(partial(_write_feedback, self.feedback[batch]))
        add_list_counts(database, key_of(self.id), self.list_counts)
        # Last, since a user who came back may have undated events that their tombstone would bar.
        exports.write_tombstones(database, self.tombstones)
        return LoadReport(**dict[str, Any](found))


def _list_count(row: dict[str, Any]) -> ListCount:
    count = ListCount(**row)
    if len(count.lists) != GROUPS or not all(isinstance(n, int) and n >= 0 for n in count.lists):
        raise ValueError(f"its lists are not {GROUPS} counts")
    return count


def _event(number: int, row: dict[str, Any]) -> Event:
    item, credit = key_of(row["item_id"]), row["credit"]
    sources, targets = (keys_of(entry[end] for entry in credit) for end in ("from", "to"))
    amounts, unused = np.array([entry["amount"] for entry in credit], float), sources * 0
    if not np.isfinite(amounts).all():
        raise ValueError("an amount of credit is not a number")
    given = StoredFeedback(
        item, row["liked"], row["event_id"], row["at"], as_list_id(row.get("list_id"))
    )
    return (
        key_of(row["user_id"]),
        number,
        given,
        Credit(sources, targets, unused + item, amounts, unused),
    )


def _write_feedback(users: list[list[Event]], transaction: Transaction, revision: int) -> None:
    done = exports.feedback_givers(transaction, [events[0][0] for events in users])
    users = [events for events in users if events[0][0] not in done]
    events = [event for own in users for event in own]
    create_feedback(transaction, [event[:3] for event in events], pending=True)
    touch_users(transaction, np.array([own[0][0] for own in users]), revision)
    credits = {Uncredited(user, number, *given[:2]): own for user, number, given, own in events}
    give_credit(transaction, credits)
