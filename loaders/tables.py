"""Checked tables as facts, with no database: the same facts that loading them would give."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphrec.engine.arrays import positions
from graphrec.engine.facts import Events, Facts
from graphrec.keys import keys_of
from graphrec.loaders.interactions import keyed
from graphrec.loaders.items import tag
from graphrec.loaders.merging import one_row_per_event_id
from graphrec.loaders.ontology import read_ontology
from graphrec.loaders.reading import Attributes, facet_columns
from graphrec.store.facts import assemble_concepts


def facts_of(table: pd.DataFrame, items: Mapping[str, Attributes] | None = None) -> Facts:
    rows = one_row_per_event_id(keyed(table))
    catalogue_keys = keys_of(items or ())
    user_keys, item_keys = np.unique(rows["user"]), np.union1d(rows["item"], catalogue_keys)
    events = Events(
        positions(user_keys, rows["user"]),
        positions(item_keys, rows["item"]),
        rows["rating"].to_numpy(),
        rows["at"].to_numpy(),
    )
    records = []
    if items:
        ontology = read_ontology()
        tagging = tag(items, sorted(facet_columns(items)), ontology)
        holders = defaultdict(list)
        for key, iris in zip(catalogue_keys.tolist(), tagging.item_concepts, strict=True):
            for iri in iris:
                holders[iri].append(key)
        records = [vars(c) | {"items": holders[c.iri]} for c in (*ontology, *tagging.concepts)]
    concepts = assemble_concepts(records, item_keys)
    titled = keys_of(id for id, attributes in (items or {}).items() if attributes.get("title"))
    catalogued = np.isin(item_keys, titled) | (concepts.of_items.lengths > 0)
    return Facts(
        user_keys, item_keys, events, rows["review"].to_numpy(object), concepts, catalogued
    )
