"""What every request passes before its route: who may ask, and how much."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY, LONGEST_ADDRESS = 2**20, 2**15
# Where a POST's scope has its body.
BODY = "graphrec.body"
TOO_LARGE = (
    413,
    f"A body has at most {LARGEST_BODY:,} bytes. Send fewer rows, or use `graphrec load`.",
)


class Guard:
    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app, self._key = app, key.encode(errors="surrogateescape") if key else None
        self._local_host = b"localhost"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        refusal = self._refusal(scope, dict(scope["headers"]))
        if refusal is None and scope["method"] == "POST":
            body = scope[BODY] = await _read_body(receive)
            refusal, receive = TOO_LARGE if body is None else None, _replaying(body or b"", receive)
        if refusal is None:
            return await self._app(scope, receive, send)
        status, detail = refusal
        headers = {"Connection": "close"} | (
            {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        )
        return await JSONResponse({"detail": detail}, status, headers)(scope, receive, send)

    def _refusal(self, scope: Scope, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host = headers.get(b"host", b"localhost")
        own_origin = headers.get(b"origin", b"//" + host).partition(b"//")[2] == host
        if not own_origin or headers.get(b"sec-fetch-site", b"none") not in (
            b"none",
            b"same-origin",
        ):
            return (
                403,
                "Web pages of other origins may not call this service. Call it from your server.",
            )
        if self._key is None and host != self._local_host:
            # A page can point a name of its own at this machine, and is then of the same origin.
            if not _is_loopback(host):
                return (
                    403,
                    "Without GRAPHREC_API_KEY, the host must be localhost or a loopback address.",
                )
            self._local_host = host
        if self._key is not None and scope["path"] != "/health":
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
            if not hmac.compare_digest(given, self._key):
                return 401, "Send the API key, as `Authorization: Bearer KEY`."
        if len(scope["raw_path"]) + len(scope["query_string"]) > LONGEST_ADDRESS:
            return 414, f"An address has at most {LONGEST_ADDRESS:,} bytes."
        return TOO_LARGE if int(headers.get(b"content-length", 0)) > LARGEST_BODY else None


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
