"""Links that open Neo4j Browser with a named query in its editor."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from graphrec.connection import Connection
from graphrec.errors import InputError
from graphrec.explore.querying import checked
from graphrec.server.address import USER
from graphrec.store.current import read_current
from graphrec.store.database import Database
from graphrec.store.free_queries import run_query
from graphrec.store.named_queries import NamedQuery, named_queries
from graphrec.store.pictures import FILES, picture


class BrowserView(NamedTuple):
    """Only a home has a `password_file`. `user` is empty for a query that takes none."""

    user: str
    query: str
    link: str
    password_file: str | None
    style_sheet: str


def network_view(connection: Connection, user_id: str | None) -> BrowserView:
    """With no id, of a well-connected user."""
    database = connection.loaded()
    read_current(database)
    user = _well_connected(database) if user_id is None else user_id
    return query_view(connection, named_queries()["network"], {"user": user})


def query_view(connection: Connection, named: NamedQuery, given: Mapping[str, Any]) -> BrowserView:
    """The link holds no password. Only a home's has marks, which need its account and its style."""
    database, home = connection.loaded(), connection.home
    if database.uri is None:
        raise InputError("A driver does not tell its address. Give connect a home or a uri.")
    if ":Build" in named.text:
        read_current(database)  # with no build, the query would draw nothing and not say why
    values = checked(database, named, given)
    literals = named.literals(values)
    return BrowserView(
        user=values.get("user", ""),
        query=picture(named, literals),
        link=link_to(picture(named, literals, marked=bool(home)), database.uri, connection.browser),
        password_file=str(home.password_file) if home else None,
        style_sheet=str(FILES / "style.grass"),
    )


def link_to(query: str, uri: str, browser: str | None) -> str:
    """`browser` is a managed server's page. Any other is taken to be at its usual port."""
    address = urlsplit(uri)
    server = address.netloc.rpartition("@")[2]
    # Browser decodes a link before it splits it. In our queries, only literals have these.
    text = re.sub("[&#%]", lambda found: f"\\u{ord(found[0]):04x}", query)
    arguments = {
        "connectURL": f"{address.scheme}://{f'{USER}@' if browser else ''}{server}",
        "cmd": "edit",
        "arg": text,
    }
    return f"{browser or _usual_page(address.scheme, server)}?{urlencode(arguments)}"


def _usual_page(scheme: str, server: str) -> str:
    host = re.sub(r":\d*$", "", server)
    return f"https://{host}:7473/browser/" if "+s" in scheme else f"http://{host}:7474/browser/"


def _well_connected(database: Database) -> str:
    text = (FILES / "well_connected.cypher").read_text("utf-8")
    if not (rows := run_query(database, text, {}, "read").rows):
        raise InputError("There are no users yet. Run `graphrec load FILE` first.")
    return str(rows[0]["id"])
