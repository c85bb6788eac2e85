"""Lists and predicted ratings."""

from collections.abc import Callable, Iterable
from math import isnan, nan
from textwrap import indent
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import as_id, as_ids
from graphrec.errors import InputError
from graphrec.lists.query import Kind, describe_options, make_query
from graphrec.results import Recommendations

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.loaders.reading import Source


def _with_options[Call: Callable[..., Any]](kinds: Kind) -> Callable[[Call], Call]:
    """End a docstring's list of arguments with the options of these kinds of list."""

    def add(call: Call) -> Call:
        lines = indent("\n".join(describe_options(kinds)), "    ")
        call.__doc__ = f"{(call.__doc__ or '').rstrip()}\n{lines}\n"
        return call

    return add


class Listing(Session):
    @_with_options(Kind.USER | Kind.VISITOR)
    def recommend(
        self, user_id: str | None = None, n: int = 10, *, learn: bool = True, **options: Any
    ) -> Recommendations:
        """Rank items for a user, for a visitor with a `history`, or for a user in a session.

        A step of a history may be a pair of an item and its time. Those at one time are a basket.

        Args:
            user_id: A stored user, or None for a visitor.
            learn: Write the ants' pheromone back, which costs a write to the server.
        """
        from graphrec.lists.kinds import one_list

        history = options.pop("history", None)
        if user_id is not None:
            query = make_query(Kind.USER, as_id(user_id), options | {"n": n})
        elif history is not None:
            query = make_query(Kind.VISITOR, None, options | {"n": n})
        else:
            raise InputError("Give a user, a history, or both.")
        if history is not None:
            query.history, query.history_times = _timed(history)
        snapshot, (found, ranking) = self._read(lambda now: (now, one_list(now, query)))
        if learn and user_id is not None:
            from graphrec.store.pheromone import write_back

            with self._changing():
                write_back(snapshot.database, snapshot.build.number, ranking, snapshot.settings)
        return found

    @_with_options(Kind.SIMILAR)
    def similar(self, item_id: str, n: int = 10, **options: Any) -> Recommendations:
        """The items that go with one item, by what it is and by who has it.

        Args:
            item_id: That item.
        """
        from graphrec.lists.kinds import one_list

        query = make_query(Kind.SIMILAR, None, options | {"n": n})
        query.history = (as_id(item_id),)
        return self._read(lambda snapshot: one_list(snapshot, query))[0]

    @_with_options(Kind.EVERYONE)
    def recommend_all(self, n: int = 10, **options: Any) -> pd.DataFrame:
        """Every user's list, as user_id, item_id, rank, score and source. Writes nothing.

        Args:
        """
        from graphrec.lists.kinds import for_everyone

        query = make_query(Kind.EVERYONE, None, options | {"n": n})
        return self._read(lambda snapshot: for_everyone(snapshot, query, self._workers))

    def predict(self, pairs: Source, **reading: Any) -> pd.DataFrame:
        """A rating for each row, as user_id, item_id, prediction and source.

        Args:
            pairs: A file or a DataFrame of users and items.
            reading: How to read it, as for `load`.
        """
        from graphrec.lists.predictions import predict_pairs
        from graphrec.loaders.reading import Reading, read_pairs

        how = Reading(**reading)
        table = read_pairs(pairs, how)
        how.note_skipped(self._workers.progress)
        return self._read(lambda snapshot: predict_pairs(snapshot, table, self._workers))


def _timed(history: Any) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Each step is an item, or a pair of an item and a time."""
    history = (
        list(history)
        if isinstance(history, Iterable) and not isinstance(history, str)
        else [history]
    )
    if not any(isinstance(step, tuple) for step in history):
        return tuple(as_ids(history)), ()
    from graphrec.api.feedback_events import as_time

    steps = [
        step if isinstance(step, tuple) and len(step) == 2 else (step, None) for step in history
    ]
    times = [as_time(time) or nan for _, time in steps]
    known = [time for time in times if not isnan(time)]
    if known != sorted(known):
        raise InputError("A history is oldest first, but its times do not ascend.")
    return tuple(as_id(item) for item, _ in steps), tuple(times)
