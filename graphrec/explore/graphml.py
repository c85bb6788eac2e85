"""The trust graph, or one user's network, as GraphML for Gephi."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from graphrec.core.xml_text import xml_text
from graphrec.errors import DatabaseError
from graphrec.explore.querying import ANALYSES, ask_named
from graphrec.store.batches import NODES, slices
from graphrec.store.current import read_current
from graphrec.store.database import Database
from graphrec.store.facts import read_user_properties, read_users
from graphrec.store.models import read_trusts
from graphrec.store.named_queries import named_queries
from graphrec.store.values import drawing_of

# Gephi shows `label`, and draws an edge as thick as its `weight`.
ATTRIBUTES = {
    "node": {"label": "string", "kind": "string", "name": "string", "influence": "double"}
    | {"community": "long", "component": "long", "stale": "string"},
    "edge": {"kind": "string", "weight": "double", "cluster": "long", "trust": "double"}
    | {"pheromone": "double", "rating": "double"},
}

TEXTS = ("label", "kind", "name", "stale")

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
    batches, written = [keys[batch] for batch in slices(len(keys), NODES)], set()
    is_stale = _staleness(database)
    for users in batches:
        for user in read_user_properties(database, users):
            written.add(user["key"])
            yield "node", f'id="{user["key"]}"', _node_data("User", user, is_stale)
    for users in batches:
        edges = read_trusts(database, build.number, users)
        for source, target, cluster, trust, _, first, pheromone in zip(
            *(column.tolist() for column in edges), strict=True
        ):
            if source in written and target in written:
                data = {"kind": "TRUSTS", "weight": trust * pheromone / first, "cluster": cluster}
                ends = f'source="{source}" target="{target}"'
                yield "edge", ends, data | {"trust": trust, "pheromone": pheromone}
    if read_current(database).identity != build.identity:
        raise DatabaseError("A new build took over during the export. Run it again.")


def network(database: Database, user_id: str) -> Iterator[Element]:
    """The nodes and edges that Browser would draw."""
    rows = ask_named(database, named_queries()["network"], {"user": user_id}).rows
    nodes, edges = drawing_of(rows)
    is_stale = _staleness(database)
    for place, (label, own) in enumerate(nodes):
        yield "node", f'id="{place}"', _node_data(label, own, is_stale)
    for kind, source, target, own in edges:
        data = {"kind": kind, **own}
        if kind == "TRUSTS":
            data["weight"] = own["trust"] * own["pheromone"] / own["firstPheromone"]
        yield "edge", f'source="{source}" target="{target}"', data


def _staleness(database: Database) -> Callable[[str], bool]:
    """Whether a stored analysis is stale. The graph is asked once, and only if a user has one."""

    @cache
    def is_stale(kind: str) -> bool:
        rows = ask_named(database, named_queries()["analysis"], {"kind": kind}).rows
        return any(row["stale"] for row in rows)

    return is_stale


def _node_data(
    kind: str, own: Mapping[str, Any], is_stale: Callable[[str], bool]
) -> dict[str, Any]:
    """An item's catalogue columns may have any name, so only a user's properties are taken."""
    names = {"label": own.get("title") or own["id"], "kind": kind, "name": own["id"]}
    if kind != "User":
        return names
    stale = [name for analysis, name in ANALYSES.items() if name in own and is_stale(analysis)]
    return {**own, **names, "stale": ", ".join(stale) or None}
