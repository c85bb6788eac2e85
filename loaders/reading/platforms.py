"""The order and event exports of shop platforms and trackers, each described as data."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.roles import Role


@dataclass(frozen=True)
class Platform:
    """Names are separated by spaces, and those of nested values are paths.

    `signatures`: a table is the platform's if it has all the names of one.
    `columns`: for each role, groups of names. The first group that the table has any of serves,
    and each row takes the first of its columns that has a value. Other roles go by usual names.
    `attributes`: the columns that describe the item, by their usual names. None leaves it open.
    `lists`: the columns with a member for each item.
    `packed`: a pattern for the names of columns that hold such members as text.
    `absent`: a pattern for the texts that stand for no value.
    """

    name: str
    signatures: tuple[str, ...] = ()
    columns: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)
    attributes: Mapping[str, str] | None = None
    lists: tuple[str, ...] = ()
    packed: str = ""
    absent: str = ""
    no_id: str = ""  # the id that stands for no customer, or no product
    unpaid: tuple[str, ...] = ()  # statuses, beyond the usual ones
    rated_kinds: str = ""  # a pattern for the kinds of event whose value is a rating
    has_itemless_rows: bool = False
    has_continuation_rows: bool = False  # a row with no order belongs to the one above


NO_PLATFORM = Platform("")

_SHOPIFY = Platform(
    "Shopify orders",
    signatures=("lineitem_sku", "lineitem_name lineitem_quantity"),
    columns={
        roles.USER: ("email",),
        roles.ITEM: ("lineitem_sku lineitem_name",),
        roles.ORDER: ("name", "id"),
        roles.TIME: ("created_at", "paid_at"),
        roles.QUANTITY: ("lineitem_quantity",),
        roles.PRICE: ("lineitem_price",),
    },
    attributes={"item_name": "lineitem_name", "brand": "vendor"},
    has_continuation_rows=True,
)

# WooCommerce's API and its export plugins, with a row for each line or for each order.
_WOOCOMMERCE = Platform(
    "WooCommerce orders",
    signatures=(
        "order_number email_billing",
        "order_number order_status item_cost",
        "item_sku item_quantity billing_email",
        "item_sku item_quantity item_product_id",
        "line_item_1",
        "line_items billing_email",
        "line_items customer_id status",
    ),
    columns={
        roles.USER: (
            "customer_id",
            "customer_user_id",
            "customer_user",
            "billing_email email_billing customer_email",
        ),
        # `item_id` is the line's own number. Stock codes come first, as in the product export.
        roles.ITEM: (
            "line_items.sku line_items.variation_id line_items.product_id line_items.name",
            "item_sku sku variation_id item_product_id product_id item_name product_name name",
        ),
        roles.ORDER: ("order_id", "order_number", "id"),
        roles.TIME: ("order_date", "date", "date_created_gmt", "date_created"),
        roles.QUANTITY: ("line_items.quantity", "item_quantity", "quantity_refund", "quantity"),
        roles.PRICE: ("line_items.price", "item_price", "item_cost"),
        roles.LINE_TOTAL: ("line_items.total", "item_total"),
        roles.REFUNDED: ("line_items.refunded_qty", "item_refunded_qty"),
    },
    attributes={"item_name": "line_items.name item_name product_name name"},
    lists=("line_items",),
    packed=r"lineitem(s|\d+)",
    no_id="0",
    unpaid=("pending",),
    has_itemless_rows=True,
    has_continuation_rows=True,
)

_WOOCOMMERCE_REPORT = Platform(
    "WooCommerce Analytics orders",
    signatures=("order customer products items_sold",),
    columns={
        roles.USER: ("customer",),
        roles.ITEM: ("line_items.name",),
        roles.ORDER: ("order",),
        roles.QUANTITY: ("line_items.quantity",),
    },
    attributes={"item_name": "line_items.name"},
    lists=("line_items",),
    packed="products",
    unpaid=("pending",),
    has_itemless_rows=True,
)

_GA4 = Platform(
    "GA4 events",
    signatures=("event_name event_timestamp", "event_name user_pseudo_id"),
    columns={
        roles.USER: ("user_id user_pseudo_id",),
        roles.ITEM: ("items.item_id items.item_name", "item_id item_name"),
        roles.TIME: ("event_timestamp",),
        roles.KIND: ("event_name",),
        roles.ORDER: ("ecommerce.transaction_id", "transaction_id"),
        roles.QUANTITY: ("items.quantity",),
        roles.PRICE: ("items.price",),
    },
    attributes={
        "item_name": "items.item_name item_name",
        "brand": "items.item_brand item_brand",
        "category": "items.item_category item_category",
    },
    lists=("items",),
    absent=r"\(not set\)",
    has_itemless_rows=True,
)


def _segment(*names: str) -> tuple[str]:
    """In a list of products or on the event itself, as tracked or as a warehouse's table."""
    places = ("properties.products.", "products.", "properties.", "")
    return (" ".join(place + name for place in places for name in names),)


_SEGMENT = Platform(
    "Segment events",
    signatures=("event anonymous_id", "event message_id", "event user_id properties"),
    columns={
        roles.USER: ("user_id anonymous_id",),
        roles.ITEM: _segment("product_id", "sku"),
        roles.TIME: ("timestamp original_timestamp sent_at received_at",),
        roles.KIND: ("event",),
        roles.EVENT: ("message_id",),
        roles.ORDER: ("properties.order_id",),
        roles.QUANTITY: _segment("quantity"),
        roles.PRICE: _segment("price"),
        roles.RATING: ("properties.rating",),
        roles.REVIEW: ("properties.review_body",),
    },
    attributes={
        "item_name": _segment("name")[0],
        "brand": _segment("brand")[0],
        "category": _segment("category")[0],
    },
    lists=("properties.products", "products"),
    has_itemless_rows=True,
)

# Its other columns have the usual names. What an event's value means is up to the shop.
_PERSONALIZE = Platform(
    "Amazon Personalize interactions",
    signatures=("user_id item_id timestamp event_type event_value",),
    columns={roles.RATING: (*roles.RATING.groups, "event_value")},
    rated_kinds="rate|rating|review",
)

PLATFORMS = (_SHOPIFY, _WOOCOMMERCE, _WOOCOMMERCE_REPORT, _GA4, _SEGMENT, _PERSONALIZE)


def letters(name: str) -> str:
    """Notes in brackets count here, as they tell `Quantity (- Refund)` from `Quantity`."""
    return re.sub(r"[\W_]", "", name).casefold()


def find_platform(header: Iterable[str]) -> Platform:
    found = set(map(letters, header))
    for platform in PLATFORMS:
        if any(found.issuperset(map(letters, names.split())) for names in platform.signatures):
            return platform
    return NO_PLATFORM


def positions_of(groups: Iterable[str], header: Sequence[str]) -> list[int]:
    """Of the columns of the first group that the header has any of, in the group's order."""
    keys = list(map(letters, header))
    for group in groups:
        if found := [keys.index(key) for key in map(letters, group.split()) if key in keys]:
            return found
    return []


def telling_names(role: Role) -> tuple[str, ...]:
    """The names by which a platform's header shows that it has the role, in a cell or within it."""
    groups = [group for platform in PLATFORMS for group in platform.columns.get(role, ())]
    names = " ".join(groups).split()
    if role == roles.ITEM:
        names += ["line_item_1", *(path for platform in PLATFORMS for path in platform.lists)]
    return tuple(dict.fromkeys(names))
