"""Tables of interactions: who had which item, when, and in what way."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphrec.loaders.reading import orders, roles
from graphrec.loaders.reading.carried import carried_attributes
from graphrec.loaders.reading.catalogue import Attributes
from graphrec.loaders.reading.cells import Floats, numbers, texts
from graphrec.loaders.reading.choosing import Chooser
from graphrec.loaders.reading.customers import GUEST, customers, whole_ids
from graphrec.loaders.reading.former import with_former_readings
from graphrec.loaders.reading.line_items import one_row_per_item
from graphrec.loaders.reading.list_ids import list_ids
from graphrec.loaders.reading.options import Destination, KnownRatings, Reading
from graphrec.loaders.reading.platforms import NO_PLATFORM, find_platform, telling_names
from graphrec.loaders.reading.ratings import refuse_off_scale, unrated_markers
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.times import past_times, times, with_clock
from graphrec.loaders.reading.wording import listed

_REQUIRED = roles.USER, roles.ITEM
_OPTIONAL = (
    *(roles.RATING, roles.TIME, roles.KIND, roles.EVENT, roles.REVIEW, roles.LIST),
    *(roles.ORDER, roles.QUANTITY, roles.PRICE, roles.COUNT, roles.STATUS, roles.CANCELLED),
)
# A header is checked before it is known to be a platform's.
_IN_ANY_HEADER = [replace(role, hints=telling_names(role)) for role in _REQUIRED]


def read_interactions(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, rating, at, kind, event_id, review, order_id,
    quantity, price, list_id`.

    `at` is in epoch milliseconds. An absent number is NaN, and absent text is empty, as is the
    user of a guest's row.
    """
    reader = _Reader(source, reading, None)
    events = reader.events()
    reader.report([])
    return events


def read_interactions_with_items(
    source: Source, reading: Reading | None = None, destination: Destination | None = None
) -> tuple[pd.DataFrame, dict[str, Attributes]]:
    """The interactions, and the attributes of items that the table's other columns hold.

    With a `destination`, times in the future and ratings off its scale are faults.
    """
    reader = _Reader(source, reading, destination)
    events = reader.events()
    items, columns = reader.attributes(events)
    reader.report(columns)
    return events, items


