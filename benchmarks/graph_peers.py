"""What a shop would run on Neo4j instead: Graph Data Science, and hand-written Cypher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import neo4j

BATCH = 25_000


def read_graph(driver: neo4j.Driver) -> list[tuple[str, list[dict[str, Any]]]]:
    """The facts of a loaded graph, as the statements and rows of a hand-written load."""
    steps = [
        (f"MATCH (n:{label}) RETURN properties(n) AS own", f"CREATE (n:{label}) SET n = row.own")
        for label in ("Concept", "Item", "User")
    ]
    for source, kind, target in [
        ("Concept", "SUBCLASS_OF", "Concept"),
        ("Item", "HAS", "Concept"),
        ("User", "RATED", "Item"),
    ]:
        a, b = ("iri" if label == "Concept" else "id" for label in (source, target))
        read = f"MATCH (a)-[r:{kind}]->(b) RETURN a.{a} AS a, b.{b} AS b, properties(r) AS own"
        write = (
            f"MATCH (a:{source} {{{a}: row.a}}) USING INDEX SEEK a:{source}({a}) "
            f"MATCH (b:{target} {{{b}: row.b}}) USING INDEX SEEK b:{target}({b}) "
            f"CREATE (a)-[r:{kind}]->(b) SET r = row.own"
        )
        steps.append((read, write))
    writes = [(f"UNWIND $rows AS row {write}", _run(driver, read)) for read, write in steps]
    return read_schema(driver) + writes


def read_schema(driver: neo4j.Driver) -> list[tuple[str, list[dict[str, Any]]]]:
    statements = _run(driver, "SHOW CONSTRAINTS YIELD createStatement")
    statements += _run(driver, "SHOW RANGE INDEXES YIELD * WHERE owningConstraint IS NULL")
    return [(row["createStatement"], [{}]) for row in statements]


def write_graph(driver: neo4j.Driver, steps: Sequence[tuple[str, list[dict[str, Any]]]]) -> None:
    for statement, rows in steps:
        for first in range(0, len(rows), BATCH):
            driver.execute_query(statement, rows=rows[first : first + BATCH])


def write_node_similarity(driver: neo4j.Driver) -> None:
    """The 50 most similar users of each user, and items of each item."""
    for orientation in ("NATURAL", "REVERSE"):
        with projected(driver, orientation):
            _run(
                driver,
                "CALL gds.nodeSimilarity.write('peer', {topK: 50, "
                "writeRelationshipType: 'PEER_SIMILAR', writeProperty: 'score'})",
            )


@contextmanager
def projected(driver: neo4j.Driver, orientation: str) -> Iterator[None]:
    project = "CALL gds.graph.project('peer', ['User', 'Item'], {RATED: {orientation: $way}})"
    _run(driver, project, way=orientation)
    try:
        yield
    finally:
        _run(driver, "CALL gds.graph.drop('peer') YIELD graphName")


def personalised_pagerank(driver: neo4j.Driver, user: str, n: int) -> None:
    """Needs the undirected projection."""
    _run(
        driver,
        """MATCH (user:User {id: $user})
        CALL gds.pageRank.stream('peer', {sourceNodes: [user], maxIterations: 4})
        YIELD nodeId, score
        WITH user, nodeId, score WHERE score > 0
        WITH user, gds.util.asNode(nodeId) AS item, score
        WHERE item:Item AND NOT EXISTS { (user)-[:RATED]->(item) }
        RETURN item.id ORDER BY score DESC LIMIT $n""",
        user=user,
        n=n,
    )


def _run(driver: neo4j.Driver, text: str, **parameters: Any) -> list[dict[str, Any]]:
    return [record.data() for record in driver.execute_query(text, parameters).records]
