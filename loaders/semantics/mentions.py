"""What one title or one catalogue value says, in an ontology's concepts."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.phrases import Lexicon, Match, Words, split_words

TYPE = "type"

_LIST_SEPARATORS = frozenset({",", "/", "and", "or", "+", ";", ":", "|"})
# What follows one of these in a title is an extra or a variant: "Dress with Belt".
_CLAUSE_BREAKS = frozenset({",", ";", ":", "|", "(", ")", "[", "]", "+", "with", "w", "for", "by"})


class ValueReading(NamedTuple):
    """`concepts` are certain. `options` are the types that a shelf of several kinds lists."""

    concepts: frozenset[str]
    options: frozenset[str] = frozenset()
    whole: bool = False


class TitleReading(NamedTuple):
    """`types` are those of the title's main clause, last first; `others` are of other facets."""

    types: tuple[str, ...] = ()
    others: frozenset[str] = frozenset()


def read_title(title: str, brands: tuple[str, ...], lexicon: Lexicon) -> TitleReading:
    """Read a title, leaving out the item's brand: "Red Wing" is no colour."""
    words = split_words(title)
    for brand in brands:
        words = _without(words, split_words(brand))
    types: list[str] = []
    others = []
    last_type_end = 0
    for start, end, concepts in lexicon.find(words):
        for concept in concepts:
            if concept.facet != TYPE:
                others.append(concept.iri)
            elif not types or _CLAUSE_BREAKS.isdisjoint(words[last_type_end:start]):
                types.append(concept.iri)
                last_type_end = end
    return TitleReading(tuple(reversed(types)), frozenset(others))


def read_attribute(value: str, facet: str, lexicon: Lexicon) -> ValueReading:
    """Read a value of one facet's own column. "Black/White" is both colours."""
    words = split_words(value)
    if whole := [concept.iri for concept in lexicon.lookup(words) if concept.facet == facet]:
        return ValueReading(frozenset(whole), whole=True)
    found = (concept for match in lexicon.find(words) for concept in match.concepts)
    return ValueReading(frozenset(concept.iri for concept in found if concept.facet == facet))


def read_shelf(value: str, lexicon: Lexicon, hierarchy: Hierarchy) -> ValueReading:
    """Read a category's name, or a path of them ("Women > Shoes").

    A name that lists things means one or another of them, so only what they share is certain:
    "Boots & Sandals" is footwear, and "Clothing, Shoes & Jewelry" is nothing.
    """
    if ">" in value:
        steps = [read_shelf(step, lexicon, hierarchy) for step in value.split(">")]
        certain = frozenset(iri for step in steps for iri in step.concepts)
        return ValueReading(certain, steps[-1].options)
    words = split_words(value)
    if whole := lexicon.lookup(words):
        return ValueReading(frozenset(concept.iri for concept in whole), whole=True)

    parts = [
        _understood(tuple(part), lexicon)
        for is_separator, part in groupby(words, _LIST_SEPARATORS.__contains__)
        if not is_separator
    ]
    listed: dict[str, set[str]] = defaultdict(set)
    for matches in parts:
        concepts = [concept for match in matches for concept in match.concepts]
        # Only the last type is the thing itself; any before it describe it.
        described = [concept for concept in concepts if concept.facet == TYPE][:-1]
        for concept in concepts:
            if concept not in described:
                listed[concept.facet].add(concept.iri)
    if len(parts) == 1:
        return ValueReading(frozenset(iri for iris in listed.values() for iri in iris))
    options = frozenset(listed[TYPE])
    if not all(parts):
        return ValueReading(frozenset(), options)
    shared = frozenset(iri for iris in listed.values() for iri in hierarchy.shared(iris))
    return ValueReading(shared, options)


def _understood(words: Words, lexicon: Lexicon) -> list[Match]:
    """The labels in a name that ends in a type or has no unknown word; otherwise none.

    Other names are about something else: "Boot Shop" sells polish, and "Old Navy" is a brand.
    """
    matches = lexicon.find(words)
    if not matches or matches[-1].end < len(words):
        return []
    ends_in_type = any(concept.facet == TYPE for concept in matches[-1].concepts)
    all_known = sum(match.end - match.start for match in matches) == len(words)
    return matches if ends_in_type or all_known else []


def _without(words: Words, phrase: Words) -> Words:
    """The words, with a gap where the phrase first stood."""
    for start in range(len(words) if phrase else 0):
        if words[start : start + len(phrase)] == phrase:
            return (*words[:start], "", *words[start + len(phrase) :])
    return words
