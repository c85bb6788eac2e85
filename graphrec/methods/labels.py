"""Readable names for clusters, from the concepts of their items."""

from collections import Counter

import numpy as np

from graphrec.engine.arrays import Floats, Rows
from graphrec.engine.facts import Facts

# In the order of a phrase: "Women Leather Boots".
PHRASE = ("audience", "colour", "material", "type")


def label_clusters(members: Rows, facts: Facts, least_share: float = 0.5) -> list[str]:
    """`members` is cluster by item. Clusters that would share a label get their number too."""
    width = len(facts.concepts.names)
    counts = members.matrix(len(facts.item_keys)) @ facts.item_concepts.matrix(width)
    shares = (
        counts.toarray()
        / np.maximum(np.bincount(members.owners, members.values, members.height), 1)[:, None]
    )
    overall = np.bincount(facts.item_concepts.columns, minlength=width) / len(facts.item_keys)
    labels = [_label(np.where(row > least_share, row, 0), overall, facts) for row in shares]
    uses = Counter(labels)
    return [
        label if label and uses[label] == 1 else f"{label or 'Cluster'} #{number}"
        for number, label in enumerate(labels)
    ]


def _label(shares: Floats, overall: Floats, facts: Facts) -> str:
    """The most telling concepts among those with a share."""
    common = np.flatnonzero((shares > 0) & (overall < 1))
    telling = common[np.argsort(-shares[common] * np.log(shares[common] / overall[common]))]
    best: dict[str, str] = {}
    for concept in telling:
        best.setdefault(facts.concepts.facets[concept], facts.concepts.names[concept])
    if "type" in best:
        return " ".join(best[facet] for facet in PHRASE if facet in best)
    return ", ".join(facts.concepts.names[concept] for concept in telling[:3])
