"""Requests that are answered ahead of FastAPI, whose layers take half as long as a list does."""

from collections.abc import Awaitable, Callable, Sequence
from inspect import isawaitable
from typing import NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send


class DirectRoute(NamedTuple):
    """`answer` takes the scope, and the parameters of the route's path. With None, it leaves the
    request to FastAPI.
    """

    route: APIRoute
    answer: Callable[[Scope, dict[str, str]], Awaitable[Response] | None]


class Direct:
    """Any other request goes to `app`, whose handlers of errors serve for both."""

    def __init__(self, app: FastAPI, routes: Sequence[DirectRoute]) -> None:
        self._app = app
        self._routes: dict[str | None, list[DirectRoute]] = {}
        for own in routes:
            for method in own.route.methods or ():
                self._routes.setdefault(method, []).append(own)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route, answer in self._routes.get(scope.get("method"), ()):
            if found := route.path_regex.fullmatch(scope["path"]):
                scope["route"] = route
                try:
                    if (answering := answer(scope, found.groupdict())) is None:
                        break
                    response = await answering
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
