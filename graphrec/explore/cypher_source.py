"""A table from someone's own graph."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from graphrec.errors import InputError
from graphrec.store.database import Database
from graphrec.store.free_queries import run_query
from graphrec.store.values import plain


def from_cypher(
    query: str,
    parameters: Mapping[str, Any] = {},
    *,
    uri: str,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
) -> pd.DataFrame:
    """The rows of a query, for `load`. A lone node or map gives its properties.

    Args:
        query: Cypher that only reads.
        parameters: Its parameters, by name.
        uri: The address of the server.
        auth: Its user name and password.
        database: The database's name there, if it is not the default one.
    """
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
