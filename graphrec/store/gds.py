"""Graph Data Science on projections of the trust graph."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

import pandas as pd
from graphdatascience import GraphDataScience

from graphrec.errors import DatabaseError
from graphrec.store.batches import slices
from graphrec.store.database import Database
from graphrec.store.queries import query

PREFIX = "graphrec-"


class Gds:
    """A projection lives on one member of a cluster, so all that uses it is routed as a write.

    The client's own methods for algorithms would go to any member that takes reads.
    """

    def __init__(self, database: Database, build: int) -> None:
        if not database.read("find_gds"):
            raise DatabaseError(
                "This Neo4j has no Graph Data Science plugin, which only `analyze` needs. "
                "Install it there, or use a home, which has it."
            )
        self._database, self._build = database, build
        with database.explaining_errors():
            self._gds = GraphDataScience(
                database.driver, database=database.name, arrow=False, show_progress=False
            )
        self._run("drop_stale_projections", prefix=PREFIX)

    def influence(self, cluster: int | None, weight: str) -> pd.DataFrame:
        return self._stream("stream_influence", cluster, weight, undirected=False)

    def communities(self, cluster: int | None, weight: str) -> pd.DataFrame:
        return self._stream("stream_communities", cluster, weight, undirected=True)

    def components(self, cluster: int | None, weight: str) -> pd.DataFrame:
        return self._stream("stream_components", cluster, weight, undirected=False)

    def write(self, name: str, cluster: int | None, found: pd.DataFrame, revision: int) -> None:
        """Overall results go on users, and a cluster's on their ACTIVE_IN edges.

        Each has the build and the revision that it is of, which tell when it is stale.
        """
        origin = {f"{name}Build": self._build, f"{name}Revision": revision}
        for batch in slices(len(found)):
            rows = found.iloc[batch]
            self._database.write(
                "write_analysis",
                keys=rows["key"].tolist(),
                values=[{name: value, **origin} for value in rows["value"].tolist()],
                build=self._build,
                cluster=cluster,
            )

    def _stream(
        self, algorithm: str, cluster: int | None, weight: str, undirected: bool
    ) -> pd.DataFrame:
        name = PREFIX + uuid4().hex
        try:
            made = self._run(
                "project_trust",
                name=name,
                build=self._build,
                cluster=cluster,
                weight=weight,
                undirected=["*"] if undirected else [],
            )
            if not made["nodes"].sum():
                return pd.DataFrame({"key": [], "user_id": [], "value": []})
            return self._of_users(self._run(algorithm, name=name))
        finally:
            with suppress(DatabaseError):
                self._run("drop_projection", name=name)

    def _run(self, name: str, /, **parameters: Any) -> pd.DataFrame:
        with self._database.explaining_errors():
            return self._gds.run_cypher(query(name), parameters, mode="WRITE")

    def _of_users(self, found: pd.DataFrame) -> pd.DataFrame:
        """As key, user_id and value."""
        named = self._database.read_columns(
            "name_nodes", nodes=found["node"].tolist(), values=found["value"].tolist()
        )
        return pd.DataFrame(dict(named))
