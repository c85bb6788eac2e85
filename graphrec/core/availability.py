"""What a catalogue's columns say of whether an item may be offered.

Stock and publication are kept apart, so that news of one never overrules the other.
"""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from graphrec.core.attribute_types import Value, as_text

# Why a catalogue withholds an item.
SOLD_OUT, UNPUBLISHED = "sold out", "unpublished"
# The column in which a platform's export marks a product that is sold only as its variants.
PARENT_COLUMN = "stands_for_variants"

# Names and values are matched in lower case, without spaces or punctuation.
_COLUMNS = {
    "in stock": r"available(forsale)?|availability(status)?|instock"
    r"|(stock|inventory)(status|state)",
    "sold out": r"soldout|outofstock|unavailable",
    "count": r"(total|available|current)?(stock|inventory|qty|quantity|units(?=instock|available))"
    r"(qty|quantity|level|count)?(available|instock|onhand)?|onhand",
    "policy": r"inventorypolicy|continuesellingwhenoutofstock|(allow)?backorders?(allowed)?",
    "tracker": r"inventory(tracker|management)|track(inventory|quantity)|managestock",
    "published": r"published(ononlinestore)?|active|enabled|visible"
    r"|(catalog(ue)?)?visibility(incatalog(ue)?)?",
    "hidden": r"draft|archived|discontinued|deleted|hidden|disabled|inactive|standsforvariants",
    "status": r"(post|publication|publish|listing)?status",
}
_YES = re.compile(r"true|t|yes|y|continue|notify")
_NO = re.compile(r"false|f|no|n|deny")
_NONE_LEFT = re.compile(r"outofstock|soldout|unavailable|(not|no|nolonger)(available|(in)?stock)")
# A pre-order or a back order can be bought.
_SOME_LEFT = re.compile(r"instock|available|(pre|back|madeto)order|presale|limited|lowstock|online")
_PUBLIC = re.compile(r"active|enabled|live|publish(ed)?|public|visible")
_NOT_PUBLIC = re.compile(
    r"draft|archived?|inactive|disabled|deleted|discontinued|retired|private|pending|trash|hidden"
    r"|future|unlisted|delisted|unpublished|not(published|active|visible(individually)?)"
)
_NUMBER = re.compile(r"-?\d[\d,]*(\.\d+)?")


@lru_cache(4096)
def purpose_of(column: str) -> str | None:
    """What a column of this name tells of, if it is one of stock or publication."""
    key = re.sub(r"^(variant|product|item)?(is)?", "", _key(re.sub(r"\(.*\)", "", column)))
    return next((purpose for purpose, names in _COLUMNS.items() if re.fullmatch(names, key)), None)


def is_available(value: Value) -> bool | None:
    """What a cell says, or None if that is unclear. Empty means yes."""
    return True if value is None else _verdict(_text(value))


def withheld_after(
    reasons: Collection[str], earlier: Mapping[str, Value], said: Mapping[str, Value]
) -> tuple[str, ...]:
    """The reasons to withhold an item that had these, once an update has `said` its part."""
    if not any(map(purpose_of, said)):
        return tuple(sorted(reasons))
    after = set(reasons)
    for reason, verdict in (
        (SOLD_OUT, in_stock(earlier, said)),
        (UNPUBLISHED, _is_published(earlier, said)),
    ):
        if verdict is not None:
            after = after - {reason} if verdict else after | {reason}
    return tuple(sorted(after))


def in_stock(earlier: Mapping[str, Value], said: Mapping[str, Value]) -> bool | None:
    """None if the update does not tell. `available` beats other words, and words beat counts."""
    if said.get("available") is not None:
        return is_available(said["available"])
    words = [is_available(cell) for cell in _filled(said, "in stock")]
    words += [not is_available(cell) for cell in _filled(said, "sold out")]
    words += [_stock_verdict(_key(_text(cell))) for cell in _filled(said, "status")]
    if clear := [word for word in words if word is not None]:
        return all(clear)
    purposes = set(map(purpose_of, said))
    counts = _filled(said if "count" in purposes else earlier, "count")
    clear = [count for count in map(is_available, counts) if count is not None]
    if clear and purposes & {"count", "policy", "tracker"}:
        return any(clear) or _sells_without_stock({**earlier, **said})
    cells = [said[name] for name in said if purpose_of(name) in ("in stock", "sold out", "count")]
    if cells and all(cell is None for cell in cells):
        return True
    was_sold_out = any(_NONE_LEFT.search(_key(_text(cell))) for cell in _filled(earlier, "status"))
    return True if was_sold_out and "status" in purposes else None


def _sells_without_stock(item: Mapping[str, Value]) -> bool:
    trackers = [cell for name, cell in item.items() if purpose_of(name) == "tracker"]
    if any(cell is None or is_available(cell) is False for cell in trackers):
        return True
    return any(map(is_available, _filled(item, "policy")))


def _is_published(earlier: Mapping[str, Value], said: Mapping[str, Value]) -> bool | None:
    if not any(purpose_of(name) in ("published", "hidden", "status") for name in said):
        return None
    item = {**earlier, **said}
    shown = _filled(item, "published")
    shown += [cell for cell in _filled(item, "status") if not _NONE_LEFT.search(_key(_text(cell)))]
    return False not in map(is_available, shown) and not any(
        map(is_available, _filled(item, "hidden"))
    )


def _filled(item: Mapping[str, Value], purpose: str) -> list[Value]:
    return [cell for name, cell in item.items() if cell is not None and purpose_of(name) == purpose]


@lru_cache(4096)
def _verdict(text: str) -> bool | None:
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "")) > 0
    word = _key(text.rpartition("schema.org/")[2])
    if _NO.fullmatch(word) or _NOT_PUBLIC.fullmatch(word):
        return False
    return True if _YES.fullmatch(word) or _PUBLIC.fullmatch(word) else _stock_verdict(word)


def _stock_verdict(word: str) -> bool | None:
    if _NONE_LEFT.search(word):
        return False
    return True if _SOME_LEFT.search(word) else None


def _text(value: Value) -> str:
    return str(as_text(value))


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
