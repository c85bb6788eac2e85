"""What a build keeps so that users and items can join it. The fields are part of the format."""

from typing import NamedTuple

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.engine.concept_similarity import Descriptions, by_rarity
from graphrec.engine.link_mlp import LinkMlp
from graphrec.model.facts import Facts
from graphrec.model.trust_builder import Rule
from graphrec.model.weighting import EventWeighting


class UserKit(NamedTuple):
    """`concepts` is item by concept, weighted by rarity. `dislikes` weighs low ratings."""

    weighting: EventWeighting
    rule: Rule
    concepts: Csr
    dislikes: float = 0.0


class Linking(NamedTuple):
    """`vectors` is item by term. An item's links are the network's weights over its `scales`."""

    term_keys: Ints
    term_weights: Floats
    vectors: Csr
    together: Csr
    degrees: Floats
    buyers: Floats
    network: LinkMlp
    scales: Floats
    weight: float


class ItemKit(NamedTuple):
    """`centres` describes the medoids."""

    concept_keys: Ints
    centres: Descriptions
    linking: Linking | None = None


def concept_keys(facets: list[str], names: list[str]) -> Ints:
    return keys_of(f"{facet}\n{name}" for facet, name in zip(facets, names, strict=True))


def make_kits(
    facts: Facts,
    weighting: EventWeighting,
    rule: Rule,
    centres: Descriptions,
    dislikes: float = 0.0,
    linking: Linking | None = None,
) -> dict[str, UserKit | ItemKit]:
    keys = concept_keys(facts.concepts.facets, facts.concepts.names)
    # A concept that no item has yet has no weights, so later items do without it.
    used = np.bincount(facts.item_concepts.indices, minlength=len(keys)) > 0
    return {
        "user kit": UserKit(weighting, rule, by_rarity(facts.item_concepts), dislikes),
        "item kit": ItemKit(keys * used, centres, linking),
    }
