"""The paths behind a list's items."""

from graphrec.core.sparse import Floats, Ints
from graphrec.results import ItemName, Path
from graphrec.signals.ranker import Ranking
from graphrec.snapshot.snapshot import Snapshot

# Stands for a user or an item that was removed during the request.
GONE = ItemName("(removed)", None)


class _Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def item(self, items: Ints) -> list[ItemName]:
        keys = self._snapshot.stock.keys[items]
        names = self._snapshot.directory.item_names(keys)
        return [names.get(key, GONE) for key in keys.tolist()]

    def user(self, user_keys: Ints) -> list[str]:
        ids = self._snapshot.directory.user_ids(user_keys)
        return [ids.get(key, GONE.id) for key in user_keys.tolist()]

    def cluster(self, cluster: int) -> str:
        return self._snapshot.stored.cluster_labels[cluster]


def explain_items(
    snapshot: Snapshot, ranking: Ranking, items: Ints, scores: Floats, for_shoppers: bool
) -> list[tuple[Path, ...]]:
    """For each item, every path that added to its score, greatest share first."""
    paths = snapshot.ranker.explain(ranking, items, _Names(snapshot), for_shoppers)
    return [
        tuple(sorted(paths[item], key=lambda path: -path.share)) if score > 0 else ()
        for item, score in zip(items.tolist(), scores, strict=True)
    ]
