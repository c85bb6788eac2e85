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
    hints: tuple[str, ...] = ()  # names that show a header to have the role, but choose no column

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
        if self.hints and set(groups) == {None}:
            hints = set(map(name_key, self.hints))
            return [n for n, column in enumerate(columns) if name_key(column) in hints][:1]
        best = min((group for group in groups if group is not None), default=-1)
        return [position for position, group in enumerate(groups) if group == best]


def _in_order(names: str) -> tuple[str, ...]:
    """A group for each name, so that no two conflict."""
    return tuple(names.split())


USER = Role(
    "user",
    "user id",
    (
        "user_id",
        "customer_id client_id member_id reviewer_id",
        "visitor_id uid",
        "user customer",
        *_in_order("customer_no customer_number buyer_id shopper_id user_pseudo_id anonymous_id"),
        *_in_order("customer_email user_email email"),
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
        *_in_order("stock_code item_code item_sku product_sku"),
    ),
)
# A bare `id` is the item only in a catalogue, where `product` beside it is more likely a name.
CATALOGUE_ITEM = Role(
    "catalogue_item",
    ITEM.meaning,
    (*ITEM.groups[:3], "id", *ITEM.groups[3:], "variant_sku", "handle url_handle"),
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
TIME_NAMES_OF_0_3 = (
    "at",
    "timestamp unix_review_time",
    "datetime event_time created_at ts",
    "date t_dat review_date order_date purchase_date event_date transaction_date",
    "time review_time",
)
TIME = Role(
    "time",
    "time",
    (
        *TIME_NAMES_OF_0_3,
        *_in_order("event_timestamp invoice_date order_purchase_timestamp ordered_at purchased_at"),
    ),
)
CLOCK = Role("clock", "time of day", ("time",))
KIND_NAMES_OF_0_3 = ("kind", "event_type interaction_type behavior_type", "event action", "type")
KIND = Role("kind", "kind of event", (*KIND_NAMES_OF_0_3, "event_name"))
# Order and transaction numbers are left out: all the lines of a basket share one.
EVENT = Role("event_id", "event id", ("event_id", "interaction_id review_id"))
LIST = Role("list_id", "id of a list", ("list_id",))
ORDER = Role(
    "order",
    "order",
    _in_order(
        "order_id order_number order_no invoice_id invoice_no invoice_number invoice "
        "transaction_id receipt_id basket_id order"
    ),
)
QUANTITY = Role(
    "quantity",
    "quantity",
    _in_order("quantity qty item_quantity product_quantity quantity_ordered qty_ordered units"),
)
PRICE = Role("price", "price", _in_order("unit_price price item_price product_price sale_price"))
COUNT = Role(
    "count",
    "count",
    _in_order(
        "count plays play_count listens listen_count times_played playtime views view_count "
        "clicks click_count visits visit_count event_count interaction_count frequency cnt weight"
    ),
)
STATUS = Role("status", "order status", _in_order("order_status status"))
PAYMENT_STATUS = Role("payment", "payment status", _in_order("financial_status payment_status"))
CANCELLED = Role(
    "cancelled",
    "sign of cancellation",
    _in_order(
        "cancelled_at canceled_at is_cancelled is_canceled cancelled canceled is_returned returned"
    ),
)
# These have no usual names.
LINE_TOTAL = Role("total", "total of a line", ())
REFUNDED = Role("refunded", "refunded quantity", ())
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
        LIST,
        REVIEW,
        ORDER,
        QUANTITY,
        PRICE,
        LINE_TOTAL,
        COUNT,
        STATUS,
        PAYMENT_STATUS,
        CANCELLED,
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
