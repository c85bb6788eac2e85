"""The routes that give lists. None of them changes anything."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Query, Response
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from graphrec.http.shapes import Listed, Listing, UserListing, VisitorListing
from graphrec.recommender import Recommender
from graphrec.results import Recommendation
from graphrec.serving.request import FOR_SHOPPERS


def add_lists(app: FastAPI, shop: Recommender) -> None:
    route = partial(app.get, response_model=list[Listed], tags=["lists"])

    @route("/users/{user_id:path}/recommendations")
    async def recommend(user_id: str, listing: Annotated[UserListing, Query()]) -> Response:
        """The best items for a user."""
        return await _answer(partial(shop.recommend, user_id, learn=False), listing, True)

    @route("/recommendations")
    async def recommend_to_visitor(listing: Annotated[VisitorListing, Query()]) -> Response:
        """The best items for someone who is not stored. With no history, the best-sellers."""
        return await _answer(shop.recommend, listing, True)

    @route("/items/{item_id:path}/similar")
    async def similar(item_id: str, listing: Annotated[Listing, Query()]) -> Response:
        """The items that go with one."""
        return await _answer(partial(shop.similar, item_id), listing, False)


async def _answer(
    rank: Callable[..., list[Recommendation]], listing: Listing, for_user: bool
) -> Response:
    options: dict[str, Any] = {**vars(listing), "explain": listing.explain and FOR_SHOPPERS}
    # A plain list takes less time than handing it to a thread would. A concept may need the server.
    if listing.explain or listing.within is not None:
        found = await run_in_threadpool(rank, **options)
    else:
        found = rank(**options)
    rows = [row.record(listing.explain, for_user) for row in found]
    return Response(to_json(rows), media_type="application/json")
