"""Give catalogue items their concepts: an ontology's where it fits, and their own values."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from graphrec.core.concept_names import PATH_MARK
from graphrec.loaders.semantics.concepts import Catalogue, Concept
from graphrec.loaders.semantics.evidence import ColumnEvidence, Judge, Value
from graphrec.loaders.semantics.mentions import TYPE

BRAND = "brand"

# The ontology applies to a shop when it types this share of the items. Titles need the higher
# bar, since films and books have garments in theirs by chance.
_SHARE_TYPED_BY_COLUMNS = 0.2
_SHARE_TYPED_AT_ALL = 0.5

FACET_SYNONYMS = {
    "color": "colour",
    "fabric": "material",
    "composition": "material",
    "gender": "audience",
    "sex": "audience",
    "closure": "style",
    "fit": "style",
    "neckline": "style",
    "sleeve": "style",
    "manufacturer": BRAND,
    "designer": BRAND,
    "vendor": BRAND,
}
# "product_type_name" holds the item's type; "skin_type" does not.
_TYPE_COLUMN_WORDS = {TYPE, "product", "item", "article", "garment", "name"}
_CODE_COLUMN_ENDINGS = {"id", "no", "code", "number"}
_LONGEST_IRI = 4000  # Neo4j indexes values of up to about 8 kB
_PLACEHOLDERS = {"", "unknown", "undefined", "n/a", "uncategorized", "uncategorised"}


@dataclass(frozen=True)
class Tagging:
    """The concepts of a catalogue's items."""

    concepts: list[Concept]  # made from catalogue values that the ontology lacks
    item_concepts: list[list[str]]  # per item, sorted IRIs; the most specific only
    typed: int  # items that got a type from the ontology
    fits: bool  # whether the ontology applies to the shop


class _Entry(NamedTuple):
    """A distinct value of a column, and the concept that it becomes if the ontology lacks it."""

    value: Value
    iri: str
    facet: str
    is_path: bool


class _Row(NamedTuple):
    """What an item's columns hold. Items with equal columns share one."""

    entries: list[_Entry]
    brands: tuple[str, ...]
    evidence: ColumnEvidence
    unmatched: list[str]


def tag_items(
    catalogue: Catalogue, ontology: list[Concept], stored_typed: int = 0, stored_items: int = 0
) -> Tagging:
    """Tag each item from its columns and its title.

    The graph already holds `stored_items` items, `stored_typed` of them with a type from the
    ontology. They count in deciding whether it fits the shop, so a small update goes with the rest.
    """
    judge = Judge(ontology)
    rows, entries = _read_rows(catalogue, judge)
    item_concepts = []
    typed = typed_by_columns = 0
    for row, title in zip(rows, catalogue.titles, strict=True):
        columns, titled = row.evidence, judge.read_title(title or "", row.brands)
        iris = [
            *row.unmatched,
            *judge.choose_others(columns.others, columns.answered, titled.others),
        ]
        if item_type := judge.choose_type(columns, titled.types):
            iris.append(item_type)
            typed += 1
            typed_by_columns += bool(columns.type_votes)
        item_concepts.append(sorted(iris))

    items = stored_items + len(rows)
    fits = (
        stored_typed + typed_by_columns >= _SHARE_TYPED_BY_COLUMNS * items
        or stored_typed + typed > _SHARE_TYPED_AT_ALL * items
        or all(concept.always for concept in ontology)
    )
    if not fits and (own := [concept for concept in ontology if concept.always]):
        return replace(tag_items(catalogue, own), fits=False)
    if not fits:
        typed = 0
        item_concepts = [sorted({entry.iri for entry in row.entries}) for row in rows]
    used = {iri for iris in item_concepts for iri in iris}
    return Tagging(_own_concepts(e for e in entries if e.iri in used), item_concepts, typed, fits)


def decisive_count(typed: int, stored: int, new: int) -> int:
    """Past this many, it is no matter to `tag_items` how many of the stored items are described."""
    is_sure = typed >= _SHARE_TYPED_BY_COLUMNS * (stored + new)
    return new + 1 if is_sure else int((typed + new) / _SHARE_TYPED_BY_COLUMNS) + 1


