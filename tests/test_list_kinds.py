"""Each kind of list, on a shop whose answers are obvious."""

import pandas as pd
import pytest
from boutique import EVERY_ITEM, LAST_DAY, ids, lines, named
from shops import orders

from graphrec import InputError, UnknownIdError


def sales(shop, **options):
    found = shop.trending(len(EVERY_ITEM), **options)
    return {row.item_id: row.score for row in found if row.source == "trending"}


@pytest.fixture
def selling(boutique, running):
    """The same from memory and through Cypher."""

    def read(**options):
        found = sales(running, **options)
        assert found == sales(boutique, **options)
        return found

    read()  # from now on, memory has to follow each change
    return read


def test_jeans_stand_in_for_jeans_though_their_buyers_all_have_socks(boutique):
    for jeans in ("jeans-slim", "jeans-rare"):
        assert set(ids(boutique.similar(jeans, 3))) == named("jeans") - {jeans}


def test_jeans_go_with_belts_even_those_that_have_one_order(boutique):
    for jeans in ("jeans-slim", "jeans-rare"):
        found = boutique.together(jeans, 2)
        assert set(ids(found)) == {"belt-leather", "belt-suede"}
        assert {row.source for row in found} == {"personal"}


def test_a_cart_gets_what_goes_with_each_of_its_items_in_any_order(boutique):
    cart = ["jeans-slim", "dress-silk"]
    found = boutique.together(cart, 4)
    assert set(ids(found)) == {"belt-leather", "belt-suede", "sandals-cork", "sandals-wedge"}
    assert boutique.together(cart[::-1], 4) == found


def test_the_style_that_was_asked_about_is_left_out(boutique):
    for ask in (boutique.similar, boutique.together):
        assert set(ids(ask("tee-s", 100))) == EVERY_ITEM - named("tee")


def test_a_style_appears_once_and_other_audiences_come_last(boutique):
    found = ids(boutique.recommend("denim-0", 100, learn=False))
    assert len(named("tee").intersection(found)) == 1
    assert set(found[-4:]) == named("men", "kids")
    found = ids(boutique.recommend("man-0", 100, learn=False))
    assert set(found[:9]) == named("belt", "socks", "hat", "scarf") | {"men-flannel"}


def test_unknown_ids_are_errors_unless_a_known_item_stands_beside_them(boutique):
    for ask in (boutique.similar, boutique.together, boutique.again, boutique.audience):
        with pytest.raises(UnknownIdError, match="nothing"):
            ask("nothing")
    with pytest.raises(InputError, match="Give an item"):
        boutique.together([])
    found = boutique.together(["nothing", "jeans-slim"], exclude="nil", pin="none:1")
    assert found == boutique.together("jeans-slim")
    assert found.unknown_items == ("nothing", "nil", "none")


def test_a_session_counts_on_top_of_a_users_past(boutique):
    def scores(**options):
        found = boutique.recommend("man-0", 100, learn=False, **options)
        return {row.item_id: row.score for row in found}

    before, after = scores(), scores(history=["jeans-slim"])
    assert "jeans-slim" in before
    assert not {"jeans-slim", "men-oxford"} & after.keys()
    assert after["belt-leather"] > before["belt-leather"]


def test_again_has_only_a_users_own_items_that_people_come_back_for(boutique):
    assert ids(boutique.again("denim-0")) == ["socks-wool"]
    assert boutique.again("summer-0") == []
    boutique.withdraw("socks-wool")
    assert boutique.again("denim-0") == []


def test_again_puts_what_was_just_bought_last(shop):
    rounds = [(f"u{n}", day, "milk", "tea") for n in range(5) for day in (0, 10, 20)]
    late = [("ann", 10, "milk"), ("ann", 20, "tea"), ("bob", 10, "tea"), ("bob", 20, "milk")]
    shop.load(lines(*rounds, *late))
    shop.build()
    assert [ids(shop.again(user)) for user in ("ann", "bob")] == [["milk", "tea"], ["tea", "milk"]]


def test_an_audience_wants_the_item_and_does_not_have_it(boutique):
    found = boutique.audience("men-flannel", 100)
    assert {member.user_id for member in found[:2]} == {"man-0", "man-3"}
    assert not {"man-1", "man-2"} & {member.user_id for member in found}
    assert [member.rank for member in found] == list(range(1, len(found) + 1))
    assert [member.score for member in found] == sorted((m.score for m in found), reverse=True)
    assert boutique.audience("men-flannel", 2, offset=1) == found[1:3]
    owners_too = boutique.audience("socks-wool", 100, allow_repeats=True)
    assert "denim-0" in {member.user_id for member in owners_too}


def test_newest_goes_by_the_catalogues_date(boutique):
    found = boutique.newest(3)
    assert ids(found) == ["scarf", "hat", "kids-coat"]
    assert {row.source for row in found} == {"newest"}


