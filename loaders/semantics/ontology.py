"""Ontologies as concepts, one facet to each root: the clothing one, and the user's own."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from importlib import resources

from graphrec.errors import InputError
from graphrec.loaders.reading.files import unpack
from graphrec.loaders.semantics.concepts import Concept
from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.mentions import TYPE
from graphrec.loaders.semantics.statements import Label, Statements, read_statements
from graphrec.loaders.semantics.tagging import FACET_SYNONYMS
from graphrec.loaders.semantics.triples import FORMATS, read_triples

LARGEST_FILE, DEEPEST, LONGEST_IRI = 2**27, 100, 2000


@cache
def clothing_ontology() -> list[Concept]:
    """Sorted by IRI. Roots name the facets: they are not concepts, and are nobody's parent."""
    return _concepts(_clothing_statements())


@cache
def _clothing_statements() -> Statements:
    content = (resources.files("graphrec.ontology") / "clothing.owl").read_bytes()
    return read_statements(read_triples(content, "clothing.owl"))


def read_ontology(path: str | os.PathLike[str], alone: bool = False) -> list[Concept]:
    """The user's concepts, with the clothing ones unless `alone`."""
    source = os.fspath(path)
    if len(content := unpack(source)[1]) > LARGEST_FILE:
        raise InputError(f"The ontology {source} is over {LARGEST_FILE // 2**20} MiB, the limit.")
    ours = Statements() if alone else _clothing_statements()
    theirs = read_statements(read_triples(content, source), ours.parents)
    if not theirs.parents:
        raise InputError(f"No OWL classes or SKOS concepts were found in {source}. {FORMATS}")
    if max(map(len, theirs.parents)) > LONGEST_IRI:
        raise InputError(f"The ontology {source} has an IRI of over {LONGEST_IRI:,} characters.")
    both = ours | theirs
    merged, kept = _merged(both, ours.parents)
    # Their Boots are our Boots, if they are in a facet of the same name.
    usual = {(c.facet, c.name.casefold()): c.iri for c in ([] if alone else clothing_ontology())}
    both.same += [
        (concept.iri, twin)
        for concept in _concepts(merged)
        if (twin := usual.get((concept.facet, concept.name.casefold()), concept.iri)) != concept.iri
    ]
    merged, kept = _merged(both, ours.parents)
    concepts, own = _concepts(merged), {kept[iri] for iri in theirs.parents}
    if not any(concept.iri in own for concept in concepts):
        raise InputError(
            f"The ontology {source} has no subclasses. "
            "Give it a root class for each facet, with that facet's concepts below it."
        )
    # Garments decide whether the clothing ontology applies, so types of their own settle that.
    has_types = any(concept.facet == TYPE and concept.iri in own for concept in concepts)
    hierarchy = Hierarchy({concept.iri: concept.parents for concept in concepts})
    always = {above for iri in own for above in hierarchy.lineage(iri)}
    return [
        replace(
            concept,
            labels=concept.labels if concept.iri in ours.parents else _with_plurals(concept),
            always=has_types or concept.iri in always,
        )
        for concept in concepts
    ]


def _merged(
    statements: Statements, preferred: Collection[str]
) -> tuple[Statements, dict[str, str]]:
    """Equivalents become one concept. Also gives, for each IRI, the one that stands for it."""
    twins = defaultdict(set)
    for one, other in statements.same:
        twins[one].add(other)
        twins[other].add(one)
    groups, kept = Hierarchy(twins), dict[str, str]()
    for iri in (iri for iri in statements.parents if iri not in kept):
        group = groups.lineage(iri)
        best = min(group, key=lambda own: (own not in preferred, not statements.parents[own], own))
        kept |= dict.fromkeys(group, best)
    merged = Statements()
    for iri, parents in statements.parents.items():
        # A twin's own root would otherwise give one of our concepts a second facet.
        is_guest = kept[iri] != iri and kept[iri] in preferred
        merged.add(kept[iri], *(kept[above] for above in parents if not is_guest))
        labels = statements.labels.get(iri, [])
        if kept[iri] != iri:
            labels = [
                Label(False, 2, _name(iri, labels)),
                *(own._replace(rank=2) for own in labels),
            ]
        merged.labels[kept[iri]] += labels
    return merged, kept


def _concepts(statements: Statements) -> list[Concept]:
    parents = _without_cycles(statements.parents)
    hierarchy = Hierarchy(parents)
    names = {iri: _name(iri, statements.labels[iri]) for iri in parents}
    roots = {iri for iri in parents if not parents[iri]}
    facets = {iri: FACET_SYNONYMS.get(name := names[iri].lower(), name) for iri in roots}
    return [
        Concept(
            iri=iri,
            name=names[iri],
            facet=min(facets[root] for root in hierarchy.lineage(iri) & roots),
            parents=tuple(sorted(parents[iri] - roots)),
            labels=tuple(sorted({names[iri], *(label.text for label in statements.labels[iri])})),
        )
        for iri in sorted(parents.keys() - roots)
    ]


def _without_cycles(parents: dict[str, set[str]]) -> dict[str, set[str]]:
    """Make the classes of a cycle siblings, below everything that the cycle was below."""
    hierarchy, acyclic = Hierarchy(parents), {}
    for iri in parents:
        if len(hierarchy.lineage(iri)) > DEEPEST:
            raise InputError(f"The concept {iri[:200]!r} has over {DEEPEST} ancestors, the limit.")
    for iri in parents:
        cycle = {above for above in hierarchy.lineage(iri) if hierarchy.is_within(above, iri)}
        acyclic[iri] = {parent for member in cycle for parent in parents[member]} - cycle
    return acyclic


def _name(iri: str, labels: list[Label]) -> str:
    """The preferred label, in English if possible; with none, the words that end the IRI."""
    words = _spelled_out(re.split(r"[#/:]", iri.rstrip("#/"))[-1])
    ranked = [
        (label.is_foreign, label.rank, label.text.casefold() != words.casefold(), label.text)
        for label in labels
        if label.is_name
    ]
    return min(ranked)[-1] if ranked else words


def _spelled_out(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_|%20", " ", name)


def _with_plurals(concept: Concept) -> tuple[str, ...]:
    """Ontologies say Boot, or ShoulderBag, where catalogues say boots and shoulder bags."""
    name = _spelled_out(concept.name)
    if re.search("[^su]s$", name):
        other = re.sub("(?<=ss)es$|(?<=[sc]h)es$|s$", "", re.sub("ies$", "y", name))
    else:
        other = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|[sc]h)$", r"\1e", name)) + "s"
    return tuple(sorted({*concept.labels, name, other}))
