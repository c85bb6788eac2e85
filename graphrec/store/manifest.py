"""What a stored build says of itself, so that it can be read without knowing its method."""

import json
from dataclasses import asdict
from typing import NamedTuple

from graphrec.model.model import Blend
from graphrec.model.tables import Scope, TableSpec

# The record with the manifest, the items' keys and all unsliced tables that lists need.
FOR_LISTS = "for lists"
# The record of what has changed in tables of item values since the build.
PATCH = "patch"


class Manifest(NamedTuple):
    """`kinds` are the kinds of event that the shop had."""

    specs: list[TableSpec]
    blend: Blend
    kinds: list[str]

    def to_json(self) -> str:
        return json.dumps(
            {
                "tables": list(map(asdict, self.specs)),
                "weights": self.blend.weights,
                "repeat_weights": self.blend.repeat_weights,
                "kinds": self.kinds,
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Manifest:
        found = json.loads(text)
        specs = [TableSpec(**table | {"scope": Scope(table["scope"])}) for table in found["tables"]]
        return cls(specs, Blend(found["weights"], found["repeat_weights"]), found["kinds"])
