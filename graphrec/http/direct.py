"""GETs that are answered ahead of FastAPI, whose layers take half as long as a list does."""

from collections.abc import Awaitable, Callable, Sequence
from inspect import isawaitable
from typing import NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send


class DirectRoute(NamedTuple):
    """`answer` takes the query string, and the parameters of the route's path."""

    route: APIRoute
    answer: Callable[[bytes, dict[str, str]], Awaitable[Response]]


class Direct:
    """Any other request goes to `app`, whose handlers of errors serve for both."""

    def __init__(self, app: FastAPI, routes: Sequence[DirectRoute]) -> None:
        self._app, self._routes = app, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route, answer in self._routes if scope.get("method") == "GET" else ():
            if found := route.path_regex.match(scope["path"]):
                scope["route"] = route
                try:
                    response = await answer(scope["query_string"], found.groupdict())
                except Exception as error:
                    response = await self._explained(Request(scope), error)
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _explained(self, request: Request, error: Exception) -> Response:
        for kind in type(error).__mro__:
            if handler := self._app.exception_handlers.get(kind):
                response = handler(request, error)
                return await response if isawaitable(response) else response
        raise error
