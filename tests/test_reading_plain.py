"""The quick way to split a plain table finds what the general one does."""

from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from graphrec.errors import InputError
from graphrec.loaders.reading import delimited, limits, roles
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.plain import split_plain
from graphrec.loaders.reading.request import Request

CELLS = st.sampled_from(
    ["", " ", "a", " a ", "007", "NA", "null", "é", "\\", "\x1c", "\xa0", "\ufeff", "'", "user_id"]
)
LINES = st.one_of(
    st.lists(CELLS, min_size=2, max_size=2),
    st.sampled_from([[], ["user_id", "item_id"], ["\ufeffuser_id", " item_id"]]),
)


def frame_of(data):
    request = Request("file", Reading(), [roles.USER, roles.ITEM], ())
    return delimited.read_delimited(request, data).frame


@settings(max_examples=150)
@given(st.lists(LINES, min_size=1), st.sampled_from(",;\t|"), st.booleans(), st.booleans())
def test_both_ways_give_the_same_cells_and_lines(lines, separator, has_comment, has_last_end):
    rows = [*[["# A comment"]] * has_comment, ["user_id", "item_id"], *lines]
    data = ("\n".join(map(separator.join, rows)) + "\n" * has_last_end).encode()
    assume(split_plain(data, separator, '"', int(has_comment), ["user_id", "item_id"]) is not None)
    with patch.object(delimited, "split_plain", return_value=None):
        expected = frame_of(data)
    pd.testing.assert_frame_equal(frame_of(data), expected, check_index_type=False)


def test_a_cell_above_the_limit_is_still_refused():
    with pytest.raises(InputError, match="line 3"):
        frame_of(b"user_id,item_id\na,b\na," + b"b" * (limits.LONGEST_CELL + 1) + b"\n")
