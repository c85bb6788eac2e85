"""What every request passes before its route: who may ask, and how much."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphrec.http.access import SIGN_IN, SIGN_OUT, STOREFRONT, Keys, Role, is_page

LARGEST_BODY, LONGEST_ADDRESS = 2**20, 2**15
# Where a scope has a POST's body, and whether its caller has a session.
BODY, SIGNED_IN = "graphrec.body", "graphrec.signed_in"
TOO_LARGE = f"A body has at most {LARGEST_BODY:,} bytes. Send fewer rows, or use `graphrec load`."
_OPEN = ("/health", SIGN_IN, SIGN_OUT)

type _Headers = dict[bytes, bytes]


class Guard:
    """`routes` are all of the application's, in their order."""

    def __init__(self, app: ASGIApp, keys: Keys, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._keys = keys
        self._routes = routes
        self._local_host = b"localhost"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        refusal = (
            self._refuse_origin(scope, headers)
            or self._refuse_caller(scope, headers)
            or _refuse_size(scope, headers)
        )
        if refusal is None and scope["method"] == "POST":
            body = scope[BODY] = await _read_body(receive)
            if body is None:
                refusal = _refusal(413, TOO_LARGE)
            else:
                receive = _replaying(body, receive)
        return await (refusal or self._app)(scope, receive, send)

    def _refuse_origin(self, scope: Scope, headers: _Headers) -> Response | None:
        host, site = headers.get(b"host", b"localhost"), headers.get(b"sec-fetch-site", b"none")
        is_own = headers.get(b"origin", b"//" + host).partition(b"//")[2] == host
        if not (is_own and (site in (b"none", b"same-origin") or _follows_link(scope, headers))):
            return _refusal(
                403,
                "Web pages of other origins may not call this service. Call it from your server.",
            )
        if not self._keys and host != self._local_host:
            # A page can point a name of its own at this machine, and is then of the same origin.
            if not _is_loopback(host):
                return _refusal(
                    403,
                    "Without GRAPHREC_API_KEY, the host must be localhost or a loopback address.",
                )
            self._local_host = host
        return None

    def _refuse_caller(self, scope: Scope, headers: _Headers) -> Response | None:
        if not self._keys or scope["path"] in _OPEN:
            return None
        role = self._keys.role_in(headers)
        scope[SIGNED_IN] = role is Role.SIGNED_IN
        if role is Role.STAFF or (role is Role.SIGNED_IN and is_page(scope["path"])):
            return None
        if role is Role.STOREFRONT:
            if self._is_for_storefront(scope):
                return None
            return _refusal(403, "The storefront's key only gets shoppers' lists and sends events.")
        if is_page(scope["path"]) and b"text/html" in headers.get(b"accept", b""):
            address = scope["raw_path"] + b"?" + scope["query_string"]
            return RedirectResponse(f"{SIGN_IN}?next={quote(address.rstrip(b'?'), '')}", 303)
        refusal = _refusal(401, "Send the API key, as `Authorization: Bearer KEY`.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_for_storefront(self, scope: Scope) -> bool:
        """By the route that will answer, since an id in a path may look like any other route."""
        for route in self._routes:
            if route.matches(scope)[0] is Match.FULL:
                return STOREFRONT in getattr(route, "tags", ()) or scope["path"] == "/openapi.json"
        return False


def _follows_link(scope: Scope, headers: _Headers) -> bool:
    """A link may open a page in a window of its own, which the page that has it cannot read."""
    is_window = headers.get(b"sec-fetch-dest") == b"document" and scope["method"] == "GET"
    return is_window and (is_page(scope["path"]) or scope["path"] == SIGN_IN)


def _refuse_size(scope: Scope, headers: _Headers) -> Response | None:
    if len(scope["raw_path"]) + len(scope["query_string"]) > LONGEST_ADDRESS:
        return _refusal(414, f"An address has at most {LONGEST_ADDRESS:,} bytes.")
    is_too_large = int(headers.get(b"content-length", 0)) > LARGEST_BODY
    return _refusal(413, TOO_LARGE) if is_too_large else None


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, {"Connection": "close"})


def _is_loopback(host: bytes) -> bool:
    try:
        name = urlsplit(f"//{host.decode()}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


async def _read_body(receive: Receive) -> bytes | None:
    """None once it is too large, which a body in chunks does not announce."""
    body = bytearray()
    while len(body) <= LARGEST_BODY:
        body += (message := await receive()).get("body", b"")
        if not message.get("more_body") and len(body) <= LARGEST_BODY:
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
