"""What each kind of event weighs."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

# The kinds that a load gives to rows whose file names none.
PLAY, VIEW, RETURN, IMPRESSION = "play", "view", "return", "impression"
# Lines of orders that were called off for good, and of those whose payment has failed so far.
VOIDED, UNPAID = "voided", "unpaid"

VIEW_WEIGHT = 0.2

# Names are as `_stem` leaves them: `Product Viewed` is `viewed`, and `view_item_list` `viewlist`.
_PURCHASE_NAMES = (
    "purchase purchased buy bought order ordered sale sold transaction paid conversion "
    "ordercompleted completedorder ordercomplete orderplaced placedorder placeorder "
    "checkoutcompleted checkoutcomplete purchasecomplete purchasecompleted ecommercepurchase "
    "inapppurchase rent rented rental booking booked"
)
_PURCHASES = frozenset(_PURCHASE_NAMES.split())
_RETURN_NAMES = (
    f"{RETURN} returned refund refunded cancel cancelled canceled cancellation orderrefunded "
    "refundedorder ordercancelled ordercanceled cancelledorder canceledorder orderreturned"
)
_OTHER_NAMES = {
    1.0: f"like liked rate rated rating review reviewed {PLAY} played watch watched listen "
    "listened stream streamed",
    0.5: "cart addtocart addedtocart addcart cartadd added add atc basket addtobasket addtobag "
    "wishlist addtowishlist addedtowishlist wishlistaddedtocart favorite favourite fav "
    "addtofavorites addtofavourites bookmark save saved viewcart cartviewed "
    "begincheckout startcheckout checkoutstarted startedcheckout initiatecheckout "
    "addshippinginfo addpaymentinfo paymentinfoentered checkout checkoutstepviewed "
    "checkoutstepcompleted",
    VIEW_WEIGHT: "view viewed click clicked pageview pageviewed detail detailview "
    "detailpageview viewcontent pv select selectcontent viewlist listviewed "
    "viewpromotion selectpromotion promotionviewed promotionclicked listfiltered share shared",
    0.0: f"{IMPRESSION} removefromcart removedfromcart removecart cartremove removed remove "
    f"removefrombasket removefromwishlist removedfromwishlist orderupdated {VOIDED} {UNPAID}",
    -1.0: f"{_RETURN_NAMES} dislike disliked",
}
_WEIGHTS = dict.fromkeys(_PURCHASES, 1.0) | {
    name: weight for weight, names in _OTHER_NAMES.items() for name in names.split()
}


def is_purchase(kind: str) -> bool:
    """An event of no kind is one."""
    return not kind or _stem(kind) in _PURCHASES


def is_return(kind: str) -> bool:
    """Or a refund or a cancellation, as an event of its own."""
    return _stem(kind) in _RETURN_NAMES.split()


def is_order_line(kind: str) -> bool:
    """A purchase, or what became of one whose order failed."""
    return is_purchase(kind) or kind in (VOIDED, UNPAID)


def is_usual(kind: str) -> bool:
    """Whether the name has a weight of its own."""
    return not kind or _stem(kind) in _WEIGHTS


def kind_weights(kinds: Iterable[str], chosen: Mapping[str, float]) -> dict[str, float]:
    """The weights of those of a shop's `kinds` that do not weigh 1. `chosen` are the shop's own.

    An unknown kind weighs as a view beside purchases. Without any, it may be the shop's word
    for them, and weighs 1.
    """
    kinds = list(kinds)
    own = {_letters(kind): weight for kind, weight in chosen.items()}
    has_purchases = any(
        is_purchase(kind) or (not is_usual(kind) and own.get(_letters(kind), 0) >= 1)
        for kind in kinds
    )
    unknown = min(own.get("view", VIEW_WEIGHT), VIEW_WEIGHT) if has_purchases else 1.0

    def weight_of(kind: str) -> float:
        if not kind:
            return own.get("", 1.0)
        stem = _stem(kind)
        return own.get(_letters(kind), _WEIGHTS.get(stem, unknown))

    weights = {kind: weight_of(kind) for kind in kinds}
    return {kind: weight for kind, weight in weights.items() if weight != 1}


@lru_cache(1000)
def _letters(kind: str) -> str:
    return re.sub(r"[\W_]", "", kind.lower())


@lru_cache(1000)
def _stem(kind: str) -> str:
    """Without the words that say no more than that it is about an item, or a plural's ending."""
    stem = re.sub(r"products?|items?", "", _letters(kind))
    return stem if stem in _WEIGHTS else stem.removesuffix("s")
