"""Who may do what: the staff's key, the storefront's, and the session of one who has signed in."""

import hmac
import os
import time
from enum import Enum, auto
from typing import Self

from starlette.requests import cookie_parser

from graphrec.errors import InputError

COOKIE = "graphrec_session"
SESSION_SECONDS = 12 * 3600
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
# The tag of the routes that the storefront's key may call.
STOREFRONT = "storefront"


class Role(Enum):
    STAFF = auto()
    STOREFRONT = auto()
    # Browsers send a cookie to every port of a host, so it opens the pages and changes nothing.
    SIGNED_IN = auto()


def is_page(path: str) -> bool:
    """Of the console or the API's documentation."""
    return path in ("/", "/console", "/docs", "/openapi.json") or path.startswith(
        ("/console/", "/docs/")
    )


class Keys:
    """Without the staff's, anyone who reaches the service may do everything."""

    def __init__(self, staff: str | None = None, storefront: str | None = None) -> None:
        if storefront and storefront == (staff or storefront):
            raise InputError(
                "GRAPHREC_STOREFRONT_KEY limits nothing unless GRAPHREC_API_KEY is set too, "
                "to another text."
            )
        given = ((Role.STAFF, staff), (Role.STOREFRONT, storefront))
        self._keys = {role: key.encode(errors="surrogateescape") for role, key in given if key}

    @classmethod
    def from_environment(cls) -> Self:
        names = ("GRAPHREC_API_KEY", "GRAPHREC_STOREFRONT_KEY")
        return cls(*(os.environ.get(name, "").strip() for name in names))

    def __bool__(self) -> bool:
        return bool(self._keys)

    def role_of_key(self, given: bytes) -> Role | None:
        fits = (role for role, key in self._keys.items() if hmac.compare_digest(given, key))
        return next(fits, None)

    def role_in(self, headers: dict[bytes, bytes]) -> Role | None:
        """A key that is sent counts, right or wrong, before any session."""
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key")
        if given is not None:
            return self.role_of_key(given)
        session = cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(COOKIE, "")
        ends = session.partition(".")[0]
        is_signed = hmac.compare_digest(session.encode(), self._signed(ends).encode())
        return Role.SIGNED_IN if is_signed and time.time() < int(ends) else None

    def new_session(self) -> str:
        """Any instance with the same key accepts it, and a new key ends it."""
        return self._signed(str(int(time.time()) + SESSION_SECONDS))

    def _signed(self, ends: str) -> str:
        signature = hmac.digest(self._keys[Role.STAFF], f"session {ends}".encode(), "sha256")
        return f"{ends}.{signature.hex()}"