class _Reader:
    def __init__(self, source: Source, reading: Reading | None, destination: Destination | None):
        self._platform = NO_PLATFORM
        self._table = open_table(source, reading, _IN_ANY_HEADER, _OPTIONAL, self._reshaped)
        self._chooser = Chooser(self._table, self._platform)
        self._destination = destination
        self._notes: list[str] = []

    def _reshaped(self, table: Table) -> Table:
        platform = self._platform = find_platform(table.frame.columns)
        if platform is NO_PLATFORM:
            return table
        named = replace(table.format, name=f"{platform.name} ({table.format.name})")
        return one_row_per_item(replace(table, format=named), platform)

    def events(self) -> pd.DataFrame:
        table, chooser = self._table, self._chooser
        user, item = map(self._required, _REQUIRED)
        order_ids = orders.order_ids(chooser)
        has_orders = order_ids is not None and bool((order_ids != "").any())
        events = pd.DataFrame(
            {
                "user_id": customers(
                    user, has_orders, self._platform.no_id, self._destination
                ).array,
                "item_id": self._item_ids(item).array,
                "rating": np.nan,
                "at": self._times(),
                "kind": "",
                "event_id": self._texts(chooser.use(roles.EVENT)),
                "review": self._texts(chooser.use(roles.REVIEW)).str.replace("\r\n", "\n"),
                "order_id": "" if order_ids is None else order_ids,
            }
        )
        for role in (roles.STATUS, roles.PAYMENT_STATUS):
            chooser.use(role)  # first, as `paid` and `refunded` look like kinds of event
        events["kind"] = self._texts(chooser.use_or_recognise(roles.KIND)).str.lower()
        rating = chooser.use_or_recognise(roles.RATING)
        events = orders.with_amounts(chooser, events)
        lists = chooser.use(roles.LIST)
        events["list_id"] = list_ids(lists, self._notes) if lists else ""
        if self._destination and self._destination.predates_orders():
            events = with_former_readings(table, user, events)
        if has_orders:
            for name, absent in (("user_id", GUEST), ("at", np.nan)):
                events[name] = orders.filled_within_orders(events[name], events["order_id"], absent)
        if rating:
            events = self._with_ratings(rating, events)
        events["kind"] = orders.settled_kinds(chooser, events)
        self._leave_out_itemless(events)
        self._check_guests(user, events, has_orders)
        return table.kept(events)

    def attributes(self, events: pd.DataFrame) -> tuple[dict[str, Attributes], list[str]]:
        """A platform says which columns describe items, so none about a customer is taken."""
        table, pairs = self._table, events[["user_id", "item_id"]]
        if self._platform.attributes is None or self._chooser.is_given(roles.TITLE):
            return carried_attributes(table, pairs)
        found = {
            name: columns
            for name, names in self._platform.attributes.items()
            if (columns := self._chooser.columns([names]))
        }
        cells = {name: self._chooser.joined(columns).cells.array for name, columns in found.items()}
        own = pd.DataFrame(cells, table.frame.index)[table.good]
        items, _ = carried_attributes(replace(table, frame=own, used={}), pairs)
        return items, [column.name for columns in found.values() for column in columns]

    def report(self, attributes: list[str]) -> None:
        self._table.report([*attributes, *self._chooser.fallbacks])
        self._table.request.reading.findings[-1].notes.extend(self._notes)

    def _required(self, role: roles.Role) -> Column:
        if (column := self._chooser.use(role)) is None:
            # The header passed on a name that counts only in a platform's export.
            request = replace(self._table.request, required=_REQUIRED)
            request.check_header(list(self._table.frame.columns))
        assert column
        return column

    def _texts(self, column: Column | None) -> pd.Series[str]:
        if column is None:
            return pd.Series("", pd.RangeIndex(len(self._table.frame)), dtype="str")
        return texts(column).reset_index(drop=True)

    def _item_ids(self, column: Column) -> pd.Series[str]:
        if not self._platform.has_itemless_rows:
            return whole_ids(column)
        values = texts(column)
        blank = (values == "").to_numpy()
        # Blanks pass the checks as an id that does not sway how the others are read.
        return whole_ids(replace(column, cells=values.mask(blank, "0.0"))).mask(blank, "")

    def _times(self) -> Floats | float:
        if (column := self._chooser.use_or_recognise(roles.TIME)) is None:
            return np.nan
        return (past_times if self._destination else times)(with_clock(column))

    def _with_ratings(self, column: Column, events: pd.DataFrame) -> pd.DataFrame:
        ratings = numbers(column).copy()
        is_named = self._chooser.is_given(roles.RATING) or roles.RATING.candidates([column.name])
        if self._platform.rated_kinds and not is_named:
            ratings[~events["kind"].str.contains(self._platform.rated_kinds)] = np.nan
        if np.isnan(ratings).all():
            return events
        known = self._destination.known_ratings() if self._destination else KnownRatings()
        markers = unrated_markers(ratings, known)
        unrated = np.isin(ratings, markers)
        if markers:
            self._notes.append(
                f"Rows where {' or '.join(f'{marker:g}' for marker in markers)} means 'not rated': "
                f"{np.count_nonzero(unrated):,} (if it is a rating, set rating_scale)"
            )
            if "former_at" in events:
                events = events.assign(former_rating=np.where(unrated, ratings, np.nan))
            ratings[unrated] = np.nan
        if self._destination:
            refuse_off_scale(column, ratings, events["user_id"], known)
        return events.assign(rating=ratings)

    def _leave_out_itemless(self, events: pd.DataFrame) -> None:
        itemless = (events["item_id"] == "").to_numpy() & self._table.good
        if itemless.any():
            self._table.good[itemless] = False
            self._notes.append(
                f"Rows left out, as they name no item: {np.count_nonzero(itemless):,}"
            )

    def _check_guests(self, column: Column, events: pd.DataFrame, has_orders: bool) -> None:
        guests = (events["user_id"] == GUEST).to_numpy() & self._table.good
        if not guests.any():
            return
        written = texts(column)[guests].unique().tolist()
        if not has_orders and written == [GUEST] and (guests == self._table.good).all():
            column.refuse(guests, "is empty. Fill in the id, or give a guest's order.")
        self._notes.append(
            f"Guests' rows, kept as anonymous baskets: {np.count_nonzero(guests):,} "
            f"({column.name} {listed(written)})"
        )
