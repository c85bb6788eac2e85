"""A checked catalogue into the graph: first a plan, which only reads, and then the writes."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from graphrec.core.attribute_types import Values, apply_types, as_text, column_types
from graphrec.core.availability import withheld_after
from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.core.times import now
from graphrec.loaders.columns import IGNORED, role_of, settle_columns, with_marks
from graphrec.loaders.reading.separators import split_cell
from graphrec.loaders.semantics.concepts import Catalogue, Concept
from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.ontology import clothing_ontology
from graphrec.loaders.semantics.tagging import Tagging, decisive_count, tag_items
from graphrec.loaders.sources import Sources
from graphrec.store import catalogue as stored
from graphrec.store.batches import NODES, slices
from graphrec.store.catalogue import CatalogueState, Columns, Description
from graphrec.store.concepts import (
    drop_unused_concepts,
    read_ontology,
    replace_ontology,
    write_concepts,
)
from graphrec.store.database import Database, Transaction
from graphrec.store.facts import read_items, words_of
from graphrec.updates.writer import Writer

_UNKNOWN = Description({}, [], listed=False)


class Plan(NamedTuple):
    """`items` are those that were tagged, which is all of the graph's if the plan `is_whole`."""

    state: CatalogueState
    columns: Columns
    ontology: list[Concept]
    is_new_ontology: bool
    is_whole: bool
    items: dict[str, Values]
    tagging: Tagging
    changed: dict[str, Description]
    frees_concepts: bool  # whether an item loses one, which may leave that with no items


def stored_ontology(database: Database) -> list[Concept]:
    found = (
        Concept(iri, name, facet, tuple(parents), tuple(labels), always)
        for iri, name, facet, parents, labels, always in read_ontology(database)
    )
    return sorted(found, key=lambda concept: concept.iri)


def plan_items(database: Database | None, sources: Sources, whole: bool = False) -> Plan:
    """The file's columns replace an item's own, and the others are kept. Attributes from the
    interactions only fill gaps.
    """
    state = stored.read_state(database) if database else CatalogueState()
    items, gaps = sources.items or {}, sources.embedded
    earlier = (
        stored.read_descriptions(database, list({**gaps, **items}))
        if database and state.items
        else {}
    )
    given = (
        {id: gaps.get(id, {}) | items.get(id, {}) for id in {**items, **gaps}} if gaps else items
    )
    enough = decisive_count(state.typed, state.items, len(given))
    described = stored.count_described(database, enough) if database else 0
    columns = settle_columns(given, sources.roles, state.columns, described)
    before = stored_ontology(database) if database and state.has_own_ontology else None
    ontology = sources.ontology or before or clothing_ontology()
    ignored = {name: None for name in columns.chosen if role_of(name, columns) == IGNORED}

    def attributes_of(ids: Iterable[str]) -> dict[str, Values]:
        return {
            id: {
                **gaps.get(id, {}),
                **earlier.get(id, _UNKNOWN).attributes,
                **items.get(id, {}),
                **ignored,
            }
            for id in ids
        }

    merged = attributes_of(given)
    unmarked, columns = columns, with_marks(merged, columns)
    tagging = _tag(merged, columns, ontology, state.typed, described)
    is_optional = not all(concept.always for concept in ontology)
    # These change how the whole catalogue reads, so the stored items are read again.
    whole |= bool(sources.ontology or sources.roles) or columns.facets != state.columns.facets
    whole |= columns != unmarked
    whole |= is_optional and tagging.fits != (state.typed > 0)
    texts = columns.kept_as_text(sources.group_column or state.group_column)
    untyped = set(columns.others) - texts - columns.types.keys()
    known = {*state.columns.facets, *state.columns.others}
    whole |= not texts.isdisjoint(columns.types)
    # Only a file of all the items can show that a column of text is one of numbers after all.
    whole |= len(given) >= described > 0 and bool(column_types(merged.values(), untyped & known))
    if whole and database and state.items:
        earlier = stored.read_descriptions(database, read_items(database).ids.tolist())
        if others := [id for id, item in earlier.items() if item.attributes and id not in given]:
            merged = attributes_of([*others, *given])
            columns = with_marks(merged, unmarked)
        if others or described:
            tagging = _tag(merged, columns, ontology)
    columns = _convert(merged, columns, untyped if whole else untyped - known, texts)
    # A date reads back as the text that it was, so comparing would not show that it is one now.
    retyped = {name for name, _ in columns.types.items() ^ state.columns.types.items()}
    changed = {}
    for (id, attributes), concepts in zip(merged.items(), tagging.item_concepts, strict=True):
        old = earlier.get(id, _UNKNOWN)
        told = items.get(id, {}) if old.listed else given.get(id, {})
        said = {name: value for name, value in told.items() if name not in ignored}
        said |= {name: None for name in ignored if name in old.attributes}
        withheld = withheld_after(old.withheld, old.attributes, said)
        new = Description(attributes, concepts, id in items or old.listed, withheld)
        filled: Values = {name: value for name, value in attributes.items() if value is not None}
        is_same = id in earlier and old == new._replace(attributes=filled, withdrawn=old.withdrawn)
        if not is_same or retyped.intersection(filled):
            changed[id] = new
    is_new = sources.ontology is not None and sources.ontology != before
    frees = any(
        set(earlier[id].concepts) - set(changed[id].concepts) for id in changed if id in earlier
    )
    return Plan(state, columns, ontology, is_new, whole, merged, tagging, changed, frees)


