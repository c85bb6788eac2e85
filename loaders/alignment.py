"""Ids that differ between two sources only in leading zeros, which number columns drop."""

from collections.abc import Collection, Mapping

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import Attributes

# Sources are taken to spell ids differently when fewer than this share of matches are exact.
EXACT_SHARE = 0.5


def align(
    table: pd.DataFrame, items: Mapping[str, Attributes]
) -> tuple[pd.DataFrame, dict[str, Attributes]]:
    """Give the side that lost its zeros the other side's spelling."""
    ids = table["item_id"].unique().tolist()
    if not (twins := _twins(ids, items)):
        return table, dict(items)
    ours, theirs = next(iter(twins.items()))
    padded, plain = (ids, list(items)) if len(ours) > len(theirs) else (list(items), ids)
    widths = {len(id) for id in padded if id.isdecimal()}
    if len(widths) > 1 or any(id.startswith("0") and id != "0" for id in plain):
        raise InputError(
            f"Item ids differ in leading zeros ({ours!r} in the interactions, {theirs!r} in the "
            "catalogue), and not by one fixed width. Save both columns as text, spelt alike."
        )
    (width,) = widths
    spelling = {id: id.zfill(width) if id.isdecimal() else id for id in plain}
    if plain is ids:
        return table.assign(item_id=table["item_id"].map(spelling)), dict(items)
    return table, {spelling[id]: attributes for id, attributes in items.items()}


def refuse_respelt(role: str, ids: Collection[str], stored: Collection[str]) -> None:
    """Stored ids cannot be respelt, and loading beside them would split every one in two."""
    if twins := _twins(ids, stored):
        new, old = next(iter(twins.items()))
        raise InputError(
            f"The file's {role} ids differ from the graph's in leading zeros ({new!r} and "
            f"{old!r}). Spell them as the graph does, or start again in a new home."
        )


def _twins(ids: Collection[str], others: Collection[str]) -> dict[str, str]:
    """Each id that `others` has only with other zeros, if that is the rule between them."""
    exact = set(others)
    by_number = {id.lstrip("0"): id for id in sorted(exact) if id.isdecimal()}
    missing = sorted(id for id in ids if id not in exact)
    twins = {id: by_number[id.lstrip("0")] for id in missing if id.lstrip("0") in by_number}
    matched = len(ids) - len(missing)
    return twins if len(twins) > 1 and matched < EXACT_SHARE * (matched + len(twins)) else {}
