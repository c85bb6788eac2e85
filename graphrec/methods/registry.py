"""The methods by name."""

from collections.abc import Callable

from graphrec.engine.facts import Facts
from graphrec.engine.workers import Workers
from graphrec.errors import InputError
from graphrec.methods import atsrs
from graphrec.methods.model import Fitted
from graphrec.settings import Settings

Fit = Callable[[Facts, Settings, Workers], Fitted]

METHODS: dict[str, Fit] = {"atsrs": atsrs.fit}


def method_named(name: str) -> Fit:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
