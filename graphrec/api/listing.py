"""Lists and predicted ratings."""

from collections.abc import Callable, Iterable, Mapping
from math import isnan, nan
from textwrap import indent
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import as_id, as_ids
from graphrec.errors import GraphrecError, InputError, check_choices
from graphrec.lists.placements import KINDS
from graphrec.lists.query import Kind, Query, checked_options, describe_options
from graphrec.lists.syntax import ConditionError
from graphrec.results import AudienceMember, Recommendations

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.loaders.reading import Source
    from graphrec.snapshot.snapshot import Snapshot


def _with_options[Call: Callable[..., Any]](kinds: Kind) -> Callable[[Call], Call]:
    """End a docstring's list of arguments with the options of these kinds of list."""

    def add(call: Call) -> Call:
        lines = indent("\n".join(describe_options(kinds)), "    ")
        call.__doc__ = f"{(call.__doc__ or '').rstrip()}\n{lines}\n"
        return call

    return add


class Listing(Session):
    @_with_options(Kind.RECOMMEND)
    def recommend(
        self,
        user_id: str | None = None,
        n: int | None = None,
        *,
        learn: bool = True,
        **options: Any,
    ) -> Recommendations:
        """Rank items for a user, for a visitor with a `history`, or for a user in a session.

        A step of a history may be a pair of an item and its time. Those at one time are a basket.

        Args:
            user_id: A stored user, or None for a visitor.
            learn: Write the ants' pheromone back, which costs a write to the server.
        """
        from graphrec.lists.kinds import one_list

        history = options.pop("history", None)
        if user_id is None and history is None and options.get("among") is None:
            raise InputError("Give a user, a history, or both.")
        query = self._query(Kind.RECOMMEND, n, options, user_id, history)
        snapshot, (found, ranking) = self._read_list(lambda now: (now, one_list(now, query)))
        if learn and user_id is not None:
            from graphrec.store.pheromone import write_back

            with self._changing():
                write_back(snapshot.database, snapshot.build.number, ranking, snapshot.settings)
        return found

    @_with_options(Kind.SIMILAR)
    def similar(self, item_id: str, n: int | None = None, **options: Any) -> Recommendations:
        """What could stand in for an item.

        Args:
            item_id: That item.
        """
        return self._list(self._query(Kind.SIMILAR, n, options, history=[as_id(item_id)]))

    @_with_options(Kind.TOGETHER)
    def together(
        self, item_ids: str | Iterable[str], n: int | None = None, **options: Any
    ) -> Recommendations:
        """What is bought with an item, or with a cart.

        Args:
            item_ids: One item, or several.
        """
        if not (cart := as_ids(item_ids)):
            raise InputError("Give an item, or the items of a cart.")
        return self._list(self._query(Kind.TOGETHER, n, options, history=cart))

    @_with_options(Kind.AGAIN)
    def again(self, user_id: str, n: int | None = None, **options: Any) -> Recommendations:
        """A user's own items that people buy again, the most due first.

        Args:
            user_id: A stored user.
        """
        return self._list(self._query(Kind.AGAIN, n, options, as_id(user_id)))

    @_with_options(Kind.TRENDING)
    def trending(self, n: int | None = None, **options: Any) -> Recommendations:
        """What sells now.

        Args:
        """
        return self._list(self._query(Kind.TRENDING, n, options))

    @_with_options(Kind.NEWEST)
    def newest(self, n: int | None = None, **options: Any) -> Recommendations:
        """What has just come in.

        Args:
        """
        return self._list(self._query(Kind.NEWEST, n, options))

    @_with_options(Kind.AUDIENCE)
    def audience(self, item_id: str, n: int | None = None, **options: Any) -> list[AudienceMember]:
        """The users who would want an item. It scores every user, from memory, and is for staff.

        Args:
            item_id: That item.
        """
        from graphrec.lists.audience import audience_of

        query = self._query(Kind.AUDIENCE, n, options, history=[as_id(item_id)])
        return self._read(lambda snapshot: audience_of(snapshot, query, self._workers))

    @_with_options(Kind.PLACEMENT)
    def placement(
        self,
        name: str,
        user_id: str | None = None,
        *,
        session_id: str | None = None,
        preview: bool = False,
        variant: str | None = None,
        **options: Any,
    ) -> Recommendations:
        """A named list of the setting `placements`. It answers for anyone, known or not.

        Its filters and rules hold beside those that are given here. Other options replace its own.

        Args:
            name: The placement's.
            user_id: Any user, or None.
            session_id: What keeps a visitor in one variant.
            preview: For staff: the list has no `list_id`, and does not count in `report`.
            variant: Preview the variant of this name, whichever is theirs.
        """
        from graphrec.lists.placing import placed

        placement = self._placements[name]
        user, session = (None if id is None else as_id(id) or None for id in (user_id, session_id))
        asked = self._query(Kind.PLACEMENT, None, {}, user, options.pop("history", None))
        given = self._checked(Kind.PLACEMENT, options)
        who = user or session
        chosen = None if variant is None else placement.variant_named(variant)
        found = self._read_list(lambda now: placed(now, placement, asked, given, who, chosen))
        if not preview and chosen is None:
            list_id = self._list_counter.count(placement, who)
            for row in found:
                row.list_id = list_id
        return found

    @_with_options(Kind.EVERYONE)
    def recommend_all(
        self,
        n: int | None = None,
        *,
        kind: str = "recommend",
        placement: str | None = None,
        preview: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """Every user's list, as user_id, item_id, rank, score and source. Learns nothing.

        With `fields` or `explain` it has titles too, and with `explain` a shopper's `reasons`.

        Args:
            kind: Or `again`; or `similar` or `together`, for every item, as `for_item_id`.
            placement: The name of one, for its list in place of a kind's. Each list then has a
                `list_id`, and counts in `report`.
            preview: Give a placement's lists no ids, and do not count them.
        """
        from graphrec.lists.everyone import for_everyone
        from graphrec.lists.placing import placed

        check_choices("kind of list for all", [kind], ("recommend", "again", "similar", "together"))
        given = self._checked(Kind.EVERYONE, options | {"n": n})
        if placement is None:
            query = Query(KINDS[kind], **given)
            return self._read_list(lambda now: for_everyone(now, query, self._workers))
        chosen = self._placements[placement]
        query = Query(Kind.PLACEMENT, **{**chosen.variants[0].options, **given})

        def answer(snapshot: Snapshot, asked: Query) -> Recommendations:
            user, told = Query(asked.kind, asked.user_id), {"explain": asked.explain}
            return placed(snapshot, chosen, user, given | told, asked.user_id)

        table = self._read_list(lambda now: for_everyone(now, query, self._workers, answer))
        if not preview:
            ids = {id: self._list_counter.count(chosen, id) for id in table["user_id"].unique()}
            table.insert(list(table).index("source") + 1, "list_id", table["user_id"].map(ids))
        return table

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

    def _recommend_each(
        self, user_ids: Iterable[str], options: Mapping[str, Any]
    ) -> dict[str, Recommendations]:
        """For stored users, with no history or pins. Unknown ones are left out."""
        from graphrec.lists.kinds import users_lists

        query = Query(Kind.RECOMMEND, **self._checked(Kind.RECOMMEND, options))
        return self._read_list(lambda now: users_lists(now, query, user_ids))

    def _query(
        self,
        kind: Kind,
        n: int | None,
        options: Mapping[str, Any],
        user_id: str | None = None,
        history: Any = None,
    ) -> Query:
        query = Query(kind, **self._checked(kind, {**options, "n": n}))
        if user_id is not None:
            query.user_id = as_id(user_id)
        if history is not None:
            query.history, query.history_times = _timed(history)
        return query

    def _checked(self, kind: Kind, options: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return checked_options(kind, options)
        except ConditionError as error:
            raise self._naming_fields(error) from None

    def _list(self, query: Query) -> Recommendations:
        from graphrec.lists.kinds import one_list

        return self._read_list(lambda snapshot: one_list(snapshot, query).rows)

    def _read_list[Result](self, read: Callable[[Snapshot], Result]) -> Result:
        try:
            return self._read(read)
        except ConditionError as error:
            raise self._naming_fields(error) from None

    def _naming_fields(self, error: ConditionError) -> InputError:
        try:
            fields = self._read(lambda snapshot: snapshot.directory.fields.in_words())
        except GraphrecError:  # the fault in the condition is the one to report
            fields = ""
        return InputError(f"{error} {fields}".strip())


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
