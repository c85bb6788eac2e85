"""Lists and predicted ratings."""

from collections.abc import Callable
from textwrap import indent
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import as_id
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

        if options.get("history") is None:
            options.pop("history", None)
        if user_id is None and "history" not in options:
            raise InputError("Give a user, a history, or both.")
        options["n"] = n
        if user_id is None:
            query = make_query(Kind.VISITOR, None, options)
        else:
            query = make_query(Kind.USER, as_id(user_id), options)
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
