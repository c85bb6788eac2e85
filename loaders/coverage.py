"""How much of a catalogue each facet covers."""

from collections import Counter, defaultdict

from graphrec.loaders.items import Plan
from graphrec.loaders.report import Coverage

VALUES_NAMED = 5


def coverage_of(plan: Plan) -> tuple[Coverage, ...]:
    """Of the items that the plan tagged, the best covered facet first."""
    known = {concept.iri: concept.facet for concept in plan.ontology}
    own = {concept.iri: concept for concept in plan.tagging.concepts}
    covered, matched, values = (
        Counter[str](),
        Counter[str](),
        defaultdict[str, Counter[str]](Counter),
    )
    for iris, count in Counter(map(tuple, plan.tagging.item_concepts)).items():
        matched.update(facets := dict.fromkeys((known[i] for i in iris if i in known), count))
        for concept in (own[iri] for iri in iris if iri in own):
            values[concept.facet][concept.name] += count
            facets[concept.facet] = count
        covered.update(facets)

    def best_first(counts: Counter[str]) -> list[tuple[str, int]]:
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))

    total = len(plan.items)
    return tuple(
        Coverage(
            facet,
            count / total,
            matched[facet] / total,
            dict(best_first(values[facet])[:VALUES_NAMED]),
        )
        for facet, count in best_first(covered)
    )
