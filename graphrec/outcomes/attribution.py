"""What a user's events on one item count for the lists that they name."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from math import inf, isnan
from typing import NamedTuple

from graphrec.core.event_kinds import (
    VIEW,
    VIEW_WEIGHT,
    is_purchase,
    is_return,
    is_usual,
    kind_weights,
)
from graphrec.store.rated import StoredEvent


class Outcome(NamedTuple):
    """`unpriced` counts the purchases that have no price, and so no revenue."""

    list_id: str
    clicks: int = 0
    purchases: int = 0
    revenue: float = 0.0
    unpriced: int = 0


class _Action(Enum):
    CLICK = auto()
    PURCHASE = auto()
    RETURN = auto()
    OTHER = auto()


class Attribution:
    def __init__(self, event_weights: Mapping[str, float]) -> None:
        self._action = cache(lambda kind: _action_of(kind, event_weights))

    def outcomes(self, events: Sequence[StoredEvent]) -> Iterator[Outcome]:
        """An item is clicked once for each list, however often it is then viewed or saved."""
        for list_id in {event.list_id for event in self._only(_Action.CLICK, events)} - {""}:
            yield Outcome(list_id, clicks=1)
        purchases = self._only(_Action.PURCHASE, events)
        kept = _kept_quantities(purchases, self._only(_Action.RETURN, events))
        for purchase, quantity in zip(purchases, kept, strict=True):
            if purchase.list_id and quantity > 0:
                revenue = quantity * purchase.price if purchase.price > 0 else 0.0
                yield Outcome(purchase.list_id, 0, 1, revenue, int(isnan(purchase.price)))

    def _only(self, action: _Action, events: Sequence[StoredEvent]) -> list[StoredEvent]:
        """Oldest first, and those with no time last."""
        own = (event for event in events if self._action(event.kind) is action)
        return sorted(own, key=StoredEvent.comparable)


def _action_of(kind: str, event_weights: Mapping[str, float]) -> _Action:
    if is_purchase(kind):
        return _Action.PURCHASE
    if is_return(kind):
        return _Action.RETURN
    # What a usual kind weighs for lists does not change what the shopper did.
    chosen = {} if is_usual(kind) else {**event_weights, VIEW: VIEW_WEIGHT}
    weight = kind_weights([kind, ""], chosen).get(kind, 1.0)
    if weight >= 1 and not is_usual(kind):  # the shop's own word for a purchase
        return _Action.PURCHASE
    return _Action.CLICK if weight > 0 else _Action.OTHER


def _kept_quantities(
    purchases: Sequence[StoredEvent], returns: Sequence[StoredEvent]
) -> list[float]:
    """A return is of the purchase with its order, or else its list, or else of the latest before
    it. One with no quantity is of a whole purchase.
    """
    kept = [1.0 if isnan(purchase.quantity) else purchase.quantity for purchase in purchases]
    for returned in returns:
        owed = inf if isnan(returned.quantity) else abs(returned.quantity)
        for place in _candidates(purchases, returned):
            taken = min(owed, kept[place])
            kept[place] -= taken
            owed -= taken
            if taken and owed == inf:
                break
    return kept


def _candidates(purchases: Sequence[StoredEvent], returned: StoredEvent) -> list[int]:
    """The places of the purchases that it may be of, the latest first."""
    places = range(len(purchases))[::-1]
    for field in ("order_id", "list_id"):
        named = getattr(returned, field)
        if named and (same := [n for n in places if getattr(purchases[n], field) == named]):
            return same
    return [place for place in places if not purchases[place].at > returned.at]
