"""The trust graph, or one user's network, as GraphML for Gephi."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from neo4j.graph import Node, Path, Relationship

from graphrec.core.xml_text import xml_text
from graphrec.errors import DatabaseError
from graphrec.explore.library import named_queries
from graphrec.explore.querying import ask_named, leaves
from graphrec.store.batches import NODES, slices
from graphrec.store.current import read_current
from graphrec.store.database import Database
from graphrec.store.facts import read_users

# Gephi shows `label`, and draws an edge as thick as its `weight`.
ATTRIBUTES = {
    "node": {"label": "string", "kind": "string", "name": "string", "influence": "double"}
    | {"community": "long", "component": "long"},
    "edge": {"kind": "string", "weight": "double", "cluster": "long", "trust": "double"}
    | {"pheromone": "double", "rating": "double"},
}

TEXTS = ("label", "kind", "name")

Element = tuple[str, str, Mapping[str, Any]]


def graphml(elements: Iterable[Element]) -> Iterator[str]:
    """Each element is "node" or "edge", its XML attributes, and its data."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for tag, types in ATTRIBUTES.items():
        for name, type in types.items():
            yield f'<key id="{tag[0]}_{name}" for="{tag}" '
            yield f'attr.name="{name}" attr.type="{type}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for tag, attributes, data in elements:
        given = ((name, data[name]) for name in ATTRIBUTES[tag] if data.get(name) is not None)
        cells = "".join(
            f'<data key="{tag[0]}_{name}">{xml_text(value) if name in TEXTS else value}</data>'
            for name, value in given
        )
        yield f"<{tag} {attributes}>{cells}</{tag}>\n"
    yield "</graph>\n</graphml>\n"


def whole_graph(database: Database) -> Iterator[Element]:
    build, keys = read_current(database), read_users(database).keys
    batches, written = [keys[batch].tolist() for batch in slices(len(keys), NODES)], set()
    for users in batches:
        for (user,) in database.read("read_user_properties", users=users):
            written.add(user["key"])
            yield "node", f'id="{user["key"]}"', _node_data("User", user)
    for users in batches:
        edges = database.read_columns("read_trusts", build=build.number, users=users, targets=None)
        for source, target, cluster, trust, _, first, pheromone in zip(*edges, strict=True):
            if source in written and target in written:
                data = {"kind": "TRUSTS", "weight": trust * pheromone / first, "cluster": cluster}
                ends = f'source="{source}" target="{target}"'
                yield "edge", ends, data | {"trust": trust, "pheromone": pheromone}
    if read_current(database).identity != build.identity:
        raise DatabaseError("A new build took over during the export. Run it again.")


def network(database: Database, user_id: str) -> Iterator[Element]:
    """The nodes and edges that Browser would draw."""
    rows = ask_named(database, named_queries()["network"], {"user": user_id}).rows
    parts = list(dict.fromkeys(_parts(rows)))
    number = {node: place for place, node in enumerate(p for p in parts if isinstance(p, Node))}
    for node, place in number.items():
        yield "node", f'id="{place}"', _node_data(min(node.labels), dict(node))
    for edge in (part for part in parts if isinstance(part, Relationship)):
        data = {"kind": edge.type, **edge}
        if edge.type == "TRUSTS":
            data["weight"] = edge["trust"] * edge["pheromone"] / edge["firstPheromone"]
        source, target = (number[node] for node in edge.nodes if node is not None)
        yield "edge", f'source="{source}" target="{target}"', data


def _parts(values: Iterable[Any]) -> Iterator[Node | Relationship]:
    for value in leaves(values):
        if isinstance(value, Path):
            yield from value.nodes
            yield from value.relationships
        elif isinstance(value, Node | Relationship):
            yield value


def _node_data(kind: str, own: Mapping[str, Any]) -> dict[str, Any]:
    """An item's catalogue columns may have any name, so only a user's properties are taken."""
    name = own.get("id", own.get("name"))
    label = own.get("label" if kind == "Cluster" else "title") or name
    return {**(own if kind == "User" else {}), "label": str(label), "kind": kind, "name": str(name)}
