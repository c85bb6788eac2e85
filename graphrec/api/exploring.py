"""Queries, analyses and exports for looking at the graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import as_id
from graphrec.core.atomic import write_text
from graphrec.server.choice import PathLike

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.explore.browser import BrowserView


class Exploring(Session):
    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False, **more: Any
    ) -> pd.DataFrame:
        """Run a named query or any Cypher. Without `write`, it cannot change anything."""
        import pandas as pd

        columns, rows = self.query_rows(query, {**parameters, **more}, write)
        return pd.DataFrame(rows, columns=columns)

    def query_rows(
        self, query: str, parameters: Mapping[str, Any], write: bool = False
    ) -> tuple[list[str], list[dict[str, Any]]]:
        """The same as columns and plain rows. A write that returns nothing gives its counts."""
        from graphrec.explore.querying import ask, plain

        columns, rows, changes = ask(self._connection.loaded(), query, parameters, write)
        if not columns and changes:
            return list(changes), [changes]
        return columns, [{name: plain(row[name]) for name in columns} for row in rows]

    def paths(self, user_id: str, other_id: str, n: int = 5) -> pd.DataFrame:
        """The strongest trust paths from one user to another, an edge to a row."""
        return self.query("strongest_paths", user=as_id(user_id), other=as_id(other_id), limit=n)

    def analyze(
        self,
        kind: str,
        *,
        cluster: int | str | None = None,
        weight: str = "trust",
        write: bool = False,
    ) -> pd.DataFrame:
        """Influence, communities or components: overall, in one cluster, or in "each"."""
        from graphrec.explore.analysis import analyze

        return analyze(
            self._connection.loaded(), kind, cluster, weight, write, self._workers.progress
        )

    def browse_link(self, user_id: str | None = None) -> str:
        """A link that opens Neo4j Browser on a user's network. It holds no password."""
        return self.browse(user_id).link

    def browse(self, user_id: str | None = None) -> BrowserView:
        """That link, with the user that it shows, its query, and the files that go with it."""
        from graphrec.explore.browser import network_view

        return network_view(self._connection, None if user_id is None else as_id(user_id))

    def subgraph(self, user_id: str, **parameters: int) -> Any:
        """A user's network as a py2neo Subgraph. It needs the extra `py2neo`."""
        from graphrec.explore.subgraph import network_subgraph

        return network_subgraph(self._connection.loaded(), {"user": as_id(user_id), **parameters})

    def to_graphml(self, path: PathLike, user_id: str | None = None) -> None:
        """Write every user and TRUSTS edge, or one user's network, for Gephi."""
        from graphrec.explore.graphml import graphml, network, whole_graph

        database = self._connection.loaded()
        elements = whole_graph(database) if user_id is None else network(database, as_id(user_id))
        write_text(Path(path), graphml(elements))
