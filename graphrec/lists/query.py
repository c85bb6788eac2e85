"""A request for a list. Its options are declared here, once, for commands, Python and HTTP."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from numbers import Integral
from typing import Any, Literal, NamedTuple

from graphrec.core.arguments import as_ids
from graphrec.errors import InputError

FOR_SHOPPERS = "shopper"
# Over HTTP, no more rows or ids than this.
MOST = 1000


class Kind(Flag):
    """The kinds of list, and whom they are for."""

    USER = auto()
    VISITOR = auto()
    SIMILAR = auto()
    EVERYONE = auto()
    ONE = USER | VISITOR | SIMILAR
    ALL = ONE | EVERYONE


class Option(NamedTuple):
    """The type of its default is its own: a count, a flag, or texts, of which it takes any number.

    `kinds` are the lists that take it. A count is at least `least`, and over HTTP at most `most`.
    """

    default: Any
    help: str
    metavar: str = ""
    kinds: Kind = Kind.ALL
    least: int = 0
    most: int = MOST


def _option(*arguments: Any, **keywords: Any) -> Any:
    option = Option(*arguments, **keywords)
    return field(default=option.default, metadata={"option": option})


@dataclass(slots=True)
class Query:
    """Whom a list is for, and its options. `similar` asks with its item as the history.

    `history_times` are in epoch milliseconds, or NaN, and may be left out.
    """

    kind: Kind
    user_id: str | None = None
    history: tuple[str, ...] = _option(
        (), "An item of this session, oldest first.", "ITEM", Kind.USER | Kind.VISITOR
    )
    history_times: tuple[float, ...] = ()
    n: int = _option(10, "The length of a list.", least=1)
    offset: int = _option(0, "Skip the best so many.", kinds=Kind.ONE, most=10 * MOST)
    within: tuple[str, ...] = _option((), "Only this concept, and those below it.", "CONCEPT")
    exclude: tuple[str, ...] = _option((), "Leave this item out.", "ITEM")
    explain: bool | Literal["shopper"] = _option(
        False, "Give the paths behind each item.", kinds=Kind.ONE
    )
    allow_repeats: bool = _option(
        False, "Also offer items that the user has had.", kinds=Kind.ALL & ~Kind.SIMILAR
    )


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Query) if f.metadata}


def options_of(kinds: Kind) -> dict[str, Option]:
    """Those that any of these kinds of list takes."""
    return {name: option for name, option in OPTIONS.items() if option.kinds & kinds}


_TAKEN = {kind: options_of(kind) for kind in Kind}


def make_query(kind: Kind, user_id: str | None, options: Mapping[str, Any]) -> Query:
    """Check a caller's options."""
    query, taken = Query(kind, user_id), _TAKEN[kind]
    for name, value in options.items():
        if name not in taken:
            raise InputError(f"This list has no option {name}. It takes: {', '.join(taken)}.")
        setattr(query, name, _checked(name, taken[name], value))
    return query


def describe_options(kinds: Kind) -> Iterable[str]:
    """A line for each, for a docstring."""
    return (f"{name}: {option.help}" for name, option in options_of(kinds).items())


def _checked(name: str, option: Option, value: Any) -> Any:
    if isinstance(option.default, tuple):
        return tuple(as_ids(value))
    if isinstance(option.default, bool):
        if isinstance(value, str) and (name, value) != ("explain", FOR_SHOPPERS):
            more = f", or {FOR_SHOPPERS!r}" if name == "explain" else ""
            raise InputError(f"{name} is true or false{more}, not {value!r}.")
        return value if isinstance(value, str) else bool(value)
    if not isinstance(value, int | Integral) or value < option.least:
        raise InputError(f"{name} must be a whole number from {option.least}, not {value!r}.")
    return int(value)
