"""Find the labels of concepts in text. Where two overlap, the longer wins."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from graphrec.loaders.semantics.concepts import Concept

Words = tuple[str, ...]

# Marks that part phrases are kept as words, so that no label is found across one.
_WORD = re.compile(r"[^\W_]+|[,;:/|()\[\]+]")
_ACCENT_OR_APOSTROPHE = re.compile("[\u0300-\u036f\u2018\u2019]")


class Match(NamedTuple):
    """`words[start:end]` is a label of these concepts."""

    start: int
    end: int
    concepts: tuple[Concept, ...]


def split_words(text: str) -> Words:
    """The words of a text, without case, accents, apostrophes or hyphens."""
    if not text.isascii():
        text = text.replace("\u2013", "-").replace("\u2014", " - ").replace("\u2122", " ")
        text = _ACCENT_OR_APOSTROPHE.sub("", unicodedata.normalize("NFKD", text))
    text = text.casefold().replace("'", "").replace("&", " and ").replace(" - ", ";")
    return tuple(_WORD.findall(text))


class Lexicon:
    """The names and labels of an ontology's concepts."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        owners: dict[Words, list[Concept]] = defaultdict(list)
        for concept in concepts:
            for label in {split_words(text) for text in (concept.name, *concept.labels)} - {()}:
                owners[label].append(concept)
        self._concepts = {label: tuple(found) for label, found in owners.items()}
        self._prefixes = {label[:end] for label in owners for end in range(1, len(label) + 1)}
        self._first_words = {label[0] for label in owners}

    def lookup(self, words: Words) -> tuple[Concept, ...]:
        """The concepts that have exactly these words as a label."""
        return self._concepts.get(words, ())

    def find(self, words: Words) -> list[Match]:
        """The labels among the words, left to right, none overlapping."""
        matches = []
        overlapping, reached = False, 0
        for start, word in enumerate(words):
            if word not in self._first_words:
                continue
            for end in range(start + 1, len(words) + 1):
                phrase = words[start:end]
                if phrase not in self._prefixes:
                    break
                if phrase in self._concepts:
                    matches.append(Match(start, end, self._concepts[phrase]))
                    overlapping = overlapping or start < reached
                    reached = end
        return _longest(matches) if overlapping else matches


def _longest(matches: list[Match]) -> list[Match]:
    # Of two equally long phrases the later wins, as English puts the noun last.
    kept = []
    taken: set[int] = set()
    for match in sorted(matches, key=lambda match: (match.start - match.end, -match.start)):
        span = range(match.start, match.end)
        if taken.isdisjoint(span):
            taken.update(span)
            kept.append(match)
    return sorted(kept)
