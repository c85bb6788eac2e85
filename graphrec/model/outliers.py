"""What is usual in a shop, measured so that no one row or user can move it."""

import numpy as np

from graphrec.core.sparse import Floats, Ints, Mask

# The share of rows, or of users, at either end that is not trusted to be usual.
TRIMMED = 0.01
# With fewer users than this, none of them is unusual.
FEWEST_USERS = 10
# A bot or a reseller has this many times the items of the busiest usual user, and at least so many.
BOT_FACTOR, BOT_ITEMS = 5, 50


def usual_span(times: Floats, users: Ints) -> tuple[float, float]:
    """The first and last time, without the outermost rows and user. Some time must be given."""
    dated = ~np.isnan(times)
    times, users = times[dated], users[dated]
    first = float(np.quantile(times, TRIMMED, method="lower"))
    last = float(np.quantile(times, 1 - TRIMMED, method="higher"))
    if np.count_nonzero(np.bincount(users)) >= FEWEST_USERS:
        first = max(first, float(times[users != users[times.argmin()]].min()))
        last = min(last, float(times[users != users[times.argmax()]].max()))
    return min(first, last), last


def bots(items_per_user: Ints) -> Mask:
    """The users who have so many items that they would outvote the rest."""
    sizes = np.sort(items_per_user[items_per_user > 0])
    if len(sizes) < FEWEST_USERS:
        return np.zeros(len(items_per_user), np.bool_)
    busiest_usual = sizes[-2 - int(TRIMMED * len(sizes))]
    return np.asarray(items_per_user > max(BOT_ITEMS, BOT_FACTOR * busiest_usual))
