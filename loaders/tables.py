"""Checked tables as facts, with no database: the same facts that loading them would give."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.sparse import index_of
from graphrec.loaders.interactions import split_guests
from graphrec.loaders.items import plan_items
from graphrec.loaders.merging import one_row_per_event_id
from graphrec.loaders.sources import Sources
from graphrec.model.facts import Events, Facts, at_order_times, order_numbers
from graphrec.store.facts import assemble_concepts, assemble_follows, assemble_items


def facts_of(sources: Sources) -> Facts:
    table, _, trust, group_column, *_ = sources
    assert table is not None
    plan = plan_items(None, sources) if sources.items or sources.embedded else None
    of_customers, of_guests = split_guests(table)
    rows = one_row_per_event_id(pd.concat([of_customers, of_guests], ignore_index=True))
    items = plan.items if plan else {}
    stated: list[Any] = (
        [[], [], []]
        if trust is None
        else [keys_of(trust["user_id"]), keys_of(trust["trusted_id"]), trust["weight"]]
    )
    catalogue_keys = keys_of(items)
    user_keys = np.unique(
        np.concatenate([rows["user"], *(np.array(k, np.int64) for k in stated[:2])])
    )
    item_keys = np.union1d(rows["item"], catalogue_keys)
    events = Events(
        index_of(user_keys, rows["user"]),
        index_of(item_keys, rows["item"]),
        rows["rating"].to_numpy(),
        at_order_times(
            rows["user"].to_numpy(), rows["order_id"].to_numpy(object), rows["at"].to_numpy()
        ),
        rows["quantity"].to_numpy(),
    )
    records = []
    if plan:
        ontology, tagging = plan.ontology, plan.tagging
        holders = defaultdict(list)
        for key, iris in zip(catalogue_keys.tolist(), tagging.item_concepts, strict=True):
            for iri in iris:
                holders[iri].append(key)
        records = [vars(c) | {"items": holders[c.iri]} for c in (*ontology, *tagging.concepts)]
    concepts = assemble_concepts(records, item_keys)
    texts = [list(map(item.get, plan.columns.texts)) for item in items.values()] if plan else []
    groups = [
        g if isinstance(g := item.get(group_column or ""), str) else "" for item in items.values()
    ]
    described = assemble_items(item_keys, catalogue_keys, texts, groups)
    follows = assemble_follows(user_keys, *stated)
    kinds, reviews = (rows[name].to_numpy(object) for name in ("kind", "review"))
    return Facts(
        user_keys,
        item_keys,
        events,
        kinds,
        reviews,
        concepts,
        *described,
        follows,
        guest_keys=np.unique(of_guests["user"]),
        orders=order_numbers(rows["order_id"].to_numpy(object)),
    )
