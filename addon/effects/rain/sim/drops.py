"""Drops as particles."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....surface.state import State

_COLUMNS = {
    "id": np.dtype("i8"),
    "parent": np.dtype("i8"),  # the drop that left this one in its trail, or 0
    "place": np.dtype("3f8"),
    "triangle": np.dtype("i8"),
    "volume": np.dtype("f8"),
    "age": np.dtype("f4"),
    "tail": np.dtype("3f4"),  # from the centre to the end of its tail, its trail, or a drop that it joined
    "speed": np.dtype("f4"),
    "pause": np.dtype("f4"),  # s for which it stays caught
    "shed": np.dtype("3f4"),  # from the centre to where it last shed water
    "stride": np.dtype("f4"),  # m that it runs before it sheds again
    "may_merge": np.dtype("?"),  # whether it has landed, grown or been pushed, and so may touch another
}


class Drops:
    """It is indexed like a structured array, but keeps each column apart, and has room to grow.

    So a step reads only the columns that it needs, and moves only the drops that come and go.
    """

    def __init__(self, columns: dict[str, Array]) -> None:
        self._storage = self._columns = columns

    @classmethod
    def blank(cls, count: int) -> "Drops":
        return cls({name: np.zeros(count, kind) for name, kind in _COLUMNS.items()})

    @classmethod
    def joined(cls, parts: Sequence["Drops"]) -> "Drops":
        return cls({name: np.concatenate([part[name] for part in parts]) for name in _COLUMNS})

    def state(self) -> dict[str, Array]:
        return {name: column.copy() for name, column in self._columns.items()}

    def restore(self, state: State) -> None:
        self._storage = self._columns = {name: state[name].copy() for name in _COLUMNS}

    def __len__(self) -> int:
        return len(self._columns["id"])

    def __getitem__(self, name: str) -> Array:
        return self._columns[name]

    def __setitem__(self, name: str, values: Array | float) -> None:
        self._columns[name][...] = values

    def pick(self, which: Array) -> "Drops":
        """A copy of those at these indices."""
        return Drops({name: column.take(which, 0) for name, column in self._columns.items()})

    def put(self, which: Array | slice, values: "Drops") -> None:
        for name, column in self._columns.items():
            column[which] = values[name]

    def extend(self, more: "Drops") -> "Drops":
        """Appends drops, and gives a view of them in their new places."""
        count, total = len(self), len(self) + len(more)
        if total > len(self._storage["id"]):
            self._storage = Drops.joined([self, Drops.blank(len(more) + total // 4)])._columns
        self._resize(total)
        self.put(np.s_[count:], more)
        return Drops({name: column[count:] for name, column in self._columns.items()})

    def drop_empty(self) -> None:
        """Removes those with no water left. The last drops take their places."""
        is_empty = self["volume"] <= 0
        empty = np.flatnonzero(is_empty)
        left = len(self) - len(empty)
        self.put(empty[empty < left], self.pick(left + np.flatnonzero(~is_empty[left:])))
        self._resize(left)

    def _resize(self, count: int) -> None:
        self._columns = {name: column[:count] for name, column in self._storage.items()}
