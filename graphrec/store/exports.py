"""What only an export reads, and only its import writes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from neo4j import Record

from graphrec.core.keys import key_of, keys_of
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction

type Row = Mapping[str, Any]

ITEM_STATE_FIELDS = ["item_id", "available", "in_catalogue", "withdrawn_by_hand", "withheld_as"]


class GraphState(NamedTuple):
    """`import_of` is the id of the export that the graph began with."""

    group_column: str | None
    import_of: str | None
    tombstones: list[Row]


def read_graph_state(database: Database) -> GraphState:
    return GraphState(*database.read_one("export_state"))


def read_item_states(database: Database, ids: Sequence[str]) -> Iterator[Row]:
    for batch in slices(len(ids), NODES):
        yield from map(dict, database.read("export_item_states", keys=keys_of(ids[batch]).tolist()))


def read_all_concepts(database: Database) -> Iterator[Row]:
    for in_ontology in (True, False):
        for row in database.read("read_ontology", inOntology=in_ontology):
            yield {**row, "in_ontology": in_ontology}


def read_feedback_with_credit(database: Database, user_keys: list[int]) -> Iterator[Record]:
    for batch in slices(len(user_keys), NODES // 10):
        yield from database.read("export_feedback", users=user_keys[batch])


def begin_import(
    database: Database, export_id: str, group_column: str | None, first_format: int
) -> None:
    database.write("begin_import", id=export_id, group=group_column, firstFormat=first_format)


def write_item_states(database: Database, states: Sequence[Row]) -> None:
    for batch in slices(len(states)):
        rows = [{**state, "key": key_of(state["item_id"])} for state in states[batch]]
        database.write("import_item_states", rows=rows)


def feedback_givers(transaction: Transaction, user_keys: list[int]) -> set[int]:
    return set(transaction.read_one("find_feedback_givers", keys=user_keys)["keys"])


def write_tombstones(database: Database, tombstones: Sequence[Row]) -> None:
    def write(transaction: Transaction, _: int) -> None:
        transaction.run("import_tombstones", rows=tombstones)
        transaction.run("upgrade_tombstones")

    database.change(write)
