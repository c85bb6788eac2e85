"""Orders, quantities and prices, and the kinds of event that follow from them."""

import re

import numpy as np
import pandas as pd

from graphrec.core import event_kinds as kinds
from graphrec.loaders.reading import roles
from graphrec.loaders.reading.amounts import amounts
from graphrec.loaders.reading.cells import (
    numbers,
    spellings,
    texts,
)
from graphrec.loaders.reading.choosing import Chooser, has_numbers
from graphrec.loaders.reading.platforms import letters
from graphrec.loaders.reading.table import Column

# Statuses, by their letters. WooCommerce's own names begin with `wc-`.
_CALLED_OFF = re.compile(
    r"(wc|order)?(cancell?ed(by.*)?|void(ed)?|(fully)?refunded|returned|expired|rejected|trash)"
)
_UNPAID = re.compile(
    r"(wc)?((payment)?(failed|declined)|pendingpayment|(checkout)?draft|abandoned)"
)
_NO = ("", "false", "f", "no", "n", "0", "0.0")
_ENOUGH_REPEATS = 10
_VIEWS = re.compile(r"view|click|visit")


def order_ids(chooser: Chooser) -> pd.Series[str] | None:
    if (column := chooser.use(roles.ORDER)) is None:
        return None
    values, rows = spellings(texts(column))
    orders = values.str.replace(r"^(\d+)\.0$", r"\1", regex=True).iloc[rows].reset_index(drop=True)
    if chooser.platform.has_continuation_rows:
        return orders.mask(orders == "").ffill().fillna("")
    return orders


def filled_within_orders[T: (str, float)](
    values: pd.Series[T], orders: pd.Series[str], absent: T
) -> pd.Series[T]:
    """Lines that lack a value take their order's first."""
    gaps = values.isin([absent]) & (orders != "")
    if not gaps.any():
        return values
    firsts = values.mask(gaps).groupby(orders).transform("first")
    return values.mask(gaps & firsts.notna(), firsts)


def with_amounts(chooser: Chooser, events: pd.DataFrame) -> pd.DataFrame:
    """With quantities and prices. A count is a quantity, and makes plays of rows of no kind."""
    quantity, price = chooser.use(roles.QUANTITY), chooser.use(roles.PRICE)
    events = events.assign(
        quantity=amounts(quantity) if quantity else np.nan,
        price=amounts(price) if price else np.nan,
    )
    if not price and not chooser.is_given(roles.PRICE) and (total := chooser.use(roles.LINE_TOTAL)):
        events["price"] = amounts(total) / events["quantity"].replace(0, np.nan)
    if not quantity and (count := _count_column(chooser, events["item_id"])):
        events["quantity"] = amounts(count)
        is_sale = chooser.table.used.keys() & {roles.ORDER.key, roles.PRICE.key}
        if not is_sale and roles.KIND.key not in chooser.table.used:
            count.refuse(
                events["quantity"] < 0,
                "is a negative count. If it is a rating, give --column rating=NAME.",
            )
            kind = kinds.VIEW if _VIEWS.search(count.name.lower()) else kinds.PLAY
            events["kind"] = events["kind"].mask(events["quantity"] == 0, kinds.IMPRESSION)
            events["kind"] = events["kind"].replace("", kind)
    return events


def _count_column(chooser: Chooser, item_ids: pd.Series[str]) -> Column | None:
    table = chooser.table
    column = table.find(roles.COUNT)
    if column and not chooser.is_given(roles.COUNT):
        if not has_numbers(column):
            return None
        if roles.name_key(column.name) == "weight" and _is_mass(column, item_ids):
            return None
    return table.use(roles.COUNT)


def _is_mass(weight: Column, item_ids: pd.Series[str]) -> bool:
    """Whether it is more likely that of a parcel, a body or the item than that of an event."""
    if weight.table.used.keys() & {roles.ORDER.key, roles.PRICE.key, roles.RATING.key}:
        return True
    by_item = _words(weight).groupby(item_ids).nunique()
    return len(item_ids) >= len(by_item) + _ENOUGH_REPEATS and by_item.max() == 1


def settled_kinds(chooser: Chooser, events: pd.DataFrame) -> pd.Series[str]:
    """The kinds, where a line that was returned, called off or never paid is no purchase."""
    given, quantities = events["kind"], events["quantity"]
    is_line = given.isin([kind for kind in given.unique() if kinds.is_purchase(kind)])
    unpaid = pd.Series(False, events.index)
    voided = (quantities == 0) | _refunded_whole(events)
    for role in (roles.STATUS, roles.PAYMENT_STATUS):
        if column := chooser.use(role):
            statuses = filled_within_orders(_words(column), events["order_id"], "")
            names = {status: letters(status) for status in statuses.unique()}
            voided |= statuses.isin([s for s, name in names.items() if _CALLED_OFF.fullmatch(name)])
            unpaid |= statuses.isin(
                [
                    status
                    for status, name in names.items()
                    if _UNPAID.fullmatch(name) or name.removeprefix("wc") in chooser.platform.unpaid
                ]
            )
    if column := chooser.use(roles.CANCELLED):
        voided |= ~filled_within_orders(_words(column), events["order_id"], "").isin(_NO)
    if column := chooser.use(roles.REFUNDED):
        voided |= np.abs(numbers(column)) >= quantities
    settled = given.mask(is_line & unpaid, kinds.UNPAID)
    settled = settled.mask(is_line & (quantities < 0) & ~unpaid, kinds.RETURN)
    return settled.mask(is_line & voided & ~(quantities < 0), kinds.VOIDED)


def _words(column: Column) -> pd.Series[str]:
    values, rows = spellings(texts(column))
    return values.str.lower().iloc[rows].reset_index(drop=True)


def _refunded_whole(events: pd.DataFrame) -> pd.Series[bool]:
    """Trackers refund or cancel a whole order by an event that names no item."""
    itemless = events[(events["item_id"] == "") & (events["order_id"] != "")]
    weights = kinds.kind_weights(itemless["kind"].unique(), {})
    refunds = itemless["kind"].isin([kind for kind, weight in weights.items() if weight < 0])
    return events["order_id"].isin(itemless.loc[refunds, "order_id"])
