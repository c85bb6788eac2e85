"""What could stand in for an item: those described like it, above all of its own type."""

from collections.abc import Iterable

import numpy as np

from graphrec.core.sparse import Floats, Ints, csr_from, stack
from graphrec.engine.item_knn import cosines
from graphrec.engine.link_candidates import SIMILAR
from graphrec.engine.ranking import RowSums, Shares
from graphrec.model.model import ModelReader
from graphrec.model.specs import TERMS, TYPES
from graphrec.model.tables import Table
from graphrec.results import Path
from graphrec.settings import Settings
from graphrec.signals.base import Explaining, Queries, Scorer, Scores, Scoring
from graphrec.signals.links import LINKS, REASONS, ReweighedLinks
from graphrec.signals.popularity import ItemFeatures

# Added to the cosine of an item of the same type, and to that of one of the same family.
SAME_KIND = {"type": 0.5, "family": 1.0}
# A link to another family counts this much, since it leads to a complement as a rule.
OTHER_FAMILY = 0.25
# A link counts by the cosine of its items plus this, so it decides where nothing is described.
LEAST_COSINE = 0.05
# Of two that are as alike, the one that sells comes first.
SALES_POWER = 0.04


def scoring(model: ModelReader, settings: Settings, features: ItemFeatures) -> Scoring:
    scorers: list[tuple[Scorer, Floats]] = []
    if model.has(TERMS):
        scorers.append((Alike(model), np.ones(1)))
    if model.has(LINKS):
        scorers.append((AlikeLinks(model, settings), AlikeLinks.weights))
    return Scoring(scorers, features.weighted(sales=SALES_POWER))


class Alike(Scorer):
    """The exact cosine with every item, through an index from terms to items."""

    def __init__(self, model: ModelReader) -> None:
        self._vectors = model.table(TERMS).csr()
        n_terms = int(self._vectors.indices.max(initial=-1)) + 1
        parts, self._rows = [self._vectors.transposed(n_terms)], {}
        for name, concepts in model.table(TYPES).columns.items():
            typed, first = np.flatnonzero(concepts >= 0), sum(part.n_rows for part in parts)
            parts.append(csr_from(concepts[typed], typed, 1, int(concepts.max(initial=-1)) + 1))
            self._rows[name] = np.where(concepts >= 0, first + concepts, -1)
        self._holders = stack(parts)

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        (item,) = queries.history["item"].tolist()
        own = slice(*self._vectors.indptr[item : item + 2])
        terms = np.append(self._vectors.indices[own], [self._rows[k][item] for k in SAME_KIND])
        worth = np.append(self._vectors.data[own], list(SAME_KIND.values()))[terms >= 0]
        terms, (indptr, items, data) = terms[terms >= 0], self._holders
        ends = indptr[terms], indptr[terms + 1]
        return Scores(RowSums(np.array([0, len(terms)]), *ends, worth, items, data))

    def starts(self, scores: Scores, shares: Shares) -> Ints:
        return np.zeros(len(shares.terms), np.int32)

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        (source,), (kind, words) = asked.names.item(asked.queries.history["item"]), REASONS[SIMILAR]
        text = words.format(source.title or source.id)
        return (Path(kind, s, text, item_id=source.id) for s in asked.shares.shares.tolist())


class AlikeLinks(ReweighedLinks):
    """Among items that are alike, those that the same customers choose. The best link counts 1."""

    def factors(self, model: ModelReader, sources: Ints, links: Table) -> Floats:
        if not len(links["item"]):
            return np.empty(0)
        vectors = model.table(TERMS).csr().take(np.append(sources[0], links["item"]))
        scratch = np.zeros(int(vectors.indices.max(initial=0)) + 1, np.float32)
        alike = cosines(vectors, 0, np.arange(1, vectors.n_rows, dtype=np.int32), scratch)
        families = model.table(TYPES)["family"]
        kinship = np.where(families[links["item"]] == families[sources[0]], 1, OTHER_FAMILY)
        return np.asarray((alike + LEAST_COSINE) * kinship / max(links["weight"].max(), 1e-30))
