"""What was forgotten or taken back, so that it does not return with the next file."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from graphrec.core.sparse import Ints
from graphrec.store.database import Reader


class Tombstones:
    """Users and items are keys. Times are epoch milliseconds, with NaN for none."""

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        self.forgotten: dict[int, float] = {}
        self._later: dict[int, list[int]] = {}
        self._events: dict[tuple[int, int], list[Mapping[str, Any]]] = {}
        for record in records:
            if "until" in record:
                self.forgotten[record["key"]] = record["until"]
                self._later[record["key"]] = record.get("later", [])
            elif "item" in record:
                self._events.setdefault((record["key"], record["item"]), []).append(record)

    @classmethod
    def read(cls, reader: Reader, user_keys: Ints) -> Tombstones:
        return cls(reader.read_one("read_tombstones", users=user_keys.tolist())["tombstones"])

    @property
    def users(self) -> list[int]:
        return [*self.forgotten, *(user for user, _ in self._events)]

    def cover(self, user: int, item: int, at: float, kind: str, event_id: str) -> bool:
        """Of a forgotten user, only an event that is dated later is new."""
        if user in self.forgotten and (not at > self.forgotten[user] or at in self._later[user]):
            return True
        return any(
            event_id == gone["id"]
            if event_id and gone["id"]
            else (at, kind) == (gone.get("at", inf), gone["kind"])
            for gone in self._events.get((user, item), ())
        )

    def has_retraction(self, user: int, item: int, event_id: str | None, at: float | None) -> bool:
        return any(
            event_id in (None, gone["id"]) and at in (None, gone.get("at"))
            for gone in self._events.get((user, item), ())
        )
