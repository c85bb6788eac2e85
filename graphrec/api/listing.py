"""Lists and predicted ratings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import as_id, as_ids
from graphrec.errors import InputError
from graphrec.lists.query import Explain, make_request
from graphrec.results import Recommendation

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.loaders.reading import Source


class Listing(Session):
    def recommend(
        self,
        user_id: str | None = None,
        n: int = 10,
        *,
        history: Sequence[str] | None = None,
        within: str | None = None,
        exclude: Sequence[str] = (),
        explain: Explain = False,
        offset: int = 0,
        allow_repeats: bool = False,
        learn: bool = True,
    ) -> list[Recommendation]:
        """Rank items for a user, or for a visitor who has the items of `history`.

        With `learn`, the ants' pheromone is written back.
        """
        from graphrec.lists import kinds as lists

        request = make_request(n, within, exclude, explain, allow_repeats, offset)
        if (user_id is None) == (history is None):
            raise InputError("Give either a user or a history.")
        if history is not None:
            return self._read(lambda view: lists.for_history(view, as_ids(history), request, True))
        user = as_id(user_id)
        view, (found, ranking) = self._read(
            lambda view: (view, lists.for_user(view, user, request))
        )
        if learn:
            from graphrec.store.pheromone import write_back

            with self._changing():
                write_back(view.database, view.stored.build.number, ranking, view.settings)
        return found

    def similar(
        self,
        item_id: str,
        n: int = 10,
        *,
        within: str | None = None,
        exclude: Sequence[str] = (),
        explain: Explain = False,
        offset: int = 0,
    ) -> list[Recommendation]:
        """The items that go with one item, by what it is and by who has it."""
        from graphrec.lists.kinds import for_history

        request = make_request(n, within, exclude, explain, False, offset)
        return self._read(lambda view: for_history(view, [as_id(item_id)], request, False))

    def recommend_all(
        self,
        n: int = 10,
        *,
        within: str | None = None,
        exclude: Sequence[str] = (),
        allow_repeats: bool = False,
    ) -> pd.DataFrame:
        """Every user's list, as user_id, item_id, rank, score and source. Writes nothing."""
        from graphrec.lists.kinds import for_everyone

        request = make_request(n, within, exclude, False, allow_repeats)
        return self._read(lambda view: for_everyone(view, request, self._workers))

    def predict(self, pairs: Source, **reading: Any) -> pd.DataFrame:
        """A rating for each row, as user_id, item_id, prediction and source."""
        from graphrec.lists.predictions import predict_pairs
        from graphrec.loaders.reading import Reading, read_pairs

        table = read_pairs(pairs, how := Reading(**reading))
        how.note_skipped(self._workers.progress)
        return self._read(lambda view: predict_pairs(view, table, self._workers))
