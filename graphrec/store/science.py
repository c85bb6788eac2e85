"""Graph Data Science on projections of the trust graph."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import neo4j
import pandas as pd
from graphdatascience import GraphDataScience

from graphrec.errors import DatabaseError
from graphrec.store.batches import slices
from graphrec.store.database import Database
from graphrec.store.queries import query

PREFIX = "graphrec-"


class Science:
    def __init__(self, database: Database, build: int) -> None:
        if not database.read("find_gds"):
            raise DatabaseError(
                "This Neo4j has no Graph Data Science plugin, which only `analyze` needs. "
                "Install it there, or use a home, which has it."
            )
        self._database, self._build = database, build
        # The session only turns the driver's errors into graphrec's.
        with database.session(neo4j.READ_ACCESS):
            self._gds = GraphDataScience(
                database.driver, database=database.name, arrow=False, show_progress=False
            )
        database.read("drop_stale_projections", prefix=PREFIX)

    def influence(self, cluster: int | None, weight: str) -> pd.DataFrame:
        with self._projected(cluster, weight, False) as graph:
            return self._of_users(
                graph
                and self._gds.page_rank.stream(
                    graph, relationship_weight_property="weight", max_iterations=50
                )
            )

    def communities(self, cluster: int | None, weight: str) -> pd.DataFrame:
        # With several threads, Louvain's result depends on their timing.
        with self._projected(cluster, weight, True) as graph:
            return self._of_users(
                graph
                and self._gds.louvain.stream(
                    graph, relationship_weight_property="weight", concurrency=1
                )
            )

    def components(self, cluster: int | None, weight: str) -> pd.DataFrame:
        with self._projected(cluster, weight, False) as graph:
            return self._of_users(graph and self._gds.wcc.stream(graph))

    def write(self, name: str, cluster: int | None, found: pd.DataFrame) -> None:
        """Overall results go on users, and a cluster's on their ACTIVE_IN edges."""
        for batch in slices(len(found)):
            rows = found.iloc[batch]
            self._database.write(
                "write_analysis",
                keys=rows["key"].tolist(),
                values=[{name: value} for value in rows["value"].tolist()],
                build=self._build,
                cluster=cluster,
            )

    @contextmanager
    def _projected(self, cluster: int | None, weight: str, undirected: bool) -> Iterator[Any]:
        """None for a cluster with no users."""
        name = PREFIX + uuid4().hex
        with self._database.session(neo4j.READ_ACCESS):
            try:
                parameters = {
                    "name": name,
                    "build": self._build,
                    "cluster": cluster,
                    "weight": weight,
                }
                parameters["undirected"] = ["*"] * undirected
                made = self._gds.run_cypher(query("project_trust"), parameters)
                yield self._gds.graph.get(name) if made["nodes"].sum() else None
            finally:
                with suppress(DatabaseError):
                    self._database.read("drop_projection", name=name)

    def _of_users(self, found: pd.DataFrame | None) -> pd.DataFrame:
        """As key, user_id and value."""
        if found is None:
            return pd.DataFrame({"key": [], "user_id": [], "value": []})
        values = found.filter(regex="^(score|communityId|componentId)$").iloc[:, 0].tolist()
        named = self._database.read_columns(
            "name_nodes", nodes=found["nodeId"].tolist(), values=values
        )
        return pd.DataFrame(dict(named))
