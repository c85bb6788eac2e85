"""Cypher that a user wrote or chose."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import neo4j
from neo4j import exceptions

from graphrec.errors import DatabaseError, InputError
from graphrec.store.database import Database

# A read-only session still runs procedures that write files or fill the server's memory.
_HARMLESS = re.compile(
    r"db\.(labels|relationshipTypes|propertyKeys|info|ping|schema\.\w+|index\.\w+\.query\w+)"
    r"|dbms\.(components|info)|gds\.([\w.]+\.)?(stream|stats|estimate|list|exists|version)"
)
_ACTING = re.compile(r"^(TerminateTransactions|AdministrationCommand)|^\w*Aggregation.*\bgds\.")
_USERS_FAULT = re.compile(r"Neo\.ClientError\.(Statement|Procedure|Schema|General|Request)\.")


class Answer(NamedTuple):
    columns: list[str]
    rows: list[neo4j.Record]
    changes: dict[str, int]


def run_query(
    database: Database,
    text: str,
    parameters: Mapping[str, Any],
    access: str,
    way_out: str = "To run it, add --write.",
) -> Answer:
    """`access` is "read", "check" for a read of unknown origin, or "write"."""
    try:
        with database.session(
            neo4j.WRITE_ACCESS if access == "write" else neo4j.READ_ACCESS
        ) as session:
            if access == "check":
                bare = re.sub(r"(?i)^\s*(explain|profile)\b", "", text)
                if _could_change(session.run(f"EXPLAIN {bare}", dict(parameters)).consume()):
                    raise InputError(f"That query could change the graph or the server. {way_out}")
            result = session.run(text, dict(parameters))
            columns, rows, counters = list(result.keys()), list(result), result.consume().counters
    except DatabaseError as error:
        cause = error.__cause__
        if isinstance(cause, exceptions.Neo4jError) and _USERS_FAULT.match(cause.code or ""):
            said = (cause.message or "").splitlines()[0].rstrip(".")
            raise InputError(f"Neo4j cannot run that query: {said}.") from None
        raise
    except (OverflowError, UnicodeError, ValueError, TypeError) as error:
        raise InputError(f"Neo4j cannot take that query's text or parameters: {error}.") from None
    counts = {name: n for name, n in vars(counters).items() if n and not name.startswith("_")}
    return Answer(columns, rows, counts)


def _could_change(explained: neo4j.ResultSummary) -> bool:
    def operators(plan: Mapping[str, Any]) -> Iterator[str]:
        yield f"{plan['operatorType'].partition('@')[0]} {plan['args'].get('Details', '')}"
        for child in plan.get("children", ()):
            yield from operators(child)

    def acts(operator: str) -> bool:
        called = re.match(r"ProcedureCall ([^(]*)", operator)
        return not _HARMLESS.fullmatch(called[1]) if called else bool(_ACTING.match(operator))

    plan = explained.plan
    return explained.query_type != "r" or not plan or any(map(acts, operators(plan)))
