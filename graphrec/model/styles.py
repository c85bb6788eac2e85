"""Variants of one product, found from title and brand where no column groups them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
from graphrec.model.facts import Facts
from graphrec.model.specs import GROUPS, STYLES
from graphrec.model.tables import Tables

BRAND = "brand"
VARIANT_FACETS = ("colour", "size")
# Titles that so many share, or so many on average, name a kind of thing and not a product.
LARGEST_STYLE, LARGEST_MEAN = 200, 30
# A longer title is a description, and the search for its tails could take hours.
LONGEST_TITLE = 500
# The "s" of "Women's" is no size.
_WORD = re.compile(r"[^\W_]+(?:['\u2019]s\b)?")
_VARIANT_WORDS = frozenset(
    {"xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "2xl", "3xl", "x", "small", "medium", "large"}
    | {"size", "one", "light", "dark", "color", "colour"}
)
# The last part of "Tee - Red", "Tee / M", "Tee, Red" or "Tee (1)".
_TAIL = re.compile(r"(.+)(?:\s[-\u2013|]\s|[/,(])(.{0,40})")
_COPY_NUMBER = re.compile(r"\(\d\)\W{0,7}$")


def style_tables(facts: Facts) -> Tables:
    """Nothing, where a column has grouped some items or no item has a title."""
    if facts.has_variants or not facts.titles.any():
        return {}
    pairs = list(zip(facts.concepts.facets, facts.concepts.names, strict=True))
    is_telling = np.array([facet == BRAND or facet in VARIANT_FACETS for facet, _ in pairs], bool)
    telling = facts.item_concepts.where(is_telling[facts.item_concepts.indices])
    named = [pairs[concept] for concept in telling.indices.tolist()]
    bounds = telling.indptr.tolist()
    concepts = (named[bounds[item] : bounds[item + 1]] for item in range(telling.n_rows))
    styles = styles_of(facts.titles.tolist(), concepts)
    _, firsts, numbers, sizes = np.unique(
        styles, return_index=True, return_inverse=True, return_counts=True
    )
    titled = np.unique(numbers[styles != 0])
    if sizes[titled].sum() > LARGEST_MEAN * len(titled):
        return {}
    styles = np.where(sizes[numbers] > LARGEST_STYLE, 0, styles)
    groups = np.where(styles != 0, firsts[numbers], np.arange(len(styles)))
    return {STYLES: STYLES.table(style=styles), GROUPS: GROUPS.table(group=groups)}


def styles_of(titles: Iterable[str], concepts: Iterable[Sequence[Sequence[str]]]) -> Ints:
    """A key for each item, or 0 for one with no title. `concepts` are pairs of facet and name."""
    names = [_style_of(*item) for item in zip(titles, concepts, strict=True)]
    return np.where(np.array(list(map(bool, names)), np.bool_), keys_of(names), 0)


def _style_of(title: str, concepts: Sequence[Sequence[str]]) -> str:
    """Its brand and its title, without a tail that names only a colour or a size.

    With a brand, its own colours go wherever they stand. Without one, "Red coat" and "Blue coat"
    may well be two products.
    """
    brands, variants = [], set[str]()
    for facet, name in concepts:
        if facet == BRAND:
            brands.append(name.casefold())
        elif facet in VARIANT_FACETS:
            variants.update(_words_of(name))
    title = title.casefold()
    if "(" in title[-10:]:
        title = _COPY_NUMBER.sub("", title)
    words = _WORD.findall(title)
    while words and (words[-1] in variants or words[-1] in _VARIANT_WORDS):
        parts = len(title) <= LONGEST_TITLE and _TAIL.fullmatch(title)
        if not parts or set(_WORD.findall(parts[2])) - variants - _VARIANT_WORDS:
            break
        title = parts[1]
        words = _WORD.findall(title)
    if brands and len(plain := [word for word in words if word not in variants]) > 1:
        words = plain
    return " ".join([*words, "\n", *sorted(brands)]) if words else ""


@lru_cache(4096)
def _words_of(name: str) -> list[str]:
    return _WORD.findall(name.casefold())
