"""What each column of a catalogue is for."""

import re
from collections.abc import Mapping

from graphrec.core.attribute_types import BOOLEAN, Values, as_text, column_types
from graphrec.errors import InputError, check_choices
from graphrec.loaders.reading import Attributes, facet_columns
from graphrec.loaders.reading.facets import is_setting
from graphrec.loaders.reading.roles import TITLE
from graphrec.loaders.reading.separators import find_marks
from graphrec.store.catalogue import Columns

ROLES = FACET, TEXT, DISPLAY, IGNORED = "facet", "text", "display", "ignored"
_DESCRIPTION = re.compile(r"(\w+[ _])?desc(ription)?")


def column_named(given: str, columns: list[str], purpose: str) -> str:
    """Columns go by their names in lower case, and the title by `title`."""
    name = given.strip().lower()
    if name not in columns and TITLE.candidates([name]):
        name = "title"
    if name not in columns:
        has = ", ".join(columns) or "none"
        raise InputError(f"The catalogue has no column {given!r} {purpose}. It has: {has}.")
    return name


def settle_columns(
    items: Mapping[str, Attributes], roles: Mapping[str, str], before: Columns, described: int
) -> Columns:
    """A column keeps its role, so that a small update goes with the rest."""
    filled = {name for item in items.values() for name, value in item.items() if value}
    every = {*before.facets, *before.others, *filled}
    check_choices("role", roles.values(), ROLES)
    known = sorted({*every, *next(iter(items.values()), ())})
    given = {column_named(name, known, "to give a role"): role for name, role in roles.items()}
    chosen = before.chosen | given
    # A few rows may be too few to show that values repeat, so a larger file gets another say.
    settled = {*before.facets, *chosen, *(before.others if len(items) <= described else ())}
    found = (filled - settled).intersection(facet_columns(items)) if filled - settled else set()
    types = column_types(items.values(), found)
    facets = {name for name in found if types.get(name) != BOOLEAN}
    facets.update(
        name for name in before.facets if name not in filled or not is_setting(name, items)
    )
    # A description stands in for a title, beside which it would drown the words that matter.
    texts = {"title", *(() if "title" in every else filter(_DESCRIPTION.fullmatch, every))}

    def having(role: str, usual: set[str]) -> list[str]:
        return sorted(usual - set(chosen) | {name for name in chosen if chosen[name] == role})

    all_facets = having(FACET, facets)
    others = sorted(every - set(all_facets))
    return before._replace(
        facets=all_facets, others=others, texts=having(TEXT, texts), chosen=chosen
    )


def with_marks(items: Mapping[str, Values], columns: Columns) -> Columns:
    """Note the facets that hold lists or paths. A column keeps its marks, as it does its role."""
    lists, paths = dict(columns.lists), dict(columns.paths)
    for name in columns.facets:
        list_mark, path_mark = find_marks(
            name, (as_text(item.get(name)) for item in items.values())
        )
        if list_mark:
            lists.setdefault(name, list_mark)
        if path_mark:
            paths.setdefault(name, path_mark)
    return columns._replace(lists=lists, paths=paths)


def role_of(name: str, columns: Columns) -> str:
    usual = FACET if name in columns.facets else TEXT if name in columns.texts else DISPLAY
    return columns.chosen.get(name, usual)
