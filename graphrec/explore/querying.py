"""Running a named query or any Cypher."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from graphrec.core.arguments import as_id
from graphrec.core.keys import keys_of
from graphrec.errors import InputError, UnknownIdError, check_choices, unknown
from graphrec.store import lookup
from graphrec.store.current import read_cluster_labels, read_current
from graphrec.store.database import Database
from graphrec.store.free_queries import Answer, run_query
from graphrec.store.named_queries import NamedQuery, find_query

ROLES = {"user": "user", "other": "user", "item": "item"}
# Each analysis, and the name of its column and property.
ANALYSES = {"influence": "influence", "communities": "community", "components": "component"}


def ask(database: Database, query: str, parameters: Mapping[str, Any], write: bool) -> Answer:
    if named := find_query(query):
        return ask_named(database, named, parameters)._replace(columns=named.columns)
    for key in parameters:
        if not re.search(rf"\$`?{re.escape(key)}\b", query):
            raise InputError(f"The query has no parameter ${key}.")
    return run_query(database, query, parameters, "write" if write else "check")


def ask_named(database: Database, named: NamedQuery, given: Mapping[str, Any]) -> Answer:
    values = checked(database, named, given)
    while True:
        build = read_current(database).identity if ":Build" in named.text else None
        found = run_query(database, named.text, values, "read")
        if build is None or read_current(database).identity == build:
            return found


def checked(database: Database, named: NamedQuery, given: Mapping[str, Any]) -> dict[str, Any]:
    """All its parameters. An id that names nothing is an error, not an empty answer."""
    values = named.arguments(given)
    for key in (key for key in values if key in ROLES):
        values[key] = as_id(values[key])
        if not len(lookup.known_keys(database, ROLES[key], keys_of([values[key]]))):
            raise unknown(ROLES[key], values[key])
    if values.get("cluster") != named.defaults.get("cluster"):
        check_cluster(database, values["cluster"])
    if "kind" in values:
        check_choices("analysis", [values["kind"]], ANALYSES)
    return values


def check_cluster(database: Database, cluster: object) -> None:
    count = len(read_cluster_labels(database, read_current(database).number))
    if str(cluster) not in map(str, range(count)):
        raise UnknownIdError(
            f"There is no cluster {cluster!r}. `graphrec query clusters` lists them."
        )


def parse_parameters(assignments: Iterable[tuple[str, str]], query: str) -> dict[str, Any]:
    """A value is JSON if it can be, except where it is an id, so that user 7 is "7"."""

    def value(key: str, text: str) -> Any:
        looked_up = rf":(User|Item)\s*\{{\s*id\s*:\s*\${re.escape(key)}\b"
        if (
            find_query(query)
            or key in (*ROLES, "id")
            or key.endswith("_id")
            or re.search(looked_up, query)
        ):
            return text
        try:
            return json.loads(text, parse_constant=str)
        except ValueError, RecursionError:
            return text

    return {key: value(key, text) for key, text in assignments}
