"""The Python API. Each call imports what it needs, which keeps short commands quick."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import neo4j

from graphrec.connection import Connection
from graphrec.engine.workers import Workers
from graphrec.errors import InputError, NoBuildError
from graphrec.evaluation.protocol import Protocol
from graphrec.progress import SILENT, Progress
from graphrec.results import BuildReport, LoadReport, Recommendation, Status
from graphrec.server.choice import PathLike
from graphrec.settings import SearchSettings, Settings, make_settings

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.engine.facts import Facts
    from graphrec.evaluation.experiment import Evaluation, Experiment
    from graphrec.evaluation.findings import Findings
    from graphrec.evaluation.tuning import Tuning
    from graphrec.loaders.reading import Source
    from graphrec.serving.lists import Request
    from graphrec.store.models import Builds, Current


def connect(
    home: PathLike | None = None,
    *,
    uri: str | None = None,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    driver: neo4j.Driver | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> "Recommender":
    """Open the graph in a home, on the server at `uri`, or behind a driver of yours.

    With none of these: GRAPHREC_HOME, else NEO4J_URI, else the home `.graphrec`.
    """
    connection = Connection(home, uri, auth, database, driver, progress)
    return Recommender(connection, settings or {}, progress)


class Recommender:
    """A shop's graph. Threads may share one."""

    def __init__(self, connection: Connection, settings: Mapping[str, Any], progress: Progress):
        self._connection = connection
        self._settings = dict(settings)
        self._workers = Workers(make_settings(settings).threads, progress)
        self._builds: Builds | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connection. A home's server keeps running, and a driver of yours stays open."""
        self._connection.close()
        self._builds = None

    def load(
        self, interactions: "Source | None" = None, items: "Source | None" = None
    ) -> LoadReport:
        """Add files or DataFrames to the graph. Both are checked before anything is written."""
        from graphrec.loaders.load import load

        return load(interactions, items, self._connection.created, self._workers.progress)

    def build(self, method: str | None = None, **settings: Any) -> BuildReport:
        """Derive clusters and trust. The previous build serves until this one is whole."""
        from graphrec.loaders.build import NOTHING_LOADED, build
        from graphrec.methods.registry import settings_for

        chosen = settings_for(self._settings, settings, {"method": method} if method else {})
        if (database := self._connection.existing()) is None:
            raise InputError(NOTHING_LOADED)
        return build(database, chosen, Workers(chosen.threads, self._workers.progress))

    def recommend(
        self,
        user_id: str,
        n: int = 10,
        *,
        within: str | None = None,
        exclude: Sequence[str] = (),
        explain: bool = False,
        learn: bool = True,
    ) -> list[Recommendation]:
        """Rank items for one user. With `learn`, the ants' pheromone is written back."""
        from graphrec.serving.lists import recommend_one
        from graphrec.store.pheromone import write_back

        user_id, request = _id(user_id), _request(n, within, exclude)

        def rank(current: "Current") -> Any:
            settings = self._search_settings(current)
            found, ranking = recommend_one(current, settings, user_id, request, explain)
            return found, lambda: write_back(current.model, ranking, settings)

        found, reinforce = self._current_builds().reading(rank)
        if learn:
            reinforce()
        return list(found)

    def recommend_all(
        self, n: int = 10, *, within: str | None = None, exclude: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """Every user's list, as user_id, item_id, rank, score and source. Writes nothing."""
        from graphrec.serving.lists import recommend_everyone

        request = _request(n, within, exclude)
        return self._current_builds().reading(
            lambda current: recommend_everyone(
                current, self._search_settings(current), request, self._workers
            )
        )

    def predict(self, pairs: "Source") -> "pd.DataFrame":
        """A rating for each row, as user_id, item_id, prediction and source."""
        from graphrec.loaders.reading import read_pairs
        from graphrec.serving.predictions import predict_pairs

        table = read_pairs(pairs)
        return self._current_builds().reading(
            lambda current: predict_pairs(
                current, self._search_settings(current), table, self._workers
            )
        )

    def evaluate(
        self,
        interactions: "Source | None" = None,
        *,
        methods: Sequence[str] = (),
        lists: "Sequence[PathLike] | Mapping[str, Source]" = (),
        by: Sequence[str] = (),
        **protocol: Any,
    ) -> "Evaluation":
        """Compare methods, all by default, and other tools' lists. The graph is left untouched."""
        from graphrec.evaluation.comparison import compare

        chosen = Protocol(interactions, **protocol)
        return compare(lambda: self._experiment(chosen), chosen, self._settings, methods, lists, by)

    def tune(
        self,
        interactions: "Source | None" = None,
        *,
        method: str | None = None,
        grid: Mapping[str, Sequence[Any]] | None = None,
        trials: int | None = None,
        metric: str = "recall",
        validation: "Source | None" = None,
        **protocol: Any,
    ) -> "Tuning":
        """Search settings on `validation`, or on rows split off the training rows."""
        from graphrec.evaluation.tuning import on_validation, tune

        chosen = Protocol(interactions, test=validation, metrics=[metric], **protocol)
        experiment = self._experiment(chosen)
        if validation is None:
            experiment = on_validation(experiment)
        method = method or make_settings(self._settings).method
        return tune(experiment, method, grid or {}, trials, metric)

    def study(self, name: str, interactions: "Source | None" = None, **protocol: Any) -> "Findings":
        """Rerun one of the papers' experiments."""
        from graphrec.evaluation.studies import study_named

        return study_named(name)(self._experiment(Protocol(interactions, **protocol)))

    def status(self) -> Status:
        from graphrec.store.lookup import read_counts

        database = self._connection.existing()
        counts = read_counts(database) if database else {}
        return Status(**counts, uri=self._connection.uri, browser=self._connection.browser)

    def _experiment(self, protocol: Protocol) -> "Experiment":
        from graphrec.evaluation.experiment import Experiment
        from graphrec.evaluation.folds import make_folds
        from graphrec.store.facts import read_facts

        def stored_facts() -> "Facts":
            database = self._connection.existing()
            if database and len((facts := read_facts(database, self._workers)).events.users):
                return facts
            raise InputError("No interactions are loaded. Name a file, or run `graphrec load`.")

        return Experiment(
            make_folds(protocol, stored_facts), protocol, self._settings, self._workers
        )

    def _current_builds(self) -> "Builds":
        from graphrec.store.models import NO_BUILD, Builds

        if (database := self._connection.existing()) is None:
            raise NoBuildError(NO_BUILD)
        if self._builds is None or self._builds.database is not database:
            self._builds = Builds(database)
        return self._builds

    def _search_settings(self, current: "Current") -> Settings:
        own = {k: v for k, v in self._settings.items() if k in SearchSettings.model_fields}
        return make_settings(current.model.settings, own)


def _id(id: object) -> str:
    """Whole numbers stand for their digits, as they do in a loaded table."""
    if isinstance(id, bool) or not isinstance(id, str | Integral):
        raise InputError(f"An id is a text or a whole number, not {id!r}.")
    return str(id)


def _request(n: int, within: str | None, exclude: Any) -> "Request":
    from graphrec.serving.lists import Request

    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"n must be a whole number from 1, not {n!r}.")
    if not isinstance(within, str | None):
        raise InputError(f"within is the name of one concept, not {within!r}.")
    several = isinstance(exclude, Iterable) and not isinstance(exclude, str)
    excluded = exclude if several else [] if exclude is None else [exclude]
    return Request(int(n), within, list(map(_id, excluded)))
