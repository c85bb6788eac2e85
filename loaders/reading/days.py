"""Calendar days as people write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from graphrec.loaders.reading.cells import Floats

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


def day_readings(texts: Sequence[str], order: str | None) -> Floats:
    """Epoch milliseconds, NaN for no day: a row for each order that fits the most texts.

    One 20/09/2018 thus settles how to read 01/02/2018 in the same column. The given order
    settles only what the texts leave open, since one option serves several files.
    """
    words = [_words(text) for text in texts]
    certain = np.array([_day(text, _UNAMBIGUOUS) for text in words])
    readings = np.tile(certain, (len(_ORDERS), 1))
    for position in np.flatnonzero(np.isnan(certain)):
        readings[:, position] = [_day(words[position], forms) for forms in _ORDERS.values()]
    fitted = np.isfinite(readings).sum(axis=1)
    if order and fitted[given := list(_ORDERS).index(order)] == fitted.max():
        return readings[[given]]
    best: Floats = readings[fitted == fitted.max()]
    return best


def _words(text: str) -> str:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)
    return " ".join(re.findall(r"\d+|[^\W\d]+", _PADDING.sub("", text.lower())))


def _day(words: str, forms: Sequence[str]) -> float:
    if words.count(" ") == 2:
        for form in forms:
            try:
                return datetime.strptime(words, form).replace(tzinfo=UTC).timestamp() * 1000
            except ValueError:
                continue
    return np.nan
