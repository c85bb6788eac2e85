"""The routes that give lists. None of them changes anything, not even as a POST."""

from collections.abc import Awaitable, Callable
from functools import lru_cache, partial, wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from orjson import dumps
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import QueryParams

from graphrec.errors import InputError
from graphrec.http.access import STOREFRONT
from graphrec.http.acknowledged import Acknowledged
from graphrec.http.batches import Batches
from graphrec.http.deadlines import read_at_once, read_in_thread
from graphrec.http.direct import DirectRoute
from graphrec.http.shapes import Listed, Member, Text, options_shape
from graphrec.lists.query import FOR_SHOPPERS, MOST, OPTIONS, Form, Kind
from graphrec.recommender import Recommender
from graphrec.results import Recommendations

REPEATABLE = {"item", *(name for name, option in OPTIONS.items() if option.form is Form.TEXTS)}
UNKNOWN_HEADER, UNKNOWN_NAMED = "Graphrec-Unknown-Items", 20
VARIANT_HEADER = "Graphrec-Variant"
QUERIES_REMEMBERED = 128

type Answer = Callable[..., Awaitable[Response]]


def add_lists(app: FastAPI, shop: Recommender, others: Acknowledged | None) -> list[DirectRoute]:
    gets: list[DirectRoute] = []
    batches = Batches(shop)
    route = partial(_route, app, gets, partial(_catching_up, shop, others) if others else None)

    @route("/users/{user_id:id}/recommendations", options_shape("ForUser", Kind.RECOMMEND))
    async def recommend(options: dict[str, Any], user_id: str) -> Response:
        """The best items for a user."""
        if (found := await batches.list_for(user_id, options)) is not None:
            return _response(found, options, True)
        return await _answer(partial(shop.recommend, user_id, learn=False, **options), True)

    @route("/recommendations", options_shape("ForVisitor", Kind.RECOMMEND))
    async def recommend_to_visitor(options: dict[str, Any]) -> Response:
        """The best items for someone who is not stored. With no history, the best-sellers."""
        return await _answer(partial(shop.recommend, **{"history": (), **options}), True)

    @route("/items/{item_id:id}/similar", options_shape("Similar", Kind.SIMILAR))
    async def similar(options: dict[str, Any], item_id: str) -> Response:
        """What could stand in for an item."""
        return await _answer(partial(shop.similar, item_id, **options), False)

    anyone = (Text | None, None)
    preview = bool, Field(False, description="Give no list_id, and do not count the list.")

    @route(
        "/placements/{name:id}",
        options_shape(
            "Placement", Kind.PLACEMENT, user_id=anyone, session_id=anyone, preview=preview
        ),
    )
    async def placement(options: dict[str, Any], name: str) -> Response:
        """A named list of graphrec.toml. It answers for any user or session, known or not."""
        return await _answer(partial(shop.placement, name, **options), True)

    @route("/items/{item_id:id}/together", options_shape("Together", Kind.TOGETHER))
    async def together(options: dict[str, Any], item_id: str) -> Response:
        """What is bought with an item."""
        return await _answer(partial(shop.together, item_id, **options), False)

    cart = list[Text], Field(min_length=1, max_length=MOST, description="An item of the cart.")

    @route("/together", options_shape("Cart", Kind.TOGETHER, item=cart))
    async def together_with_cart(options: dict[str, Any]) -> Response:
        """What is bought with a cart."""
        others = {name: value for name, value in options.items() if name != "item"}
        return await _answer(partial(shop.together, options["item"], **others), False)

    @route("/users/{user_id:id}/again", options_shape("Again", Kind.AGAIN))
    async def again(options: dict[str, Any], user_id: str) -> Response:
        """A user's own items that are due again."""
        return await _answer(partial(shop.again, user_id, **options), True)

    @route("/trending", options_shape("Trending", Kind.TRENDING))
    async def trending(options: dict[str, Any]) -> Response:
        """What sells now."""
        return await _answer(partial(shop.trending, **options), False)

    @route("/newest", options_shape("Newest", Kind.NEWEST))
    async def newest(options: dict[str, Any]) -> Response:
        """What has just come in."""
        return await _answer(partial(shop.newest, **options), False)

    @route("/items/{item_id:id}/audience", options_shape("Audience", Kind.AUDIENCE), Member)
    async def audience(options: dict[str, Any], item_id: str) -> Response:
        """The users who would want an item. It is for staff."""
        found = await read_in_thread(partial(shop.audience, item_id, **options))
        return Response(dumps(list(map(vars, found))), media_type="application/json")

    return gets


