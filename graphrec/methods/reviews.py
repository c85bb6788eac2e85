"""The words of reviews as concepts of their items."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from graphrec.engine.arrays import empty_rows, rows_from, rows_of_matrix, stack
from graphrec.engine.facts import Concepts, Facts

FACET = "review"
_WORD = re.compile(r"[^\W\d_]{3,}")
_CONTRACTION = re.compile(r"\w+n['\u2019]t\b|&\w+;|<[^<>]*>")


def with_review_words(facts: Facts, count: int) -> Facts:
    """Give each item the `count` words that most mark out its reviews, by TF-IDF.

    Words are lower-case English lemmas, without stop words, that occur for two items or more.
    """
    written = np.flatnonzero(facts.reviews != "")
    if not count or not len(written):
        return facts
    import simplemma
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    lemma = cache(lambda word: simplemma.lemmatize(word, "en").lower())

    def lemmas(text: str) -> set[str]:
        words = set(_WORD.findall(_CONTRACTION.sub(" ", text.lower()))) - ENGLISH_STOP_WORDS
        return {lemma(word) for word in words}.difference(ENGLISH_STOP_WORDS)

    vectoriser = CountVectorizer(analyzer=list)
    reviews = [lemmas(text) for text in facts.reviews[written]]
    if not any(reviews):
        return facts
    item_count = len(facts.item_keys)
    of_items = rows_from(facts.events.items[written], np.arange(len(written)), 1, item_count)
    uses = rows_of_matrix(of_items.matrix(len(written)) @ vectoriser.fit_transform(reviews))
    holders = np.bincount(uses.columns)
    uses = uses.where(holders[uses.columns] > 1)
    weights = uses.values * np.log1p(item_count / holders[uses.columns])
    best = uses.heaviest(weights, count)
    words, columns = np.unique(uses.columns[best], return_inverse=True)
    old = facts.concepts
    items = np.concatenate([old.of_items.owners, uses.owners[best]])
    held = np.concatenate([old.of_items.columns, columns + len(old.names)])
    concepts = Concepts(
        old.names + vectoriser.get_feature_names_out()[words].tolist(),
        old.facets + [FACET] * len(words),
        old.labels + [()] * len(words),
        stack([old.parents, empty_rows(len(words))]),
        rows_from(items, held, 1, item_count),
    )
    return replace(facts, concepts=concepts)
