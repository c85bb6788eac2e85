"""The routes that change the shop. Each answers once its change is committed and counts."""

from functools import partial
from typing import Annotated, Any

import pandas as pd
from fastapi import FastAPI, Query

from graphrec.errors import InputError
from graphrec.http.shapes import Event, Feedback, Interaction, Item, Several, as_rows
from graphrec.loaders.reading.catalogue import UNSAID
from graphrec.loaders.report import LoadReport
from graphrec.recommender import Recommender
from graphrec.results import FeedbackReport, RemovalReport

MOST_ATTRIBUTES = 200


def add_changes(app: FastAPI, shop: Recommender) -> None:
    post, delete = (partial(route, tags=["changes"]) for route in (app.post, app.delete))

    @post("/feedback")
    def feedback(body: Feedback | Several[Feedback]) -> FeedbackReport:
        """Likes and dislikes. An event sent twice applies once."""
        if isinstance(body, list):
            return shop.feedback(events=_table(as_rows(body)))
        return shop.feedback(**vars(body))

    @post("/interactions")
    def add_interactions(body: Interaction | Several[Interaction]) -> LoadReport:
        """Purchases, views and ratings. Give `at` or `event_id`, to tell a repeat from a retry."""
        return shop.load(_table(as_rows(body)))

    @delete("/interactions")
    def retract(event: Annotated[Event, Query()]) -> RemovalReport:
        """Take back a user's events and feedback on an item: all, or those with this id or time."""
        return shop.retract(**vars(event))

    @post("/items")
    def describe_items(body: Item | Several[Item]) -> LoadReport:
        """Add or change items. Attributes that an item's object lacks stay as they are."""
        rows = as_rows(body)
        unsaid = {name: UNSAID for row in rows for name in row}
        if len(unsaid) > MOST_ATTRIBUTES:
            raise InputError(f"One request may name at most {MOST_ATTRIBUTES} attributes.")
        return shop.load(items=_table([unsaid | row for row in rows]))

    @post("/items/{item_id:path}/withdraw")
    def withdraw(item_id: str) -> dict[str, int]:
        """Keep an item out of every list."""
        return {"withdrawn_items": shop.withdraw(item_id)}

    @post("/items/{item_id:path}/restore")
    def restore(item_id: str) -> dict[str, int]:
        """Offer a withdrawn item again."""
        return {"restored_items": shop.restore(item_id)}

    @delete("/users/{user_id:path}")
    def forget(user_id: str) -> RemovalReport:
        """Erase a user's facts, edges and feedback."""
        return shop.forget(user_id)


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, dtype=object)
    table.attrs["source"] = "The request"
    return table