def _convert(
    items: Mapping[str, Values], columns: Columns, undecided: set[str], texts: set[str]
) -> Columns:
    """Give values their column's type, in place. A column keeps it, unless it is now in `texts`."""
    for name in texts.intersection(columns.types):
        for item in (item for item in items.values() if name in item):
            item[name] = as_text(item[name])
    types = {name: kind for name, kind in columns.types.items() if name not in texts}
    types |= column_types(items.values(), sorted(undecided))
    apply_types(items.values(), types)
    return columns._replace(types=types)


def _tag(
    items: Mapping[str, Values],
    columns: Columns,
    ontology: list[Concept],
    typed: int = 0,
    described: int = 0,
) -> Tagging:
    def values(item: Values, name: str) -> tuple[str, ...]:
        text = as_text(item.get(name))
        return tuple(split_cell(text or (), columns.lists.get(name), columns.paths.get(name)))

    has_title = "title" in columns.texts
    catalogue = Catalogue(
        list(items),
        [words_of([as_text(item.get("title"))] * has_title) for item in items.values()],
        {name: [values(item, name) for item in items.values()] for name in columns.facets},
        frozenset(columns.paths),
    )
    return tag_items(catalogue, ontology, typed, described)


def load_items(database: Database, plan: Plan, updates: Writer, progress: Progress) -> int:
    """Returns how many items are new."""
    used = {iri for description in plan.changed.values() for iri in description.concepts}
    if plan.is_new_ontology:
        replace_ontology(database, list(map(vars, plan.ontology)))
    elif not plan.state.has_own_ontology and any(c.iri in used for c in plan.ontology):
        hierarchy = Hierarchy({concept.iri: concept.parents for concept in plan.ontology})
        needed = set().union(*map(hierarchy.lineage, used))
        # Once the graph has it, only a later release's new concepts can be missing.
        concepts = [c for c in plan.ontology if c.iri in needed or not plan.state.typed]
        write_concepts(database, list(map(vars, concepts)), in_ontology=True)
    # A path that was one flat concept keeps its items, and only gains its parents.
    own_hierarchy = Hierarchy({concept.iri: concept.parents for concept in plan.tagging.concepts})
    reached = set().union(*map(own_hierarchy.lineage, used))
    own = [vars(c) for c in plan.tagging.concepts if c.iri in reached or plan.is_whole]
    write_concepts(database, own, in_ontology=False)
    # New items join a build by their text columns, and a rerun must still see a change of facets.
    texts_first = plan.state.columns._replace(texts=plan.columns.texts)
    if texts_first != plan.state.columns:
        stored.write_columns(database, texts_first)
    new_items = write_descriptions(database, plan.changed, updates, progress, plan.columns.types)
    if plan.columns != texts_first:
        stored.write_columns(database, plan.columns)
    if plan.frees_concepts or (plan.is_whole and plan.state.items):
        drop_unused_concepts(database)
    return new_items


def write_descriptions(
    database: Database,
    items: Mapping[str, Description],
    updates: Writer,
    progress: Progress,
    types: Mapping[str, str] | None = None,
) -> int:
    """`types` are those of the columns, by default as the graph has them."""
    kinds = stored.read_state(database).columns.types if types is None else types
    began = now()

    def write(some: Mapping[str, Description], transaction: Transaction, revision: int) -> int:
        new_items = stored.write_items(transaction, revision, some, kinds, began)
        if update := updates.begin(transaction, revision):
            update.add_items(keys_of(some))
        return new_items

    new_items, listed = 0, list(items.items())
    with progress.task("Loading items", len(listed)) as advance:
        for batch in slices(len(listed), updates.batch_size(database, 2 * NODES)):
            new_items += database.change(partial(write, dict(listed[batch])))
            advance(batch.stop - batch.start)
    return new_items
