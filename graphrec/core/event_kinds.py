"""What each kind of event weighs."""

import re
from collections.abc import Iterable, Mapping

# Kinds of event, by their letters alone. Any other weighs 1.
KIND_WEIGHTS = {
    name: weight
    for weight, names in {
        0.2: "view viewed click clicked pageview productview viewitem detailview pv",
        0.5: "cart addtocart basket addtobasket wishlist addtowishlist favorite favourite fav",
        0.0: "impression removefromcart",
        -1.0: "return returned refund refunded cancel cancelled canceled dislike",
    }.items()
    for name in names.split()
}


def kind_weights(kinds: Iterable[str], chosen: Mapping[str, float]) -> dict[str, float]:
    """Of those that do not weigh 1."""

    def letters(kind: str) -> str:
        return re.sub(r"[\W_]", "", kind.lower())

    known = KIND_WEIGHTS | {letters(kind): w for kind, w in chosen.items()}
    return {kind: weight for kind in kinds if (weight := known.get(letters(kind), 1)) != 1}
