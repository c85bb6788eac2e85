"""Filters, caps, boosts, pins, fields and reasons."""

from collections import Counter
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from boutique import EVERY_ITEM, ODD_BRAND, catalogue, ids, named
from hypothesis import given
from hypothesis import strategies as st

import graphrec
from graphrec import InputError
from graphrec.lists.query import MOST_RULES, Kind, checked_options

ITEMS = catalogue().set_index("item_id")
FIELDS = "The fields are: added, brand, organic, price, size, tags, title."


def every_kind(shop):
    return {
        "user": partial(shop.recommend, "summer-0", learn=False),
        "session": partial(shop.recommend, "man-0", history=["jeans-boot"], learn=False),
        "visitor": partial(shop.recommend, history=["jeans-boot", "socks-wool"]),
        "similar": partial(shop.similar, "jeans-slim"),
        "together": partial(shop.together, ["jeans-rare", "dress-silk"]),
        "again": partial(shop.again, "denim-0"),
        "trending": shop.trending,
        "newest": shop.newest,
    }


def passing(shop, *where):
    return set(ids(shop.recommend(among=EVERY_ITEM, where=where)))


def having(expression):
    return set(ITEMS.query(expression).index)


def test_conditions_of_every_type(running):
    for condition, expected in {
        "brand=acme": having("brand == 'Acme'"),
        " Brand == ZED | Nord ": having("brand in ['Zed', 'Nord']"),
        "brand!=Acme|Zed": having("brand == 'Nord'") | {"hat", "scarf"},
        "brand=Acm": set(),
        "tags=sale": {"jeans-slim", "belt-leather", "socks-wool", "dress-wrap"},
        "tags!=denim|basics|summer|sale": having("tags.isna()"),
        "title=straw hat": {"hat"},
        "price<9.5": {"socks-ankle", "socks-knee"},
        "price<=9.5": named("socks"),
        "price>90": {"dress-silk"},
        "price>=9e1": {"dress-silk", "jeans-rare"},
        "price=12.0|5": named("tee") | {"socks-ankle"},
        "price!=12": EVERY_ITEM - named("tee"),
        "size>=10": having("size in ['10', '12']"),
        "size!=XL": EVERY_ITEM - {"socks-knee", "tee-xl", "men-flannel"},
        "organic=yes": having("organic == True"),
        "organic=0": having("organic == False"),
        "organic!=TRUE": having("organic != True"),
        "added>=2025-09-01": {"hat", "scarf"},
        "added>2025-09-01": {"scarf"},
        "added=2025-06-01": named("tee"),
    }.items():
        assert passing(running, condition) == expected, condition
    assert passing(running, "price<20", "price>10", "brand=Zed") == {"belt-woven"}


def test_a_day_stands_for_all_of_it_and_a_time_is_in_utc(running):
    times = ["2025-03-01 00:00", "2025-03-01 23:30", "2025-03-02 00:30"]
    running.load(items=pd.DataFrame({"item_id": ["hat", "scarf", "tee-s"], "shot": times}))
    assert passing(running, "shot=2025-03-01") == {"hat", "scarf"}
    assert passing(running, "shot>2025-03-01") == {"tee-s"}
    assert passing(running, "shot>2025-03-01T23:00") == {"scarf", "tee-s"}
    assert passing(running, "shot>2025-03-02T01:00+01:00") == {"tee-s"}


def test_a_wrong_field_or_condition_is_told_with_the_fields_there_are(boutique):
    for options, told in [
        ({"where": "prize<5"}, "There is no field 'prize'"),
        ({"where": "listedAt>2020-01-01"}, "There is no field"),
        ({"fields": "price,key"}, "There is no field 'key'"),
        ({"max_per": "make=2"}, "There is no field 'make'"),
        ({"boost": "make=Zed:2"}, "There is no field 'make'"),
        ({"where": "price"}, "Cannot read the condition 'price'"),
        ({"where": "price<cheap"}, "holds numbers, and 'cheap' is none"),
        ({"where": "price=5|nan"}, "holds numbers, and 'nan' is none"),
        ({"where": "added>yesterday"}, "holds dates"),
        ({"where": "brand<5"}, "holds text"),
        ({"where": "organic>0"}, "is true or false"),
        ({"where": "organic=maybe"}, "is true or false"),
        ({"max_per": "brand"}, "Write FIELD=N"),
        ({"boost": "brand=Zed"}, "Write CONDITION:FACTOR"),
    ]:
        with pytest.raises(InputError) as raised:
            boutique.trending(**options)
        assert told in str(raised.value)
        assert str(raised.value).count(FIELDS) == 1


