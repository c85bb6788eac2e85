"""What the rows of a free query hold, without the driver's types."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Duration


class Drawing(NamedTuple):
    """A node is a label and properties; an edge a type, two indices of nodes, and properties."""

    nodes: list[tuple[str, Mapping[str, Any]]]
    edges: list[tuple[str, int, int, Mapping[str, Any]]]


def leaves(values: Iterable[Any]) -> Iterator[Any]:
    """All that rows hold, in lists to any depth."""
    for value in values:
        yield from leaves(value) if isinstance(value, list | tuple) else [value]


def plain(value: Any) -> Any:
    """As JSON has it. A node or an edge is its properties, beside `_labels` or `_type`."""
    if isinstance(value, Node):
        return {"_labels": sorted(value.labels), **plain(dict(value))}
    if isinstance(value, Relationship):
        return {"_type": value.type, **plain(dict(value))}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return plain([value.start_node, *(part for step in steps for part in step)])
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Duration | Point):
        return list(map(plain, value))
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def drawing_of(rows: Iterable[Any]) -> Drawing:
    """Each node and edge once, as Browser would draw them."""
    parts = list(dict.fromkeys(_parts(rows)))
    places = {node: place for place, node in enumerate(p for p in parts if isinstance(p, Node))}
    edges = []
    for edge in (part for part in parts if isinstance(part, Relationship)):
        source, target = (places[node] for node in edge.nodes if node is not None)
        edges.append((edge.type, source, target, dict(edge)))
    return Drawing([(min(node.labels), dict(node)) for node in places], list(edges))


def _parts(values: Iterable[Any]) -> Iterator[Node | Relationship]:
    for value in leaves(values):
        if isinstance(value, Path):
            yield from value.nodes
            yield from value.relationships
        elif isinstance(value, Node | Relationship):
            yield value
