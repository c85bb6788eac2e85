"""The routes that give lists. None of them changes anything."""

from collections.abc import Callable, Coroutine
from functools import lru_cache, partial
from typing import Annotated, Any, get_type_hints

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.datastructures import QueryParams

from graphrec.http.deadlines import read_in_thread
from graphrec.http.shapes import Listed, Listing, UserListing, VisitorListing
from graphrec.lists.query import FOR_SHOPPERS
from graphrec.recommender import Recommender
from graphrec.results import Recommendation

REPEATABLE = ("exclude", "history")
QUERIES_REMEMBERED = 128


class _ListRoute(APIRoute):
    """Checks each distinct query string once: FastAPI's own check takes half as long as a list."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        shape = get_type_hints(self.endpoint)["listing"]

        def check(query: bytes) -> Any:
            given = QueryParams(query)
            values = {k: given.getlist(k) if k in REPEATABLE else given[k] for k in given}
            try:
                return shape.model_validate(values)
            except ValidationError as error:
                faults = [fault | {"loc": ("query", *fault["loc"])} for fault in error.errors()]
                raise RequestValidationError(faults) from None

        checked = lru_cache(QUERIES_REMEMBERED)(check)

        async def handle(request: Request) -> Any:
            listing = checked(request.scope["query_string"])
            return await self.endpoint(**request.path_params, listing=listing)

        return handle


def add_lists(app: FastAPI, shop: Recommender) -> None:
    def route(path: str) -> Callable[[Callable[..., Any]], None]:
        options: dict[str, Any] = {"response_model": list[Listed], "tags": ["lists"]}
        return partial(app.router.add_api_route, path, route_class_override=_ListRoute, **options)

    @route("/users/{user_id:id}/recommendations")
    async def recommend(user_id: str, listing: Annotated[UserListing, Query()]) -> Response:
        """The best items for a user."""
        return await _answer(partial(shop.recommend, user_id, learn=False), listing, True)

    @route("/recommendations")
    async def recommend_to_visitor(listing: Annotated[VisitorListing, Query()]) -> Response:
        """The best items for someone who is not stored. With no history, the best-sellers."""
        return await _answer(shop.recommend, listing, True)

    @route("/items/{item_id:id}/similar")
    async def similar(item_id: str, listing: Annotated[Listing, Query()]) -> Response:
        """The items that go with one."""
        return await _answer(partial(shop.similar, item_id), listing, False)


async def _answer(
    rank: Callable[..., list[Recommendation]], listing: Listing, for_user: bool
) -> Response:
    options: dict[str, Any] = {**vars(listing), "explain": listing.explain and FOR_SHOPPERS}
    # A plain list takes less time than handing it to a thread would. A concept may need the server.
    if listing.explain or listing.within is not None:
        found = await read_in_thread(partial(rank, **options))
    else:
        found = rank(**options)
    rows = [row.record(listing.explain, for_user) for row in found]
    return Response(to_json(rows), media_type="application/json")
