"""Users whose events are stored, and whose credit and edges are yet to follow."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.store.database import Reader, Transaction
from graphrec.store.feedback import Uncredited


class Lease(NamedTuple):
    """Which process derives, how long it has been silent, and the server's time, in ms."""

    deriver: str | None
    silent: int
    now: int


class Standing(NamedTuple):
    """The graph's revision, its count of removals, and the number of its current build."""

    revision: int
    removals: int
    build: int | None


def read_lease(reader: Reader) -> Lease:
    return Lease._make(reader.read_one("read_deriver"))


def hold_lease(transaction: Transaction, deriver: str) -> Standing:
    return Standing._make(transaction.run("hold_derivation", deriver=deriver)[0])


def count_removal(transaction: Transaction) -> None:
    transaction.defer("count_removal")


def read_pending(reader: Reader, until: int, limit: int) -> tuple[dict[int, int], list[Uncredited]]:
    """The revision of each user who has waited since `until`, and their feedback in order."""
    found = reader.read("read_pending", until=until, limit=limit)
    feedback = [Uncredited(key, *given) for key, _, own in found for given in own]
    return {key: revision for key, revision, _ in found}, feedback


def mark_pending(transaction: Transaction, user_keys: Ints) -> None:
    transaction.run("mark_pending", keys=user_keys.tolist())


def end_pending(transaction: Transaction, revisions: Mapping[int, int]) -> Ints:
    """Returns those whom no other process has dealt with meanwhile."""
    asked = {"keys": list(revisions), "revisions": list(revisions.values())}
    return np.sort(np.array(transaction.run("end_pending", **asked)[0]["keys"], np.int64))
