"""Events that skip the reader of tables must come out as they would from it."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from graphrec.core.times import plain_time
from graphrec.loaders.interactions import keyed
from graphrec.loaders.merging import merge_events
from graphrec.loaders.plain_events import plain_events, plain_table
from graphrec.loaders.reading import parse_time, read_interactions
from graphrec.store.events import TYPES, as_table
from graphrec.store.rated import StoredEvent
from graphrec.updates.event_batch import _may_correct

TIMES = [
    "2024-03-01",
    "2024-03-01 10:30:00",
    "2024-03-01T10:30:00.123456Z",
    "2024-03-01T10:30:00.0005-05:30",
    1_709_289_000,
    1_709_289_000.2505,
    1_709_289_000_123,
    datetime(2024, 3, 1, 10, 30, 0, 1500),
    datetime(2024, 3, 1, tzinfo=timezone(timedelta(hours=2))),
    pd.Timestamp("2024-03-01 10:30", tz=UTC),
]
PLAIN = {
    "user_id": ["ann", "Zoë O'Neil", "007", 17850, np.int64(3)],
    "item_id": ["hat", "A/1 =2", "0", "null", 85123],
    "at": [None, *TIMES],
    "kind": [None, "", "Purchase", "add_to_cart", "refund", "7"],
    "event_id": [None, "e-1", 12, "NA"],
    "review": [None, "Très bien."],
    "order_id": [None, "#1001", 536365],
    "rating": [None, np.nan, 4, 3.5],
    "quantity": [None, 2, 0.5],
    "price": [None, 0, 19.99, -3],
    "list_id": [None, "related", 7, " GR" + "A" * 28, "gr" + "0" * 28],
}


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {name: st.sampled_from(PLAIN[name]) for name in ("user_id", "item_id")},
        optional={name: st.sampled_from(cells) for name, cells in list(PLAIN.items())[2:]},
    )
)
@example({name: cells[-1] for name, cells in PLAIN.items()})
@example({name: cells[1] for name, cells in PLAIN.items()})
def test_a_plain_event_is_what_the_reader_makes_of_it(row):
    table = pd.DataFrame([row])
    (read,) = keyed(read_interactions(table))[["user_id", *TYPES]].itertuples(index=False)
    for (sent,) in (plain_events([row]), plain_table(table)):
        assert sent.user_id == read[0]
        assert sent.event.comparable() == StoredEvent._make(read[1:]).comparable()


@pytest.mark.parametrize("time", TIMES)
def test_a_plain_time_is_what_a_file_makes_of_it(time):
    assert plain_time(time) == parse_time(str(time))


@pytest.mark.parametrize(
    "doubtful",
    [
        *({"user_id": id} for id in ("", "Guest", "0", "-1", "NaN", "17850.0", " ann", "\ud800")),
        *({"item_id": id} for id in (None, "1.2E+17", "#REF!", "x" * 1001, 7.0, True, ["a"])),
        *({"at": at} for at in ("01/02/2024", "2024-02-30", 20240301, "2999-01-01", pd.NaT)),
        *({"quantity": amount} for amount in (0, -1, "1,200", np.inf)),
        {"rating": 0},
        {"order_id": "1001.0"},
        {"colour": "red"},
    ],
    ids=ascii,
)
def test_what_is_doubtful_is_left_to_the_reader(doubtful):
    plain = {"user_id": "ann", "item_id": "hat", "at": "2024-03-01"}
    assert plain_events([plain])
    assert plain_events([plain | doubtful]) is None


def test_rows_that_bear_on_each_other_are_left_to_the_reader():
    hat = {"user_id": "ann", "item_id": "hat", "order_id": "1"}
    assert len(plain_events([hat, hat | {"item_id": "cap"}])) == 2
    assert plain_events([hat, hat]) is None
    assert plain_events([hat, hat | {"item_id": "cap", "at": "2024-03-01"}]) is None


EVENTS = st.builds(
    StoredEvent,
    st.just(1),
    st.just(2),
    at=st.sampled_from([np.nan, 1e12, 2e12]),
    kind=st.sampled_from(["", "purchase", "unpaid", "view"]),
    event_id=st.sampled_from(["", "", "a", "b"]),
    order_id=st.sampled_from(["", "x", "y"]),
    list_id=st.sampled_from(["", "first", "second"]),
)


@settings(max_examples=60)
@given(EVENTS, EVENTS)
def test_an_event_that_can_correct_no_other_is_new_to_a_load_too(event, stored):
    merge = merge_events(as_table([stored]), as_table([event]))
    assert merge.new == 1 or _may_correct(event, stored)
