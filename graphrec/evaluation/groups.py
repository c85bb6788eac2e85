"""The groups of held-out pairs for which metrics are reported."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from graphrec.core.concept_names import best_fits, unknown_concept
from graphrec.core.sparse import Floats, Ints, Mask, index_of
from graphrec.evaluation.folds import Fold
from graphrec.model.facts import DAY, Facts

SEEN, VISITORS, UNSEEN = "seen users", "visitors", "unseen users"
ACTIVITY, CONCEPT, GAP = "activity: ", "concept: ", "gap: "
ACTIVITY_BOUNDS = (1, 3, 5, 10, 20, 50, 200)
USUAL_CONCEPTS = 8


def groups_of(fold: Fold, concepts: Sequence[str], by: Sequence[str]) -> dict[str, Mask]:
    """Users with earlier items, and those with none; then the former, broken down."""
    train = fold.train
    owned, latest = _pasts(fold)
    seen = owned > 0
    groups = {VISITORS if fold.sessions else SEEN: seen, UNSEEN: ~seen}
    if "activity" in by:
        for low, stop in pairwise((*ACTIVITY_BOUNDS, np.inf)):
            span = f"{low} to {stop - 1}" if stop < np.inf else f"{low} or more"
            groups[f"{ACTIVITY}{span} items"] = (low <= owned) & (owned < stop)
    for name in concepts if "concept" in by else ():
        within = np.isin(fold.test.items, train.item_keys[items_within(train, name)])
        groups[CONCEPT + name] = seen & within
    if "gap" in by:
        days = fold.test.at // DAY - latest // DAY
        groups |= {f"{GAP}the same day": days == 0, f"{GAP}a later day": days > 0}
    return groups


def _pasts(fold: Fold) -> tuple[Ints, Floats]:
    """For each held-out pair: how many items its user had before, and when they had the last."""
    if fold.sessions:
        keys, rows = fold.sessions.visitor_keys, fold.sessions.rows
        owners, times = rows.row_ids, rows["at"]
    else:
        keys, pairs = fold.train.user_keys, fold.train.pairs
        owners, times = pairs.users, pairs.at
    # The last place stands for the users who are not among `keys`.
    latest, users = np.full(len(keys) + 1, np.nan), index_of(keys, fold.test.users)
    np.fmax.at(latest, owners, times)
    return np.bincount(owners, minlength=len(latest))[users], latest[users]


def items_within(facts: Facts, name: str) -> Mask:
    concepts = facts.concepts
    found = best_fits(name, zip(concepts.names, concepts.labels, strict=True))
    if not found:
        raise unknown_concept(name, chain(*concepts.labels, concepts.names))
    held = facts.item_concepts
    return np.bincount(held.row_ids, np.isin(held.indices, found), held.n_rows) > 0


def usual_concepts(facts: Facts) -> list[str]:
    """The most bought types below the top level, or else the most bought concepts of any kind."""
    concepts, held = facts.concepts, facts.item_concepts
    buyers = np.bincount(facts.pairs.items, minlength=held.n_rows)
    sales = np.bincount(held.indices, buyers[held.row_ids], len(concepts.names))
    is_top = concepts.parents.lengths == 0
    below_top = np.bincount(concepts.parents.row_ids, is_top[concepts.parents.indices], len(sales))
    is_kind = np.array([facet == "type" for facet in concepts.facets], bool) & (below_top > 0)
    if sales[is_kind].any():
        sales = sales * is_kind
    best = np.argsort(-sales, kind="stable")[:USUAL_CONCEPTS]
    return [concepts.names[concept] for concept in best if sales[concept]]
