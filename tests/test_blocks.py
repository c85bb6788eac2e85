"""A large shop is fitted and read in blocks, which must change nothing."""

import numpy as np
import pytest
from shops import facts_from, fit, rows

import graphrec
from graphrec.core import sparse
from graphrec.core.columns import compact, joined, taken
from graphrec.core.workers import Workers
from graphrec.engine import linker
from graphrec.loaders.demo_shop import generate_shop
from graphrec.store import facts as stored_facts
from graphrec.store import models


def arrays_of(model):
    arrays = model.graph._asdict()
    for spec, table in model.tables.items():
        arrays[spec.name] = {"indptr": table.indptr, **table.columns}
    return arrays


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_fit_in_small_blocks_gives_the_same_model(monkeypatch, is_dated):
    table, catalogue = generate_shop(customers=100)
    facts = facts_from(table if is_dated else table.drop(columns="date"), catalogue)
    monkeypatch.setattr(linker.Linker, "block_size", 40)
    whole = fit(facts, method="hybrid").model
    monkeypatch.setattr(sparse, "BLOCK_ENTRIES", 100)
    monkeypatch.setattr(linker, "MOST_KEPT", 0)
    in_blocks = fit(facts, method="hybrid").model
    assert len(whole.graph.targets) > 5 * sparse.BLOCK_ENTRIES
    assert in_blocks.blend == whole.blend
    np.testing.assert_equal(arrays_of(in_blocks), arrays_of(whole))


def test_a_model_read_in_small_blocks_gives_the_same_lists(served, home, monkeypatch):
    users = served.recommend_all(1)["user_id"][::10]
    monkeypatch.setattr(models, "NODES", 12)
    with graphrec.connect(home.path) as warm:
        warm.warm()
        for user in users:
            asked = {"learn": False, "explain": True}
            assert warm.recommend(user, **asked) == served.recommend(user, **asked)


def test_facts_take_no_memory_for_what_no_event_has(shop, monkeypatch):
    table = generate_shop(customers=20)[0][["user_id", "item_id", "date"]]
    shop.load(table.assign(rating=np.where(table.index == 0, 4, np.nan)))
    monkeypatch.setattr(stored_facts, "NODES", 8)
    facts = stored_facts.read_facts(shop._connection.loaded(), Workers())
    assert len(facts.events.users) == len(table)
    assert facts.events.ratings[~np.isnan(facts.events.ratings)].tolist() == [4]
    some = facts.keeping(facts.events.users > 3)
    for column in (some.events.quantities, some.kinds, some.reviews, some.orders):
        assert (len(column), column.strides) == (len(some.events.users), (0,))


@pytest.mark.parametrize(
    ("parts", "is_constant"),
    [
        ([[np.nan, np.nan], [], [np.nan]], True),
        ([[np.nan, np.nan], [1.0]], False),
        ([[2.0, 2.0], [3.0]], False),
        ([[2.0, np.nan]], False),
        ([["view", "view"], ["view"]], True),
        ([["view"], ["", ""]], False),
    ],
)
def test_a_column_keeps_its_values(parts, is_constant):
    kind = object if isinstance(parts[0][0], str) else float
    plain = np.array([value for part in parts for value in part], kind)
    column = joined([compact(np.array(part, kind)) for part in parts])
    assert (column.strides == (0,)) == is_constant
    for chosen in (np.arange(len(plain)) > 0, np.array([1, 1, 0]), np.array([], int), slice(1)):
        np.testing.assert_array_equal(taken(column, chosen), plain[chosen], strict=True)


def test_blocks_of_rows_cover_empty_rows_and_long_ones(monkeypatch):
    monkeypatch.setattr(sparse, "BLOCK_ENTRIES", 2)
    matrix = rows([], [1], [], [0, 1, 2, 3, 4], [], [2, 3], [])
    blocks = (matrix.between(*span) for span in matrix.spans())
    np.testing.assert_equal(sparse.stack(blocks), matrix)
    assert matrix.totals().tolist() == [0, 1, 0, 5, 0, 2, 0]
