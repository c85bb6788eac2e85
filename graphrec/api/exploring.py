"""Queries, analyses and exports for looking at the graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.atomic import replacing
from graphrec.errors import InputError
from graphrec.explore.library import named_queries
from graphrec.explore.querying import ask, ask_named, checked, plain
from graphrec.server.choice import PathLike
from graphrec.serving.request import as_id

if TYPE_CHECKING:
    import pandas as pd


class Exploring(Session):
    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False, **more: Any
    ) -> "pd.DataFrame":
        """Run a named query or any Cypher. Without `write`, it cannot change anything."""
        import pandas as pd

        columns, rows = self.query_rows(query, {**parameters, **more}, write)
        return pd.DataFrame(rows, columns=columns)

    def query_rows(
        self, query: str, parameters: Mapping[str, Any], write: bool = False
    ) -> tuple[list[str], list[dict[str, Any]]]:
        """The same as columns and plain rows. A write that returns nothing gives its counts."""
        columns, rows, changes = ask(self._connection.loaded(), query, parameters, write)
        if not columns and changes:
            return list(changes), [changes]
        return columns, [{name: plain(row[name]) for name in columns} for row in rows]

    def paths(self, user_id: str, other_id: str, n: int = 5) -> "pd.DataFrame":
        """The strongest trust paths from one user to another, an edge to a row."""
        return self.query("strongest_paths", user=as_id(user_id), other=as_id(other_id), limit=n)

    def analyze(
        self,
        kind: str,
        *,
        cluster: int | str | None = None,
        weight: str = "trust",
        write: bool = False,
    ) -> "pd.DataFrame":
        """Influence, communities or components: overall, in one cluster, or in "each"."""
        from graphrec.explore.analysis import analyze

        return analyze(
            self._connection.loaded(), kind, cluster, weight, write, self._workers.progress
        )

    def browse_link(self, user_id: str | None = None) -> str:
        """A link that opens Neo4j Browser on a user's network. It holds no password."""
        from graphrec.explore.browser import network_view

        return network_view(self._connection, None if user_id is None else as_id(user_id)).link

    def subgraph(self, user_id: str, **parameters: int) -> Any:
        """A user's network as a py2neo Subgraph. It needs the extra `py2neo`."""
        database, named = self._connection.loaded(), named_queries()["network"]
        values = checked(database, named, {"user": as_id(user_id), **parameters})
        if database.uri is None:
            raise InputError("py2neo makes its own connection. Give connect a home or a uri.")
        try:
            from py2neo import Graph, Subgraph
        except ImportError:
            raise InputError("This needs py2neo. Run `pip install 'graphrec[py2neo]'`.") from None

        def parts(value: Any) -> list[Any]:
            if isinstance(value, list | tuple):
                return [part for member in value for part in parts(member)]
            return [value] if isinstance(value, Subgraph) else []

        graph = Graph(database.uri, auth=database.auth, name=database.name)
        found = parts([tuple(row) for row in graph.run(named.text, values)])
        graph.service.connector.close()
        return Subgraph(
            [n for p in found for n in p.nodes], [r for p in found for r in p.relationships]
        )

    def to_graphml(self, path: PathLike, user_id: str | None = None) -> None:
        """Write every user and TRUSTS edge, or one user's network, for Gephi."""
        from graphrec.explore.graphml import drawn, graphml, whole_graph

        database = self._connection.loaded()
        if user_id is None:
            elements = whole_graph(database)
        else:
            elements = drawn(
                ask_named(database, named_queries()["network"], {"user": as_id(user_id)}).rows
            )
        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(graphml(elements))
