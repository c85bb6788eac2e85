"""Named lists, which answer for anyone."""

from collections import Counter
from contextlib import ExitStack

import pandas as pd
import pytest
from boutique import EVERY_ITEM, LAST_DAY, ids, lines, named
from shops import orders

import graphrec
from graphrec import InputError, UnknownIdError
from graphrec.lists.placements import read_placements
from graphrec.lists.recency import ENOUGH_BUYERS

SESSIONS = [f"session-{n}" for n in range(200)]
EVERY_KIND = {
    kind: {"kind": kind, "n": 3}
    for kind in ("recommend", "similar", "together", "again", "trending", "newest")
}


@pytest.fixture
def placing(home):
    with ExitStack() as stack:

        def connect(**placements):
            settings = {"placements": placements}
            shop = stack.enter_context(graphrec.connect(home.path, settings=settings))
            shop.warm(follow=True)
            return shop

        yield connect


def sources(rows):
    return [row.source for row in rows]


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ({"kind": "popular"}, "popular"),
        ({"kind": "audience"}, "for staff"),
        ({"fallback": "audience"}, "for staff"),
        ({"wher": "price<5"}, "wher"),
        ({"history": ["a"]}, "history"),
        ({"where": "price"}, "Cannot read the condition"),
        ({"n": 0}, "whole number"),
        ({"new_share": 2}, "from 0 to 1"),
        ({"variants": ["a"]}, "as a table"),
        ({"variants": {"a": {"n": 3}}}, "share of the variant 'a'"),
        ({"variants": {"a": {"share": 0.6}, "b": {"share": 0.6}}}, "add up to 1.2"),
        ({"variants": {"a": {"share": 0.5, "pin": "x"}}}, "Cannot read the pin"),
    ],
)
def test_a_placement_is_checked_when_it_is_read(table, told):
    with pytest.raises(InputError, match=f"In the placement 'cart': .*{told}"):
        graphrec.connect(settings={"placements": {"cart": table}})


def test_variants_get_their_shares_and_placements_draw_apart():
    variants = {"variants": {"a": {"share": 0.5}, "b": {"share": 0.2}, "off": {"share": 0}}}
    home, cart = read_placements({"home": variants, "cart": variants}).values()
    people = [f"user-{n}" for n in range(4000)]
    drawn = Counter(home.variant_for(who).name for who in people)
    assert drawn == pytest.approx({"a": 2000, "b": 800, None: 1200}, rel=0.1)
    in_both = [home.variant_for(who).name == cart.variant_for(who).name == "a" for who in people]
    assert sum(in_both) == pytest.approx(1000, rel=0.1)
    assert home.variant_for(None).name is None


def test_a_variant_has_its_own_options_and_a_user_keeps_it(boutique, placing):
    cheaper = {"share": 0.5, "where": ["price<10"]}
    shop = placing(home={"n": 3, "where": ["price>50"], "variants": {"cheaper": cheaper}})
    found = [shop.placement("home", session_id=session) for session in SESSIONS[:20]]
    assert {rows.variant for rows in found} == {None, "cheaper"}
    for rows in found:
        assert len(rows) == 3
        assert (set(ids(rows)) == named("socks")) == (rows.variant == "cheaper")
    assert len({shop.placement("home", "ann", session_id=s).variant for s in SESSIONS[:20]}) == 1


def test_a_placement_gives_its_kinds_list(boutique, placing):
    shop = placing(**{kind: table | {"new_share": 0} for kind, table in EVERY_KIND.items()})
    seen = ["dress-silk", "jeans-slim"]
    assert shop.placement("recommend", "denim-0") == shop.recommend("denim-0", 3, learn=False)
    assert shop.placement("together", history=seen) == shop.together(seen, 3)
    assert shop.placement("similar", history=seen) == shop.similar("jeans-slim", 3)
    assert shop.placement("newest") == shop.newest(3)
    assert "sandals-flat" not in ids(shop.placement("trending", "late-0"))
    with pytest.raises(UnknownIdError, match=r"no placement 'hom'\. There are: recommend, "):
        shop.placement("hom")


