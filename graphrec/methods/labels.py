"""Readable names for clusters, from the concepts of their items."""

from collections import Counter

import numpy as np

from graphrec.core.sparse import Csr, Floats
from graphrec.model.facts import Facts

# The facets between audience and type, in the order of "women's brown leather hiking boots".
MODIFIERS = ("colour", "pattern", "material", "occasion")


def label_clusters(members: Csr, facts: Facts, least_share: float = 0.5) -> list[str]:
    """`members` is cluster by item. Clusters that would share a label get their number too."""
    width = len(facts.concepts.names)
    counts = members.to_scipy(len(facts.item_keys)) @ facts.item_concepts.to_scipy(width)
    shares = (
        counts.toarray()
        / np.maximum(np.bincount(members.row_ids, members.data, members.n_rows), 1)[:, None]
    )
    overall = np.bincount(facts.item_concepts.indices, minlength=width) / len(facts.item_keys)
    labels = [_label(np.where(row > least_share, row, 0), overall, facts) for row in shares]
    uses = Counter(labels)
    return [
        label if label and uses[label] == 1 else f"{label or 'Cluster'} #{number}"
        for number, label in enumerate(labels)
    ]


def _label(shares: Floats, overall: Floats, facts: Facts) -> str:
    """The most telling concepts among those with a share: a phrase if they have a type."""
    concepts = facts.concepts
    common = np.flatnonzero((shares > 0) & (overall < 1))
    worth = shares[common] * np.log(shares[common] / overall[common])
    has_children = np.isin(common, concepts.parents.indices)
    order = np.lexsort((has_children, -worth))  # of a tie, the more specific
    best: dict[str, str] = {}
    for concept, is_parent in zip(common[order], has_children[order], strict=True):
        facet, name = concepts.facets[concept], concepts.names[concept].lower()
        # A heading such as "Fabrics" cannot stand before a noun.
        is_heading = is_parent and facet in MODIFIERS and name.endswith("s")
        if concepts.labels[concept] and not is_heading:
            best.setdefault(facet, name)
    if "type" in best:
        return _phrase(best)
    if "audience" in best:
        return _phrase(best | {"type": "items"})
    return ", ".join(concepts.names[concept] for concept in common[order][:3])


def _phrase(names: dict[str, str]) -> str:
    """`names` is by facet, the most telling first."""
    noun = names["type"]
    kept = [f for f in names if f in MODIFIERS and f" {names[f]} " not in f" {noun} "][:2]
    words = [names[facet] for facet in MODIFIERS if facet in kept]
    if "audience" in names:
        words.insert(0, _possessive(names["audience"]))
    return " ".join([*words, noun])


def _possessive(audience: str) -> str:
    """Plurals only: "unisex" is an adjective already."""
    if audience.endswith(("men", "children")):
        return f"{audience}'s"
    return f"{audience}'" if audience.endswith("s") else audience
