"""What a column can be for, and the names that it usually goes by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property


def name_key(name: str) -> str:
    """A column's name without case, punctuation, or a note as in `Rating (1-5)` or `id:token`."""
    return re.sub(r"(?<=\w)\s*\(.*\)|:(token|float)(_seq)?$|[\W_]", "", name).casefold()


def name_words(name: str) -> str:
    """`productTitle` and `Product_title` as `product title`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


@dataclass(frozen=True)
class Role:
    """A purpose for a column. A name in an earlier group wins; two in one group are a conflict."""

    key: str
    meaning: str
    groups: tuple[str, ...]  # each holds names separated by spaces
    kin: str = ""  # a role whose named column serves this one too, if the table has it

    @property
    def nameable(self) -> bool:
        return self.key in NAMEABLE

    @cached_property
    def names(self) -> list[str]:
        return " ".join(self.groups).split()

    @cached_property
    def _group_of(self) -> dict[str, int]:
        return {
            name_key(name): group
            for group, names in enumerate(self.groups)
            for name in names.split()
        }

    def candidates(self, columns: Sequence[str]) -> list[int]:
        """The positions of the columns with the best claim to this role."""
        groups = [self._group_of.get(name_key(column)) for column in columns]
        best = min((group for group in groups if group is not None), default=-1)
        return [position for position, group in enumerate(groups) if group == best]


USER = Role(
    "user",
    "user id",
    (
        "user_id",
        "customer_id client_id member_id reviewer_id",
        "visitor_id uid",
        "user customer",
    ),
)
ITEM = Role(
    "item",
    "item id",
    (
        "item_id",
        "product_id article_id movie_id book_id parent_asin",
        "asin sku isbn iid",
        "item product article movie",
    ),
)
# A bare `id` is the item only in a catalogue, where `product` beside it is more likely a name.
CATALOGUE_ITEM = Role(
    "catalogue_item",
    ITEM.meaning,
    (*ITEM.groups[:-1], "id", ITEM.groups[-1], "variant_sku", "handle url_handle"),
    ITEM.key,
)
LIST_USER, LIST_ITEM = (replace(own, key=f"list_{own.key}", kin=own.key) for own in (USER, ITEM))
TITLE = Role(
    "title",
    "title",
    ("title", "product_title item_title movie_title", "product_name prod_name item_name", "name"),
)
# The columns that tell of stock by their usual names are in core/availability.py.
AVAILABLE = Role("available", "availability", ("available",))
RATING = Role("rating", "rating", ("rating", "ratings stars star_rating overall", "score"))
TIME = Role(
    "time",
    "time",
    (
        "at",
        "timestamp unix_review_time",
        "datetime event_time created_at ts",
        "date t_dat review_date order_date purchase_date event_date transaction_date",
        "time review_time",
    ),
)
CLOCK = Role("clock", "time of day", ("time",))
KIND = Role(
    "kind",
    "kind of event",
    ("kind", "event_type interaction_type behavior_type", "event action", "type"),
)
# Order and transaction numbers are left out: all the lines of a basket share one.
EVENT = Role("event_id", "event id", ("event_id", "interaction_id review_id"))
ORDER = Role("order", "order", ("order_id",))
QUANTITY = Role("quantity", "quantity", ("quantity",))
PRICE = Role("price", "price", ("price",))
LIKED = Role("liked", "verdict", ("liked", "like is_liked feedback verdict"))
REVIEW = Role("review", "review", ("review", "review_text review_body", "text comment"))
RANK = Role("rank", "rank", ("rank", "position"))
SCORE = Role("score", "score", ("score", "prediction", "rating"))
GROUP = Role(
    "group",
    "product group",
    (
        "item_group_id product_group_id group_id",
        "style_id style_code parent_id parent_sku product_code",
        "product_group item_group",
    ),
)
TRUSTER = Role(
    "truster",
    "trusting user",
    (
        "truster truster_id trustor trustor_id follower follower_id source source_id from",
        *USER.groups,
    ),
)
TRUSTED = Role(
    "trusted",
    "trusted user",
    (
        "trusted_id trusted trustee trustee_id followee followee_id followed_id follows "
        "target target_id to",
        "friend_id friend",
    ),
)
WEIGHT = Role("weight", "weight", ("weight", "trust trust_value value"))

# The roles whose column the user may name.
NAMEABLE = tuple(
    role.key
    for role in (
        USER,
        ITEM,
        RATING,
        TIME,
        KIND,
        EVENT,
        REVIEW,
        ORDER,
        QUANTITY,
        PRICE,
        TITLE,
        AVAILABLE,
        LIKED,
        TRUSTER,
        TRUSTED,
        WEIGHT,
        CATALOGUE_ITEM,
        LIST_USER,
        LIST_ITEM,
    )
)
