"""A list's id. It tells all that a report needs of the list, so no list has to be stored.

It is `gr`, and then in hexadecimal: the key of the variant, a short hash of the shopper, and a
random number.
"""

import re
from secrets import token_hex

PATTERN = "gr[0-9a-f]{28}"
_ID = re.compile(PATTERN)
VARIANT_BYTES, SHOPPER_BYTES = 6, 4
# Lists are counted by group of shoppers, which gives intervals and tells of no one.
GROUPS = 128


def make_list_id(variant: int, shopper: int) -> str:
    return f"gr{variant:012x}{shopper:08x}{token_hex(4)}"


def variant_and_shopper(list_id: str) -> tuple[int, int]:
    return int(list_id[2:14], 16), int(list_id[14:22], 16)


def as_list_id(given: object) -> str:
    """Empty for anything else, since no event is refused for the list that it names."""
    text = given.strip().lower() if isinstance(given, str) else ""
    return text if _ID.fullmatch(text) else ""
