"""The comparison behind `evaluate`: methods by name, and lists from files."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from graphrec.errors import InputError, check_choices
from graphrec.evaluation.algorithms import keyed_lists, parse_method
from graphrec.evaluation.experiment import BREAKDOWNS, Evaluation, Experiment
from graphrec.evaluation.protocol import Protocol
from graphrec.loaders.reading import Source, read_lists
from graphrec.methods.registry import METHODS

FOR_VISITORS = ("hybrid", "popular", "markov", "buy-again")


def compare(
    prepare: Callable[[], Experiment],
    protocol: Protocol,
    settings: Mapping[str, Any],
    methods: Sequence[str],
    lists: Sequence[str | PathLike[str]] | Mapping[str, Source],
    by: Sequence[str],
) -> Evaluation:
    """Everything that is quick to check is checked before the data is read."""
    check_choices("breakdown", by, BREAKDOWNS)
    if lists and protocol.test is None:
        raise InputError("Lists need the test file that was held out from the tool that made them.")
    specs = methods or (() if lists else METHODS)
    algorithms = {spec: parse_method(spec, settings) for spec in specs}
    sources = lists if isinstance(lists, Mapping) else {str(path): path for path in lists}
    if twice := algorithms.keys() & sources.keys():
        raise InputError(f"{twice.pop()!r} names both a method and lists. Rename the lists.")
    given = {
        name: keyed_lists(read_lists(source, protocol.reading), protocol.n)
        for name, source in sources.items()
    }
    experiment = prepare()
    if not methods and experiment.folds[0].sessions:
        # The others would be fitted, at length, only to give their best-sellers.
        algorithms = {name: own for name, own in algorithms.items() if name in FOR_VISITORS}
    return experiment.compare(algorithms, given, by=[*by, *["concept"] * bool(protocol.concepts)])
