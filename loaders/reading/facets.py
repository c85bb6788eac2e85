"""Choose the catalogue columns that say what kind of thing an item is."""

import re
from collections import Counter
from collections.abc import Mapping

from graphrec.core.availability import purpose_of
from graphrec.core.concept_names import PATH_MARK
from graphrec.loaders.reading.catalogue import Attributes
from graphrec.loaders.reading.separators import find_marks, split_cell

# These match whole words of a column's name.
_NEVER = re.compile(
    r"\b(title|desc|description|summary|notes?|comments?|features|details"
    r"|price|cost|currency|date|created|updated|available|availability|stock|status"
    r"|url|link|images?|videos?|photo|thumbnail|address|email"
    r"|also|related|similar|bought|viewed|views|clicks|sold|sales|popularity|bestseller"
    r"|rank|ratings?|reviews?|stars|score)\b"
    r"|\b(id|no|(?<!category )code|sku|asin)$|^(also|sales|image)[a-z]"
)
# How a shop taxes, ships, advertises and shows an item.
_SETTING = re.compile(
    r"\b(tax|taxable|vat|(weight|measure|dimension) units?|inventory|fulfill?ment|shipping|ships"
    r"|handling|seo|adwords|ads|ad group|custom (label|product)|destination|identifier exists"
    r"|size system|sold individually|purchase note|button text|download \d+|is featured|gift card"
    r"|upsells|cross sells|grouped products|(option|attribute) ?\d+ \w+|barcodes?|gtin|mpn)\b"
    r"|metafields|^(meta|included) |^(handle|parent|adult|pause|position)$"
)
# What WooCommerce and Magento call a product's type is how it is set up.
_SETUP = re.compile(
    r"(simple|variable|variation|configurable|grouped|external|bundle|virtual|downloadable"
    r"|subscription)\b.*"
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


def is_setting(name: str, items: Mapping[str, Attributes]) -> bool:
    """Whether a column is about the shop's handling of an item, and not about the item."""
    if purpose_of(name) or _SETTING.search(_words(name)):
        return True
    if not name.endswith("type"):
        return False
    values = {str(value) for item in items.values() if (value := item.get(name))}
    return all(map(_SETUP.fullmatch, values)) and not values.isdisjoint({"simple", "variation"})


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.lower()).strip()


def _is_facet(name: str, items: Mapping[str, Attributes]) -> bool:
    words = _words(name)
    if _NEVER.search(words) or is_setting(name, items):
        return False
    cells = [cell for attributes in items.values() if (cell := attributes.get(name))]
    list_mark, path_mark = find_marks(name, cells)
    if words.endswith("code") and not path_mark:
        return False
    counts = Counter(value for cell in cells for value in split_cell(cell, list_mark, path_mark))
    total = counts.total()
    # Values that are the ids of other items are links, which come from behaviour.
    misfits = sum(n for value, n in counts.items() if value in items or not _names_a_kind(value))
    if 2 * misfits >= total:
        return False
    if _USUAL.search(words) and (path_mark or total < _ENOUGH_TO_REPEAT):
        return True
    return len(counts) <= _NEAR_UNIQUE * total


def _names_a_kind(value: str) -> bool:
    value = value.rpartition(PATH_MARK)[2]
    short = len(value) <= _LONGEST_NAME and value.count(" ") < _MOST_WORDS
    return short and not _NO_KIND.fullmatch(value)
