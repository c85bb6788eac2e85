"""Named queries as Neo4j Browser runs them, and the guide that offers them."""

import html
import re
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from textwrap import indent

from graphrec.store.named_queries import NamedQuery, literal, named_queries

FILES = files("graphrec.cypher") / "browser"
# The parameters whose nodes stand out, and the label of each.
CHOSEN = {"user": "User", "other": "User", "item": "Item"}
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)
_BUTTON = re.compile(r'data-query="(\w+)([^"]*)"')


def picture(
    named: NamedQuery, parameters: Mapping[str, str], marked: bool = False, opening: str = ""
) -> str:
    """The query, with rows that Browser's Table tab can show.

    Args:
        named: The query.
        parameters: Cypher for each of its parameters.
        marked: Whether the nodes and edges carry what the style sheet needs to show trust and the
            chosen user. That takes an account that may write, though nothing is stored.
        opening: Clauses to put first, whose variables the parameters may use.
    """
    chosen = [
        f"(part:{label} AND part.id = {parameters[key]})"
        for key, label in CHOSEN.items()
        if key in parameters
    ]
    marks = _filled(_read("marks.cypher"), {})
    cell = "toString(cells[{}]) AS {}" if marked else "cells[{}] AS {}"
    cells = [cell.format(place, name) for place, name in enumerate(named.columns)]
    table = _filled(
        _read("table.cypher"),
        {
            "query": indent(_filled(named.text, parameters), "  "),
            "columns": ", ".join(named.columns),
            "caption": "caption" if named.text.endswith("caption, graph\n") else "null",
            "chosen": " OR ".join(chosen) or "false",
            "places": marks if marked else "UNWIND range(0, size(rows) - 1) AS place",
            "texts": _filled(_read("texts.cypher"), {}) if marked else "",
            "cells": ", ".join(cells),
        },
    )
    return f"// {named.summary}\n{opening}{table}"


def guide() -> str:
    """A button names a query, and any settings. Its users, item and cluster are examples."""
    opening = _filled(_read("example.cypher"), {"user": "$user", "someone": _someone()}) + "\n"

    def button(found: re.Match[str]) -> str:
        named = named_queries()[found[1]]
        settings = dict(setting.split("=") for setting in found[2].split())
        parameters = {
            key: f"example.{key}"
            if default is None
            else literal(type(default)(settings.get(key, default)))
            for key, default in named.defaults.items()
        }
        needs_example = None in named.defaults.values()
        query = picture(named, parameters, marked=True, opening=opening if needs_example else "")
        return f'data-populate="{html.escape(query)}"'

    # Browser shows one slide at a time, and nothing that is outside it.
    start = f'<slide><style>{_read("guide.css")}</style><div class="graphrec-slide">'
    page = _read("guide.html").replace("<slide>", start).replace("</slide>", "</div></slide>")
    return _BUTTON.sub(button, page)


def _someone() -> str:
    return _filled(_read("well_connected.cypher"), {}).replace("\n", " ")


def _filled(text: str, parameters: Mapping[str, str]) -> str:
    return Template(_COMMENT.sub("", text).strip()).substitute(parameters)


def _read(name: str) -> str:
    return (FILES / name).read_text("utf-8")
