"""Placements: what each one sells, and a preview of its variants for any customer."""

import time
from functools import partial
from typing import Any

from graphrec.console.cards import Card
from graphrec.console.search import find_items, find_users
from graphrec.console.visit import Page, Visit, part
from graphrec.core.keys import key_of
from graphrec.lists.placements import DEFAULT, Placement, Variant
from graphrec.lists.syntax import Boost, Cap, Pin
from graphrec.results import Recommendation, Report


def show(visit: Visit) -> Page:
    address, user = visit.address, visit.address.get("user") or None
    history = address.all("history")

    def report() -> Report:
        visit.require_database()
        # Counting lists takes no revision.
        return visit.kept("report", visit.shop.report, version=time.monotonic())

    def preview(name: str, variant: str) -> list[tuple[Recommendation, Card]]:
        rows = visit.shop.placement(name, user, history=history, preview=True, variant=variant)
        return visit.listed(rows)

    def described(placement: Placement, variant: Variant) -> dict[str, Any]:
        name = variant.name or DEFAULT
        return {
            "name": name,
            "share": variant.share,
            "kind": str(variant.kind.name).lower(),
            "options": _in_words(variant),
            "is_theirs": user is not None and variant is placement.variant_for(user),
            "listed": part(partial(preview, placement.name, name)),
        }

    values = {
        "placements": {
            name: [described(placement, variant) for variant in placement.variants]
            for name, placement in visit.shop._placements.items()
        },
        "report": part(report),
        "user": user,
        "is_known": user is not None and bool(visit.named({key_of(user): None})),
        "tried": visit.cards_by_id(history),
        "suggested_users": find_users(visit, text) if (text := address.get("who")) else None,
        "suggested": find_items(visit, text) if (text := address.get("add")) else None,
    }
    return Page("placements", values)


def _in_words(variant: Variant) -> list[str]:
    """Its filters and rules."""

    def written(value: object) -> str:
        match value:
            case Cap(field, most):
                return f"{field}={most}"
            case Boost(first, second) | Pin(first, second):
                return f"{first}:{second:g}"
        return str(value)

    return [
        f"{name} {written(value)}"
        for name, values in variant.options.items()
        if isinstance(values, tuple) and name != "fields"
        for value in values
    ]
