"""A customer's page, or a visitor's: their history, their list, and the paths between the two."""

from collections import Counter
from contextlib import suppress
from typing import Any

from graphrec.console.picture import picture_of
from graphrec.console.search import find_items
from graphrec.console.trust import edges_of
from graphrec.console.visit import Missing, Page, Visit, part
from graphrec.errors import DatabaseError, InputError
from graphrec.lists.kinds import can_give
from graphrec.lists.query import Kind
from graphrec.results import Recommendations
from graphrec.store.summaries import PastItem, common_concepts, latest_items

LISTED, PAST_SHOWN, EDGES_SHOWN, CONCEPTS_OFFERED = 8, 12, 8, 150
# The picture can start from any of so many items of a history.
PAST_READ = 500
MOST_TRIED = 50


def show(visit: Visit) -> Page:
    address, snapshot = visit.address, visit.snapshot
    user = address.get("id") or None
    seen = None if user is None else snapshot.directory.seen_by(user)
    history = address.all("history")[-MOST_TRIED:]
    rows, problem, status = _list(visit, user, history)
    past = part(lambda: latest_items(visit.database, seen.key, PAST_READ)) if seen else []
    known = [] if isinstance(past, Missing) else past
    cards = visit.cards([own.item for own in known])
    known = [own for own in known if own.item in cards]
    edges, tried = edges_of(visit, seen.key) if seen else [], visit.cards_by_id(history)
    starts = {part.item_id for row in rows for path in row.paths for part in path.parts or [path]}
    named = {card.id: card for card in cards.values()} | visit.cards_by_id(filter(None, starts))
    listed = visit.listed(rows)
    values = {
        "user": user,
        "problem": problem,
        "listed": listed,
        "picture": picture_of(listed, named, edges),
        "past": past if isinstance(past, Missing) else [(o, cards[o.item]) for o in known],
        "past_by_id": {cards[own.item].id: own for own in reversed(known)},
        "past_shown": PAST_READ if address.get("all") else PAST_SHOWN,
        "past_read": PAST_READ,
        "deeds": _deeds,
        "edges": edges,
        "edges_shown": EDGES_SHOWN,
        "labels": snapshot.stored.cluster_labels,
        "tried": tried,
        "unknown": [id for id in history if id not in tried],
        "suggested": find_items(visit, text) if (text := address.get("add")) else None,
        "takes_history": can_give(snapshot, Kind.RECOMMEND),
        "method": snapshot.settings.method,
        "concepts": _concepts(visit),
        "fields": snapshot.directory.fields.names(),
    }
    return Page("customer", values, status)


def _list(visit: Visit, user: str | None, history: list[str]) -> tuple[Recommendations, str, int]:
    """If what is tried cannot be had, the list without it, with the reason and a status."""
    address = visit.address
    filters = {name: address.all(name) for name in ("within", "where")}

    def ranked(**options: Any) -> Recommendations:
        repeats = bool(address.get("repeats"))
        return visit.shop.recommend(
            user, LISTED, learn=False, explain=True, allow_repeats=repeats, **options
        )

    try:
        return ranked(history=history, **filters), "", 200
    except (InputError, DatabaseError) as error:
        status = 422 if isinstance(error, InputError) else 503
        with suppress(InputError):
            return ranked(history=history), f"The filters are left out. {error}", status
        return ranked(history=[]), f"What you tried is left out. {error}", status


def _concepts(visit: Visit) -> list[str]:
    with suppress(DatabaseError):
        return visit.snapshot.stock.remembered(
            "concepts to offer", lambda: common_concepts(visit.database, CONCEPTS_OFFERED)
        )
    return []


def _deeds(past: PastItem) -> str:
    """Such as "view (3), purchase, rated 4"."""
    kinds = Counter(kind or "purchase" for kind in past.kinds) if any(past.kinds) else {}
    words = [kind if count == 1 else f"{kind} ({count})" for kind, count in kinds.items()]
    if not kinds and past.events > 1:
        words.append(f"{past.events} times")
    if past.rating is not None:
        words.append(f"rated {past.rating:g}")
    return ", ".join(words)
