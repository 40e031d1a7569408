"""Finds the squares of a chart that the low parts of a body pass over."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....arrays import Array, counted, lengths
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
    return np.unique(np.concatenate([NONE, *(each for each in keys if each is not None)]))


def in_rectangles(low: Array, high: Array) -> Array | None:
    """The keys of the squares from each `low` to its `high`, inclusive. None if they are far too many."""
    pairs = np.unique(keys_of(low) + 1j * keys_of(high))  # Far quicker than to find unique rows.
    low, high = squares_of(pairs.real.astype(np.int64)), squares_of(pairs.imag.astype(np.int64))
    sizes = high - low + 1
    if sizes.prod(1).sum() > _MAX_SQUARES:
        return None
    which, number = counted(sizes.prod(1))
    return np.unique(keys_of(low[which] + np.stack(np.divmod(number, sizes[which, 1]), 1)))


@dataclass(frozen=True)
class Footfall:
    keys: Array | None  # None if it covers too much to list
    stirs: bool  # False if its low parts only tremble, as a swaying tree's do


def find(body: Motion, terrain: Terrain, side: float, height: float) -> Footfall:
    """For squares of this side, and the parts that come under this height over the floor."""
    hull, slack = terrain.locate(body.hull), terrain.slack(height)
    whole = terrain.window(hull.min(0) - slack, hull.max(0) + slack)
    lowest, highest = floor_range(whole)
    if not (hull[:, 2].min() < highest + height and hull[:, 2].max() > lowest):
        return Footfall(NONE, False)
    start, end = (terrain.locate(body.points(time)) for time in (0, 1))
    travel = float(lengths((end - start)[:, :2]).max())
    count = min(max(math.ceil(travel / (4 * side)), len(body.steps(0, 1, side)) - 1, 1), _MAX_POSES)
    between = (terrain.locate(body.points(time)) for time in np.linspace(0, 1, count + 1)[1:-1].tolist())
    rects = []
    for first, last in pairwise([start, *between, end]):
        both = np.concatenate([first, last])
        window = whole if count == 1 else terrain.window(both.min(0) - slack, both.max(0) + slack)
        corners = _low_triangles(np.stack([first, last], 1), body.later.triangles, window, side, height)
        flat = corners[..., :2].reshape(-1, 6, 2)
        rects.append(np.concatenate([flat.min(1) - slack, flat.max(1) + slack], 1))
    every = np.concatenate(rects)
    every = every[(every[:, 2:] >= 0).all(1) & (every[:, :2] <= terrain.extent).all(1)]
    squares = (every.clip(0, np.tile(terrain.extent, 2)) / side).astype(np.int64)
    is_low = np.minimum(_above(start, whole), _above(end, whole)) < height
    return Footfall(
        in_rectangles(squares[:, :2], squares[:, 2:]), _stirs(start[is_low], end[is_low], side / 32)
    )


def floor_range(window: Window) -> tuple[float, float]:
    """Returns the floor's least and greatest height, allowing for what lies between samples, or NaN."""
    floor = window.values[..., 0]
    lowest, highest = float(np.fmin.reduce(floor, None)), float(np.fmax.reduce(floor, None))
    doubt = min(window.spacing, highest - lowest)
    return lowest - doubt, highest + doubt


def _above(spots: Array, window: Window) -> Array:
    """The least that they may be over the floor."""
    floor, (lowest, highest) = window.at(spots)[..., 0], floor_range(window)
    return spots[..., 2] - np.fmin(floor + min(window.spacing, highest - lowest), highest)


def _low_triangles(spots: Array, triangles: Array, window: Window, side: float, height: float) -> Array:
    """Takes vertices in two poses, (V, 2, 3), and gives triangles in them, (T, 3, 2, 3)."""
    ceiling = floor_range(window)[1] + height
    corners = spots[triangles[(spots[..., 2].min(1) < ceiling)[triangles].any(1)]]
    done: list[Array] = []
    while len(corners) and len(corners) + sum(map(len, done)) < _MAX_TRIANGLES:
        sides = lengths((np.roll(corners, -1, 1) - corners)[:, :, 1, :2])
        is_long = sides.max(1) > _LONGEST * side
        done.append(corners[~is_long])
        order = (sides[is_long].argmax(1)[:, None] + np.arange(3)) % 3
        a, b, c = corners[np.flatnonzero(is_long)[:, None], order].swapaxes(0, 1)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
        corners = corners[corners[..., 2].min((1, 2)) < ceiling]
    short = np.concatenate([corners[:0], *done])
    return np.concatenate([short[_above(short, window).min((1, 2), initial=np.inf) < height], corners])


def _stirs(start: Array, end: Array, least: float) -> bool:
    """What creeps counts each time that it crosses a line, and lines are `least` apart."""
    if not len(start) or np.abs(end - start).max() > least:
        return True
    before, after = (
        np.floor(np.array([each.min(0), each.mean(0), each.max(0)]) / least + 0.37) for each in (start, end)
    )
    return not np.array_equal(before, after)
