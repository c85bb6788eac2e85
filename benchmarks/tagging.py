"""Measure the tagger on Amazon Clothing: coverage, accuracy of types, and time.

    python benchmarks/tagging.py DATA/amazon-clothing

`type_labels.csv` holds a model-labelled random sample. `type` is the most specific type that an
item's title and categories support, and `also_true` any others that hold as well (a no-show sock
can be an athletic sock). A type is right if it is one of these or an ancestor of one. Every other
type is wrong, even one below a label, and so is a missing one.
Exits with 1 if coverage or accuracy is under its target.
"""

import argparse
import csv
import html
import json
import statistics
import sys
import time
from pathlib import Path

from graphrec.loaders.semantics.concepts import Catalogue, Concept
from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.ontology import clothing_ontology
from graphrec.loaders.semantics.tagging import tag_items

LABELS = Path(__file__).with_name("type_labels.csv")
COVERAGE_TARGET = 0.90
ACCURACY_TARGET = 0.95


def read_catalogue(folder: Path) -> Catalogue:
    with (folder / "items.jsonl").open(encoding="utf-8") as lines:
        items = [json.loads(line) for line in lines]
    return Catalogue(
        ids=[item["item_id"] for item in items],
        titles=[item["title"] and html.unescape(item["title"]) for item in items],
        facets={
            "brand": [(html.unescape(item["brand"] or ""),) for item in items],
            "categories": [tuple(map(html.unescape, item["categories"])) for item in items],
        },
    )


def report(name: str, count: int, total: int) -> float:
    print(f"{name:<34}{count / total:7.1%}  ({count:,} of {total:,})")
    return count / total


def report_accuracy(given: dict[str, set[str]], types: dict[str, Concept]) -> float:
    """Compare each sampled item's types with its label, and list the misses."""
    hierarchy = Hierarchy({iri: concept.parents for iri, concept in types.items()})
    iri_of = {concept.name: iri for iri, concept in types.items()}
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    right_by_label = exact = 0
    misses = []
    for row in rows:
        found, label = given[row["item_id"]], iri_of[row["type"]]
        others = [iri_of[name] for name in row["also_true"].split("|") if name]
        true_types = hierarchy.lineage(label).union(*map(hierarchy.lineage, others))
        exact += found == {label}
        right_by_label += bool(found) and found <= hierarchy.lineage(label)
        if not found or not found <= true_types:
            names = ", ".join(sorted(types[iri].name for iri in found))
            misses.append(f"  {row['item_id']}: {names or 'no type'}, labelled {row['type']}")
    accuracy = report("sample: right", len(rows) - len(misses), len(rows))
    report("sample: right without also_true", right_by_label, len(rows))
    report("sample: as specific as the label", exact, len(rows))
    print("wrong in the sample:", *misses, sep="\n")
    return accuracy


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the tagger on Amazon Clothing.")
    parser.add_argument("folder", type=Path, help="the folder that holds items.jsonl")
    parser.add_argument("--runs", type=int, default=5, help="how often to time the tagger")
    arguments = parser.parse_args()
    catalogue = read_catalogue(arguments.folder)
    ontology = clothing_ontology()

    seconds = []
    for _ in range(max(arguments.runs, 1)):
        started = time.perf_counter()
        tagging = tag_items(catalogue, ontology)
        seconds.append(time.perf_counter() - started)
    print(f"{'time to tag':<34}{statistics.median(seconds):5.2f} s  (median of {len(seconds)})")

    types = {concept.iri: concept for concept in ontology if concept.facet == "type"}
    given = {
        item: {iri for iri in iris if iri in types}
        for item, iris in zip(catalogue.ids, tagging.item_concepts, strict=True)
    }
    coverage = report("items with a type", tagging.typed, len(given))
    specific = sum(any(types[iri].parents for iri in iris) for iris in given.values())
    report("items with a type below the top", specific, len(given))
    accuracy = report_accuracy(given, types)
    return int(coverage < COVERAGE_TARGET or accuracy < ACCURACY_TARGET)


if __name__ == "__main__":
    sys.exit(main())
