"""The Python API. Each call imports what it needs, which keeps short commands quick."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import neo4j

from graphrec.atomic import replacing
from graphrec.connection import Connection
from graphrec.engine.workers import Workers
from graphrec.errors import InputError, NoBuildError
from graphrec.evaluation.protocol import Protocol
from graphrec.explore.explorer import Explorer
from graphrec.keys import keys_of
from graphrec.live.updates import Updates
from graphrec.progress import SILENT, Progress
from graphrec.results import (
    BuildReport,
    Coverage,
    FeedbackReport,
    Health,
    LoadReport,
    Recommendation,
    RemovalReport,
    Status,
)
from graphrec.server.choice import PathLike
from graphrec.serving.request import Explain, as_id, as_ids, as_new_id, as_time, make_request
from graphrec.settings import make_settings
from graphrec.store.current import find_build

if TYPE_CHECKING:
    import pandas as pd

    from graphrec.engine.facts import Facts
    from graphrec.evaluation.experiment import Evaluation, Experiment
    from graphrec.evaluation.findings import Findings
    from graphrec.evaluation.tuning import Tuning
    from graphrec.loaders.reading import Source
    from graphrec.serving.follower import Follower
    from graphrec.serving.viewer import Viewer
    from graphrec.serving.views import View

Result = TypeVar("Result")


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


class Recommender(Explorer):
    """A shop's graph. Threads may share one."""

    def __init__(self, connection: Connection, settings: Mapping[str, Any], progress: Progress):
        self._connection = connection
        self._settings = dict(settings)
        checked = make_settings(settings)
        self._workers = Workers(checked.threads, progress, checked.scheduler)
        self._viewer: Viewer | None = None
        self._follower: Follower | None = None
        self._warm = False
        self._updates = Updates(self._settings, self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connection. A home's server keeps running, and a driver of yours stays open."""
        self._stop_following()
        self._connection.close()
        self._viewer = None

    def load(
        self,
        interactions: "Source | None" = None,
        items: "Source | None" = None,
        trust: "Source | None" = None,
        *,
        group_by: str | None = None,
        ontology: PathLike | None = None,
        replace_ontology: bool = False,
        roles: Mapping[str, str] = {},
        whole_stock: bool = False,
        dry_run: bool = False,
        **reading: Any,
    ) -> LoadReport:
        """Add files, DataFrames or an exported folder. All are checked before anything is written.

        `roles` gives catalogue columns theirs. `reading` takes `columns`, `date_order`, `sheet`,
        `encoding` and `skip_bad_rows`.
        """
        from graphrec.loaders.importing import Export, is_export
        from graphrec.loaders.load import Load
        from graphrec.loaders.ontology import read_ontology
        from graphrec.loaders.reading import Reading
        from graphrec.loaders.sources import read_sources

        how, tools = Reading(**reading), (self._connection, self._updates, self._workers.progress)
        if is_export(interactions):
            if items is not None or trust is not None or any([group_by, ontology, roles, dry_run]):
                raise InputError("An export is loaded by itself, with no other file or option.")
            with self._changing():
                return Export(Path(str(interactions))).load(*tools)
        if replace_ontology and ontology is None:
            raise InputError("Name the ontology that replaces the clothing one, with --ontology.")
        sources = read_sources(interactions, items, trust, group_by, how)._replace(
            roles=roles,
            ontology=None if ontology is None else read_ontology(ontology, replace_ontology),
        )
        with self._changing():
            report = Load(sources, whole_stock, *tools).run(dry_run)
        files = tuple(map(asdict, how.findings))
        return replace(report, files=files, bad_rows=sum(file["skipped"] for file in files))

    def export(self, folder: PathLike) -> dict[str, int]:
        """Write all facts to a new folder, which `load` takes. Returns the rows of each file."""
        from graphrec.loaders.exporting import export_facts

        return export_facts(
            self._connection.loaded(), Path(folder).resolve(), self._workers.progress
        )

    def coverage(self) -> list[Coverage]:
        """How much of the catalogue each facet covers, and its commonest unmatched values."""
        from graphrec.loaders.coverage import coverage_of
        from graphrec.loaders.items import plan_items
        from graphrec.loaders.sources import Sources

        return list(coverage_of(plan_items(self._connection.loaded(), Sources(), whole=True)))

    def to_owl(self, path: PathLike) -> None:
        """Write the concepts and the items as RDF/XML."""
        from graphrec.loaders.owl_export import catalogue_as_owl

        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(catalogue_as_owl(self._connection.loaded()))

    def feedback(
        self,
        user_id: str | None = None,
        item_id: str | None = None,
        liked: bool | None = None,
        *,
        event_id: str | None = None,
        at: object = None,
        events: "Source | None" = None,
        **reading: Any,
    ) -> FeedbackReport:
        """Learn from one like or dislike, or from a file or DataFrame of `events`."""
        from graphrec.live.feedback import give_feedback
        from graphrec.serving.verdicts import make_verdict, read_verdicts

        if (events is None) == (user_id is None and item_id is None and liked is None):
            raise InputError("Give either a user, an item and a verdict, or a table of events.")
        progress = self._workers.progress
        if events is not None:
            verdicts, bad_rows = read_verdicts(events, reading, self._connection.loaded, progress)
        else:
            verdicts, bad_rows = [make_verdict(user_id, item_id, liked, event_id, at)], 0
        with self._changing():
            database = self._connection.loaded()
            report = give_feedback(database, verdicts, events is not None, self._updates, progress)
        return replace(report, bad_rows=bad_rows)

    def retract(
        self, user_id: str, item_id: str, *, event_id: str | None = None, at: object = None
    ) -> RemovalReport:
        """Take back a user's events and feedback on an item: all, or those with this id or time."""
        from graphrec.live.removal import retract

        event = None if event_id is None else as_new_id(event_id), as_time(at)
        with self._changing():
            return retract(
                self._connection.loaded(), as_id(user_id), as_id(item_id), *event, self._updates
            )

    def forget(self, user_id: str) -> RemovalReport:
        """Erase a user's facts, edges and credit. Their old rows are skipped in later files."""
        from graphrec.live.removal import forget

        with self._changing():
            return forget(self._connection.loaded(), as_id(user_id), self._updates)

    def withdraw(self, item_ids: str | Sequence[str]) -> int:
        """Keep items out of every list. Returns how many were available before."""
        return self._set_available(as_ids(item_ids), False)

    def restore(self, item_ids: str | Sequence[str]) -> int:
        """Offer withdrawn items again. Returns how many had been withdrawn."""
        return self._set_available(as_ids(item_ids), True)

    def build(self, method: str | None = None, **settings: Any) -> BuildReport:
        """Derive clusters and trust. The previous build serves until this one is whole."""
        from graphrec.loaders.build import NOTHING_LOADED, build
        from graphrec.methods.registry import settings_for

        chosen = settings_for(self._settings, settings, {"method": method} if method else {})
        if (database := self._connection.existing()) is None:
            raise InputError(NOTHING_LOADED)
        with self._changing():
            workers = Workers(chosen.threads, self._workers.progress, chosen.scheduler)
            return build(database, chosen, workers)

    def rebuild(self) -> BuildReport:
        """Build again, with the method and settings of the build that serves."""
        current = find_build(self._connection.loaded())
        return self.build(**(current.settings if current else {}))

    def warm(self, follow: bool = False) -> None:
        """Hold the whole graph in memory from now on. Others' changes arrive within a second.

        With `follow`, a thread fetches them, and lists keep coming while the server is down.
        """
        self._stop_following()
        self._warm, self._viewer = True, None
        if follow:
            from graphrec.serving.follower import Follower

            self._connection.loaded()
            self._follower = Follower(self._connection, self._settings, self._workers)
        else:
            self._read(lambda view: view)

    def health(self) -> Health:
        """After `warm(follow=True)`: whether lists and writes work. It asks the server nothing."""
        if self._follower is None:
            raise InputError("Call warm(follow=True) first.")
        return self._follower.health()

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
        from graphrec.serving import lists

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
        from graphrec.serving.lists import for_history

        request = make_request(n, within, exclude, explain, False, offset)
        return self._read(lambda view: for_history(view, [as_id(item_id)], request, False))

    def recommend_all(
        self,
        n: int = 10,
        *,
        within: str | None = None,
        exclude: Sequence[str] = (),
        allow_repeats: bool = False,
    ) -> "pd.DataFrame":
        """Every user's list, as user_id, item_id, rank, score and source. Writes nothing."""
        from graphrec.serving.lists import for_everyone

        request = make_request(n, within, exclude, False, allow_repeats)
        return self._read(lambda view: for_everyone(view, request, self._workers))

    def predict(self, pairs: "Source") -> "pd.DataFrame":
        """A rating for each row, as user_id, item_id, prediction and source."""
        from graphrec.loaders.reading import read_pairs
        from graphrec.serving.predictions import predict_pairs

        table = read_pairs(pairs)
        return self._read(lambda view: predict_pairs(view, table, self._workers))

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

    def _set_available(self, ids: list[str], available: bool) -> int:
        from graphrec.store import catalogue, lookup

        database = self._connection.loaded()
        keys = lookup.require_items(lookup.name_items(database, keys_of(ids)), ids)
        with self._changing():
            return catalogue.set_available(database, keys, available)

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

    def _read(self, read: "Callable[[View], Result]") -> Result:
        if self._follower:
            return self._follower.reading(read)
        if (database := self._connection.existing()) is None:
            raise NoBuildError
        if (viewer := self._viewer) is None or viewer.database is not database:
            from graphrec.serving.viewer import Viewer

            viewer = self._viewer = Viewer(database, self._settings, self._workers, self._warm)
        return viewer.reading(read)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The next request sees what this object has written, even if answered from memory."""
        try:
            yield
        finally:
            if reader := self._follower or self._viewer:
                reader.expect_news()

    def _stop_following(self) -> None:
        if self._follower:
            self._follower.stop()
        self._follower = None
