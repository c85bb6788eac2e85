"""The tables that belong to no one signal."""

from math import nan

from graphrec.model.tables import Scope, TableSpec

# Each user's items, newest first, and what they are worth: as a like, or else as a dislike.
# `step` counts the items of later baskets. `share` is that of their recent baskets which had it.
HISTORY = TableSpec(
    "history",
    Scope.USER_ROWS,
    {"item": "i4", "like": "f4", "dislike": "f4", "step": "i4", "at": "f8", "share": "f4"},
)
# The end of the shop's usual dates, in epoch milliseconds, or NaN.
CLOCK = TableSpec("clock", Scope.GLOBAL, {"now": "f8"})
# It breaks ties and fills lists, under every method.
POPULARITY = TableSpec("popularity", Scope.ITEM_VALUES, {"popularity": "f4"})
# Absent where clusters are of users.
ITEM_CLUSTERS = TableSpec("item_clusters", Scope.ITEM_VALUES, {"cluster": "i4"})
CLUSTERS = TableSpec("clusters", Scope.GLOBAL, {"similarity": "f4"})
# Variants of one product have the same number, below the number of items. Absent if none have.
GROUPS = TableSpec("groups", Scope.ITEM_VALUES, {"group": "i4"})
# Concepts' indices, or -1: what an item is, narrowly and broadly.
TYPES = TableSpec(
    "types",
    Scope.ITEM_VALUES,
    {"type": "i4", "family": "i4"},
    defaults={"type": -1, "family": -1},
)
# The bits of women, men and children.
AUDIENCES = TableSpec("audiences", Scope.ITEM_VALUES, {"audiences": "i1"})
# When each item had its first event, in epoch milliseconds, or NaN.
FIRST_EVENTS = TableSpec("first_events", Scope.ITEM_VALUES, {"at": "f8"}, defaults={"at": nan})
# Items by the terms of their descriptions.
TERMS = TableSpec("terms", Scope.ITEM_ROWS, {"term": "i4", "weight": "f4"}, whole=True)
# How many have each item, counted no further than privacy needs.
HOLDERS = TableSpec("holders", Scope.ITEM_VALUES, {"holders": "i1"})

# What predicting ratings needs.
RATINGS = TableSpec("ratings", Scope.USER_ROWS, {"item": "i4", "rating": "f4"}, for_lists=False)
USER_FACTORS = TableSpec(
    "user_factors", Scope.USER_ROWS, {"factor": "i4", "value": "f4"}, for_lists=False
)
ITEM_FACTORS = TableSpec("item_factors", Scope.GLOBAL, {"factors": "f4"}, for_lists=False)

# What lets users join a build.
WEIGHTING = TableSpec("weighting", Scope.GLOBAL, {"scale": "f8", "decay": "f8"}, for_lists=False)
TRUST_CONFIG = TableSpec(
    "trust_config",
    Scope.GLOBAL,
    {"by_cluster": "?", "formula": "i1", "most_stated": "f8"},
    for_lists=False,
)

# What lets items join a build. Concepts are weighted by rarity.
CONCEPTS = TableSpec(
    "concepts", Scope.ITEM_ROWS, {"concept": "i4", "weight": "f4"}, for_lists=False, whole=True
)
CONCEPT_KEYS = TableSpec("concept_keys", Scope.GLOBAL, {"key": "i8"}, for_lists=False)
MEDOIDS = TableSpec(
    "medoids",
    Scope.GLOBAL,
    {"indptr": "i8", "concept": "i4", "facet_of": "i4", "facet_weights": "f4", "eq13": "?"},
    for_lists=False,
)
CONCEPT_ROLES = TableSpec(
    "concept_roles", Scope.GLOBAL, {"type_share": "f4", "audiences": "i1"}, for_lists=False
)
# Present where groups were found from titles.
STYLES = TableSpec("styles", Scope.ITEM_VALUES, {"style": "i8"}, for_lists=False)
VOCABULARY = TableSpec("vocabulary", Scope.GLOBAL, {"key": "i8", "weight": "f4"}, for_lists=False)
