"""The words of reviews as concepts of their items."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from graphrec.core.sparse import csr_from, empty_csr, from_scipy, stack
from graphrec.model.facts import Concepts, Facts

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
    of_items = csr_from(facts.events.items[written], np.arange(len(written)), 1, item_count)
    uses = from_scipy(of_items.to_scipy(len(written)) @ vectoriser.fit_transform(reviews))
    holders = np.bincount(uses.indices)
    uses = uses.where(holders[uses.indices] > 1)
    weights = uses.data * np.log1p(item_count / holders[uses.indices])
    best = uses.heaviest(weights, count)
    words, columns = np.unique(uses.indices[best], return_inverse=True)
    old = facts.concepts
    items = np.concatenate([old.of_items.row_ids, uses.row_ids[best]])
    held = np.concatenate([old.of_items.indices, columns + len(old.names)])
    concepts = Concepts(
        old.names + vectoriser.get_feature_names_out()[words].tolist(),
        old.facets + [FACET] * len(words),
        old.labels + [()] * len(words),
        stack([old.parents, empty_csr(len(words))]),
        csr_from(items, held, 1, item_count),
    )
    return replace(facts, concepts=concepts)