@pytest.mark.parametrize(
    "options",
    [
        *({"where": text} for text in ("<5", "a=", "a=b|", "a<1|2", "a=<5", "a<>5", "a!5")),
        *({"max_per": text} for text in ("a=0", "=2", "a=1.5", "a=" + "9" * 10)),
        *({"boost": f"a=b:{factor}"} for factor in (0, -1, 1001, "nan", "inf", "")),
        *({"pin": pins} for pins in ("a", "a:0", ":1", ["a:1", "b:1"], ["a:1", "a:2"])),
        *({"window": period} for period in (7, "0d", "1y")),
        *({"n": n} for n in (0, 1.5, "3", True)),
        {"offset": -1},
        {"explain": "yes"},
        {"where": {"price": 5}},
        {"where": ["a=b"] * (MOST_RULES + 1)},
        {"allow_repeats": True},
    ],
    ids=lambda options: str(options)[:40],
)
def test_options_that_are_refused(options):
    with pytest.raises(InputError):
        checked_options(Kind.TRENDING, options)


@given(
    st.sampled_from(["where", "max_per", "boost", "pin", "window", "fields"]),
    st.text("ab1 .:|=<>!,-e\n²") | st.text(),
)
def test_any_text_is_read_or_refused_in_words(name, text):
    with suppress(InputError):
        assert name in checked_options(Kind.TRENDING, {name: text})


def test_mappings_stand_for_texts():
    texts = {"max_per": "brand=2", "boost": "at>2025-01-01T10:00:1.5", "pin": "urn:a:3"}
    mappings = {"max_per": {"brand": 2}, "boost": {"at>2025-01-01T10:00": 1.5}, "pin": {"urn:a": 3}}
    checked = checked_options(Kind.TRENDING, texts)
    assert checked == checked_options(Kind.TRENDING, mappings)
    assert checked["pin"] == (("urn:a", 3),)
    assert checked["boost"] == ((("at", ">", ("2025-01-01T10:00",)), 1.5),)


def test_text_that_looks_like_code_stays_text(boutique):
    assert passing(boutique, f"brand={ODD_BRAND}") == {"hat"}
    assert passing(boutique, "brand=x' OR true //") == passing(boutique, "brand=.*") == set()
    assert boutique.newest(2, fields="brand")[1].fields == {"brand": ODD_BRAND}
    for options in ({"where": "price<1+99"}, {"fields": "price`]"}, {"within": ODD_BRAND + "'"}):
        with pytest.raises(InputError):
            boutique.trending(**options)


def test_a_filtered_list_is_full_and_the_best_of_what_passes(boutique, home):
    no_rules = {"one_per_group": False, "own_audiences": False}
    with graphrec.connect(home.path, settings=no_rules) as shop:
        shop.warm()
        for kind, ask in every_kind(shop).items():
            whole = ids(ask(n=100))
            for options, passes in [
                ({"where": "brand=Nord"}, having("brand == 'Nord'")),
                ({"within": "footwear"}, named("sandals")),
                ({"within": "Women", "without": ["Jeans", "footwear"]}, named("dress", "tee")),
                ({"exclude": whole[:3]}, set(whole[3:])),
            ]:
                best = [item for item in whole if item in passes]
                assert ids(ask(n=4, **options)) == best[:4], (kind, options)


def test_the_audience_rule_gives_way_to_a_filter(running):
    assert set(ids(running.recommend("summer-0", within="Men", learn=False))) == named("men")


def test_among_ranks_all_that_it_names_owned_or_not(running):
    among = [*named("tee", "men", "jeans", "dress"), "nothing"]
    found = running.recommend("summer-0", among=among, learn=False)
    assert sorted(ids(found)) == sorted(among[:-1])
    assert found.unknown_items == ("nothing",)
    assert running.recommend("summer-0", 3, among=among[::-1], learn=False) == found[:3]
    assert running.recommend("summer-0", among=[], learn=False) == []


def test_a_cap_passes_over_the_surplus_and_counts_no_item_that_lacks_the_field(running):
    seen, expected = Counter(), []
    for item in ids(running.similar("tee-s", 100)):
        tags = [] if pd.isna(cell := ITEMS["tags"][item]) else cell.split("|")
        if all(seen[tag] < 2 for tag in tags):
            seen.update(tags)
            expected.append(item)
    assert ids(running.similar("tee-s", 100, max_per="tags=2")) == expected
    found = ids(running.trending(100, max_per={"brand": 1, "tags": 5}))
    assert sorted(ITEMS["brand"][found].dropna()) == ["Acme", "Nord", ODD_BRAND, "Zed"]


def test_boosts_multiply_and_show_in_the_reasons(running):
    found = running.trending(2, boost=["brand=Acme:2", "price=40:2", "brand=Zed:0.5"], explain=True)
    assert [(row.item_id, row.score) for row in found] == [
        ("sandals-cork", 12),
        ("sandals-flat", 3),
    ]
    shares = [{path.kind: path.share for path in row.paths} for row in found]
    assert shares == [{"trending": 3, "boost": 9}, {"trending": 6, "boost": -3}]


