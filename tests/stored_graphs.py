"""Whole graphs, kept in memory or as text with a node or an edge to a line, and put back."""

import json
from base64 import b64decode, b64encode
from itertools import groupby

from neo4j.time import DateTime

from graphrec.store.database import Database
from graphrec.store.schema import create_graph

SCHEMA = """
SHOW CONSTRAINTS YIELD createStatement RETURN createStatement AS text;
SHOW RANGE INDEXES YIELD * WHERE owningConstraint IS NULL RETURN createStatement AS text
"""


def _plain(value):
    if isinstance(value, DateTime):
        return {"$time": value.iso_format()}
    return {"$bytes": b64encode(value).decode()}


def _typed(record):
    if "$time" in record:
        return DateTime.from_iso_format(record["$time"])
    return b64decode(record["$bytes"]) if "$bytes" in record else record


def _rows(driver, text, **parameters):
    return driver.execute_query(text, parameters).records


def as_text(driver):
    lines = [{"schema": row["text"]} for text in SCHEMA.split(";") for row in _rows(driver, text)]
    lines += _read_elements(driver)
    return "".join(json.dumps(line, default=_plain, sort_keys=True) + "\n" for line in lines)


def _read_elements(driver):
    nodes = _rows(driver, "MATCH (n) RETURN elementId(n), labels(n)[0] AS l, n {.*} ORDER BY l")
    number = {node[0]: place for place, node in enumerate(nodes)}
    lines = [{"label": label, "properties": properties} for _, label, properties in nodes]
    edges = "MATCH (a)-[r]->(b) RETURN type(r) AS t, elementId(a), elementId(b), r {.*} ORDER BY t"
    lines += [
        {"type": kind, "ends": [number[a], number[b]], "properties": properties}
        for kind, a, b, properties in _rows(driver, edges)
    ]
    return lines


def from_text(driver, text):
    """In place of all that the database holds, and of its schema."""
    _rows(driver, "MATCH (node) DETACH DELETE node")
    lines = [json.loads(line, object_hook=_typed) for line in text.splitlines()]
    for kind, which in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "RANGE INDEXES")):
        for row in _rows(driver, f"SHOW {which} YIELD name"):
            _rows(driver, f"DROP {kind} `{row['name']}`")
    for line in (line for line in lines if "schema" in line):
        _rows(driver, line["schema"])
    _write_elements(driver, lines)
    _rows(driver, "CALL db.awaitIndexes()")


def _write_elements(driver, lines):
    ids = []
    for label, nodes in groupby((n for n in lines if "label" in n), lambda node: node["label"]):
        create = (
            f"UNWIND $rows AS row CREATE (n:{label}) SET n = row.properties RETURN elementId(n)"
        )
        ids += [row[0] for row in _rows(driver, create, rows=list(nodes))]
    for kind, edges in groupby((e for e in lines if "type" in e), lambda edge: edge["type"]):
        create = f"""
            UNWIND $rows AS row
            MATCH (a) WHERE elementId(a) = $ids[row.ends[0]]
            MATCH (b) WHERE elementId(b) = $ids[row.ends[1]]
            CREATE (a)-[r:{kind}]->(b) SET r = row.properties"""
        _rows(driver, create, rows=list(edges), ids=ids)


class SavedGraphs:
    """Each graph is made once. It is written again only after a test has changed the database."""

    def __init__(self, driver):
        self._driver = driver
        self._elements = {}
        self._in_place = None

    def clear(self):
        _rows(self._driver, "MATCH (node) DETACH DELETE node")

    def put_in_place(self, name, make):
        if self._in_place == (name, self._last_commit()):
            return
        self.clear()
        if name in self._elements:
            _write_elements(self._driver, self._elements[name])
            create_graph(Database(self._driver, None, None))  # a test may have dropped an index
        else:
            make()
            self._elements[name] = _read_elements(self._driver)
        self._in_place = name, self._last_commit()

    def _last_commit(self):
        with self._driver.session() as session:
            session.run("MATCH (node) RETURN count(node)").consume()
            return session.last_bookmarks().raw_values
