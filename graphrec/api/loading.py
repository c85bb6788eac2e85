"""Data in and out, and builds."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from graphrec.api.event_stream import EventStream
from graphrec.core.arguments import PathLike
from graphrec.core.atomic import write_text
from graphrec.core.workers import Workers
from graphrec.errors import InputError
from graphrec.loaders.report import Coverage, LoadReport
from graphrec.results import BuildReport
from graphrec.store.current import find_build

if TYPE_CHECKING:
    from graphrec.loaders.reading import Source


class _Options(NamedTuple):
    """Those of `load`."""

    group_by: str | None = None
    ontology: PathLike | None = None
    replace_ontology: bool = False
    roles: Mapping[str, str] = {}
    whole_stock: bool = False
    dry_run: bool = False
    reading: Mapping[str, Any] = {}


class Loading(EventStream):
    def load(
        self,
        interactions: Source | None = None,
        items: Source | None = None,
        trust: Source | None = None,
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

        Args:
            interactions: Purchases, views or ratings; or the folder of an export.
            items: The catalogue.
            trust: Who trusts whom.
            group_by: The catalogue's column of product groups.
            ontology: An OWL or SKOS file with concepts of your own.
            replace_ontology: Use it in place of the clothing ontology, not beside it.
            roles: The roles of catalogue columns, by column.
            whole_stock: Offer no item that this catalogue lacks.
            dry_run: Report what would be loaded, and write nothing.
            reading: `columns`, `date_order`, `sheet`, `encoding`, `skip_bad_rows`, and `guests`:
                the user ids that stand for a guest. See docs/data.md.
        """
        from graphrec.loaders.plain_events import plain_table

        options = _Options(
            group_by, ontology, replace_ontology, roles, whole_stock, dry_run, reading
        )
        load = partial(self._load, interactions, items, trust, options)
        has_only_events = items is None and trust is None and not any(options)
        if self._warm and has_only_events and (sent := plain_table(interactions)):
            queued: Future[LoadReport] = self._submit_events(sent, load)
            return queued.result()
        return load()

    def submit_interactions(self, rows: Sequence[Mapping[str, Any]]) -> Future[LoadReport]:
        """Queue purchases, views or ratings as they happen. Those that wait share a commit.

        Args:
            rows: Each has a `user_id` and an `item_id`, and any of `at`, `kind`, `event_id`,
                `rating`, `review`, `order_id`, `quantity`, `price` and `list_id`.
        """
        from graphrec.core.list_ids import as_list_id
        from graphrec.loaders.plain_events import plain_events, request_table

        def load() -> LoadReport:
            table = request_table(rows)
            if "list_id" in table:  # the reader would take an object or a list apart
                table["list_id"] = table["list_id"].map(as_list_id)
            return self._load(table, None, None, _Options())

        self._note_bad_lists(row.get("list_id") for row in rows)
        sent = plain_events(rows) if self._warm else None
        return self._submit_events(sent, load) if sent else self.submit(load)

    def _load(
        self,
        interactions: Source | None,
        items: Source | None,
        trust: Source | None,
        options: _Options,
    ) -> LoadReport:
        import pandas as pd

        from graphrec.loaders.destination import GraphDestination
        from graphrec.loaders.importing import Export, is_export
        from graphrec.loaders.load import Load
        from graphrec.loaders.reading import Reading
        from graphrec.loaders.semantics.ontology import read_ontology
        from graphrec.loaders.sources import read_sources

        group_by, ontology, replace_ontology, roles, whole_stock, dry_run, reading = options
        how, tools = Reading(**reading), (self._connection, self._updates, self._workers.progress)
        if is_export(interactions):
            if items is not None or trust is not None or any([group_by, ontology, roles, dry_run]):
                raise InputError("An export is loaded by itself, with no other file or option.")
            with self._changing():
                return Export(Path(str(interactions))).load(*tools)
        if replace_ontology and ontology is None:
            raise InputError("Name the ontology that replaces the clothing one, with --ontology.")
        destination = GraphDestination(self._connection, self._settings)
        sources = read_sources(interactions, items, trust, group_by, how, destination)._replace(
            roles=roles,
            ontology=None if ontology is None else read_ontology(ontology, replace_ontology),
        )
        is_single = isinstance(interactions, pd.DataFrame) and len(interactions) == 1
        with self._changing():
            report = Load(sources, whole_stock, is_single, destination, *tools).run(dry_run)
        how.note_skipped(self._workers.progress)
        files = tuple(map(asdict, how.findings))
        return replace(report, files=files, bad_rows=sum(file["skipped"] for file in files))

    def export(self, folder: PathLike) -> dict[str, int]:
        """Write all facts to a new folder, which `load` takes. Returns the rows of each file.

        Args:
            folder: It must be empty, or not exist.
        """
        from graphrec.loaders.exporting import export_facts

        self._list_counter.store()
        self.flush()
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
        """Write the concepts and the items as RDF/XML.

        Args:
            path: The file to write.
        """
        from graphrec.loaders.owl_export import catalogue_as_owl

        write_text(Path(path), catalogue_as_owl(self._connection.loaded()))

    def build(self, method: str | None = None, **settings: Any) -> BuildReport:
        """Fit a model and store it. The previous build serves until this one is whole.

        Args:
            method: Its name, which may go on with settings, as in `hybrid:signals=ease`.
            settings: These override the recommender's own. See docs/settings.md.
        """
        return self._build(settings | ({"method": method} if method else {}), unless_worse=False)

    def rebuild(self, unless_worse: bool = True) -> BuildReport:
        """Build again, with the method and settings of the build that serves.

        Args:
            unless_worse: Raise an InputError, and keep the serving build, if the new one finds
                less than half as much of its held-out items.
        """
        current = find_build(self._connection.loaded())
        return self._build(current.settings if current else {}, unless_worse)

    def _build(self, settings: Mapping[str, Any], unless_worse: bool) -> BuildReport:
        from graphrec.build import NO_INTERACTIONS, build
        from graphrec.methods.registry import settings_for

        chosen = settings_for(self._settings, settings)
        if (database := self._connection.existing()) is None:
            raise InputError(f"{NO_INTERACTIONS} {self._connection.way_to_data}")
        with self._changing():
            workers = Workers(chosen.threads, self._workers.progress, chosen.scheduler)
            handover = self._handover if self._warm else None
            return build(database, chosen, workers, unless_worse, handover, self._connection.home)
