"""What a query draws, as py2neo's objects, for notebooks."""

from collections.abc import Mapping
from typing import Any

from graphrec.errors import InputError
from graphrec.store.database import Database
from graphrec.store.values import leaves


def read_subgraph(database: Database, query: str, parameters: Mapping[str, Any]) -> Any:
    if database.uri is None:
        raise InputError("py2neo makes its own connection. Give connect a home or a uri.")
    try:
        from py2neo import Graph, Subgraph
    except ImportError:
        raise InputError("This needs py2neo. Run `pip install 'graphrec[py2neo]'`.") from None

    graph = Graph(database.uri, auth=database.auth, name=database.name)
    found = [part for part in leaves(graph.run(query, parameters)) if isinstance(part, Subgraph)]
    graph.service.connector.close()
    return Subgraph(
        [n for p in found for n in p.nodes], [r for p in found for r in p.relationships]
    )
