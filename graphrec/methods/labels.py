"""Readable names for clusters, from the concepts of their items, or else by an example."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.model.facts import Concepts, Facts

# The facets between audience and type, in the order of "women's brown leather hiking boots".
MODIFIERS = ("colour", "pattern", "material", "occasion")
# A word fits if it is true of this share of the items. What is true of most needs a "mostly".
FIT, MOST = 0.9, 0.5
MOST_NOUNS = 3
LONGEST_TITLE = 40
# The levels of concepts that are told apart.
DEEPEST = 10


class _Cluster(NamedTuple):
    """`items` is a SciPy array, item by concept, and `weights` add up to 1.

    `shares` are by concept, and `telling` has the cluster's concepts, the most telling first.
    """

    items: Any
    weights: Floats
    shares: Floats
    telling: Ints


def label_clusters(members: Csr, facts: Facts, fit: float = FIT) -> list[str]:
    """`members` is cluster by item.

    Clusters that would share a label also say what most of their items are, or else their number.
    """
    concepts = facts.concepts
    of_items = facts.item_concepts.to_scipy(len(concepts.names))
    overall = of_items.sum(axis=0) / len(facts.item_keys)
    depths, parents = np.zeros(len(overall)), concepts.parents.pattern(len(overall))
    for _ in range(DEEPEST):
        depths = parents @ (depths + 1)
    choices, sales = [], np.bincount(facts.pairs.items, minlength=len(facts.item_keys))
    for number in range(members.n_rows):
        own = slice(*members.indptr[number : number + 2])
        items, weights = of_items[members.indices[own]], members.data[own].astype(float)
        weights /= max(weights.sum(), 1)
        shares = (weights @ items).round(9)
        found = np.flatnonzero((shares > 0) & (overall < 1))
        worth = shares[found] * np.log(shares[found] / overall[found])
        telling = found[np.lexsort((-depths[found], -worth))]  # of a tie, the more specific
        short, long = _labels(_Cluster(items, weights, shares, telling), concepts, fit)
        choices.append((short, long or _by_example(members.indices[own], weights, sales, facts)))
    uses = Counter(short for short, _ in choices)
    labels = [short if short and uses[short] == 1 else long for short, long in choices]
    uses = Counter(labels)
    return [
        label if label and uses[label] == 1 else f"{label or 'Cluster'} #{number}"
        for number, label in enumerate(labels)
    ]


def _labels(cluster: _Cluster, concepts: Concepts, fit: float) -> tuple[str, str]:
    """What fits the items, and the same with what is only true of most."""
    shares = cluster.shares[cluster.telling]
    fitting = cluster.telling[shares >= fit]
    usual = cluster.telling[(shares < fit) & (shares > MOST)]
    words, noun = _words(fitting, concepts), _noun(cluster, concepts, fit)
    if noun or "audience" in words:
        label = _phrase(words, noun or "items")
        more = [word for word in _words(usual, concepts).values() if word not in label.split()]
    else:
        label = ", ".join(concepts.names[concept] for concept in fitting[:3])
        more = [concepts.names[concept] for concept in usual]
    if not more:
        return label, label
    return label, f"{label}, mostly {more[0]}" if label else f"mostly {more[0]}"


def _by_example(items: Ints, weights: Floats, sales: Ints, facts: Facts) -> str:
    """Where no concept fits, the best-seller that has a title stands for the rest."""
    worth = weights * sales[items] * (facts.titles[items] != "")
    if not worth.any():
        return ""
    title = facts.titles[items[worth.argmax()]]
    return f"“{title if len(title) <= LONGEST_TITLE else title[:LONGEST_TITLE] + '…'}” and others"


def _words(candidates: Ints, concepts: Concepts) -> dict[str, str]:
    """The first of the ontology's concepts in each facet."""
    words: dict[str, str] = {}
    for concept in candidates:
        facet, name = concepts.facets[concept], concepts.names[concept].lower()
        # A heading such as "Fabrics" cannot stand before a noun.
        is_plural = facet in MODIFIERS and name.endswith("s")
        is_heading = is_plural and concept in concepts.parents.indices
        if concepts.labels[concept] and not is_heading:
            words.setdefault(facet, name)
    return words


def _noun(cluster: _Cluster, concepts: Concepts, fit: float) -> str:
    """The type that fits, or else the fewest that do together, or nothing if a few are not most."""
    types = np.array(
        [c for c in cluster.telling if concepts.facets[c] == "type" and concepts.labels[c]], int
    )
    if len(fitting := types[cluster.shares[types] >= fit]):
        return concepts.names[int(fitting[0])].lower()
    has_type, left = cluster.items[:, types].toarray(), cluster.weights.copy()
    names: list[str] = []
    while len(names) < MOST_NOUNS and round(1 - left.sum(), 9) < fit:
        gains = (left @ has_type).round(9)
        if not gains.any():
            break
        best = gains.argmax()  # of a tie, the most telling
        names.append(concepts.names[types[best]].lower())
        left[has_type[:, best] > 0] = 0
    covered = round(1 - left.sum(), 9)
    if not names or covered <= min(MOST, fit):
        return ""
    if covered < fit:
        names.append("more")
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _phrase(words: dict[str, str], noun: str) -> str:
    """`words` is by facet, the most telling first."""
    kept = [f for f in words if f in MODIFIERS and f" {words[f]} " not in f" {noun} "][:2]
    phrase = [words[facet] for facet in MODIFIERS if facet in kept]
    if "audience" in words:
        phrase.insert(0, _possessive(words["audience"]))
    return " ".join([*phrase, noun])


def _possessive(audience: str) -> str:
    """Plurals only: "unisex" is an adjective already."""
    if audience.endswith(("men", "children")):
        return f"{audience}'s"
    return f"{audience}'" if audience.endswith("s") else audience
