"""Questions about what lies above what in a hierarchy of concepts."""

from collections.abc import Collection, Iterable, Mapping


class Hierarchy:
    """Answers from each concept's parents. Several parents are fine, and so are cycles."""

    def __init__(self, parents: Mapping[str, Iterable[str]]) -> None:
        self._parents = parents
        self._lineages: dict[str, frozenset[str]] = {}

    def lineage(self, iri: str) -> frozenset[str]:
        """The concept and all its ancestors."""
        if iri not in self._lineages:
            seen, waiting = {iri}, [iri]
            while waiting:
                unseen = set(self._parents.get(waiting.pop(), ())) - seen
                seen |= unseen
                waiting += unseen
            self._lineages[iri] = frozenset(seen)
        return self._lineages[iri]

    def is_within(self, iri: str, ancestor: str) -> bool:
        """Whether the concept is `ancestor` or lies below it."""
        return ancestor in self.lineage(iri)

    def most_specific(self, iris: Collection[str]) -> frozenset[str]:
        """The concepts that have none of the others below them."""
        return frozenset(
            iri
            for iri in iris
            if not any(
                self.is_within(other, iri) and not self.is_within(iri, other) for other in iris
            )
        )

    def shared(self, iris: Iterable[str]) -> frozenset[str]:
        """The most specific concepts that hold every one of these."""
        lineages = [self.lineage(iri) for iri in iris]
        return self.most_specific(frozenset.intersection(*lineages)) if lineages else frozenset()
