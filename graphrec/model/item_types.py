"""What kind of thing each item is, and whom it is for: in a build, and for one that joins it."""

import re

import numpy as np

from graphrec.core.sparse import Csr, Ints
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
# Its family is the commonest that has no more than this share of the items, or else its type.
LARGEST_FAMILY = 1 / 3


def type_tables(facts: Facts) -> Tables:
    names, facets = facts.concepts.names, facts.concepts.facets
    sizes = np.bincount(facts.item_concepts.indices, minlength=len(names))
    is_type = np.array([facet == TYPE for facet in facets], np.bool_)
    if not sizes[is_type].any():
        is_type = np.array([bool(_CATEGORY.search(facet)) for facet in facets], np.bool_)
    bits = AUDIENCE_BITS | {UNISEX: AUDIENCE_BITS["Women"] | AUDIENCE_BITS["Men"]}
    roles = CONCEPT_ROLES.table(
        type_share=sizes * (is_type & (sizes >= FEWEST_ITEMS)) / len(facts.item_keys),
        audiences=[
            bits.get(name, 0) * (facet == AUDIENCE)
            for name, facet in zip(names, facets, strict=True)
        ],
    )
    return {CONCEPT_ROLES: roles} | types_of(facts.item_concepts, roles)


def types_of(concepts: Csr, roles: Table) -> Tables:
    """`concepts` is item by concept, with their ancestors."""
    shares = concepts.with_data(roles["type_share"][concepts.indices])
    shares = shares.where(shares.data > 0)
    types = _greatest(shares.with_data(-shares.data))
    families = _greatest(shares.where(shares.data <= LARGEST_FAMILY))
    audiences = np.zeros(concepts.n_rows, np.int8)
    np.bitwise_or.at(audiences, concepts.row_ids, roles["audiences"][concepts.indices])
    # What is for women and men alike tells nothing of its buyer.
    audiences[audiences & 3 == 3] = 0
    return {
        TYPES: TYPES.table(type=types, family=np.where(families < 0, types, families)),
        AUDIENCES: AUDIENCES.table(audiences=audiences),
    }


def _greatest(rows: Csr) -> Ints:
    """The column of each row's greatest entry, or -1."""
    found, entries = np.full(rows.n_rows, -1), rows.heaviest(rows.data, 1)
    found[rows.row_ids[entries]] = rows.indices[entries]
    return found