def test_strangers_and_unknown_items_get_the_fallback_openly(boutique, placing):
    shop = placing(**EVERY_KIND, fresh={"n": 2, "fallback": "newest"})
    for kind in ("recommend", "similar", "together", "again"):
        found = shop.placement(kind, "stranger", history=["nothing"])
        assert ids(found)[:2] == ["sandals-flat", "sandals-cork"]
        assert sources(found) == ["trending", "trending", "popularity"]
        assert {row.user_id for row in found} == {"stranger"}
        assert found.unknown_items == ("nothing",)
    assert sources(shop.placement("fresh")) == ["newest"] * 2
    assert sources(shop.placement("similar", history=["jeans-slim", "nothing"]))[0] == "trending"
    with pytest.raises(UnknownIdError):
        shop.recommend("stranger")


def test_the_fallback_goes_on_under_the_same_rules(boutique, placing):
    rules = {"max_per": {"brand": 1}, "pin": {"scarf": 3}}
    shop = placing(refill={"kind": "again", "n": 4, **rules})
    found = shop.placement("refill", "denim-0")
    assert ids(found)[:3] == ["socks-wool", "sandals-flat", "scarf"]
    assert sources(found) == ["personal", "trending", "pinned", "popularity"]
    assert [row.rank for row in found] == [1, 2, 3, 4]
    assert shop.placement("refill", "denim-0", n=2, offset=1) == found[1:3]


def test_a_requests_filters_hold_beside_the_placements(boutique, placing):
    shop = placing(cheap={"n": 1, "where": "price<10"}, wrong={"where": "prize<10"})
    assert ids(shop.placement("cheap", where="brand=Zed", n=5)) == ["socks-ankle"]
    with pytest.raises(InputError, match="no field 'prize'"):
        shop.placement("wrong")


def test_new_items_get_their_share_of_the_last_slots_until_they_have_sold(boutique, placing):
    shares = {"none": 0, "some": 0.1, "half": 0.5}
    shop = placing(**{k: {"kind": "together", "n": 2, "new_share": s} for k, s in shares.items()})
    new = {"item_id": ["belt-new", "men-new"], "title": ["Canvas Belt", "Men's Leather Belt"]}
    shop.load(items=pd.DataFrame(new | {"added": "2026-04-30"}))
    shop.rebuild(unless_worse=False)  # until then, nothing is known to go with them

    def lists(name):
        found = [shop.placement(name, session_id=s, history=["jeans-slim"]) for s in SESSIONS]
        return Counter(tuple((row.item_id, row.source) for row in rows) for rows in found)

    [usual] = lists("none")
    with_new = (usual[0], ("belt-new", "new"))
    assert lists("half") == {with_new: len(SESSIONS)}
    assert lists("some") == pytest.approx({usual: 160, with_new: 40}, abs=15)
    shop.load(lines(*[(f"buyer-{n}", LAST_DAY, "belt-new") for n in range(ENOUGH_BUYERS)]))
    shop.rebuild(unless_worse=False)
    assert "new" not in {source for rows in lists("half") for _, source in rows}


def test_placements_answer_with_no_catalogue(shop, placing):
    shop.load(orders(*[(f"u{n}", item) for n in range(5) for item in ("a", f"b{n}", f"c{n % 2}")]))
    shop.build()
    shop = placing(**EVERY_KIND)
    for kind in EVERY_KIND:
        for user, history in (("u0", []), ("stranger", ["a"]), (None, [])):
            assert len(set(ids(shop.placement(kind, user, history=history)))) == 3


@pytest.mark.parametrize("method", ["atsrs", "popular"])
def test_placements_answer_under_other_methods(shop, use_build, placing, method):
    use_build(method, "boutique")
    shop = placing(**EVERY_KIND)
    for kind in EVERY_KIND:
        for user in ("denim-0", "stranger"):
            found = shop.placement(kind, user, history=["sandals-flat"], explain=True)
            assert len(set(ids(found)) & EVERY_ITEM - {"sandals-flat"}) == 3
    usual = shop.recommend("denim-0", 1, learn=False)
    in_a_session = shop.placement("recommend", "denim-0", history=["hat"], n=1)
    assert (in_a_session == usual) == (usual[0].source == "personal")
    for ask in (shop.similar, shop.together):
        with pytest.raises(InputError, match="--method hybrid"):
            ask("jeans-slim")
