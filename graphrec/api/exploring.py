"""Queries, analyses and exports for looking at the graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import PathLike, as_id
from graphrec.core.atomic import write_text
from graphrec.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.explore.browser import BrowserView


class Exploring(Session):
    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False, **more: Any
    ) -> pd.DataFrame:
        """Run a query, and give its rows.

        Args:
            query: A named query, or Cypher.
            parameters: Its parameters, by name.
            write: Let it change the graph or the server.
            more: More parameters.
        """
        import pandas as pd

        columns, rows = self.query_rows(query, {**parameters, **more}, write)
        return pd.DataFrame(rows, columns=columns)

    def query_rows(
        self, query: str, parameters: Mapping[str, Any], write: bool = False
    ) -> tuple[list[str], list[dict[str, Any]]]:
        """As `query`, as columns and plain rows. A write that returns nothing gives its counts.

        Args:
            query: A named query, or Cypher.
            parameters: Its parameters, by name.
            write: Let it change the graph or the server.
        """
        from graphrec.explore.querying import ask
        from graphrec.store.values import plain

        self._finish_own()
        columns, rows, changes = ask(self._connection.loaded(), query, parameters, write)
        if not columns and changes:
            return list(changes), [changes]
        return columns, [{name: plain(row[name]) for name in columns} for row in rows]

    def paths(self, user_id: str, other_id: str, n: int = 5) -> pd.DataFrame:
        """The strongest trust paths from one user to another, an edge to a row.

        Args:
            user_id: Where they start.
            other_id: Where they end.
            n: The most paths.
        """
        return self.query("strongest_paths", user=as_id(user_id), other=as_id(other_id), limit=n)

    def analyze(
        self,
        kind: str,
        *,
        cluster: int | str | None = None,
        weight: str = "trust",
        write: bool = False,
    ) -> pd.DataFrame:
        """Analyse the trust graph with Graph Data Science, and give a row for each user.

        Args:
            kind: "influence", "communities" or "components".
            cluster: Within the cluster of this number, or within "each". By default, overall.
            weight: What an edge weighs: its "trust", or that times how far its "pheromone" has
                moved.
            write: Also store the results in the graph.
        """
        from graphrec.explore.analysis import analyze

        return analyze(
            self._connection.loaded(), kind, cluster, weight, write, self._workers.progress
        )

    def browse_link(self, user_id: str | None = None) -> str:
        """A link that opens Neo4j Browser on a user's network. It holds no password.

        Args:
            user_id: That user. By default, a well-connected one.
        """
        return self.browse(user_id).link

    def browse(self, user_id: str | None = None) -> BrowserView:
        """That link, with the user that it shows, its query, and the files that go with it.

        Args:
            user_id: That user. By default, a well-connected one.
        """
        from graphrec.explore.browser import network_view

        return network_view(self._connection, None if user_id is None else as_id(user_id))

    def browse_query(self, name: str, parameters: Mapping[str, Any] = {}) -> BrowserView:
        """As `browse`, for any named query.

        Args:
            name: The query's name.
            parameters: Its parameters, by name.
        """
        from graphrec.explore.browser import query_view
        from graphrec.store.named_queries import find_query

        if (named := find_query(name)) is None:
            raise InputError("Give the name of a query. `graphrec query` lists them.")
        return query_view(self._connection, named, parameters)

    def subgraph(self, user_id: str, **parameters: int) -> Any:
        """A user's network as a py2neo Subgraph. It needs the extra `py2neo`.

        Args:
            user_id: That user.
            parameters: Those of the named query `network`.
        """
        from graphrec.explore.querying import checked
        from graphrec.store.named_queries import named_queries
        from graphrec.store.py2neo_subgraph import read_subgraph

        database, network = self._connection.loaded(), named_queries()["network"]
        values = checked(database, network, {"user": as_id(user_id), **parameters})
        return read_subgraph(database, network.text, values)

    def to_graphml(self, path: PathLike, user_id: str | None = None) -> None:
        """Write every user and TRUSTS edge, for Gephi.

        Args:
            path: The file to write.
            user_id: Only this user's network.
        """
        from graphrec.explore.graphml import graphml, network, whole_graph

        database = self._connection.loaded()
        elements = whole_graph(database) if user_id is None else network(database, as_id(user_id))
        write_text(Path(path), graphml(elements))
