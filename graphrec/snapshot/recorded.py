"""What a writer tells its own snapshot, which so need not read it back."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from graphrec.core.sparse import Ints
from graphrec.model.tables import Table
from graphrec.store.current import Build


class RecordedUser(NamedTuple):
    """`previous` is the revision of their last change before this one, or infinity where a snapshot
    must not rely on it. `rejected` has the keys of some of the items that they have disliked.
    """

    id: str
    previous: float
    rejected: list[int]


class Recorded(NamedTuple):
    """The users of one commit's events, in the order of their keys. `events` has all of
    theirs, and `history` their rows in `build`, whose revision is that of the commit.
    """

    build: Build
    user_keys: Ints
    users: list[RecordedUser]
    events: dict[str, NDArray[Any]]
    history: Table