def test_a_pin_takes_its_rank_if_the_list_may_offer_it(running):
    ask = partial(running.recommend, "denim-0", 4, learn=False, exclude="scarf", where="size!=XL")
    usual = ids(ask())
    found = ask(pin={"kids-coat": 2}, explain=True)
    assert ids(found) == [usual[0], "kids-coat", *usual[1:3]]
    assert (found[1].source, found[1].paths[0].kind) == ("pinned", "pin")
    assert ids(ask(pin={"socks-wool": 1, "scarf": 2, "socks-knee": 3})) == usual
    assert ids(running.trending(within="Belts", pin="belt-suede:9"))[2:] == ["belt-suede"]


def test_pages_join_up_also_around_a_pin_on_a_later_page(running):
    options = {"pin": "sandals-flat:5", "max_per": "brand=3"}
    pages = [running.trending(3, offset=offset, **options) for offset in (0, 3, 6)]
    assert [row for page in pages for row in page] == running.trending(9, **options)


def test_fields_are_plain_values(running):
    scarf, hat = running.newest(2, fields=["Price, added", "organic"])
    assert scarf.fields == {"price": 22, "added": "2025-10-01", "organic": False}
    assert hat.fields == {"price": None, "added": "2025-09-01", "organic": None}


def test_memory_and_cypher_give_the_same_lists(boutique, running):
    options = {"where": "price<100", "without": "Men", "max_per": "brand=3", "pin": "scarf:2"}
    options |= {"boost": "tags=sale:1.5", "fields": "price,added,tags", "explain": True}
    for (kind, cold), warm in zip(
        every_kind(boutique).items(), every_kind(running).values(), strict=True
    ):
        assert cold(**options) == warm(**options) != [], kind
    assert boutique.audience("hat") == running.audience("hat")


def test_a_change_to_the_catalogue_counts_at_once(boutique, running):
    def cheap(shop):
        found = shop.trending(where="price<6", fields="price")
        return {row.item_id: row.fields["price"] for row in found}

    assert cheap(running) == {"socks-ankle": 5}
    assert ids(running.newest(1)) == ["scarf"]
    before = ids(running.similar("jeans-slim", 3))
    running.load(items=pd.DataFrame({"item_id": ["socks-ankle", "scarf"], "price": [8, 2]}))
    assert cheap(running) == cheap(boutique) == {"scarf": 2}
    new = {"item_id": ["jeans-new", "tee-l"], "brand": "Acme", "price": [3, 12], "rank": [7, 8]}
    new |= {"title": ["Women's Cropped Jeans", "Women's Cotton T-Shirt - L"]}
    running.load(items=pd.DataFrame(new | {"added": ["2026-05-01", "2025-01-01"]}))
    for shop in (running, boutique):
        assert cheap(shop) == {"scarf": 2, "jeans-new": 3}
        [newest] = shop.newest(1, fields="rank")
        assert (newest.item_id, newest.fields) == ("jeans-new", {"catalogue_rank": 7})
        assert set(ids(shop.similar("jeans-slim", 4))) == {*before, "jeans-new"}
        assert ids(shop.together("jeans-new", 1))[0] in named("belt")
        assert "tee-l" not in ids(shop.similar("tee-s", 100))


def test_reasons_add_up_for_every_kind_and_never_lead_from_an_item_to_itself(running):
    asks = every_kind(running) | {
        "among": partial(running.recommend, "summer-0", among=EVERY_ITEM, learn=False),
        "repeats": partial(running.recommend, "denim-0", allow_repeats=True, learn=False),
    }
    kinds = set()
    for kind, ask in asks.items():
        for row in ask(n=100, explain=True, boost="brand=Zed:1.5", pin="socks-knee:2"):
            assert sum(p.share for p in row.paths) == pytest.approx(row.score, 1e-4, 1e-6), kind
            for path in row.paths:
                kinds.add(path.kind)
                assert f"“{row.title}”" not in path.text
                assert not (row.item_id in named("tee") and "T-Shirt" in path.text), kind
                if path.parts:
                    assert sum(part.share for part in path.parts) == pytest.approx(path.share)
    assert kinds >= {"together", "similar", "again", "trending", "newest", "boost", "pin", "rule"}


def test_three_reasons_cover_most_of_a_score_and_shoppers_see_no_other_customer(served):
    served.warm()
    covered = []
    for user in ("hiker-1", "runner-2", "office-3", "party-4", "beach-5"):
        for_staff = served.recommend(user, explain=True, learn=False)
        for_shopper = served.recommend(user, explain="shopper", learn=False)
        assert any(len(path.parts) > 1 for row in for_staff for path in row.paths)
        for full, row in zip(for_staff, for_shopper, strict=True):
            told = [(path.text, path.share) for path in row.paths]
            assert told == [(path.text, path.share) for path in full.paths]
            assert not any(path.parts or path.steps for path in row.paths)
            covered.append(sum(share for _, share in told[:3]) / row.score)
    assert min(covered) > 0.5
