"""Every public call says what it does, and what each of its parameters is."""

import inspect
import re
from annotationlib import Format

import pytest

import graphrec
from graphrec.server import Home

CALLS = [graphrec.connect, graphrec.from_cypher, Home.__init__] + [
    method
    for owner in (graphrec.Recommender, Home)
    for name, method in inspect.getmembers(owner, inspect.isfunction)
    if not name.startswith("_")
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_a_call_documents_its_parameters(call):
    summary, _, arguments = (inspect.getdoc(call) or "").partition("Args:")
    documented = set(re.findall(r"^    (\w+): \S", arguments, re.MULTILINE))
    parameters = set(inspect.signature(call, annotation_format=Format.STRING).parameters) - {"self"}
    assert summary.strip()
    if "options" in parameters:  # each option of a list has a line of its own
        some = {"offset"} if call.__name__ == "audience" else {"within", "exclude"}
        assert documented > parameters - {"options"} | some
    else:
        assert documented == parameters
