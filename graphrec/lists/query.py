"""A request for a list. Its options are declared here, once, for commands, Python and HTTP."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from dataclasses import fields as fields_of
from enum import Enum, Flag, auto
from functools import cache, lru_cache
from numbers import Integral
from typing import Any, Literal, NamedTuple

from graphrec.core.arguments import as_ids
from graphrec.errors import InputError
from graphrec.lists import syntax
from graphrec.lists.syntax import Boost, Cap, Condition, Pin

FOR_SHOPPERS: Literal["shopper"] = "shopper"
# Over HTTP, no more rows or ids than this. And anywhere, no more filters or rules of one kind.
MOST, MOST_RULES = 1000, 100
USUAL_LENGTH = 10


class Kind(Flag):
    """The kinds of list. EVERYONE stands for a list for each user, or each item."""

    RECOMMEND = auto()
    SIMILAR = auto()
    TOGETHER = auto()
    AGAIN = auto()
    TRENDING = auto()
    NEWEST = auto()
    AUDIENCE = auto()
    PLACEMENT = auto()
    EVERYONE = auto()
    ONE = RECOMMEND | SIMILAR | TOGETHER | AGAIN | TRENDING | NEWEST | PLACEMENT
    ITEMS = ONE | EVERYONE


class Form(Enum):
    COUNT = auto()
    FLAG = auto()
    TEXT = auto()
    TEXTS = auto()


class Option(NamedTuple):
    """How an option is given.

    Attributes:
        kinds: The lists that take it.
        read: Turns a text into its value.
        joint: In Python and TOML, a mapping may stand for texts that have this between two parts.
        least: Of a count. Over HTTP it is at most `most`, as is the number of texts.
    """

    form: Form
    help: str
    metavar: str = ""
    kinds: Kind = Kind.ITEMS
    read: Callable[[str], Any] | None = None
    joint: str = ""
    least: int = 0
    most: int = MOST


def _option(default: Any, *arguments: Any, **keywords: Any) -> Any:
    return field(default=default, metadata={"option": Option(*arguments, **keywords)})


def _rule(help: str, metavar: str, read: Callable[[str], Any], joint: str = "") -> Any:
    return _option((), Form.TEXTS, help, metavar, Kind.ITEMS, lru_cache(MOST)(read), joint)


@dataclass(slots=True)
class Query:
    """Whom a list is for, and its options. `similar` and `together` ask with their items as the
    history. `history_times` are in epoch milliseconds, or NaN, and may be left out.
    """

    kind: Kind
    user_id: str | None = None
    history: tuple[str, ...] = _option(
        (),
        Form.TEXTS,
        "An item of this session, oldest first.",
        "ITEM",
        Kind.RECOMMEND | Kind.PLACEMENT,
    )
    history_times: tuple[float, ...] = ()
    n: int | None = _option(
        None,
        Form.COUNT,
        f"The length of a list [{USUAL_LENGTH}].",
        kinds=Kind.ITEMS | Kind.AUDIENCE,
        least=1,
    )
    offset: int = _option(
        0, Form.COUNT, "Skip the best so many.", kinds=Kind.ONE | Kind.AUDIENCE, most=10 * MOST
    )
    window: int = _option(
        7 * 86_400,
        Form.TEXT,
        "How far back sales count, such as 6h or 30d [7d].",
        "PERIOD",
        Kind.TRENDING | Kind.PLACEMENT,
        syntax.seconds,
    )
    within: tuple[str, ...] = _rule("Only this concept, and those below it.", "CONCEPT", str)
    without: tuple[str, ...] = _rule("Not this concept, nor those below it.", "CONCEPT", str)
    where: tuple[Condition, ...] = _rule(
        "Only items that pass, as in price<50 or brand=Acme|Zed.", "CONDITION", syntax.condition
    )
    among: tuple[str, ...] | None = _option(
        None, Form.TEXTS, "Rank just these items, and all of them, owned or not.", "ITEM"
    )
    exclude: tuple[str, ...] = _option((), Form.TEXTS, "Leave this item out.", "ITEM")
    max_per: tuple[Cap, ...] = _rule(
        "At most so many with one value, as in brand=2.", "FIELD=N", syntax.cap, "="
    )
    boost: tuple[Boost, ...] = _rule(
        "Multiply the scores of items that pass.", "CONDITION:FACTOR", syntax.boost, ":"
    )
    pin: tuple[Pin, ...] = _rule("Put this item at this rank.", "ITEM:RANK", syntax.pin, ":")
    fields: tuple[str, ...] = _rule(
        "Catalogue columns to add to each row, as in price,image_url.", "FIELDS", str
    )
    explain: bool | Literal["shopper"] = _option(False, Form.FLAG, "Give each item's reasons.")
    allow_repeats: bool = _option(
        False,
        Form.FLAG,
        "Also offer what a user has had.",
        kinds=Kind.RECOMMEND | Kind.AUDIENCE | Kind.PLACEMENT | Kind.EVERYONE,
    )

    @property
    def stop(self) -> int:
        """The last rank that is asked for."""
        usual = USUAL_LENGTH if self.among is None else max(len(self.among), 1)
        return self.offset + (self.n or usual)


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields_of(Query) if f.metadata}


@cache
def options_of(kinds: Kind) -> Mapping[str, Option]:
    """Those that any of these kinds of list takes."""
    return {name: option for name, option in OPTIONS.items() if option.kinds & kinds}


def checked_options(kinds: Kind, options: Mapping[str, Any]) -> dict[str, Any]:
    """A caller's options as a query holds them. None stands for one that is not given."""
    taken, checked = options_of(kinds), {}
    for name, value in options.items():
        if name not in taken:
            raise InputError(f"This list has no option {name}. It takes: {', '.join(taken)}.")
        if value is not None:
            checked[name] = _checked(name, taken[name], value)
    return checked


def describe_options(kinds: Kind) -> Iterable[str]:
    """A line for each, for a docstring."""
    return (f"{name}: {option.help}" for name, option in options_of(kinds).items())


def _checked(name: str, option: Option, value: Any) -> Any:
    if option.form is Form.COUNT:
        if isinstance(value, bool) or not isinstance(value, int | Integral) or value < option.least:
            raise InputError(f"{name} must be a whole number from {option.least}, not {value!r}.")
        return int(value)
    if option.form is Form.FLAG:
        if isinstance(value, str) and (name, value) != ("explain", FOR_SHOPPERS):
            more = f", or {FOR_SHOPPERS!r}" if name == "explain" else ""
            raise InputError(f"{name} is true or false{more}, not {value!r}.")
        return value if isinstance(value, str) else bool(value)
    if option.read is None:
        return tuple(as_ids(value))
    if option.form is Form.TEXT:
        return option.read(str(value))
    if isinstance(value, Mapping):
        if not option.joint:
            raise InputError(f"Give {name} as a text or a list of texts, each a {option.metavar}.")
        value = [f"{first}{option.joint}{second}" for first, second in value.items()]
    texts = as_ids(value)
    if name == "fields":
        texts = [part for text in texts for part in text.split(",") if part.strip()]
    if len(texts) > MOST_RULES:
        raise InputError(f"{name} is given {len(texts):,} times, and the limit is {MOST_RULES}.")
    values = tuple(map(option.read, texts))
    return distinct_pins(values) if name == "pin" else values


def distinct_pins(pins: Iterable[Pin]) -> tuple[Pin, ...]:
    distinct = tuple(dict.fromkeys(pins))
    if any(len(set(side)) < len(distinct) for side in zip(*distinct, strict=True)):
        raise InputError("Two pins have the same item or the same rank. Give each its own.")
    return distinct
