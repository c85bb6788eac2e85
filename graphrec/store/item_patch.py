"""What has changed in a build's items: which have joined it, and which values are new."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import NO_KEYS, Ints
from graphrec.model.tables import Table, TableSpec
from graphrec.store.packing import Arrays, as_arrays, from_arrays


class ItemPatch(NamedTuple):
    """It is small, and is stored whole at each change."""

    arrays: Arrays

    @property
    def keys(self) -> Ints:
        """Of the items that have joined, in the order in which they came."""
        return self.arrays.get("keys", NO_KEYS)

    @property
    def placings(self) -> Ints:
        """For each of those, a number that changes whenever its rows do."""
        return self.arrays.get("placings", NO_KEYS)

    def joined_by(self, keys: Ints) -> ItemPatch:
        placings = np.append(self.placings, np.zeros(len(keys), np.int64))
        return ItemPatch(self.arrays | {"keys": np.append(self.keys, keys), "placings": placings})

    def with_new_rows(self, later_items: Ints) -> ItemPatch:
        """`later_items` count from the first that joined."""
        placings = self.placings.copy()
        placings[later_items] += 1
        return ItemPatch(self.arrays | {"placings": placings})

    def with_values(self, spec: TableSpec, items: Ints, values: Table) -> ItemPatch:
        columns = dict(values.columns)
        if (name := f"{spec.name}:items") in self.arrays:
            kept, earlier = ~np.isin(self.arrays[name], items), from_arrays(spec, self.arrays)
            items = np.append(self.arrays[name][kept], items)
            columns = {key: np.append(earlier[key][kept], new) for key, new in columns.items()}
        return ItemPatch(self.arrays | {name: items} | as_arrays({spec: spec.table(**columns)}))

    def applied(self, spec: TableSpec, built: Table, n_items: int) -> Table:
        """The build's table of item values, as it now stands."""
        if not self.arrays:
            return built
        columns = {}
        for name, values in built.columns.items():
            default = spec.defaults.get(name, 0)
            columns[name] = np.pad(values, (0, n_items - len(values)), constant_values=default)
            if (items := self.arrays.get(f"{spec.name}:items")) is not None:
                columns[name][items] = self.arrays[f"{spec.name}.{name}"]
        return spec.table(**columns)
