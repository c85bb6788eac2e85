"""What kind of thing each item is, and whom it is for: in a build, and for one that joins it."""

import re

import numpy as np

from graphrec.core.sparse import Csr
from graphrec.model.facts import Facts
from graphrec.model.specs import AUDIENCES, CONCEPT_ROLES, TYPES
from graphrec.model.tables import Table, Tables

TYPE, AUDIENCE = "type", "audience"
AUDIENCE_BITS = {"Women": 1, "Men": 2, "Children": 4}
UNISEX = "Unisex"
# Where the ontology gives no types, these facets do.
_CATEGORY = re.compile(r"categor|type|genre|department|aisle|taxonomy")
# An item's type is its rarest such concept that has this many items.
FEWEST_ITEMS = 3


def type_tables(facts: Facts) -> Tables:
    names, facets = facts.concepts.names, facts.concepts.facets
    sizes = np.bincount(facts.item_concepts.indices, minlength=len(names))
    is_type = np.array([facet == TYPE for facet in facets], np.bool_)
    if not sizes[is_type].any():
        is_type = np.array([bool(_CATEGORY.search(facet)) for facet in facets], np.bool_)
    bits = AUDIENCE_BITS | {UNISEX: AUDIENCE_BITS["Women"] | AUDIENCE_BITS["Men"]}
    roles = CONCEPT_ROLES.table(
        type_size=sizes * (is_type & (sizes >= FEWEST_ITEMS)),
        audiences=[
            bits.get(name, 0) * (facet == AUDIENCE)
            for name, facet in zip(names, facets, strict=True)
        ],
    )
    return {CONCEPT_ROLES: roles} | types_of(facts.item_concepts, roles)


def types_of(concepts: Csr, roles: Table) -> Tables:
    """`concepts` is item by concept, with their ancestors."""
    sizes = concepts.with_data(roles["type_size"][concepts.indices])
    sizes = sizes.where(sizes.data > 0)
    rarest = sizes.heaviest(-sizes.data, 1)
    types, audiences = np.full(concepts.n_rows, -1), np.zeros(concepts.n_rows, np.int8)
    types[sizes.row_ids[rarest]] = sizes.indices[rarest]
    np.bitwise_or.at(audiences, concepts.row_ids, roles["audiences"][concepts.indices])
    # What is for women and men alike tells nothing of its buyer.
    audiences[audiences & 3 == 3] = 0
    return {TYPES: TYPES.table(type=types), AUDIENCES: AUDIENCES.table(audiences=audiences)}
