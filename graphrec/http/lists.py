"""The routes that give lists. None of them changes anything."""

from collections.abc import Callable, Coroutine
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints
from urllib.parse import quote

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.datastructures import QueryParams

from graphrec.errors import InputError
from graphrec.http.deadlines import read_in_thread
from graphrec.http.shapes import Listed, options_shape
from graphrec.lists.query import FOR_SHOPPERS, OPTIONS, Kind
from graphrec.recommender import Recommender
from graphrec.results import Recommendations

REPEATABLE = {name for name, option in OPTIONS.items() if isinstance(option.default, tuple)}
UNKNOWN_HEADER, UNKNOWN_NAMED = "Graphrec-Unknown-Items", 20
QUERIES_REMEMBERED = 128

if TYPE_CHECKING:
    type UserListing = BaseModel
    type VisitorListing = BaseModel
    type Listing = BaseModel
else:
    UserListing = options_shape("UserListing", Kind.USER)
    VisitorListing = options_shape("VisitorListing", Kind.VISITOR)
    Listing = options_shape("Listing", Kind.SIMILAR)


class _ListRoute(APIRoute):
    """Checks each distinct query string once: FastAPI's own check takes half as long as a list."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        shape = get_type_hints(self.endpoint)["listing"]

        def check(query: bytes) -> Any:
            given = QueryParams(query)
            for name in given.keys() - REPEATABLE:
                if len(set(given.getlist(name))) > 1:
                    raise InputError(f"{name[:100]} is given more than once. Give one value.")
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
    rank: Callable[..., Recommendations], listing: BaseModel, for_user: bool
) -> Response:
    options = vars(listing)
    explain = options["explain"]
    if explain:
        options = options | {"explain": FOR_SHOPPERS}
    # A plain list takes less time than handing it to a thread would. A concept may need the server.
    if explain or options["within"]:
        found = await read_in_thread(partial(rank, **options))
    else:
        found = rank(**options)
    rows = [row.record(explain, for_user) for row in found]
    response = Response(to_json(rows), media_type="application/json")
    if found.unknown_items:
        named = (
            quote(id[:100], "", errors="replace") for id in found.unknown_items[:UNKNOWN_NAMED]
        )
        response.headers[UNKNOWN_HEADER] = ",".join(named)
    return response
