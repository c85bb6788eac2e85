"""A load: read and check everything, and only then write."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphrec.connection import Connection
from graphrec.core.arguments import check_lengths
from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.errors import InputError
from graphrec.loaders import first_load, follows, interactions, items, stock
from graphrec.loaders.alignment import refuse_respelt, refuse_strangers
from graphrec.loaders.columns import role_of
from graphrec.loaders.coverage import coverage_of
from graphrec.loaders.destination import GraphDestination
from graphrec.loaders.items import Plan
from graphrec.loaders.reading import GUEST
from graphrec.loaders.report import LoadReport
from graphrec.loaders.sources import Sources
from graphrec.store.catalogue import write_group_column
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users
from graphrec.store.lookup import known_keys
from graphrec.updates.writer import Writer

_MOST_KINDS = 50


@dataclass(frozen=True)
class Load:
    """`is_single` is true of one event that is sent as it happens, and so is no old file's."""

    sources: Sources
    whole_stock: bool
    is_single: bool
    destination: GraphDestination
    connection: Connection
    updates: Writer
    progress: Progress

    def run(self, dry_run: bool) -> LoadReport:
        """A dry run writes nothing, and creates no home."""
        table, catalogue, trust, _, embedded, roles, ontology = self.sources
        if self.whole_stock and catalogue is None:
            raise InputError("The whole stock is a catalogue. Give it with --items.")
        has_items = bool(catalogue or embedded or roles or ontology)
        if table is None and trust is None and not has_items:
            raise InputError("There is nothing to load. Give interactions, items or stated trust.")
        stock.check_availability(catalogue or {})
        stock.check_availability(embedded)
        database = self.connection.existing()
        ids = self._checked_ids(database)
        plan = items.plan_items(database, self.sources) if has_items else None
        stock.note_withheld(plan.changed.values() if plan else (), self.progress)
        counts = self._count(database, ids) if dry_run else self._write(plan)
        return LoadReport(**{**counts, **self._findings(plan)})

    def _checked_ids(self, database: Database | None) -> dict[str, set[str]]:
        table, catalogue, trust, *_ = self.sources
        users, bought = (
            set[str](() if table is None else table[c].unique()) for c in ("user_id", "item_id")
        )
        users.discard(GUEST)
        users.update(() if trust is None else [*trust["user_id"], *trust["trusted_id"]])
        ids = {"user": users, "item": bought.union(catalogue or ())}
        check_lengths(users | ids["item"])
        for role, read_stored in (("user", read_users), ("item", read_items)):
            numbers = [id for id in ids[role] if id.isdecimal()]
            if database and _count_new(database, role, numbers) > 1:
                refuse_respelt(role, numbers, read_stored(database).ids.tolist())
        if bought and catalogue:
            refuse_strangers(
                bought, catalogue, len(ids["item"]) - _count_new(database, "item", ids["item"])
            )
        return ids

    def _count(self, database: Database | None, ids: dict[str, set[str]]) -> Counter[str]:
        table, catalogue, trust, *_ = self.sources
        counts = Counter(
            {f"new_{role}s": _count_new(database, role, own) for role, own in ids.items()}
        )
        if table is not None:
            counts += interactions.count_interactions(database, self._dated(database, table))
        if self.whole_stock and catalogue:
            counts += stock.keep_only(database, catalogue, ids["item"], dry_run=True)
        if trust is not None:
            counts += follows.count_follows(database, trust)
        return counts

    def _write(self, plan: Plan | None) -> Counter[str]:
        table, catalogue, trust, group_column, *_ = self.sources
        updates, progress = self.updates, self.progress
        counts, table = first_load.import_if_faster(self.connection, table, progress)
        database = self.connection.created()
        if group_column and write_group_column(database, group_column):
            progress.note(f"From the next build, a list holds one item of each {group_column}.")
        if plan:
            counts["new_items"] += items.load_items(database, plan, updates, progress)
        if table is not None:
            described = plan.items if plan else ()
            table = self._dated(database, table)
            counts += interactions.load_interactions(database, table, described, updates, progress)
        if self.whole_stock and catalogue:
            counts += stock.keep_only(database, catalogue, (), dry_run=False)
        if trust is not None:
            counts += follows.load_follows(database, trust, updates)
        return counts

    def _dated(self, database: Database | None, table: pd.DataFrame) -> pd.DataFrame:
        return (
            interactions.dated_if_forgotten(database, table)
            if database and self.is_single
            else table
        )

    def _findings(self, plan: Plan | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if (table := self.sources.interactions) is not None:
            if not np.isnan(ratings := table["rating"].to_numpy()).all():
                found["rating_scale"] = float(np.nanmin(ratings)), float(np.nanmax(ratings))
            counts = table["kind"].value_counts().head(_MOST_KINDS)
            found["kinds"] = {str(kind): int(count) for kind, count in counts.items() if kind}
            if found["kinds"]:
                found["kind_weights"] = self.destination.weights(counts.index.tolist())
        if plan:
            names = dict.fromkeys(name for item in plan.items.values() for name in item)
            found["roles"] = {name: role_of(name, plan.columns) for name in names}
            found |= {"described_items": len(plan.changed), "coverage": coverage_of(plan)}
        return found


def _count_new(database: Database | None, role: str, ids: Collection[str]) -> int:
    return len(ids) - (len(known_keys(database, role, keys_of(ids))) if database and ids else 0)
