"""Choose the catalogue columns that say what kind of thing an item is."""

import re
from collections import Counter
from collections.abc import Mapping

from graphrec.loaders.reading.catalogue import Attributes

# These match whole words of a column's name.
_NEVER = re.compile(
    r"\b(title|desc|description|summary|notes?|comments?|features|details"
    r"|price|cost|currency|date|created|updated|available|availability|stock|status"
    r"|url|link|images?|videos?|photo|thumbnail|address|email"
    r"|also|related|similar|bought|viewed|views|clicks|sold|sales|popularity|bestseller"
    r"|rank|ratings?|reviews?|stars|score)\b"
    r"|\b(id|no|code|sku|asin)$|^(also|sales|image)[a-z]"
)
_USUAL = re.compile(
    r"\b(brand|(sub)?categor(y|ie)|genre|colou?r|type|material|fabric|pattern|style|tag|department"
    r"|gender|audience|occasion|season|author|artist|director|manufacturer)s?\b"
)
# A number, price or date; an address; markup.
_NO_KIND = re.compile(
    r"[\W\d]*\d[\W\d]*(eur|usd|gbp|kr)?|\d{4}-\d\d-\d\d.*"
    r"|(\w+://|www\.|<\w).*|\S+@\S+\.\w+|\S+\.(jpe?g|png|gif|webp|html?)",
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_NAME = 60  # characters
_MOST_WORDS = 8
# Below this many values, a column of brands may well have no repeats.
_ENOUGH_TO_REPEAT = 50
_NEAR_UNIQUE = 0.8


def facet_columns(items: Mapping[str, Attributes]) -> list[str]:
    """The columns whose values group items, such as brand or colour, in the catalogue's order."""
    names = dict.fromkeys(name for attributes in items.values() for name in attributes)
    return [name for name in names if _is_facet(name, items)]


def _is_facet(name: str, items: Mapping[str, Attributes]) -> bool:
    words = re.sub(r"[\W_]+", " ", name.lower()).strip()
    if _NEVER.search(words):
        return False
    counts = _value_counts(name, items)
    total = counts.total()
    # Values that are the ids of other items are links, which come from behaviour.
    misfits = sum(n for value, n in counts.items() if value in items or not _names_a_kind(value))
    if 2 * misfits >= total:
        return False
    if _USUAL.search(words) and total < _ENOUGH_TO_REPEAT:
        return True
    return len(counts) <= _NEAR_UNIQUE * total


def _value_counts(name: str, items: Mapping[str, Attributes]) -> Counter[str]:
    values: list[str] = []
    for attributes in items.values():
        if isinstance(value := attributes.get(name), list):
            values.extend(value)
        elif value:
            values.append(value)
    return Counter(values)


def _names_a_kind(value: str) -> bool:
    short = len(value) <= _LONGEST_NAME and value.count(" ") < _MOST_WORDS
    return short and not _NO_KIND.fullmatch(value)
