"""Placements as `graphrec.toml` declares them: named lists, with their options and variants."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

from graphrec.core.list_ids import VARIANT_BYTES
from graphrec.errors import InputError, UnknownIdError, check_choices
from graphrec.lists.query import FOR_SHOPPERS, Kind, checked_options, options_of

KINDS = {str(kind.name).lower(): kind for kind in Kind.ONE if kind is not Kind.PLACEMENT}
# The share of a placement's slots that go to new items, unless it says otherwise.
NEW_SHARE = 0.1
# What a report calls a placement's own variant, and its lists for no user or session.
DEFAULT, UNASSIGNED = "default", "unassigned"
_OWN_KEYS = ("kind", "fallback", "new_share")
_OF_A_REQUEST = ("history", "offset")


class Variant(NamedTuple):
    """`options` are checked, as a query holds them. A placement's own has the name None."""

    name: str | None
    share: float
    kind: Kind
    fallback: Kind
    new_share: float
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Placement:
    """The first variant is its own, which takes the share that the others leave."""

    name: str
    variants: tuple[Variant, ...]

    def variant_for(self, who: str | None) -> Variant:
        """A user or session keeps theirs for as long as the shares stay."""
        if who is not None and len(self.variants) > 1:
            left = draw("variant", self.name, who)
            for variant in self.variants[1:]:
                left -= variant.share
                if left < 0:
                    return variant
        return self.variants[0]

    def variant_named(self, name: str) -> Variant:
        variants = {variant.name or DEFAULT: variant for variant in self.variants}
        check_choices("variant", [name], variants)
        return variants[name]

    @cached_property
    def shares(self) -> dict[str, float]:
        """By the names in a report. Lists for no one are not drawn by lot, and so stand apart."""
        shares = {variant.name or DEFAULT: variant.share for variant in self.variants}
        return shares | {UNASSIGNED: 0.0} if len(shares) > 1 else shares

    @cached_property
    def split(self) -> int:
        """Other shares move shoppers between variants, so they are counted apart."""
        return hashed(VARIANT_BYTES, self.name, repr(self.shares))

    def key_of(self, variant: str) -> int:
        return hashed(VARIANT_BYTES, str(self.split), variant)

    def key_for(self, who: str | None) -> int:
        """That of the variant under which their lists count."""
        if who is None and UNASSIGNED in self.shares:
            return self.key_of(UNASSIGNED)
        return self.key_of(self.variant_for(who).name or DEFAULT)


class Placements(dict[str, Placement]):
    def __missing__(self, name: str) -> Placement:
        known = f"There are: {', '.join(self)}." if self else "Declare it in graphrec.toml."
        raise UnknownIdError(f"There is no placement {str(name)[:100]!r}. {known}")


def draw(*texts: str) -> float:
    """A number in [0, 1) that depends on the texts alone."""
    return hashed(6, *texts) / 2**48


def hashed(n_bytes: int, *texts: str) -> int:
    text = "\n".join(texts).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(text, digest_size=n_bytes).digest())


def read_placements(declared: object) -> Placements:
    placements = Placements()
    for name, table in _tables(declared, "placements").items():
        try:
            placements[name] = _placement(name, table)
        except InputError as error:
            raise InputError(f"In the placement {name!r}: {error}") from None
    return placements


def _placement(name: str, table: Mapping[str, Any]) -> Placement:
    own = {key: value for key, value in table.items() if key != "variants"}
    others = []
    for variant, given in _tables(table.get("variants", {}), "variants").items():
        if variant in ("", DEFAULT, UNASSIGNED):
            raise InputError(f"A report keeps the name {variant!r}. Give the variant another.")
        changes = {key: value for key, value in given.items() if key != "share"}
        share = _share(given.get("share"), f"The share of the variant {variant!r}")
        others.append(_variant(variant, share, own | changes))
    if (taken := sum(variant.share for variant in others)) > 1 + 1e-9:
        raise InputError(f"The variants' shares add up to {taken:g}, which is over 1.")
    return Placement(name, (_variant(None, round(max(1.0 - taken, 0.0), 9), own), *others))


def _variant(name: str | None, share: float, table: Mapping[str, Any]) -> Variant:
    known = [key for key in options_of(Kind.PLACEMENT) if key not in _OF_A_REQUEST]
    check_choices("key", table, [*_OWN_KEYS, *known])
    kind, fallback = str(table.get("kind", "recommend")), str(table.get("fallback", "trending"))
    if "audience" in (kind, fallback):
        raise InputError("An audience is for staff, and never fills a placement.")
    check_choices("kind of list", (kind, fallback), KINDS)
    given = {key: value for key, value in table.items() if key not in _OWN_KEYS}
    options = checked_options(Kind.PLACEMENT, given)
    if options.get("explain"):  # a placement is for shoppers
        options["explain"] = FOR_SHOPPERS
    new_share = _share(table.get("new_share", NEW_SHARE), "new_share")
    return Variant(name, share, KINDS[kind], KINDS[fallback], new_share, options)


def _share(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def _tables(value: object, what: str) -> Mapping[str, Mapping[str, Any]]:
    if not isinstance(value, Mapping) or not all(isinstance(v, Mapping) for v in value.values()):
        raise InputError(f"Write each of the {what} as a table, such as [{what}.NAME].")
    return value
