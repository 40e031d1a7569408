"""Which of many discs overlap."""

import numpy as np

from ....arrays import Array, counted

# A cell's key is its place along x, plus a hash of its row. So a run of cells in a row is a run of keys.
_KEYS, _LONGEST_ROW = 2**19, 4095
_ROW_STRIDES = 1259, 100_003  # Rows within nine cells of each other share no key.


def overlaps(places: Array, radii: Array, probes: Array, reaches: Array) -> tuple[Array, Array]:
    """Each pair of a probe and a place whose discs overlap, as two arrays of indices."""
    if not len(probes) or not len(places):
        return np.zeros(0, int), np.zeros(0, int)
    ends = np.array([(column.min(), column.max()) for column in places.T])
    around = reaches + radii.max()
    cell = max(around.max() / 4, 3 * float(around.mean()), np.ptp(ends) / (_LONGEST_ROW - 1)) + 1e-9
    origin, last = np.floor(ends / cell).astype(np.int32).T

    def cells(values: Array, axis: int) -> Array:
        return np.floor(values / cell).astype(np.int32) - origin[axis]

    x, y, z = (cells(places[:, axis], axis) for axis in range(3))
    keys = x + _row_key(y, z)
    order, starts = np.argsort(keys, kind="stable"), np.zeros(_KEYS + 1, np.int32)
    np.cumsum(np.bincount(keys, minlength=_KEYS), out=starts[1:])

    (left, right), (front, back), (bottom, top) = (
        [cells(probes[:, axis] + way * around, axis).clip(0, last[axis] - origin[axis]) for way in (-1, 1)]
        for axis in range(3)
    )
    deep = back - front + 1
    probe, row = counted(deep * (top - bottom + 1))
    up, along = np.divmod(row, deep[probe])
    row = _row_key(front[probe] + along, bottom[probe] + up)
    first = starts[row + left[probe]]
    run, offset = counted(starts[row + right[probe] + 1] - first)
    probe, other = probe[run], order[first[run] + offset]

    apart = probes.take(probe, 0) - places.take(other, 0)
    touch = np.flatnonzero(np.einsum("ij,ij->i", apart, apart) < (reaches[probe] + radii[other]) ** 2)
    return probe[touch], other[touch]


def _row_key(y: Array, z: Array) -> Array:
    key, count = y * _ROW_STRIDES[0] + z * _ROW_STRIDES[1], _KEYS - _LONGEST_ROW
    return key - key // count * count  # NumPy divides by a constant far faster than it finds a remainder.