def test_with_no_such_date_an_item_comes_at_its_first_event_or_a_later_listing(shop):
    def titled(*items):
        return pd.DataFrame({"item_id": items, "title": items})

    days = {"old": 0, "recent": 20, "older": -10}
    sold = [(f"u{n}", day + n, item) for item, day in days.items() for n in range(6)]
    shop.load(lines(*sold, ("u0", 30, "old")), titled(*days, "unsold"))
    shop.build()
    assert ids(shop.newest()) == ["recent", "old", "older", "unsold"]
    shop.load(items=titled("old", "unsold", "fresh"))
    assert ids(shop.newest()) == ["fresh", "recent", "old", "older", "unsold"]


def test_trending_counts_the_customers_in_its_window(selling):
    assert selling() == {"sandals-flat": 6, "sandals-cork": 3}
    assert selling(window="1d") == {"sandals-flat": 6}
    assert selling(window="52w")["socks-wool"] == 15, "each of them bought it twice"
    assert selling() == {"sandals-flat": 6, "sandals-cork": 3}


def test_trending_follows_orders_guests_returns_and_forget(running, selling):
    running.load(lines(("late-0", LAST_DAY, "hat"), ("newcomer", LAST_DAY, "hat")))
    assert selling()["hat"] == 2
    running.load(lines((None, LAST_DAY, "hat"), (None, LAST_DAY - 1, "hat")))
    assert selling()["hat"] == 4
    running.load(lines(("late-0", LAST_DAY + 1, "hat")).assign(kind="return"))
    assert selling()["hat"] == 3
    running.forget("late-1")
    assert selling() == {"sandals-flat": 5, "hat": 3, "sandals-cork": 2}
    running.load(orders(("late-2", "scarf")))
    assert selling()["scarf"] == 1, "an undated event happens now"
    assert running.status().build == 1


def test_a_guests_order_that_a_customer_claims_sells_once(running, selling):
    order = lines((None, LAST_DAY, "hat"))
    running.load(order)
    assert selling()["hat"] == 1
    running.load(order.assign(user_id="late-0"))
    assert selling()["hat"] == 1


def test_one_stray_date_does_not_move_the_window_and_many_customers_do(running, selling):
    running.load(lines(("late-0", LAST_DAY + 100, "hat")))
    assert selling()["sandals-flat"] == 6
    running.load(lines(*[(f"denim-{n}", LAST_DAY + 100, "hat") for n in range(14)]))
    assert selling() == {"hat": 15}


def test_a_wider_window_that_was_asked_for_leaves_a_narrower_one_as_it_was(running, selling):
    """An old purchase must not hide its customer's new view."""
    running.load(lines(("denim-0", LAST_DAY, "jeans-slim")).assign(kind="view"))
    before = selling()
    assert 0 < before["jeans-slim"] < 1
    assert selling(window="52w")["jeans-slim"] == 5
    assert selling() == before


def test_a_shop_of_bare_pairs_has_every_kind(shop):
    shop.load(orders(*[(f"u{n}", item) for n in range(5) for item in "ab"], ("u0", "c")))
    shop.build()
    assert ids(shop.similar("a", 1)) == ids(shop.together("a", 1)) == ["b"]
    assert shop.again("u0") == []
    for found in (shop.trending(), shop.newest()):
        assert [row.source for row in found] == ["popularity"] * 3
    assert {member.user_id for member in shop.audience("c")} == {"u1", "u2", "u3", "u4"}
    with pytest.raises(InputError, match="Fields come from a catalogue"):
        shop.trending(where="price<5")


@pytest.mark.parametrize("n_buyers", [2, 3])
def test_a_rare_item_leads_to_no_customers_other_items(shop, n_buyers):
    """Whoever asks is no buyer, so all of them are others."""
    usual = [(f"u{n}", n, "tea", "cup") for n in range(8)]
    shop.load(lines(*usual, *[(f"pat-{n}", n, "mug", "wig") for n in range(n_buyers)]))
    shop.build()

    def told():
        lists = shop.together("mug"), shop.together(["tea", "mug"]), shop.similar("mug")
        return [any(r.item_id == "wig" and r.source == "personal" for r in own) for own in lists]

    assert told() == [n_buyers == 3] * 3
    shop.forget("pat-0")
    assert told() == [False] * 3


def test_nor_does_a_rare_type(shop):
    """Its build also has no user to score, since the held-out orders are all repeats."""
    kinds = ("Jeans", "Belt", "Dress", "Sandals")
    titles = [f"{name} {kind}" for kind in kinds for name in ("Plain", "Fancy", "Retro")]
    usual = [(f"u{n}", n, "Plain Jeans", "Plain Belt") for n in range(8)]
    rare = [("pat", day, "Plain Dress", "Plain Sandals") for day in range(8)]
    shop.load(lines(*usual, *rare), pd.DataFrame({"item_id": titles, "title": titles}))
    shop.build()

    def told(item):
        return {row.item_id for row in shop.together(item, 20) if row.source == "personal"}

    assert "Plain Belt" in told("Fancy Jeans")
    assert "Plain Sandals" not in told("Plain Dress") | told("Fancy Dress")
