"""`markov` and `buy-again`: one signal of plain counts each, and then the best-sellers."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphrec.core.workers import Workers
from graphrec.methods import popular
from graphrec.methods.base import Fitted, Method
from graphrec.model.content import ItemContent
from graphrec.model.facts import Facts
from graphrec.model.model import Blend
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.model.specs import CLOCK, HISTORY, HOLDERS
from graphrec.model.training import TrainingData
from graphrec.settings import Settings
from graphrec.signals.base import Signal
from graphrec.signals.baselines import Frequency, Transitions


def _fit(signal: type[Signal], facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    best_sellers, shop = popular.fit(facts, settings, workers), facts.without_bots
    content = ItemContent.fit(shop, settings, workers)
    one_cluster = np.zeros(len(facts.item_keys), np.int32)
    data = TrainingData(facts.without_guests, shop, content, one_cluster, settings, workers)
    tables = best_sellers.model.tables | {
        HISTORY: data.history,
        CLOCK: CLOCK.table(now=np.fmax.reduce(shop.pairs.at)),
        HOLDERS: HOLDERS.table(holders=data.buyers.clip(max=ENOUGH_HOLDERS)),
    }
    model = replace(
        best_sellers.model,
        tables=tables | signal.fit(data).tables,
        blend=Blend({signal.name: signal.start_weights(data)}),
    )
    return best_sellers._replace(model=model)


def _method(signal: type[Signal]) -> Method:
    defaults = {**popular.POPULAR.defaults, "semantics": False}
    return replace(popular.POPULAR, fit=partial(_fit, signal), defaults=defaults)


MARKOV, BUY_AGAIN = _method(Transitions), _method(Frequency)
