"""Which of a user's events keep an item out of their lists."""

from collections.abc import Collection, Mapping

import numpy as np

from graphrec.core.event_kinds import kind_weights
from graphrec.core.sparse import Csr, csr_from
from graphrec.model.facts import Facts


def hiding_kinds(kinds: Collection[str], chosen: Mapping[str, float]) -> set[str]:
    """Of all a shop's kinds of event: purchases and returns. Without purchases, all that count."""
    named = kind_weights(kinds, chosen)
    weights = {kind: named.get(kind, 1) for kind in kinds}
    # A like is no sign that the shop logs purchases.
    has_purchases = any(weight >= 1 for kind, weight in weights.items() if kind != "like")
    return {
        kind
        for kind, weight in weights.items()
        if weight >= 1 or weight < 0 or (weight > 0 and not has_purchases)
    }


def seen_items(facts: Facts, chosen: Mapping[str, float]) -> Csr:
    """User by item. A rating hides its item too."""
    hiding = hiding_kinds(kinds := set(facts.kinds), chosen)
    if hiding == kinds:
        return facts.given
    hides = np.isin(facts.kinds, list(hiding)) | ~np.isnan(facts.events.ratings)
    seen = np.unique(facts.pair_of_events[hides])
    return csr_from(facts.pairs.users[seen], facts.pairs.items[seen], 1, len(facts.user_keys))
