"""A list's paths as a Sankey diagram: from a history, through users and links, to the items."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphrec.console.cards import Card
from graphrec.console.trust import Edge
from graphrec.results import Path, Recommendation

# In pixels. A band keeps `INSET` from its node's corners.
LOWEST, GAP, INSET, THINNEST = 56, 8, 6, 1.0
# All bands together are this wide, at most.
TOTAL_WIDTH = 280
MOST_STARTS, MOST_USERS, MOST_LINKS = 7, 3, 3
# Kinds of path that pass no user, in the staff's words.
LINKS = {
    "next": "Comes next",
    "previous": "Comes just before",
    "together": "Chosen together",
    "regression": "Chosen together",
    "similar, together": "Goes with alike items",
    "together, similar": "Goes with alike items",
    "similar": "Is alike",
    "diffusion": "Same tastes",
    "again": "Due again",
    "popularity": "Sells well",
}


class Stop(NamedTuple):
    """A place on a path. `role` is "item", "rest", "user", "users" or "link"."""

    column: int
    role: str
    name: str


class Flow(NamedTuple):
    """A path of popularity has no start."""

    start: Stop | None
    middle: Stop
    end: Stop


@dataclass
class Node:
    """`share` is of all the list's scores. `related` numbers the nodes on its paths."""

    number: int
    stop: Stop
    share: float
    height: float
    card: Card | None
    edge: Edge | None
    related: list[int]
    top: float = 0


class Band(NamedTuple):
    """`outline` is an SVG path, 100 wide. `trail` is its centre line, if pheromone is drawn on it:
    on each user's widest band to either side.
    """

    source: Node
    target: Node
    middle: Node
    share: float
    outline: str
    trail: str | None
    related: list[int]


class Picture(NamedTuple):
    height: float
    columns: list[list[Node]]
    bands: list[list[Band]]


REST = Stop(0, "rest", "The rest of their history")
OTHER_USERS = Stop(1, "users", "Other like-minded customers")
LIKE_MINDED = Stop(1, "users", "Like-minded customers")
OTHER_LINKS = Stop(1, "link", "Other links")


def picture_of(
    listed: Sequence[tuple[Recommendation, Card]], cards: Mapping[str, Card], edges: Sequence[Edge]
) -> Picture | None:
    """`cards` has the items of the history by id, and `edges` are the user's, strongest first."""
    flows = _with_few_stops(_flows([row for row, _ in listed], cards))
    if not any(flow.start for flow in flows):
        return None
    cards = {**cards, **{card.id: card for _, card in listed}}
    edge_to = {edge.user: edge for edge in reversed(edges)}
    totals, total = _totals(flows), sum(flows.values())
    ends = [Stop(2, "item", row.item_id) for row, _ in listed]
    stops = _ordered(flows, ends)
    numbers = {stop: n for n, stop in enumerate(stop for column in stops for stop in column)}
    scale = min(TOTAL_WIDTH / total, (LOWEST - 2 * INSET) / max(totals[end] for end in ends))

    def related(*through: Stop) -> list[int]:
        found = (flow for flow in flows if all(stop in flow for stop in through))
        return sorted({numbers[stop] for flow in found for stop in flow if stop})

    nodes = {
        stop: Node(
            number,
            stop,
            totals[stop] / total,
            round(max(LOWEST, totals[stop] * scale + 2 * INSET)),
            cards.get(stop.name) if stop.role == "item" else None,
            edge_to.get(stop.name) if stop.role == "user" else None,
            related(stop),
        )
        for stop, number in numbers.items()
    }
    columns = [[nodes[stop] for stop in column] for column in stops]
    height = _stack(columns)
    bands: list[list[Band]] = [[], []]
    for side, own in enumerate(bands):
        joined, marked = _joined(flows, side, nodes, scale), set[Stop]()
        for source, target, share, first, last in sorted(joined, key=lambda band: -band[2]):
            outline, trail = _curves(first, last, max(share * scale, THINNEST))
            middle, on = (target, source)[side], related(source.stop, target.stop)
            dots = trail if middle.edge and middle.stop not in marked else None
            own.append(Band(source, target, middle, share / total, outline, dots, on))
            marked.add(middle.stop)
    return Picture(height, columns, bands)


