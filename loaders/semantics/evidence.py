"""Weigh what an item's columns and title say, and settle on its concepts."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from graphrec.loaders.semantics.concepts import Concept
from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.mentions import (
    TYPE,
    TitleReading,
    ValueReading,
    read_attribute,
    read_shelf,
    read_title,
)
from graphrec.loaders.semantics.phrases import Lexicon

# Where columns disagree on the type, the title outweighs one value but not two.
_TITLE_VOTES = 1.5


# Making one takes longer than tagging a few items does.
_lexicon_of = lru_cache(1)(Lexicon)


class Value(NamedTuple):
    """A catalogue value. `facet` is that of its column, or None in a general column."""

    text: str
    facet: str | None


class ColumnEvidence(NamedTuple):
    """What all of an item's columns say together."""

    type_votes: tuple[str, ...]
    type_options: frozenset[str]
    type_unknown: bool  # the type's own column holds something that the ontology lacks
    others: frozenset[str]
    answered: frozenset[str]  # facets of which the title may only refine the concepts


class Judge:
    """Applies one ontology. A facet's own column beats general ones, which beat the title."""

    def __init__(self, ontology: list[Concept]) -> None:
        self.facet_of = {concept.iri: concept.facet for concept in ontology}
        self._lexicon = _lexicon_of(tuple(ontology))
        self._hierarchy = Hierarchy({concept.iri: concept.parents for concept in ontology})
        # Catalogues repeat themselves. The caches live and die with the instance.
        self.read_value = cache(self._read_value)
        self.read_title = cache(self._read_title)
        self.choose_type = cache(self._choose_type)
        self.choose_others = cache(self._choose_others)

    def weigh_columns(self, values: Iterable[Value]) -> ColumnEvidence:
        """Gather the readings of one item's values."""
        own: list[str] = []
        general: list[str] = []
        options: set[str] = set()
        answered = set()
        for value in values:
            reading = self.read_value(value)
            options |= reading.options
            if value.facet is None:
                general += reading.concepts
            else:
                own += reading.concepts
                answered.add(value.facet)
        facet_of = self.facet_of
        settled = {facet_of[iri] for iri in own}
        found = own + [iri for iri in general if facet_of[iri] not in settled]
        return ColumnEvidence(
            type_votes=tuple(sorted(iri for iri in found if facet_of[iri] == TYPE)),
            type_options=frozenset(options),
            type_unknown=TYPE in answered - settled,
            others=frozenset(iri for iri in found if facet_of[iri] != TYPE),
            answered=frozenset(answered.union(facet_of[iri] for iri in found)),
        )

    def _read_value(self, value: Value) -> ValueReading:
        if value.facet is not None and value.facet != TYPE:
            return read_attribute(value.text, value.facet, self._lexicon)
        reading = read_shelf(value.text, self._lexicon, self._hierarchy)
        if value.facet is None:
            return reading
        types = frozenset(iri for iri in reading.concepts if self.facet_of[iri] == TYPE)
        return ValueReading(types, reading.options, reading.whole and bool(types))

    def _read_title(self, title: str, brands: tuple[str, ...]) -> TitleReading:
        return read_title(title, brands, self._lexicon)

    def _choose_type(self, columns: ColumnEvidence, titled: tuple[str, ...]) -> str | None:
        """The one type of an item: the columns' choice, made more specific by the title."""
        if columns.type_unknown:
            # The title may not overrule the column, but of "Bags & Gifts" it may say which.
            options = columns.type_options
            titled = tuple(iri for iri in titled if options & self._hierarchy.lineage(iri))
        chosen = self._elect(columns.type_votes, titled)
        if not titled:
            return chosen
        chosen = chosen or titled[0]
        if not self._related(titled[0], chosen):
            # The title is about something else, so its other words are no guide either.
            return chosen
        for iri in titled:
            if self._hierarchy.is_within(iri, chosen):
                chosen = iri
        return chosen

    def _elect(self, votes: tuple[str, ...], titled: tuple[str, ...]) -> str | None:
        """Of types that disagree, the best supported; of equals, what they share."""
        hierarchy = self._hierarchy

        def support(candidate: str) -> tuple[float, bool]:
            backing = sum(hierarchy.is_within(candidate, vote) for vote in votes)
            confirmed = bool(titled) and self._related(titled[0], candidate)
            # Shops file all sorts under a whole department, so it loses a tie.
            is_department = len(hierarchy.lineage(candidate)) == 1
            return backing + _TITLE_VOTES * confirmed, not is_department

        supports = {iri: support(iri) for iri in hierarchy.most_specific(set(votes))}
        best = max(supports.values(), default=None)
        return min(hierarchy.shared(iri for iri in supports if supports[iri] == best), default=None)

    def _choose_others(
        self, stated: frozenset[str], answered: frozenset[str], titled: frozenset[str]
    ) -> frozenset[str]:
        """The concepts of every facet but type. An item may have several of each."""
        accepted = [
            iri
            for iri in titled
            if self.facet_of[iri] not in answered
            or not stated.isdisjoint(self._hierarchy.lineage(iri))
        ]
        return self._hierarchy.most_specific(stated.union(accepted))

    def _related(self, one: str, other: str) -> bool:
        return self._hierarchy.is_within(one, other) or self._hierarchy.is_within(other, one)
