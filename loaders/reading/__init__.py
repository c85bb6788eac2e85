"""Turn users' files and DataFrames into checked tables. Bad input raises `InputError`."""

from graphrec.loaders.reading.catalogue import Attributes, read_catalogue
from graphrec.loaders.reading.customers import GUEST
from graphrec.loaders.reading.facets import facet_columns
from graphrec.loaders.reading.interactions import read_interactions, read_interactions_with_items
from graphrec.loaders.reading.options import Reading, Understood
from graphrec.loaders.reading.pairs import read_feedback, read_lists, read_pairs
from graphrec.loaders.reading.sources import Source
from graphrec.loaders.reading.times import parse_time
from graphrec.loaders.reading.trust import read_trust

__all__ = [
    "GUEST",
    "Attributes",
    "Reading",
    "Source",
    "Understood",
    "facet_columns",
    "parse_time",
    "read_catalogue",
    "read_feedback",
    "read_interactions",
    "read_interactions_with_items",
    "read_lists",
    "read_pairs",
    "read_trust",
]