def _flows(rows: Sequence[Recommendation], cards: Mapping[str, Card]) -> dict[Flow, float]:
    """What counts against an item is not drawn."""
    by_title = {card.title: card.id for card in cards.values()}
    flows: dict[Flow, float] = defaultdict(float)
    for row in rows:
        for path in (part for group in row.paths for part in group.parts or [group]):
            if path.share > 0:
                end = Stop(2, "item", row.item_id)
                flows[Flow(_start_of(path, by_title), _middle_of(path), end)] += path.share
    return flows


def _start_of(path: Path, by_title: Mapping[str, str]) -> Stop | None:
    """Trust that no one step explains starts from an item that the two users share."""
    shared = (by_title.get(title) for step in path.steps[:1] for title in step.shared)
    if item_id := path.item_id or next(filter(None, shared), None):
        return Stop(0, "item", item_id)
    return REST if path.kind == "trust" else None


def _middle_of(path: Path) -> Stop:
    if path.kind == "trust":
        return Stop(1, "user", path.steps[0].target) if path.steps else LIKE_MINDED
    return Stop(1, "link", LINKS.get(path.kind, path.kind.capitalize()))


def _totals(flows: Mapping[Flow, float]) -> dict[Stop, float]:
    totals: dict[Stop, float] = defaultdict(float)
    for flow, share in flows.items():
        for stop in filter(None, flow):
            totals[stop] += share
    return totals


def _with_few_stops(flows: Mapping[Flow, float]) -> dict[Flow, float]:
    """The lesser stops of each kind become one."""
    totals = _totals(flows)
    merged: dict[Stop | None, Stop] = {}
    for column, role, most, rest in (
        (0, "item", MOST_STARTS, REST),
        (1, "user", MOST_USERS, OTHER_USERS),
        (1, "link", MOST_LINKS, OTHER_LINKS),
    ):
        own = [stop for stop in totals if (stop.column, stop.role) == (column, role)]
        if len(own) > most:
            merged |= dict.fromkeys(sorted(own, key=totals.__getitem__)[: len(own) - most], rest)
    fewer: dict[Flow, float] = defaultdict(float)
    for (start, middle, end), share in flows.items():
        fewer[Flow(merged.get(start, start), merged.get(middle, middle), end)] += share
    return fewer


def _ordered(flows: Mapping[Flow, float], ends: list[Stop]) -> list[list[Stop]]:
    """Items go by rank, users stand above links, and the greater come first."""
    totals, roles = _totals(flows), ["item", "user", "users", "link", "rest"]
    stops = sorted(totals, key=lambda s: (roles.index(s.role), s == OTHER_LINKS, -totals[s]))
    return [*([stop for stop in stops if stop.column == column] for column in (0, 1)), ends]


def _stack(columns: list[list[Node]]) -> float:
    """Centres each column, and gives the height of the tallest."""
    heights = [sum(node.height + GAP for node in column) - GAP for column in columns]
    for column, height in zip(columns, heights, strict=True):
        top = (max(heights) - height) // 2
        for node in column:
            node.top = top
            top += node.height + GAP
    return max(heights)


def _joined(
    flows: Mapping[Flow, float], side: int, nodes: Mapping[Stop, Node], scale: float
) -> Iterator[tuple[Node, Node, float, float, float]]:
    """The bands from the column `side` to the next, each with its share and its two centres."""
    shares: dict[tuple[Stop, Stop], float] = defaultdict(float)
    widths: dict[Stop, float] = defaultdict(float)
    for flow, share in flows.items():
        if (source := flow[side]) and (target := flow[side + 1]):
            shares[source, target] += share
            widths[source] += share * scale
            widths[target] += share * scale
    free = {stop: nodes[stop].top + (nodes[stop].height - own) / 2 for stop, own in widths.items()}
    for pair in sorted(shares, key=lambda pair: [nodes[stop].number for stop in pair]):
        width = shares[pair] * scale
        first, last = (free[stop] + width / 2 for stop in pair)
        yield nodes[pair[0]], nodes[pair[1]], shares[pair], first, last
        for stop in pair:
            free[stop] += width


def _curves(first: float, last: float, width: float) -> tuple[str, str]:
    def curve(start: float, x: int, end: float) -> str:
        return f"{start:.1f}C50 {start:.1f} 50 {end:.1f} {x} {end:.1f}"

    half = width / 2
    upper, lower = curve(first - half, 100, last - half), curve(last + half, 0, first + half)
    return f"M0 {upper}L100 {lower}Z", f"M0 {curve(first, 100, last)}"
