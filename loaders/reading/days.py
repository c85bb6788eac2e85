"""Calendar days as people write them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphrec.loaders.reading.cells import Floats
from graphrec.loaders.reading.options import DATE_ORDERS

_UNAMBIGUOUS = (
    "%Y %m %d",
    "%Y %b %d",
    *(
        form.replace("%b", month).replace("%Y", year)
        for form in ("%d %b %Y", "%b %d %Y")
        for month in ("%b", "%B")
        for year in ("%Y", "%y")
    ),
)
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_PADDING = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b")


def day_readings(texts: Sequence[str]) -> Floats:
    """Epoch milliseconds, NaN for no day: a row for each of `DATE_ORDERS`."""
    words = pd.Index([_words(text) for text in texts], dtype="str")
    unread = np.full(len(words), np.nan)
    certain = _days(words, _UNAMBIGUOUS, unread)
    return np.array([_days(words, _ORDERS[order], certain) for order in DATE_ORDERS])


def _words(text: str) -> str:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)
    return " ".join(re.findall(r"\d+|[^\W\d]+", _PADDING.sub("", text.lower())))


def _days(words: pd.Index, forms: Sequence[str], known: Floats) -> Floats:
    """`known`, with its gaps filled by the first form that fits."""
    days = known.copy()
    whole, named = words.str.count(" ") == 2, words.str.contains("[a-z]")
    for form in forms:
        if (fits := whole & (named == ("%b" in form.lower())) & np.isnan(days)).any():
            stamps = pd.to_datetime(words[fits], format=form, errors="coerce").as_unit("ms")
            days[fits] = np.where(stamps.isna(), np.nan, stamps.astype(np.int64))
    return days
