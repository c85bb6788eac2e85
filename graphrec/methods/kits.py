"""What a build keeps so that users and items can join it. The fields are part of the format."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows
from graphrec.engine.facts import Facts
from graphrec.engine.link_weights import Network
from graphrec.engine.similarity import Descriptions, by_rarity
from graphrec.keys import keys_of
from graphrec.methods.trusting import Rule
from graphrec.methods.votes import Yardstick


class UserKit(NamedTuple):
    """`concepts` is item by concept, weighted by rarity. `dislikes` weighs low ratings."""

    yardstick: Yardstick
    rule: Rule
    concepts: Rows
    dislikes: float = 0.0


class Linking(NamedTuple):
    """`vectors` is item by term. An item's links are the network's weights over its `scales`."""

    term_keys: Ints
    term_weights: Floats
    vectors: Rows
    together: Rows
    degrees: Floats
    buyers: Floats
    network: Network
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
    yardstick: Yardstick,
    rule: Rule,
    centres: Descriptions,
    dislikes: float = 0.0,
    linking: Linking | None = None,
) -> dict[str, UserKit | ItemKit]:
    keys = concept_keys(facts.concepts.facets, facts.concepts.names)
    # A concept that no item has yet has no weights, so later items do without it.
    used = np.bincount(facts.item_concepts.columns, minlength=len(keys)) > 0
    return {
        "user kit": UserKit(yardstick, rule, by_rarity(facts.item_concepts), dislikes),
        "item kit": ItemKit(keys * used, centres, linking),
    }
