"""The routes that change the shop. Each answers once its change is committed and counts."""

import json
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import to_json
from starlette.types import Scope

from graphrec.errors import InputError
from graphrec.http.access import STOREFRONT
from graphrec.http.acknowledged import Acknowledged
from graphrec.http.deadlines import write_in_turn
from graphrec.http.direct import DirectRoute
from graphrec.http.guard import BODY
from graphrec.http.shapes import Event, Feedback, Interaction, Item, Several, as_rows
from graphrec.loaders.plain_events import request_table
from graphrec.loaders.reading.catalogue import UNSAID
from graphrec.loaders.report import LoadReport
from graphrec.recommender import Recommender
from graphrec.results import FeedbackReport, RemovalReport

MOST_ATTRIBUTES = 200

type Events = Sequence[Event] | None


def add_changes(
    app: FastAPI, shop: Recommender, acknowledged: Acknowledged | None
) -> list[DirectRoute]:
    post, delete = (partial(route, tags=["changes"]) for route in (app.post, app.delete))

    def is_stalled() -> bool:
        return shop.health().writes_stalled

    async def commit[Result](submit: Callable[[], Future[Result]], events: Events = None) -> Result:
        """Events bear on their own users' lists, and any other change on everyone's."""
        result = await write_in_turn(submit, is_stalled)
        if acknowledged:
            acknowledged.note([str(event.user_id) for event in events] if events else None)
        return result

    async def write[Result](call: Callable[[], Result], events: Events = None) -> Result:
        return await commit(partial(shop.submit, call), events)

    @post("/feedback", tags=["changes", STOREFRONT])
    async def feedback(body: Feedback | Several[Feedback]) -> FeedbackReport:
        """Likes and dislikes. An event sent twice applies once."""
        if isinstance(body, list):
            return await write(lambda: shop.feedback(events=request_table(as_rows(body))), body)
        return await commit(partial(shop.submit_feedback, **vars(body)), [body])

    @post("/interactions", tags=["changes", STOREFRONT])
    async def add_interactions(body: Interaction | Several[Interaction]) -> LoadReport:
        """Purchases, views and ratings. Give `at` or `event_id`, to tell a repeat from a retry."""
        events = body if isinstance(body, list) else [body]
        return await commit(partial(shop.submit_interactions, as_rows(body)), events)

    @delete("/interactions")
    async def retract(request: Request, event: Annotated[Event, Query()]) -> RemovalReport:
        """Take back a user's events and feedback on an item: all, or those with this id or time."""
        for name in request.query_params:
            if len(request.query_params.getlist(name)) > 1:
                raise InputError(f"{name} is given more than once. Send a request for each.")
        return await write(partial(shop.retract, **vars(event)))

    @post("/items")
    async def describe_items(body: Item | Several[Item]) -> LoadReport:
        """Add or change items. Attributes that an item's object lacks stay as they are."""
        rows = as_rows(body)
        unsaid = {name: UNSAID for row in rows for name in row}
        if len(unsaid) > MOST_ATTRIBUTES:
            raise InputError(f"One request may name at most {MOST_ATTRIBUTES} attributes.")
        return await write(lambda: shop.load(items=request_table([unsaid | row for row in rows])))

    @post("/items/{item_id:id}/withdraw")
    async def withdraw(item_id: str) -> dict[str, int]:
        """Keep an item out of every list."""
        return {"withdrawn_items": await write(partial(shop.withdraw, item_id))}

    @post("/items/{item_id:id}/restore")
    async def restore(item_id: str) -> dict[str, int]:
        """Offer a withdrawn item again."""
        return {"restored_items": await write(partial(shop.restore, item_id))}

    @delete("/users/{user_id:id}")
    async def forget(user_id: str) -> RemovalReport:
        """Erase a user's facts, edges and feedback."""
        return await write(partial(shop.forget, user_id))

    return [_direct(app, feedback, Feedback), _direct(app, add_interactions, Interaction)]


def _direct(
    app: FastAPI, endpoint: Callable[[Any], Awaitable[object]], shape: type[Event]
) -> DirectRoute:
    """For one sound event. FastAPI takes a list, and explains what is wrong."""

    async def respond(event: Event) -> Response:
        return Response(to_json(await endpoint(event)), media_type="application/json")

    def answer(scope: Scope, _: object) -> Awaitable[Response] | None:
        if (b"content-type", b"application/json") in scope["headers"] and scope[BODY][:1] == b"{":
            with suppress(ValueError, RecursionError):
                return respond(shape.model_validate(json.loads(scope[BODY])))
        return None

    routes = (route for route in app.routes if isinstance(route, APIRoute))
    return DirectRoute(next(route for route in routes if route.endpoint is endpoint), answer)
