"""Ids that two sources spell apart: in leading zeros, which number columns drop, or in case."""

import heapq
from collections.abc import Callable, Collection, Mapping

from graphrec.errors import InputError
from graphrec.loaders.reading import Attributes

# Sources are taken to spell ids differently when fewer than this share of matches are exact.
EXACT_SHARE = 0.5
# With this many ids on each side, less overlap than this is taken for a mistake.
ENOUGH_IDS, LEAST_OVERLAP = 10, 0.02


def align(
    ids: list[str], items: Mapping[str, Attributes]
) -> tuple[dict[str, str], dict[str, Attributes]]:
    """The interactions' item ids as they are to be spelt, if differently, and the catalogue.

    The side that lost its zeros takes the other's spelling. In case, the catalogue's stands.
    """
    if twins := _twins(ids, items, str.casefold):
        if any(len({id.casefold() for id in side}) < len(side) for side in (ids, items)):
            ours, theirs = next(iter(twins.items()))
            raise InputError(
                f"Item ids differ in case ({ours!r} in the interactions, {theirs!r} in the "
                "catalogue), and some ids of one file differ in nothing else. Spell them alike."
            )
        return {id: twins.get(id, id) for id in ids}, dict(items)
    if not (twins := _twins(ids, items, _without_zeros)):
        return {}, dict(items)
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
        return spelling, dict(items)
    return {}, {spelling[id]: attributes for id, attributes in items.items()}


def refuse_respelt(role: str, ids: Collection[str], stored: Collection[str]) -> None:
    """Stored ids cannot be respelt, and loading beside them would split every one in two."""
    if twins := _twins(ids, stored, _without_zeros):
        new, old = next(iter(twins.items()))
        raise InputError(
            f"The file's {role} ids differ from the graph's in leading zeros ({new!r} and "
            f"{old!r}). Spell them as the graph does, or start again in a new home."
        )


def refuse_strangers(bought: Collection[str], listed: Collection[str], known: int) -> None:
    """A catalogue that describes next to nothing that was bought would be of no use.

    `known` counts the ids of both that the graph has, which shows that they are not meant to match.
    """
    fewer = min(len(bought), len(listed))
    common = sum(id in listed for id in bought)
    if fewer >= ENOUGH_IDS and common + known < LEAST_OVERLAP * fewer:
        ours, theirs = (", ".join(map(repr, heapq.nsmallest(2, ids))) for ids in (bought, listed))
        raise InputError(
            f"Only {common:,} of the interactions' {len(bought):,} items are in the catalogue: "
            f"their ids look like {ours}, and its ids like {theirs}. Name the right columns with "
            "--column item=NAME and --column catalogue_item=NAME. If the files have truly "
            "nothing in common, load them one by one."
        )


def _without_zeros(id: str) -> str:
    return id.lstrip("0") if id.isdecimal() else id


def _twins(
    ids: Collection[str], others: Collection[str], plain: Callable[[str], str]
) -> dict[str, str]:
    """Each id that `others` has only in another spelling, if that is the rule between them."""
    exact = set(others)
    missing = sorted(id for id in ids if id not in exact)
    spellings = {plain(id): id for id in sorted(exact)} if missing else {}
    twins = {id: spellings[plain(id)] for id in missing if plain(id) in spellings}
    matched = len(ids) - len(missing)
    return twins if len(twins) > 1 and matched < EXACT_SHARE * (matched + len(twins)) else {}
