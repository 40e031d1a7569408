"""Finds the squares of a chart that the low parts of a body pass over."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....arrays import Array, bounds, counted, distinct, lengths
from ....surface.sweep import Motion
from .terrain import Terrain, Window

_STRIDE = 1 << 24  # between the keys of two columns
_MAX_POSES = 600  # in a frame
_MAX_TRIANGLES = 60_000  # after which no more are split
_MAX_SQUARES = 3_000_000
_LONGEST = 8  # squares: a longer triangle is split, as its rectangle may hold far more than it does

NONE = np.zeros(0, np.int64)


def keys_of(squares: Array) -> Array:
    """One number for each column and row, (..., 2)."""
    return squares[..., 0].astype(np.int64) * _STRIDE + squares[..., 1]


def squares_of(keys: Array) -> Array:
    return np.stack(np.divmod(keys, _STRIDE), -1)


def union(*keys: Array | None) -> Array:
    return distinct(np.concatenate([NONE, *(each for each in keys if each is not None)]))


def in_rectangles(low: Array, high: Array) -> Array | None:
    """The keys of the squares from each `low` to its `high`, inclusive. None if they are far too many."""
    pairs = distinct(keys_of(low) + 1j * keys_of(high))  # Far quicker than to find unique rows.
    first = pairs.real.astype(np.int64)
    columns, rows = (squares_of(pairs.imag.astype(np.int64)) - squares_of(first) + 1).T
    if columns @ rows > _MAX_SQUARES:
        return None
    which, number = counted(columns * rows)
    column, row = np.divmod(number, rows[which])
    return distinct(first[which] + column * _STRIDE + row)


@dataclass(frozen=True)
class Footfall:
    keys: Array | None  # None if it covers too much to list
    stirs: bool  # False if its low parts only tremble, as a swaying tree's do


def find(body: Motion, terrain: Terrain, side: float, height: float) -> Footfall:
    """For squares of this side, and the parts that come under this height over the floor."""
    hull, slack = terrain.locate(body.hull), terrain.slack(height)
    margins = np.array([[-slack], [slack]])
    whole = terrain.window(*bounds(hull) + margins)
    lowest, highest = whole.floor_range
    if not (hull[:, 2].min() < highest + height and hull[:, 2].max() > lowest):
        return Footfall(NONE, False)
    start, end = (terrain.locate(body.points(time)) for time in (0, 1))
    travel = float(lengths((end - start)[:, :2]).max())
    count = min(max(math.ceil(travel / (4 * side)), len(body.steps(0, 1, side)) - 1, 1), _MAX_POSES)
    between = (terrain.locate(body.points(time)) for time in np.linspace(0, 1, count + 1)[1:-1].tolist())
    rects = []
    for first, last in pairwise([start, *between, end]):
        window = whole if count == 1 else terrain.window(*bounds(np.concatenate([first, last])) + margins)
        corners = _low_triangles(np.stack([first, last], 1), body.later.triangles, window, side, height)
        rects.append(np.concatenate(bounds(corners[..., :2].reshape(-1, 6, 2), 1) + margins[..., None], 1))
    every = np.concatenate(rects)
    every = every[(every[:, 2:] >= 0).all(1) & (every[:, :2] <= terrain.extent).all(1)]
    squares = (every.clip(0, np.tile(terrain.extent, 2)) / side).astype(np.int64)
    is_low = np.minimum(_above(start, whole), _above(end, whole)) < height
    return Footfall(
        in_rectangles(squares[:, :2], squares[:, 2:]), _stirs(start[is_low], end[is_low], side / 32)
    )


def _above(spots: Array, window: Window) -> Array:
    """The least that they may be over the floor."""
    floor, (lowest, highest) = window.at(spots)[..., 0], window.floor_range
    return spots[..., 2] - np.fmin(floor + min(window.spacing, highest - lowest), highest)


def _low_triangles(spots: Array, triangles: Array, window: Window, side: float, height: float) -> Array:
    """Takes vertices in two poses, (V, 2, 3), and gives triangles in them, (T, 3, 2, 3)."""
    ceiling = window.floor_range[1] + height
    is_low = np.minimum(spots[:, 0, 2], spots[:, 1, 2]) < ceiling
    corners = spots[triangles[is_low[triangles.T].any(0)]]
    done: list[Array] = []
    while len(corners) and len(corners) + sum(map(len, done)) < _MAX_TRIANGLES:
        sides = lengths((np.roll(corners, -1, 1) - corners)[:, :, 1, :2])
        is_long = bounds(sides, 1)[1] > _LONGEST * side
        done.append(corners[~is_long])
        order = (sides[is_long].argmax(1)[:, None] + np.arange(3)) % 3
        a, b, c = corners[np.flatnonzero(is_long)[:, None], order].swapaxes(0, 1)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
        corners = corners[_lowest(corners[..., 2]) < ceiling]
    short = np.concatenate([corners[:0], *done])
    return np.concatenate([short[_lowest(_above(short, window)) < height], corners])


def _lowest(heights: Array) -> Array:
    """Takes triangles' corners in two poses, (T, 3, 2)."""
    return bounds(heights.reshape(-1, 6), 1)[0]


def _stirs(start: Array, end: Array, least: float) -> bool:
    """What creeps counts each time that it crosses a line, and lines are `least` apart."""
    if not len(start) or np.abs(end - start).max() > least:
        return True
    before, after = (
        np.floor(np.array([each.min(0), each.mean(0), each.max(0)]) / least + 0.37) for each in (start, end)
    )
    return not np.array_equal(before, after)