def column_facet(column: str, facets: Collection[str]) -> str | None:
    """The facet that a column is named for, or None for a general column such as `categories`."""
    known = {*facets, *FACET_SYNONYMS.values()}
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower())
    if " ".join(words) in known:
        return " ".join(words)
    if not words or words[-1] in _CODE_COLUMN_ENDINGS:
        return None
    singulars = [word if word in known else word.removesuffix("s") for word in words]
    for word in reversed(singulars):
        if (facet := FACET_SYNONYMS.get(word, word)) in known and facet != TYPE:
            return facet
    return TYPE if TYPE in singulars and _TYPE_COLUMN_WORDS.issuperset(singulars) else None


def _read_rows(catalogue: Catalogue, judge: Judge) -> tuple[list[_Row], list[_Entry]]:
    """Each item's row, and every distinct value of the catalogue."""
    facets = set(judge.facet_of.values())
    columns = [
        _entries(name, column_facet(name, facets), cells, name in catalogue.paths)
        for name, cells in catalogue.facets.items()
    ]

    def read(cells: list[tuple[str, ...]]) -> _Row:
        entries = [
            column[text]
            for column, cell in zip(columns, cells, strict=True)
            for text in cell
            if text in column
        ]
        brands = sorted(entry.value.text for entry in entries if entry.facet == BRAND)
        # A brand is a name wherever it stands, and shops list brands among their categories.
        names = {brand.casefold() for brand in brands}
        readable = {e.iri: e.value for e in entries if e.value.text.casefold() not in names}
        unmatched = {
            entry.iri
            for entry in entries
            if entry.iri not in readable or not judge.read_value(entry.value).whole
        }
        return _Row(entries, tuple(brands), judge.weigh_columns(readable.values()), list(unmatched))

    distinct: dict[tuple[tuple[str, ...], ...], _Row] = {}
    rows = []
    for _, *cells in zip(catalogue.ids, *catalogue.facets.values(), strict=True):
        if (key := tuple(cells)) not in distinct:
            distinct[key] = read(cells)
        rows.append(distinct[key])
    return rows, [entry for column in columns for entry in column.values()]


def _entries(
    column: str, facet: str | None, cells: list[tuple[str, ...]], is_path: bool
) -> dict[str, _Entry]:
    """A column's distinct values, by their spelling in the catalogue."""
    own_facet = facet or column.strip().lower()
    entries = {}
    for spelling in {spelling for cell in set(cells) for spelling in cell}:
        text = " ".join(spelling.split())
        if _folded(text) not in _PLACEHOLDERS:
            entries[spelling] = _Entry(
                Value(text, facet), _iri(own_facet, text), own_facet, is_path
            )
    return entries


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _iri(facet: str, text: str) -> str:
    iri = f"urn:graphrec:value:{quote(facet, safe='')}:{quote(_folded(text), safe='')}"
    if len(iri) > _LONGEST_IRI:
        return f"urn:graphrec:value:{sha256(iri.encode()).hexdigest()}"
    return iri


def _own_concepts(entries: Iterable[_Entry]) -> list[Concept]:
    """A path gives a concept for each of its beginnings, below the one before."""
    spellings: dict[tuple[str, str], list[str]] = defaultdict(list)
    parents: dict[str, tuple[str, ...]] = {}
    for value, iri, facet, is_path in entries:
        text = value.text
        spellings[iri, facet].append(text)
        while is_path and PATH_MARK in text:
            text = text.rpartition(PATH_MARK)[0]
            above = _iri(facet, text)
            parents[iri] = (above,)
            spellings[above, facet].append(text)
            iri = above
    return [
        Concept(iri, min(texts, key=_mixed_case_first), facet, parents.get(iri, ()))
        for (iri, facet), texts in sorted(spellings.items())
    ]


def _mixed_case_first(text: str) -> tuple[bool, str]:
    """Mixed case is likeliest to be how a name is meant to be written."""
    return text.isupper() or text.islower(), text
