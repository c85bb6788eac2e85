"""An item's page: what it is, what goes with it, and who would want it."""

from typing import Any

from graphrec.console.visit import Page, Visit, part
from graphrec.core.keys import key_of, keys_of
from graphrec.errors import unknown
from graphrec.model.specs import ITEM_CLUSTERS
from graphrec.store.fields import read_cells_of
from graphrec.store.summaries import item_summary

SHOWN = 8
# An audience scores every user. In a larger shop, it waits until someone asks for it.
MOST_USERS_UNASKED = 10_000


def show(visit: Visit) -> Page:
    shop, snapshot, id = visit.shop, visit.snapshot, visit.address.get("id")
    key = key_of(id)
    if (card := visit.cards([key]).get(key)) is None:
        raise unknown("item", id[:100])
    model, cluster = visit.model, None
    if (item := int(model.items.find(keys_of([id]))[0])) >= 0 and model.has(ITEM_CLUSTERS):
        cluster = int(model.table(ITEM_CLUSTERS)["cluster"][item])
    is_asked = len(model.base.user_keys) <= MOST_USERS_UNASKED or visit.address.get("audience")
    values = {
        "card": card,
        "is_offered": key not in snapshot.stock.withdrawn,
        "cluster": cluster,
        "labels": snapshot.stored.cluster_labels,
        "summary": part(lambda: item_summary(visit.database, key)),
        "columns": part(lambda: _columns(visit, id)),
        "similar": part(lambda: visit.listed(shop.similar(id, SHOWN))),
        "together": part(lambda: visit.listed(shop.together(id, SHOWN))),
        "audience": part(lambda: _audience(visit, id)) if is_asked else None,
    }
    return Page("item", values)


def _columns(visit: Visit, id: str) -> dict[str, Any]:
    names = [name for name in visit.snapshot.directory.fields.names() if name != "title"]
    cells = read_cells_of(visit.database, names, keys_of([id])).get(key_of(id), [])
    return {name: cell for name, cell in zip(names, cells, strict=False) if cell is not None}


def _audience(visit: Visit, id: str) -> dict[str, float]:
    def work() -> dict[int, float]:
        return {key_of(row.user_id): row.score for row in visit.shop.audience(id, SHOWN)}

    return visit.named(visit.kept("audience", work, id, visit.snapshot.build.revision))
