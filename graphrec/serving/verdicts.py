"""Feedback as a caller sends it, checked."""

from math import nan
from typing import TYPE_CHECKING

import numpy as np

from graphrec.errors import InputError
from graphrec.keys import check_lengths
from graphrec.live.feedback import Verdict
from graphrec.serving.request import as_new_id, as_time

if TYPE_CHECKING:
    from graphrec.loaders.reading import Source


def make_verdict(user: object, item: object, liked: object, id: object, at: object) -> Verdict:
    if not isinstance(liked, int | np.integer | np.bool_) or liked not in (0, 1):
        raise InputError(f"liked is true or false, not {liked!r}.")
    event_id, time = "" if id in (None, "") else as_new_id(id), as_time(at)
    return Verdict(as_new_id(user), as_new_id(item), bool(liked), event_id, time or nan)


def read_verdicts(source: "Source") -> list[Verdict]:
    from graphrec.loaders.reading import read_feedback

    table = read_feedback(source)
    verdicts = list(map(Verdict, *(table[name].tolist() for name in Verdict._fields)))
    check_lengths(id for verdict in verdicts for id in (verdict.user_id, verdict.event_id))
    return verdicts
