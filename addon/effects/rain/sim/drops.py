"""Drops as particles: in an array, and in a table on the GPU."""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.rows import Rows

# shaders/rain/drop.glsl reads these in fours.
DROP = np.dtype(
    [
        ("place", "f4", 3),
        ("triangle", "f4"),
        ("tail", "f4", 3),  # from the centre to the end of its tail, its trail, or a drop that it joined
        ("volume", "f4"),
        ("shed", "f4", 3),  # from the centre to where it last shed water
        ("stride", "f4"),  # m that it runs before it sheds again. Negative while it may touch another drop
        ("id", "f4"),
        ("parent", "f4"),  # the drop that left this one in its trail, or 0
        ("age", "f4"),
        ("speed", "f4"),  # Negative while it is caught: the seconds for which it stays so
    ]
)
STRIDE = 0.006

_PARTS = "places", "tails", "sheds", "facts"


def rows_of(drops: Array) -> Array:
    return np.ascontiguousarray(drops).view(np.float32).reshape(-1, 16)


class DropTable:
    """Without `drops`, it is for a shader to fill."""

    def __init__(self, drops: Array | None = None) -> None:
        parts = [None] * 4 if drops is None else np.split(rows_of(drops), 4, 1)
        self.fields = [Rows(4, part) for part in parts]
        self.inputs = self._named("drop")  # of read_drops.glsl
        self.outputs = self._named("new")  # of write_drops.glsl

    def _named(self, prefix: str) -> dict[str, Field]:
        return {f"{prefix}_{part}": field for part, field in zip(_PARTS, self.fields, strict=True)}

    @property
    def count(self) -> int:
        return self.fields[0].count

    def resize(self, count: int) -> None:
        for field in self.fields:
            field.resize(count)

    def read(self) -> Array:
        return np.hstack([field.first_rows(self.count) for field in self.fields]).view(DROP)[:, 0]
