"""Where there is no haze: closed blocks that fill what lies under each place's lowest outdoor surface."""

from itertools import pairwise

import numpy as np

from ....arrays import Array
from .shelter import LIMIT, Columns, Shelter

_LINES = 90  # along each side of the grid of blocks
_LOWEST = 1.5  # m, under which a block is no room
_STEP = 0.25  # m between the heights that blocks can have


def extent(shelter: Shelter) -> Array:
    """Returns the corners of a box round all that the weather falls on."""
    whole = shelter.columns[0]
    rows, across = np.nonzero(whole.top > -LIMIT)
    if not len(rows):
        return np.zeros((2, 3))
    low, high = np.array([(across.min(), rows.min()), (across.max() + 1, rows.max() + 1)]) * whole.texel
    floors = np.concatenate(
        [each.floor[each.floor > -LIMIT] for each in shelter.columns] + [[whole.top.max()]]
    )
    return np.array([(*whole.window.low + low, floors.min()), (*whole.window.low + high, whole.top.max())])


def _lines(shelter: Shelter, axis: int) -> Array:
    """Returns the grid's lines along one axis, which are closest where the windows are finest."""
    spans = np.array([(each.low[axis], each.low[axis] + each.width) for each in shelter.pages.windows])
    ends = np.unique(spans.clip(*spans[0]))
    middles = (ends[1:] + ends[:-1])[:, None] / 2
    widths = np.where((middles > spans[:, 0]) & (middles < spans[:, 1]), np.diff(spans).T, np.inf).min(1)
    shares = np.append(0, np.cumsum(np.diff(ends) / widths))
    return np.interp(np.linspace(0, shares[-1], _LINES + 1), shares, ends)


def _lowest_floors(columns: Columns, lines: list[Array]) -> Array:
    """Returns the lowest floor in each cell and a texel round it. Cells that leave the window get none."""
    floors = columns.floor
    for axis, places in ((1, lines[0]), (0, lines[1])):
        texels = np.floor((places - columns.window.low[1 - axis]) / columns.texel).astype(int)
        floors, side = floors.swapaxes(0, axis), len(columns.floor)
        floors = np.array(
            [
                floors[first - 1 : last + 2].min(0) if 0 < first <= last < side - 1 else floors[0] - np.inf
                for first, last in pairwise(texels)
            ]
        ).swapaxes(0, axis)
    return floors


def blocks(shelter: Shelter, ground: float) -> Array:
    """Returns quads, (N, 4, 3), that face inwards. They stand a little above the ground's height."""
    lines = [_lines(shelter, axis) for axis in range(2)]
    rises = np.max([_lowest_floors(each, lines) for each in shelter.columns], 0) - ground - 0.05
    tops = ground + np.where(rises > _LOWEST, rises.clip(0) // _STEP * _STEP, 0)
    xs, ys = lines
    j, i = np.nonzero(tops > ground)
    west, east, south, north, top = xs[i], xs[i + 1], ys[j], ys[j + 1], tops[j, i]
    corners, base = [(west, south), (west, north), (east, north), (east, south)], np.full(len(i), ground)
    quads = [
        np.array([(*each, top) for each in corners]),
        np.array([(*each, base) for each in corners[::-1]]),
    ]
    padded = np.pad(tops, 1, constant_values=ground)
    for side, (up, right) in enumerate([(0, -1), (1, 0), (0, 1), (-1, 0)]):
        start, end, beside = corners[side], corners[(side + 1) % 4], padded[j + 1 + up, i + 1 + right]
        wall = np.array([(*start, beside), (*end, beside), (*end, top), (*start, top)])
        quads.append(wall[..., beside < top])
    return np.concatenate(quads, 2).transpose(2, 0, 1)
