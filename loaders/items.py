"""A checked catalogue into the graph."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

import numpy as np

from graphrec.errors import InputError
from graphrec.keys import keys_of
from graphrec.live.updates import Updates
from graphrec.loaders.concepts import Catalogue, Concept
from graphrec.loaders.ontology import read_ontology
from graphrec.loaders.reading import Attributes, facet_columns
from graphrec.loaders.tagging import Tagging, tag_items
from graphrec.progress import Progress
from graphrec.store import catalogue as stored
from graphrec.store.batches import NODES, slices
from graphrec.store.catalogue import Description
from graphrec.store.database import Database, Transaction
from graphrec.store.facts import read_items


def check_availability(items: Mapping[str, Attributes]) -> None:
    for id, attributes in items.items():
        if stored.is_available(value := attributes.get("available")) is None:
            raise InputError(f"Item {id!r} is available {value!r}. Write true, false or a count.")


def tag(
    items: Mapping[str, Attributes],
    facets: list[str],
    ontology: list[Concept],
    stored_typed: int = 0,
    stored_items: int = 0,
) -> Tagging:
    def values(cell: str | list[str] | None) -> tuple[str, ...]:
        return (cell,) if isinstance(cell, str) else tuple(cell or ())

    catalogue = Catalogue(
        list(items),
        [" ".join(values(item.get("title"))) for item in items.values()],
        {name: [values(item.get(name)) for item in items.values()] for name in facets},
    )
    return tag_items(catalogue, ontology, stored_typed, stored_items)


def load_items(
    database: Database, items: Mapping[str, Attributes], updates: Updates, progress: Progress
) -> Counter[str]:
    """The file's columns replace an item's own. Columns that the file lacks are kept."""
    state = stored.read_state(database)
    earlier = stored.read_descriptions(database, list(items)) if state.items else {}
    merged = {
        id: earlier[id].attributes | attributes if id in earlier else attributes
        for id, attributes in items.items()
    }
    facets = _settle_columns(database, items, state)
    ontology = read_ontology()
    tagging = tag(merged, facets, ontology, state.typed, state.described)
    if state.described and (tagging.fits != (state.typed > 0) or facets != state.facets):
        # This file changes how the whole catalogue reads, so the stored items are read again.
        earlier = stored.read_descriptions(database, read_items(database).ids.tolist())
        merged = {id: item.attributes for id, item in earlier.items() if item.attributes} | merged
        tagging = tag(merged, facets, ontology)
    changed = [
        (id, Description(attributes, concepts))
        for (id, attributes), concepts in zip(merged.items(), tagging.item_concepts, strict=True)
        if earlier.get(id) != ({k: v for k, v in attributes.items() if v is not None}, concepts)
    ]
    used = {iri for _, description in changed for iri in description.concepts}
    if any(concept.iri in used for concept in ontology):
        stored.write_concepts(database, list(map(asdict, ontology)), in_ontology=True)
    own = [asdict(concept) for concept in tagging.concepts if concept.iri in used]
    stored.write_concepts(database, own, in_ontology=False)
    counts = Counter(described_items=len(changed))
    with progress.task("Loading items", len(changed)) as advance:
        for batch in slices(len(changed), updates.batch_size(database, 2 * NODES)):
            counts["new_items"] += database.change(partial(_write, dict(changed[batch]), updates))
            advance(batch.stop - batch.start)
    return counts


def _write(
    items: Mapping[str, Description], updates: Updates, transaction: Transaction, revision: int
) -> int:
    new_items = stored.write_items(transaction, revision, items)
    if update := updates.begin(transaction, revision):
        update.add_items(keys_of(items))
    return new_items


def keep_only(database: Database, items: Mapping[str, Attributes]) -> Counter[str]:
    """Take a loaded catalogue for the whole stock. Its own `available` column has had its say."""
    others = np.setdiff1d(read_items(database).keys, keys_of(items))
    listed = keys_of(id for id, attributes in items.items() if "available" not in attributes)
    return Counter(
        restored_items=stored.set_available(database, listed, True),
        withdrawn_items=stored.set_available(database, others, False),
    )


def _settle_columns(
    database: Database, items: Mapping[str, Attributes], state: stored.CatalogueState
) -> list[str]:
    """The facet columns. A column keeps its role, so that a small update goes with the rest."""
    filled = {name for item in items.values() for name, value in item.items() if value}
    # A few rows may be too few to show that values repeat, so a larger file gets another say.
    unsettled = (
        filled - set(state.facets) - set(state.others if len(items) <= state.described else ())
    )
    if not unsettled:
        return state.facets
    facets = sorted({*state.facets, *unsettled.intersection(facet_columns(items))})
    others = sorted({*state.others, *unsettled} - set(facets))
    if (facets, others) != (state.facets, state.others):
        stored.write_columns(database, facets, others)
    return facets
