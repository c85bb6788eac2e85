"""The console's addresses, its headers, and its pages of errors."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import PurePath

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from graphrec.console import clusters, customer, item, overview, placements, search
from graphrec.console.address import Address
from graphrec.console.background import Background
from graphrec.console.rendering import TEMPLATES
from graphrec.console.visit import Page, Visit
from graphrec.errors import GraphrecError, InputError, NoBuildError, UnknownIdError
from graphrec.recommender import Recommender

PAGES: dict[str, Callable[[Visit], Page]] = {
    "/": overview.show,
    "/console/user": customer.show,
    "/console/item": item.show,
    "/console/clusters": clusters.show_all,
    "/console/cluster": clusters.show_one,
    "/console/placements": placements.show,
    "/console/search": search.show,
}
TO_BROWSER = "/console/browser"
HEADERS = {
    # Only the catalogue's images may come from elsewhere.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' http: https:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # With `no-referrer`, a browser would hide the origin of the form that signs out.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

type InThread = Callable[[Callable[[], Response]], Awaitable[Response]]


def add_console(app: FastAPI, shop: Recommender, in_thread: InThread) -> None:
    """`in_thread` runs a read off the event loop, and raises if it takes too long."""
    background = Background()
    static = {
        f"/console/static/{file.name}": (file.read_bytes(), MEDIA_TYPES[suffix])
        for file in (files("graphrec.console") / "static").iterdir()
        if (suffix := PurePath(file.name).suffix) in MEDIA_TYPES
    }

    async def answer(request: Request) -> Response:
        path = request.scope["path"]
        if path in static:
            return Response(static[path][0], media_type=static[path][1], headers=HEADERS)
        if path.rstrip("/") == "/console":
            return RedirectResponse("/", headers=HEADERS)
        address = Address.parse(path, request.scope["query_string"].decode(errors="replace"))
        visit = Visit(shop, address, shop.health(), background)

        def rendered(page: Page) -> Response:
            html = TEMPLATES.get_template(f"{page.template}.html").render(
                page.values,
                address=address,
                health=visit.health,
                signed_in=bool(request.scope.get("graphrec.signed_in")),
            )
            return HTMLResponse(html.encode(errors="replace"), page.status, HEADERS)

        try:
            if path == TO_BROWSER:
                return await in_thread(lambda: _to_browser(visit))
            return await in_thread(lambda: rendered(PAGES.get(path, _nowhere)(visit)))
        except GraphrecError as error:
            return rendered(_explained(error))

    for path in (*PAGES, TO_BROWSER, "/console", "/console/{rest:path}"):
        app.add_api_route(path, answer, include_in_schema=False)


def _to_browser(visit: Visit) -> Response:
    """Opens Neo4j Browser with a named query in its editor."""
    visit.require_database()
    name, parameters = visit.address.get("query"), dict(visit.address.without("query").pairs)
    return RedirectResponse(visit.shop.browse_query(name, parameters).link, headers=HEADERS)


def _nowhere(visit: Visit) -> Page:
    raise UnknownIdError("There is no page at this address.")


def _explained(error: GraphrecError) -> Page:
    match error:
        case NoBuildError():
            return Page("no_build", {"status": None}, 503)
        case UnknownIdError():
            status, heading = 404, "Not found"
        case InputError():
            status, heading = 422, "That cannot be shown"
        case _:
            status, heading = 503, "Neo4j does not answer"
    return Page("error", {"heading": heading, "message": str(error), "code": status}, status)
