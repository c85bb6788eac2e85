"""A table from someone's own graph."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from graphrec.errors import InputError
from graphrec.explore.querying import plain
from graphrec.store.database import Database
from graphrec.store.free_queries import run_query


def from_cypher(
    query: str,
    parameters: Mapping[str, Any] = {},
    *,
    uri: str,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
) -> pd.DataFrame:
    """The rows of a query, for `load`. It only reads. A lone node or map gives its properties."""
    source = Database.open(uri, auth, database)
    with source.driver:
        columns, rows, _ = run_query(
            source, query, parameters, "check", "Only queries that read are run."
        )
    if not rows:
        raise InputError(
            f"The query gives no rows on {uri}. Check its labels, and the database's name."
        )
    records = [{name: plain(row[name]) for name in columns} for row in rows]
    if len(columns) == 1 and all(isinstance(record[columns[0]], dict) for record in records):
        records = [record[columns[0]] for record in records]
    table = pd.DataFrame(records, dtype=object).drop(columns=["_labels", "_type"], errors="ignore")
    table.attrs["source"] = "The query"
    return table
