"""The groups of held-out pairs for which metrics are reported."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from graphrec.core.concept_names import best_fits, unknown_concept
from graphrec.core.sparse import Mask, index_of
from graphrec.evaluation.folds import Fold
from graphrec.model.facts import Facts

SEEN, UNSEEN, ACTIVITY, CONCEPT = "seen users", "unseen users", "activity: ", "concept: "
ACTIVITY_BOUNDS = (1, 3, 5, 10, 20, 50, 200)
USUAL_CONCEPTS = 8


def groups_of(fold: Fold, concepts: Sequence[str], by: Sequence[str]) -> dict[str, Mask]:
    """Users with items in training, and those with none; then the former, broken down."""
    train = fold.train
    users = index_of(train.user_keys, fold.test.users)
    owned = np.bincount(train.pairs.users, minlength=len(train.user_keys))[users] * (users >= 0)
    seen = owned > 0
    groups = {SEEN: seen, UNSEEN: ~seen}
    if "activity" in by:
        for low, stop in pairwise((*ACTIVITY_BOUNDS, np.inf)):
            span = f"{low} to {stop - 1}" if stop < np.inf else f"{low} or more"
            groups[f"{ACTIVITY}{span} items"] = (low <= owned) & (owned < stop)
    for name in concepts if "concept" in by else ():
        within = np.isin(fold.test.items, train.item_keys[items_within(train, name)])
        groups[CONCEPT + name] = seen & within
    return groups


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
