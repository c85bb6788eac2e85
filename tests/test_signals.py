"""One conformance test, which every signal of `hybrid` passes alone."""

import pandas as pd
import pytest
from shops import listed, orders

import graphrec
from graphrec import InputError
from graphrec.loaders.demo_shop import generate_shop
from graphrec.methods.hybrid import chosen_signals
from graphrec.methods.registry import settings_for
from graphrec.signals import diffusion
from graphrec.signals.registry import HYBRID

NAMES = [signal.name for signal in HYBRID]
NEW_BOOTS = pd.DataFrame({"item_id": ["new"], "title": ["Men's Khaki Waterproof Hiking Boots"]})


def answers(shop, users):
    options = {"explain": True, "allow_repeats": True}
    lists = [shop.recommend(user, 30, learn=False, **options) for user in users]
    return [*lists, shop.recommend(history=["item-001", "item-007"], n=30, **options)]


@pytest.mark.parametrize(
    ("name", "is_dated"), [(name, name != "diffusion") for name in NAMES] + [("trust", False)]
)
def test_a_signal_alone(shop, home, monkeypatch, name, is_dated):
    def check(*users):
        found = answers(shop, users)
        assert answers(warm, users) == found
        everyone = shop.recommend_all(30, allow_repeats=True).groupby("user_id")["score"].agg(list)
        for user, rows in zip(users, found, strict=False):
            assert [row.score for row in rows] == everyone[user]
            # Alone, a prior would change no order, and so is given no weight.
            assert rows[0].score > 0 or name == "popularity"
        for row in (row for rows in found for row in rows):
            assert sum(path.share for path in row.paths) == pytest.approx(row.score, rel=1e-4)

    table, catalogue = generate_shop(customers=600)  # so that items have enough buyers for EASE
    table = table[table["user_id"].str.match("hiker|party")]
    bought_again = table[::4].assign(date=table["date"] - pd.Timedelta(days=1), order_id=None)
    table = pd.concat([table, bought_again])
    shop.load(table if is_dated else table.drop(columns="date"), catalogue)
    # So that this shop counts as large and dense.
    monkeypatch.setattr(diffusion, "MOST_ITEMS", 0)
    monkeypatch.setattr(diffusion, "LEAST_ITEMS_A_USER", 0)
    shop.build(f"hybrid:signals={name}")
    with graphrec.connect(home.path) as warm:
        warm.warm(follow=True)
        check("hiker-1", "party-3")
        warm.load(orders(("fresh", "item-001", 5), ("fresh", "item-007", 5)), NEW_BOOTS)
        warm.load(orders(("party-3", "new", 5)))
        warm.feedback("hiker-1", listed(shop, "hiker-1", 1)[0], True)
        warm.forget("hiker-2")
        warm.flush()
        check("hiker-1", "party-3", "fresh")
        assert "new" in listed(warm, "fresh")


def test_the_setting_picks_signals_or_leaves_them_out():
    def chosen(text):
        return [signal.name for signal in chosen_signals(settings_for({"method": text}))]

    assert chosen("hybrid") == NAMES
    assert chosen(f"hybrid:signals={NAMES[1]}+{NAMES[0]}") == NAMES[:2]
    assert chosen(f"hybrid:signals=-{NAMES[0]}") == NAMES[1:]
    with pytest.raises(InputError, match="no signal 'magic'"):
        chosen("hybrid:signals=magic")
    with pytest.raises(InputError, match="leaves no signal"):
        chosen(f"hybrid:signals={NAMES[0]}+-{NAMES[0]}")
