"""A model that was just fitted, on its way to the snapshot that would otherwise read it back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from graphrec.store.current import Build, find_build
from graphrec.store.database import Database

if TYPE_CHECKING:
    from graphrec.model.model import Model


class Handover:
    """Holds at most one model, until a snapshot takes it."""

    def __init__(self) -> None:
        self._offered: tuple[Build, Model] | None = None

    @contextmanager
    def offering(self, database: Database, number: int, model: Model) -> Iterator[None]:
        """Around a switch, since a snapshot may open the build at once. A failure withdraws it."""
        if build := find_build(database, number):
            for_lists = {spec: table for spec, table in model.tables.items() if spec.for_lists}
            self._offered = build, replace(model, tables=for_lists)
        try:
            yield
        except BaseException:
            self._offered = None
            raise

    def take(self, build: Build) -> Model | None:
        """The model that this build was written from, if it is here."""
        if (offered := self._offered) is None or offered[0].started > build.started:
            return None
        self._offered = None
        return offered[1] if offered[0].identity == build.identity else None
