"""The weights of kinds of event."""

import pytest

from graphrec.core.event_kinds import kind_weights


@pytest.mark.parametrize(
    ("kind", "weight"),
    [
        ("Product Viewed", 0.2),
        ("view_item_list", 0.2),
        ("select_item", 0.2),
        ("Product Added", 0.5),
        ("begin_checkout", 0.5),
        ("Product Removed", 0),
        ("remove_from_cart", 0),
        ("voided", 0),
        ("Order Refunded", -1),
        ("returns", -1),
        ("Order Completed", 1),
        ("play", 1),
    ],
)
def test_usual_names_have_their_weights(kind, weight):
    assert kind_weights({kind, "purchase"}, {}).get(kind, 1) == weight


@pytest.mark.parametrize("purchase", ["", "purchase", "Order Completed"])
def test_an_unknown_kind_beside_purchases_weighs_as_a_view(purchase):
    assert kind_weights({"zoomed", purchase}, {}) == {"zoomed": 0.2}


def test_an_unknown_kind_may_be_the_shops_word_for_a_purchase():
    assert kind_weights({"kauf", "view"}, {}) == {"view": 0.2}
    assert kind_weights({"kauf", "zoomed"}, {"Kauf": 1}) == {"zoomed": 0.2}