def _route(
    app: FastAPI,
    gets: list[DirectRoute],
    wrap: Callable[[Answer], Answer] | None,
    path: str,
    shape: type[BaseModel],
    row: type[BaseModel] = Listed,
) -> Callable[[Answer], None]:
    """The options come in the query string or, where they could outgrow it, in a POST's body.

    FastAPI describes both, and answers the POST.
    """

    def add(answer: Answer) -> None:
        of_path = list(signature(answer).parameters.values())[1:]
        answer = wrap(answer) if wrap else answer
        for method, place in (("POST", Body()), ("GET", Query())):

            async def endpoint(request: Request, listing: BaseModel, **ids: str) -> Response:
                if request.query_params:
                    raise InputError("A POST has all its options in the body, as one JSON object.")
                return await answer(_options_in(listing), **ids)

            own = {"request": Request, "listing": Annotated[shape, place]}
            named = [Parameter(n, Parameter.KEYWORD_ONLY, annotation=a) for n, a in own.items()]
            endpoint.__signature__ = Signature(of_path + named)  # type: ignore[attr-defined]
            app.router.add_api_route(
                path,
                endpoint,
                methods=[method],
                name=answer.__name__,
                description=answer.__doc__,
                response_model=list[row],  # type: ignore[valid-type]
                tags=["lists", STOREFRONT] if row is Listed else ["lists"],
            )
        checked = lru_cache(QUERIES_REMEMBERED)(partial(_options_of_query, shape))
        route = app.routes[-1]
        assert isinstance(route, APIRoute)
        gets.append(
            DirectRoute(route, lambda scope, ids: answer(checked(scope["query_string"]), **ids))
        )

    return add


def _catching_up(shop: Recommender, others: Acknowledged, answer: Answer) -> Answer:
    """A list knows what any worker has acknowledged of its user, or of the shop."""
    refresher = shop._refresher
    assert refresher

    @wraps(answer)
    async def caught_up(options: dict[str, Any], **ids: str) -> Response:
        moment = others.latest(ids.get("user_id", options.get("user_id")))
        if not refresher.knows(moment):
            await read_in_thread(partial(refresher.catch_up_to, moment))
        return await answer(options, **ids)

    return caught_up


def _options_of_query(shape: type[BaseModel], query: bytes) -> dict[str, Any]:
    given = QueryParams(query)
    for name in given.keys() - REPEATABLE:
        if len(set(given.getlist(name))) > 1:
            raise InputError(f"{name[:100]} is given more than once. Give one value.")
    values = {k: given.getlist(k) if k in REPEATABLE else given[k] for k in given}
    try:
        return _options_in(shape.model_validate(values))
    except ValidationError as error:
        faults = [fault | {"loc": ("query", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None


def _options_in(listing: BaseModel) -> dict[str, Any]:
    options = listing.model_dump(exclude_unset=True)
    return options | {"explain": FOR_SHOPPERS} if options.get("explain") else options


async def _answer(rank: partial[Recommendations], for_user: bool) -> Response:
    return _response(await read_at_once(rank), rank.keywords, for_user)


def _response(found: Recommendations, options: dict[str, Any], for_user: bool) -> Response:
    explain = bool(options.get("explain")) or any(row.paths for row in found)
    rows = [row.record(explain, for_user) for row in found]
    response = Response(dumps(rows), media_type="application/json")
    if found.unknown_items:
        named = map(_quoted, found.unknown_items[:UNKNOWN_NAMED])
        response.headers[UNKNOWN_HEADER] = ",".join(named)
    if found.variant:
        response.headers[VARIANT_HEADER] = _quoted(found.variant)
    return response


def _quoted(text: str) -> str:
    return quote(text[:100], "", errors="replace")
